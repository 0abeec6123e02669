//! Teasel's OpenSSL 3 provider.
//!
//! `provider` tells OpenSSL what is on offer. `keys` has stored keys and all that is done with
//! them, `symmetric` has digests, ciphers, HMAC and random bytes, and `ffi` is the boundary. Each
//! uses only those after it. The work itself is `teasel-frontend`'s, which the engine shares.

#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod ffi;
#[forbid(unsafe_code)]
mod keys;
#[forbid(unsafe_code)]
mod provider;
#[forbid(unsafe_code)]
mod symmetric;

ffi::export!(provider::start);
