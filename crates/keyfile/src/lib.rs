//! Key files: the ones that people have, and the ones that stand in for a stored key.
//!
//! - [`KeyFile`] reads and writes the file that stands for a stored key. It holds no secret.
//! - [`import`] reads a private key from PKCS#8, PKCS#1, SEC1, PKCS#12 or OpenSSH's format, or a
//!   raw symmetric key.
//! - [`certificates`] and [`public_key`] read the public files that go with them.
//!
//! Every reader takes PEM or DER, and PEM as editors and other systems leave it.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "import")]
pub mod import;

mod armor;
mod ber;
mod error;
mod key_file;
mod pkcs7;
mod public;
mod shape;

pub use armor::{FILE_LEN, pem};
pub use error::{Error, Result};
pub use key_file::KeyFile;
pub use public::{certificates, public_key, revocation_lists};
