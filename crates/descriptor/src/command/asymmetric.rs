use serde::{Deserialize, Serialize};

use crate::{KeyRef, Padding, PublicKey, Scheme};

/// Signs `digest`. If the scheme signs whole messages, that is any context, and the input is the message.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Sign<'a> {
    #[serde(borrow)]
    pub key: KeyRef<'a>,
    pub scheme: Scheme,
    pub digest: &'a [u8],
}

/// Checks a signature made by [`Sign`]. One of the wrong length is merely invalid.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Verify<'a> {
    #[serde(borrow)]
    pub key: PublicKey<'a>,
    pub scheme: Scheme,
    pub digest: &'a [u8],
    pub signature: &'a [u8],
}

/// The RSA public operation. The reply is as wide as the modulus.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Encrypt<'a> {
    #[serde(borrow)]
    pub key: PublicKey<'a>,
    #[serde(borrow)]
    pub padding: Padding<'a>,
    pub plaintext: &'a [u8],
}

/// The RSA private operation, on a ciphertext as wide as the modulus.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Decrypt<'a> {
    #[serde(borrow)]
    pub key: KeyRef<'a>,
    #[serde(borrow)]
    pub padding: Padding<'a>,
    pub ciphertext: &'a [u8],
}

/// ECDH or X25519. The TA validates the peer, and the reply has field width.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Derive<'a> {
    #[serde(borrow)]
    pub key: KeyRef<'a>,
    #[serde(borrow)]
    pub peer: PublicKey<'a>,
}

/// Makes an ML-KEM ciphertext for this key.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Encapsulate<'a>(#[serde(borrow)] pub PublicKey<'a>);

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Encapsulation<'a> {
    pub ciphertext: &'a [u8],
    pub secret: &'a [u8],
}

/// Replies with the secret in an ML-KEM ciphertext. A stored key needs the use `derive`.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Decapsulate<'a> {
    #[serde(borrow)]
    pub key: KeyRef<'a>,
    pub ciphertext: &'a [u8],
}

/// Makes an ordinary RSA key with the exponent 65537 and hands it to the caller. Nothing is stored.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct GenerateRsa {
    pub bits: u16,
}
