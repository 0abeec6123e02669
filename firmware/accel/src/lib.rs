//! The arithmetic of the tuned OP-TEE core, and of TAs that are built to do their own.
//!
//! Nothing here allocates or locks. Secrets live on the caller's stack, which it must wipe
//! after each call. Branches and addresses depend only on lengths, public values and rejected
//! random candidates.
#![no_std]
#![deny(unsafe_code)]

mod comb;
pub mod curve25519;
mod field;
mod limbs;
mod montgomery;
pub mod nist;
mod order;
pub mod rsa;

pub use limbs::wipe_stack;

/// No operation uses more stack. `optee/crypto.mk` gives each of the core's threads this much.
pub const STACK_BYTES: usize = 40 * 1024;

/// Why an operation gave no result. The values are those of `enum teasel_status`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The key has an unusual shape, and is left to OP-TEE's own code.
    Unsupported = 1,
    /// A number is out of range, a point is off the curve, or a signature is wrong.
    Rejected = 2,
    /// The random generator failed, or a result did not pass its check.
    Fault = 3,
}

/// The result of an operation.
pub type Result<T> = core::result::Result<T, Error>;

/// Fills a buffer from a cryptographic random generator.
pub type Random<'a> = &'a mut dyn FnMut(&mut [u8]) -> Result<()>;
