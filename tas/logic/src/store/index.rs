//! What the store holds, and where: built by reading every shard once.

use alloc::string::String;
use alloc::vec::Vec;

use teasel_descriptor::tags::Tags;
use teasel_descriptor::{Fault, Name, Ownership};

use super::disk::Disk;
use super::format::{
    self, CATALOG_ID, Catalog, LOCK, Record, SHARD_HEADER_LEN, SHARDS, SINGLES, Single, Summary,
    VERSION,
};
use crate::Result;
use crate::memory::{Bytes, copied, insert, push};
use crate::slices::Checked;

/// This many records each get a shard of their own, so that damage costs a typical device one key.
const PRIVATE_SHARDS: usize = 16;
/// After that, shards fill to this size before there are more: each slows every access.
const COMFORTABLE_LEN: usize = 16 * 1024;
/// No shard grows past this, because it is rewritten in memory.
pub const MAX_SHARD_LEN: usize = 384 * 1024;

pub struct Index<S> {
    /// In name order.
    pub entries: Vec<Entry<S>>,
    pub shards: Vec<Shard>,
    /// A bit for each single that exists or should.
    pub singles: u8,
    /// The catalog as stored. It lags if power failed between a new object and its listing.
    pub listed: Option<Catalog>,
    /// Whether a record is hidden by another of its name, made while its shard was missing.
    pub hides_records: bool,
    /// Whether a reset has locked the store.
    pub locked: bool,
}

/// A record less its body.
pub struct Entry<S> {
    name: String,
    pub ownership: Ownership,
    pub summary: S,
    pub body_len: u32,
    tags: Bytes,
    pub(super) revision: u32,
    pub(super) shard: u8,
}

#[derive(Clone, Copy, Default)]
pub struct Shard {
    pub len: usize,
    pub serial: u32,
    /// Lost or unreadable. It is never written again, so that the loss stays visible.
    pub damaged: bool,
    /// Holds an old revision of a record that has moved.
    pub has_leftover: bool,
}

/// The outcome of reading an object, short of failure.
pub enum Probe {
    Found(Bytes),
    Absent,
    Damaged,
}

impl<S: Summary> Index<S> {
    /// Reads the store and writes nothing. `exists` is set once there is any sign of a store, and
    /// from then on finding none is a fault.
    pub fn load(disk: &impl Disk, exists: &mut bool) -> Result<Self> {
        let catalog = probe(disk, CATALOG_ID)?;
        *exists |= !matches!(catalog, Probe::Absent);
        let listed = match catalog {
            Probe::Found(object) => Some(Catalog::parse(&object)?),
            _ => None,
        };
        let Catalog {
            shards: listed_shards,
            singles,
        } = listed.unwrap_or_default();
        let mut index = Index {
            entries: Vec::new(),
            shards: Vec::new(),
            singles,
            listed,
            hides_records: false,
            locked: false,
        };
        index
            .shards
            .try_reserve_exact(SHARDS)
            .map_err(|_| Fault::NoMemory)?;

        let _held = (listed_shards > 2).then(|| disk.hold(CATALOG_ID));
        let mut readable = listed.is_some();
        for number in 0..SHARDS {
            let found = probe(disk, &format::shard_id(number))?;
            if matches!(found, Probe::Absent) && number >= listed_shards.into() {
                match listed {
                    Some(_) => break,
                    None => continue,
                }
            }
            *exists = true;
            while index.shards.len() <= number {
                let unread = Shard {
                    damaged: true,
                    ..Shard::default()
                };
                push(&mut index.shards, unread)?;
            }
            if let Probe::Found(object) = found {
                index.add_shard(number, &object)?;
                readable = true;
            }
        }
        for single in (0..SINGLES).map(Single).filter(|_| listed.is_none()) {
            let found = probe(disk, &single.id())?;
            readable |= matches!(found, Probe::Found(_));
            if !matches!(found, Probe::Absent) {
                index.singles |= single.bit();
                *exists = true;
            }
        }
        if index.singles & LOCK.bit() != 0
            && let Probe::Found(object) = probe(disk, &LOCK.id())?
        {
            index.locked = object.starts_with(&[VERSION, true.into()]);
        }
        if *exists && !readable {
            Err(Fault::StoreDamaged)
        } else {
            Ok(index)
        }
    }

