//! The file that stands for a stored key.
//!
//! It is PKCS#8 with the key's usual algorithm identifier, which leads OpenSSL to Teasel's decoder.
//! The private key inside is one that no other decoder understands:
//!
//! ```text
//! TeaselKey ::= SEQUENCE {
//!     magic      UTF8String,            -- "Teasel key"
//!     version    INTEGER,               -- 2
//!     name       UTF8String,
//!     id         OCTET STRING,          -- 16 bytes
//!     publicKey  SubjectPublicKeyInfo }
//! ```
//!
//! OpenSSL 1.1.1 can also write an RSA key's numbers without asking the engine. The engine leaves it
//! these, which are too few for any other decoder:
//!
//! ```text
//! SEQUENCE { 0, n, e, INTEGER whose content is a TeaselKey, 0 }
//! ```
//!
//! Version 1 is read and never written. The provider's form is a bare `TeaselKey`, and the engine's
//! has a [marker](teasel_descriptor::marker) in an ordinary private key.

use der::asn1::{AnyRef, OctetStringRef, Utf8StringRef};
use der::{Decode, Encode};
use pkcs8::{PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use teasel_descriptor::{KeyId, Name};

use crate::armor::documents;
use crate::{Error, Result};

const MAGIC: &str = "Teasel key";
const VERSION: u32 = 2;

/// What a key file says about a stored key. None of it is secret.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct KeyFile {
    /// The key's name, for messages. A later key may have the same name.
    pub name: String,
    /// The key's identifier, which no other key has.
    pub id: KeyId,
    /// The public half, as a DER SubjectPublicKeyInfo.
    pub public_key: Vec<u8>,
}

impl KeyFile {
    /// Describes a stored key.
    pub fn new(name: &str, id: KeyId, public_key: Vec<u8>) -> Self {
        Self {
            name: name.to_owned(),
            id,
            public_key,
        }
    }

    /// Reads the first key file in PEM or DER. `None` means that there is none.
    pub fn from_file(file: &[u8]) -> Result<Option<Self>> {
        let documents = documents(file)?;
        let mut keys = documents.iter().map(|one| Self::from_der(&one.der));
        keys.find_map(Result::transpose).transpose()
    }

    /// Reads DER. `None` means that it is some other kind of object.
    pub fn from_der(der: &[u8]) -> Result<Option<Self>> {
        let Ok(info) = PrivateKeyInfoRef::from_der(der) else {
            return Self::from_private_key(der);
        };
        let file = Self::from_private_key(info.private_key.as_bytes())?;
        match &file {
            Some(file) if file.public_key_info()?.algorithm != info.algorithm => {
                Err(Error::Damaged("it names two different algorithms"))
            }
            _ => Ok(file),
        }
    }

    /// Reads the private key inside PKCS#8. `None` means that it is an ordinary one.
    pub fn from_private_key(der: &[u8]) -> Result<Option<Self>> {
        let read = |der| Vec::<AnyRef>::from_der(der).unwrap_or_default();
        let mut fields = read(der);
        if let [_version, _n, _e, inside, zero] = fields[..]
            && zero.decode_as() == Ok(0_u8)
        {
            fields = read(inside.value());
        }
        let [magic, version, rest @ ..] = fields.as_slice() else {
            return Ok(None);
        };
        if *magic != Utf8StringRef::new(MAGIC)?.into() {
            return Ok(None);
        }
        let version = version.decode_as()?;
        if !(1..=VERSION).contains(&version) {
            return Err(Error::NewerVersion(version));
        }
        let [name, id, public_key] = rest else {
            return Err(Error::BAD_DER);
        };
        let name = Name::new(name.decode_as::<Utf8StringRef>()?.as_str())
            .map_err(|_| Error::Damaged("the key's name is not valid"))?;
        let id = id.decode_as::<&OctetStringRef>()?.as_bytes();
        let id = id.try_into().map_err(|_| Error::BAD_DER)?;
        let file = Self::new(name.as_str(), id, public_key.to_der()?);
        file.public_key_info()?;
        Ok(Some(file))
    }

    /// The file as PEM.
    pub fn to_pem(&self) -> Result<String> {
        Ok(crate::pem("PRIVATE KEY", &self.to_der()?))
    }

    /// The file as DER.
    pub fn to_der(&self) -> Result<Vec<u8>> {
        let (algorithm, key) = (self.public_key_info()?.algorithm, self.to_private_key()?);
        Ok(PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&key)?).to_der()?)
    }

    /// The private key inside PKCS#8.
    pub fn to_private_key(&self) -> Result<Vec<u8>> {
        let version = VERSION.to_der()?;
        let fields: Vec<AnyRef> = vec![
            Utf8StringRef::new(MAGIC)?.into(),
            AnyRef::from_der(&version)?,
            Utf8StringRef::new(&self.name)?.into(),
            OctetStringRef::new(&self.id)?.into(),
            AnyRef::from_der(&self.public_key)?,
        ];
        Ok(fields.to_der()?)
    }

    fn public_key_info(&self) -> Result<SubjectPublicKeyInfoRef<'_>> {
        Ok(SubjectPublicKeyInfoRef::from_der(&self.public_key)?)
    }
}
