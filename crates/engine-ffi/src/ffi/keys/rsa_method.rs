//! The `RSA_METHOD`.

use std::ffi::c_int;
use std::ptr;

use gp_transport::{Error, ErrorKind, KeyParts, PrivateKey};
use teasel_boundary::{Owned, Permanent, bytes};
use teasel_frontend::Result;

use super::number::{Bytes, Number, from_bytes};
use super::rsa::Rsa;
use crate::ffi::arguments::{copy_out, length};
use crate::ffi::error::{check, guard, own};
use crate::ffi::sys::*;

#[derive(Clone, Copy)]
pub struct RsaMethod(pub(in crate::ffi) Permanent<RSA_METHOD>);

pub trait RsaOperations {
    fn run(
        operation: Operation,
        rsa: Rsa<'_>,
        input: &[u8],
        padding: c_int,
    ) -> Result<Option<Answer>>;
    fn generate(bits: c_int, primes: c_int, e: Number<'_>) -> Result<Option<PrivateKey>>;
}

#[derive(Clone, Copy)]
pub enum Operation {
    Sign,
    Decrypt,
    Encrypt,
    /// The public operation on a signature.
    Recover,
}

/// The result of an operation.
pub enum Answer {
    Whole(Bytes),
    /// A block whose padding OpenSSL is to check and remove.
    Padded(Check, Bytes),
}

pub enum Check {
    Pkcs1Signature,
    Pkcs1Message,
    SslV23,
    X931,
}

/// Defines a callback that returns the length of its output, or -1.
macro_rules! callback {
    ($name:ident, $operation:expr, $builtin:ident) => {
        unsafe extern "C" fn $name<O: RsaOperations>(
            len: c_int,
            from: *const u8,
            to: *mut u8,
            raw: *mut RSA,
            padding: c_int,
        ) -> c_int {
            // SAFETY: `from` has `len` bytes, and is done with before `to`, which may be the same,
            // is written. That has room for the operation's result.
            guard(-1, || unsafe {
                let rsa = Rsa::new(raw);
                match O::run($operation, rsa, bytes(from, length(len)?)?, padding)? {
                    Some(answer) => answer.write(to, rsa.width()),
                    None => Ok($builtin(RSA_PKCS1_OpenSSL())
                        .map_or(-1, |builtin| builtin(len, from, to, raw, padding))),
                }
            })
        }
    };
}

callback!(sign, Operation::Sign, RSA_meth_get_priv_enc);
callback!(decrypt, Operation::Decrypt, RSA_meth_get_priv_dec);
callback!(encrypt, Operation::Encrypt, RSA_meth_get_pub_enc);
callback!(recover, Operation::Recover, RSA_meth_get_pub_dec);

impl RsaMethod {
    pub fn new<O: RsaOperations>() -> RsaMethod {
        // SAFETY: the copy is ours alone until it is returned.
        unsafe {
            let method = Permanent::new(RSA_meth_dup(RSA_PKCS1_OpenSSL()));
            RSA_meth_set1_name(method.get(), c"Teasel RSA".as_ptr());
            RSA_meth_set_priv_enc(method.get(), Some(sign::<O>));
            RSA_meth_set_priv_dec(method.get(), Some(decrypt::<O>));
            RSA_meth_set_pub_enc(method.get(), Some(encrypt::<O>));
            RSA_meth_set_pub_dec(method.get(), Some(recover::<O>));
            RSA_meth_set_multi_prime_keygen(method.get(), Some(generate::<O>));
            RsaMethod(method)
        }
    }
}

impl Answer {
    /// Passes OpenSSL's verdict on padding on without looking at it, so that it stays constant in
    /// time.
    ///
    /// # Safety
    /// `output` has room for any result of up to `width` bytes.
    unsafe fn write(self, output: *mut u8, width: usize) -> Result<c_int> {
        let (check, block) = match self {
            Answer::Whole(result) => {
                // SAFETY: the caller's promise.
                return Ok(unsafe { copy_out(&result, output, width) }? as c_int);
            }
            Answer::Padded(check, block) => (check, block),
        };
        let strip = match check {
            Check::Pkcs1Signature => RSA_padding_check_PKCS1_type_1,
            Check::Pkcs1Message => RSA_padding_check_PKCS1_type_2,
            Check::SslV23 => RSA_padding_check_SSLv23,
            Check::X931 => RSA_padding_check_X931,
        };
        let (width, len) = (width as c_int, block.len().min(width) as c_int);
        // SAFETY: the caller's promise, and `block` has the stated length.
        Ok(unsafe { strip(output, width, block.as_ptr(), len, width) })
    }
}

unsafe extern "C" fn generate<O: RsaOperations>(
    rsa: *mut RSA,
    bits: c_int,
    primes: c_int,
    e: *mut BIGNUM,
    progress: *mut BN_GENCB,
) -> c_int {
    // SAFETY: the key is live and the caller's alone, and the other objects are live or null.
    guard(0, || unsafe {
        if let Some(key) = O::generate(bits, primes, Number::new(e))? {
            return set_numbers(rsa, numbers_of(&key)?.map(from_bytes)).map(|()| 1);
        }
        // OpenSSL's own generator is reached only through a key that has its method.
        let local = own(RSA_new(), RSA_free)?;
        check(RSA_set_method(local.get(), RSA_PKCS1_OpenSSL()))?;
        if RSA_generate_multi_prime_key(local.get(), bits, primes, e, progress) <= 0 {
            return Ok(0);
        }
        copy_numbers(rsa, local.get())?;
        Ok(1)
    })
}

fn numbers_of(key: &PrivateKey) -> Result<[&[u8]; 8]> {
    let Some(KeyParts::Rsa {
        n,
        e,
        d,
        crt: Some(crt),
    }) = key.parts()
    else {
        let message = "the TEE made an incomplete RSA key";
        return Err(Error::new(ErrorKind::Protocol, message));
    };
    Ok([n, e, d, crt.p, crt.q, crt.dp, crt.dq, crt.qinv])
}

unsafe fn copy_numbers(to: *mut RSA, from: *const RSA) -> Result<()> {
    let getters = [
        RSA_get0_n,
        RSA_get0_e,
        RSA_get0_d,
        RSA_get0_p,
        RSA_get0_q,
        RSA_get0_dmp1,
        RSA_get0_dmq1,
        RSA_get0_iqmp,
    ];
    // SAFETY: the caller passes live keys, of which `from` is complete. Each array has a place for
    // every extra prime, and `to` takes over the copies if it accepts them.
    unsafe {
        let duplicate = |number| own(BN_dup(number), BN_clear_free);
        set_numbers(to, getters.map(|get| duplicate(get(from))))?;

        let extra = RSA_get_multi_prime_extra_count(from);
        let count = length(extra)?;
        if count == 0 {
            return Ok(());
        }
        let mut originals = vec![ptr::null(); 3 * count];
        let at = originals.as_mut_ptr();
        check(RSA_get0_multi_prime_factors(from, at))?;
        check(RSA_get0_multi_prime_crt_params(
            from,
            at.add(count),
            at.add(2 * count),
        ))?;
        let copies: Vec<_> = originals
            .into_iter()
            .map(duplicate)
            .collect::<Result<_>>()?;
        let mut pointers: Vec<_> = copies.iter().map(Owned::get).collect();
        let at = pointers.as_mut_ptr();
        check(RSA_set0_multi_prime_params(
            to,
            at,
            at.add(count),
            at.add(2 * count),
            extra,
        ))?;
        copies.into_iter().for_each(std::mem::forget);
    }
    Ok(())
}

/// Gives `rsa` the eight numbers of a key, in PKCS#1's order.
unsafe fn set_numbers(rsa: *mut RSA, numbers: [Result<Owned<BIGNUM>>; 8]) -> Result<()> {
    let [n, e, d, p, q, dp, dq, qinv] = numbers;
    let [n, e, d, p, q, dp, dq, qinv] = [n?, e?, d?, p?, q?, dp?, dq?, qinv?].map(Owned::into_raw);
    // SAFETY: the caller passes a live key, which takes the numbers over since none is null.
    unsafe {
        check(RSA_set0_key(rsa, n, e, d))?;
        check(RSA_set0_factors(rsa, p, q))?;
        check(RSA_set0_crt_params(rsa, dp, dq, qinv))
    }
}
