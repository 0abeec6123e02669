//! Our objects as the pointers that OpenSSL holds, and back. Only the tables call these.
//!
//! Each `unsafe` function takes null or a pointer that is valid for `'a`. For an object, that is one
//! from [`keep`] with the same type; for a key, one from [`keep_key`] with any.

use std::any::Any;
use std::ffi::{CStr, c_char, c_void};

use crate::ffi::buffer::Apart;
use crate::ffi::callback::take_offered;
use crate::ffi::error::{Error, Result, invalid};
use crate::ffi::sys::Raw;

/// A key of any type. OpenSSL shares keys between threads.
pub type AnyKey = Box<dyn Any + Send + Sync>;

pub fn keep<T>(object: T) -> Raw {
    Box::into_raw(Box::new(object)).cast()
}

pub unsafe fn take<T>(object: Raw) -> Option<Box<T>> {
    // SAFETY: the caller's promise.
    (!object.is_null()).then(|| unsafe { Box::from_raw(object.cast()) })
}

pub unsafe fn shared<'a, T>(object: *const c_void) -> Result<&'a T> {
    // SAFETY: the caller's promise.
    unsafe { object.cast::<T>().as_ref() }.ok_or_else(null)
}

pub unsafe fn exclusive<'a, T>(object: Raw) -> Result<&'a mut T> {
    // SAFETY: the caller's promise.
    unsafe { object.cast::<T>().as_mut() }.ok_or_else(null)
}

pub fn keep_key<K: Any + Send + Sync>(key: K) -> Raw {
    keep::<AnyKey>(Box::new(key))
}

pub unsafe fn key<'a, K: Any>(key: *const c_void) -> Result<&'a K> {
    // SAFETY: the caller's promise.
    let key = unsafe { shared::<AnyKey>(key) }?;
    key.downcast_ref().ok_or_else(wrong_type)
}

pub unsafe fn key_mut<'a, K: Any>(key: Raw) -> Result<&'a mut K> {
    // SAFETY: the caller's promise.
    let key = unsafe { exclusive::<AnyKey>(key) }?;
    key.downcast_mut().ok_or_else(wrong_type)
}

pub unsafe fn optional_key<'a, K: Any>(raw: *const c_void) -> Result<Option<&'a K>> {
    // SAFETY: the caller's promise.
    (!raw.is_null()).then(|| unsafe { key(raw) }).transpose()
}

pub unsafe fn offered_key<K: Any>(reference: *const c_void, len: usize) -> Result<K> {
    // SAFETY: OpenSSL brings a provider only the references that it made itself.
    let key = unsafe { take_offered(input(reference, len)?) }?;
    key.downcast().map(|key| *key).map_err(|_| wrong_type())
}

pub unsafe fn input<'a, T>(data: *const T, len: usize) -> Result<&'a [u8]> {
    // SAFETY: the caller's promise.
    Ok(unsafe { teasel_boundary::bytes(data, len) }?)
}

pub unsafe fn apart<'a>(
    data: *const u8,
    len: usize,
    out: *mut u8,
    room: usize,
) -> Result<Apart<'a>> {
    // SAFETY: the caller's promise.
    Ok(Apart::new(unsafe { input(data, len) }?, out, room))
}

pub unsafe fn text<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

/// Text that lies in one of our objects, and that OpenSSL reads only while that lives.
pub fn lend_text(text: Option<&CStr>) -> *const c_char {
    text.map_or(std::ptr::null(), CStr::as_ptr)
}

pub fn null() -> Error {
    invalid("a required pointer is null")
}

fn wrong_type() -> Error {
    invalid("the key is of another type")
}
