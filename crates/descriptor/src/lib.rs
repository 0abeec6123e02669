//! What Teasel's two worlds agree on: commands, descriptors, limits and versions.
//!
//! [`wire`] says how a call is laid out in GlobalPlatform parameters, and [`command`] defines each
//! command once, as [`KeyType::spec`] does each type of key.
//!
//! Descriptors are encoded with [postcard](https://postcard.jamesmunns.com), which
//! numbers enum variants by position. Stored keys and wrapped keys use the same types, so
//! **variants are only ever appended and fields never move**.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

pub mod backup;
pub mod certificate;
pub mod command;
pub mod fleet;
pub mod limits;
pub mod marker;
pub mod sealed;
pub mod tags;
pub mod wire;

mod algorithm;
mod device;
mod fault;
mod key;
mod key_type;
mod name;
mod ta;
mod uses;

pub use algorithm::{Curve, Direction, Hash, MlDsa, MlKem, Mode, Padding, Scheme};
pub use const_oid::ObjectIdentifier;
pub use device::DeviceState;
pub use fault::Fault;
pub use key::{
    KeyId, KeyInfo, KeyRef, Origin, Ownership, PrivateKey, PublicForm, PublicKey, RsaCrt,
    SecretRef, Token, bit_len,
};
pub use key_type::{AlgorithmId, KeySpec, KeyType, Parameters, PublicSpec, SignatureSpec};
pub use name::Name;
pub use ta::Ta;
pub use uses::{UseBits, Uses};

/// The release that this crate, and so a TA or client built from it, belongs to.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
