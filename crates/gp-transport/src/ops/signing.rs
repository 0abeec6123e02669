//! Keys in the TEE, behind RustCrypto's [`signature`] traits.
//!
//! They work with any signature type that has a byte encoding, such as `p256::ecdsa::Signature`,
//! its DER form, `ed25519::Signature` or `rsa::pss::Signature`, and with this module's own.
//!
//! ```no_run
//! use gp_transport::signing::{Algorithm, Signature, SigningKey};
//! use gp_transport::{Hash, Tee};
//! use signature::{Keypair, Signer, Verifier};
//!
//! let key = Tee::open()?.open_key("gateway")?;
//! let signer = SigningKey::new(&key, Algorithm::Ecdsa(Hash::Sha256))?;
//! let signature: Signature = signer.try_sign(b"reading: 21.5")?;
//! signer.verifying_key().verify(b"reading: 21.5", &signature)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use signature::hazmat::{PrehashSigner, PrehashVerifier};
use signature::{Keypair, SignatureEncoding, Signer, Verifier};

use crate::{Fault, Hash, KeyType, PrivateKey, PublicKey, Result, Scheme, Tee, ecdsa};

/// How whole messages are signed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Algorithm {
    /// RSASSA-PKCS1-v1_5.
    RsaPkcs1(Hash),
    /// RSASSA-PSS, with the same digest under MGF1 and a salt of its length.
    RsaPss(Hash),
    /// ECDSA.
    Ecdsa(Hash),
    /// Ed25519.
    Ed25519,
    /// ML-DSA, with an empty context.
    MlDsa,
}

/// A private key that signs whole messages, hashing them in the TEE too.
#[derive(Clone, Debug)]
pub struct SigningKey {
    key: PrivateKey,
    verifier: VerifyingKey,
}

/// A public key that checks signatures in the TEE.
#[derive(Clone, Debug)]
pub struct VerifyingKey {
    tee: Tee,
    key: PublicKey,
    algorithm: Algorithm,
}

/// The bytes of any signature. For ECDSA they are `r` then `s`.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Signature(Vec<u8>);

impl Algorithm {
    /// Whether keys of this type can use the algorithm.
    pub fn fits(self, key_type: KeyType) -> bool {
        self.scheme().fits(key_type)
    }

    fn scheme(self) -> Scheme {
        match self {
            Algorithm::RsaPkcs1(hash) => Scheme::RsaPkcs1(hash),
            Algorithm::RsaPss(hash) => Scheme::RsaPss {
                hash,
                mgf: hash,
                salt_len: Some(hash.digest_len() as u16),
            },
            Algorithm::Ecdsa(_) => Scheme::Ecdsa,
            Algorithm::Ed25519 => Scheme::Ed25519,
            Algorithm::MlDsa => Scheme::MlDsa,
        }
    }

    fn hash(self) -> Option<Hash> {
        match self {
            Algorithm::RsaPkcs1(hash) | Algorithm::RsaPss(hash) | Algorithm::Ecdsa(hash) => {
                Some(hash)
            }
            Algorithm::Ed25519 | Algorithm::MlDsa => None,
        }
    }
}

impl SigningKey {
    /// Pairs a stored or ordinary key with an algorithm that fits it.
    pub fn new(key: &PrivateKey, algorithm: Algorithm) -> Result<SigningKey> {
        let public = key.public_key().ok_or(Fault::WrongKeyType)?;
        Ok(SigningKey {
            verifier: VerifyingKey::new(key.tee(), public.clone(), algorithm)?,
            key: key.clone(),
        })
    }

    /// Signs `message` in the form that X.509, CMS and TLS use: for ECDSA, DER.
    pub fn sign_for_x509(&self, message: &[u8]) -> Result<Vec<u8>> {
        let algorithm = self.verifier.algorithm;
        let signature = self
            .key
            .sign(algorithm.scheme(), &self.verifier.input(message)?)?;
        match algorithm {
            Algorithm::Ecdsa(_) => ecdsa::to_der(&signature),
            _ => Ok(signature),
        }
    }

