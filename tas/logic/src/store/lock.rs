//! A lock that outlasts a power cut, so that a reset is seen whole or not at all.

use serde::Serialize;
use serde::de::DeserializeOwned;
use teasel_descriptor::Fault;

use super::Store;
use super::disk::Disk;
use super::format::{LOCK, Record, SHARD_HEADER_LEN, Summary};
use crate::Result;
use crate::slices::Checked;

impl<S: Summary> Store<S> {
    /// Runs `work`, which alone may use the store while it is locked.
    pub fn past_lock<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.ignores_lock = true;
        let outcome = work(self);
        self.ignores_lock = false;
        outcome
    }

    /// Whether the store is locked, and the note that was left with the lock. A lock that has been
    /// lost counts as none, or its loss would take every record with it.
    pub fn read_lock<T: DeserializeOwned>(
        &mut self,
        disk: &impl Disk,
    ) -> Result<Option<(bool, T)>> {
        self.index(disk)?;
        let (locked, note) = match self.read_single(disk, LOCK) {
            Ok(Some(value)) => value.decode()?,
            Ok(None) | Err(Fault::StoreDamaged) => return Ok(None),
            Err(fault) => return Err(fault),
        };
        // The index has missed a lock that the catalog did not list until now.
        self.index(disk)?.locked = locked;
        Ok(Some((locked, note)))
    }

    /// While the store is `locked`, all that uses it fails with `ResetPending`.
    pub fn write_lock(
        &mut self,
        disk: &impl Disk,
        locked: bool,
        note: &impl Serialize,
    ) -> Result<()> {
        self.cache.clear();
        let outcome = self.write_single(disk, LOCK, &(locked, note));
        match (&mut self.index, outcome) {
            (Some(index), Ok(())) => index.locked = locked,
            // The write may have happened all the same.
            _ => self.index = None,
        }
        outcome
    }

    /// Fails if some records cannot be read. They might come back after a reset.
    pub fn require_whole(&mut self, disk: &impl Disk) -> Result<()> {
        self.index = None;
        match self.index(disk)?.damaged_shards() {
            0 => Ok(()),
            _ => Err(Fault::StoreDamaged),
        }
    }

    /// Deletes every record that `is_dropped` picks, with one write for each shard.
    pub fn remove_all(
        &mut self,
        disk: &impl Disk,
        is_dropped: &dyn Fn(&Record<S>) -> bool,
    ) -> Result<()> {
        self.cache.clear();
        let outcome = (0..self.index(disk)?.shards.len()).try_for_each(|number| {
            let shard = *self.index(disk)?.shards.at(number)?;
            if shard.damaged || shard.len == SHARD_HEADER_LEN {
                return Ok(());
            }
            self.rewrite(disk, number, is_dropped, None)
        });
        self.index = None;
        outcome
    }
}
