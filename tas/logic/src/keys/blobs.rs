//! Keys that the CAAM's drivers generate.
//!
//! There are drivers for RSA and EC only, so a key of any other type is never a blob. Since
//! OP-TEE 4.2 their private numbers are encrypted blobs, 60 bytes longer than the numbers.
//! Those drivers take any private number that starts with a mark for a blob, and trust the lengths
//! in it. Any other core takes a blob for a number, and signs with that.

use teasel_descriptor::limits::RSA_MIN_BITS;
use teasel_descriptor::{Curve, Fault, KeyType, PrivateKey, RsaCrt};

use super::numbers::trimmed;
use crate::Result;
use crate::memory::same;
use crate::platform::Platform;

const MARK: [u8; 4] = [0xfb, 0xbf, 0xaf, 0xca];

/// Whether the core works with blobs, as far as that has been found out. It can have either driver
/// without the other.
#[derive(Default)]
pub struct Drivers {
    rsa: Option<bool>,
    ec: Option<bool>,
}

impl Drivers {
    /// Checks that the core will take a stored key for what it is.
    pub fn check(&mut self, platform: &impl Platform, key: &PrivateKey) -> Result<()> {
        if !has_mark(key) {
            return Ok(());
        }
        let (known, sample) = if let PrivateKey::Rsa { .. } = key {
            (&mut self.rsa, KeyType::Rsa(RSA_MIN_BITS as u16))
        } else {
            (&mut self.ec, KeyType::Ec(Curve::P256))
        };
        let uses_blobs = match *known {
            Some(known) => known,
            None => *known.insert(is_blob(&platform.generate_in_core(sample)?.parts()?)),
        };
        match (is_blob(key), uses_blobs) {
            (true, false) => Err(Fault::NeedsCaam),
            (false, true) => Err(Fault::LooksLikeBlob),
            _ => Ok(()),
        }
    }
}

/// Whether a key that was generated or checked consists of blobs.
pub fn is_blob(key: &PrivateKey) -> bool {
    matches!(*key, PrivateKey::Rsa { n, d, .. } if d.len() > n.len())
        || matches!(*key, PrivateKey::Ec { curve, scalar, .. } if scalar.len() > curve.field_len())
}

/// Whether the drivers could take any of the key's numbers for a blob.
pub fn has_mark(key: &PrivateKey) -> bool {
    if let PrivateKey::Rsa { d, crt, .. } = *key {
        let factors = crt.map(|RsaCrt { p, q, dp, dq, qinv }| [p, q, dp, dq, qinv]);
        return is_marked(d) || factors.into_iter().flatten().any(is_marked);
    }
    matches!(*key, PrivateKey::Ec { scalar, .. } if is_marked(scalar))
}

/// The drivers drop leading zeroes, and read four bytes even of a shorter number.
fn is_marked(number: &[u8]) -> bool {
    let number = trimmed(number);
    let len = number.len().min(MARK.len());
    len > 0 && same(&number[..len], &MARK[..len])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_is_found_after_zeroes_and_cut_short() {
        for number in [
            &b"\xfb\xbf\xaf\xca."[..],
            b"\0\0\xfb\xbf\xaf\xca",
            b"\0\xfb",
        ] {
            assert!(is_marked(number), "{number:?}");
        }
        for number in [&b"\xfb\xbf\xaf\xcb."[..], b"\x01\xfb\xbf\xaf\xca", b"\0"] {
            assert!(!is_marked(number), "{number:?}");
        }
    }
}
