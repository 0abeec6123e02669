//! Heap memory that is wiped on release, and whose exhaustion is a fault rather than a panic.

use alloc::vec::Vec;

use serde::Serialize;
use subtle::ConstantTimeEq;
use teasel_descriptor::{Fault, PrivateKey, wire};
use zeroize::Zeroizing;

use crate::Result;
use crate::slices::Checked;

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
    require_room(&bytes, len)?;
    bytes.extend(core::iter::repeat_n(0, len));
    Ok(Zeroizing::new(bytes))
}

/// Allocates the encoding of `value`.
pub fn encoded<T: Serialize>(value: &T) -> Result<Bytes> {
    let mut bytes = zeroed(wire::encoded_len(value)?)?;
    wire::encode(value, &mut bytes)?;
    Ok(bytes)
}

/// Allocates a copy of `bytes`.
pub fn copied(bytes: &[u8]) -> Result<Bytes> {
    let mut copy = zeroed(bytes.len())?;
    copy.set(bytes)?;
    Ok(copy)
}

/// Allocates a copy of `parts`, one after another.
pub fn joined(parts: &[&[u8]]) -> Result<Bytes> {
    let mut whole = zeroed(parts.iter().map(|part| part.len()).sum())?;
    let bytes = parts.iter().copied().flatten();
    whole
        .iter_mut()
        .zip(bytes)
        .for_each(|(to, from)| *to = *from);
    Ok(whole)
}

/// Makes sure that the next [`push`] or [`insert`] finds memory.
pub fn make_room<T>(items: &mut Vec<T>) -> Result<()> {
    items.try_reserve(1).map_err(|_| Fault::NoMemory)
}

/// Adds an item at the end.
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    make_room(items)?;
    require_room(items, 1)?;
    items.push(item);
    Ok(())
}

/// Adds an item before the one at `at`.
pub fn insert<T>(items: &mut Vec<T>, at: usize, item: T) -> Result<()> {
    make_room(items)?;
    require_room(items, 1)?;
    if at > items.len() {
        return Err(Fault::Internal);
    }
    items.insert(at, item);
    Ok(())
}

/// Takes out the item at `at`, and puts the last in its place.
pub fn swap_remove<T>(items: &mut Vec<T>, at: usize) -> Result<T> {
    if at >= items.len() {
        return Err(Fault::Internal);
    }
    Ok(items.swap_remove(at))
}

/// Shows the compiler that `items` will not grow, so that it leaves out the panic for a full heap.
#[inline(always)]
fn require_room<T>(items: &Vec<T>, more: usize) -> Result<()> {
    let has_room = items.capacity() - items.len() >= more;
    has_room.then_some(()).ok_or(Fault::NoMemory)
}

/// Compares in a time that depends on the lengths alone.
pub fn same(left: &[u8], right: &[u8]) -> bool {
    let difference = left.iter().zip(right).fold(0, |sum, (a, b)| sum | (a ^ b));
    left.len() == right.len() && difference.ct_eq(&0).into()
}
