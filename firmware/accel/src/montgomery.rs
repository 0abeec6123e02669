//! Arithmetic modulo an odd number whose length is public.
//!
//! A residue is `x * R mod n`, fully reduced, where `R` is 2 to the width of `n` in whole blocks.

use crate::limbs::{self, BLOCK_BITS, Block, MAX_BLOCKS, Number};
use crate::{Error, Result};

/// Wider windows lose more to the table scan than they save in multiplications.
const WINDOW_BITS: usize = 4;

#[derive(Clone)]
pub struct Residue(Number);

/// The reductions, on numbers exactly as long as `n`.
#[derive(Clone, Copy)]
pub struct Ring<'a> {
    pub n: &'a [Block],
    /// `-1 / n` modulo 2^32.
    pub inverse: u32,
}

/// A modulus whose length is known only at run time, with room to work in.
pub struct Modulus<'a> {
    ring: Ring<'a>,
    bits: usize,
    blocks: usize,
    r_squared: Residue,
    product: [Block; 2 * MAX_BLOCKS],
}

impl Ring<'_> {
    pub fn inverse_for(n: &[Block]) -> u32 {
        limbs::invert_limb(n[0][0]).wrapping_neg()
    }

    /// `result = product / R mod n`, for a product below `n * R`.
    #[inline(always)]
    pub fn reduce(self, result: &mut [Block], product: &mut [Block]) {
        let blocks = self.n.len();
        let overflow = limbs::cancel_low_half(product, self.n, self.inverse);
        self.reduce_once(result, &product[blocks..2 * blocks], overflow);
    }

    /// Reduces `x + overflow * R`, which is below `2n`.
    #[inline(always)]
    pub fn reduce_once(self, result: &mut [Block], x: &[Block], overflow: u32) {
        let borrow = limbs::subtract(result, x, self.n);
        limbs::add_if(result, self.n, borrow - overflow);
    }

    #[inline(always)]
    pub fn subtract(self, result: &mut [Block], a: &[Block], b: &[Block]) {
        let borrow = limbs::subtract(result, a, b);
        limbs::add_if(result, self.n, borrow);
    }
}

impl<'a> Modulus<'a> {
    pub fn new(n: &'a Number) -> Result<Self> {
        let bits = n.public_bits();
        if bits < 2 || !n.bit(0) {
            return Err(Error::Unsupported);
        }
        let blocks = bits.div_ceil(BLOCK_BITS);
        let mut modulus = Self {
            ring: Ring {
                n: &n.0[..blocks],
                inverse: Ring::inverse_for(&n.0),
            },
            bits,
            blocks,
            r_squared: Residue(Number::ZERO),
            product: [[0; 4]; 2 * MAX_BLOCKS],
        };

        // Double up to the residue of 2^blocks, then square that to the residue of R.
        let mut power = Residue(Number::power_of_two(bits - 1));
        for _ in bits - 1..blocks * BLOCK_BITS + blocks {
            let addend = power.clone();
            modulus.add(&mut power, &addend);
        }
        for _ in 0..BLOCK_BITS.ilog2() {
            modulus.square(&mut power);
        }
        modulus.r_squared = power;
        Ok(modulus)
    }

    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The residue of `x`, which is known to be below `2^bits` but may exceed the modulus.
    pub fn residue(&mut self, x: &Number, bits: usize) -> Residue {
        let r_squared = self.r_squared.clone();
        let mut sum = Residue(Number::ZERO);
        let digits = x.0[..bits.div_ceil(BLOCK_BITS)].chunks(self.blocks);
        for (index, digit) in digits.rev().enumerate() {
            if index > 0 {
                self.multiply(&mut sum, &r_squared);
            }
            // One factor of a product may be unreduced, as long as it is below R.
            let mut term = Residue(Number::ZERO);
            term.0.0[..digit.len()].copy_from_slice(digit);
            self.multiply(&mut term, &r_squared);
            self.add(&mut sum, &term);
        }
        sum
    }

    /// The number below the modulus that `x` stands for.
    pub fn retrieve(&mut self, x: &Residue) -> Number {
        let mut number = Residue(Number::ZERO);
        self.product[..self.blocks].copy_from_slice(&x.0.0[..self.blocks]);
        self.product[self.blocks..2 * self.blocks].fill([0; 4]);
        self.reduce_product(&mut number);
        number.0
    }

    pub fn add(&mut self, a: &mut Residue, b: &Residue) {
        let sum = &mut self.product[..self.blocks];
        let overflow = limbs::add(sum, &a.0.0, &b.0.0);
        self.ring.reduce_once(&mut a.0.0, sum, overflow);
    }

    pub fn subtract(&self, a: &mut Residue, b: &Residue) {
        let minuend = a.0.clone();
        self.ring
            .subtract(&mut a.0.0[..self.blocks], &minuend.0, &b.0.0);
    }

    pub fn multiply(&mut self, a: &mut Residue, b: &Residue) {
        limbs::multiply(
            &mut self.product,
            &a.0.0[..self.blocks],
            &b.0.0[..self.blocks],
        );
        self.reduce_product(a);
    }

    fn square(&mut self, a: &mut Residue) {
        limbs::square(&mut self.product, &a.0.0[..self.blocks]);
        self.reduce_product(a);
    }

    /// `base^exponent`, in a time that depends on the exponent but not on the base.
    pub fn public_power(&mut self, base: &Residue, exponent: &Number) -> Residue {
        let Some(top) = exponent.public_bits().checked_sub(1) else {
            return self.one();
        };
        let mut power = base.clone();
        for index in (0..top).rev() {
            self.square(&mut power);
            if exponent.bit(index) {
                self.multiply(&mut power, base);
            }
        }
        power
    }

    /// `base^exponent` for an exponent no longer than the modulus. Time and addresses depend on
    /// neither.
    #[inline(never)]
    pub fn secret_power(&mut self, base: &Residue, exponent: &Number) -> Residue {
        let mut table = [[[0; 4]; 1 << WINDOW_BITS]; MAX_BLOCKS];
        let table = &mut table[..self.blocks];
        let mut factor = self.one();
        let mut power = factor.clone();
        for index in 0..1 << WINDOW_BITS {
            if index > 0 {
                self.multiply(&mut factor, base);
            }
            limbs::store(table, index, &factor.0.0);
        }
        for position in (0..self.bits).step_by(WINDOW_BITS).rev() {
            for _ in 0..WINDOW_BITS {
                self.square(&mut power);
            }
            let window = exponent.limbs()[position / 32] >> (position % 32);
            limbs::select(&mut factor.0.0, table, window % (1 << WINDOW_BITS));
            self.multiply(&mut power, &factor);
        }
        power
    }

    fn one(&mut self) -> Residue {
        self.residue(&Number::power_of_two(0), 1)
    }

    #[inline(never)]
    fn reduce_product(&mut self, result: &mut Residue) {
        self.ring
            .reduce(&mut result.0.0[..self.blocks], &mut self.product);
    }
}
