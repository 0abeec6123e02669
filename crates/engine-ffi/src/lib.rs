//! The OpenSSL 1.1.1 engine `teasel`.
//!
//! `engine` tells OpenSSL what is on offer. `control` takes its commands, `offer` chooses digests,
//! ciphers and the generator, `keys` has all that is done with keys, `store` reads URIs, and `ffi` is
//! the boundary. The work itself is `teasel-frontend`'s, which the provider shares.

#![deny(unsafe_code)]

#[forbid(unsafe_code)]
mod configured;
#[forbid(unsafe_code)]
mod control;
#[forbid(unsafe_code)]
mod engine;
#[allow(unsafe_code)]
mod ffi;
#[forbid(unsafe_code)]
mod keys;
#[forbid(unsafe_code)]
mod offer;
#[forbid(unsafe_code)]
mod store;

ffi::export!(engine::Teasel);
