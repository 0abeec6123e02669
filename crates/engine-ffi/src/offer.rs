//! Keeps the engine out of OpenSSL's tables of ciphers and generators while those are local.
//!
//! A context that has an engine is not reset when it is initialised again with the same cipher, so
//! its padding and IV length would outlive what they do in plain OpenSSL. A default engine for
//! random bytes displaces any other, and makes `RAND_priv_bytes` share the public generator.

use std::ffi::c_int;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use teasel_frontend::{Class, offloads};

use crate::error::{Result, check};
use crate::rand;
use crate::sys::*;

/// OpenSSL asks for the ciphers as it makes the engine a default. Of a generator it gives no sign.
static ASKED: AtomicBool = AtomicBool::new(false);
static CIPHERS_WITHHELD: AtomicBool = AtomicBool::new(false);

/// The ciphers to list when OpenSSL asks.
pub fn listed_ciphers(all: &'static [c_int]) -> &'static [c_int] {
    let withheld = !offloads(Class::Cipher);
    ASKED.store(true, Relaxed);
    CIPHERS_WITHHELD.store(withheld, Relaxed);
    if withheld { &[] } else { all }
}

/// The generator to give the engine: none while random bytes are local.
pub fn generator() -> *const RAND_METHOD {
    match offloads(Class::Random) {
        true => &rand::METHOD,
        false => ptr::null(),
    }
}

/// Follows a change of what is local, as if it had come before OpenSSL asked.
///
/// # Safety
/// `engine` is live.
pub unsafe fn catch_up(engine: *mut ENGINE) -> Result<()> {
    // SAFETY: the caller's promise, and the generator is a static.
    unsafe {
        if CIPHERS_WITHHELD.load(Relaxed) && offloads(Class::Cipher) {
            check(ENGINE_set_default_ciphers(engine))?;
        }
        let (before, now) = (ENGINE_get_RAND(engine), generator());
        check(ENGINE_set_RAND(engine, now))?;
        if now.is_null() {
            ENGINE_unregister_RAND(engine);
        } else if before.is_null() && ASKED.load(Relaxed) {
            check(ENGINE_set_default_RAND(engine))?;
            // Makes OpenSSL choose again.
            check(RAND_set_rand_method(ptr::null()))?;
        }
    }
    Ok(())
}
