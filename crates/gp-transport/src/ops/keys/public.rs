#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

use der::asn1::{AnyRef, BitStringRef};
use der::pem::LineEnding;
use der::{Decode, Encode};
use spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use teasel_descriptor::certificate::{Certificate, RSASSA_PSS};
use teasel_descriptor::{Parameters, PublicForm, bit_len, command};

use super::ecdsa::{decode_pair, encode_pair};
use crate::pool::Bulk;
use crate::{Curve, Error, KeyType, Padding, PublicParts, Result, Scheme, Tee, limits};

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
    Rsa {
        n: Vec<u8>,
        e: Vec<u8>,
    },
    /// Bytes that [`PublicParts::from_bytes`] has accepted.
    Bytes(KeyType, Vec<u8>),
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
        Self::from_bytes(KeyType::Ec(curve), point)
    }

    /// An Ed25519 key, from its 32 bytes.
    pub fn ed25519(bytes: &[u8]) -> Result<PublicKey> {
        Self::from_bytes(KeyType::Ed25519, bytes)
    }

    /// An X25519 key, from its 32 bytes.
    pub fn x25519(bytes: &[u8]) -> Result<PublicKey> {
        Self::from_bytes(KeyType::X25519, bytes)
    }

    /// A key of any type but RSA, from its bytes. For EC those are an uncompressed SEC1 point.
    pub fn from_bytes(key_type: KeyType, bytes: &[u8]) -> Result<PublicKey> {
        if PublicParts::from_bytes(key_type, bytes).is_some() {
            return Ok(PublicKey(Owned::Bytes(key_type, bytes.to_vec())));
        }
        Err(Error::invalid(match (key_type, key_type.spec().public) {
            (KeyType::Ec(curve), _) => format!("not an uncompressed P-{} point", curve.bits()),
            (KeyType::Rsa(_), _) | (_, None) => format!("{key_type} has no public key of bytes"),
            (_, Some(public)) => format!("a public {key_type} key has {} bytes", public.len),
        }))
    }

    /// A key of any type, from its parts.
    pub fn from_parts(parts: PublicParts<'_>) -> Result<PublicKey> {
        match parts.form() {
            PublicForm::Rsa { n, e } => Self::rsa(n, e),
            PublicForm::Bytes(bytes) => Self::from_bytes(parts.key_type(), bytes),
        }
    }

    /// The key that a DER certificate is for.
    pub fn of_certificate(der: &[u8]) -> Result<PublicKey> {
        Self::from_der(Certificate::parse(der)?.public_key_info)
    }

    /// Whether a DER certificate is for this key, in any of the forms that X.509 has for it.
    pub fn matches_certificate(&self, der: &[u8]) -> bool {
        Certificate::parse(der).is_ok_and(|certificate| certificate.is_for(&self.parts()))
    }

    /// Reads a DER `SubjectPublicKeyInfo`. A key for PSS alone is read as any RSA key.
    pub fn from_der(der: &[u8]) -> Result<PublicKey> {
        let malformed = || Error::invalid("the public key is malformed");
        let info = SubjectPublicKeyInfoRef::from_der(der).map_err(|_| malformed())?;
        let bytes = info.subject_public_key.as_bytes().ok_or_else(malformed)?;
        let parameter = info.algorithm.parameters_oid().ok();
        let for_pss = (info.algorithm.oid == RSASSA_PSS).then_some(KeyType::Rsa(2048));
        match KeyType::from_oid(info.algorithm.oid, parameter).or(for_pss) {
            Some(KeyType::Rsa(_)) => {
                decode_pair(bytes).map_or_else(|| Err(malformed()), |[n, e]| Self::rsa(n, e))
            }
            Some(key_type) => Self::from_bytes(key_type, bytes),
            None => Err(Error::invalid(format!(
                "the public key's algorithm or curve is not supported; Teasel takes {}",
                KeyType::asymmetric_algorithms()
            ))),
        }
    }

    /// The numbers or bytes that make up the key.
    pub fn parts(&self) -> PublicParts<'_> {
        match &self.0 {
            Owned::Rsa { n, e } => PublicParts::Rsa { n, e },
            Owned::Bytes(key_type, bytes) => {
                PublicParts::from_bytes(*key_type, bytes).expect("it was accepted before")
            }
        }
    }

    /// The algorithm and size.
    pub fn key_type(&self) -> KeyType {
        match &self.0 {
            Owned::Rsa { n, .. } => KeyType::Rsa(bit_len(n) as u16),
            Owned::Bytes(key_type, _) => *key_type,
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

    /// Checks, in the TEE, a signature of `input`: a digest, or for Ed25519 and ML-DSA the message.
    pub fn verify(
        &self,
        tee: &Tee,
        scheme: Scheme,
        input: &[u8],
        signature: &[u8],
    ) -> Result<bool> {
        if scheme == Scheme::MlDsa {
            return self.verify_with_context(tee, &[], input, signature);
        }
        let (digest, message) = super::digest_and_message(scheme, input)?;
        self.verify_parts(tee, scheme, digest, message, signature)
    }

    pub(super) fn verify_parts(
        &self,
        tee: &Tee,
        scheme: Scheme,
        digest: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<bool> {
        // No key makes one so long, and it might not fit in a request.
        if signature.len() > limits::SIGNATURE_LEN {
            return Ok(false);
        }
        let request = command::Verify {
            key: self.parts(),
            scheme,
            digest,
            signature,
        };
        tee.compute(&request, Bulk::In(message), Ok)
    }

    /// Encrypts with RSA, in the TEE.
    pub fn encrypt(&self, tee: &Tee, padding: Padding<'_>, plaintext: &[u8]) -> Result<Vec<u8>> {
        let request = command::Encrypt {
            key: self.parts(),
            padding,
            plaintext,
        };
        tee.compute(&request, Bulk::NONE, |bytes| Ok(bytes.to_vec()))
    }

    fn encode(&self) -> der::Result<Vec<u8>> {
        let public = self.key_type().spec().public;
        let id = public.ok_or(der::ErrorKind::Failed)?.id;
        let parameters = match &id.parameters {
            Parameters::Absent => None,
            Parameters::Null => Some(AnyRef::NULL),
            Parameters::Curve(curve) => Some(curve.into()),
        };
        let bytes = match &self.0 {
            Owned::Rsa { n, e } => encode_pair(n, e)?,
            Owned::Bytes(_, bytes) => bytes.clone(),
        };
        let info = SubjectPublicKeyInfoRef {
            algorithm: AlgorithmIdentifierRef {
                oid: id.oid,
                parameters,
            },
            subject_public_key: BitStringRef::from_bytes(&bytes)?,
        };
        info.to_der()
    }
}

fn without_zeroes(number: &[u8]) -> &[u8] {
    &number[number.iter().take_while(|&&byte| byte == 0).count()..]
}
