//! Generation of ordinary RSA keys. Nothing is ever stored.

use std::ffi::c_int;
use std::ptr;

use gp_transport::{Error, ErrorKind, KeyParts, limits};
use teasel_frontend::{Class, generate_rsa, offloads};

use crate::boundary::{Owned, length};
use crate::error::{Result, check, guard};
use crate::keys::bignum::{from_bytes, to_bytes};
use crate::sys::*;

const EXPONENT_65537: [u8; 3] = [1, 0, 1];

pub unsafe extern "C" fn generate(
    rsa: *mut RSA,
    bits: c_int,
    primes: c_int,
    e: *mut BIGNUM,
    progress: *mut BN_GENCB,
) -> c_int {
    // SAFETY: the key is live and the caller's alone, and the other objects are live or null.
    guard(0, || unsafe {
        let is_offered = (limits::RSA_MIN_BITS..=limits::RSA_MAX_BITS).contains(&length(bits)?)
            && length(bits)?.is_multiple_of(limits::RSA_BITS_STEP)
            && primes == 2
            && to_bytes(e).is_some_and(|e| *e == EXPONENT_65537);
        if is_offered && offloads(Class::Rsa) {
            generate_in_tee(rsa, bits as u16)?;
            return Ok(1);
        }
        // OpenSSL's own generator is reached only through a key that has its method.
        let local = Owned::new(RSA_new(), RSA_free)?;
        check(RSA_set_method(local.get(), RSA_PKCS1_OpenSSL()))?;
        if RSA_generate_multi_prime_key(local.get(), bits, primes, e, progress) <= 0 {
            return Ok(0);
        }
        copy_numbers(rsa, local.get())?;
        Ok(1)
    })
}

unsafe fn generate_in_tee(rsa: *mut RSA, bits: u16) -> Result<()> {
    let key = generate_rsa(bits)?;
    let Some(KeyParts::Rsa {
        n,
        e,
        d,
        crt: Some(crt),
    }) = key.parts()
    else {
        return Err(Error::new(
            ErrorKind::Protocol,
            "the TEE made an incomplete RSA key",
        ));
    };
    let numbers = [n, e, d, crt.p, crt.q, crt.dp, crt.dq, crt.qinv];
    // SAFETY: the caller passes a live key that is its alone.
    unsafe { set_numbers(rsa, numbers.map(from_bytes)) }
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
        let duplicate = |number| Owned::new(BN_dup(number), BN_clear_free);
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
