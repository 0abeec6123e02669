//! ECDSA and ECDH on the NIST curves.
//!
//! For P-384 and P-521, RustCrypto's crates supply the constants, the scalars, inversion and the test
//! that a point is on its curve. Multiplying a point is done here, because their field arithmetic
//! compiles to four times the instructions on a 32-bit core. Numbers are big-endian and as wide
//! as the field.

mod jacobian;
mod nonce;
mod p256;
mod point;

use core::marker::PhantomData;

use primeorder::elliptic_curve::ops::Reduce;
use primeorder::elliptic_curve::point::AffineCoordinates;
use primeorder::{
    AffinePoint, Field, FieldBytes, PrimeCurveParams, PrimeField, Radix16Decomposition,
    Radix16Digits, Scalar,
};

use crate::limbs::{self, BLOCK_BITS};
use crate::{Error, Random, Result};
use point::{Element, Equation, Multiples, Point};

/// A scalar has this many radix-16 digits for each row of the table.
const DIGITS_PER_ROW: usize = 4;
/// Each draw fails with a chance below 2^-32, so only a stuck generator uses them up.
const MAX_DRAWS: usize = 8;

/// The operations of one curve. A pair is X then Y, or r then s.
pub trait Curve {
    /// Draws a private key and computes its public point.
    fn generate(&self, private: &mut [u8], public: &mut [u8], random: Random) -> Result<()>;
    /// Signs a digest of any length, with a nonce that depends on it, the key and `random`.
    fn sign(&self, private: &[u8], digest: &[u8], pair: &mut [u8], random: Random) -> Result<()>;
    /// Checks that a point is on the curve.
    fn validate(&self, public: &[u8]) -> Result<()>;
    /// Checks a signature.
    fn verify(&self, public: &[u8], digest: &[u8], pair: &[u8]) -> Result<()>;
    /// Computes the X coordinate of the shared point. The peer must be on the curve.
    fn agree(&self, private: &[u8], peer: &[u8], secret: &mut [u8]) -> Result<()>;
}

/// All the curves, with their tables.
pub struct Curves {
    p384: Comb<p384::NistP384, 3, 25>,
    p521: Comb<p521::NistP521, 5, 34>,
}

impl Curves {
    /// Tables to [`fill`](Self::fill) in place: they are too large to pass through a stack.
    pub const EMPTY: Self = Self {
        p384: Comb::EMPTY,
        p521: Comb::EMPTY,
    };

    /// Computes the tables.
    pub fn fill(&mut self) {
        self.p384.fill();
        self.p521.fill();
    }

    /// The curve whose numbers are `width` bytes wide.
    pub fn of_width(&self, width: usize) -> Result<&dyn Curve> {
        match width {
            32 => Ok(&p256::P256),
            48 => Ok(&self.p384),
            66 => Ok(&self.p521),
            _ => Err(Error::Unsupported),
        }
    }
}

/// Lends `operation` the curve whose numbers are `width` bytes wide, for a caller that has no room
/// for [`Curves`]. P-384 and P-521 then sign several times slower.
pub fn without_tables<T>(
    width: usize,
    operation: impl FnOnce(&dyn Curve) -> Result<T>,
) -> Result<T> {
    match width {
        32 => operation(&p256::P256),
        48 => operation(&Comb::<p384::NistP384, 3, 0>::filled()),
        66 => operation(&Comb::<p521::NistP521, 5, 0>::filled()),
        _ => Err(Error::Unsupported),
    }
}

/// A curve whose coordinates take `N` blocks. `ROWS` is half its width in bytes plus one, or zero.
struct Comb<C, const N: usize, const ROWS: usize> {
    equation: Equation<N>,
    /// Row `i` holds the small multiples of `2^(16 i) G`.
    rows: [Multiples<N>; ROWS],
    curve: PhantomData<C>,
}

impl<C: PrimeCurveParams, const N: usize, const ROWS: usize> Comb<C, N, ROWS> {
    const EMPTY: Self = Self {
        equation: Equation::EMPTY,
        rows: [Multiples::EMPTY; ROWS],
        curve: PhantomData,
    };
    /// A signed digit for each half byte, and one for the last carry.
    const DIGITS: usize = 2 * size_of::<FieldBytes<C>>() + 1;

