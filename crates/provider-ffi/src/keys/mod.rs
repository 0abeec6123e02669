//! Asymmetric keys, and stored HMAC keys: where they come from and what is done with them.

// A new type of key must fail to compile wherever it needs a decision.
#![deny(
    clippy::match_wildcard_for_single_variants,
    clippy::wildcard_enum_match_arm
)]

mod decoder;
mod encoder;
mod exchange;
mod generator;
mod hmac_key;
mod key;
mod kind;
mod management;
mod ml_dsa;
mod ml_kem;
mod refusal;
mod rsa_cipher;
mod scheme;
mod signature;
mod store;
mod stored;

use crate::ffi::{Offers, Result};

/// Adds the algorithms of every operation on keys.
pub fn offer(offers: &mut Offers) -> Result<()> {
    management::offer(offers)?;
    signature::offer(offers)?;
    hmac_key::offer(offers);
    rsa_cipher::offer(offers)?;
    exchange::offer(offers)?;
    ml_dsa::offer(offers)?;
    ml_kem::offer(offers)?;
    decoder::offer(offers);
    encoder::offer(offers);
    store::offer(offers);
    refusal::offer(offers);
    Ok(())
}
