//! Named records in secure storage: the keys TA's keys, and the vault's secrets.
//!
//! OP-TEE finds an object by decrypting one directory block for each object before it, so an object
//! for each record would cost quadratic time. Records are instead spread over at most 64 shards,
//! each replaced atomically, and found through an index in memory.

mod cache;
mod disk;
mod format;
mod freshness;
mod index;
mod listing;
mod lock;
mod singles;
#[cfg(test)]
mod tests;

pub use cache::Cached;
pub use format::Single;
pub use index::Entry;

use teasel_descriptor::limits::SECRET_LEN;
use teasel_descriptor::tags::Tags;
use teasel_descriptor::{Fault, Name, Ownership};

use self::cache::Cache;
use self::disk::Disk;
use self::format::{Record, SHARD_HEADER_LEN, Summary};
use self::index::{Index, MAX_SHARD_LEN, Probe, Shard, probe};
use crate::Result;
use crate::memory::{Bytes, insert, make_room, push, zeroed};
use crate::slices::Checked;

/// A TA's records. `S` is what its index keeps of each, besides name and ownership.
pub struct Store<S> {
    /// Built on first use, and dropped whenever storage may differ from it.
    index: Option<Index<S>>,
    cache: Cache<S>,
    /// Whether this instance has seen or written a store.
    exists: bool,
    /// Whether storage was found to differ from the index: damaged, or restored from a backup.
    surprised: bool,
    /// Whether the index has been built since [`take_reloaded`](Self::take_reloaded) last told.
    reloaded: bool,
    /// Whether this instance has given the random generator a number of its own.
    refreshed: bool,
    /// Whether the work in hand is a reset's own.
    ignores_lock: bool,
    /// While set, whatever needs the disk fails with `NotCached`.
    pub cache_only: bool,
}

impl<S: Summary> Store<S> {
    /// A store that caches up to `cache_len` bytes of records.
    pub fn new(cache_len: usize) -> Self {
        Store {
            index: None,
            cache: Cache::new(cache_len),
            exists: false,
            surprised: false,
            reloaded: false,
            refreshed: false,
            ignores_lock: false,
            cache_only: false,
        }
    }

    /// Every readable record, in name order.
    pub fn entries(&mut self, disk: &impl Disk) -> Result<&[Entry<S>]> {
        Ok(&self.index(disk)?.entries)
    }

    pub fn find(&mut self, disk: &impl Disk, name: Name) -> Result<Option<&Entry<S>>> {
        Ok(self.index(disk)?.find(name))
    }

    /// Like [`entries`](Self::entries), but empty while the store has not been read.
    pub fn indexed(&self) -> &[Entry<S>] {
        self.unlocked().map_or(&[], |index| &index.entries)
    }

    /// Like [`find`](Self::find), but finds nothing while the store has not been read.
    pub fn find_indexed(&self, name: Name) -> Option<&Entry<S>> {
        self.unlocked()?.find(name)
    }

    /// Whether the store has been read afresh since the last call, which empties the cache.
    pub fn take_reloaded(&mut self) -> bool {
        core::mem::take(&mut self.reloaded)
    }

    /// The record that `is_it` picks, with its body. If there is none the fault is `absent`, unless
    /// the record may have been in a damaged shard.
    pub fn fetch(
        &mut self,
        disk: &impl Disk,
        absent: Fault,
        is_it: impl Fn(&Entry<S>) -> bool,
    ) -> Result<&Cached<S>> {
        let at = match self.cache.position(&is_it) {
            Some(at) => at,
            None => {
                let entry = self.entries(disk)?.iter().position(is_it);
                self.fill_cache(disk, entry.ok_or_else(|| self.missing(absent))?)?
            }
        };
        self.cache.touch(at)
    }

    /// Creates or replaces a record. When this returns `Ok`, the record survives a power cut.
    pub fn put(
        &mut self,
        disk: &impl Disk,
        name: Name,
        ownership: Ownership,
        summary: S,
        body: &[u8],
    ) -> Result<()> {
        self.put_tagged(disk, name, ownership, summary, Tags::NONE, body)
    }

