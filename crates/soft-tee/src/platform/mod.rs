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
    type Cipher = cipher::Cipher;
    type Gcm = gcm::Gcm;
    type Asymmetric = asymmetric::Asymmetric;
    type Object = Object;

    fn digest(&self, hash: Hash) -> Result<Self::Digest> {
        digest::Digest::new(hash)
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

    fn require_spare_memory(&self) -> Result<()> {
        Ok(())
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

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use teasel_descriptor::Curve;
    use teasel_ta_logic::platform::{AsymmetricOperation, CipherOperation, Data, GcmOperation};

    use super::*;

    type Lapse = fn(&Software, bool) -> Result<()>;

    /// Each runs to its end unless its second argument tells it to misbehave.
    const LAPSES: [Lapse; 7] = [
        |_, bad| {
            let unseeded = Software::new(Arc::new(Mutex::new(Store::in_memory())));
            if !bad {
                unseeded.add_entropy(&[0; ENTROPY_LEN])?;
            }
            unseeded.generate(KeyType::Ed25519).map(drop)
        },
        |platform, bad| {
            let mut cipher = platform.cipher(Mode::Cbc, Direction::Encrypt)?;
            cipher.set_key(&[0; 16])?;
            cipher.run(&[0; 16], Data::Private(&mut vec![0; 16 + usize::from(bad)]));
            Ok(())
        },
        |platform, bad| {
            let mut gcm = platform.gcm(Direction::Encrypt)?;
            gcm.set_key(&[0; 16])?;
            gcm.start(&[0; 12], 16)?;
            if bad {
                gcm.update(Data::Private(&mut []));
            }
            gcm.aad(b"aad");
            Ok(())
        },
        |platform, bad| {
            let key = platform.generate(KeyType::X25519)?;
            let mut key = platform.load_private(&key.parts()?, Purpose::Derive)?;
            key.derive(&[if bad { 0 } else { 9 }; 32], &mut [0; 32])
        },
        |platform, bad| {
            let key = platform.generate(KeyType::Ec(Curve::P256))?;
            let PrivateKey::Ec { point, .. } = key.parts()? else {
                unreachable!();
            };
            let mut key = platform.load_private(&key.parts()?, Purpose::Derive)?;
            key.derive(if bad { &[4; 65] } else { point }, &mut [0; 32])
        },
        |platform, bad| {
            let mut key = platform.load_public(&PublicKey::Rsa {
                n: &[0xf1; 128],
                e: &[3],
            })?;
            key.rsa(&mut [0xf0 + u8::from(bad); 128])
        },
        |platform, bad| {
            platform.write_object(b"id", b"old")?;
            let _open = platform.open_object(b"id")?.filter(|_| bad);
            platform.write_object(b"id", b"new")
        },
    ];

    #[test]
    fn what_would_panic_a_ta_on_op_tee_panics_here() {
        for (index, lapse) in LAPSES.into_iter().enumerate() {
            let platform = Software::new(Arc::new(Mutex::new(Store::in_memory())));
            platform.add_entropy(&[0; ENTROPY_LEN]).unwrap();
            assert_eq!(lapse(&platform, false), Ok(()), "lapse {index}");
            let outcome = catch_unwind(AssertUnwindSafe(|| lapse(&platform, true)));
            assert!(outcome.is_err(), "lapse {index}");
        }
    }
}
