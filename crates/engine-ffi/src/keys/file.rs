//! Reads and writes key files, and leaves ordinary keys to OpenSSL.
//!
//! The stored key is opened as its file is read. A server reads its key as root and signs as
//! another user, so first use would be too late.

use std::ffi::{c_int, c_long};
use std::ptr;

use gp_transport::KeyType;
use teasel_frontend::Key;
use teasel_frontend::key_file::{self, KeyFile};

use super::asn1::builtin;
use super::{adopt, ec, link, rsa};
use crate::boundary::{Owned, bytes, copy_out, length};
use crate::error::{Result, check, guard, invalid, non_null};
use crate::sys::*;

/// The attribute of an `EVP_PKEY` that says that it was read from a key file.
const FROM_FILE: c_int = NID_keyBag;

pub unsafe extern "C" fn decode(pkey: *mut EVP_PKEY, info: *const PKCS8_PRIV_KEY_INFO) -> c_int {
    // SAFETY: the key is new and has its type, and `info` holds the bytes that it points out.
    guard(0, || unsafe {
        let (mut inner, mut len) = (ptr::null(), 0);
        let (no_object, no_algorithm) = (ptr::null_mut(), ptr::null_mut());
        check(PKCS8_pkey_get0(
            no_object,
            &mut inner,
            &mut len,
            no_algorithm,
            info,
        ))?;
        match KeyFile::from_private_key(bytes(inner, length(len)?)?).map_err(key_file::unusable)? {
            Some(file) => fill(pkey, key_file::open(&file)?),
            None => open_marker(pkey, builtin(pkey).priv_decode.map(|it| it(pkey, info))),
        }
    })
}

/// When this fails, OpenSSL reads the same bytes as PKCS#8, so `der` moves only on success.
pub unsafe extern "C" fn decode_traditional(
    pkey: *mut EVP_PKEY,
    der: *mut *const u8,
    len: c_int,
) -> c_int {
    // SAFETY: the key is new and has its type, and `der` points at a pointer to `len` bytes.
    guard(0, || unsafe {
        let (mut rest, decode) = (*der, builtin(pkey).old_priv_decode);
        let status = open_marker(pkey, decode.map(|it| it(pkey, &mut rest, len)))?;
        if status > 0 {
            *der = rest;
        }
        Ok(status)
    })
}

pub unsafe extern "C" fn encode(info: *mut PKCS8_PRIV_KEY_INFO, pkey: *const EVP_PKEY) -> c_int {
    // SAFETY: both objects are live. On success `info` takes over the new allocation, and objects
    // found by number are static.
    guard(0, || unsafe {
        let Some(key) = stored_key(pkey)? else {
            return Ok(builtin(pkey).priv_encode.map_or(0, |it| it(info, pkey)));
        };
        let file = key_file::of(&key)?;
        // A backup of a key that was opened by name must not seem to succeed.
        if EVP_PKEY_get_attr_by_NID(pkey, FROM_FILE, -1) < 0 {
            return Err(key_file::no_export(&format!("teasel:{}", file.name)));
        }
        let (kind, parameter) = match key.public_key().map(|public| public.key_type()) {
            Some(KeyType::Rsa(_)) => (V_ASN1_NULL, ptr::null_mut()),
            Some(KeyType::Ec(curve)) => (V_ASN1_OBJECT, OBJ_nid2obj(ec::nid_of(curve)?).cast()),
            _ => (V_ASN1_UNDEF, ptr::null_mut()),
        };
        let inner = file.to_private_key().map_err(key_file::unusable)?;
        let copy = non_null(CRYPTO_malloc(inner.len(), c"teasel".as_ptr(), 0))?.cast();
        let len = copy_out(&inner, copy, inner.len())? as c_int;
        let algorithm = OBJ_nid2obj(EVP_PKEY_id(pkey));
        let status = PKCS8_pkey_set0(info, algorithm, 0, kind, parameter, copy, len);
        if status <= 0 {
            CRYPTO_free(copy.cast(), c"teasel".as_ptr(), 0);
        }
        Ok(status)
    })
}

/// A stored key has no traditional form. It gets PKCS#8, which OpenSSL's readers of that form take.
pub unsafe extern "C" fn encode_traditional(pkey: *const EVP_PKEY, der: *mut *mut u8) -> c_int {
    // SAFETY: the key is live and is only read, and `der` is passed on unchanged.
    guard(-1, || unsafe {
        if stored_key(pkey)?.is_none() {
            return Ok(builtin(pkey).old_priv_encode.map_or(-1, |it| it(pkey, der)));
        }
        let info = Owned::new(EVP_PKEY2PKCS8(pkey.cast_mut()), PKCS8_PRIV_KEY_INFO_free)?;
        Ok(i2d_PKCS8_PRIV_KEY_INFO(info.get(), der))
    })
}

/// # Safety
/// `pkey` is live, and has one of our methods.
unsafe fn stored_key(pkey: *const EVP_PKEY) -> Result<Option<Key>> {
    // SAFETY: the caller's promise, and the inner key has the type that the identifier says.
    unsafe {
        match (EVP_PKEY_id(pkey), EVP_PKEY_get0(pkey)) {
            (_, inner) if inner.is_null() => Ok(None),
            (EVP_PKEY_RSA, inner) => rsa::stored_key(inner.cast()),
            (EVP_PKEY_EC, inner) => ec::stored_key(inner.cast()),
            _ => link::tag_of(pkey).map(|id| link::tagged(&id)).transpose(),
        }
    }
}

/// Replaces a key of version 1 by the stored one, so that its marker cannot be written again.
///
/// # Safety
/// `decoded` is what OpenSSL's decoder has just returned for `pkey`, which has one of our methods.
unsafe fn open_marker(pkey: *mut EVP_PKEY, decoded: Option<c_int>) -> Result<c_int> {
    if decoded.is_none_or(|status| status <= 0) {
        return Ok(0);
    }
    // SAFETY: the caller's promise. The reference to the engine lasts until it is given back.
    unsafe {
        let Some(key) = stored_key(pkey)? else {
            return Ok(1);
        };
        // Replacing the inner key makes `pkey` let go of its engine.
        let engine = EVP_PKEY_get0_engine(pkey);
        check(ENGINE_init(engine))?;
        let outcome = fill(pkey, key).and_then(|_| check(EVP_PKEY_set1_engine(pkey, engine)));
        ENGINE_finish(engine);
        outcome.map(|()| 1)
    }
}

/// Gives `pkey` the public half of `key`, and sends its private operations there.
///
/// # Safety
/// `pkey` has one of our methods, and has not been used or shared yet.
unsafe fn fill(pkey: *mut EVP_PKEY, key: Key) -> Result<c_int> {
    let der = key_file::of(&key)?.public_key;
    // SAFETY: the caller's promise, and OpenSSL reads no more than the slices.
    unsafe {
        let public = d2i_X509_PUBKEY(ptr::null_mut(), &mut der.as_ptr(), der.len() as c_long);
        let public = Owned::new(public, X509_PUBKEY_free)?;
        if EVP_PKEY_id(non_null(X509_PUBKEY_get0(public.get()))?) != EVP_PKEY_id(pkey) {
            return Err(invalid("the key file names two different algorithms"));
        }
        let decode = builtin(pkey).pub_decode;
        check(decode.map_or(0, |it| it(pkey, public.get())))?;
        adopt(pkey, key)?;
        let (kind, nothing) = (V_ASN1_OCTET_STRING, c"".as_ptr().cast());
        check(EVP_PKEY_add1_attr_by_NID(pkey, FROM_FILE, kind, nothing, 0))?;
    }
    Ok(1)
}
