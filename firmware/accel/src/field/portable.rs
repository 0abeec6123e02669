//! Field arithmetic for 64-bit processors. `arm.S` does the same on 32-bit Arm.

use core::array::from_fn;
use core::hint::black_box;

use super::carry::{Carry, MultiplyAdd};
use super::{P256, Prime, Words};

type Limbs = [u64; 4];

pub fn p256_add(a: &Words, b: &Words) -> Words {
    let (sum, carry) = add(wide(a), wide(b));
    p256_reduce_once(sum, carry)
}

pub fn p256_subtract(a: &Words, b: &Words) -> Words {
    let (difference, borrow) = subtract(wide(a), wide(b));
    p256_add_prime(difference, borrow)
}

/// `a b / 2^256`.
pub fn p256_multiply(a: &Words, b: &Words) -> Words {
    let [mut low, high] = product(wide(a), wide(b));
    for _ in 0..4 {
        // The prime is -1 modulo 2^64, so the lowest limb is the multiple that cancels it.
        let (sum, top) = add_row(low, wide(&P256::P), low[0]);
        low = [sum[1], sum[2], sum[3], top];
    }
    let (sum, carry) = add(low, high);
    p256_reduce_once(sum, carry)
}

pub fn p25519_add(a: &Words, b: &Words) -> Words {
    let (sum, carry) = add(wide(a), wide(b));
    p25519_fold(sum, carry.into())
}

pub fn p25519_subtract(a: &Words, b: &Words) -> Words {
    let (difference, borrow) = subtract(wide(a), wide(b));
    let (mut difference, borrow) = subtract(difference, [38 & mask(borrow), 0, 0, 0]);
    difference[0] -= 38 & mask(borrow);
    narrow(difference)
}

pub fn p25519_multiply(a: &Words, b: &Words) -> Words {
    let [low, high] = product(wide(a), wide(b));
    let (sum, top) = add_row(low, high, 38);
    p25519_fold(sum, top)
}

/// Hides a value from the compiler, which could turn a mask that it understands into a branch.
pub fn opaque(value: u32) -> u32 {
    black_box(value)
}

#[inline(always)]
fn p256_reduce_once(x: Limbs, overflow: bool) -> Words {
    let (difference, borrow) = subtract(x, wide(&P256::P));
    p256_add_prime(difference, borrow & !overflow)
}

#[inline(always)]
fn p256_add_prime(x: Limbs, condition: bool) -> Words {
    let mask = mask(condition);
    narrow(add(x, wide(&P256::P).map(|limb| limb & mask)).0)
}

/// `x + top * 2^256`, for a small `top`.
#[inline(always)]
fn p25519_fold(x: Limbs, top: u64) -> Words {
    let (mut sum, carry) = add(x, [38 * black_box(top), 0, 0, 0]);
    sum[0] += 38 & mask(carry);
    narrow(sum)
}

#[inline(always)]
fn product(a: Limbs, b: Limbs) -> [Limbs; 2] {
    let mut high = [0; 4];
    let low = b.map(|b| {
        let (sum, top) = add_row(high, a, b);
        high = [sum[1], sum[2], sum[3], top];
        sum[0]
    });
    [low, high]
}

/// `sum + a b`, and the limb that overflows.
#[inline(always)]
fn add_row(mut sum: Limbs, a: Limbs, b: u64) -> (Limbs, u64) {
    let mut carry = 0;
    for (sum, a) in sum.iter_mut().zip(a) {
        (*sum, carry) = a.multiply_add(b, *sum, carry);
    }
    (sum, carry)
}

#[inline(always)]
fn add(a: Limbs, b: Limbs) -> (Limbs, bool) {
    chain(a, b, u64::add_with_carry)
}

#[inline(always)]
fn subtract(a: Limbs, b: Limbs) -> (Limbs, bool) {
    chain(a, b, u64::sub_with_borrow)
}

#[inline(always)]
fn chain(mut a: Limbs, b: Limbs, step: impl Fn(u64, u64, bool) -> (u64, bool)) -> (Limbs, bool) {
    let mut carry = false;
    for (a, b) in a.iter_mut().zip(b) {
        (*a, carry) = step(*a, b, carry);
    }
    (a, carry)
}

#[inline(always)]
fn mask(condition: bool) -> u64 {
    black_box(u64::from(condition).wrapping_neg())
}

#[inline(always)]
fn wide(x: &Words) -> Limbs {
    from_fn(|i| u64::from(x.0[2 * i]) | u64::from(x.0[2 * i + 1]) << 32)
}

#[inline(always)]
fn narrow(x: Limbs) -> Words {
    Words(from_fn(|i| (x[i / 2] >> (i % 2 * 32)) as u32))
}
