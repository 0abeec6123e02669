use der::asn1::{AnyRef, BitStringRef, ObjectIdentifier};
use der::pem::LineEnding;
use der::{Decode, Encode};
use spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use teasel_descriptor::{bit_len, command};

use super::ecdsa::{decode_pair, encode_pair};
use crate::pool::Bulk;
use crate::{Curve, Error, KeyType, Padding, PublicParts, Result, Scheme, Ta, Tee, limits};

const RSA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1");
const EC: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");
const ED25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.112");
const X25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.110");
static CURVES: [(Curve, ObjectIdentifier); 3] = [
    (
        Curve::P256,
        ObjectIdentifier::new_unwrap("1.2.840.10045.3.1.7"),
    ),
    (Curve::P384, ObjectIdentifier::new_unwrap("1.3.132.0.34")),
    (Curve::P521, ObjectIdentifier::new_unwrap("1.3.132.0.35")),
];

/// A public key of a supported type and size. The TA checks the rest when it is used.
///
/// ```
/// use gp_transport::{KeyType, PublicKey};
///
/// let key = PublicKey::ed25519(&[7; 32])?;
/// assert_eq!(key.key_type(), KeyType::Ed25519);
/// assert_eq!(PublicKey::from_der(&key.to_der())?, key);
/// assert!(key.to_pem().starts_with("-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA"));
/// # Ok::<(), gp_transport::Error>(())
/// ```
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct PublicKey(Owned);

#[derive(Clone, Debug, Eq, PartialEq)]
enum Owned {
    Rsa { n: Vec<u8>, e: Vec<u8> },
    Ec(Curve, Vec<u8>),
    Ed25519([u8; 32]),
    X25519([u8; 32]),
}

impl PublicKey {
    /// An RSA key of 1024 to 4096 bits, from big-endian numbers.
    pub fn rsa(n: &[u8], e: &[u8]) -> Result<PublicKey> {
        let (n, e) = (without_zeroes(n), without_zeroes(e));
        let (least, most, bits) = (limits::RSA_MIN_BITS, limits::RSA_MAX_BITS, bit_len(n));
        if !(least..=most).contains(&bits) {
            let message = format!("the TEE takes RSA keys of {least} to {most} bits, not {bits}");
            return Err(Error::invalid(message));
        }
        if !(1..=n.len()).contains(&e.len()) {
            return Err(Error::invalid("the RSA public exponent is out of range"));
        }
        let (n, e) = (n.to_vec(), e.to_vec());
        Ok(PublicKey(Owned::Rsa { n, e }))
    }

    /// An EC key, from an uncompressed SEC1 point.
    pub fn ec(curve: Curve, point: &[u8]) -> Result<PublicKey> {
        if point.len() != 1 + 2 * curve.field_len() || point[0] != 4 {
            let message = format!("not an uncompressed P-{} point", curve.bits());
            return Err(Error::invalid(message));
        }
        Ok(PublicKey(Owned::Ec(curve, point.to_vec())))
    }

    /// An Ed25519 key, from its 32 bytes.
    pub fn ed25519(bytes: &[u8]) -> Result<PublicKey> {
        Ok(PublicKey(Owned::Ed25519(exactly_32(bytes)?)))
    }

    /// An X25519 key, from its 32 bytes.
    pub fn x25519(bytes: &[u8]) -> Result<PublicKey> {
        Ok(PublicKey(Owned::X25519(exactly_32(bytes)?)))
    }

    /// A key of any type, from its parts.
    pub fn from_parts(parts: PublicParts<'_>) -> Result<PublicKey> {
        match parts {
            PublicParts::Rsa { n, e } => Self::rsa(n, e),
            PublicParts::Ec { curve, point } => Self::ec(curve, point),
            PublicParts::Ed25519(bytes) => Self::ed25519(bytes),
            PublicParts::X25519(bytes) => Self::x25519(bytes),
        }
    }

