//! Ties OpenSSL's key objects to the stored keys that they stand for.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_long, c_void};
use std::ptr;
use std::sync::{OnceLock, PoisonError, RwLock};

use gp_transport::{Error, Fault, KeyId};
use teasel_frontend::Key;

use crate::boundary::{bytes, length};
use crate::error::{Result, check, guard, invalid};
use crate::sys::*;

/// A place for a [`Key`] in every object of one class. OpenSSL copies and frees it with the object.
pub struct ExData<T> {
    class: c_int,
    index: OnceLock<c_int>,
    get: unsafe extern "C" fn(*const T, c_int) -> *mut c_void,
    set: unsafe extern "C" fn(*mut T, c_int, *mut c_void) -> c_int,
}

pub static RSA_KEYS: ExData<RSA> = ExData {
    class: CRYPTO_EX_INDEX_RSA,
    index: OnceLock::new(),
    get: RSA_get_ex_data,
    set: RSA_set_ex_data,
};

pub static EC_KEYS: ExData<EC_KEY> = ExData {
    class: CRYPTO_EX_INDEX_EC_KEY,
    index: OnceLock::new(),
    get: EC_KEY_get_ex_data,
    set: EC_KEY_set_ex_data,
};

impl<T> ExData<T> {
    /// # Safety
    /// `object` is live, and no other thread uses it.
    pub unsafe fn attach(&self, object: *mut T, key: Key) -> Result<()> {
        // SAFETY: the caller's promise. The place holds null or a box from here or `duplicate`.
        unsafe {
            let index = *self.index.get_or_init(|| {
                CRYPTO_get_ex_new_index(self.class, 0, ptr::null_mut(), None, duplicate, release)
            });
            check(index + 1)?;
            let (old, new) = (
                (self.get)(object, index),
                Box::into_raw(Box::new(key)).cast(),
            );
            let outcome = check((self.set)(object, index, new));
            drop_key(if outcome.is_ok() { old } else { new });
            outcome
        }
    }

    /// # Safety
    /// `object` is live.
    pub unsafe fn attached(&self, object: *const T) -> Option<Key> {
        // SAFETY: the caller's promise. The place holds null or a box.
        unsafe {
            (self.get)(object, *self.index.get()?)
                .cast::<Key>()
                .as_ref()
        }
        .cloned()
    }
}

unsafe fn drop_key(key: *mut c_void) {
    if !key.is_null() {
        // SAFETY: the caller gives up a box from `attach` or `duplicate`.
        drop(unsafe { Box::from_raw(key.cast::<Key>()) });
    }
}

/// `value` points at the source's pointer, and OpenSSL stores what is left there in `to`.
unsafe extern "C" fn duplicate(
    to: *mut CRYPTO_EX_DATA,
    _: *const CRYPTO_EX_DATA,
    value: *mut c_void,
    index: c_int,
    _: c_long,
    _: *mut c_void,
) -> c_int {
    // SAFETY: both places hold null or a box, and OpenSSL overwrites the one in `to` next.
    guard(0, || unsafe {
        let value = value.cast::<*mut Key>();
        let copy = (*value).as_ref().cloned().map(Box::new);
        *value = copy.map_or(ptr::null_mut(), Box::into_raw);
        drop_key(CRYPTO_get_ex_data(to, index));
        Ok(1)
    })
}

unsafe extern "C" fn release(
    _: *mut c_void,
    key: *mut c_void,
    _: *mut CRYPTO_EX_DATA,
    _: c_int,
    _: c_long,
    _: *mut c_void,
) {
    guard((), || {
        // SAFETY: the object that held the box is being freed.
        unsafe { drop_key(key) };
        Ok(())
    });
}

/// Stored Ed25519, X25519 and HMAC keys, whose OpenSSL objects have no place for one.
///
/// Nothing says when such an object is freed, so a key stays until another takes its name.
static TAGGED: RwLock<BTreeMap<KeyId, Key>> = RwLock::new(BTreeMap::new());

/// Gives `pkey` an attribute with the stored key's identifier.
///
/// # Safety
/// `pkey` is live, and no other thread uses it.
pub unsafe fn tag(pkey: *mut EVP_PKEY, key: Key) -> Result<()> {
    let name = |key: &Key| key.stored().map(|stored| stored.info().name.clone());
    let id = key
        .stored()
        .ok_or_else(|| invalid("not a stored key"))?
        .info()
        .id;
    let (kind, len) = (V_ASN1_OCTET_STRING, id.len() as c_int);
    // SAFETY: the caller's promise; OpenSSL copies the bytes.
    check(unsafe { EVP_PKEY_add1_attr_by_NID(pkey, NID_localKeyID, kind, id.as_ptr(), len) })?;
    let mut keys = TAGGED.write().unwrap_or_else(PoisonError::into_inner);
    if !keys.contains_key(&id) {
        let taken = name(&key);
        keys.retain(|_, old| name(old) != taken);
    }
    keys.insert(id, key);
    Ok(())
}

/// The identifier that [`tag`] gave `pkey`, if any.
///
/// # Safety
/// `pkey` is null or live.
pub unsafe fn tag_of(pkey: *const EVP_PKEY) -> Option<KeyId> {
    // SAFETY: the caller's promise, and each pointer is checked before it is followed.
    unsafe {
        let at = (!pkey.is_null()).then(|| EVP_PKEY_get_attr_by_NID(pkey, NID_localKeyID, -1));
        let attribute = EVP_PKEY_get_attr(pkey, at.filter(|&at| at >= 0)?);
        let value = X509_ATTRIBUTE_get0_data(attribute, 0, V_ASN1_OCTET_STRING, ptr::null_mut());
        let value = value.cast::<ASN1_STRING>().as_ref()?;
        let len = length(ASN1_STRING_length(value)).ok()?;
        bytes(ASN1_STRING_get0_data(value), len)
            .ok()?
            .try_into()
            .ok()
    }
}

/// The key with an identifier from [`tag_of`].
pub fn tagged(id: &KeyId) -> Result<Key> {
    let keys = TAGGED.read().unwrap_or_else(PoisonError::into_inner);
    keys.get(id)
        .cloned()
        .ok_or_else(|| Error::from(Fault::KeyGone))
}
