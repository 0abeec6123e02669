//! The RSA permutation, for moduli of up to 4096 bits. Padding stays with OP-TEE.
//!
//! Key components are 32-bit limbs, least significant first. The lengths of the modulus and of
//! its primes are public.

mod generate;

pub use generate::{KeyPair, generate};

use crate::limbs::{self, MAX_BYTES, Number};
use crate::montgomery::{Modulus, Residue};
use crate::{Error, Random, Result};

/// A key, borrowed. Absent components are empty or zero.
#[derive(Clone, Copy, Default)]
pub struct Key<'a> {
    pub n: &'a [u32],
    pub e: &'a [u32],
    pub d: &'a [u32],
    pub p: &'a [u32],
    pub q: &'a [u32],
    pub dp: &'a [u32],
    pub dq: &'a [u32],
    pub q_inverse: &'a [u32],
}

impl Key<'_> {
    /// Raises the big-endian `block` to the public exponent, in place.
    #[inline(never)]
    pub fn apply_public(&self, block: &mut [u8]) -> Result<()> {
        let (n, e) = (Number::from_limbs(self.n)?, Number::from_limbs(self.e)?);
        let mut modulus = Modulus::new(&n)?;
        let input = modulus.residue(&read_block(block, &n)?, modulus.bits());
        let output = modulus.public_power(&input, &e);
        modulus.retrieve(&output).write_be_bytes(block);
        Ok(())
    }

    /// Raises the big-endian `block` to the private exponent, in place.
    ///
    /// The input is blinded, and the result is checked before it is released.
    #[inline(never)]
    pub fn apply_private(&self, block: &mut [u8], random: Random) -> Result<()> {
        let (n, e) = (Number::from_limbs(self.n)?, Number::from_limbs(self.e)?);
        if !e.bit(0) {
            return Err(Error::Unsupported);
        }
        let mut modulus = Modulus::new(&n)?;
        let bits = modulus.bits();
        let input = read_block(block, &n)?;

        // m^d = (m r^e)^(d-1) * m r^(e-1), which blinds without the cost of inverting r.
        let mut blinded = modulus.residue(&Number::random(bits, random)?, bits);
        let mut unblinder = modulus.public_power(&blinded, &e.decremented());
        let message = modulus.residue(&input, bits);
        modulus.multiply(&mut unblinder, &message);
        modulus.multiply(&mut blinded, &unblinder);

        let crt = [self.p, self.q, self.dp, self.dq, self.q_inverse];
        let has_primes = !crt.into_iter().any(limbs::is_zero);
        let mut result = match has_primes {
            true => self.power_by_primes(&mut modulus, &blinded)?,
            false => modulus.secret_power(&blinded, &exponent_less_one(self.d, &n)?),
        };
        modulus.multiply(&mut result, &unblinder);
        let output = modulus.retrieve(&result);

        // A result that is wrong modulo one prime only would give the other away.
        let released = modulus.residue(&output, bits);
        let recovered = modulus.public_power(&released, &e);
        if !modulus.retrieve(&recovered).equals(&input) {
            return Err(Error::Fault);
        }
        output.write_be_bytes(block);
        Ok(())
    }

    /// `base^(d-1)` by the Chinese remainder theorem, with Garner's recombination.
    #[inline(never)]
    fn power_by_primes(&self, modulus: &mut Modulus, base: &Residue) -> Result<Residue> {
        let (p, q) = (Number::from_limbs(self.p)?, Number::from_limbs(self.q)?);
        let (base, bits, q_bits) = (modulus.retrieve(base), modulus.bits(), q.public_bits());

        let mut prime = Modulus::new(&q)?;
        let reduced = prime.residue(&base, bits);
        let power = prime.secret_power(&reduced, &exponent_less_one(self.dq, &q)?);
        let low = prime.retrieve(&power);

        prime = Modulus::new(&p)?;
        let reduced = prime.residue(&base, bits);
        let mut high = prime.secret_power(&reduced, &exponent_less_one(self.dp, &p)?);
        let term = prime.residue(&low, q_bits);
        prime.subtract(&mut high, &term);
        let term = prime.residue(&below(self.q_inverse, &p)?, prime.bits());
        prime.multiply(&mut high, &term);

        let mut result = modulus.residue(&prime.retrieve(&high), prime.bits());
        let term = modulus.residue(&q, q_bits);
        modulus.multiply(&mut result, &term);
        let term = modulus.residue(&low, q_bits);
        modulus.add(&mut result, &term);
        Ok(result)
    }
}

/// Reads a block that is as long as the modulus, and below it.
fn read_block(block: &[u8], n: &Number) -> Result<Number> {
    let number = Number::from_be_bytes(block);
    let fits = (n.public_bits().div_ceil(8)..=MAX_BYTES).contains(&block.len());
    (fits && number.is_below(n))
        .then_some(number)
        .ok_or(Error::Rejected)
}

/// Reads a component that every ordinary key keeps between zero and `bound`.
fn below(limbs: &[u32], bound: &Number) -> Result<Number> {
    let number = Number::from_limbs(limbs)?;
    let ordinary = number.is_below(bound) && !limbs::is_zero(limbs);
    ordinary.then_some(number).ok_or(Error::Unsupported)
}

fn exponent_less_one(limbs: &[u32], bound: &Number) -> Result<Number> {
    Ok(below(limbs, bound)?.decremented())
}
