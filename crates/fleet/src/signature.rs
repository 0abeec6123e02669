//! Checks one certificate's signature.

use const_oid::ObjectIdentifier;
use const_oid::db::rfc5912::{
    ECDSA_WITH_SHA_256, ECDSA_WITH_SHA_384, ECDSA_WITH_SHA_512, ID_EC_PUBLIC_KEY, RSA_ENCRYPTION,
    SECP_256_R_1, SECP_384_R_1, SECP_521_R_1, SHA_256_WITH_RSA_ENCRYPTION,
    SHA_384_WITH_RSA_ENCRYPTION, SHA_512_WITH_RSA_ENCRYPTION,
};
use const_oid::db::rfc8410::ID_ED_25519;
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use rsa::pkcs1::DecodeRsaPublicKey;
use rsa::traits::PublicKeyParts;
use rsa::{Pkcs1v15Sign, PublicKey};
use sha2::digest::Digest;
use sha2::{Sha256, Sha384, Sha512};
use x509_cert::spki::SubjectPublicKeyInfoRef as Spki;

const RSA_MIN_BYTES: usize = 256;

/// Whether `key` made `signature`, or `None` if the algorithm or key is not one that is trusted.
pub(crate) fn is_valid(
    key: &Spki<'_>,
    algorithm: ObjectIdentifier,
    message: &[u8],
    signature: &[u8],
) -> Option<bool> {
    match algorithm {
        ECDSA_WITH_SHA_256 => ecdsa(key, &Sha256::digest(message), signature),
        ECDSA_WITH_SHA_384 => ecdsa(key, &Sha384::digest(message), signature),
        ECDSA_WITH_SHA_512 => ecdsa(key, &Sha512::digest(message), signature),
        SHA_256_WITH_RSA_ENCRYPTION => rsa::<Sha256>(key, message, signature),
        SHA_384_WITH_RSA_ENCRYPTION => rsa::<Sha384>(key, message, signature),
        SHA_512_WITH_RSA_ENCRYPTION => rsa::<Sha512>(key, message, signature),
        ID_ED_25519 => Some(ed25519(key, message, signature).is_some()),
        _ => None,
    }
}

fn ecdsa(key: &Spki<'_>, digest: &[u8], signature: &[u8]) -> Option<bool> {
    let point = key.subject_public_key.raw_bytes();
    // ECDSA reads a short digest as a number, but the curve crates want one of near field width.
    let widened = |len: usize| [&vec![0; len.saturating_sub(digest.len())], digest].concat();
    macro_rules! on {
        ($curve:ident, $len:literal) => {
            $curve::ecdsa::VerifyingKey::from_sec1_bytes(point).and_then(|key| {
                let signature = $curve::ecdsa::Signature::from_der(signature)?;
                key.verify_prehash(&widened($len), &signature)
            })
        };
    }
    let verdict = match key.algorithm.oids() {
        Ok((ID_EC_PUBLIC_KEY, Some(SECP_256_R_1))) => on!(p256, 32),
        Ok((ID_EC_PUBLIC_KEY, Some(SECP_384_R_1))) => on!(p384, 48),
        Ok((ID_EC_PUBLIC_KEY, Some(SECP_521_R_1))) => on!(p521, 64),
        Ok((ID_EC_PUBLIC_KEY, _)) => return None,
        _ => return Some(false),
    };
    Some(verdict.is_ok())
}

fn rsa<D>(key: &Spki<'_>, message: &[u8], signature: &[u8]) -> Option<bool>
where
    D: Digest + const_oid::AssociatedOid,
{
    if key.algorithm.oid != RSA_ENCRYPTION {
        return Some(false);
    }
    let key = PublicKey::from_pkcs1_der(key.subject_public_key.raw_bytes()).ok()?;
    let verdict = key.verify(Pkcs1v15Sign::new::<D>(), &D::digest(message), signature);
    (key.size() >= RSA_MIN_BYTES).then_some(verdict.is_ok())
}

fn ed25519(key: &Spki<'_>, message: &[u8], signature: &[u8]) -> Option<()> {
    key.algorithm.assert_algorithm_oid(ID_ED_25519).ok()?;
    let key = ed25519_dalek::VerifyingKey::try_from(key.subject_public_key.raw_bytes()).ok()?;
    key.verify_strict(message, &signature.try_into().ok()?).ok()
}
