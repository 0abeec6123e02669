//! The fields of P-256 and Curve25519, in constant time.
//!
//! This module uses nothing else of the crate, so that `tests/field.rs` can take it to the board.

pub mod carry;
#[cfg_attr(target_arch = "arm", path = "arm.rs")]
#[cfg_attr(not(target_arch = "arm"), path = "portable.rs")]
mod functions;
mod inverse;
mod words;

use core::marker::PhantomData;

pub use functions::opaque;
pub use inverse::invert;
pub use words::Words;

/// A prime, and its arithmetic on `x R`, which stands for `x`.
pub trait Prime: Copy {
    const P: Words;
    const R: Words;
    const R_SQUARED: Words;

    fn add(a: &Words, b: &Words) -> Words;
    fn subtract(a: &Words, b: &Words) -> Words;
    /// `a b / R`.
    fn multiply(a: &Words, b: &Words) -> Words;
}

/// `R` is 2^256, and elements are below the prime.
#[derive(Clone, Copy)]
pub struct P256;

/// `R` is 1, and any 256 bits are an element.
#[derive(Clone, Copy)]
pub struct P25519;

#[derive(Clone, Copy)]
pub struct Element<P>(pub Words, PhantomData<P>);

macro_rules! arithmetic {
    ($($name:ident = $function:ident),*) => {$(
        #[inline(always)]
        fn $name(a: &Words, b: &Words) -> Words {
            functions::$function(a, b)
        }
    )*};
}

impl Prime for P256 {
    const P: Words =
        Words::from_hex("ffffffff00000001000000000000000000000000ffffffffffffffffffffffff");
    const R: Words =
        Words::from_hex("00000000fffffffeffffffffffffffffffffffff000000000000000000000001");
    const R_SQUARED: Words =
        Words::from_hex("00000004fffffffdfffffffffffffffefffffffbffffffff0000000000000003");

    arithmetic!(
        add = p256_add,
        subtract = p256_subtract,
        multiply = p256_multiply
    );
}

impl Prime for P25519 {
    const P: Words =
        Words::from_hex("7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed");
    const R: Words = Words::small(1);
    const R_SQUARED: Words = Words::small(1);

    arithmetic!(
        add = p25519_add,
        subtract = p25519_subtract,
        multiply = p25519_multiply
    );
}

impl<P: Prime> Element<P> {
    pub const ZERO: Self = Self::from_stored(Words::ZERO);
    pub const ONE: Self = Self::from_stored(P::R);

    /// From a number that is already multiplied by `R`.
    #[inline(always)]
    pub const fn from_stored(words: Words) -> Self {
        Self(words, PhantomData)
    }

    /// From any number of 256 bits.
    pub fn new(number: &Words) -> Self {
        Self::from_stored(P::multiply(number, &P::R_SQUARED))
    }

    /// The number below the prime that this stands for.
    pub fn number(&self) -> Words {
        let number = P::multiply(&self.0, &Words::small(1));
        number.reduced_once(&P::P).reduced_once(&P::P)
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        Self::from_stored(P::add(&self.0, &other.0))
    }

    #[inline(always)]
    pub fn minus(&self, other: &Self) -> Self {
        Self::from_stored(P::subtract(&self.0, &other.0))
    }

    #[inline(always)]
    pub fn times(&self, other: &Self) -> Self {
        Self::from_stored(P::multiply(&self.0, &other.0))
    }

    #[inline(always)]
    pub fn doubled(&self) -> Self {
        self.plus(self)
    }

    #[inline(always)]
    pub fn squared(&self) -> Self {
        self.times(self)
    }

    /// Zero gives zero.
    pub fn inverse(&self) -> Self {
        Self::new(&invert(&self.number(), &P::P))
    }

    /// Negates if `condition` is 1, at the same cost if it is 0.
    #[inline(always)]
    pub fn negate_if(&mut self, condition: u32) {
        let negated = Self::ZERO.minus(self);
        self.0.replace_if(&negated.0, condition);
    }
}
