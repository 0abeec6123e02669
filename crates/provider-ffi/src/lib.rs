//! Teasel's OpenSSL 3 provider.
//!
//! `provider` tells OpenSSL what is on offer. `keys` has stored keys and all that is done with
//! them, `symmetric` has digests, ciphers, HMAC and random bytes, and `ffi` is the boundary.
//! The work itself is `teasel-frontend`'s, which the engine shares.

mod error;
mod ffi;
mod keys;
mod provider;
mod symmetric;
