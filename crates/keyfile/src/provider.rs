//! Key files for the provider. Nothing else loads them.
//!
//! ```text
//! TeaselKey ::= SEQUENCE {
//!     magic      UTF8String,            -- "Teasel key"
//!     version    INTEGER,               -- 1
//!     name       UTF8String,
//!     id         OCTET STRING,          -- 16 bytes
//!     publicKey  SubjectPublicKeyInfo }
//! ```

use der::asn1::{AnyRef, OctetStringRef, Utf8StringRef};
use der::{Decode, Encode};
use teasel_descriptor::{KeyId, Name};

use crate::armor::documents;
use crate::{Error, Result};

/// The PEM label.
pub const LABEL: &str = "TEASEL PRIVATE KEY";

const MAGIC: &str = "Teasel key";
const VERSION: u32 = 1;

/// What a provider key file says about a stored key.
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

    /// Reads DER. `None` means that it is some other kind of object.
    pub fn from_der(der: &[u8]) -> Result<Option<Self>> {
        let fields = Vec::<AnyRef>::from_der(der).unwrap_or_default();
        let [magic, version, rest @ ..] = fields.as_slice() else {
            return Ok(None);
        };
        if *magic != Utf8StringRef::new(MAGIC)?.into() {
            return Ok(None);
        }
        let version = version.decode_as()?;
        if version != VERSION {
            return Err(Error::NewerVersion(version));
        }
        let [name, id, public_key] = rest else {
            return Err(Error::BAD_DER);
        };
        let name = Name::new(name.decode_as::<Utf8StringRef>()?.as_str())
            .map_err(|_| Error::Damaged("the key's name is not valid"))?;
        let id = id.decode_as::<&OctetStringRef>()?.as_bytes();
        let id = id.try_into().map_err(|_| Error::BAD_DER)?;
        Ok(Some(Self::new(name.as_str(), id, public_key.to_der()?)))
    }

    /// Reads the first provider key in a PEM or DER file. `None` means that it holds none.
    pub fn from_file(file: &[u8]) -> Result<Option<Self>> {
        let documents = documents(file)?;
        let mut keys = documents.iter().map(|one| Self::from_der(&one.der));
        keys.find_map(Result::transpose).transpose()
    }

    /// The file as DER.
    pub fn to_der(&self) -> Result<Vec<u8>> {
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

    /// The file as PEM.
    pub fn to_pem(&self) -> Result<String> {
        Ok(crate::pem(LABEL, &self.to_der()?))
    }
}
