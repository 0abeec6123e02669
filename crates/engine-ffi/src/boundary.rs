//! Conversions between C's arguments and Rust's types.

use std::ffi::{CStr, c_char, c_int};
use std::{ptr, slice};

use teasel_frontend::Data;

use crate::error::{Result, invalid, non_null};

/// An object that is built once, then only read, and never freed.
pub struct Permanent<T>(*mut T);

// SAFETY: nothing changes or frees the object.
unsafe impl<T> Send for Permanent<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Permanent<T> {}

impl<T> Permanent<T> {
    /// # Panics
    /// If `object` is null, which means that there was no memory for it.
    pub fn new(object: *mut T) -> Self {
        assert!(!object.is_null(), "out of memory");
        Self(object)
    }

    pub fn get(&self) -> *mut T {
        self.0
    }
}

/// A reference to one of OpenSSL's objects, released on drop.
pub struct Owned<T> {
    object: *mut T,
    free: unsafe extern "C" fn(*mut T),
}

impl<T> Owned<T> {
    /// # Safety
    /// `object` is null, or a reference that the caller gives up and that `free` releases.
    pub unsafe fn new(object: *mut T, free: unsafe extern "C" fn(*mut T)) -> Result<Self> {
        non_null(object).map(|object| Self { object, free })
    }

    pub fn get(&self) -> *mut T {
        self.object
    }

    /// Hands the reference on.
    pub fn into_raw(self) -> *mut T {
        std::mem::ManuallyDrop::new(self).object
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `new` was given the reference and its function.
        unsafe { (self.free)(self.object) }
    }
}

/// A C length, which may not be negative.
pub fn length(len: c_int) -> Result<usize> {
    usize::try_from(len).map_err(|_| invalid("a length is negative"))
}

/// # Safety
/// `data` is null, or `len` bytes that stay readable and unchanged for `'a`.
pub unsafe fn bytes<'a, T>(data: *const T, len: usize) -> Result<&'a [u8]> {
    match len {
        0 => Ok(&[]),
        _ if data.is_null() => Err(null_buffer()),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { slice::from_raw_parts(data.cast(), len) }),
    }
}

/// # Safety
/// `data` is null, or `len` writable bytes that nothing else uses for `'a`.
pub unsafe fn bytes_mut<'a, T>(data: *mut T, len: usize) -> Result<&'a mut [u8]> {
    match len {
        0 => Ok(&mut []),
        _ if data.is_null() => Err(null_buffer()),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { slice::from_raw_parts_mut(data.cast(), len) }),
    }
}

/// A cipher's buffers, which C lets overlap and Rust does not.
///
/// # Safety
/// As for [`bytes`] and [`bytes_mut`], except that the two may overlap.
pub unsafe fn data<'a>(input: *const u8, output: *mut u8, len: usize) -> Result<Data<'a>> {
    // SAFETY: the caller's promise. Buffers that overlap become one slice.
    unsafe {
        if input.is_null() || output.is_null() || input.addr().abs_diff(output.addr()) >= len {
            return Ok(Data::Apart(bytes(input, len)?, bytes_mut(output, len)?));
        }
        if input != output {
            ptr::copy(input, output, len);
        }
        bytes_mut(output, len).map(Data::InPlace)
    }
}

/// # Safety
/// `string` is null, or a C string that stays unchanged for `'a`.
pub unsafe fn text<'a>(string: *const c_char) -> Result<&'a str> {
    if string.is_null() {
        return Err(invalid("a name or value is missing"));
    }
    // SAFETY: the caller's promise.
    let string = unsafe { CStr::from_ptr(string) };
    string
        .to_str()
        .map_err(|_| invalid("a name or value is not UTF-8"))
}

/// Delivers a result of `len` bytes as EVP does: a null `output` asks only for the length.
///
/// # Safety
/// `capacity` is valid, and `output` is null or has that many writable bytes.
pub unsafe fn deliver<R: AsRef<[u8]>>(
    output: *mut u8,
    capacity: *mut usize,
    len: usize,
    make: impl FnOnce() -> Result<R>,
) -> Result<c_int> {
    // SAFETY: the caller's promise.
    unsafe {
        if output.is_null() {
            *capacity = len;
            return Ok(1);
        }
        let result = make()?;
        *capacity = copy_out(result.as_ref(), output, *capacity)?;
    }
    Ok(1)
}

/// Copies `result` to `output`, and returns its length.
///
/// # Safety
/// `output` has room for `result` whenever that is no longer than `capacity`.
pub unsafe fn copy_out(result: &[u8], output: *mut u8, capacity: usize) -> Result<usize> {
    if result.len() > capacity {
        return Err(invalid("the output buffer is too small"));
    }
    // SAFETY: the caller's promise.
    unsafe { bytes_mut(output, result.len()) }?.copy_from_slice(result);
    Ok(result.len())
}

/// Answers OpenSSL's question about a class of methods: for `nid`'s, or else for the list.
///
/// # Safety
/// `method` is writable, or it is null and `list` is.
pub unsafe fn select_method<T>(
    method: *mut *const T,
    list: *mut *const c_int,
    nids: &'static [c_int],
    find: impl FnOnce() -> *const T,
) -> c_int {
    // SAFETY: the caller's promise.
    crate::error::guard(0, || unsafe {
        if method.is_null() {
            *list = nids.as_ptr();
            return Ok(nids.len() as c_int);
        }
        *method = ptr::null();
        *method = find();
        Ok(c_int::from(!(*method).is_null()))
    })
}

fn null_buffer() -> gp_transport::Error {
    invalid("a buffer is null")
}
