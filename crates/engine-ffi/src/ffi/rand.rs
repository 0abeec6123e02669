//! Random bytes: the TEE's, or OpenSSL's own if the class became local after OpenSSL chose us.

use std::ffi::{c_double, c_int, c_void};

use teasel_boundary::bytes_mut;
use teasel_frontend::{Class, offloads, random};

use super::arguments::length;
use super::error::guard;
use super::sys::*;

pub static METHOD: RAND_METHOD = RAND_METHOD {
    seed: Some(seed),
    bytes: Some(generate),
    cleanup: None,
    add: Some(add),
    pseudorand: Some(generate),
    status: Some(status),
};

fn local() -> Option<&'static RAND_METHOD> {
    // SAFETY: OpenSSL's own method is a static.
    (!offloads(Class::Random)).then(|| unsafe { &*RAND_OpenSSL() })
}

unsafe extern "C" fn generate(buffer: *mut u8, len: c_int) -> c_int {
    // SAFETY: `buffer` has `len` writable bytes.
    guard(0, || unsafe {
        match local().and_then(|method| method.bytes) {
            Some(builtin) => Ok(builtin(buffer, len)),
            None => random(bytes_mut(buffer, length(len)?)?).map(|()| 1),
        }
    })
}

/// The TEE's generator seeds itself, so it has no use for the program's entropy.
unsafe extern "C" fn add(buffer: *const c_void, len: c_int, entropy: c_double) -> c_int {
    let builtin = local().and_then(|method| method.add);
    // SAFETY: the arguments are passed on unchanged.
    builtin.map_or(1, |add| unsafe { add(buffer, len, entropy) })
}

unsafe extern "C" fn seed(buffer: *const c_void, len: c_int) -> c_int {
    // SAFETY: the arguments are passed on unchanged.
    unsafe { add(buffer, len, len.into()) }
}

extern "C" fn status() -> c_int {
    guard(0, || match local().and_then(|method| method.status) {
        // SAFETY: takes no arguments.
        Some(builtin) => Ok(unsafe { builtin() }),
        None => random(&mut [0]).map(|()| 1),
    })
}
