use std::fmt;

use teasel_descriptor::SecretRef;

use crate::wiped::Wiped;
use crate::{Error, Fault, KeyType, Result, StoredKey, Ta};

/// An AES or HMAC key: raw bytes, or a [`StoredKey`].
#[derive(Clone)]
pub struct Secret(Source);

#[derive(Clone)]
enum Source {
    Raw(Wiped),
    Stored(StoredKey),
}

impl Secret {
    /// A key that this process holds. Our copy is wiped when dropped.
    pub fn raw(key: &[u8]) -> Secret {
        Secret(Source::Raw(Wiped::copy_of(key)))
    }

    pub(crate) fn reference(&self) -> SecretRef<'_> {
        match &self.0 {
            Source::Raw(key) => SecretRef::Raw(key),
            Source::Stored(key) => SecretRef::Stored(key.token()),
        }
    }

    /// The TA that works with this key. Storage belongs to the keys TA alone.
    pub(crate) fn ta(&self, for_raw_keys: Ta) -> Ta {
        match self.0 {
            Source::Raw(_) => for_raw_keys,
            Source::Stored(_) => Ta::Keys,
        }
    }

    pub(crate) fn named_in(&self, error: Error) -> Error {
        match &self.0 {
            Source::Raw(_) => error,
            Source::Stored(key) => key.named_in(error),
        }
    }

    pub(crate) fn require_aes(&self) -> Result<()> {
        match &self.0 {
            Source::Raw(key) if matches!(key.len(), 16 | 24 | 32) => Ok(()),
            Source::Raw(_) => Err(Error::invalid("an AES key has 16, 24 or 32 bytes")),
            Source::Stored(key) if matches!(key.info().key_type, KeyType::Aes(_)) => Ok(()),
            Source::Stored(key) => Err(key.named_in(Fault::WrongKeyType.into())),
        }
    }
}

impl From<&StoredKey> for Secret {
    fn from(key: &StoredKey) -> Secret {
        Secret(Source::Stored(key.clone()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secret").finish_non_exhaustive()
    }
}
