//! Multiplication of a point by a secret scalar, from a table of its odd multiples.
//!
//! The scalar is made odd, by negating it if need be, and written in 52 odd digits from -31 to 31.
//! None is zero, so no term is the identity. With `R` rows, row `r` holds the multiples for digit
//! `52 r / R`, and serves the digits above it too, with doublings between the passes.

use crate::field::{Element, Prime, Words};
use crate::limbs::{self, Block};
use crate::order::{Order, blocks};

pub const ENTRIES: usize = 1 << (DIGIT_BITS - 1);
const DIGIT_BITS: usize = 5;
const DIGITS: usize = 52;

/// The multiples from 1 to 31 of a point that takes `BLOCKS` blocks, for [`limbs::select`].
#[repr(align(8))]
pub struct Row<const BLOCKS: usize>(pub [[Block; ENTRIES]; BLOCKS]);

/// A secret digit.
#[derive(Clone, Copy)]
pub struct Digit {
    index: u32,
    /// 0 or 1.
    pub is_negative: u32,
}

pub trait Point<const BLOCKS: usize> {
    fn start(row: &Row<BLOCKS>, digit: Digit) -> Self;
    fn add(&mut self, row: &Row<BLOCKS>, digit: Digit);
    fn double(&mut self);
}

/// `scalar`, which is below the order, times the point of `rows`.
#[inline(never)]
pub fn multiply<P: Point<BLOCKS>, const BLOCKS: usize, const ROWS: usize>(
    rows: &[Row<BLOCKS>; ROWS],
    scalar: &Words,
    order: &Order,
) -> P {
    const { assert!(DIGITS.is_multiple_of(ROWS)) };
    let (passes, is_even) = (DIGITS / ROWS, !scalar.0[0] & 1);
    let mut odd = *scalar;
    odd.replace_if(&order.n.minus(scalar).0, is_even);
    let digit = |place: usize| {
        // Each bit but the lowest stands for 1 or -1 in the place below, and bit 260 is set.
        let top = if place == DIGITS - 1 { ENTRIES } else { 0 };
        let bits = odd.bits_from(DIGIT_BITS * place + 1) | top as u32;
        let is_negative = !bits >> (DIGIT_BITS - 1) & 1;
        Digit {
            index: (bits ^ is_negative.wrapping_neg()) % ENTRIES as u32,
            is_negative: is_negative ^ is_even,
        }
    };

    let mut sum = P::start(&rows[ROWS - 1], digit(DIGITS - 1));
    // The lowest digit comes last, which P-256's addition relies on.
    for step in (0..DIGITS - 1).rev() {
        let (pass, row) = (step / ROWS, step % ROWS);
        if row == ROWS - 1 {
            (0..DIGIT_BITS).for_each(|_| sum.double());
        }
        sum.add(&rows[row], digit(row * passes + pass));
    }
    sum
}

/// The coordinates of the multiple for a digit, but for its sign.
#[inline(always)]
pub fn select<P: Prime, const BLOCKS: usize, const COORDINATES: usize>(
    row: &Row<BLOCKS>,
    digit: Digit,
) -> [Element<P>; COORDINATES] {
    let mut entry = [Element::ZERO; COORDINATES];
    for (coordinate, table) in entry.iter_mut().zip(row.0.chunks(2)) {
        limbs::select(coordinate.0.0.as_chunks_mut().0, table, digit.index);
    }
    entry
}

pub fn store<const BLOCKS: usize>(row: &mut Row<BLOCKS>, index: usize, coordinates: &[Words]) {
    for (table, coordinate) in row.0.chunks_mut(2).zip(coordinates) {
        limbs::store(table, index, blocks(coordinate));
    }
}
