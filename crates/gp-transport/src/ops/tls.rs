//! A key in the TEE as the identity of a [rustls] client or server. Needs the feature `rustls`.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use rustls::sign::{CertifiedKey, SingleCertAndKey};
//!
//! # let chain = Vec::new();
//! let key = gp_transport::Tee::open()?.open_key("gateway")?;
//! let identity = CertifiedKey::new(chain, Arc::new(gp_transport::tls::TlsKey::new(&key)?));
//! identity.keys_match()?;
//! let crypto = Arc::new(rustls::crypto::ring::default_provider());
//! let config = rustls::ServerConfig::builder_with_provider(crypto)
//!     .with_safe_default_protocol_versions()?
//!     .with_no_client_auth()
//!     .with_cert_resolver(Arc::new(SingleCertAndKey::from(identity)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

use std::sync::Arc;

use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::{OtherError, SignatureAlgorithm, SignatureScheme as Tls};

use crate::signing::{Algorithm, SigningKey};
use crate::{Curve, Fault, Hash, KeyType, MlDsa, PrivateKey, Result};

/// Only TLS 1.2 has families, and it has no ML-DSA.
const ML_DSA: SignatureAlgorithm = SignatureAlgorithm::Unknown(0);

const RSA_SCHEMES: &[(Tls, Algorithm)] = &[
    (Tls::RSA_PSS_SHA256, Algorithm::RsaPss(Hash::Sha256)),
    (Tls::RSA_PSS_SHA384, Algorithm::RsaPss(Hash::Sha384)),
    (Tls::RSA_PSS_SHA512, Algorithm::RsaPss(Hash::Sha512)),
    (Tls::RSA_PKCS1_SHA256, Algorithm::RsaPkcs1(Hash::Sha256)),
    (Tls::RSA_PKCS1_SHA384, Algorithm::RsaPkcs1(Hash::Sha384)),
    (Tls::RSA_PKCS1_SHA512, Algorithm::RsaPkcs1(Hash::Sha512)),
];

/// An RSA, EC or Ed25519 key that implements [`rustls::sign::SigningKey`].
#[derive(Clone, Debug)]
pub struct TlsKey {
    key: PrivateKey,
    family: SignatureAlgorithm,
    /// Best first.
    schemes: &'static [(Tls, Algorithm)],
}

#[derive(Debug)]
struct Chosen(Tls, SigningKey);

impl TlsKey {
    /// Wraps a stored or ordinary key.
    pub fn new(key: &PrivateKey) -> Result<TlsKey> {
        use SignatureAlgorithm::{ECDSA, ED25519, RSA};
        let public = key.public_key().ok_or(Fault::WrongKeyType)?;
        let (family, schemes): (_, &[_]) = match public.key_type() {
            KeyType::Rsa(_) => (RSA, RSA_SCHEMES),
            KeyType::Ec(Curve::P256) => (
                ECDSA,
                &[(Tls::ECDSA_NISTP256_SHA256, Algorithm::Ecdsa(Hash::Sha256))],
            ),
            KeyType::Ec(Curve::P384) => (
                ECDSA,
                &[(Tls::ECDSA_NISTP384_SHA384, Algorithm::Ecdsa(Hash::Sha384))],
            ),
            KeyType::Ec(Curve::P521) => (
                ECDSA,
                &[(Tls::ECDSA_NISTP521_SHA512, Algorithm::Ecdsa(Hash::Sha512))],
            ),
            KeyType::Ed25519 => (ED25519, &[(Tls::ED25519, Algorithm::Ed25519)]),
            KeyType::MlDsa(MlDsa::MlDsa44) => (ML_DSA, &[(Tls::ML_DSA_44, Algorithm::MlDsa)]),
            KeyType::MlDsa(MlDsa::MlDsa65) => (ML_DSA, &[(Tls::ML_DSA_65, Algorithm::MlDsa)]),
            KeyType::MlDsa(MlDsa::MlDsa87) => (ML_DSA, &[(Tls::ML_DSA_87, Algorithm::MlDsa)]),
            KeyType::X25519 | KeyType::MlKem(_) | KeyType::Aes(_) | KeyType::Hmac => {
                return Err(Fault::WrongKeyType.into());
            }
        };
        Ok(TlsKey {
            key: key.clone(),
            family,
            schemes,
        })
    }
}

impl rustls::sign::SigningKey for TlsKey {
    fn choose_scheme(&self, offered: &[Tls]) -> Option<Box<dyn rustls::sign::Signer>> {
        let &(scheme, algorithm) = self
            .schemes
            .iter()
            .find(|(ours, _)| offered.contains(ours))?;
        Some(Box::new(Chosen(
            scheme,
            SigningKey::new(&self.key, algorithm).ok()?,
        )))
    }

    fn public_key(&self) -> Option<SubjectPublicKeyInfoDer<'_>> {
        self.key.public_key().map(|public| public.to_der().into())
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        self.family
    }
}

impl rustls::sign::Signer for Chosen {
    fn sign(&self, message: &[u8]) -> std::result::Result<Vec<u8>, rustls::Error> {
        (self.1.sign_for_x509(message)).map_err(|error| OtherError(Arc::new(error)).into())
    }

    fn scheme(&self) -> Tls {
        self.0
    }
}
