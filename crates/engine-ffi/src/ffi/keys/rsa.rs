//! `RSA` objects.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr;

use teasel_boundary::Owned;
use teasel_frontend::{Key, Result, invalid};

use super::ex_data::RSA_KEYS;
use super::number::{Bytes, Number, from_bytes};
use crate::ffi::error::{check, own};
use crate::ffi::sys::*;

/// An RSA key, to read.
#[derive(Clone, Copy)]
pub struct Rsa<'a>(*const RSA, PhantomData<&'a ()>);

type Getter = unsafe extern "C" fn(*const RSA) -> *const BIGNUM;
type Pad = unsafe extern "C" fn(*mut u8, c_int, *const u8, c_int) -> c_int;

impl<'a> Rsa<'a> {
    /// # Safety
    /// `rsa` outlives the result.
    pub(super) unsafe fn new(rsa: *const RSA) -> Self {
        Rsa(rsa, PhantomData)
    }

    pub fn n(self) -> Number<'a> {
        self.number(RSA_get0_n)
    }

    pub fn e(self) -> Number<'a> {
        self.number(RSA_get0_e)
    }

    pub fn d(self) -> Number<'a> {
        self.number(RSA_get0_d)
    }

    /// The other five numbers, in PKCS#1's order.
    pub fn crt(self) -> [Number<'a>; 5] {
        let getters = [
            RSA_get0_p,
            RSA_get0_q,
            RSA_get0_dmp1,
            RSA_get0_dmq1,
            RSA_get0_iqmp,
        ];
        getters.map(|get| self.number(get))
    }

    pub fn has_extra_primes(self) -> bool {
        // SAFETY: the key is live.
        unsafe { RSA_get_multi_prime_extra_count(self.0) > 0 }
    }

    /// Bits in the modulus, as far as they can be stated.
    pub fn bits(self) -> u16 {
        u16::try_from(self.n().bits().unwrap_or(0)).unwrap_or(u16::MAX)
    }

    /// Bytes in the modulus.
    pub fn width(self) -> usize {
        self.n().bits().unwrap_or(0).div_ceil(8)
    }

    /// The stored key that was attached to the object.
    pub fn attached(self) -> Option<Key> {
        // SAFETY: the key is live.
        unsafe { RSA_KEYS.attached(self.0) }
    }

    pub fn pad_x931(self, input: &[u8]) -> Result<Bytes> {
        self.pad(RSA_padding_add_X931, input)
    }

    pub fn pad_sslv23(self, input: &[u8]) -> Result<Bytes> {
        self.pad(RSA_padding_add_SSLv23, input)
    }

    /// The modulus less `number`.
    pub fn negate(self, number: &[u8]) -> Result<Bytes> {
        let (n, number) = (self.n(), from_bytes(number)?);
        check(n.is_present().into())?;
        // SAFETY: both numbers are live.
        let difference = unsafe {
            check(BN_sub(number.get(), n.0, number.get()))?;
            Number::new(number.get()).padded(self.width())
        };
        difference.ok_or_else(|| invalid("the input is larger than the RSA modulus"))
    }

    fn pad(self, add: Pad, input: &[u8]) -> Result<Bytes> {
        let mut block = Bytes::new(vec![0; self.width()]);
        let (width, len) = (block.len() as c_int, input.len().min(block.len()) as c_int);
        // SAFETY: both buffers have the stated lengths. An input as long as the block is refused.
        check(unsafe { add(block.as_mut_ptr(), width, input.as_ptr(), len) })?;
        Ok(block)
    }

    fn number(self, get: Getter) -> Number<'a> {
        // SAFETY: the key is live, and its numbers live as long.
        unsafe { Number::new(get(self.0)) }
    }
}

pub(super) fn new_public(n: &[u8], e: &[u8]) -> Result<Owned<RSA>> {
    let (n, e) = (from_bytes(n)?, from_bytes(e)?);
    // SAFETY: the key is new, and takes over the two numbers.
    unsafe {
        let rsa = own(RSA_new(), RSA_free)?;
        check(RSA_set0_key(
            rsa.get(),
            n.into_raw(),
            e.into_raw(),
            ptr::null_mut(),
        ))?;
        Ok(rsa)
    }
}
