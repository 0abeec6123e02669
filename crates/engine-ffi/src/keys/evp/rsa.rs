//! PSS and OAEP inside the TEE. OpenSSL would pad here and ask for the raw operation, which a key
//! that lacks any of RSA's uses refuses.

use std::ffi::c_int;
use std::ptr;
use std::sync::LazyLock;

use gp_transport::{Hash, Padding, Scheme};
use teasel_frontend::Key;

use super::Method;
use crate::boundary::{bytes, copy_out, length};
use crate::digest::hash_of;
use crate::error::{Result, check, guard};
use crate::keys::rsa::{stored_key, widen};
use crate::sys::*;

#[derive(Default)]
pub struct Replaced {
    sign: Option<PkeyOperation>,
    decrypt: Option<PkeyOperation>,
}

pub(super) static METHOD: LazyLock<Method<Replaced>> = LazyLock::new(|| {
    // SAFETY: both methods are live, and only the copy is changed.
    Method::new(EVP_PKEY_RSA, |builtin, own, old: &mut Replaced| unsafe {
        let mut init = None;
        EVP_PKEY_meth_get_sign(builtin, &mut init, &mut old.sign);
        EVP_PKEY_meth_set_sign(own, init, sign);
        EVP_PKEY_meth_get_decrypt(builtin, &mut init, &mut old.decrypt);
        EVP_PKEY_meth_set_decrypt(own, init, decrypt);
    })
});

unsafe extern "C" fn sign(
    ctx: *mut EVP_PKEY_CTX,
    output: *mut u8,
    output_len: *mut usize,
    digest: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: `digest` has `len` bytes. EVP itself answers questions about the output's length.
    guard(0, || unsafe {
        let Some((key, hash, mgf)) =
            padded_in_tee(ctx, RSA_PKCS1_PSS_PADDING, EVP_PKEY_CTRL_GET_MD)?
        else {
            let builtin = METHOD.replaced.sign;
            return Ok(builtin.map_or(0, |sign| sign(ctx, output, output_len, digest, len)));
        };
        let salt_len = match parameter(ctx, EVP_PKEY_CTRL_GET_RSA_PSS_SALTLEN, 0)? {
            RSA_PSS_SALTLEN_DIGEST => Some(hash.digest_len() as u16),
            ..0 => None,
            len => Some(u16::try_from(len).unwrap_or(u16::MAX)),
        };
        let signature = key.sign(
            Scheme::RsaPss {
                hash,
                mgf,
                salt_len,
            },
            bytes(digest, len)?,
        )?;
        *output_len = copy_out(&signature, output, *output_len)?;
        Ok(1)
    })
}

unsafe extern "C" fn decrypt(
    ctx: *mut EVP_PKEY_CTX,
    output: *mut u8,
    output_len: *mut usize,
    input: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: `input` has `len` bytes, and the label lasts as long as the context. EVP itself
    // answers questions about the output's length.
    guard(0, || unsafe {
        let Some((key, hash, mgf)) =
            padded_in_tee(ctx, RSA_PKCS1_OAEP_PADDING, EVP_PKEY_CTRL_GET_RSA_OAEP_MD)?
        else {
            let builtin = METHOD.replaced.decrypt;
            return Ok(builtin.map_or(0, |decrypt| decrypt(ctx, output, output_len, input, len)));
        };
        let mut label = ptr::null::<u8>();
        let label_len = length(ask(ctx, EVP_PKEY_CTRL_GET_RSA_OAEP_LABEL, &mut label))?;
        let label = bytes(label, label_len)?;
        let ciphertext = widen(bytes(input, len)?, length(RSA_size(rsa_of(ctx)))?)?;
        let plaintext = key.decrypt(Padding::Oaep { hash, mgf, label }, &ciphertext)?;
        *output_len = copy_out(&plaintext, output, *output_len)?;
        Ok(1)
    })
}

/// The stored key and the two digests, if `ctx` is set for `padding` in a form that the TEE has.
unsafe fn padded_in_tee(
    ctx: *mut EVP_PKEY_CTX,
    padding: c_int,
    get_digest: c_int,
) -> Result<Option<(Key, Hash, Hash)>> {
    // SAFETY: the caller passes a live context with an RSA key, and each parameter has its type.
    unsafe {
        if parameter(ctx, EVP_PKEY_CTRL_GET_RSA_PADDING, 0)? != padding {
            return Ok(None);
        }
        let hash = hash_of(parameter(ctx, get_digest, ptr::null())?);
        let mgf = hash_of(parameter(ctx, EVP_PKEY_CTRL_GET_RSA_MGF1_MD, ptr::null())?);
        let Some((hash, mgf)) = hash.zip(mgf) else {
            return Ok(None);
        };
        Ok(stored_key(rsa_of(ctx))?.map(|key| (key, hash, mgf)))
    }
}

unsafe fn rsa_of(ctx: *mut EVP_PKEY_CTX) -> *const RSA {
    // SAFETY: the caller passes a live context with an RSA key.
    unsafe { EVP_PKEY_get0(EVP_PKEY_CTX_get0_pkey(ctx)).cast() }
}

unsafe fn parameter<T>(ctx: *mut EVP_PKEY_CTX, command: c_int, mut value: T) -> Result<T> {
    // SAFETY: the caller passes a live context, and a command that writes a `T`.
    check(unsafe { ask(ctx, command, &mut value) }).map(|()| value)
}

unsafe fn ask<T>(ctx: *mut EVP_PKEY_CTX, command: c_int, answer: &mut T) -> c_int {
    const ANY: c_int = -1;
    // SAFETY: the caller passes a live context, and a command that writes a `T`.
    unsafe { EVP_PKEY_CTX_ctrl(ctx, ANY, ANY, command, 0, ptr::from_mut(answer).cast()) }
}
