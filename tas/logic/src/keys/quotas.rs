//! How much of the store the keys of a device, and of one owner, may take.

use teasel_descriptor::Fault;
use teasel_descriptor::limits::{
    CERTIFICATE_BYTES, CERTIFICATE_BYTES_PER_OWNER, KEYS, KEYS_PER_OWNER, TAG_BYTES,
    TAG_BYTES_PER_OWNER,
};
use teasel_descriptor::tags::Tags;

use super::keyring::Summary;
use crate::Result;
use crate::session::ROOT;
use crate::store::Entry;

/// Keys, bytes of tags, and bytes of certificates.
#[derive(Clone, Copy, Default)]
pub struct Usage([usize; 3]);

const PER_DEVICE: Usage = Usage([KEYS, TAG_BYTES, CERTIFICATE_BYTES]);
const PER_OWNER: Usage = Usage([
    KEYS_PER_OWNER,
    TAG_BYTES_PER_OWNER,
    CERTIFICATE_BYTES_PER_OWNER,
]);
/// The most that the tag takes which tells of a chain.
const CHAIN_TAG_LEN: usize = 5;

impl Usage {
    /// One key with these tags, and the certificates that they tell of.
    pub fn of_key(tags: Tags) -> Usage {
        Usage([1, tags.0.len(), tags.certificates().1])
    }

    pub fn of_chain(len: usize) -> Usage {
        Usage([0, if len > 0 { CHAIN_TAG_LEN } else { 0 }, len])
    }

    pub fn plus(self, other: Usage) -> Usage {
        Usage(core::array::from_fn(|at| {
            self.0[at].saturating_add(other.0[at])
        }))
    }

    /// What this takes that `old` did not.
    pub fn beyond(self, old: Usage) -> Usage {
        Usage(core::array::from_fn(|at| {
            self.0[at].saturating_sub(old.0[at])
        }))
    }

    /// Checks that `owner` may add this much to `entries`.
    pub fn require_room(self, entries: &[Entry<Summary>], owner: u32) -> Result<()> {
        let (mut all, mut own) = (self, self);
        for entry in entries {
            let usage = Usage::of_key(entry.tags());
            all = all.plus(usage);
            if entry.ownership.owner == owner {
                own = own.plus(usage);
            }
        }
        let fits = |total: Usage, most: Usage| {
            (0..3).all(|at| self.0[at] == 0 || total.0[at] <= most.0[at])
        };
        (fits(all, PER_DEVICE) && (owner == ROOT || fits(own, PER_OWNER)))
            .then_some(())
            .ok_or(Fault::Quota)
    }
}
