//! What the TAs need from a TEE: cryptography, storage and entropy.
//!
//! The traits follow the Internal Core API. What stands under **Panics** would panic a TA on
//! OP-TEE, or silently do harm there. The logic never does it, and a host implementation should
//! panic too, so that tests and fuzzers find any misuse.
//!
//! Whatever allocates may fail with `NoMemory`, or with `Unsupported` if the firmware lacks it.

mod asymmetric;
mod buffer;
mod guarantees;
mod link;
mod symmetric;

pub use asymmetric::{AsymmetricOperation, Purpose};
pub use buffer::{Data, Input, Shared};
pub use guarantees::Guarantees;
pub use link::{Link, Payload};
pub use symmetric::{CipherOperation, DigestOperation, GcmOperation};

use core::sync::atomic::Ordering::Relaxed;

use teasel_descriptor::wire::ENTROPY_LEN;
use teasel_descriptor::{DeviceState, Direction, Hash, KeyType, Mode, PrivateKey, PublicKey, Ta};
use zeroize::Zeroizing;

use crate::{OwnedKey, Result};

/// The TEE under one instance of a TA.
pub trait Platform {
    /// True if this runs in its caller's world, and so protects nothing.
    const SOFTWARE: bool;

    /// A digest in progress.
    type Digest: DigestOperation;
    /// AES in one mode and direction.
    type Cipher: CipherOperation;
    /// AES-GCM in one direction.
    type Gcm: GcmOperation;
    /// A loaded public or private key.
    type Asymmetric: AsymmetricOperation;
    /// A storage object that is open for reading.
    type Object: StorageObject;
    /// A session with another TA.
    type Link: Link;

    /// What the logic may count on.
    fn guarantees(&self) -> Guarantees;

    /// Allocates a digest, ready for input.
    fn digest(&self, hash: Hash) -> Result<Self::Digest>;

    /// Allocates a cipher, with no key.
    fn cipher(&self, mode: Mode, direction: Direction) -> Result<Self::Cipher>;

    /// Allocates an AES-GCM operation, with no key.
    fn gcm(&self, direction: Direction) -> Result<Self::Gcm>;

    /// Loads a private key without validating it, though it may be refused with `BadKey`.
    ///
    /// # Panics
    ///
    /// If the key is symmetric, or of ML-DSA or ML-KEM, or does not fit `purpose`. RSA: unless `n` is odd, without leading
    /// zeroes and of 1024 to 4096 bits, and `e` is odd and at least 3; if a number is empty. EC:
    /// unless the point is uncompressed and on the curve, and a scalar that the platform did not
    /// generate is of field width and between 1 and the order. 25519: unless both parts have 32 bytes.
    /// If a number is a CAAM's blob and the platform generates none, or if it does and the number
    /// merely starts like one.
    fn load_private(&self, key: &PrivateKey, purpose: Purpose) -> Result<Self::Asymmetric>;

    /// Loads a public key for [`rsa`](AsymmetricOperation::rsa) or
    /// [`verify`](AsymmetricOperation::verify).
    ///
    /// # Panics
    ///
    /// For X25519, ML-DSA and ML-KEM, and as [`load_private`](Self::load_private) does for the public numbers.
    fn load_public(&self, key: &PublicKey) -> Result<Self::Asymmetric>;

    /// Generates a key pair. RSA has the exponent 65537, and `n` and `e` have no leading zeroes.
    /// The private values are opaque: a CAAM returns encrypted blobs, longer than the numbers.
    ///
    /// # Panics
    ///
    /// Before [`add_entropy`](Self::add_entropy); for AES, HMAC, ML-DSA and ML-KEM; for an RSA
    /// size that is outside 1024 to 4096 or no multiple of 128.
    fn generate(&self, key_type: KeyType) -> Result<OwnedKey>;

    /// As [`generate`](Self::generate), but by the core even if the TA has arithmetic of its own.
    fn generate_in_core(&self, key_type: KeyType) -> Result<OwnedKey> {
        self.generate(key_type)
    }

