//! Key files: the ones that people have, and the ones that stand in for a stored key.
//!
//! - [`mod@reference`] writes files for the engine, and [`provider`] reads and writes the provider's.
//!   Neither kind holds a secret.
//! - [`import`] reads a private key from PKCS#8, PKCS#1 or SEC1, or a raw symmetric key.
//! - [`certificates`] and [`public_key`] read the public files that go with them.
//!
//! Every reader takes PEM or DER, and PEM as editors and other systems leave it.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "import")]
pub mod import;
pub mod provider;
pub mod reference;

mod armor;
mod error;
mod oid;
mod public;
mod shape;

pub use armor::{FILE_LEN, pem};
pub use error::{Error, Result};
pub use public::{certificates, public_key};
