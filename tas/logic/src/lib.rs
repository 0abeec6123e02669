//! What Teasel's Trusted Applications do, apart from the TEE that they run on.
//!
//! A TEE supplies a [`Platform`](platform::Platform) and drives a TA through [`Entry`].

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;

pub mod platform;

mod call;
mod entropy;
mod entry;
mod hmac;
mod instance;
mod keys;
mod lattice;
mod leases;
mod memory;
mod peer;
mod presence;
mod primitives;
mod relay;
mod session;
mod slices;
mod store;
mod symmetric;
mod vault;

pub use entry::{Entry, Flow, Identity, Param, SessionId};
pub use keys::is_blob;
pub use memory::{Bytes, OwnedKey, copied, zeroed};
pub use slices::Checked;

/// The outcome of anything that a TA may refuse.
pub type Result<T> = core::result::Result<T, teasel_descriptor::Fault>;

/// An instance of the digest TA. Make one with `new(platform)`.
pub type DigestTa<P> = instance::Instance<P, symmetric::Digests<P>>;
/// An instance of the cipher TA. Make one with `new(platform)`.
pub type CipherTa<P> = instance::Instance<P, symmetric::Ciphers<P>>;
/// An instance of the keys TA. Make one with `new(platform)`.
pub type KeysTa<P> = instance::Instance<P, keys::Keys<P>>;
/// An instance of the vault TA. Make one with `new(platform)`.
pub type VaultTa<P> = instance::Instance<P, vault::Vault>;
/// An instance of the worker TA. Make one with `new(platform)`.
pub type WorkerTa<P> = instance::Instance<P, keys::Worker<P>>;
/// An instance of the leases TA. Make one with `new(platform)`.
pub type LeasesTa<P> = instance::Instance<P, leases::Leases>;
/// An instance of the lattice TA. Make one with `new(platform)`.
pub type LatticeTa<P> = instance::Instance<P, lattice::Lattice>;
