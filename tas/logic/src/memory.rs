//! Heap memory that is wiped on release, and whose exhaustion is a fault rather than a panic.

use alloc::vec::Vec;

use serde::Serialize;
use teasel_descriptor::{Fault, PrivateKey, wire};
use zeroize::Zeroizing;

use crate::Result;

/// Bytes that are wiped when dropped.
pub type Bytes = Zeroizing<Vec<u8>>;

/// A [`PrivateKey`] that owns its numbers.
pub struct OwnedKey(Bytes);

impl OwnedKey {
    /// Copies `key`.
    pub fn new(key: &PrivateKey) -> Result<Self> {
        encoded(key).map(Self)
    }

    /// Borrows the key.
    pub fn parts(&self) -> Result<PrivateKey<'_>> {
        wire::decode(&self.0)
    }
}

/// Allocates `len` zeroes.
pub fn zeroed(len: usize) -> Result<Bytes> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len).map_err(|_| Fault::NoMemory)?;
    bytes.resize(len, 0);
    Ok(Zeroizing::new(bytes))
}

/// Allocates the encoding of `value`.
pub fn encoded<T: Serialize>(value: &T) -> Result<Bytes> {
    let mut bytes = zeroed(wire::encoded_len(value)?)?;
    wire::encode(value, &mut bytes)?;
    Ok(bytes)
}
