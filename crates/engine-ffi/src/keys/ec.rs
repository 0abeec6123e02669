//! The `EC_KEY_METHOD`: ECDSA and ECDH. Key generation stays OpenSSL's.

use std::ffi::c_int;
use std::ptr;
use std::sync::LazyLock;

use gp_transport::{Curve, KeyParts, PublicKey, Scheme};
use teasel_frontend::{self as frontend, Class, Key, key_file, offloads};

use super::bignum::{as_marker, from_bytes, padded};
use super::link::EC_KEYS;
use crate::boundary::{Owned, Permanent, bytes, copy_out, length};
use crate::error::{Result, check, guard, invalid, non_null};
use crate::sys::*;

const CURVES: [(c_int, Curve); 3] = [
    (NID_X9_62_prime256v1, Curve::P256),
    (NID_secp384r1, Curve::P384),
    (NID_secp521r1, Curve::P521),
];

pub fn method() -> *const EC_KEY_METHOD {
    // SAFETY: the copy is ours alone until it is returned.
    static METHOD: LazyLock<Permanent<EC_KEY_METHOD>> = LazyLock::new(|| unsafe {
        let method = Permanent::new(EC_KEY_METHOD_new(EC_KEY_OpenSSL()));
        // OpenSSL's `sign` and `verify` convert between DER and numbers around ours.
        EC_KEY_METHOD_set_sign(method.get(), BUILTIN.sign, BUILTIN.setup, sign);
        EC_KEY_METHOD_set_verify(method.get(), BUILTIN.verify, verify);
        EC_KEY_METHOD_set_compute_key(method.get(), derive);
        method
    });
    METHOD.get()
}

pub fn nid_of(curve: Curve) -> Result<c_int> {
    let nid = CURVES.iter().find(|(_, known)| *known == curve);
    let (nid, _) = nid.ok_or_else(|| invalid("the engine does not know the key's curve"))?;
    Ok(*nid)
}

pub fn new_public(curve: Curve, point: &[u8]) -> Result<Owned<EC_KEY>> {
    // SAFETY: the key is new, and OpenSSL only reads the point.
    unsafe {
        let key = Owned::new(EC_KEY_new_by_curve_name(nid_of(curve)?), EC_KEY_free)?;
        check(EC_KEY_oct2key(
            key.get(),
            point.as_ptr(),
            point.len(),
            ptr::null_mut(),
        ))?;
        Ok(key)
    }
}

/// The stored key that `ec` stands for, if it stands for one.
///
/// # Safety
/// `ec` is live.
pub unsafe fn stored_key(ec: *const EC_KEY) -> Result<Option<Key>> {
    // SAFETY: the caller's promise.
    unsafe {
        let public = || public_key(ec, EC_KEY_get0_public_key(ec));
        // A program may have put another key into the object since.
        let attached = EC_KEYS.attached(ec);
        if let Some(key) = attached.filter(|key| key.public_key() == public().ok().as_ref()) {
            return Ok(Some(key));
        }
        match as_marker(EC_KEY_get0_private_key(ec)) {
            Some(marker) => key_file::open_marker(&marker, &public()?),
            None => Ok(None),
        }
    }
}

#[derive(Default)]
struct Builtin {
    sign: Option<EcdsaSign>,
    setup: Option<EcdsaSetup>,
    sign_sig: Option<EcdsaSignSig>,
    verify: Option<EcdsaVerify>,
    verify_sig: Option<EcdsaVerifySig>,
    derive: Option<Ecdh>,
}

static BUILTIN: LazyLock<Builtin> = LazyLock::new(|| {
    let mut it = Builtin::default();
    // SAFETY: OpenSSL's method is a static, and each output is writable.
    unsafe {
        let method = EC_KEY_OpenSSL();
        EC_KEY_METHOD_get_sign(method, &mut it.sign, &mut it.setup, &mut it.sign_sig);
        EC_KEY_METHOD_get_verify(method, &mut it.verify, &mut it.verify_sig);
        EC_KEY_METHOD_get_compute_key(method, &mut it.derive);
    }
    it
});

unsafe extern "C" fn sign(
    digest: *const u8,
    len: c_int,
    nonce_inverse: *const BIGNUM,
    r: *const BIGNUM,
    ec: *mut EC_KEY,
) -> *mut ECDSA_SIG {
    // SAFETY: `digest` has `len` bytes. The new signature takes over its two numbers.
    guard(ptr::null_mut(), || unsafe {
        // The TEE draws its own nonces, so an ordinary key with a prepared one stays here.
        let key = match stored_key(ec)? {
            None if nonce_inverse.is_null() || r.is_null() => ordinary_key(ec)?,
            key => key,
        };
        let Some(key) = key else {
            let builtin = BUILTIN
                .sign_sig
                .map(|sign| sign(digest, len, nonce_inverse, r, ec));
            return Ok(builtin.unwrap_or_default());
        };
        let both = key.sign(Scheme::Ecdsa, significant(bytes(digest, length(len)?)?))?;
        let (r, s) = both.split_at(both.len() / 2);
        let (r, s) = (from_bytes(r)?, from_bytes(s)?);
        let signature = non_null(ECDSA_SIG_new())?;
        ECDSA_SIG_set0(signature, r.into_raw(), s.into_raw());
        Ok(signature)
    })
}

