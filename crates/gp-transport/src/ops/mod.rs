//! The typed operations, and the traits of other crates on top of them.

pub(crate) mod buffer;
pub(crate) mod cipher;
pub(crate) mod digest;
pub(crate) mod fleet;
pub(crate) mod gcm;
pub mod hashers;
pub(crate) mod keys;
mod login;
mod owned;
mod random;
mod reset;
mod seal;
pub(crate) mod secrets;
pub mod signing;
pub(crate) mod status;
#[cfg(feature = "rustls")]
pub mod tls;
