//! The stored keys that Ed25519 and X25519 objects stand for.
//!
//! Those objects have no place for a key, so they are tagged with its identifier. Nothing says when
//! one is freed, so a key stays here until another takes its name.

use std::collections::BTreeMap;

use gp_transport::{Fault, ForkSafeMutex, KeyId};
use teasel_frontend::{Key, Result, invalid};

static TAGGED: ForkSafeMutex<BTreeMap<KeyId, Key>> = ForkSafeMutex::new(BTreeMap::new());

/// Keeps `key`, and returns the tag for its object.
pub fn keep(key: Key) -> Result<KeyId> {
    let name = |key: &Key| key.stored().map(|stored| stored.info().name.clone());
    let stored = key.stored().ok_or_else(|| invalid("not a stored key"))?;
    let id = stored.info().id;
    TAGGED.with(|keys| {
        if !keys.contains_key(&id) {
            let taken = name(&key);
            keys.retain(|_, old| name(old) != taken);
        }
        keys.insert(id, key);
    });
    Ok(id)
}

/// The key with a tag from [`keep`].
pub fn tagged(id: &KeyId) -> Result<Key> {
    let key = TAGGED.with(|keys| keys.get(id).cloned());
    key.ok_or_else(|| Fault::KeyGone.into())
}
