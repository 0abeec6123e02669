//! Rust state inside OpenSSL's contexts.

use std::ptr;

use teasel_frontend::{Result, invalid};

/// Rust state inside memory that OpenSSL zeroes, copies byte by byte, and frees.
///
/// All zeroes is empty. So is a byte copy: only the slot at the recorded address owns the state.
#[repr(C)]
pub struct Slot<T> {
    owner: *const Slot<T>,
    state: *mut T,
}

impl<T> Slot<T> {
    /// What OpenSSL must allocate.
    pub const LEN: std::ffi::c_int = size_of::<Self>() as _;

    pub fn get(&self) -> Option<&T> {
        // SAFETY: the owner's pointer is from `set`, and lives until `clear`.
        ptr::eq(self.owner, self).then(|| unsafe { &*self.state })
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        // SAFETY: as in `get`.
        ptr::eq(self.owner, self).then(|| unsafe { &mut *self.state })
    }

    /// The state, for a step that needs one.
    pub fn started(&mut self) -> Result<&mut T> {
        self.get_mut()
            .ok_or_else(|| invalid("the context is not initialised, or has no key"))
    }

    pub fn set(&mut self, state: T) {
        self.clear();
        self.state = Box::into_raw(Box::new(state));
        self.owner = self;
    }

    pub fn clear(&mut self) {
        if ptr::eq(std::mem::replace(&mut self.owner, ptr::null()), self) {
            // SAFETY: this slot owned the box, and has just stopped doing so.
            drop(unsafe { Box::from_raw(self.state) });
        }
    }

    /// Makes this byte copy of `source` into a real one.
    pub fn copy_from(&mut self, source: &Self, copy: impl FnOnce(&T) -> Result<T>) -> Result<()> {
        self.owner = ptr::null();
        if let Some(state) = source.get() {
            self.set(copy(state)?);
        }
        Ok(())
    }
}
