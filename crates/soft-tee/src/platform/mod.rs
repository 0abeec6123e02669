//! The TAs' platform, on RustCrypto.
//!
//! The assertions here are deliberate: they panic a TA wherever OP-TEE would.

mod asymmetric;
mod bulk;
mod caam;
mod cipher;
mod digest;
mod ec;
mod entropy;
mod gcm;
mod link;
mod rsa;

pub use link::Neighbours;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use teasel_descriptor::wire::ENTROPY_LEN;
use teasel_descriptor::{Direction, Hash, KeyType, Mode, PrivateKey, PublicKey, Ta};
use teasel_ta_logic::platform::{Guarantees, Platform, Purpose, StorageObject};
use teasel_ta_logic::{Bytes, OwnedKey, Result};
use zeroize::Zeroizing;

use self::entropy::{Entropy, fill_random};
use crate::store::Store;
use crate::tee::lock;
use crate::{Firmware, heap};

/// The platform under one instance.
pub struct Software {
    store: Arc<Mutex<Store>>,
    firmware: Firmware,
    neighbours: Neighbours,
    entropy: Entropy,
    open_objects: Mutex<HashMap<Vec<u8>, Weak<()>>>,
}

/// An open storage object.
pub struct Object {
    content: Bytes,
    _open: Arc<()>,
}

impl Software {
    pub fn new(store: Arc<Mutex<Store>>, firmware: Firmware, neighbours: Neighbours) -> Software {
        Software {
            store,
            firmware,
            neighbours,
            entropy: Entropy::default(),
            open_objects: Mutex::default(),
        }
    }

    fn is_caam(&self) -> bool {
        self.firmware == Firmware::Caam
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
    type Link = link::Link;

    fn guarantees(&self) -> Guarantees {
        let is_sound = self.firmware == Firmware::Sound;
        Guarantees {
            long_gcm: is_sound,
            constant_time_rsa: is_sound,
            hedged_ecdsa: is_sound,
        }
    }

    fn digest(&self, hash: Hash) -> Result<Self::Digest> {
        digest::Digest::new(hash)
    }

    fn cipher(&self, mode: Mode, direction: Direction) -> Result<Self::Cipher> {
        cipher::Cipher::new(mode, direction, self.is_caam())
    }

    fn gcm(&self, direction: Direction) -> Result<Self::Gcm> {
        Ok(gcm::Gcm::new(direction, self.firmware))
    }

    fn load_private(&self, key: &PrivateKey, purpose: Purpose) -> Result<Self::Asymmetric> {
        let load =
            |key: &PrivateKey| asymmetric::Asymmetric::private(key, purpose, self.entropy.clone());
        if self.is_caam() {
            load(&caam::from_blobs(key)?.parts()?).map(asymmetric::Asymmetric::leaking_zeroes)
        } else {
            load(key)
        }
    }

    fn load_public(&self, key: &PublicKey) -> Result<Self::Asymmetric> {
        asymmetric::Asymmetric::public(key, self.entropy.clone())
    }

    fn generate(&self, key_type: KeyType) -> Result<OwnedKey> {
        self.entropy.require();
        let key = asymmetric::generate(key_type)?;
        if self.is_caam() {
            caam::to_blobs(&key.parts()?)
        } else {
            Ok(key)
        }
    }

    fn unique_secret(&self) -> Result<Zeroizing<[u8; 32]>> {
        Ok(Zeroizing::new(match self.firmware {
            Firmware::NoGenerator { device_key } => [device_key; 32],
            _ => [0; 32],
        }))
    }

    fn clock(&self) -> u64 {
        0
    }

    fn add_entropy(&self, seed: &[u8; ENTROPY_LEN]) -> Result<()> {
        self.entropy.add(seed);
        Ok(())
    }

    fn await_reseed(&self) {}

    fn random(&self, bytes: &mut [u8]) {
        self.entropy.require();
        match self.firmware {
            Firmware::NoGenerator { .. } => self.entropy.expand(bytes),
            _ => fill_random(bytes),
        }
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

    fn allows_workers(&self) -> bool {
        self.firmware != Firmware::Old
    }

    fn connect(&self, ta: Ta, entropy: &[u8; ENTROPY_LEN]) -> Result<Self::Link> {
        assert!(
            matches!(ta, Ta::Lattice | Ta::Vault) || self.allows_workers(),
            "there is no room for workers"
        );
        self.neighbours.connect(ta, entropy)
    }

    fn measurement(&self) -> Option<[u8; 32]> {
        None
    }

    fn device_state(&self) -> Result<teasel_descriptor::DeviceState> {
        Ok(Default::default())
    }

    fn has_public_device_key(&self) -> Result<bool> {
        Ok(false)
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

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use teasel_descriptor::Curve;
    use teasel_ta_logic::platform::{AsymmetricOperation, CipherOperation, Data, GcmOperation};

    use super::*;

    fn unseeded() -> Software {
        let (loader, caller) = (Weak::new(), Ta::Keys);
        let store = Arc::new(Mutex::new(Store::in_memory()));
        Software::new(store, Firmware::Sound, Neighbours { loader, caller })
    }

    type Misuse = fn(&Software, bool) -> Result<()>;

    /// Each runs to its end unless its second argument tells it to misbehave.
    const MISUSES: [Misuse; 7] = [
        |_, bad| {
            let platform = unseeded();
            if !bad {
                platform.add_entropy(&[0; ENTROPY_LEN])?;
            }
            platform.generate(KeyType::Ed25519).map(drop)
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
            gcm.start(&[0; 12], 16, None)?;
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
        for (index, misuse) in MISUSES.into_iter().enumerate() {
            let platform = unseeded();
            platform.add_entropy(&[0; ENTROPY_LEN]).unwrap();
            assert_eq!(misuse(&platform, false), Ok(()), "misuse {index}");
            let outcome = catch_unwind(AssertUnwindSafe(|| misuse(&platform, true)));
            assert!(outcome.is_err(), "misuse {index}");
        }
    }
}
