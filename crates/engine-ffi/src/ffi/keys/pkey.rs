//! `EVP_PKEY` objects.

use std::ffi::{c_int, c_long};
use std::marker::PhantomData;
use std::ptr;

use gp_transport::{KeyId, PublicKey, PublicParts};
use teasel_boundary::{Owned, bytes};
use teasel_frontend::{Key, Result, invalid};

use super::ec::{self, EcKey, EcMethod};
use super::ex_data::{EC_KEYS, RSA_KEYS};
use super::number::from_bytes;
use super::rsa::{self, Rsa};
use super::rsa_method::RsaMethod;
use crate::ffi::arguments::length;
use crate::ffi::error::{check, own};
use crate::ffi::sys::*;

/// A key of any type, to read.
#[derive(Clone, Copy)]
pub struct Pkey<'a>(*const EVP_PKEY, PhantomData<&'a ()>);

/// What a [`Pkey`] holds.
pub enum Inner<'a> {
    Rsa(Rsa<'a>),
    Ec(EcKey<'a>),
    /// A key that OpenSSL does not show, or none.
    Other,
}

/// A key that nothing has used or shared yet, so that it can still be changed.
pub struct Unshared<'a>(*mut EVP_PKEY, PhantomData<&'a mut ()>);

/// A key that is ours until it is returned.
pub struct NewKey(pub(in crate::ffi) Owned<EVP_PKEY>);

/// The attribute that holds a stored key's identifier.
const TAG: c_int = NID_localKeyID;
/// The attribute that says that the key was read from a key file.
const FROM_FILE: c_int = NID_keyBag;

impl<'a> Pkey<'a> {
    /// # Safety
    /// `pkey` is null, or outlives the result.
    pub(super) unsafe fn new(pkey: *const EVP_PKEY) -> Self {
        Pkey(pkey, PhantomData)
    }

    pub fn inner(self) -> Inner<'a> {
        if self.0.is_null() {
            return Inner::Other;
        }
        // SAFETY: the key is live, and the inner key has the type that the identifier says.
        unsafe {
            match (EVP_PKEY_id(self.0), EVP_PKEY_get0(self.0)) {
                (_, inner) if inner.is_null() => Inner::Other,
                (EVP_PKEY_RSA | EVP_PKEY_RSA_PSS, inner) => Inner::Rsa(Rsa::new(inner.cast())),
                (EVP_PKEY_EC, inner) => Inner::Ec(EcKey::new(inner.cast())),
                _ => Inner::Other,
            }
        }
    }

    /// What [`Unshared::set_tag`] gave it, if anything.
    pub fn tag(self) -> Option<KeyId> {
        let attribute = self.attribute(TAG)?;
        // SAFETY: the attribute is live, and its value is checked before it is followed.
        unsafe {
            let value =
                X509_ATTRIBUTE_get0_data(attribute, 0, V_ASN1_OCTET_STRING, ptr::null_mut());
            let value = Some(value.cast::<ASN1_STRING>()).filter(|value| !value.is_null())?;
            let len = length(ASN1_STRING_length(value)).ok()?;
            bytes(ASN1_STRING_get0_data(value), len)
                .ok()?
                .try_into()
                .ok()
        }
    }

    pub(super) fn is_from_file(self) -> bool {
        self.attribute(FROM_FILE).is_some()
    }

    fn attribute(self, nid: c_int) -> Option<*mut X509_ATTRIBUTE> {
        // SAFETY: the key is live, and so is the attribute at a place that was found.
        unsafe {
            let at = (!self.0.is_null()).then(|| EVP_PKEY_get_attr_by_NID(self.0, nid, -1))?;
            (at >= 0).then(|| EVP_PKEY_get_attr(self.0, at))
        }
    }
}

