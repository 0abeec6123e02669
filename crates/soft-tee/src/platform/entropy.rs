//! The random generator.

use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use crate::tee::lock;

/// The digest of all that the TA has added. The system's generator needs no seed, but OP-TEE's does.
#[derive(Clone, Default)]
pub struct Entropy(Arc<Mutex<Option<[u8; 32]>>>);

impl Entropy {
    /// Returns the new state.
    pub fn add(&self, seed: &[u8]) -> [u8; 32] {
        let mut pool = lock(&self.0);
        let digest = Sha256::new_with_prefix(pool.unwrap_or_default()).chain_update(seed);
        *pool.insert(digest.finalize().into())
    }

    pub fn require(&self) {
        assert!(lock(&self.0).is_some(), "randomness used before seeding");
    }

    /// Fills `bytes` from what was added, and from nothing else.
    pub fn expand(&self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(32) {
            chunk.copy_from_slice(&self.add(&[])[..chunk.len()]);
        }
    }
}

pub fn fill_random(bytes: &mut [u8]) {
    getrandom::fill(bytes).expect("the system's random generator failed");
}