    fn sign_input<S: SignatureEncoding>(&self, input: &[u8]) -> signature::Result<S> {
        let algorithm = self.verifier.algorithm;
        let bytes = self.key.sign(algorithm.scheme(), input)?;
        let signature = match (S::try_from(&bytes).ok(), algorithm) {
            (None, Algorithm::Ecdsa(_)) => S::try_from(&ecdsa::to_der(&bytes)?).ok(),
            (signature, _) => signature,
        };
        signature
            .ok_or_else(|| crate::Error::invalid("the signature type does not fit the key").into())
    }
}

impl VerifyingKey {
    /// Pairs a public key with an algorithm that fits it.
    pub fn new(tee: &Tee, key: PublicKey, algorithm: Algorithm) -> Result<VerifyingKey> {
        if !algorithm.fits(key.key_type()) {
            return Err(Fault::WrongKeyType.into());
        }
        Ok(VerifyingKey {
            tee: tee.clone(),
            key,
            algorithm,
        })
    }

    /// The key itself.
    pub fn public_key(&self) -> &PublicKey {
        &self.key
    }

    /// What is signed for `message`: its digest, or for Ed25519 itself.
    fn input(&self, message: &[u8]) -> Result<Vec<u8>> {
        match self.algorithm.hash() {
            Some(hash) => Ok(self.tee.digest(hash, message)?.to_vec()),
            None => Ok(message.to_vec()),
        }
    }

    /// Ed25519 signs messages, and would take a digest for one.
    fn prehashed<'a>(&self, digest: &'a [u8]) -> Result<&'a [u8]> {
        let hash = self.algorithm.hash().ok_or(Fault::WrongKeyType)?;
        (digest.len() == hash.digest_len())
            .then_some(digest)
            .ok_or_else(|| Fault::BadLength.into())
    }

    fn verify_input(&self, input: &[u8], signature: &[u8]) -> signature::Result<()> {
        let signature = match self.key.key_type() {
            KeyType::Ec(curve) if signature.len() != 2 * curve.field_len() => {
                ecdsa::from_der(curve, signature)?
            }
            _ => signature.to_vec(),
        };
        let is_valid = self
            .key
            .verify(&self.tee, self.algorithm.scheme(), input, &signature)?;
        is_valid.then_some(()).ok_or_else(signature::Error::new)
    }
}

impl<S: SignatureEncoding> Signer<S> for SigningKey {
    fn try_sign(&self, message: &[u8]) -> signature::Result<S> {
        self.sign_input(&self.verifier.input(message)?)
    }
}

impl<S: SignatureEncoding> PrehashSigner<S> for SigningKey {
    fn sign_prehash(&self, digest: &[u8]) -> signature::Result<S> {
        self.sign_input(self.verifier.prehashed(digest)?)
    }
}

impl Keypair for SigningKey {
    type VerifyingKey = VerifyingKey;

    fn verifying_key(&self) -> VerifyingKey {
        self.verifier.clone()
    }
}

impl<S: SignatureEncoding> Verifier<S> for VerifyingKey {
    fn verify(&self, message: &[u8], signature: &S) -> signature::Result<()> {
        self.verify_input(&self.input(message)?, signature.to_bytes().as_ref())
    }
}

impl<S: SignatureEncoding> PrehashVerifier<S> for VerifyingKey {
    fn verify_prehash(&self, digest: &[u8], signature: &S) -> signature::Result<()> {
        self.verify_input(self.prehashed(digest)?, signature.to_bytes().as_ref())
    }
}

impl SignatureEncoding for Signature {
    type Repr = Vec<u8>;
}

impl From<&[u8]> for Signature {
    fn from(bytes: &[u8]) -> Signature {
        Signature(bytes.to_vec())
    }
}

impl From<Signature> for Vec<u8> {
    fn from(signature: Signature) -> Vec<u8> {
        signature.0
    }
}

impl AsRef<[u8]> for Signature {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl From<crate::Error> for signature::Error {
    fn from(error: crate::Error) -> signature::Error {
        signature::Error::from_source(error)
    }
}
