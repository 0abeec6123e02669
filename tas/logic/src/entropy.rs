//! Keeps the core's random numbers secret and fresh where it has no hardware generator.
//!
//! Its generator then starts every boot in the same state, and Linux supplies all that changes.

use teasel_descriptor::{Fault, Hash};

use crate::Result;
use crate::platform::Platform;
use crate::primitives::hmac;

/// What is mixed into the generator.
#[derive(Clone, Copy)]
pub enum Source {
    /// The bytes that a session brought.
    Client = 0,
    /// A number that the store never gives twice.
    Store = 1,
    /// A digest about to be signed.
    Digest = 2,
}

/// Mixes in `input` and the time, under a key that only this TA on this device has. Linux can then
/// know every input, and still not the outcome.
pub fn mix(platform: &impl Platform, source: Source, input: &[u8]) -> Result<()> {
    let parts = [&[source as u8], &platform.clock().to_be_bytes()[..], input];
    let seed = hmac(platform, Hash::Sha256, &*platform.unique_secret()?, &parts)?;
    platform.add_entropy(seed.first_chunk().ok_or(Fault::Internal)?)
}

/// Makes the nonce of the next ECDSA signature depend on `digest`. One nonce under two digests would
/// give the key away.
pub fn bind_nonce(platform: &impl Platform, digest: &[u8]) -> Result<()> {
    if platform.guarantees().hedged_ecdsa {
        Ok(())
    } else {
        mix(platform, Source::Digest, digest)
    }
}
