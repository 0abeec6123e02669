//! `EVP_PKEY_METHOD`s, for what a stored key cannot do through the older methods.
//!
//! Each is OpenSSL's own with a few functions replaced, and leaves ordinary keys to the originals.

mod curve25519;
mod hmac;
mod rsa;

use std::ffi::c_int;
use std::ptr;

use crate::boundary::{Permanent, select_method};
use crate::sys::*;

/// Lists nothing: keys that need these methods name the engine, and OpenSSL frees listed ones.
pub unsafe extern "C" fn select(
    _: *mut ENGINE,
    method: *mut *mut EVP_PKEY_METHOD,
    list: *mut *const c_int,
    id: c_int,
) -> c_int {
    // SAFETY: the pointers are OpenSSL's.
    unsafe {
        select_method(method.cast(), list, &[], || match id {
            EVP_PKEY_RSA => rsa::METHOD.own.get(),
            EVP_PKEY_ED25519 => curve25519::ED25519.own.get(),
            EVP_PKEY_X25519 => curve25519::X25519.own.get(),
            EVP_PKEY_HMAC => hmac::METHOD.own.get(),
            _ => EVP_PKEY_meth_find(id),
        })
    }
}

/// One of our methods, and the functions of OpenSSL's that it replaced.
struct Method<Replaced> {
    own: Permanent<EVP_PKEY_METHOD>,
    replaced: Replaced,
}

impl<Replaced: Default> Method<Replaced> {
    /// Lets `change` read OpenSSL's method for `id`, and alter a copy of it.
    fn new(
        id: c_int,
        change: impl FnOnce(*mut EVP_PKEY_METHOD, *mut EVP_PKEY_METHOD, &mut Replaced),
    ) -> Self {
        let (mut flags, mut replaced) = (0, Replaced::default());
        // SAFETY: OpenSSL's method is a static, and the copy is ours alone until it is returned.
        let (builtin, own) = unsafe {
            let builtin = Permanent::new(EVP_PKEY_meth_find(id).cast_mut()).get();
            EVP_PKEY_meth_get0_info(ptr::null_mut(), &mut flags, builtin);
            let own = Permanent::new(EVP_PKEY_meth_new(id, flags));
            EVP_PKEY_meth_copy(own.get(), builtin);
            (builtin, own)
        };
        change(builtin, own.get(), &mut replaced);
        Self { own, replaced }
    }
}