    /// The same, for a record with tags that have been checked.
    pub fn put_tagged(
        &mut self,
        disk: &impl Disk,
        name: Name,
        ownership: Ownership,
        summary: S,
        tags: Tags,
        body: &[u8],
    ) -> Result<()> {
        self.remove_leftovers(disk)?;
        let mut record = Record {
            name,
            revision: 0,
            ownership,
            summary,
            body,
            tags,
        };
        let len = record.encoded_len()?;
        let index = self.index(disk)?;
        if index.find(name).is_none() {
            make_room(&mut index.entries)?;
        }
        let old = index
            .find(name)
            .map(|old| (usize::from(old.shard), old.revision, old.body_len as usize));
        let shard = match old {
            Some((shard, revision, old_len))
                if index.shards.at(shard)?.len - old_len + len <= MAX_SHARD_LEN =>
            {
                record.revision = revision;
                shard
            }
            _ => {
                record.revision = old.map_or(index.first_revision(), |(_, revision, _)| {
                    revision.saturating_add(1)
                });
                index.place(len)?
            }
        };
        let entry = Entry::new(&record, shard)?;

        self.cache.remove(name);
        self.rewrite(disk, shard, &|old| old.name == name, Some(&record))?;

        let index = self.index(disk)?;
        match index.search(name) {
            Ok(at) => *index.entries.at_mut(at)? = entry,
            Err(at) => insert(&mut index.entries, at, entry)?,
        }
        if let Some((left, ..)) = old.filter(|(left, ..)| *left != shard) {
            index.shards.at_mut(left)?.has_leftover = true;
        }
        // The record is stored whatever becomes of these, and each is made up for later.
        let _ = index.update_catalog(disk);
        let _ = self.cache.insert(&record, shard);
        let _ = self.remove_leftovers(disk);
        Ok(())
    }

    /// Deletes a record if `permit` agrees.
    pub fn remove(
        &mut self,
        disk: &impl Disk,
        name: Name,
        permit: impl FnOnce(&Entry<S>) -> Result<()>,
    ) -> Result<()> {
        let Some(entry) = self.find(disk, name)? else {
            return Err(self.missing(Fault::NotFound));
        };
        permit(entry)?;
        let shard = entry.shard.into();
        // First, or an old revision would come back to life.
        self.remove_leftovers(disk)?;
        self.cache.remove(name);
        self.rewrite(disk, shard, &|old| old.name == name, None)?;
        let index = self.index(disk)?;
        index.entries.retain(|entry| !entry.is_named(name));
        if index.hides_records {
            self.index = None;
        }
        Ok(())
    }

    /// Whether a command that failed with `fault`, and so had no effect, may succeed if repeated.
    pub fn prepare_retry(&mut self, fault: Fault) -> bool {
        // The shortage may be the core's, and then a warm cache is worth the most.
        if fault == Fault::NoMemory && !self.has_working_memory() {
            // Building the index again also gathers its scattered names.
            self.index = None;
            self.cache.clear();
        }
        core::mem::take(&mut self.surprised) || fault == Fault::NoMemory
    }

    fn index(&mut self, disk: &impl Disk) -> Result<&mut Index<S>> {
        if self.index.is_none() {
            self.require_disk()?;
            self.index = Some(Index::load(disk, &mut self.exists)?);
            self.reloaded = true;
            self.cache.clear();
        }
        match &mut self.index {
            Some(index) if index.locked && !self.ignores_lock => Err(Fault::ResetPending),
            index => index.as_mut().ok_or(Fault::Internal),
        }
    }

    fn unlocked(&self) -> Option<&Index<S>> {
        self.index.as_ref().filter(|index| !index.locked)
    }

    fn require_disk(&self) -> Result<()> {
        (!self.cache_only).then_some(()).ok_or(Fault::NotCached)
    }

    fn has_working_memory(&self) -> bool {
        let shards = self.index.iter().flat_map(|index| &index.shards);
        let largest = shards.map(|shard| shard.len).max().unwrap_or(0);
        zeroed(largest + 2 * SECRET_LEN).is_ok()
    }

    /// Whether a shard was unreadable when the store was last read.
    pub fn has_damage(&self) -> bool {
        (self.index.as_ref()).is_some_and(|index| index.damaged_shards() > 0)
    }

    fn missing(&self, absent: Fault) -> Fault {
        if self.has_damage() {
            Fault::StoreDamaged
        } else {
            absent
        }
    }

