//! RSA key generation.
//!
//! Every candidate is drawn afresh, so the time spent on rejected ones says nothing about the
//! primes that are kept.

use crypto_bigint::{NonZero, U2048, U4096, Uint};

use super::Key;
use crate::field::carry::MultiplyAdd;
use crate::limbs::{self, MAX_BITS, MAX_BYTES, Number};
use crate::montgomery::Modulus;
use crate::{Error, Random, Result};

const MIN_BITS: usize = 256;
/// A sound generator needs about 0.35 candidates a bit, so only a stuck one gets this far.
const CANDIDATES_PER_BIT: usize = 200;
static SMALL_PRIMES: [u16; 1024] = first_odd_primes();

/// The components of a new key, each padded with zero limbs.
#[repr(C)]
pub struct KeyPair {
    pub n: [u32; MAX_BITS / 32],
    pub d: [u32; MAX_BITS / 32],
    pub p: [u32; MAX_BITS / 64],
    pub q: [u32; MAX_BITS / 64],
    pub dp: [u32; MAX_BITS / 64],
    pub dq: [u32; MAX_BITS / 64],
    pub q_inverse: [u32; MAX_BITS / 64],
}

impl KeyPair {
    /// Room for [`generate`] to fill.
    pub const EMPTY: Self = Self {
        n: [0; MAX_BITS / 32],
        d: [0; MAX_BITS / 32],
        p: [0; MAX_BITS / 64],
        q: [0; MAX_BITS / 64],
        dp: [0; MAX_BITS / 64],
        dq: [0; MAX_BITS / 64],
        q_inverse: [0; MAX_BITS / 64],
    };

    /// The key that these components make with the exponent they were generated for.
    pub fn key<'a>(&'a self, e: &'a [u32]) -> Key<'a> {
        let Self {
            n,
            d,
            p,
            q,
            dp,
            dq,
            q_inverse,
        } = self;
        Key {
            n,
            e,
            d,
            p,
            q,
            dp,
            dq,
            q_inverse,
        }
    }
}

/// Generates a key of exactly `bits` bits, and checks it with one signature.
pub fn generate(pair: &mut KeyPair, bits: usize, e: &[u32], random: Random) -> Result<()> {
    let exponent = Number::from_limbs(e)?;
    let ordinary = exponent.bit(0) && (2..bits / 2).contains(&exponent.public_bits());
    if !ordinary || !(MIN_BITS..=MAX_BITS).contains(&bits) {
        return Err(Error::Unsupported);
    }
    find_prime(&mut pair.p, &mut pair.dp, bits.div_ceil(2), e, random)?;
    find_prime(&mut pair.q, &mut pair.dq, bits / 2, e, random)?;
    complete(pair, e).ok_or(Error::Fault)?;

    let mut block = [0x5a; MAX_BYTES];
    block[0] = 0;
    pair.key(e)
        .apply_private(&mut block[..bits.div_ceil(8)], random)
}

/// Finds a prime modulo whose predecessor `e` has an inverse, and that inverse.
#[inline(never)]
fn find_prime(
    prime: &mut [u32],
    inverse: &mut [u32],
    bits: usize,
    e: &[u32],
    random: Random,
) -> Result<()> {
    for _ in 0..CANDIDATES_PER_BIT * bits {
        let mut candidate = Number::random(bits, random)?;
        // The top bits fix the length of the modulus; the low ones suit `is_probable_prime`.
        for index in [bits - 1, bits - 2, 1, 0] {
            candidate.set_bit(index);
        }
        let limbs = &candidate.limbs()[..bits.div_ceil(32)];
        if SMALL_PRIMES
            .iter()
            .any(|&small| divides(small.into(), limbs))
            || !is_probable_prime(&candidate, random)?
        {
            continue;
        }
        if invert(inverse, e, candidate.decremented().limbs()).is_some() {
            prime.copy_from_slice(&candidate.limbs()[..prime.len()]);
            return Ok(());
        }
    }
    Err(Error::Fault)
}

/// Hensel's division, because the time of a divide instruction depends on its operands.
fn divides(odd: u32, limbs: &[u32]) -> bool {
    let inverse = limbs::invert_limb(odd).wrapping_neg();
    let remainder = limbs.iter().fold(0, |carry: u32, &limb| {
        let quotient = limb.wrapping_add(carry).wrapping_mul(inverse);
        quotient.multiply_add(odd, limb, carry).1
    });
    // The remainder is at most `odd + 1`.
    remainder.wrapping_mul(remainder ^ odd) == 0
}

