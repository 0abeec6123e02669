use serde::{Deserialize, Serialize};

use crate::{KeyType, limits};

/// A digest algorithm.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are the standards' own")]
pub enum Hash {
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
}

impl Hash {
    /// Every digest algorithm.
    pub const ALL: &'static [Hash] = &[
        Hash::Sha1,
        Hash::Sha224,
        Hash::Sha256,
        Hash::Sha384,
        Hash::Sha512,
    ];

    /// Bytes in a digest.
    pub const fn digest_len(self) -> usize {
        match self {
            Hash::Sha1 => 20,
            Hash::Sha224 => 28,
            Hash::Sha256 => 32,
            Hash::Sha384 => 48,
            Hash::Sha512 => 64,
        }
    }

    /// Bytes in an input block.
    pub const fn block_len(self) -> usize {
        match self {
            Hash::Sha1 | Hash::Sha224 | Hash::Sha256 => 64,
            Hash::Sha384 | Hash::Sha512 => 128,
        }
    }
}

/// An unauthenticated AES mode.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Mode {
    /// Whole blocks, no IV.
    Ecb,
    /// Whole blocks, chained.
    Cbc,
    /// Any length, with a 128-bit big-endian counter.
    Ctr,
}

/// Which way a cipher runs.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub enum Direction {
    /// Plaintext to ciphertext.
    Encrypt,
    /// Ciphertext to plaintext.
    Decrypt,
}

/// A NIST prime curve. Later releases may add curves.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the names are the standards' own")]
pub enum Curve {
    P256,
    P384,
    P521,
}

impl Curve {
    /// Every curve.
    pub const ALL: &'static [Curve] = &[Curve::P256, Curve::P384, Curve::P521];

    /// Bits in a coordinate or scalar.
    pub const fn bits(self) -> usize {
        match self {
            Curve::P256 => 256,
            Curve::P384 => 384,
            Curve::P521 => 521,
        }
    }

    /// Bytes in a coordinate or scalar.
    pub const fn field_len(self) -> usize {
        self.bits().div_ceil(8)
    }
}

/// A parameter set of ML-DSA.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the names are the standards' own")]
pub enum MlDsa {
    MlDsa44,
    MlDsa65,
    MlDsa87,
}

/// A parameter set of ML-KEM.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the names are the standards' own")]
pub enum MlKem {
    MlKem768,
    MlKem1024,
}

/// A signature scheme, and what its input is. Later releases may add schemes.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Scheme {
    /// RSASSA-PKCS1-v1_5 of a digest.
    RsaPkcs1(Hash),
    /// PKCS#1 v1.5 signature padding around the input as it is. A key that lacks any of RSA's uses
    /// takes only a DigestInfo, or at most 64 bytes.
    RsaPkcs1Bare,
    /// RSASSA-PSS of a digest.
    RsaPss {
        /// The algorithm that made the digest.
        hash: Hash,
        /// The algorithm under MGF1.
        mgf: Hash,
        /// Bytes of salt. `None` signs with as many as fit, and verifies with any number.
        salt_len: Option<u16>,
    },
    /// ECDSA of a digest of 1 to 128 bytes. The signature is `r` then `s`, each of field width.
    Ecdsa,
    /// Ed25519 of a whole message.
    Ed25519,
    /// Hedged ML-DSA of a whole message. In a request, the digest's place holds the context.
    MlDsa,
    /// The same, of a message's representative: the 64 bytes that FIPS 204 calls mu.
    MlDsaMu,
}

impl Scheme {
    /// Whether keys of this type sign with the scheme.
    pub const fn fits(self, key_type: KeyType) -> bool {
        match self {
            Scheme::RsaPkcs1(_) | Scheme::RsaPkcs1Bare | Scheme::RsaPss { .. } => {
                matches!(key_type, KeyType::Rsa(_))
            }
            Scheme::Ecdsa => matches!(key_type, KeyType::Ec(_)),
            Scheme::Ed25519 => matches!(key_type, KeyType::Ed25519),
            Scheme::MlDsa | Scheme::MlDsaMu => matches!(key_type, KeyType::MlDsa(_)),
        }
    }

    /// The longest input of a scheme that signs whole messages, which travel as bulk data. Any
    /// other scheme signs a digest, which travels in the request.
    pub const fn max_message_len(self) -> Option<usize> {
        match self {
            Scheme::RsaPkcs1(_)
            | Scheme::RsaPkcs1Bare
            | Scheme::RsaPss { .. }
            | Scheme::Ecdsa
            | Scheme::MlDsaMu => None,
            Scheme::Ed25519 => Some(limits::ED25519_MESSAGE_LEN),
            Scheme::MlDsa => Some(limits::ML_DSA_WHOLE_LEN),
        }
    }
}

/// An RSA encryption padding.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Padding<'a> {
    /// RSAES-PKCS1-v1_5. Decryption needs the use `decrypt-pkcs1`, and rejects implicitly: bad
    /// padding gives an unpredictable but repeatable message, and so no verdict to pass on.
    Pkcs1,
    /// RSAES-OAEP. Decryption needs the use `decrypt`.
    Oaep {
        /// The algorithm that hashes the label.
        hash: Hash,
        /// The algorithm under MGF1.
        mgf: Hash,
        /// The label, usually empty.
        label: &'a [u8],
    },
    /// None: input and output are as wide as the modulus. The private operation needs all three
    /// of RSA's uses, except that `sign` alone serves for a block that the TA
    /// recognises as PKCS#1 v1.5 or as PSS with a salt no longer than its digest.
    Raw,
    /// Decryption of RSAES-PKCS1-v1_5 for a caller that must report bad padding, and checks it in
    /// constant time. The result is as wide as the modulus: the padded message with `0xff` for its
    /// filler, or all zeroes if the padding is bad. It needs the use `decrypt-pkcs1`.
    Pkcs1Block,
}
