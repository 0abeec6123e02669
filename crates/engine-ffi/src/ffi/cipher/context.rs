//! What every mode does with an `EVP_CIPHER_CTX`.

use std::ffi::c_int;
use std::{mem, ptr};

use gp_transport::Direction;
use teasel_boundary::{bytes, bytes_until_nul};
use teasel_frontend::{AesKey, Result, STORED_KEY_LEN, invalid};

use crate::ffi::arguments::length;
use crate::ffi::error::guard;
use crate::ffi::slot::Slot;
use crate::ffi::sys::*;

pub const UNKNOWN_COMMAND: c_int = -1;

/// The start of the private `struct evp_cipher_ctx_st`, which is the same in every 1.1.1 release.
#[repr(C)]
struct Head {
    cipher: *const EVP_CIPHER,
    engine: *mut ENGINE,
}

/// Takes the engine out of the context, which keeps our method.
///
/// OpenSSL resets a context that is given a cipher again, unless it has an engine. Padding, a GCM
/// nonce's length and the key would outlive that reset, and no callback can tell that it was due.
///
/// # Safety
/// The context has one of our methods, and is the caller's alone.
pub unsafe fn release_engine(ctx: *mut EVP_CIPHER_CTX) {
    // SAFETY: the caller's promise. The context's reference is ours to give back, and null is taken.
    unsafe {
        let head = ctx.cast::<Head>();
        assert!(
            (*head).cipher == EVP_CIPHER_CTX_cipher(ctx),
            "this libcrypto's cipher contexts are not laid out as 1.1.1's"
        );
        ENGINE_finish(mem::replace(&mut (*head).engine, ptr::null_mut()));
    }
}

/// # Safety
/// `cipher` is live.
pub unsafe fn mode(cipher: *const EVP_CIPHER) -> c_int {
    // SAFETY: the caller's promise.
    (unsafe { EVP_CIPHER_flags(cipher) } & EVP_CIPH_MODE) as c_int
}

/// # Safety
/// The context's method has the state `T`, and nothing else uses the context for `'a`.
pub unsafe fn slot<'a, T>(ctx: *mut EVP_CIPHER_CTX) -> Result<&'a mut Slot<T>> {
    // SAFETY: the caller's promise.
    let slot = unsafe {
        EVP_CIPHER_CTX_get_cipher_data(ctx)
            .cast::<Slot<T>>()
            .as_mut()
    };
    slot.ok_or_else(|| invalid("the context has no cipher"))
}

/// # Safety
/// Both contexts' method has the state `T`, and `to` is a byte copy of `from`.
pub unsafe fn copy<T>(
    from: *mut EVP_CIPHER_CTX,
    to: *mut EVP_CIPHER_CTX,
    copy: impl FnOnce(&T) -> Result<T>,
) -> Result<()> {
    // SAFETY: the caller's promise. Other threads may be copying `from` too, so it is only read.
    unsafe { slot(to)?.copy_from(&*EVP_CIPHER_CTX_get_cipher_data(from).cast(), copy) }
}

/// Never fails: OpenSSL would stop resetting the context.
pub unsafe extern "C" fn cleanup<T>(ctx: *mut EVP_CIPHER_CTX) -> c_int {
    // SAFETY: this is installed only in methods with the state `T`.
    guard(1, || unsafe { slot::<T>(ctx) }.map(Slot::clear).map(|()| 1))
}

/// # Safety
/// `key` has the context's key length, or for a stored key's name may end sooner with a NUL.
pub unsafe fn read_key(ctx: *mut EVP_CIPHER_CTX, key: *const u8) -> Result<AesKey> {
    // SAFETY: the caller's promise.
    unsafe {
        match length(EVP_CIPHER_CTX_key_length(ctx))? {
            STORED_KEY_LEN => AesKey::stored(bytes_until_nul(key, STORED_KEY_LEN)),
            len => AesKey::raw(bytes(key, len)?),
        }
    }
}

pub fn direction(encrypting: c_int) -> Direction {
    match encrypting {
        0 => Direction::Decrypt,
        _ => Direction::Encrypt,
    }
}
