//! Unsigned integers of up to 4096 bits, least significant limb first.
//!
//! The loops work on blocks of four limbs: four factors and four carries are what fits in the
//! registers of a 32-bit Arm core.

#[cfg_attr(target_arch = "arm", path = "limbs/arm.rs")]
#[cfg_attr(not(target_arch = "arm"), path = "limbs/portable.rs")]
mod loops;

use core::hint::black_box;

pub use loops::{add, add_if, cancel_low_half, multiply, select, square, subtract, wipe_stack};

use crate::{Error, Random, Result};

pub const MAX_BITS: usize = 4096;
pub const MAX_BYTES: usize = MAX_BITS / 8;
pub const BLOCK_BITS: usize = 128;
pub const MAX_BLOCKS: usize = MAX_BITS / BLOCK_BITS;

pub type Block = [u32; 4];

/// Aligned, two limbs load in one cycle.
#[derive(Clone)]
#[repr(align(8))]
pub struct Number(pub [Block; MAX_BLOCKS]);

impl Number {
    pub const ZERO: Self = Self([[0; 4]; MAX_BLOCKS]);

    pub fn power_of_two(exponent: usize) -> Self {
        let mut number = Self::ZERO;
        number.set_bit(exponent);
        number
    }

    pub fn from_limbs(limbs: &[u32]) -> Result<Self> {
        let mut number = Self::ZERO;
        let fitting = limbs.get(..MAX_BITS / 32).unwrap_or(limbs);
        number.limbs_mut()[..fitting.len()].copy_from_slice(fitting);
        match is_zero(&limbs[fitting.len()..]) {
            true => Ok(number),
            false => Err(Error::Unsupported),
        }
    }

    /// Reads at most [`MAX_BYTES`] big-endian bytes.
    pub fn from_be_bytes(bytes: &[u8]) -> Self {
        let mut number = Self::ZERO;
        read_be_bytes(&mut number.0, bytes);
        number
    }

    /// A uniform number below `2^bits`.
    pub fn random(bits: usize, random: Random) -> Result<Self> {
        let mut buffer = [0; MAX_BYTES];
        let bytes = &mut buffer[..bits.div_ceil(8)];
        random(bytes)?;
        bytes[0] &= 0xff >> (bytes.len() * 8 - bits);
        Ok(Self::from_be_bytes(bytes))
    }

    /// Writes the low `bytes.len()` bytes, big-endian.
    pub fn write_be_bytes(&self, bytes: &mut [u8]) {
        write_be_bytes(&self.0, bytes);
    }

    pub fn limbs(&self) -> &[u32] {
        self.0.as_flattened()
    }

    pub fn limbs_mut(&mut self) -> &mut [u32] {
        self.0.as_flattened_mut()
    }

    pub fn bit(&self, index: usize) -> bool {
        self.limbs()[index / 32] >> (index % 32) & 1 == 1
    }

    pub fn set_bit(&mut self, index: usize) {
        self.limbs_mut()[index / 32] |= 1 << (index % 32);
    }

    /// The bit length, which the time taken gives away.
    pub fn public_bits(&self) -> usize {
        let top = self.limbs().iter().rposition(|&limb| limb != 0);
        top.map_or(0, |i| {
            32 * (i + 1) - self.limbs()[i].leading_zeros() as usize
        })
    }

    pub fn is_below(&self, other: &Self) -> bool {
        subtract(&mut [[0; 4]; MAX_BLOCKS], &self.0, &other.0) == 1
    }

    pub fn equals(&self, other: &Self) -> bool {
        let pairs = self.limbs().iter().zip(other.limbs());
        black_box(pairs.fold(0, |differences, (a, b)| differences | (a ^ b))) == 0
    }

    /// Subtracts one, wrapping at zero.
    pub fn decremented(&self) -> Self {
        let mut result = self.clone();
        subtract(&mut result.0, &self.0, &Self::power_of_two(0).0);
        result
    }

    pub fn halved(&self) -> Self {
        let mut result = self.clone();
        let mut above = 0;
        for limb in result.limbs_mut().iter_mut().rev() {
            (*limb, above) = (*limb >> 1 | above << 31, *limb);
        }
        result
    }
}

pub fn read_be_bytes(blocks: &mut [Block], bytes: &[u8]) {
    for (limb, chunk) in blocks.as_flattened_mut().iter_mut().zip(bytes.rchunks(4)) {
        *limb = chunk
            .iter()
            .fold(0, |high, &low| high << 8 | u32::from(low));
    }
}

pub fn write_be_bytes(blocks: &[Block], bytes: &mut [u8]) {
    let low_first = blocks
        .as_flattened()
        .iter()
        .flat_map(|limb| limb.to_le_bytes());
    for (slot, byte) in bytes.iter_mut().rev().zip(low_first) {
        *slot = byte;
    }
}

/// Puts a number in column `index` of a table for [`select`]. A row holds one block of each
/// entry, so that a scan reads consecutive memory.
pub fn store<const ENTRIES: usize>(table: &mut [[Block; ENTRIES]], index: usize, entry: &[Block]) {
    for (row, block) in table.iter_mut().zip(entry) {
        row[index] = *block;
    }
}

pub fn is_zero(limbs: &[u32]) -> bool {
    black_box(limbs.iter().fold(0, |bits, limb| bits | limb)) == 0
}

/// `1 / odd` modulo 2^32, by Newton's iteration.
pub fn invert_limb(odd: u32) -> u32 {
    // An odd number is its own inverse to three bits, and each step doubles that.
    (0..4).fold(odd, |x, _| {
        x.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(x)))
    })
}
