//! OpenSSL's numbers as big-endian bytes, and back.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr;

use gp_transport::marker;
use teasel_boundary::Owned;
use teasel_frontend::Result;
use zeroize::Zeroizing;

use crate::ffi::error::own;
use crate::ffi::sys::*;

/// Bytes that may be secret.
pub type Bytes = Zeroizing<Vec<u8>>;

/// A number that a key may lack.
#[derive(Clone, Copy)]
pub struct Number<'a>(pub(super) *const BIGNUM, PhantomData<&'a ()>);

impl Number<'_> {
    /// # Safety
    /// `number` is null, or outlives the result.
    pub(super) unsafe fn new(number: *const BIGNUM) -> Self {
        Number(number, PhantomData)
    }

    pub fn is_present(self) -> bool {
        !self.0.is_null()
    }

    /// The number without leading zeroes; `None` if it is absent or negative.
    pub fn to_bytes(self) -> Option<Bytes> {
        self.padded(self.bits()?.div_ceil(8))
    }

    /// The number in exactly `len` bytes; `None` if it is absent, negative or too large.
    pub fn padded(self, len: usize) -> Option<Bytes> {
        let mut bytes = Zeroizing::new(vec![0; len]);
        // SAFETY: the number is live, and `bytes` has `len` bytes.
        let fits = self.is_present()
            && unsafe {
                BN_is_negative(self.0) == 0
                    && BN_bn2binpad(self.0, bytes.as_mut_ptr(), len as c_int) >= 0
            };
        fits.then_some(bytes)
    }

    /// The private number's bytes, if it is the marker of a key file of version 1.
    pub fn as_marker(self) -> Option<Bytes> {
        let bytes = self.padded(marker::LEN);
        bytes.filter(|bytes| marker::parse(bytes).is_some())
    }

    pub(super) fn bits(self) -> Option<usize> {
        // SAFETY: the number is live.
        self.is_present()
            .then(|| unsafe { BN_num_bits(self.0) } as usize)
    }
}

pub(super) fn from_bytes(bytes: &[u8]) -> Result<Owned<BIGNUM>> {
    // SAFETY: OpenSSL reads the slice into a new number.
    unsafe {
        let number = BN_bin2bn(bytes.as_ptr(), bytes.len() as c_int, ptr::null_mut());
        own(number, BN_clear_free)
    }
}
