//! Keeps the engine out of OpenSSL's table of ciphers while they are local.
//!
//! A context that has an engine is not reset when it is initialised again with the same cipher, so
//! its padding and IV length would outlive what they do in plain OpenSSL.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use teasel_frontend::{Class, offloads};

use crate::error::{Result, check};
use crate::sys::*;

static CIPHERS_WITHHELD: AtomicBool = AtomicBool::new(false);

/// The ciphers to list when OpenSSL asks.
pub fn listed_ciphers(all: &'static [c_int]) -> &'static [c_int] {
    let withheld = !offloads(Class::Cipher);
    CIPHERS_WITHHELD.store(withheld, Relaxed);
    if withheld { &[] } else { all }
}

/// Enters the table after all, if ciphers have ceased to be local since OpenSSL asked.
///
/// # Safety
/// `engine` is live.
pub unsafe fn catch_up(engine: *mut ENGINE) -> Result<()> {
    if CIPHERS_WITHHELD.load(Relaxed) && offloads(Class::Cipher) {
        // SAFETY: the caller's promise.
        check(unsafe { ENGINE_set_default_ciphers(engine) })?;
    }
    Ok(())
}
