//! OP-TEE as the logic's platform.

use core::cell::Cell;

use teasel_descriptor::wire::ENTROPY_LEN;
use teasel_descriptor::{DeviceState, Direction, Hash, KeyType, Mode, PrivateKey, PublicKey, Ta};
use teasel_ta_logic::platform::{Guarantees, Platform, Purpose, Shared};
use teasel_ta_logic::{OwnedKey, Result};
use zeroize::Zeroizing;

#[cfg(feature = "arithmetic")]
use crate::arithmetic::{LoadedKey, generate};
#[cfg(not(feature = "arithmetic"))]
use crate::asymmetric::{LoadedKey, generate};
use crate::link::TaSession;
use crate::object::require_core_heap;
use crate::storage::{self, OpenObject};
use crate::symmetric::Operation;
use crate::{device, properties, pseudo_ta, runtime, sys};

const SPARE_CORE_HEAP_KIB: usize = 24;
/// `UTEE_TIME_CAT_REE`.
const LINUX_TIME: core::ffi::c_ulong = 2;

#[derive(Default)]
pub struct OpTee {
    /// Kept, because the core makes an RSA signature each time it is asked.
    measurement: Cell<Option<[u8; 32]>>,
    guarantees: Cell<Option<Guarantees>>,
}

impl Platform for OpTee {
    const SOFTWARE: bool = false;

    type Digest = Operation;
    type Cipher = Operation;
    type Gcm = Operation;
    type Asymmetric = LoadedKey;
    type Object = OpenObject;
    type Link = TaSession;

    fn guarantees(&self) -> Guarantees {
        let known = self.guarantees.get().unwrap_or_else(properties::guarantees);
        self.guarantees.set(Some(known));
        known
    }

    fn digest(&self, hash: Hash) -> Result<Operation> {
        Operation::digest(hash)
    }

    fn cipher(&self, mode: Mode, direction: Direction) -> Result<Operation> {
        Operation::cipher(mode, direction)
    }

    fn gcm(&self, direction: Direction) -> Result<Operation> {
        Operation::aes(sys::TEE_ALG_AES_GCM, direction)
    }

    fn load_private(&self, key: &PrivateKey, purpose: Purpose) -> Result<LoadedKey> {
        LoadedKey::private(key, purpose)
    }

    fn load_public(&self, key: &PublicKey) -> Result<LoadedKey> {
        LoadedKey::public(key)
    }

    fn generate(&self, key_type: KeyType) -> Result<OwnedKey> {
        generate(key_type)
    }

    fn generate_in_core(&self, key_type: KeyType) -> Result<OwnedKey> {
        crate::asymmetric::generate(key_type)
    }

    fn unique_secret(&self) -> Result<Zeroizing<[u8; 32]>> {
        let mut secret = Zeroizing::new([0; 32]);
        pseudo_ta::derive_unique_key(b"entropy", &mut *secret).map(|()| secret)
    }

    fn clock(&self) -> u64 {
        let mut time = sys::TEE_Time {
            seconds: 0,
            millis: 0,
        };
        // SAFETY: the time is writable. On failure it stays zero, where libutee would panic.
        unsafe { sys::_utee_get_time(LINUX_TIME, &mut time) };
        u64::from(time.seconds) << 32 | u64::from(time.millis)
    }

    fn add_entropy(&self, seed: &[u8; ENTROPY_LEN]) -> Result<()> {
        pseudo_ta::add_entropy(seed)
    }

    fn await_reseed(&self) {
        pseudo_ta::await_reseed();
    }

    fn random(&self, bytes: &mut [u8]) {
        // The core's bounce buffer has no room for more, and libutee would then panic.
        for piece in bytes.chunks_mut(4096) {
            // SAFETY: the bytes are writable for their length.
            unsafe { sys::TEE_GenerateRandom(piece.as_mut_ptr().cast(), piece.len()) }
        }
    }

    fn open_object(&self, id: &[u8]) -> Result<Option<OpenObject>> {
        storage::open(id)
    }

    fn storage_generation(&self) -> Result<Option<u32>> {
        storage::generation()
    }

    fn write_object(&self, id: &[u8], content: &[u8]) -> Result<()> {
        storage::write(id, content)
    }

    fn allows_workers(&self) -> bool {
        device::allows_workers()
    }

    fn connect(&self, ta: Ta, entropy: &[u8; ENTROPY_LEN]) -> Result<TaSession> {
        TaSession::open(ta, entropy)
    }

    fn measurement(&self) -> Option<[u8; 32]> {
        self.measurement
            .update(|known| known.or_else(|| pseudo_ta::measure().ok()));
        self.measurement.get()
    }

    fn device_state(&self) -> Result<DeviceState> {
        device::state()
    }

    fn has_public_device_key(&self) -> Result<bool> {
        device::has_public_key()
    }

    fn require_spare_memory(&self) -> Result<()> {
        require_core_heap(SPARE_CORE_HEAP_KIB)
    }

    fn heap_used(&self) -> usize {
        runtime::heap_used()
    }

    fn copy_in(from: Shared, to: &mut [u8]) {
        let len = from.len().min(to.len());
        // SAFETY: both have that many bytes, and `to` is borrowed exclusively.
        unsafe { copy(from.as_ptr().cast(), to.as_mut_ptr(), len) }
    }

    fn copy_out(from: &[u8], to: Shared) {
        let len = from.len().min(to.len());
        // SAFETY: both have that many bytes, and atomics may be written through a shared reference.
        unsafe { copy(from.as_ptr(), to.as_ptr().cast_mut().cast(), len) }
    }
}

/// Copies through libutee, where the compiler cannot see it. It could otherwise drop a copy and read
/// shared memory again in its place.
///
/// # Safety
///
/// `from` is readable and `to` writable for `len` bytes.
unsafe fn copy(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: as the caller promises.
    unsafe { sys::TEE_MemMove(to.cast(), from.cast(), len) };
}