    fn filled() -> Self {
        let mut curve = Self::EMPTY;
        curve.fill();
        curve
    }

    #[inline(never)]
    fn fill(&mut self) {
        const { assert!(ROWS == 0 || ROWS == Self::DIGITS.div_ceil(DIGITS_PER_ROW)) };
        let mut p = element::<N>(&(-C::FieldElement::ONE).to_repr());
        p[0][0] += 1;
        let b = (0..N * BLOCK_BITS).fold(C::EQUATION_B, |b, _| b.double());
        self.equation = Equation::new(p, element(&b.to_repr()));

        let mut base = projective(&AffinePoint::<C>::GENERATOR);
        for row in &mut self.rows {
            row.fill(&self.equation, &base);
            self.equation
                .times_power_of_two(&mut base, 4 * DIGITS_PER_ROW);
        }
    }

    #[inline(never)]
    fn times_generator(&self, scalar: &Scalar<C>) -> Point<N> {
        if ROWS == 0 {
            return self.times(&AffinePoint::<C>::GENERATOR, scalar);
        }
        let digits = Radix16Decomposition::<Radix16Digits<C>>::new(scalar);
        let mut sum = Equation::IDENTITY;
        for column in (0..DIGITS_PER_ROW).rev() {
            let positions = (column..Self::DIGITS).step_by(DIGITS_PER_ROW);
            for (row, position) in self.rows.iter().zip(positions) {
                row.add_to(&self.equation, &mut sum, digits[position]);
            }
            if column > 0 {
                self.equation.times_power_of_two(&mut sum, 4);
            }
        }
        sum
    }

    #[inline(never)]
    fn times(&self, point: &AffinePoint<C>, scalar: &Scalar<C>) -> Point<N> {
        let digits = Radix16Decomposition::<Radix16Digits<C>>::new(scalar);
        let (mut multiples, mut sum) = (Multiples::EMPTY, Equation::IDENTITY);
        multiples.fill(&self.equation, &projective(point));
        for position in (0..Self::DIGITS).rev() {
            multiples.add_to(&self.equation, &mut sum, digits[position]);
            if position > 0 {
                self.equation.times_power_of_two(&mut sum, 4);
            }
        }
        sum
    }

    /// Fails for the identity, and for a result that a fault has taken off the curve.
    #[inline(never)]
    fn affine(point: &Point<N>) -> Result<AffinePoint<C>> {
        let coordinate = |index: usize| {
            let mut bytes = FieldBytes::<C>::default();
            limbs::write_be_bytes(&point[index], &mut bytes);
            C::FieldElement::from_repr(bytes)
                .into_option()
                .ok_or(Error::Fault)
        };
        let inverse = coordinate(2)?.invert().into_option().ok_or(Error::Fault)?;
        let (x, y) = (coordinate(0)? * inverse, coordinate(1)? * inverse);
        AffinePoint::from_coordinates(&x.to_repr(), &y.to_repr())
            .into_option()
            .ok_or(Error::Fault)
    }
}

impl<C: PrimeCurveParams, const N: usize, const ROWS: usize> Curve for Comb<C, N, ROWS> {
    fn generate(&self, private: &mut [u8], public: &mut [u8], random: Random) -> Result<()> {
        let scalar = random_scalar::<C>(random)?;
        let point = Self::affine(&self.times_generator(&scalar))?;
        private.copy_from_slice(&scalar.to_repr());
        write_pair(public, &point.x(), &point.y());
        Ok(())
    }

    fn sign(&self, private: &[u8], digest: &[u8], pair: &mut [u8], random: Random) -> Result<()> {
        let d = nonzero_scalar::<C>(private).ok_or(Error::Unsupported)?;
        let k = random_scalar::<C>(&mut |drawn| {
            random(drawn).map(|()| nonce::hedge(drawn, private, digest))
        })?;
        let blind = random_scalar::<C>(random)?;
        let r = Scalar::<C>::reduce(&Self::affine(&self.times_generator(&k))?.x());
        // s = (z + r d) / k, with both halves of the fraction blinded.
        let inverse = (k * blind).invert().into_option().ok_or(Error::Fault)?;
        let s = inverse * (blind * digest_scalar::<C>(digest) + blind * d * r);
        if (r.is_zero() | s.is_zero()).into() {
            return Err(Error::Fault);
        }
        write_pair(pair, &r.to_repr(), &s.to_repr());
        Ok(())
    }

