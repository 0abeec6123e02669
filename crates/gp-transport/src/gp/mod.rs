//! The GlobalPlatform Client API, as any client library implements it.
//!
//! It takes its types from `optee-teec-sys` because `optee-teec` cannot register memory and links
//! libteec at build time. It uses only the fields that the standard defines.

#![allow(unsafe_code)]

mod context;
mod library;
mod memory;
mod operation;
mod session;

pub(crate) use context::Context;
pub(crate) use library::Library;
pub(crate) use memory::{Allocation, Memory};
pub(crate) use operation::Parents;
pub use operation::{Flow, Param};
pub use session::Login;
pub(crate) use session::Session;

/// The return codes that the layers above act on.
pub(crate) mod code {
    pub use optee_teec_sys::{
        TEEC_ERROR_ACCESS_DENIED as ACCESS_DENIED, TEEC_ERROR_BAD_FORMAT as BAD_FORMAT,
        TEEC_ERROR_BAD_PARAMETERS as BAD_PARAMETERS, TEEC_ERROR_GENERIC as GENERIC,
        TEEC_ERROR_ITEM_NOT_FOUND as ITEM_NOT_FOUND, TEEC_ERROR_OUT_OF_MEMORY as OUT_OF_MEMORY,
        TEEC_ERROR_SECURITY as SECURITY,
    };
}

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::slice;

/// A structure that the client library owns the inside of, at an address that never changes.
struct Opaque<T>(Box<UnsafeCell<MaybeUninit<Padded<T>>>>);

/// GlobalPlatform leaves these structures' sizes to each library, so others may need more room.
#[repr(C, align(16))]
struct Padded<T>(T, [u8; 128]);

impl<T> Opaque<T> {
    fn zeroed() -> Opaque<T> {
        Opaque(Box::new(UnsafeCell::new(MaybeUninit::zeroed())))
    }

    fn as_ptr(&self) -> *mut T {
        self.0.get().cast()
    }

    /// What the library has put there.
    fn as_bytes(&mut self) -> &[u8] {
        // SAFETY: every byte began as zero, and the exclusive borrow shows that no call is running.
        unsafe { slice::from_raw_parts(self.as_ptr().cast(), size_of::<Padded<T>>()) }
    }
}

// SAFETY: the Client API is thread-safe, and we touch the contents only while we own them alone.
unsafe impl<T> Send for Opaque<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Opaque<T> {}
