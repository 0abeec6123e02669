//! The operator's side of Teasel's attestation and provisioning. It needs no TEE.
//!
//! A [`Verifier`] turns a device's statement into a [`Statement`], and only a `Statement` about a
//! provisioning key can [wrap](Statement::wrap_all) keys, secrets and certificates for that device.
//! The formats are described in [`teasel_descriptor::fleet`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod chain;
mod content;
mod error;
mod protection;
mod revocation;
mod sender;
mod signature;
mod statement;
mod wrap;

pub use content::{Contents, Parcel, Secret};
pub use error::{Error, Link, Result};
pub use protection::Protection;
pub use sender::{Sender, SignDigest};
pub use statement::{Statement, Subject, Verifier};
