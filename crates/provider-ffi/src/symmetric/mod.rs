//! Digests, ciphers, HMAC and random bytes. A class that stays local is not offered.

mod block;
mod cipher;
mod digest;
mod gcm;
mod hmac;
mod keying;
mod random;
mod secret_key;
mod tls_cbc;

use teasel_frontend::{Class, offloads};

use crate::ffi::{Offers, Result};

pub use digest::write_digest;

/// Adds the algorithms of the classes that are offloaded, and the ciphers for stored keys.
pub fn offer(offers: &mut Offers) -> Result<()> {
    cipher::offer(offers)?;
    secret_key::offer(offers);
    if offloads(Class::Digest) {
        digest::offer(offers)?;
        hmac::offer(offers);
    }
    if offloads(Class::Random) {
        random::offer(offers);
    }
    Ok(())
}
