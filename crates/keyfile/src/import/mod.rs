//! Reads a key, with its secret, for import into a TEE.

mod asymmetric;
mod encrypted;
mod symmetric;

use teasel_descriptor::{KeyType, PrivateKey, wire};
use zeroize::Zeroizing;

use crate::armor::{Document, documents};
use crate::shape::Shape;
use crate::{Error, KeyFile, Result};

pub use symmetric::{Encoding, symmetric_key};

/// A key and its secret, wiped on drop.
pub struct Key {
    encoded: Zeroizing<Vec<u8>>,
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

    fn new(parts: PrivateKey<'_>) -> Result<Key> {
        let len = wire::encoded_len(&parts).map_err(|_| Error::TooLarge)?;
        let mut encoded = Zeroizing::new(vec![0; len]);
        wire::encode(&parts, &mut encoded).map_err(|_| Error::TooLarge)?;
        Ok(Key { encoded })
    }
}

/// Reads the one private key in `file`: PKCS#8, PKCS#1 or SEC1, as PEM or DER.
///
/// Certificates, parameters and text around it are ignored. An encrypted key without a `password`
/// gives [`Error::PasswordNeeded`], so a caller need ask for one only then.
pub fn private_key(file: &[u8], password: Option<&[u8]>) -> Result<Key> {
    let documents = documents(file)?;
    let keys: Vec<&Document> = documents.iter().filter(|one| is_key(one)).collect();
    let key = match keys[..] {
        [] => return Err(explain_absence(&documents)),
        [key] => key,
        _ => return Err(Error::SeveralKeys(keys.len())),
    };
    let decrypted = match (&key.dek_info, Shape::of(&key.der)) {
        (Some(dek_info), _) => encrypted::traditional(dek_info, &key.der, password)?,
        (None, Shape::EncryptedPkcs8) => encrypted::pkcs8(&key.der, password)?,
        (None, _) => return asymmetric::read(&key.der),
    };
    // One wrong password in 256 leaves valid padding.
    match Shape::of(&decrypted) {
        Shape::Invalid | Shape::Other => Err(Error::WrongPassword),
        _ => asymmetric::read(&decrypted),
    }
}

fn is_key(document: &Document) -> bool {
    use Shape::{Dsa, EncryptedPkcs8, Pkcs1, Pkcs8, Sec1};
    let shape = Shape::of(&document.der);
    document.dek_info.is_some() || matches!(shape, Pkcs8 | EncryptedPkcs8 | Pkcs1 | Sec1 | Dsa)
}

fn explain_absence(documents: &[Document]) -> Error {
    let holds = |shape| documents.iter().any(|one| Shape::of(&one.der) == shape);
    let is_ours = |one: &Document| KeyFile::from_der(&one.der) != Ok(None);
    if holds(Shape::Invalid) {
        Error::BAD_DER
    } else if documents.iter().any(is_ours) {
        Error::Reference
    } else if holds(Shape::Pkcs12) {
        Error::Pkcs12
    } else if holds(Shape::PublicKey) || holds(Shape::RsaPublicKey) {
        Error::PublicKeyOnly
    } else if holds(Shape::Signed) {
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
