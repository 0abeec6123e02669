use std::ops::{Deref, DerefMut};

/// Zeroes `bytes` at memset's speed; bulk data is too large for volatile writes of single bytes.
pub(crate) fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}

/// Bytes that leave no copy behind when they grow, are cleared or are dropped.
///
/// It is for bulk data. A `Zeroizing<Vec<u8>>` leaves its old contents in freed memory when it
/// grows, and wipes one byte at a time.
#[derive(Clone, Default)]
pub struct Wiped(Vec<u8>);

impl Wiped {
    pub(crate) fn copy_of(bytes: &[u8]) -> Wiped {
        Wiped(bytes.to_vec())
    }

    pub(crate) fn zeroes(len: usize) -> Wiped {
        Wiped(vec![0; len])
    }

    /// Adds `bytes` at the end.
    pub fn append(&mut self, bytes: &[u8]) {
        let needed = self.0.len() + bytes.len();
        if needed > self.0.capacity() {
            let mut larger = Vec::with_capacity(needed.max(2 * self.0.len()));
            larger.extend_from_slice(&self.0);
            *self = Wiped(larger);
        }
        self.0.extend_from_slice(bytes);
    }

    /// Wipes and removes the bytes, and keeps their room.
    pub fn clear(&mut self) {
        wipe(&mut self.0);
        self.0.clear();
    }
}

impl Deref for Wiped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Wiped {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl Drop for Wiped {
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}
