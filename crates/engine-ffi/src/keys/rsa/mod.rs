//! The `RSA_METHOD`, and where each key's operations run.

mod generate;
mod operations;

use std::ptr;
use std::sync::LazyLock;

use gp_transport::{KeyParts, PublicKey, RsaCrt};
use teasel_frontend::{Class, Key, key_file, offloads};

pub use operations::widen;

use super::bignum::{as_marker, from_bytes, to_bytes};
use super::link::RSA_KEYS;
use crate::boundary::{Owned, Permanent};
use crate::error::{Result, check, invalid};
use crate::sys::*;

pub fn method() -> *const RSA_METHOD {
    // SAFETY: the copy is ours alone until it is returned.
    static METHOD: LazyLock<Permanent<RSA_METHOD>> = LazyLock::new(|| unsafe {
        let method = Permanent::new(RSA_meth_dup(RSA_PKCS1_OpenSSL()));
        RSA_meth_set1_name(method.get(), c"Teasel RSA".as_ptr());
        RSA_meth_set_priv_enc(method.get(), operations::priv_enc);
        RSA_meth_set_priv_dec(method.get(), operations::priv_dec);
        RSA_meth_set_pub_enc(method.get(), operations::pub_enc);
        RSA_meth_set_pub_dec(method.get(), operations::pub_dec);
        RSA_meth_set_multi_prime_keygen(method.get(), generate::generate);
        method
    });
    METHOD.get()
}

pub fn new_public(n: &[u8], e: &[u8]) -> Result<Owned<RSA>> {
    let (n, e) = (from_bytes(n)?, from_bytes(e)?);
    // SAFETY: the key is new, and takes over the two numbers.
    unsafe {
        let rsa = Owned::new(RSA_new(), RSA_free)?;
        check(RSA_set0_key(
            rsa.get(),
            n.into_raw(),
            e.into_raw(),
            ptr::null_mut(),
        ))?;
        Ok(rsa)
    }
}

/// The stored key that `rsa` stands for, if it stands for one.
///
/// # Safety
/// `rsa` is live.
pub unsafe fn stored_key(rsa: *const RSA) -> Result<Option<Key>> {
    // SAFETY: the caller's promise.
    unsafe {
        // A program may have put other numbers into the object since.
        let attached = RSA_KEYS.attached(rsa);
        if let Some(key) = attached.filter(|key| key.public_key() == public_key(rsa).as_ref()) {
            return Ok(Some(key));
        }
        let Some(marker) = as_marker(RSA_get0_d(rsa)) else {
            return Ok(None);
        };
        let public = public_key(rsa);
        let public = public.ok_or_else(|| invalid("the key file's public half is damaged"))?;
        key_file::open_marker(&marker, &public)
    }
}

/// The key for a private operation in the TEE, or `None` if it is OpenSSL's to do.
unsafe fn private_key_for_tee(rsa: *const RSA) -> Result<Option<Key>> {
    // SAFETY: the caller passes a live key.
    unsafe {
        if let Some(key) = stored_key(rsa)? {
            return Ok(Some(key));
        }
        if public_key_for_tee(rsa)?.is_none() || RSA_get_multi_prime_extra_count(rsa) > 0 {
            return Ok(None);
        }
        let parts = [RSA_get0_n, RSA_get0_e, RSA_get0_d].map(|get| to_bytes(get(rsa)));
        let [Some(n), Some(e), Some(d)] = &parts else {
            return Ok(None);
        };
        let factors = [
            RSA_get0_p,
            RSA_get0_q,
            RSA_get0_dmp1,
            RSA_get0_dmq1,
            RSA_get0_iqmp,
        ];
        let factors = factors.map(|get| to_bytes(get(rsa)));
        let crt = match &factors {
            [Some(p), Some(q), Some(dp), Some(dq), Some(qinv)] => {
                Some(RsaCrt { p, q, dp, dq, qinv })
            }
            _ => None,
        };
        Key::ordinary(KeyParts::Rsa { n, e, d, crt }).map(Some)
    }
}

/// The key for a public operation in the TEE, or `None` if it is OpenSSL's to do.
unsafe fn public_key_for_tee(rsa: *const RSA) -> Result<Option<PublicKey>> {
    // SAFETY: the caller passes a live key.
    Ok(offloads(Class::Rsa)
        .then(|| unsafe { public_key(rsa) })
        .flatten())
}

/// `None` for a size that the TEE does not offer.
unsafe fn public_key(rsa: *const RSA) -> Option<PublicKey> {
    // SAFETY: the caller passes a live key.
    let (n, e) = unsafe { (to_bytes(RSA_get0_n(rsa))?, to_bytes(RSA_get0_e(rsa))?) };
    PublicKey::rsa(&n, &e).ok()
}