    /// Where `name` is among the entries, or where it would go.
    pub fn search(&self, name: Name) -> core::result::Result<usize, usize> {
        self.entries
            .binary_search_by(|entry| entry.name.as_str().cmp(name.as_str()))
    }

    pub fn find(&self, name: Name) -> Option<&Entry<S>> {
        self.entries.get(self.search(name).ok()?)
    }

    /// The shard for a new record of `len` bytes. It may be one past the last.
    pub fn place(&self, len: usize) -> Result<usize> {
        let count = self.shards.len();
        let healthy = self
            .shards
            .iter()
            .enumerate()
            .filter(|(_, shard)| !shard.damaged);
        let emptiest = healthy.map(|(number, shard)| (shard.len, number)).min();
        match emptiest {
            Some((SHARD_HEADER_LEN, number)) => Ok(number),
            Some((used, number)) if count >= PRIVATE_SHARDS && used + len <= COMFORTABLE_LEN => {
                Ok(number)
            }
            _ if count < SHARDS => Ok(count),
            Some((used, number)) if used + len <= MAX_SHARD_LEN => Ok(number),
            Some(_) => Err(Fault::Quota),
            None => Err(Fault::StoreDamaged),
        }
    }

    /// Lists any new object in the catalog.
    pub fn update_catalog(&mut self, disk: &impl Disk) -> Result<()> {
        let catalog = Catalog {
            shards: self.shards.len() as u8,
            singles: self.singles,
        };
        if self.listed != Some(catalog) {
            disk.write(CATALOG_ID, &catalog.to_bytes())?;
            self.listed = Some(catalog);
        }
        Ok(())
    }

    pub fn damaged_shards(&self) -> usize {
        self.shards.iter().filter(|shard| shard.damaged).count()
    }

    /// The revision of a new record. A damaged shard may come back with a record of that name,
    /// which must neither take the name back nor pass for what a move left behind.
    pub fn first_revision(&self) -> u32 {
        (self.damaged_shards() as u32) << 16
    }

    fn add_shard(&mut self, number: usize, object: &[u8]) -> Result<()> {
        let serial = format::shard_serial(object)?;
        *self.shards.at_mut(number)? = Shard {
            len: object.len(),
            serial,
            ..Shard::default()
        };
        for record in format::records(object) {
            let record = record?;
            let mut entry = Entry::new(&record, number)?;
            match self.search(record.name) {
                Ok(at) => {
                    let listed = self.entries.at_mut(at)?;
                    if entry.revision > listed.revision {
                        core::mem::swap(&mut entry, listed);
                    }
                    if listed.has_moved_from(entry.revision) {
                        self.shards.at_mut(usize::from(entry.shard))?.has_leftover = true;
                    } else {
                        self.hides_records = true;
                    }
                }
                Err(at) => insert(&mut self.entries, at, entry)?,
            }
        }
        Ok(())
    }
}

impl<S: Summary> Entry<S> {
    pub(super) fn new(record: &Record<S>, shard: usize) -> Result<Self> {
        let mut name = String::new();
        name.try_reserve_exact(record.name.as_str().len())
            .map_err(|_| Fault::NoMemory)?;
        name.push_str(record.name.as_str());
        Ok(Entry {
            name,
            ownership: record.ownership,
            summary: record.summary,
            body_len: record.body.len() as u32,
            tags: copied(record.tags.0)?,
            revision: record.revision,
            shard: shard as u8,
        })
    }

    pub fn name(&self) -> Result<Name<'_>> {
        Name::new(&self.name)
    }

    pub fn tags(&self) -> Tags<'_> {
        Tags(&self.tags)
    }

    /// Whether a record of this name and `revision` is the copy that a move left behind.
    pub(super) fn has_moved_from(&self, revision: u32) -> bool {
        self.revision.checked_sub(revision) == Some(1)
    }

    pub fn is_named(&self, name: Name) -> bool {
        self.name == name.as_str()
    }
}

pub fn probe(disk: &impl Disk, id: &[u8]) -> Result<Probe> {
    match disk.read(id, 0) {
        Ok(Some(object)) => Ok(Probe::Found(object)),
        Ok(None) => Ok(Probe::Absent),
        Err(Fault::StoreDamaged) => Ok(Probe::Damaged),
        Err(fault) => Err(fault),
    }
}
