//! The innermost loops, for 64-bit processors. `arm.rs` does the same on 32-bit Arm.
//!
//! Sums work on as many blocks as their shortest operand has. Carries are 0 or 1.

use core::array::from_fn;
use core::hint::black_box;
use core::mem::MaybeUninit;

use super::Block;
use crate::STACK_BYTES;
use crate::field::carry::{Carry, MultiplyAdd};

/// `product = a * b`, for factors of one length.
pub fn multiply(product: &mut [Block], a: &[Block], b: &[Block]) {
    product[..a.len()].fill([0; 4]);
    for (i, b) in b.iter().enumerate() {
        product[i + a.len()] = narrow(add_row(&mut product[i..], a, wide(b)));
    }
}

/// `product = a * a`, with each cross term computed once.
pub fn square(product: &mut [Block], a: &[Block]) {
    product[..a.len()].fill([0; 4]);
    for (i, block) in a.iter().enumerate() {
        product[i + a.len()] = narrow(add_row(&mut product[2 * i + 1..], &a[i + 1..], wide(block)));
    }
    let (mut shifted_out, mut carry) = (0, false);
    for (cross, block) in product.as_chunks_mut::<2>().0.iter_mut().zip(a) {
        let mut low = [[0; 4]];
        let high = add_row(&mut low, &[*block], wide(block));
        for (cross, term) in cross.iter_mut().zip([wide(&low[0]), high]) {
            let (value, sum) = (wide(cross), wide(cross) << 1 | shifted_out);
            let (sum, overflow) = sum.add_with_carry(term, carry);
            (*cross, shifted_out, carry) = (narrow(sum), value >> 127, overflow);
        }
    }
}

/// Adds the multiple of `n` that clears the low half of `product`, which is twice as long, and
/// returns the overflow. The low half is left undefined. `inverse` is `-1 / n` modulo 2^32.
pub fn cancel_low_half(product: &mut [Block], n: &[Block], inverse: u32) -> u32 {
    // Each of Newton's steps doubles the bits that are right.
    let inverse = (0..2).fold(u128::from(inverse), |x, _| {
        x.wrapping_mul(x.wrapping_mul(wide(&n[0])).wrapping_add(2))
    });
    let mut overflow = false;
    for i in 0..n.len() {
        let quotient = wide(&product[i]).wrapping_mul(inverse);
        let (carry, sum) = (
            add_row(&mut product[i..], n, quotient),
            &mut product[i + n.len()],
        );
        let (total, carry) = wide(sum).add_with_carry(carry, overflow);
        (*sum, overflow) = (narrow(total), carry);
    }
    overflow.into()
}

/// `sum = a + b`. Returns the carry.
pub fn add(sum: &mut [Block], a: &[Block], b: &[Block]) -> u32 {
    chain(sum, a, b, u128::add_with_carry)
}

/// `difference = a - b`. Returns the borrow.
pub fn subtract(difference: &mut [Block], a: &[Block], b: &[Block]) -> u32 {
    chain(difference, a, b, u128::sub_with_borrow)
}

/// `sum += a` if `condition` is 1, at the same cost if it is 0. Returns the carry.
pub fn add_if(sum: &mut [Block], a: &[Block], condition: u32) -> u32 {
    let mask = black_box(u128::from(condition).wrapping_neg());
    let mut carry = false;
    for (sum, a) in sum.iter_mut().zip(a) {
        let (total, overflow) = wide(sum).add_with_carry(wide(a) & mask, carry);
        (*sum, carry) = (narrow(total), overflow);
    }
    carry.into()
}

/// Copies the column with a secret `index`, reading all of the table.
pub fn select<const ENTRIES: usize>(entry: &mut [Block], table: &[[Block; ENTRIES]], index: u32) {
    // Hidden from the compiler, which could turn a mask that it understands into a branch.
    let chosen = black_box(1u32 << index);
    let masks: [u32; ENTRIES] = black_box(from_fn(|i| (chosen >> i & 1).wrapping_neg()));
    for (entry, row) in entry.iter_mut().zip(table) {
        *entry = row.iter().zip(&masks).fold([0; 4], |found, (block, mask)| {
            from_fn(|k| found[k] | (block[k] & mask))
        });
    }
}

/// Clears [`STACK_BYTES`] below the caller's frame, where an operation has left secrets.
#[inline(never)]
pub fn wipe_stack() {
    // A plain array would be cleared by a call of memset, which in OP-TEE may go byte by byte.
    let mut used = [MaybeUninit::<[u128; 8]>::uninit(); STACK_BYTES / 128];
    let zeroes = [black_box(0); 8];
    used.iter_mut().for_each(|part| _ = part.write(zeroes));
    black_box(&mut used);
}

/// `sum += a * b`. Returns the block that overflows.
#[inline(always)]
fn add_row(sum: &mut [Block], a: &[Block], b: u128) -> u128 {
    let (b, mut carry) = ([b as u64, (b >> 64) as u64], [0; 2]);
    for (sum, a) in sum.iter_mut().zip(a) {
        for (sum, a) in sum.as_chunks_mut().0.iter_mut().zip(a.as_chunks().0) {
            let (mut limb, a) = (pair(sum), pair(a));
            (limb, carry[0]) = a.multiply_add(b[0], limb, carry[0]);
            (carry[0], carry[1]) = a.multiply_add(b[1], carry[0], carry[1]);
            *sum = [limb as u32, (limb >> 32) as u32];
        }
    }
    u128::from(carry[0]) | u128::from(carry[1]) << 64
}

#[inline(always)]
fn pair(&[low, high]: &[u32; 2]) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

fn chain(
    result: &mut [Block],
    a: &[Block],
    b: &[Block],
    step: impl Fn(u128, u128, bool) -> (u128, bool),
) -> u32 {
    let mut carry = false;
    for ((result, a), b) in result.iter_mut().zip(a).zip(b) {
        let (value, overflow) = step(wide(a), wide(b), carry);
        (*result, carry) = (narrow(value), overflow);
    }
    carry.into()
}

#[inline(always)]
fn wide(block: &Block) -> u128 {
    let halves = block.as_chunks().0;
    u128::from(pair(&halves[0])) | u128::from(pair(&halves[1])) << 64
}

#[inline(always)]
fn narrow(value: u128) -> Block {
    from_fn(|i| (value >> (32 * i)) as u32)
}
