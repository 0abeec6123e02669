//! Reference files for the engine: ordinary PKCS#8 with a real public half and no secret.
//!
//! A [marker] takes the place of an EC key's scalar or an RSA key's
//! private exponent.

use const_oid::db::rfc5912::ID_EC_PUBLIC_KEY;
use der::Encode;
use der::asn1::{AnyRef, OctetStringRef, UintRef};
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfoRef};
use teasel_descriptor::{PublicKey, marker};

use crate::{Error, Result, oid};

/// The reference file for the stored RSA or EC key that has this public half, as PEM.
pub fn to_pem(public: PublicKey<'_>, marker: &[u8; marker::LEN]) -> Result<String> {
    Ok(crate::pem("PRIVATE KEY", &to_der(public, marker)?))
}

/// The same as DER.
pub fn to_der(public: PublicKey<'_>, marker: &[u8; marker::LEN]) -> Result<Vec<u8>> {
    match public {
        PublicKey::Rsa { n, e } => pkcs8(pkcs1::ALGORITHM_ID, &rsa(n, e, marker)?),
        PublicKey::Ec { curve, point } => {
            let curve_oid = oid::of_curve(curve).ok_or(Error::NoReferenceFormat)?;
            let mut scalar = vec![0; curve.field_len() - marker::LEN];
            scalar.extend(marker);
            let key = sec1::EcPrivateKey {
                private_key: &scalar,
                parameters: None,
                public_key: Some(point),
            };
            let algorithm = AlgorithmIdentifierRef {
                oid: ID_EC_PUBLIC_KEY,
                parameters: Some(AnyRef::from(&curve_oid)),
            };
            pkcs8(algorithm, &key.to_der()?)
        }
        PublicKey::Ed25519(_) | PublicKey::X25519(_) => Err(Error::NoReferenceFormat),
    }
}

fn rsa(n: &[u8], e: &[u8], marker: &[u8]) -> der::Result<Vec<u8>> {
    // OpenSSL loads even "primes" but cannot compute with them, so without Teasel a private
    // operation fails instead of giving a wrong answer.
    let (even, one) = (UintRef::new(&[2])?, UintRef::new(&[1])?);
    let key = pkcs1::RsaPrivateKey {
        modulus: UintRef::new(n)?,
        public_exponent: UintRef::new(e)?,
        private_exponent: UintRef::new(marker)?,
        prime1: even,
        prime2: even,
        exponent1: one,
        exponent2: one,
        coefficient: one,
        other_prime_infos: None,
    };
    key.to_der()
}

fn pkcs8(algorithm: AlgorithmIdentifierRef<'_>, key: &[u8]) -> Result<Vec<u8>> {
    Ok(PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(key)?).to_der()?)
}
