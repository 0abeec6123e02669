//! What Teasel's Trusted Applications do, apart from the TEE that they run on.
//!
//! A TEE supplies a [`Platform`](platform::Platform) and drives a TA through [`Entry`].

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;

pub mod platform;

mod entry;
mod memory;

pub use entry::{Entry, Flow, Identity, Param, SessionId};
pub use memory::{Bytes, OwnedKey, zeroed};

/// The outcome of anything that a TA may refuse.
pub type Result<T> = core::result::Result<T, teasel_descriptor::Fault>;
