//! OpenSSL's numbers as big-endian bytes, and back.

use std::ffi::c_int;
use std::ptr;

use gp_transport::marker;
use zeroize::Zeroizing;

use crate::boundary::Owned;
use crate::error::Result;
use crate::sys::*;

pub type Bytes = Zeroizing<Vec<u8>>;

pub fn from_bytes(bytes: &[u8]) -> Result<Owned<BIGNUM>> {
    // SAFETY: OpenSSL reads the slice into a new number.
    unsafe {
        let number = BN_bin2bn(bytes.as_ptr(), bytes.len() as c_int, ptr::null_mut());
        Owned::new(number, BN_clear_free)
    }
}

/// The number without leading zeroes; `None` if it is null or negative.
///
/// # Safety
/// `number` is null or live.
pub unsafe fn to_bytes(number: *const BIGNUM) -> Option<Bytes> {
    // SAFETY: the caller's promise.
    unsafe {
        let bits = (!number.is_null()).then(|| BN_num_bits(number))?;
        padded(number, (bits as usize).div_ceil(8))
    }
}

/// The number in exactly `len` bytes; `None` if it is null, negative or too large.
///
/// # Safety
/// `number` is null or live.
pub unsafe fn padded(number: *const BIGNUM, len: usize) -> Option<Bytes> {
    let mut bytes = Zeroizing::new(vec![0; len]);
    // SAFETY: the caller's promise, and `bytes` has `len` bytes.
    let fits = unsafe {
        !number.is_null()
            && BN_is_negative(number) == 0
            && BN_bn2binpad(number, bytes.as_mut_ptr(), len as c_int) >= 0
    };
    fits.then_some(bytes)
}

/// The private number's bytes, if it is the marker of a key file of version 1.
///
/// # Safety
/// `number` is null or live.
pub unsafe fn as_marker(number: *const BIGNUM) -> Option<Bytes> {
    // SAFETY: the caller's promise.
    unsafe { padded(number, marker::LEN) }.filter(|bytes| marker::parse(bytes).is_some())
}
