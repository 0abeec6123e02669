//! Numbers of 256 bits.

use core::array::from_fn;

use super::carry::Carry;
use super::opaque;

/// The least significant limb is first. Aligned, two limbs load in one cycle.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Words(pub [u32; 8]);

impl Words {
    pub const ZERO: Self = Self::small(0);

    pub const fn small(value: u32) -> Self {
        Self([value, 0, 0, 0, 0, 0, 0, 0])
    }

    /// A constant, from 64 digits.
    pub const fn from_hex(digits: &str) -> Self {
        let (mut limbs, mut rest, mut index) = ([0; 8], digits, 8);
        while !rest.is_empty() {
            let (limb, lower) = rest.split_at(8);
            let Ok(limb) = u32::from_str_radix(limb, 16) else {
                panic!("not hexadecimal");
            };
            index -= 1;
            (limbs[index], rest) = (limb, lower);
        }
        Self(limbs)
    }

    pub fn from_le_bytes(bytes: &[u8; 32]) -> Self {
        Self(from_fn(|i| u32::from_le_bytes(bytes.as_chunks().0[i])))
    }

    pub fn from_be_bytes(bytes: &[u8; 32]) -> Self {
        Self(from_fn(|i| u32::from_be_bytes(bytes.as_chunks().0[7 - i])))
    }

    pub fn to_le_bytes(self) -> [u8; 32] {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(self.0.map(u32::to_le_bytes).as_flattened());
        bytes
    }

    pub fn to_be_bytes(self) -> [u8; 32] {
        let mut bytes = self.to_le_bytes();
        bytes.reverse();
        bytes
    }

    /// The 32 bits from a public position up.
    pub fn bits_from(&self, position: usize) -> u32 {
        let limb = |index: usize| u64::from(self.0.get(index).copied().unwrap_or(0));
        ((limb(position / 32) | limb(position / 32 + 1) << 32) >> (position % 32)) as u32
    }

    /// The difference modulo 2^256, and 1 if that wrapped.
    pub fn minus(&self, other: &Self) -> (Self, u32) {
        let (mut difference, mut borrow) = (*self, false);
        for (limb, other) in difference.0.iter_mut().zip(other.0) {
            (*limb, borrow) = limb.sub_with_borrow(other, borrow);
        }
        (difference, opaque(borrow.into()))
    }

    pub fn is_below(&self, other: &Self) -> bool {
        self.minus(other).1 == 1
    }

    pub fn equals(&self, other: &Self) -> bool {
        let pairs = self.0.iter().zip(other.0);
        opaque(pairs.fold(0, |differences, (a, b)| differences | (a ^ b))) == 0
    }

    /// Becomes `other` if `condition` is 1, at the same cost if it is 0.
    #[inline(always)]
    pub fn replace_if(&mut self, other: &Self, condition: u32) {
        let mask = opaque(condition.wrapping_neg());
        for (limb, other) in self.0.iter_mut().zip(&other.0) {
            *limb ^= (*limb ^ other) & mask;
        }
    }

    /// Swaps with `other` if `condition` is 1, at the same cost if it is 0.
    #[inline(always)]
    pub fn swap_if(&mut self, other: &mut Self, condition: u32) {
        let mask = opaque(condition.wrapping_neg());
        for (a, b) in self.0.iter_mut().zip(&mut other.0) {
            let difference = (*a ^ *b) & mask;
            (*a, *b) = (*a ^ difference, *b ^ difference);
        }
    }

    /// Subtracts `modulus`, unless this is below it.
    pub fn reduced_once(&self, modulus: &Self) -> Self {
        let (mut result, borrow) = self.minus(modulus);
        result.replace_if(self, borrow);
        result
    }
}
