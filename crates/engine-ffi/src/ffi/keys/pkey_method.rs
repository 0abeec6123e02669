//! `EVP_PKEY_METHOD`s, for what a stored key cannot do through the older methods.

use std::ffi::c_int;
use std::ptr::{self, null_mut};

use gp_transport::{Hash, KeyId, KeyType};
use teasel_boundary::{Permanent, bytes};
use teasel_frontend::{Result, invalid};
use zeroize::Zeroizing;

use super::number::Bytes;
use super::pkey::{Inner, Pkey};
use super::rsa::Rsa;
use crate::ffi::arguments::{copy_out, deliver, length};
use crate::ffi::digest::hash_of;
use crate::ffi::error::{check, guard};
use crate::ffi::sys::*;

#[derive(Clone, Copy)]
pub struct PkeyMethod(pub(in crate::ffi) Permanent<EVP_PKEY_METHOD>);

/// RSA with its padding. The two digests are the padding's own and MGF1's.
pub trait PaddedOperations {
    /// `salt_len` is OpenSSL's setting.
    fn sign_pss(
        rsa: Rsa<'_>,
        hashes: [Hash; 2],
        salt_len: c_int,
        digest: &[u8],
    ) -> Result<Option<Vec<u8>>>;
    fn decrypt_oaep(
        rsa: Rsa<'_>,
        hashes: [Hash; 2],
        label: &[u8],
        ciphertext: &[u8],
    ) -> Result<Option<Bytes>>;
}

/// Ed25519 and X25519 with the keys that have a tag.
pub trait Curve25519Operations {
    fn sign(tag: &KeyId, message: &[u8]) -> Result<Vec<u8>>;
    fn derive(tag: &KeyId, peer: &[u8]) -> Result<Bytes>;
}

const KEY_LEN: usize = KeyType::Ed25519.spec().secret_len;
const SIGNATURE_LEN: usize = KeyType::Ed25519.spec().signature.unwrap().len;
const SHARED_SECRET_LEN: usize = KeyType::X25519.spec().shared_secret_len.unwrap();

impl PkeyMethod {
    /// OpenSSL's own method, if it has one.
    pub fn builtin(id: c_int) -> Option<PkeyMethod> {
        // SAFETY: no precondition.
        Permanent::found(unsafe { EVP_PKEY_meth_find(id) }).map(PkeyMethod)
    }

    pub fn rsa<O: PaddedOperations>() -> PkeyMethod {
        let (own, mut init) = (copy_of(EVP_PKEY_RSA), None);
        // SAFETY: the copy is ours alone until it is returned.
        unsafe {
            EVP_PKEY_meth_get_sign(own.get(), &mut init, null_mut());
            EVP_PKEY_meth_set_sign(own.get(), init, Some(sign_rsa::<O>));
            EVP_PKEY_meth_get_decrypt(own.get(), &mut init, null_mut());
            EVP_PKEY_meth_set_decrypt(own.get(), init, Some(decrypt_rsa::<O>));
        }
        PkeyMethod(own)
    }

    pub fn rsa_pss<O: PaddedOperations>() -> PkeyMethod {
        let (own, mut init) = (copy_of(EVP_PKEY_RSA_PSS), None);
        // SAFETY: the copy is ours alone until it is returned. OpenSSL's two types of RSA key have
        // one function for signing.
        unsafe {
            EVP_PKEY_meth_get_sign(own.get(), &mut init, null_mut());
            EVP_PKEY_meth_set_sign(own.get(), init, Some(sign_rsa::<O>));
        }
        PkeyMethod(own)
    }

    pub fn ed25519<O: Curve25519Operations>() -> PkeyMethod {
        let (own, mut verify) = (copy_of(EVP_PKEY_ED25519), None);
        // SAFETY: the copy is ours alone until it is returned.
        unsafe {
            EVP_PKEY_meth_set_digestsign(own.get(), Some(sign_ed25519::<O>));
            // Copying a method leaves this one out.
            EVP_PKEY_meth_get_digestverify(original(EVP_PKEY_ED25519), &mut verify);
            EVP_PKEY_meth_set_digestverify(own.get(), verify);
        }
        PkeyMethod(own)
    }

    pub fn x25519<O: Curve25519Operations>() -> PkeyMethod {
        let (own, mut init) = (copy_of(EVP_PKEY_X25519), None);
        // SAFETY: the copy is ours alone until it is returned.
        unsafe {
            EVP_PKEY_meth_get_derive(own.get(), &mut init, null_mut());
            EVP_PKEY_meth_set_derive(own.get(), init, Some(derive_x25519::<O>));
        }
        PkeyMethod(own)
    }
}

fn original(id: c_int) -> *mut EVP_PKEY_METHOD {
    let method = PkeyMethod::builtin(id).expect("OpenSSL 1.1.1 has RSA, Ed25519 and X25519");
    method.0.get()
}

fn copy_of(id: c_int) -> Permanent<EVP_PKEY_METHOD> {
    let (original, mut flags) = (original(id), 0);
    // SAFETY: OpenSSL's method is a static, and the copy is new.
    unsafe {
        EVP_PKEY_meth_get0_info(null_mut(), &mut flags, original);
        let own = Permanent::new(EVP_PKEY_meth_new(id, flags));
        EVP_PKEY_meth_copy(own.get(), original);
        own
    }
}

