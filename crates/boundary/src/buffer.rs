//! A C caller's buffers as slices.

use std::{ptr, slice};

use teasel_frontend::{Data, Result, invalid};

/// The bytes at `data`, which may be null if there are none.
///
/// # Safety
/// `data` is null, or `len` bytes that stay readable and unchanged for `'a`.
#[inline]
pub unsafe fn bytes<'a, T>(data: *const T, len: usize) -> Result<&'a [u8]> {
    match len {
        0 => Ok(&[]),
        _ if data.is_null() => null_buffer(),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { slice::from_raw_parts(data.cast(), len) }),
    }
}

/// The same, to be written.
///
/// # Safety
/// `data` is null, or `len` writable bytes that nothing else uses for `'a`.
#[inline]
pub unsafe fn bytes_mut<'a, T>(data: *mut T, len: usize) -> Result<&'a mut [u8]> {
    match len {
        0 => Ok(&mut []),
        _ if data.is_null() => null_buffer(),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { slice::from_raw_parts_mut(data.cast(), len) }),
    }
}

/// The bytes before the first NUL among `len`. None past it is read, as a string may end there.
///
/// # Safety
/// `data` is readable up to a NUL or for `len` bytes, and stays unchanged for `'a`.
pub unsafe fn bytes_until_nul<'a>(data: *const u8, len: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe {
        let end = (0..len).find(|&at| data.add(at).read() == 0);
        slice::from_raw_parts(data, end.unwrap_or(len))
    }
}

/// A cipher's buffers, which C lets overlap and Rust does not.
///
/// # Safety
/// As for [`bytes`] and [`bytes_mut`], except that the two may overlap.
#[inline]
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

#[cold]
fn null_buffer<T>() -> Result<T> {
    Err(invalid("a buffer is null, but has a length"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_buffers_that_overlap_become_one() {
        for (from, to) in [(0, 0), (0, 3), (3, 0), (0, 4), (4, 0)] {
            let mut memory = *b"01234567";
            let (expected, start) = (memory[from..from + 4].to_vec(), memory.as_mut_ptr());
            // SAFETY: both buffers lie in `memory`.
            match unsafe { data(start.add(from), start.add(to), 4) }.unwrap() {
                Data::InPlace(both) => assert!(from.abs_diff(to) < 4 && *both == expected),
                Data::Apart(input, _) => assert!(from.abs_diff(to) == 4 && input == expected),
            }
        }
    }

    #[test]
    fn null_is_a_buffer_only_of_no_bytes() {
        // SAFETY: null is allowed.
        unsafe {
            assert!(data(ptr::null(), ptr::null_mut(), 0).is_ok());
            assert!(data(ptr::null(), [0].as_mut_ptr(), 1).is_err());
            assert!(data([0].as_ptr(), ptr::null_mut(), 1).is_err());
        }
    }
}
