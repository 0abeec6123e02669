//! The boundary with the client library and the C library: all of this crate's `unsafe`.
//!
//! It is built on `optee-teec-sys` because `optee-teec` cannot register memory and links libteec at
//! build time.

mod byte_lock;
mod context;
pub(crate) mod fork;
mod held_fd;
mod holders;
mod instance_lock;
mod library;
mod memory;
mod operation;
pub(crate) mod os;

pub(crate) use context::{Context, Device, RawSession};
pub(crate) use instance_lock::InstanceLock;
pub(crate) use library::Library;
pub(crate) use memory::{Allocation, Memory, Span};
pub(crate) use operation::{Placement, Placements};

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;

/// A structure that the client library owns the inside of, at an address that never changes.
struct Opaque<T>(Box<UnsafeCell<MaybeUninit<WithRoom<T>>>>);

/// GlobalPlatform leaves these structures' sizes to each library, so others may need more room.
#[repr(C, align(16))]
struct WithRoom<T>(T, [u8; 128]);

impl<T> Opaque<T> {
    fn zeroed() -> Opaque<T> {
        Opaque(Box::new(UnsafeCell::new(MaybeUninit::zeroed())))
    }

    fn as_ptr(&self) -> *mut T {
        self.0.get().cast()
    }
}

// SAFETY: the Client API is thread-safe, and we touch the contents only while we own them alone.
unsafe impl<T> Send for Opaque<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Opaque<T> {}
