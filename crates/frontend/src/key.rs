//! Stored keys, and the public-key operations that go to the TEE.

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

use gp_transport::{
    Error, ErrorKind, Fault, KeyParts, KeyType, Padding, PrivateKey, PublicKey, Scheme, StoredKey,
    key_name,
};
use zeroize::Zeroizing;

use crate::rsa_type::RsaType;
use crate::usage::record;
use crate::{Class, Result, tee};

/// A private key that the TEE works with, stored or ordinary.
#[derive(Clone)]
pub struct Key(Kind);

#[derive(Clone)]
enum Kind {
    Stored(StoredKey, RsaType),
    Ordinary(PrivateKey, Class),
}

impl Key {
    /// Opens the stored key `teasel:NAME`, or plain `NAME`. This is the access check. An RSA
    /// key's name may be followed by `?type=rsa` or `?type=rsa-pss`.
    pub fn open(uri: &str) -> Result<Key> {
        let (uri, rsa_type) = RsaType::split(uri)?;
        let key = open_stored(uri)?;
        rsa_type.check(&key)?;
        Ok(Key(Kind::Stored(key, rsa_type)))
    }

    /// Wraps a key whose secret the program holds. It is sent to the TEE with each operation.
    pub fn ordinary(parts: KeyParts<'_>) -> Result<Key> {
        let class = class_of(parts.key_type())?;
        Ok(Key(Kind::Ordinary(PrivateKey::raw(tee()?, parts)?, class)))
    }

    /// The stored key, unless this is an ordinary one.
    pub fn stored(&self) -> Option<&StoredKey> {
        match &self.0 {
            Kind::Stored(key, _) => Some(key),
            Kind::Ordinary(..) => None,
        }
    }

    /// The public half. AES and HMAC keys have none.
    pub fn public_key(&self) -> Option<&PublicKey> {
        self.parts().0.public_key()
    }

    /// The public half as a SubjectPublicKeyInfo, if OpenSSL is to know the key as `RSA-PSS`.
    pub fn pss_public_key(&self) -> Result<Option<Vec<u8>>> {
        match &self.0 {
            Kind::Stored(key, rsa_type) => rsa_type.pss_public_key(key),
            Kind::Ordinary(..) => Ok(None),
        }
    }

    /// Signs a digest, or for Ed25519 a message.
    pub fn sign(&self, scheme: Scheme, input: &[u8]) -> Result<Vec<u8>> {
        self.run("sign", |key| key.sign(scheme, input))
    }

    /// The RSA private operation. With [`Padding::Raw`] it also signs an encoded block.
    pub fn decrypt(&self, padding: Padding<'_>, ciphertext: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        self.run("decrypt", |key| key.decrypt(padding, ciphertext))
    }

    /// Signs a block that the caller has encoded to the width of the RSA modulus.
    pub fn sign_block(&self, block: &[u8]) -> Result<Vec<u8>> {
        self.run("sign", |key| Ok(key.decrypt(Padding::Raw, block)?.to_vec()))
    }

    /// ECDH or X25519.
    pub fn derive(&self, peer: &PublicKey) -> Result<Zeroizing<Vec<u8>>> {
        self.run("derive", |key| key.derive(peer))
    }

    /// Signs a message with ML-DSA, under a context.
    pub fn sign_with_context(&self, context: &[u8], message: &[u8]) -> Result<Vec<u8>> {
        self.run("sign", |key| key.sign_with_context(context, message))
    }

    /// The secret in an ML-KEM ciphertext.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        self.run("decapsulate", |key| key.decapsulate(ciphertext))
    }

    fn parts(&self) -> (&PrivateKey, Class) {
        match &self.0 {
            Kind::Stored(key, _) => (key, Class::Stored),
            Kind::Ordinary(key, class) => (key, *class),
        }
    }

    fn run<T>(&self, name: &str, operation: impl FnOnce(&PrivateKey) -> Result<T>) -> Result<T> {
        let (key, class) = self.parts();
        operation(key).inspect(|_| record(class, name))
    }
}

impl From<StoredKey> for Key {
    fn from(key: StoredKey) -> Key {
        Key(Kind::Stored(key, RsaType::AsCertified))
    }
}

/// Checks a signature in the TEE.
pub fn verify(key: &PublicKey, scheme: Scheme, input: &[u8], signature: &[u8]) -> Result<bool> {
    let valid = key.verify(tee()?, scheme, input, signature)?;
    record(class_of(key.key_type())?, "verify");
    Ok(valid)
}

/// The RSA public operation, in the TEE.
pub fn encrypt(key: &PublicKey, padding: Padding<'_>, plaintext: &[u8]) -> Result<Vec<u8>> {
    let ciphertext = key.encrypt(tee()?, padding, plaintext)?;
    record(Class::Rsa, "encrypt");
    Ok(ciphertext)
}

/// Has the TEE make an ordinary RSA key with the exponent 65537. Nothing is stored.
pub fn generate_rsa(bits: u16) -> Result<PrivateKey> {
    PrivateKey::generate_rsa(tee()?, bits).inspect(|_| record(Class::Rsa, "generate"))
}

/// Fills `buffer` from the TEE's generator.
pub fn random(buffer: &mut [u8]) -> Result<()> {
    if !buffer.is_empty() {
        tee()?.random(buffer)?;
        record(Class::Random, "random");
    }
    Ok(())
}

pub(crate) fn open_stored(uri: &str) -> Result<StoredKey> {
    let key = tee()?.open_key(key_name(uri).unwrap_or(uri))?;
    record(Class::Stored, "open");
    Ok(key)
}

/// Refuses a stored key that is not of the kind that an operation takes.
pub(crate) fn wrong_type(key: &StoredKey, wanted: &str) -> Error {
    let info = key.info();
    Error::new(
        ErrorKind::Refused(Fault::WrongKeyType),
        format!(
            "key {} has the type {}, not {wanted}",
            info.name, info.key_type
        ),
    )
}

/// Refuses a key that the OpenSSL in this process does not know.
pub fn needs_newer_openssl(key_type: KeyType) -> Error {
    let algorithm = key_type.spec().algorithm;
    crate::invalid(format!(
        "{algorithm} keys need Teasel's provider under OpenSSL 3.5 or later"
    ))
}

/// The class that counts the operations of an ordinary key pair.
fn class_of(key_type: KeyType) -> Result<Class> {
    match key_type {
        KeyType::Rsa(_) => Ok(Class::Rsa),
        KeyType::Ec(_) | KeyType::Ed25519 | KeyType::X25519 => Ok(Class::Ec),
        KeyType::Aes(_) | KeyType::Hmac | KeyType::MlDsa(_) | KeyType::MlKem(_) => {
            Err(Fault::WrongKeyType.into())
        }
    }
}
