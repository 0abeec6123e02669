//! Teasel's PKCS#11 module: one token that shows the stored keys, their certificates and the vault.
//!
//! `ffi` turns C's arguments into safe types, and holds all of the `unsafe` code.

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod error;
#[allow(unsafe_code)]
mod ffi;
mod key_type;
mod mechanism;
mod objects;
mod operations;
mod session;
mod template;
mod token;

pub use ffi::{C_GetFunctionList, C_GetInterface, C_GetInterfaceList};

type Bytes = gp_transport::Zeroizing<Vec<u8>>;
