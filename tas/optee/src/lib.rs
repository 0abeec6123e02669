//! The boundary between the TAs' logic and OP-TEE. All of their `unsafe` is here.
//!
//! Digests and ciphers use the Internal Core API's functions. Key objects, public-key
//! operations and storage use the system calls that those functions wrap, because libutee panics
//! the TA on errors that a client or Linux can cause: an RSA key whose numbers disagree, a short
//! core heap, a full disk, a stopped tee-supplicant.

#![no_std]
#![allow(
    clippy::useless_conversion,
    reason = "c_ulong is u32 on one target and u64 on the other"
)]

extern crate alloc;

#[doc(hidden)]
pub mod header;

#[cfg(feature = "arithmetic")]
mod arithmetic;
mod asymmetric;
mod device;
mod entry;
mod link;
mod object;
mod platform;
mod properties;
mod pseudo_ta;
mod runtime;
mod storage;
mod symmetric;

use optee_utee_sys as sys;
use teasel_descriptor::Fault;
use teasel_ta_logic::Result;

/// The outcome of a call to the core, with `otherwise` for an error that has no fault of its own.
fn outcome(code: sys::TEE_Result, otherwise: Fault) -> Result<()> {
    match code {
        sys::TEE_SUCCESS => Ok(()),
        sys::TEE_ERROR_OUT_OF_MEMORY => Err(Fault::NoMemory),
        sys::TEE_ERROR_NOT_SUPPORTED | sys::TEE_ERROR_NOT_IMPLEMENTED => Err(Fault::Unsupported),
        _ => Err(otherwise),
    }
}

/// Where `items` are. Cores before 4.8 refuse the dangling address of an empty slice, and some
/// algorithms refuse null, so an empty one is given a real, writable address.
fn address<T>(items: *const [T]) -> *mut core::ffi::c_void {
    static NOWHERE: core::sync::atomic::AtomicU8 = core::sync::atomic::AtomicU8::new(0);
    if items.is_empty() {
        NOWHERE.as_ptr().cast()
    } else {
        items.cast_mut().cast()
    }
}
