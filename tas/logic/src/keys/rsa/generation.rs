//! Ordinary RSA keys, whose numbers go to the caller.

use core::num::NonZeroU32;

use crypto_bigint::{Limb, NonZero, U1024, U2048, U4096, Uint};
use crypto_primes::hazmat::SmallFactorsSieve;
use crypto_primes::{Flavor, is_prime};
use teasel_descriptor::{Fault, KeyType, PrivateKey, RsaCrt};
use zeroize::Zeroizing;

use crate::keys::blobs::is_blob;
use crate::keys::numbers::{narrow, trimmed, widen};
use crate::memory::zeroed;
use crate::platform::Platform;
use crate::slices::Checked;
use crate::{OwnedKey, Result};

const EXPONENT: u32 = 65537;

/// Generates a key of a checked size. The TA does it where the core would keep the numbers.
pub fn generate(platform: &impl Platform, bits: u16) -> Result<OwnedKey> {
    let key = platform.generate(KeyType::Rsa(bits))?;
    if !is_blob(&key.parts()?) {
        return Ok(key);
    }
    let prime = || match u32::from(bits) / 2 {
        bits @ ..=U1024::BITS => prime::<{ U1024::LIMBS }>(platform, bits),
        bits => prime::<{ U2048::LIMBS }>(platform, bits),
    };
    from_primes(&*prime()?, &*prime()?)
}

/// A prime of `bits`, a multiple of 8, that suits the exponent.
#[inline(never)]
fn prime<const LIMBS: usize>(platform: &impl Platform, bits: u32) -> Result<Zeroizing<U4096>> {
    let mut start = zeroed(bits as usize / 8)?;
    platform.random(&mut start);
    // So that the product of two has twice the bits.
    *start.at_mut(0)? |= 0xc0;
    let bits = NonZeroU32::new(bits).ok_or(Fault::Internal)?;
    let exponent = NonZero::<Limb>::new_unwrap(Limb::from_u32(EXPONENT));
    let suits = |candidate: &Uint<LIMBS>| {
        candidate.rem_limb(exponent) != Limb::ONE && is_prime(Flavor::Any, candidate)
    };
    let found = SmallFactorsSieve::new(*widen(&start)?, bits, false)
        .map_err(|_| Fault::Internal)?
        .find(suits);
    Ok(Zeroizing::new(found.ok_or(Fault::NoEntropy)?.resize()))
}

#[inline(never)]
fn from_primes(p: &U4096, q: &U4096) -> Result<OwnedKey> {
    let modulus = |number: U4096| NonZero::new(number).into_option().ok_or(Fault::Internal);
    let inverse = |number: &U4096, of: U4096| {
        let inverse = number.invert_mod(&modulus(of)?).into_option();
        narrow(&inverse.ok_or(Fault::Internal)?, U4096::BYTES)
    };
    let (p_order, q_order) = (p.wrapping_sub(&U4096::ONE), q.wrapping_sub(&U4096::ONE));
    let shared = modulus(p_order.gcd(&q_order))?;
    let order = p_order.wrapping_div(&shared).wrapping_mul(&q_order);
    let e = U4096::from_u32(EXPONENT);
    let bytes = |number: &U4096| narrow(number, U4096::BYTES);
    OwnedKey::new(&PrivateKey::Rsa {
        n: trimmed(&bytes(&p.wrapping_mul(q))?),
        e: trimmed(&EXPONENT.to_be_bytes()),
        d: trimmed(&inverse(&e, order)?),
        crt: Some(RsaCrt {
            p: trimmed(&bytes(p)?),
            q: trimmed(&bytes(q)?),
            dp: trimmed(&inverse(&e, p_order)?),
            dq: trimmed(&inverse(&e, q_order)?),
            qinv: trimmed(&inverse(q, *p)?),
        }),
    })
}
