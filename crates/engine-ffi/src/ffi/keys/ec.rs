//! `EC_KEY` objects, and their method.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

use gp_transport::Curve;
use teasel_boundary::{Owned, Permanent, bytes};
use teasel_frontend::{Key, Result, invalid};

use super::ex_data::EC_KEYS;
use super::number::{Bytes, Number, from_bytes};
use crate::ffi::arguments::length;
use crate::ffi::error::{check, guard, non_null, own};
use crate::ffi::library::allocate;
use crate::ffi::sys::*;

#[derive(Clone, Copy)]
pub struct EcMethod(pub(in crate::ffi) Permanent<EC_KEY_METHOD>);

pub trait EcOperations {
    /// The result is `r` then `s`, of equal width. The program may have prepared a nonce.
    fn sign(ec: EcKey<'_>, digest: &[u8], has_nonce: bool) -> Result<Option<Vec<u8>>>;
    fn verify(ec: EcKey<'_>, digest: &[u8], halves: [Number<'_>; 2]) -> Result<Option<bool>>;
    fn derive(ec: EcKey<'_>, peer: Point<'_>) -> Result<Option<Bytes>>;
}

/// An EC key, to read.
#[derive(Clone, Copy)]
pub struct EcKey<'a>(*const EC_KEY, PhantomData<&'a ()>);

/// A point that a key may lack.
#[derive(Clone, Copy)]
pub struct Point<'a>(*const EC_POINT, PhantomData<&'a ()>);

impl<'a> EcKey<'a> {
    /// # Safety
    /// `ec` outlives the result.
    pub(super) unsafe fn new(ec: *const EC_KEY) -> Self {
        EcKey(ec, PhantomData)
    }

    /// The curve, if it is one of the TEE's.
    pub fn curve(self) -> Option<Curve> {
        // SAFETY: the group is live.
        let nid = unsafe { EC_GROUP_get_curve_name(self.group()?) };
        let mut curves = Curve::ALL.iter().copied();
        curves.find(|&curve| nid_of(curve) == nid)
    }

    pub fn scalar(self) -> Number<'a> {
        // SAFETY: the key is live, and its number lives as long.
        unsafe { Number::new(EC_KEY_get0_private_key(self.0)) }
    }

    pub fn point(self) -> Point<'a> {
        // SAFETY: the key is live, and its point lives as long.
        Point(unsafe { EC_KEY_get0_public_key(self.0) }, PhantomData)
    }

    /// The stored key that was attached to the object.
    pub fn attached(self) -> Option<Key> {
        // SAFETY: the key is live.
        unsafe { EC_KEYS.attached(self.0) }
    }

    /// `point` in uncompressed form, unless it is absent. One that is not of the key's `curve`
    /// comes out too short.
    pub fn encode(self, curve: Curve, point: Point<'_>) -> Option<Vec<u8>> {
        let group = self.group().filter(|_| !point.0.is_null())?;
        let form = point_conversion_form_t::POINT_CONVERSION_UNCOMPRESSED;
        let mut bytes = vec![0; 1 + 2 * curve.field_len()];
        // SAFETY: the objects are live, and `bytes` has the stated length.
        let len = unsafe {
            EC_POINT_point2oct(
                group,
                point.0,
                form,
                bytes.as_mut_ptr(),
                bytes.len(),
                null_mut(),
            )
        };
        bytes.truncate(len);
        Some(bytes)
    }

    /// The point of the key's scalar, in the same form.
    pub fn compute_point(self, curve: Curve) -> Result<Vec<u8>> {
        let no_group = || invalid("the EC key has no curve");
        let (group, scalar) = (self.group().ok_or_else(no_group)?, self.scalar().0);
        // SAFETY: the new point is of the key's group, and the scalar is live or null.
        let point = unsafe {
            let point = own(EC_POINT_new(group), EC_POINT_free)?;
            check(EC_POINT_mul(
                group,
                point.get(),
                scalar,
                null(),
                null(),
                null_mut(),
            ))?;
            point
        };
        let encoded = self.encode(curve, Point(point.get(), PhantomData));
        encoded.ok_or_else(no_group)
    }

    fn group(self) -> Option<*const EC_GROUP> {
        // SAFETY: the key is live.
        Some(unsafe { EC_KEY_get0_group(self.0) }).filter(|group| !group.is_null())
    }
}

pub(super) fn nid_of(curve: Curve) -> c_int {
    match curve {
        Curve::P256 => NID_X9_62_prime256v1,
        Curve::P384 => NID_secp384r1,
        Curve::P521 => NID_secp521r1,
    }
}

