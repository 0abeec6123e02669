//! Big-endian numbers as byte strings.

use crypto_bigint::Uint;
use teasel_descriptor::Fault;
pub use teasel_descriptor::bit_len;
use zeroize::{Zeroize, Zeroizing};

use crate::Result;
use crate::memory::{Bytes, copied, zeroed};
use crate::slices::Checked;

/// `number` without its leading zeroes.
pub fn trimmed(number: &[u8]) -> &[u8] {
    let zeroes = number.iter().take_while(|byte| **byte == 0).count();
    number.get(zeroes..).unwrap_or_default()
}

pub fn is_odd(number: &[u8]) -> bool {
    number.last().is_some_and(|last| last & 1 == 1)
}

/// Whether `left` is less than `right`, in a time that depends on their lengths alone.
pub fn less(left: &[u8], right: &[u8]) -> bool {
    let byte = |number: &[u8], place: usize| {
        number
            .iter()
            .rev()
            .nth(place)
            .map_or(0, |byte| u16::from(*byte))
    };
    let places = 0..left.len().max(right.len());
    let borrow = places.fold(0, |borrow, place| {
        byte(left, place).wrapping_sub(byte(right, place) + borrow) >> 15
    });
    borrow == 1
}

/// Whether `number` lies between 1 and `bound - 1`.
pub fn in_range(number: &[u8], bound: &[u8]) -> bool {
    less(&[0], number) & less(number, bound)
}

/// `number` in a type that has arithmetic.
#[inline(never)]
pub fn widen<const LIMBS: usize>(number: &[u8]) -> Result<Zeroizing<Uint<LIMBS>>> {
    let mut padded = zeroed(Uint::<LIMBS>::BYTES)?;
    let start = padded
        .len()
        .checked_sub(number.len())
        .ok_or(Fault::BadKey)?;
    padded.at_mut(start..)?.set(number)?;
    Ok(Zeroizing::new(Uint::from_be_slice(&padded)))
}

/// The last `len` bytes of `number`.
pub fn narrow<const LIMBS: usize>(number: &Uint<LIMBS>, len: usize) -> Result<Bytes> {
    let mut bytes = number.to_be_bytes();
    let narrowed = bytes
        .at(Uint::<LIMBS>::BYTES.wrapping_sub(len)..)
        .and_then(copied);
    bytes.as_mut().zeroize();
    narrowed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comparison_agrees_with_integers_at_any_width() {
        let values = [
            0u32,
            1,
            0xff,
            0x100,
            0x1ff,
            0xff00,
            0xffff,
            0x1_0000,
            u32::MAX,
        ];
        for left in values {
            let padded = left.to_be_bytes();
            assert_eq!(bit_len(&padded) as u32, 32 - left.leading_zeros());
            for right in values {
                assert_eq!(less(&padded, trimmed(&right.to_be_bytes())), left < right);
                assert_eq!(less(trimmed(&padded), &right.to_be_bytes()), left < right);
            }
        }
    }
}
