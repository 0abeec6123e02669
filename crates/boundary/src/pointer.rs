//! Pointers to a C library's objects, with their ownership in their type.
//!
//! They never become references, because `openssl-sys` declares its types as empty enums.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

/// An object, or a counted reference to one, that is released on drop.
pub struct Owned<T> {
    object: NonNull<T>,
    free: unsafe extern "C" fn(*mut T),
}

impl<T> Owned<T> {
    /// Takes over `object`, unless it is null.
    ///
    /// # Safety
    /// `object` is null, or the caller gives it up and `free` releases it.
    pub unsafe fn new(object: *mut T, free: unsafe extern "C" fn(*mut T)) -> Option<Self> {
        NonNull::new(object).map(|object| Self { object, free })
    }

    /// The object, which lives as long as `self`.
    pub fn get(&self) -> *mut T {
        self.object.as_ptr()
    }

    /// Hands the object on.
    pub fn into_raw(self) -> *mut T {
        ManuallyDrop::new(self).get()
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `new` was given the object and its function.
        unsafe { (self.free)(self.get()) }
    }
}

/// An object that is built once, then shared between threads, and never freed.
pub struct Permanent<T>(NonNull<T>);

// SAFETY: this only carries the pointer. Whoever follows it answers for that.
unsafe impl<T> Send for Permanent<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Permanent<T> {}

impl<T> Clone for Permanent<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Permanent<T> {}

impl<T> Permanent<T> {
    /// Keeps `object`.
    ///
    /// # Panics
    /// If `object` is null, which means that there was no memory for it.
    pub fn new(object: *mut T) -> Self {
        Self(NonNull::new(object).expect("out of memory"))
    }

    /// One of the library's own, unless `object` is null.
    pub fn found(object: *const T) -> Option<Self> {
        NonNull::new(object.cast_mut()).map(Self)
    }

    /// The object.
    pub fn get(&self) -> *mut T {
        self.0.as_ptr()
    }
}
