//! Conversions between C's arguments and Rust's types.

use std::ffi::{CStr, c_char, c_int};

use teasel_boundary::bytes_mut;
use teasel_frontend::{Result, invalid};

/// A C length, which may not be negative.
pub fn length(len: c_int) -> Result<usize> {
    usize::try_from(len).map_err(|_| invalid("a length is negative"))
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