    fn validate(&self, public: &[u8]) -> Result<()> {
        read_point::<C>(public).map(drop)
    }

    fn verify(&self, public: &[u8], digest: &[u8], pair: &[u8]) -> Result<()> {
        let (r, s) = pair.split_at(pair.len() / 2);
        let r = nonzero_scalar::<C>(r).ok_or(Error::Rejected)?;
        let s = nonzero_scalar::<C>(s).ok_or(Error::Rejected)?;
        let inverse = s.invert().into_option().ok_or(Error::Rejected)?;
        let first = self.times_generator(&(digest_scalar::<C>(digest) * inverse));
        let second = self.times(&read_point(public)?, &(r * inverse));
        let sum = Self::affine(&self.equation.add(&first, &second));
        let valid = sum.is_ok_and(|sum| Scalar::<C>::reduce(&sum.x()) == r);
        valid.then_some(()).ok_or(Error::Rejected)
    }

    fn agree(&self, private: &[u8], peer: &[u8], secret: &mut [u8]) -> Result<()> {
        let peer = read_point::<C>(peer)?;
        let d = nonzero_scalar::<C>(private).ok_or(Error::Unsupported)?;
        secret.copy_from_slice(&Self::affine(&self.times(&peer, &d))?.x());
        Ok(())
    }
}

fn element<const N: usize>(bytes: &[u8]) -> Element<N> {
    let mut element = [[0; 4]; N];
    limbs::read_be_bytes(&mut element, bytes);
    element
}

fn projective<C: PrimeCurveParams, const N: usize>(point: &AffinePoint<C>) -> Point<N> {
    [element(&point.x()), element(&point.y()), Equation::ONE]
}

/// The high bits of the first byte that the group order leaves unused: seven for P-521.
fn spare_bits<C: PrimeCurveParams>() -> u32 {
    Scalar::<C>::NUM_BITS.wrapping_neg() % 8
}

fn nonzero_scalar<C: PrimeCurveParams>(bytes: &[u8]) -> Option<Scalar<C>> {
    let scalar = Scalar::<C>::from_repr(bytes.try_into().ok()?).into_option()?;
    bool::from(!scalar.is_zero()).then_some(scalar)
}

fn random_scalar<C: PrimeCurveParams>(random: Random) -> Result<Scalar<C>> {
    let mut bytes = FieldBytes::<C>::default();
    for _ in 0..MAX_DRAWS {
        random(&mut bytes)?;
        bytes[0] &= 0xff >> spare_bits::<C>();
        if let Some(scalar) = nonzero_scalar::<C>(&bytes) {
            return Ok(scalar);
        }
    }
    Err(Error::Fault)
}

/// The leftmost bits of a digest, as many as the group order has.
fn digest_scalar<C: PrimeCurveParams>(digest: &[u8]) -> Scalar<C> {
    let mut bytes = FieldBytes::<C>::default();
    let width = bytes.len();
    let shift = if digest.len() < width {
        0
    } else {
        spare_bits::<C>()
    };
    let mut previous = 0;
    for (slot, &byte) in bytes[width.saturating_sub(digest.len())..]
        .iter_mut()
        .zip(digest)
    {
        *slot = (u16::from_be_bytes([previous, byte]) >> shift) as u8;
        previous = byte;
    }
    Scalar::<C>::reduce(&bytes)
}

fn read_point<C: PrimeCurveParams>(pair: &[u8]) -> Result<AffinePoint<C>> {
    let (x, y) = pair.split_at(pair.len() / 2);
    let (Ok(x), Ok(y)) = (x.try_into(), y.try_into()) else {
        return Err(Error::Rejected);
    };
    let point = AffinePoint::<C>::from_coordinates(x, y).into_option();
    point.ok_or(Error::Rejected)
}

fn write_pair(pair: &mut [u8], first: &[u8], second: &[u8]) {
    let (left, right) = pair.split_at_mut(first.len());
    left.copy_from_slice(first);
    right.copy_from_slice(second);
}
