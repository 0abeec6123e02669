use std::cell::RefCell;
use std::process;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gp_transport::{KeyParts, KeyType, Rules, StoredKey, Tee};

/// Names that no other test uses. Dropping it deletes the keys and secrets stored under them.
pub struct Names {
    tee: Tee,
    prefix: String,
    given: RefCell<[Vec<String>; 2]>,
}

impl Names {
    pub fn new(tee: &Tee) -> Names {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Names {
            tee: tee.clone(),
            prefix: format!("test{}.{}.", process::id(), COUNT.fetch_add(1, Relaxed)),
            given: RefCell::default(),
        }
    }

    /// A new name for a key. Names sort in the order that they were given.
    pub fn key(&self) -> String {
        self.give(0, 0)
    }

    /// A new name for a key, of this many bytes.
    pub fn long_key(&self, len: usize) -> String {
        self.give(0, len)
    }

    /// A new name for a secret.
    pub fn secret(&self) -> String {
        self.give(1, 0)
    }

    /// Whether `name` came from here.
    pub fn gave(&self, name: &str) -> bool {
        name.starts_with(&self.prefix)
    }

    /// Creates a key under a new name.
    #[track_caller]
    pub fn create(&self, key_type: KeyType, rules: &Rules) -> StoredKey {
        self.tee.create_key(&self.key(), key_type, rules).unwrap()
    }

    /// Imports a key under a new name.
    #[track_caller]
    pub fn import(&self, key: KeyParts<'_>, rules: &Rules) -> StoredKey {
        self.tee.import_key(&self.key(), key, rules).unwrap()
    }

    fn give(&self, kind: usize, len: usize) -> String {
        let given = &mut self.given.borrow_mut()[kind];
        let name = format!("{}{:05}", self.prefix, given.len());
        given.push(format!("{name:_<len$}"));
        given[given.len() - 1].clone()
    }
}

impl Drop for Names {
    fn drop(&mut self) {
        // Many were never used, or are deleted already.
        let [keys, secrets] = self.given.take();
        keys.iter().for_each(|name| drop(self.tee.delete_key(name)));
        secrets
            .iter()
            .for_each(|name| drop(self.tee.delete_secret(name)));
    }
}
