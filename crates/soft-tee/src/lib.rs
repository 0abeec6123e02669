//! A GlobalPlatform client library that runs Teasel's Trusted Applications in the caller's process.
//!
//! **It protects nothing**: keys lie in the process's memory and in plain files. It lets the engine,
//! the provider and the `teasel` command work where there is no TEE, and it is the template for
//! other backends. C callers use the `TEEC_*` functions; fuzzers use [`SoftTee`].

#![deny(unsafe_code)]
#![warn(missing_docs)]

#[expect(unsafe_code, reason = "the C boundary")]
mod ffi;
mod firmware;
#[expect(unsafe_code, reason = "an allocator")]
mod heap;
mod login;
mod platform;
mod store;
mod tee;

pub use firmware::Firmware;
pub use login::Login;
pub use tee::{Failure, Session, SoftTee};