/// Returns 1 for a valid signature, 0 for an invalid one, and -1 for a failure.
unsafe extern "C" fn verify(
    digest: *const u8,
    len: c_int,
    signature: *const ECDSA_SIG,
    ec: *mut EC_KEY,
) -> c_int {
    // SAFETY: `digest` has `len` bytes, and the objects are live.
    guard(-1, || unsafe {
        let Some(curve) = curve_for_tee(ec).filter(|_| !signature.is_null()) else {
            return Ok(BUILTIN
                .verify_sig
                .map_or(-1, |verify| verify(digest, len, signature, ec)));
        };
        let key = public_key(ec, EC_KEY_get0_public_key(ec))?;
        let halves = [ECDSA_SIG_get0_r, ECDSA_SIG_get0_s];
        let [Some(r), Some(s)] = halves.map(|get| padded(get(signature), curve.field_len())) else {
            return Ok(0);
        };
        let digest = significant(bytes(digest, length(len)?)?);
        frontend::verify(&key, Scheme::Ecdsa, digest, &[&r[..], &s[..]].concat()).map(c_int::from)
    })
}

unsafe extern "C" fn derive(
    secret: *mut *mut u8,
    secret_len: *mut usize,
    peer: *const EC_POINT,
    ec: *const EC_KEY,
) -> c_int {
    // SAFETY: the objects are live, and OpenSSL frees the secret with its own allocator.
    guard(0, || unsafe {
        let key = match stored_key(ec)? {
            None => ordinary_key(ec)?,
            key => key,
        };
        let Some(key) = key else {
            return Ok(BUILTIN
                .derive
                .map_or(0, |derive| derive(secret, secret_len, peer, ec)));
        };
        let shared = key.derive(&public_key(ec, peer)?)?;
        *secret = non_null(CRYPTO_malloc(shared.len(), c"teasel".as_ptr(), 0))?.cast();
        *secret_len = copy_out(&shared, *secret, shared.len())?;
        Ok(1)
    })
}

/// ECDSA reads at most P-521's width of a digest, and takes an empty one for zero.
fn significant(digest: &[u8]) -> &[u8] {
    match digest.len().min(Curve::P521.field_len()) {
        0 => &[0],
        len => &digest[..len],
    }
}

/// An ordinary key for the TEE, or `None` if its operations are OpenSSL's to do.
unsafe fn ordinary_key(ec: *const EC_KEY) -> Result<Option<Key>> {
    // SAFETY: the caller passes a live key, and the new point is of its group.
    unsafe {
        let (group, number) = (EC_KEY_get0_group(ec), EC_KEY_get0_private_key(ec));
        let Some(curve) = curve_for_tee(ec).filter(|_| !number.is_null()) else {
            return Ok(None);
        };
        let scalar = &padded(number, curve.field_len())
            .ok_or_else(|| invalid("the EC private key is out of range"))?;
        let point = &match EC_KEY_get0_public_key(ec) {
            known if !known.is_null() => encode(ec, curve, known)?,
            _ => {
                let point = Owned::new(EC_POINT_new(group), EC_POINT_free)?;
                let (no_point, no_number) = (ptr::null(), ptr::null());
                check(EC_POINT_mul(
                    group,
                    point.get(),
                    number,
                    no_point,
                    no_number,
                    ptr::null_mut(),
                ))?;
                encode(ec, curve, point.get())?
            }
        };
        Key::ordinary(KeyParts::Ec {
            curve,
            scalar,
            point,
        })
        .map(Some)
    }
}

unsafe fn curve_for_tee(ec: *const EC_KEY) -> Option<Curve> {
    // SAFETY: the caller passes a live key.
    offloads(Class::Ec).then(|| unsafe { curve_of(ec) })?
}

unsafe fn curve_of(ec: *const EC_KEY) -> Option<Curve> {
    // SAFETY: the caller passes a live key, whose group is null or live.
    let nid = unsafe { EC_GROUP_get_curve_name(EC_KEY_get0_group(ec).as_ref()?) };
    CURVES
        .iter()
        .find_map(|&(known, curve)| (known == nid).then_some(curve))
}

/// `point`, which may be a peer's, as a key on the curve of `ec`.
unsafe fn public_key(ec: *const EC_KEY, point: *const EC_POINT) -> Result<PublicKey> {
    // SAFETY: the caller passes a live key, and a point that is null or live.
    unsafe {
        let curve =
            curve_of(ec).ok_or_else(|| invalid("the curve is not P-256, P-384 or P-521"))?;
        PublicKey::ec(curve, &encode(ec, curve, point)?)
    }
}

unsafe fn encode(ec: *const EC_KEY, curve: Curve, point: *const EC_POINT) -> Result<Vec<u8>> {
    if point.is_null() {
        return Err(invalid("the EC public key is missing"));
    }
    let mut bytes = vec![0; 1 + 2 * curve.field_len()];
    // SAFETY: the caller passes live objects, and `bytes` has the stated length.
    let len = unsafe {
        let (group, form) = (EC_KEY_get0_group(ec), POINT_CONVERSION_UNCOMPRESSED);
        EC_POINT_point2oct(
            group,
            point,
            form,
            bytes.as_mut_ptr(),
            bytes.len(),
            ptr::null_mut(),
        )
    };
    bytes.truncate(len);
    Ok(bytes)
}