/// Miller and Rabin's test. For a candidate that is 3 modulo 4 a round is a single power.
#[inline(never)]
fn is_probable_prime(candidate: &Number, random: Random) -> Result<bool> {
    let mut modulus = Modulus::new(candidate)?;
    let bits = modulus.bits();
    // No fewer than FIPS 186-5, appendix C.1, gives for an error below 2^-128.
    let rounds = match bits {
        1024.. => 8,
        512.. => 16,
        _ => 64,
    };
    let (one, minus_one) = (Number::power_of_two(0), candidate.decremented());
    for _ in 0..rounds {
        let base = modulus.residue(&Number::random(bits, random)?, bits);
        let power = modulus.secret_power(&base, &candidate.halved());
        let power = modulus.retrieve(&power);
        if u8::from(power.equals(&one)) + u8::from(power.equals(&minus_one)) == 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Derives the remaining components from the primes.
#[inline(never)]
fn complete(pair: &mut KeyPair, e: &[u32]) -> Option<()> {
    let (p, q): (U2048, U2048) = (read(&pair.p), read(&pair.q));
    write::<{ U4096::LIMBS }>(&mut pair.n, &p.concatenating_mul(&q));
    let totient: U4096 = p.wrapping_sub(&Uint::ONE).lcm(&q.wrapping_sub(&Uint::ONE));
    let d = read(e).invert_mod(&NonZero::new(totient).into_option()?);
    write(&mut pair.d, &d.into_option()?);
    invert(&mut pair.q_inverse, &pair.q, &pair.p)
}

/// `1 / x` modulo a number of up to half the largest key size.
#[inline(never)]
fn invert(inverse: &mut [u32], x: &[u32], modulus: &[u32]) -> Option<()> {
    let modulus = NonZero::<U2048>::new(read(modulus)).into_option()?;
    write(inverse, &read(x).invert_mod(&modulus).into_option()?);
    Some(())
}

fn read<const LIMBS: usize>(limbs: &[u32]) -> Uint<LIMBS> {
    let mut bytes = [0; MAX_BYTES];
    for (chunk, limb) in bytes.as_chunks_mut().0.iter_mut().zip(limbs) {
        *chunk = limb.to_le_bytes();
    }
    Uint::from_le_slice(&bytes[..Uint::<LIMBS>::BYTES])
}

fn write<const LIMBS: usize>(limbs: &mut [u32], value: &Uint<LIMBS>) {
    for (limb, chunk) in limbs.iter_mut().zip(value.to_le_bytes().as_chunks().0) {
        *limb = u32::from_le_bytes(*chunk);
    }
}

const fn first_odd_primes<const COUNT: usize>() -> [u16; COUNT] {
    let mut primes = [3; COUNT];
    let (mut found, mut candidate) = (1, 5);
    while found < COUNT {
        let mut i = 0;
        while primes[i] * primes[i] < candidate && candidate % primes[i] != 0 {
            i += 1;
        }
        if candidate % primes[i] != 0 {
            primes[found] = candidate;
            found += 1;
        }
        candidate += 2;
    }
    primes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(value: u128) -> Number {
        Number::from_be_bytes(&value.to_be_bytes())
    }

    #[test]
    fn small_primes_run_from_3_to_8167() {
        assert_eq!(SMALL_PRIMES[..6], [3, 5, 7, 11, 13, 17]);
        assert_eq!(SMALL_PRIMES[1023], 8167);
    }

    #[test]
    fn divisibility_agrees_with_the_remainder() {
        let mut rng = fastrand::Rng::with_seed(1);
        for small in SMALL_PRIMES.map(u128::from) {
            let multiple = rng.u128(..) / small * small;
            for x in [0, 1, small, multiple, multiple + 1, multiple - 1, u128::MAX] {
                assert_eq!(
                    divides(small as u32, &number(x).0[0]),
                    x % small == 0,
                    "{x}"
                );
            }
        }
    }

    #[test]
    fn pseudoprimes_are_told_from_primes() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut test = |x| {
            is_probable_prime(&number(x), &mut |bytes| {
                rng.fill(bytes);
                Ok(())
            })
        };
        assert_eq!(test((1 << 127) - 1), Ok(true));
        assert_eq!(test((1 << 89) - 1), Ok(true));
        // Strong pseudoprimes to base 2, to bases up to 7, and to bases up to 23.
        for composite in [(1 << 67) - 1, 3_215_031_751, 3_825_123_056_546_413_051] {
            assert_eq!(test(composite), Ok(false));
        }
    }
}