    /// Reads a DER `SubjectPublicKeyInfo`.
    pub fn from_der(der: &[u8]) -> Result<PublicKey> {
        let malformed = || Error::invalid("the public key is malformed");
        let info = SubjectPublicKeyInfoRef::from_der(der).map_err(|_| malformed())?;
        let bytes = info.subject_public_key.as_bytes().ok_or_else(malformed)?;
        let parameter = info.algorithm.parameters_oid().ok();
        let curve = CURVES.iter().find(|(_, oid)| Some(*oid) == parameter);
        match (info.algorithm.oid, curve) {
            (RSA, _) => {
                decode_pair(bytes).map_or_else(|| Err(malformed()), |[n, e]| Self::rsa(n, e))
            }
            (EC, Some((curve, _))) => Self::ec(*curve, bytes),
            (ED25519, _) => Self::ed25519(bytes),
            (X25519, _) => Self::x25519(bytes),
            _ => Err(Error::invalid(
                "the public key is not RSA, P-256, P-384, P-521, Ed25519 or X25519",
            )),
        }
    }

    /// The numbers or bytes that make up the key.
    pub fn parts(&self) -> PublicParts<'_> {
        match &self.0 {
            Owned::Rsa { n, e } => PublicParts::Rsa { n, e },
            Owned::Ec(curve, point) => PublicParts::Ec {
                curve: *curve,
                point,
            },
            Owned::Ed25519(bytes) => PublicParts::Ed25519(bytes),
            Owned::X25519(bytes) => PublicParts::X25519(bytes),
        }
    }

    /// The algorithm and size.
    pub fn key_type(&self) -> KeyType {
        match &self.0 {
            Owned::Rsa { n, .. } => KeyType::Rsa(bit_len(n) as u16),
            Owned::Ec(curve, _) => KeyType::Ec(*curve),
            Owned::Ed25519(_) => KeyType::Ed25519,
            Owned::X25519(_) => KeyType::X25519,
        }
    }

    /// The key as a DER `SubjectPublicKeyInfo`.
    pub fn to_der(&self) -> Vec<u8> {
        self.encode()
            .expect("DER fails only on lengths far above any key's")
    }

    /// The key as a PEM `PUBLIC KEY`.
    pub fn to_pem(&self) -> String {
        der::pem::encode_string("PUBLIC KEY", LineEnding::LF, &self.to_der())
            .expect("the label is valid and the key is short")
    }

    /// Checks, in the TEE, a signature of `input`: a digest, or for Ed25519 the message.
    pub fn verify(
        &self,
        tee: &Tee,
        scheme: Scheme,
        input: &[u8],
        signature: &[u8],
    ) -> Result<bool> {
        if signature.len() > limits::RSA_MAX_BITS / 8 {
            return Ok(false);
        }
        let (digest, message) = super::digest_and_message(scheme, input)?;
        let request = command::Verify {
            key: self.parts(),
            scheme,
            digest,
            signature,
        };
        tee.call(Ta::Keys, &request, Bulk::In(message), Ok)
    }

    /// Encrypts with RSA, in the TEE.
    pub fn encrypt(&self, tee: &Tee, padding: Padding<'_>, plaintext: &[u8]) -> Result<Vec<u8>> {
        let request = command::Encrypt {
            key: self.parts(),
            padding,
            plaintext,
        };
        tee.call(Ta::Keys, &request, Bulk::NONE, |bytes| Ok(bytes.to_vec()))
    }

    fn encode(&self) -> der::Result<Vec<u8>> {
        let (oid, parameters, bytes) = match &self.0 {
            Owned::Rsa { n, e } => (RSA, Some(AnyRef::NULL), encode_pair(n, e)?),
            Owned::Ec(curve, point) => {
                let named = CURVES.iter().find(|(known, _)| known == curve);
                (EC, named.map(|(_, oid)| oid.into()), point.clone())
            }
            Owned::Ed25519(bytes) => (ED25519, None, bytes.to_vec()),
            Owned::X25519(bytes) => (X25519, None, bytes.to_vec()),
        };
        let info = SubjectPublicKeyInfoRef {
            algorithm: AlgorithmIdentifierRef { oid, parameters },
            subject_public_key: BitStringRef::from_bytes(&bytes)?,
        };
        info.to_der()
    }
}

fn without_zeroes(number: &[u8]) -> &[u8] {
    &number[number.iter().take_while(|&&byte| byte == 0).count()..]
}

fn exactly_32(bytes: &[u8]) -> Result<[u8; 32]> {
    (bytes.try_into()).map_err(|_| Error::invalid("an Ed25519 or X25519 public key has 32 bytes"))
}
