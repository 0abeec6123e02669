//! Ed25519 and X25519 with stored keys, whose OpenSSL objects hold only the public half.

use std::ffi::c_int;
use std::sync::LazyLock;

use gp_transport::{PublicKey, Scheme};

use super::Method;
use crate::boundary::{bytes, deliver};
use crate::error::{check, guard, invalid};
use crate::keys::link::{tag_of, tagged};
use crate::sys::*;

const KEY_LEN: usize = 32;
const SIGNATURE_LEN: usize = 64;

pub(super) static ED25519: LazyLock<Method<Option<DigestSign>>> = LazyLock::new(|| {
    // SAFETY: both methods are live, and only the copy is changed.
    Method::new(EVP_PKEY_ED25519, |builtin, own, old| unsafe {
        EVP_PKEY_meth_get_digestsign(builtin, old);
        EVP_PKEY_meth_set_digestsign(own, sign);
        // Copying a method leaves this one out.
        let mut verify = None;
        EVP_PKEY_meth_get_digestverify(builtin, &mut verify);
        EVP_PKEY_meth_set_digestverify(own, verify);
    })
});

pub(super) static X25519: LazyLock<Method<Option<PkeyDerive>>> = LazyLock::new(|| {
    // SAFETY: both methods are live, and only the copy is changed.
    Method::new(EVP_PKEY_X25519, |builtin, own, old| unsafe {
        let mut init = None;
        EVP_PKEY_meth_get_derive(builtin, &mut init, old);
        EVP_PKEY_meth_set_derive(own, init, derive);
    })
});

unsafe extern "C" fn sign(
    ctx: *mut EVP_MD_CTX,
    output: *mut u8,
    output_len: *mut usize,
    message: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: the context has an Ed25519 key, and the buffers have their stated lengths.
    guard(0, || unsafe {
        let pkey = EVP_PKEY_CTX_get0_pkey(EVP_MD_CTX_pkey_ctx(ctx));
        if let Some(id) = tag_of(pkey) {
            return deliver(output, output_len, SIGNATURE_LEN, || {
                tagged(&id)?.sign(Scheme::Ed25519, bytes(message, len)?)
            });
        }
        // OpenSSL's function follows a null pointer when the key is only public.
        let (mut seed, mut seed_len) = (zeroize::Zeroizing::new([0; KEY_LEN]), KEY_LEN);
        check(EVP_PKEY_get_raw_private_key(
            pkey,
            seed.as_mut_ptr(),
            &mut seed_len,
        ))?;
        Ok(ED25519
            .replaced
            .map_or(0, |sign| sign(ctx, output, output_len, message, len)))
    })
}

unsafe extern "C" fn derive(ctx: *mut EVP_PKEY_CTX, output: *mut u8, len: *mut usize) -> c_int {
    // SAFETY: the context's keys are null or X25519's, and `output` has its stated length.
    guard(0, || unsafe {
        let Some(id) = tag_of(EVP_PKEY_CTX_get0_pkey(ctx)) else {
            return Ok(X25519.replaced.map_or(0, |derive| derive(ctx, output, len)));
        };
        deliver(output, len, KEY_LEN, || {
            let peer = EVP_PKEY_CTX_get0_peerkey(ctx);
            if peer.is_null() {
                return Err(invalid("X25519 needs the peer's key"));
            }
            let (mut public, mut public_len) = ([0; KEY_LEN], KEY_LEN);
            check(EVP_PKEY_get_raw_public_key(
                peer,
                public.as_mut_ptr(),
                &mut public_len,
            ))?;
            tagged(&id)?.derive(&PublicKey::x25519(&public)?)
        })
    })
}
