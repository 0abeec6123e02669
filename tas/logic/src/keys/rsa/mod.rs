//! The encodings of RFC 8017, around the core's raw RSA.
//!
//! The core's own differ between releases, lack options that OpenSSL has, decode OAEP in variable
//! time and report bad PKCS#1 v1.5 padding. Every `n` here is a checked modulus.

mod blinding;
mod encryption;
mod generation;
mod signature;

pub use blinding::Blinding;
pub use encryption::{pad, unpad};
pub use generation::generate;
pub use signature::{check_signature, encode_signature, is_signature_encoding};

use teasel_descriptor::{Fault, Hash};

use super::numbers::less;
use crate::Result;
use crate::platform::Platform;
use crate::primitives::hash;

/// The fixed bytes of PKCS#1 v1.5 padding, and the eight that it has at least.
const PKCS1_OVERHEAD: usize = 11;

/// Checks that `block` is a valid input to raw RSA.
pub fn check_block(n: &[u8], block: &[u8]) -> Result<()> {
    if block.len() != n.len() {
        return Err(Fault::BadLength);
    }
    if less(block, n) {
        Ok(())
    } else {
        Err(Fault::OutOfRange)
    }
}

/// XORs MGF1 of `seed` into `target`.
fn mask(platform: &impl Platform, mgf: Hash, seed: &[u8], target: &mut [u8]) -> Result<()> {
    for (counter, chunk) in (0u32..).zip(target.chunks_mut(mgf.digest_len())) {
        let mask = hash(platform, mgf, &[seed, &counter.to_be_bytes()])?;
        chunk
            .iter_mut()
            .zip(mask.iter())
            .for_each(|(byte, mask)| *byte ^= mask);
    }
    Ok(())
}
