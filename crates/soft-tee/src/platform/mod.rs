//! The TAs' platform, on RustCrypto.
//!
//! The assertions here are deliberate: they panic a TA wherever OP-TEE would.

mod asymmetric;
mod bulk;
mod cipher;
mod digest;
mod ec;
mod gcm;
mod rsa;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use teasel_descriptor::wire::ENTROPY_LEN;
use teasel_descriptor::{Direction, Hash, KeyType, Mode, PrivateKey, PublicKey};
use teasel_ta_logic::platform::{Platform, Purpose, StorageObject};
use teasel_ta_logic::{Bytes, OwnedKey, Result};

use crate::heap;
use crate::store::Store;
use crate::tee::lock;

/// The platform under one instance.
pub struct Software {
    store: Arc<Mutex<Store>>,
    entropy: Entropy,
    open_objects: Mutex<HashMap<Vec<u8>, Weak<()>>>,
}

/// An open storage object.
pub struct Object {
    content: Bytes,
    _open: Arc<()>,
}

/// Whether the TA has seeded the generator. The system's needs no seed, but OP-TEE's does.
#[derive(Clone, Default)]
struct Entropy(Arc<AtomicBool>);

impl Software {
    pub fn new(store: Arc<Mutex<Store>>) -> Software {
        Software {
            store,
            entropy: Entropy::default(),
            open_objects: Mutex::default(),
        }
    }

    fn check_object_id(&self, id: &[u8]) {
        self.entropy.require();
        assert!((1..=64).contains(&id.len()), "bad object identifier");
    }
}

impl Platform for Software {
    const SOFTWARE: bool = true;

    type Digest = digest::Digest;
    type Mac = digest::Mac;
    type Cipher = cipher::Cipher;
    type Gcm = gcm::Gcm;
    type Asymmetric = asymmetric::Asymmetric;
    type Object = Object;

    fn digest(&self, hash: Hash) -> Result<Self::Digest> {
        digest::Digest::new(hash)
    }

    fn mac(&self, hash: Hash) -> Result<Self::Mac> {
        Ok(digest::Mac::new(hash))
    }

    fn cipher(&self, mode: Mode, direction: Direction) -> Result<Self::Cipher> {
        cipher::Cipher::new(mode, direction)
    }

    fn gcm(&self, direction: Direction) -> Result<Self::Gcm> {
        Ok(gcm::Gcm::new(direction))
    }

    fn load_private(&self, key: &PrivateKey, purpose: Purpose) -> Result<Self::Asymmetric> {
        asymmetric::Asymmetric::private(key, purpose, self.entropy.clone())
    }

    fn load_public(&self, key: &PublicKey) -> Result<Self::Asymmetric> {
        asymmetric::Asymmetric::public(key, self.entropy.clone())
    }

    fn generate(&self, key_type: KeyType) -> Result<OwnedKey> {
        self.entropy.require();
        asymmetric::generate(key_type)
    }

    fn add_entropy(&self, _seed: &[u8; ENTROPY_LEN]) -> Result<()> {
        self.entropy.0.store(true, Relaxed);
        Ok(())
    }

    fn await_reseed(&self) {}

    fn random(&self, bytes: &mut [u8]) {
        self.entropy.require();
        fill_random(bytes);
    }

    fn open_object(&self, id: &[u8]) -> Result<Option<Object>> {
        self.check_object_id(id);
        let Some(stored) = heap::uncharged(|| lock(&self.store).read(id))? else {
            return Ok(None);
        };
        let mut open_objects = lock(&self.open_objects);
        open_objects.retain(|_, open| open.strong_count() > 0);
        let open = open_objects.get(id).and_then(Weak::upgrade);
        let open = open.unwrap_or_default();
        open_objects.insert(id.to_vec(), Arc::downgrade(&open));
        Ok(Some(Object {
            content: stored,
            _open: open,
        }))
    }

    fn write_object(&self, id: &[u8], content: &[u8]) -> Result<()> {
        self.check_object_id(id);
        let open = lock(&self.open_objects).get(id).and_then(Weak::upgrade);
        assert!(open.is_none(), "the object is open");
        heap::uncharged(|| lock(&self.store).write(id, content))
    }

    fn measurement(&self) -> Option<[u8; 32]> {
        None
    }

    fn heap_used(&self) -> usize {
        heap::held()
    }
}

impl StorageObject for Object {
    fn size(&self) -> usize {
        self.content.len()
    }

    fn read(self, content: &mut [u8]) -> Result<()> {
        content.copy_from_slice(&self.content);
        Ok(())
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // The store allocated it, not the TA.
        heap::uncharged(|| drop(std::mem::take(&mut self.content)));
    }
}

impl Entropy {
    fn require(&self) {
        assert!(self.0.load(Relaxed), "randomness used before seeding");
    }
}

fn fill_random(bytes: &mut [u8]) {
    getrandom::fill(bytes).expect("the system's random generator failed");
}