unsafe extern "C" fn sign_rsa<O: PaddedOperations>(
    ctx: *mut EVP_PKEY_CTX,
    output: *mut u8,
    output_len: *mut usize,
    digest: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: `digest` has `len` bytes. EVP itself answers questions about the output's length.
    guard(0, || unsafe {
        if let Some((rsa, hashes)) = set_for(ctx, RSA_PKCS1_PSS_PADDING, EVP_PKEY_CTRL_GET_MD)? {
            let salt_len = parameter(ctx, EVP_PKEY_CTRL_GET_RSA_PSS_SALTLEN, 0)?;
            if let Some(signature) = O::sign_pss(rsa, hashes, salt_len, bytes(digest, len)?)? {
                *output_len = copy_out(&signature, output, *output_len)?;
                return Ok(1);
            }
        }
        let mut builtin = None;
        EVP_PKEY_meth_get_sign(original(EVP_PKEY_RSA), null_mut(), &mut builtin);
        Ok(builtin.map_or(0, |sign| sign(ctx, output, output_len, digest, len)))
    })
}

unsafe extern "C" fn decrypt_rsa<O: PaddedOperations>(
    ctx: *mut EVP_PKEY_CTX,
    output: *mut u8,
    output_len: *mut usize,
    input: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: `input` has `len` bytes, and the label lasts as long as the context. EVP itself
    // answers questions about the output's length.
    guard(0, || unsafe {
        let oaep = set_for(ctx, RSA_PKCS1_OAEP_PADDING, EVP_PKEY_CTRL_GET_RSA_OAEP_MD)?;
        if let Some((rsa, hashes)) = oaep {
            let mut label = ptr::null::<u8>();
            let label_len = length(ask(ctx, EVP_PKEY_CTRL_GET_RSA_OAEP_LABEL, &mut label))?;
            let label = bytes(label, label_len)?;
            if let Some(plaintext) = O::decrypt_oaep(rsa, hashes, label, bytes(input, len)?)? {
                *output_len = copy_out(&plaintext, output, *output_len)?;
                return Ok(1);
            }
        }
        let mut builtin = None;
        EVP_PKEY_meth_get_decrypt(original(EVP_PKEY_RSA), null_mut(), &mut builtin);
        Ok(builtin.map_or(0, |decrypt| decrypt(ctx, output, output_len, input, len)))
    })
}

/// The key and the two digests, if `ctx` is set for `padding` in a form that the TEE has.
unsafe fn set_for<'a>(
    ctx: *mut EVP_PKEY_CTX,
    padding: c_int,
    get_digest: c_int,
) -> Result<Option<(Rsa<'a>, [Hash; 2])>> {
    // SAFETY: the caller passes a context for RSA that outlives `'a`. Each parameter has its type.
    unsafe {
        let Inner::Rsa(rsa) = Pkey::new(EVP_PKEY_CTX_get0_pkey(ctx)).inner() else {
            return Ok(None);
        };
        if parameter(ctx, EVP_PKEY_CTRL_GET_RSA_PADDING, 0)? != padding {
            return Ok(None);
        }
        let hash = hash_of(parameter(ctx, get_digest, ptr::null())?);
        let mgf = hash_of(parameter(ctx, EVP_PKEY_CTRL_GET_RSA_MGF1_MD, ptr::null())?);
        Ok(hash.zip(mgf).map(|hashes| (rsa, hashes.into())))
    }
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

unsafe extern "C" fn sign_ed25519<O: Curve25519Operations>(
    ctx: *mut EVP_MD_CTX,
    output: *mut u8,
    output_len: *mut usize,
    message: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: the context has an Ed25519 key, and the buffers have their stated lengths.
    guard(0, || unsafe {
        let pkey = EVP_PKEY_CTX_get0_pkey(EVP_MD_CTX_pkey_ctx(ctx));
        if let Some(tag) = Pkey::new(pkey).tag() {
            let sign = || O::sign(&tag, bytes(message, len)?);
            return deliver(output, output_len, SIGNATURE_LEN, sign);
        }
        // OpenSSL's function follows a null pointer when the key is only public.
        let (mut seed, mut seed_len) = (Zeroizing::new([0; KEY_LEN]), KEY_LEN);
        check(EVP_PKEY_get_raw_private_key(
            pkey,
            seed.as_mut_ptr(),
            &mut seed_len,
        ))?;
        let mut builtin = None;
        EVP_PKEY_meth_get_digestsign(original(EVP_PKEY_ED25519), &mut builtin);
        Ok(builtin.map_or(0, |sign| sign(ctx, output, output_len, message, len)))
    })
}

unsafe extern "C" fn derive_x25519<O: Curve25519Operations>(
    ctx: *mut EVP_PKEY_CTX,
    output: *mut u8,
    len: *mut usize,
) -> c_int {
    // SAFETY: the context's keys are null or X25519's, and `output` has its stated length.
    guard(0, || unsafe {
        let Some(tag) = Pkey::new(EVP_PKEY_CTX_get0_pkey(ctx)).tag() else {
            let mut builtin = None;
            EVP_PKEY_meth_get_derive(original(EVP_PKEY_X25519), null_mut(), &mut builtin);
            return Ok(builtin.map_or(0, |derive| derive(ctx, output, len)));
        };
        deliver(output, len, SHARED_SECRET_LEN, || {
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
            O::derive(&tag, &public)
        })
    })
}
