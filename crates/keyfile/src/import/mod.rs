//! Reads a key, with its secret, for import into a TEE.

mod asymmetric;
mod encrypted;
mod lattice;
mod openssh;
mod password;
mod pkcs12;
mod symmetric;

use teasel_descriptor::{KeyType, PrivateKey, wire};
use zeroize::Zeroizing;

use self::password::Password;
use crate::armor::{Document, documents};
use crate::public::signed_among;
use crate::shape::Shape;
use crate::{Error, KeyFile, Result};

pub use symmetric::{Encoding, symmetric_key};

/// A key and its secret, wiped on drop.
pub struct Key {
    encoded: Zeroizing<Vec<u8>>,
    certificates: Result<Vec<Vec<u8>>>,
}

impl Key {
    /// The key's algorithm and size.
    pub fn key_type(&self) -> KeyType {
        self.parts().key_type()
    }

    /// The key's numbers, with the public half even if the file had none.
    pub fn parts(&self) -> PrivateKey<'_> {
        wire::decode(&self.encoded).expect("`Key::new` encoded it")
    }

    /// The DER of the certificates in the same file, whoever they are for, or why those cannot be
    /// read. There may be none.
    pub fn certificates(&self) -> Result<Vec<Vec<u8>>> {
        self.certificates.clone()
    }

    fn with_certificates(mut self, certificates: Result<Vec<Vec<u8>>>) -> Key {
        self.certificates = certificates;
        self
    }

    fn new(parts: PrivateKey<'_>) -> Result<Key> {
        let len = wire::encoded_len(&parts).map_err(|_| Error::TooLarge)?;
        let mut encoded = Zeroizing::new(vec![0; len]);
        wire::encode(&parts, &mut encoded).map_err(|_| Error::TooLarge)?;
        Ok(Key {
            encoded,
            certificates: Ok(Vec::new()),
        })
    }
}

/// Reads the one private key in `file`: PKCS#8, PKCS#1, SEC1 or PKCS#12, as PEM or DER, or OpenSSH's.
///
/// Certificates, parameters and text may surround it. An encrypted key without a `password` gives
/// [`Error::PasswordNeeded`], so a caller need ask for one only then.
pub fn private_key(file: &[u8], password: Option<&[u8]>) -> Result<Key> {
    let documents = documents(file)?;
    let keys: Vec<&Document> = documents.iter().filter(|one| is_key(one)).collect();
    let key = match keys[..] {
        [] => return Err(explain_absence(&documents)),
        [key] => key,
        _ => return Err(Error::SeveralKeys(keys.len())),
    };
    let key = match (&key.dek_info, Shape::of(&key.der)) {
        (Some(dek_info), _) => {
            read_decrypted(&encrypted::traditional(dek_info, &key.der, password)?)
        }
        (None, Shape::EncryptedPkcs8) => {
            let password = password.map(Password::new);
            read_decrypted(&encrypted::pkcs8(&key.der, password.as_ref())?)
        }
        (None, Shape::Pkcs12) => return pkcs12::private_key(&key.der, password),
        (None, Shape::OpenSsh) => openssh::read(&key.der, password),
        (None, _) => asymmetric::read(&key.der),
    };
    Ok(key?.with_certificates(signed_among(&documents).map(without_requests)))
}

/// As [`certificates`](crate::certificates), but it opens a PKCS#12 bundle, and takes no requests.
pub fn certificates(file: &[u8], password: Option<&[u8]>) -> Result<Vec<Vec<u8>>> {
    let (found, if_none) = match crate::certificates(file) {
        Err(Error::Pkcs12) => match &documents(file)?[..] {
            [bundle] => (
                pkcs12::certificates(&bundle.der, password)?,
                Error::Missing("certificate"),
            ),
            _ => return Err(Error::Pkcs12),
        },
        signed => (without_requests(signed?), Error::RequestOnly),
    };
    Some(found).filter(|all| !all.is_empty()).ok_or(if_none)
}

fn without_requests(mut signed: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    signed.retain(|der| Shape::of(der) == Shape::Certificate);
    signed
}

fn read_decrypted(der: &[u8]) -> Result<Key> {
    // One wrong password in 256 leaves valid padding.
    match Shape::of(der) {
        Shape::Invalid | Shape::Other => Err(Error::WrongPassword),
        _ => asymmetric::read(der),
    }
}

fn is_key(document: &Document) -> bool {
    use Shape::{Dsa, EncryptedPkcs8, OpenSsh, Pkcs1, Pkcs8, Pkcs12, Sec1};
    document.dek_info.is_some()
        || matches!(
            Shape::of(&document.der),
            Pkcs8 | EncryptedPkcs8 | Pkcs1 | Sec1 | Dsa | Pkcs12 | OpenSsh
        )
}

fn explain_absence(documents: &[Document]) -> Error {
    let holds = |shape| documents.iter().any(|one| Shape::of(&one.der) == shape);
    let is_ours = |one: &Document| KeyFile::from_der(&one.der) != Ok(None);
    if holds(Shape::Invalid) {
        Error::BAD_DER
    } else if documents.iter().any(is_ours) {
        Error::Reference
    } else if holds(Shape::PublicKey) || holds(Shape::RsaPublicKey) {
        Error::PublicKeyOnly
    } else if holds(Shape::Certificate) || holds(Shape::Request) || holds(Shape::Pkcs7) {
        Error::CertificateOnly
    } else {
        Error::Missing("private key")
    }
}

/// An identifier's usual name if it has one, and its number.
fn describe(oid: const_oid::ObjectIdentifier) -> String {
    let name = match oid.to_string().as_str() {
        "1.3.132.0.10" => Some("secp256k1"),
        "1.2.840.113549.1.3.1" => Some("Diffie-Hellman"),
        other if other.starts_with("1.3.36.3.3.2.8.1.1.") => Some("Brainpool"),
        _ => const_oid::db::DB.by_oid(&oid),
    };
    name.map_or_else(|| oid.to_string(), |name| format!("{name} ({oid})"))
}
