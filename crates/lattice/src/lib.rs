//! ML-DSA (FIPS 204) and ML-KEM (FIPS 203), chosen by Teasel's key types.
//!
//! Every function is deterministic: the caller brings any randomness. Lengths are checked, and
//! outputs have those that [`KeyType::spec`](teasel_descriptor::KeyType::spec) gives.
//!
//! The arithmetic is libcrux's. That takes only whole messages, so [`mu`] has another source.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod dsa;
pub mod kem;
pub mod mu;

use teasel_descriptor::Fault;

/// The outcome of anything that an input can spoil.
pub type Result<T> = core::result::Result<T, Fault>;

/// The random bytes of one signature or encapsulation.
pub type Randomness = [u8; 32];

fn exactly<T: TryInto<A>, A>(bytes: T) -> Result<A> {
    bytes.try_into().map_err(|_| Fault::BadLength)
}

/// Runs `work` in a stack frame of its own.
#[inline(never)]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    work()
}

fn write(from: &[u8], to: &mut [u8]) -> Result<()> {
    if from.len() != to.len() {
        return Err(Fault::BadLength);
    }
    to.copy_from_slice(from);
    Ok(())
}
