//! Objects that hold one value of a TA's own, and the check of the whole store.

use serde::{Deserialize, Serialize};
use teasel_descriptor::command::StoreReport;
use teasel_descriptor::{Fault, wire};

use super::Store;
use super::disk::Disk;
use super::format::{SINGLES, Single, Summary, VERSION};
use super::index::{Probe, probe};
use crate::Result;
use crate::memory::{Bytes, encoded};

/// The content of a [`Single`].
pub struct Value(Bytes);

impl<S: Summary> Store<S> {
    /// Reads a single, which is `None` only if it was never written. A lost one is a fault.
    pub fn read_single(&mut self, disk: &impl Disk, single: Single) -> Result<Option<Value>> {
        self.require_disk()?;
        let index = self.index(disk)?;
        let found = probe(disk, &single.id())?;
        if matches!(found, Probe::Absent) && index.singles & single.bit() == 0 {
            return Ok(None);
        }
        index.singles |= single.bit();
        let Probe::Found(object) = found else {
            return Err(Fault::StoreDamaged);
        };
        // Nothing may come to depend on a value whose loss would go unnoticed.
        index.update_catalog(disk)?;
        Ok(Some(Value(object)))
    }

    /// Creates or replaces a single, atomically. Read it first, or a loss goes unnoticed.
    pub fn write_single(
        &mut self,
        disk: &impl Disk,
        single: Single,
        value: &impl Serialize,
    ) -> Result<()> {
        self.require_disk()?;
        self.confirm_catalog(disk)?;
        disk.write(&single.id(), &encoded(&(VERSION, value))?)?;
        self.exists = true;
        let index = self.index(disk)?;
        index.singles |= single.bit();
        index.update_catalog(disk)
    }

    /// Reads everything afresh, and writes nothing.
    pub fn check(&mut self, disk: &impl Disk) -> Result<StoreReport> {
        self.index = None;
        let index = self.index(disk)?;
        let mut damaged = index.damaged_shards() as u32;
        for single in (0..SINGLES)
            .map(Single)
            .filter(|single| index.singles & single.bit() != 0)
        {
            damaged += u32::from(!matches!(probe(disk, &single.id())?, Probe::Found(_)));
        }
        Ok(StoreReport {
            entries: index.entries.len() as u32,
            damaged,
        })
    }
}

impl Value {
    pub fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        match &self.0[..] {
            [VERSION, value @ ..] => wire::decode(value).map_err(|_| Fault::StoreVersion),
            _ => Err(Fault::StoreVersion),
        }
    }
}
