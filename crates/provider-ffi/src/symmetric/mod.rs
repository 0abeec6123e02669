//! Digests, ciphers, HMAC and random bytes. A class that stays local is not offered.

mod block;
mod cipher;
mod digest;
mod gcm;
mod hmac;
mod random;
mod tls_cbc;

use std::ffi::c_int;

use teasel_frontend::{Class, offloads};

use crate::error::Result;
use crate::ffi::{Algorithms, sys};

pub use digest::write_digest;

/// The algorithms of each operation.
pub fn offers() -> Result<Vec<(c_int, Algorithms)>> {
    let mut offers = vec![(sys::OSSL_OP_CIPHER, cipher::algorithms()?)];
    if offloads(Class::Digest) {
        offers.push((sys::OSSL_OP_DIGEST, digest::algorithms()?));
        offers.push((sys::OSSL_OP_MAC, hmac::algorithms()));
    }
    if offloads(Class::Random) {
        offers.push((sys::OSSL_OP_RAND, random::algorithms()));
    }
    Ok(offers)
}
