//! What Teasel's OpenSSL engine and provider share, free of OpenSSL and of `unsafe`.
//!
//! [`settings`] holds the process's settings and its [`tee`]. The other types run one operation
//! each where those settings send it, and note the TEE's work for [`counter`] and the call log.
//! Nothing here calls OpenSSL, so it may all be used beneath OpenSSL's own locks and generators.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod configuration;
pub mod key_file;
pub mod openssh;
pub mod properties;
pub mod pss;
pub mod reason;
pub mod settings;

mod aes_key;
mod cipher;
mod digest;
mod gcm;
mod key;
mod local;
mod misspellings;
mod rsa_type;
mod usage;

pub use aes_key::{AesKey, STORED_KEY_LEN};
pub use cipher::{Cipher, Data};
pub use digest::Digest;
pub use gcm::{Gcm, TAG_LEN, TLS_AAD_LEN};
pub use key::{Key, encrypt, generate_rsa, needs_newer_openssl, random, verify};
pub use misspellings::misspellings;
pub use settings::{Class, offloads, tee};
pub use usage::{counter, counter_names};

use gp_transport::{Error, ErrorKind};

/// The result of everything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The error for a caller's mistake.
pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidInput, message.into())
}
