//! The storage objects and what they hold. docs/internals/formats.md describes the same; nothing
//! here may change without a new version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use teasel_descriptor::tags::Tags;
use teasel_descriptor::{Fault, Name, Ownership, wire};

use crate::Result;
use crate::slices::Checked;

/// The first byte of every object, but for a shard in which a record has tags.
pub const VERSION: u8 = 1;
/// The first byte of such a shard.
const TAGGED_VERSION: u8 = 2;
/// What comes before a record's tags. A record itself starts with the length of its name.
const TAGS_FOLLOW: u8 = 0;
/// The object that says which others exist, so that a lost one is missed.
pub const CATALOG_ID: &[u8] = b"catalog";
/// Most shards in a store.
pub const SHARDS: usize = 64;
/// Most singles in a store.
pub const SINGLES: u8 = 5;
/// The single that says whether the store is locked: a boolean, then a note of the TA's own.
pub const LOCK: Single = Single(3);
/// Bytes before a shard's records: the version and a serial number.
pub const SHARD_HEADER_LEN: usize = 5;

/// An object that holds one value of a TA's own, by a number below [`SINGLES`].
#[derive(Clone, Copy)]
pub struct Single(pub u8);

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Catalog {
    pub shards: u8,
    /// A bit for each single that has been written.
    pub singles: u8,
}

/// A key or secret in a shard.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Record<'a, S> {
    #[serde(borrow)]
    pub name: Name<'a>,
    /// Counts moves between shards. If one was cut short, the higher revision is the record.
    pub revision: u32,
    pub ownership: Ownership,
    /// What the index keeps besides.
    pub summary: S,
    pub body: &'a [u8],
    /// If there are any, they come before the rest.
    #[serde(skip)]
    pub tags: Tags<'a>,
}

/// What a TA may put in [`Record::summary`].
pub trait Summary: Copy + Serialize + DeserializeOwned {}

impl<S: Copy + Serialize + DeserializeOwned> Summary for S {}

impl Single {
    pub fn id(self) -> [u8; 8] {
        let mut id = *b"single-0";
        id[7] += self.0;
        id
    }

    pub fn bit(self) -> u8 {
        1 << self.0
    }
}

impl Catalog {
    pub fn parse(object: &[u8]) -> Result<Catalog> {
        match *object {
            [VERSION, shards, singles] if usize::from(shards) <= SHARDS => {
                Ok(Catalog { shards, singles })
            }
            _ => Err(Fault::StoreVersion),
        }
    }

    pub fn to_bytes(self) -> [u8; 3] {
        [VERSION, self.shards, self.singles]
    }
}

impl<'a, S: Summary> Record<'a, S> {
    /// The record at the start of `bytes`, and its encoded length.
    pub fn parse(bytes: &'a [u8]) -> Result<(Self, usize)> {
        // Storage is authenticated, so what cannot be read was written by a later release.
        let later = |_| Fault::StoreVersion;
        let (tags, rest) = match bytes {
            [TAGS_FOLLOW, rest @ ..] => postcard::take_from_bytes(rest).map_err(later)?,
            _ => (Tags::NONE, bytes),
        };
        tags.check().map_err(|_| Fault::StoreVersion)?;
        let (record, rest) = postcard::take_from_bytes(rest).map_err(later)?;
        Ok((Record { tags, ..record }, bytes.len() - rest.len()))
    }

    pub fn encoded_len(&self) -> Result<usize> {
        let tags = self.prefix().map_or(Ok(0), |it| wire::encoded_len(&it))?;
        Ok(tags + wire::encoded_len(self)?)
    }

    /// Writes the record at the start of `room`, and returns its length.
    pub fn encode(&self, room: &mut [u8]) -> Result<usize> {
        let tags = self.prefix().map_or(Ok(0), |it| wire::encode(&it, room))?;
        Ok(tags + wire::encode(self, room.at_mut(tags..)?)?)
    }

    pub fn has_tags(&self) -> bool {
        self.tags != Tags::NONE
    }

    fn prefix(&self) -> Option<(u8, Tags<'a>)> {
        self.has_tags().then_some((TAGS_FOLLOW, self.tags))
    }
}

pub fn shard_id(shard: usize) -> [u8; 8] {
    let mut id = *b"shard-00";
    id[6] += (shard / 10) as u8;
    id[7] += (shard % 10) as u8;
    id
}

/// The number that each rewrite of a shard raises.
pub fn shard_serial(object: &[u8]) -> Result<u32> {
    match *object {
        [VERSION | TAGGED_VERSION, a, b, c, d, ..] => Ok(u32::from_be_bytes([a, b, c, d])),
        _ => Err(Fault::StoreVersion),
    }
}

/// A shard without tags stays at version 1, so that a device can go back to an earlier release.
pub fn shard_header(serial: u32, has_tags: bool) -> [u8; SHARD_HEADER_LEN] {
    let [a, b, c, d] = serial.to_be_bytes();
    [if has_tags { TAGGED_VERSION } else { VERSION }, a, b, c, d]
}

/// The records of a shard whose header has been checked.
pub fn records<S: Summary>(object: &[u8]) -> impl Iterator<Item = Result<Record<'_, S>>> {
    let mut rest = object.get(SHARD_HEADER_LEN..).unwrap_or_default();
    core::iter::from_fn(move || {
        let next = (!rest.is_empty()).then(|| Record::parse(rest))?;
        let after = next.as_ref().ok().and_then(|(_, len)| rest.get(*len..));
        rest = after.unwrap_or_default();
        Some(next.map(|(record, _)| record))
    })
}