    /// Reads the record of the entry at `at`, and returns its position in the cache.
    fn fill_cache(&mut self, disk: &impl Disk, at: usize) -> Result<usize> {
        let shard = self.index(disk)?.entries.at(at)?.shard.into();
        let object = self.read_shard(disk, shard, 0)?;
        let entry = self.index(disk)?.entries.at(at)?;
        let mut records = format::records::<S>(&object).flatten();
        match records.find(|record| entry.is_named(record.name)) {
            Some(record) => self.cache.insert(&record, shard),
            None => Err(self.surprise()),
        }
    }

    /// Reads a shard, with `spare` bytes after it, and makes sure that it is the one indexed.
    fn read_shard(&mut self, disk: &impl Disk, shard: usize, spare: usize) -> Result<Bytes> {
        self.require_disk()?;
        let expected = self.index(disk)?.shards.get(shard).copied();
        match (disk.read(&format::shard_id(shard), spare), expected) {
            (Ok(Some(object)), Some(Shard { len, serial, .. }))
                if object.len() == len + spare && format::shard_serial(&object) == Ok(serial) =>
            {
                Ok(object)
            }
            (Ok(None), None) => {
                self.confirm_catalog(disk)?;
                zeroed(SHARD_HEADER_LEN + spare)
            }
            (Ok(_) | Err(Fault::StoreDamaged), _) => Err(self.surprise()),
            (Err(fault), _) => Err(fault),
        }
    }

    /// Writes a shard anew, without any leftover or what `is_dropped` picks, and with `added`. The
    /// caller brings the index's entries up to date.
    fn rewrite(
        &mut self,
        disk: &impl Disk,
        shard: usize,
        is_dropped: &dyn Fn(&Record<S>) -> bool,
        added: Option<&Record<S>>,
    ) -> Result<()> {
        let spare = added.map_or(Ok(0), Record::encoded_len)?;
        let mut object = self.read_shard(disk, shard, spare)?;
        let index = self.index(disk)?;

        let old_end = object.len() - spare;
        let (mut from, mut end) = (SHARD_HEADER_LEN, SHARD_HEADER_LEN);
        let mut has_tags = added.is_some_and(Record::has_tags);
        while from < old_end {
            let (record, len) = Record::<S>::parse(object.at(from..old_end)?)?;
            let moved = index
                .find(record.name)
                .is_some_and(|entry| entry.has_moved_from(record.revision));
            if !is_dropped(&record) && !moved {
                has_tags |= record.has_tags();
                move_to_start(object.at_mut(end..from + len)?, len);
                end += len;
            }
            from += len;
        }
        if let Some(record) = added {
            end += record.encode(object.at_mut(end..)?)?;
        }
        let serial = index
            .shards
            .get(shard)
            .map_or(0, |old| old.serial.wrapping_add(1));
        object
            .at_mut(..SHARD_HEADER_LEN)?
            .set(&format::shard_header(serial, has_tags))?;

        // Once the shard is written, nothing may fail.
        make_room(&mut index.shards)?;
        if let Err(fault) = disk.write(&format::shard_id(shard), object.at(..end)?) {
            // The write may have happened all the same.
            self.index = None;
            return Err(fault);
        }
        let written = Shard {
            len: end,
            serial,
            ..Shard::default()
        };
        match index.shards.get_mut(shard) {
            Some(old) => *old = written,
            None => push(&mut index.shards, written)?,
        }
        self.exists = true;
        Ok(())
    }

    fn remove_leftovers(&mut self, disk: &impl Disk) -> Result<()> {
        while let Some(shard) = self
            .index(disk)?
            .shards
            .iter()
            .position(|shard| shard.has_leftover)
        {
            self.rewrite(disk, shard, &|_| false, None)?;
        }
        Ok(())
    }

    /// Checks, before a new object is made, that the store is still there. When OP-TEE has lost its
    /// directory it starts another, and new objects overwrite the files of the old.
    fn confirm_catalog(&mut self, disk: &impl Disk) -> Result<()> {
        let was_there = self.index(disk)?.listed.is_some();
        if was_there && !matches!(probe(disk, format::CATALOG_ID)?, Probe::Found(_)) {
            return Err(self.surprise());
        }
        Ok(())
    }

    fn surprise(&mut self) -> Fault {
        self.index = None;
        self.surprised = true;
        Fault::StoreDamaged
    }
}

/// Moves the last `len` of `bytes` to their start.
fn move_to_start(bytes: &mut [u8], len: usize) {
    bytes.copy_within(bytes.len().saturating_sub(len).., 0);
}