impl Unshared<'_> {
    /// # Safety
    /// `pkey` outlives the result, and nothing else uses it or its inner key.
    pub(super) unsafe fn new(pkey: *mut EVP_PKEY) -> Self {
        Unshared(pkey, PhantomData)
    }

    pub fn get(&self) -> Pkey<'_> {
        Pkey(self.0, PhantomData)
    }

    /// Gives an RSA key `method` and `key`. Its two factors become `first_factor` and zero.
    pub fn attach_rsa(self, method: RsaMethod, key: Key, first_factor: &[u8]) -> Result<()> {
        let rsa = self
            .inner(EVP_PKEY_RSA)
            .or_else(|_| self.inner(EVP_PKEY_RSA_PSS))?;
        let (p, q) = (from_bytes(first_factor)?, from_bytes(&[0])?);
        // SAFETY: the key is ours alone, and takes over the two numbers since neither is null.
        unsafe {
            check(RSA_set_method(rsa, method.0.get()))?;
            check(RSA_set0_factors(rsa, p.into_raw(), q.into_raw()))?;
            RSA_set_flags(rsa, RSA_FLAG_EXT_PKEY);
            RSA_KEYS.attach(rsa, key)
        }
    }

    /// Gives an EC key `method` and `key`.
    pub fn attach_ec(self, method: EcMethod, key: Key) -> Result<()> {
        let ec = self.inner(EVP_PKEY_EC)?;
        // SAFETY: the key is ours alone.
        unsafe {
            check(EC_KEY_set_method(ec, method.0.get()))?;
            EC_KEYS.attach(ec, key)
        }
    }

    /// Notes a stored key's identifier, for a type that has no place for the key.
    pub fn set_tag(self, id: &KeyId) -> Result<()> {
        self.add_attribute(TAG, id)
    }

    pub(super) fn mark_as_from_file(self) -> Result<()> {
        self.add_attribute(FROM_FILE, b"")
    }

    fn add_attribute(self, nid: c_int, value: &[u8]) -> Result<()> {
        let (kind, len) = (V_ASN1_OCTET_STRING, value.len() as c_int);
        // SAFETY: the key is ours alone, and OpenSSL copies the bytes.
        check(unsafe { EVP_PKEY_add1_attr_by_NID(self.0, nid, kind, value.as_ptr(), len) })
    }

    fn inner<T>(&self, id: c_int) -> Result<*mut T> {
        // SAFETY: the key is live.
        let (own, inner) = unsafe { (EVP_PKEY_id(self.0), EVP_PKEY_get0(self.0)) };
        let inner = (own == id && !inner.is_null()).then_some(inner.cast());
        inner.ok_or_else(|| invalid("the key is of another type"))
    }
}

impl NewKey {
    pub fn public(public: &PublicKey) -> Result<NewKey> {
        // SAFETY: each object is new, and OpenSSL copies or counts a reference to what it is given.
        unsafe {
            let new_raw = |id: c_int, bytes: &[u8]| {
                let engine = ptr::null_mut();
                let pkey = EVP_PKEY_new_raw_public_key(id, engine, bytes.as_ptr(), bytes.len());
                own(pkey, EVP_PKEY_free).map(NewKey)
            };
            let empty = own(EVP_PKEY_new(), EVP_PKEY_free)?;
            check(match public.parts() {
                PublicParts::Rsa { n, e } => {
                    EVP_PKEY_set1_RSA(empty.get(), rsa::new_public(n, e)?.get())
                }
                PublicParts::Ec { curve, point } => {
                    EVP_PKEY_set1_EC_KEY(empty.get(), ec::new_public(curve, point)?.get())
                }
                PublicParts::Ed25519(bytes) => return new_raw(EVP_PKEY_ED25519, bytes),
                PublicParts::X25519(bytes) => return new_raw(EVP_PKEY_X25519, bytes),
                PublicParts::MlDsa { .. } | PublicParts::MlKem { .. } => {
                    return Err(teasel_frontend::needs_newer_openssl(public.key_type()));
                }
            })?;
            Ok(NewKey(empty))
        }
    }

    /// Reads a SubjectPublicKeyInfo.
    pub fn from_public_der(der: &[u8]) -> Result<NewKey> {
        // SAFETY: OpenSSL reads no more than the slice, and the key is new.
        unsafe {
            let pkey = d2i_PUBKEY(ptr::null_mut(), &mut der.as_ptr(), der.len() as c_long);
            own(pkey, EVP_PKEY_free).map(NewKey)
        }
    }

    pub fn unshared(&mut self) -> Unshared<'_> {
        Unshared(self.0.get(), PhantomData)
    }
}
