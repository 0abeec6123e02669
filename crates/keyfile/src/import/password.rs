//! A password in the forms that encryption schemes take, and PKCS#12's way to derive keys from it.

use hmac::digest::Digest;
use hmac::digest::block_api::BlockSizeUser;
use zeroize::Zeroizing;

use crate::{Error, Result};

pub(super) type Secret = Zeroizing<Vec<u8>>;

const ITERATIONS: u32 = 5_000_000;

pub(super) struct Password<'a> {
    /// For PBKDF2 and scrypt.
    pub(super) bytes: &'a [u8],
    /// For PKCS#12's own derivation, in big-endian units of 16 bits.
    wide: Secret,
}

/// What a derived value is for (RFC 7292, appendix B.3).
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Key = 1,
    Iv = 2,
    Mac = 3,
}

impl<'a> Password<'a> {
    /// The standard form: UTF-16, with a NUL at the end. Bytes that are not UTF-8 are Latin-1.
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => Self::from_units(bytes, text.encode_utf16()),
            Err(_) => Self::bytewise(bytes),
        }
    }

    /// The other form that writers of bundles have given the same password, if there is one.
    pub(super) fn variant(bytes: &'a [u8]) -> Option<Self> {
        if bytes.is_empty() {
            // Windows leaves out the NUL when there is no password.
            let wide = Secret::default();
            return Some(Self { bytes, wide });
        }
        // OpenSSL before 1.1.0 took each byte for a character.
        (!bytes.is_ascii()).then(|| Self::bytewise(bytes))
    }

    /// RFC 7292, appendix B.2.
    pub(super) fn derive<D: Digest + BlockSizeUser>(
        &self,
        salt: &[u8],
        iterations: u32,
        purpose: Purpose,
        len: usize,
    ) -> Secret {
        let block_len = D::block_size();
        let parts = [salt, &self.wide];
        let filled = |part: &[u8]| part.len().next_multiple_of(block_len);
        let mut input = Zeroizing::new(Vec::with_capacity(parts.map(filled).iter().sum()));
        for part in parts {
            input.extend(part.iter().cycle().take(filled(part)));
        }
        let mut output = Zeroizing::new(Vec::with_capacity(len + block_len));
        loop {
            let first = D::new_with_prefix(vec![purpose as u8; block_len]).chain_update(&input[..]);
            let digest = (1..iterations).fold(first.finalize(), |last, _| D::digest(last));
            output.extend_from_slice(&digest);
            if output.len() >= len {
                output.truncate(len);
                return output;
            }
            for block in input.chunks_mut(block_len) {
                let mut carry = 1;
                for (at, byte) in block.iter_mut().enumerate().rev() {
                    let sum = u16::from(*byte) + u16::from(digest[at % digest.len()]) + carry;
                    (*byte, carry) = (sum as u8, sum >> 8);
                }
            }
        }
    }

    fn bytewise(bytes: &'a [u8]) -> Self {
        Self::from_units(bytes, bytes.iter().copied().map(u16::from))
    }

    fn from_units(bytes: &'a [u8], units: impl Iterator<Item = u16>) -> Self {
        let mut wide = Zeroizing::new(Vec::with_capacity(2 * bytes.len() + 2));
        wide.extend(units.chain([0]).flat_map(u16::to_be_bytes));
        Self { bytes, wide }
    }
}

/// Refuses a derivation that would keep a small device busy for many minutes.
pub(super) fn check_iterations(iterations: u32) -> Result<()> {
    let too_many = Error::CostlyDerivation("more than 5,000,000 iterations");
    (iterations <= ITERATIONS).then_some(()).ok_or(too_many)
}
