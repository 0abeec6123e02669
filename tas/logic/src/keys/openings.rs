//! What opening a key yields, kept for far more keys than the store's cache has room for.
//!
//! None of it ever changes, so nothing here goes stale. Whether a key exists, and who may open it,
//! is always taken from the store's index.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use teasel_descriptor::{KeyId, PublicKey, wire};

use crate::Result;
use crate::memory::{Bytes, encoded, insert, make_room};

/// Enough for 1,024 RSA-4096 keys, or a full store of P-256 keys.
const BUDGET: usize = 640 * 1024;
/// What an opening costs besides its encoding: its place in the list, and the allocator's header.
const OVERHEAD: usize = 56;

#[derive(Default)]
pub struct Openings {
    /// In the order of the identifiers.
    kept: Vec<(KeyId, Bytes)>,
    cost: usize,
}

/// The part of a key's body that its opener is told.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Opening<'a> {
    pub proof: [u8; 32],
    #[serde(borrow)]
    pub public: Option<PublicKey<'a>>,
}

impl Openings {
    pub fn get(&self, id: &KeyId) -> Option<Opening<'_>> {
        let (_, opening) = self.kept.get(self.search(id).ok()?)?;
        wire::decode(opening).ok()
    }

    /// Identifiers are random, so the last ones are as good as any to give way.
    pub fn keep(&mut self, id: KeyId, opening: &Opening) -> Result<()> {
        let opening = encoded(opening)?;
        self.remove(&id);
        make_room(&mut self.kept)?;
        self.cost += opening.len() + OVERHEAD;
        while self.cost > BUDGET
            && let Some((_, dropped)) = self.kept.pop()
        {
            self.cost -= dropped.len() + OVERHEAD;
        }
        let at = self.search(&id).unwrap_or_else(|at| at);
        insert(&mut self.kept, at, (id, opening))
    }

    pub fn remove(&mut self, id: &KeyId) {
        if let Ok(at) = self.search(id)
            && let Some((_, opening)) = self.kept.get(at)
        {
            self.cost -= opening.len() + OVERHEAD;
            self.kept.retain(|(kept, _)| kept != id);
        }
    }

    fn search(&self, id: &KeyId) -> core::result::Result<usize, usize> {
        self.kept.binary_search_by(|(kept, _)| kept.cmp(id))
    }
}

#[cfg(test)]
mod tests {
    use teasel_descriptor::limits::{KEYS, KEYS_PER_OWNER};

    use super::*;

    /// How many of `count` openings with this public key are kept, and are the right ones.
    fn kept(count: usize, public: PublicKey) -> usize {
        let id = |number: usize| (number as u128).reverse_bits().to_be_bytes();
        let mut openings = Openings::default();
        for number in 0..count {
            let (proof, public) = ([number as u8; 32], Some(public));
            let opening = Opening { proof, public };
            openings.keep(id(number), &opening).unwrap();
            assert!(openings.cost <= BUDGET && openings.get(&id(number)).is_some());
        }
        let found = (0..count).filter_map(|number| Some((number, openings.get(&id(number))?)));
        found
            .inspect(|(number, opening)| assert_eq!(opening.proof, [*number as u8; 32]))
            .count()
    }

    #[test]
    fn an_owners_largest_keys_all_fit_and_more_stay_within_the_budget() {
        let (n, e) = (&[0xff; 512], &[1, 0, 1]);
        assert_eq!(
            kept(KEYS_PER_OWNER, PublicKey::Rsa { n, e }),
            KEYS_PER_OWNER
        );
        assert!((KEYS_PER_OWNER..1200).contains(&kept(KEYS, PublicKey::Rsa { n, e })));
        let (curve, point) = (teasel_descriptor::Curve::P256, &[4; 65]);
        assert_eq!(kept(KEYS, PublicKey::Ec { curve, point }), KEYS);
    }
}
