//! Ties `RSA` and `EC_KEY` objects to the stored keys that they stand for.

use std::ffi::{c_int, c_long, c_void};
use std::ptr;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use teasel_frontend::{Key, Result};

use crate::ffi::error::{check, guard};
use crate::ffi::sys::*;

/// A place for a [`Key`] in every object of one class. OpenSSL copies and frees it with the object.
pub struct ExData<T> {
    class: c_int,
    index: AtomicI32,
    get: unsafe extern "C" fn(*const T, c_int) -> *mut c_void,
    set: unsafe extern "C" fn(*mut T, c_int, *mut c_void) -> c_int,
}

const NO_INDEX: c_int = -1;

pub static RSA_KEYS: ExData<RSA> = ExData {
    class: CRYPTO_EX_INDEX_RSA,
    index: AtomicI32::new(NO_INDEX),
    get: RSA_get_ex_data,
    set: RSA_set_ex_data,
};

pub static EC_KEYS: ExData<EC_KEY> = ExData {
    class: CRYPTO_EX_INDEX_EC_KEY,
    index: AtomicI32::new(NO_INDEX),
    get: EC_KEY_get_ex_data,
    set: EC_KEY_set_ex_data,
};

impl<T> ExData<T> {
    /// # Safety
    /// `object` is live, and no other thread uses it.
    pub unsafe fn attach(&self, object: *mut T, key: Key) -> Result<()> {
        // SAFETY: the caller's promise. The place holds null or a box from here or `duplicate`.
        unsafe {
            let index = self.claim_index()?;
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
        let index = Some(self.index.load(Acquire)).filter(|&index| index != NO_INDEX)?;
        // SAFETY: the caller's promise. The place holds null or a box.
        unsafe { (self.get)(object, index).cast::<Key>().as_ref() }.cloned()
    }

    /// Takes no lock that a child could inherit. A thread that loses the race wastes an index.
    fn claim_index(&self) -> Result<c_int> {
        if self.index.load(Acquire) == NO_INDEX {
            let (class, argument) = (self.class, ptr::null_mut());
            // SAFETY: both callbacks take what `attach` stores.
            let new = unsafe {
                CRYPTO_get_ex_new_index(class, 0, argument, None, Some(duplicate), Some(release))
            };
            check(new - NO_INDEX)?;
            let _ = self.index.compare_exchange(NO_INDEX, new, AcqRel, Acquire);
        }
        Ok(self.index.load(Acquire))
    }
}

unsafe fn drop_key(key: *mut c_void) {
    if !key.is_null() {
        // SAFETY: the caller gives up a box from `attach` or `duplicate`.
        drop(unsafe { Box::from_raw(key.cast::<Key>()) });
    }
}

/// `value` points at the source's pointer, and OpenSSL stores what is left there in `to`. Its
/// declared type differs between OpenSSL's versions.
unsafe extern "C" fn duplicate<V>(
    to: *mut CRYPTO_EX_DATA,
    _: *const CRYPTO_EX_DATA,
    value: *mut V,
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