    /// A secret that only this TA on this device has, and that needs no storage.
    fn unique_secret(&self) -> Result<Zeroizing<[u8; 32]>>;

    /// Linux's idea of the date and time, in any unit, or zero. It is only a source of variety.
    fn clock(&self) -> u64;

    /// Gives `seed` to the TEE's random generator, enough times to make a reseed due.
    fn add_entropy(&self, seed: &[u8; ENTROPY_LEN]) -> Result<()>;

    /// Waits out any limit on the rate of reseeding, so that the next random byte depends on all
    /// entropy added so far.
    fn await_reseed(&self);

    /// Fills `bytes` from the TEE's random generator.
    ///
    /// # Panics
    ///
    /// Before [`add_entropy`](Self::add_entropy).
    fn random(&self, bytes: &mut [u8]);

    /// Opens one of this TA's storage objects, or finds that there is none.
    ///
    /// Fails with `StoreDamaged` if it is corrupt, and OP-TEE may then delete it, so that it is
    /// absent next time. Fails with `StoreUnavailable` for trouble that may pass.
    ///
    /// # Panics
    ///
    /// Before [`add_entropy`](Self::add_entropy); unless `id` has 1 to 64 bytes.
    fn open_object(&self, id: &[u8]) -> Result<Option<Self::Object>>;

    /// Creates or replaces a storage object, atomically and durably. After a failure (`StoreFull`,
    /// `StoreUnavailable`, `StoreDamaged`) it holds either the old or the new content.
    ///
    /// # Panics
    ///
    /// As [`open_object`](Self::open_object) does, and if the object is open.
    fn write_object(&self, id: &[u8], content: &[u8]) -> Result<()>;

    /// A number that changes when storage is changed or replaced from outside, if the TEE can tell.
    /// Fails as [`open_object`](Self::open_object) would, if the store is not there.
    fn storage_generation(&self) -> Result<Option<u32>> {
        Ok(None)
    }

    /// Whether the firmware has room for workers.
    fn allows_workers(&self) -> bool;

    /// Opens a session with another of Teasel's TAs, which sees [`Identity::of_ta`](crate::Identity::of_ta)
    /// as its client. Fails with a fault of storage, or with `Unreachable`, if it cannot be loaded.
    ///
    /// # Panics
    ///
    /// Unless `ta` is the lattice TA or the vault, or the platform
    /// [allows workers](Self::allows_workers).
    fn connect(&self, ta: Ta, entropy: &[u8; ENTROPY_LEN]) -> Result<Self::Link>;

    /// The SHA-256 measurement of this TA, if the TEE has an attestation service.
    fn measurement(&self) -> Option<[u8; 32]>;

    /// What the firmware tells of the device.
    fn device_state(&self) -> Result<DeviceState>;

    /// Whether the device key is OP-TEE's stand-in, which everybody knows. Only the keys TA asks.
    fn has_public_device_key(&self) -> Result<bool>;

    /// Fails with `NoMemory` if the memory that all clients share is nearly full.
    fn require_spare_memory(&self) -> Result<()>;

    /// Bytes of heap that the instance's own code holds.
    fn heap_used(&self) -> usize;

    /// Copies out of shared memory.
    ///
    /// # Panics
    ///
    /// Unless the lengths are equal.
    fn copy_in(from: Shared, to: &mut [u8]) {
        assert_eq!(from.len(), to.len());
        for (from, to) in from.iter().zip(to) {
            *to = from.load(Relaxed);
        }
    }

    /// Copies into shared memory, and panics as [`copy_in`](Self::copy_in) does.
    fn copy_out(from: &[u8], to: Shared) {
        assert_eq!(from.len(), to.len());
        for (from, to) in from.iter().zip(to) {
            to.store(*from, Relaxed);
        }
    }
}

/// An open storage object. Dropping it closes it.
pub trait StorageObject {
    /// Bytes of content.
    fn size(&self) -> usize;

    /// Reads the whole content. It fails as [`Platform::open_object`] does.
    ///
    /// # Panics
    ///
    /// Unless `content` is as long as [`size`](Self::size) says.
    fn read(self, content: &mut [u8]) -> Result<()>;
}
