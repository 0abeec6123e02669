//! Public-key methods, and stored keys as `EVP_PKEY`s.

pub mod asn1;
pub mod ec;
pub mod evp;
pub mod rsa;

mod bignum;
mod file;
mod link;

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use gp_transport::{KeyType, PublicKey, PublicParts};
use teasel_frontend::Key;

use crate::boundary::{Owned, text};
use crate::error::{Result, check, guard, invalid};
use crate::sys::*;

pub unsafe extern "C" fn load_private(
    engine: *mut ENGINE,
    id: *const c_char,
    _: *mut UI_METHOD,
    _: *mut c_void,
) -> *mut EVP_PKEY {
    // SAFETY: `id` is null or a string, and the new key is ours alone until it is returned.
    guard(ptr::null_mut(), || unsafe {
        let key = Key::open(text(id)?)?;
        let pkey = match key.public_key() {
            Some(public) => new_public(public)?,
            None => new_hmac(&key)?,
        };
        adopt(pkey.get(), key)?;
        check(EVP_PKEY_set1_engine(pkey.get(), engine))?;
        Ok(pkey.into_raw())
    })
}

pub unsafe extern "C" fn load_public(
    _: *mut ENGINE,
    id: *const c_char,
    _: *mut UI_METHOD,
    _: *mut c_void,
) -> *mut EVP_PKEY {
    guard(ptr::null_mut(), || {
        // SAFETY: `id` is null or a string.
        let id = unsafe { text(id) }?;
        let key = Key::open(id)?;
        let public = key.public_key();
        let public = public.ok_or_else(|| invalid(format!("{id} has no public half")))?;
        Ok(new_public(public)?.into_raw())
    })
}

/// Makes the private operations of `pkey` go to the stored `key`.
///
/// # Safety
/// `pkey` is of the key's type, and has not been used or shared yet.
unsafe fn adopt(pkey: *mut EVP_PKEY, key: Key) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        let inner = EVP_PKEY_get0(pkey);
        match EVP_PKEY_id(pkey) {
            EVP_PKEY_RSA => {
                check(RSA_set_method(inner.cast(), rsa::method()))?;
                RSA_set_flags(inner.cast(), RSA_FLAG_EXT_PKEY);
                link::RSA_KEYS.attach(inner.cast(), key)
            }
            EVP_PKEY_EC => {
                check(EC_KEY_set_method(inner.cast(), ec::method()))?;
                link::EC_KEYS.attach(inner.cast(), key)
            }
            _ => link::tag(pkey, key),
        }
    }
}

fn new_public(public: &PublicKey) -> Result<Owned<EVP_PKEY>> {
    // SAFETY: each object is new, and OpenSSL copies or counts a reference to what it is given.
    unsafe {
        let new_raw = |id: c_int, bytes: &[u8]| {
            let pkey =
                EVP_PKEY_new_raw_public_key(id, ptr::null_mut(), bytes.as_ptr(), bytes.len());
            Owned::new(pkey, EVP_PKEY_free)
        };
        let empty = Owned::new(EVP_PKEY_new(), EVP_PKEY_free)?;
        check(match public.parts() {
            PublicParts::Rsa { n, e } => {
                EVP_PKEY_set1_RSA(empty.get(), rsa::new_public(n, e)?.get())
            }
            PublicParts::Ec { curve, point } => {
                EVP_PKEY_set1_EC_KEY(empty.get(), ec::new_public(curve, point)?.get())
            }
            PublicParts::Ed25519(bytes) => return new_raw(EVP_PKEY_ED25519, bytes),
            PublicParts::X25519(bytes) => return new_raw(EVP_PKEY_X25519, bytes),
        })?;
        Ok(empty)
    }
}

/// OpenSSL's HMAC keys must hold some bytes. These are not the key, and cannot be guessed.
fn new_hmac(key: &Key) -> Result<Owned<EVP_PKEY>> {
    let stored = key.stored().ok_or_else(|| invalid("not a stored key"))?;
    if stored.info().key_type != KeyType::Hmac {
        let name = &stored.info().name;
        return Err(invalid(format!(
            "{name} is an AES key; give its name as the key of a teasel-aes cipher"
        )));
    }
    let mut filler = [0; 32];
    // SAFETY: OpenSSL fills the array, and copies it into a new key.
    unsafe {
        check(RAND_bytes(filler.as_mut_ptr(), filler.len() as c_int))?;
        let (id, engine) = (EVP_PKEY_HMAC, ptr::null_mut());
        let pkey = EVP_PKEY_new_raw_private_key(id, engine, filler.as_ptr(), filler.len());
        Owned::new(pkey, EVP_PKEY_free)
    }
}