pub(super) fn new_public(curve: Curve, point: &[u8]) -> Result<Owned<EC_KEY>> {
    // SAFETY: the key is new, and OpenSSL only reads the point.
    unsafe {
        let key = own(EC_KEY_new_by_curve_name(nid_of(curve)), EC_KEY_free)?;
        check(EC_KEY_oct2key(
            key.get(),
            point.as_ptr(),
            point.len(),
            null_mut(),
        ))?;
        Ok(key)
    }
}

impl EcMethod {
    pub fn new<O: EcOperations>() -> EcMethod {
        // These convert between DER and numbers around ours.
        let (mut sign_der, mut setup, mut verify_der) = (None, None, None);
        // SAFETY: OpenSSL's method is a static, and the copy is ours alone until it is returned.
        unsafe {
            EC_KEY_METHOD_get_sign(EC_KEY_OpenSSL(), &mut sign_der, &mut setup, null_mut());
            EC_KEY_METHOD_get_verify(EC_KEY_OpenSSL(), &mut verify_der, null_mut());
            let method = Permanent::new(EC_KEY_METHOD_new(EC_KEY_OpenSSL()));
            EC_KEY_METHOD_set_sign(method.get(), sign_der, setup, Some(sign::<O>));
            EC_KEY_METHOD_set_verify(method.get(), verify_der, Some(verify::<O>));
            EC_KEY_METHOD_set_compute_key(method.get(), Some(derive::<O>));
            EcMethod(method)
        }
    }
}

unsafe extern "C" fn sign<O: EcOperations>(
    digest: *const u8,
    len: c_int,
    nonce_inverse: *const BIGNUM,
    r: *const BIGNUM,
    ec: *mut EC_KEY,
) -> *mut ECDSA_SIG {
    // SAFETY: `digest` has `len` bytes. The new signature takes over its two numbers.
    guard(null_mut(), || unsafe {
        let has_nonce = !nonce_inverse.is_null() && !r.is_null();
        let Some(both) = O::sign(EcKey::new(ec), bytes(digest, length(len)?)?, has_nonce)? else {
            let mut builtin = None;
            EC_KEY_METHOD_get_sign(EC_KEY_OpenSSL(), null_mut(), null_mut(), &mut builtin);
            return Ok(builtin.map_or(null_mut(), |sign| sign(digest, len, nonce_inverse, r, ec)));
        };
        let (r, s) = both.split_at(both.len() / 2);
        let (r, s) = (from_bytes(r)?, from_bytes(s)?);
        let signature = non_null(ECDSA_SIG_new())?;
        ECDSA_SIG_set0(signature, r.into_raw(), s.into_raw());
        Ok(signature)
    })
}

/// Returns 1 for a valid signature, 0 for an invalid one, and -1 for a failure.
unsafe extern "C" fn verify<O: EcOperations>(
    digest: *const u8,
    len: c_int,
    signature: *const ECDSA_SIG,
    ec: *mut EC_KEY,
) -> c_int {
    // SAFETY: `digest` has `len` bytes, and the objects are live.
    guard(-1, || unsafe {
        if !signature.is_null() {
            let halves =
                [ECDSA_SIG_get0_r, ECDSA_SIG_get0_s].map(|get| Number::new(get(signature)));
            if let Some(valid) = O::verify(EcKey::new(ec), bytes(digest, length(len)?)?, halves)? {
                return Ok(valid.into());
            }
        }
        let mut builtin = None;
        EC_KEY_METHOD_get_verify(EC_KEY_OpenSSL(), null_mut(), &mut builtin);
        Ok(builtin.map_or(-1, |verify| verify(digest, len, signature, ec)))
    })
}

unsafe extern "C" fn derive<O: EcOperations>(
    secret: *mut *mut u8,
    secret_len: *mut usize,
    peer: *const EC_POINT,
    ec: *const EC_KEY,
) -> c_int {
    // SAFETY: the objects are live, and both results are writable.
    guard(0, || unsafe {
        let Some(shared) = O::derive(EcKey::new(ec), Point(peer, PhantomData))? else {
            let mut builtin = None;
            EC_KEY_METHOD_get_compute_key(EC_KEY_OpenSSL(), &mut builtin);
            return Ok(builtin.map_or(0, |derive| derive(secret, secret_len, peer, ec)));
        };
        (*secret, *secret_len) = (allocate(&shared)?, shared.len());
        Ok(1)
    })
}
