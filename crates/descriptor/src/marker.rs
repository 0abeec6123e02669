//! The number that stands in for the secret in the engine's key files of version 1.
//!
//! It takes the place of an EC key's scalar or an RSA key's private exponent, and fits P-256:
//!
//! | Bytes | Content |
//! |---|---|
//! | 5 | `7e a5 e1 4b 52` |
//! | 1 | Format version, 1 |
//! | 10 | The start of the key's identifier |
//! | 16 | Random, new for each file |
//!
//! A program without Teasel takes the marker for a key, so such files are read and never written.

use crate::{Fault, KeyId};

/// The start of a key's identifier: enough to find it. The public half confirms the match.
pub type IdPrefix = [u8; 10];

/// Bytes in a marker.
pub const LEN: usize = 32;

const MAGIC: [u8; 5] = [0x7e, 0xa5, 0xe1, 0x4b, 0x52];
const VERSION: u8 = 1;

/// The part of `id` that a marker holds.
pub fn id_prefix(id: &KeyId) -> IdPrefix {
    core::array::from_fn(|at| id[at])
}

/// The key that the big-endian `number` refers to, if it is a marker. A marker of another version
/// is a fault, so that it is never taken for a secret.
///
/// The number may be a real secret, so every byte is examined whatever its value.
pub fn parse(number: &[u8]) -> Option<Result<IdPrefix, Fault>> {
    let (padding, marker) = number.split_last_chunk::<LEN>()?;
    let header = marker.iter().zip(MAGIC).map(|(got, want)| got ^ want);
    let difference = header.chain(padding.iter().copied()).fold(0, |a, b| a | b);
    (difference == 0).then(|| match marker[5] {
        VERSION => Ok(core::array::from_fn(|at| marker[6 + at])),
        _ => Err(Fault::StoreVersion),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_is_found_at_any_width_and_nothing_else_is() {
        let mut wide = [0; 66];
        wide[34..40].copy_from_slice(&[0x7e, 0xa5, 0xe1, 0x4b, 0x52, 1]);
        wide[40..50].fill(9);
        wide[50..].fill(3);
        assert_eq!(parse(&wide), Some(Ok([9; 10])));
        assert_eq!(parse(&wide[34..]), Some(Ok([9; 10])));
        assert_eq!(parse(&wide[35..]), None);
        wide[39] = 2;
        assert_eq!(parse(&wide), Some(Err(Fault::StoreVersion)));
        wide[0] = 1;
        assert_eq!(parse(&wide), None);
    }
}
