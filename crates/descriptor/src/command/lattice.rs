//! Commands of the lattice TA, besides [`Verify`](super::Verify). Each is a pure function of its
//! request, so it needs no login, and the caller brings any randomness.

use serde::{Deserialize, Serialize};

use super::Encapsulate;
use crate::{KeyType, MlDsa, MlKem, Scheme};

/// Asks for the public key of an ML-DSA or ML-KEM seed.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct ExpandSeed<'a> {
    pub key_type: KeyType,
    pub seed: &'a [u8],
}

/// As [`Sign`](super::Sign). Randomness of all zeroes gives FIPS 204's deterministic variant.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct SignWithSeed<'a> {
    pub set: MlDsa,
    pub seed: &'a [u8],
    pub scheme: Scheme,
    pub digest: &'a [u8],
    pub randomness: [u8; 32],
}

/// As [`Encapsulate`].
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct EncapsulateWith<'a> {
    #[serde(borrow)]
    pub request: Encapsulate<'a>,
    pub randomness: [u8; 32],
}

/// As [`Decapsulate`](super::Decapsulate).
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct DecapsulateWithSeed<'a> {
    pub set: MlKem,
    pub seed: &'a [u8],
    pub ciphertext: &'a [u8],
    /// For a hybrid KEM: the reply is then the SHA3-256 of the secret followed by these bytes.
    pub combine_with: Option<&'a [u8]>,
}
