use std::sync::Arc;

use gp_transport::{KeyType, Secret, StoredKey, Tee, limits};

use crate::key::{open_stored, wrong_type};
use crate::local::Aes;
use crate::{Class, Result, invalid, settings, tee};

/// The key length of the `teasel-aes-*` ciphers, whose key is the name of a stored one.
pub const STORED_KEY_LEN: usize = limits::NAME_LEN;

/// An AES key, with the settings that held when it was given.
#[derive(Clone)]
pub struct AesKey {
    pub(crate) tee: &'static Tee,
    pub(crate) secret: Secret,
    pub(crate) class: Class,
    local: Option<(usize, Arc<Aes>)>,
}

impl AesKey {
    /// An ordinary key of 16, 24 or 32 bytes.
    pub fn raw(key: &[u8]) -> Result<AesKey> {
        let local = match settings::local_below() {
            0 => None,
            below => Some((below, Arc::new(Aes::new(key)?))),
        };
        Ok(AesKey {
            tee: tee()?,
            secret: Secret::raw(key),
            class: Class::Cipher,
            local,
        })
    }

    /// Opens the stored key whose name or URI is in `name`, up to its end or its first NUL.
    pub fn stored(name: &[u8]) -> Result<AesKey> {
        let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
        // A program may pass a real key here by mistake, so what is no name stays out of errors.
        let name = str::from_utf8(name)
            .ok()
            .filter(|name| name.bytes().all(|byte| byte.is_ascii_graphic()))
            .ok_or_else(|| invalid("the key of a teasel-aes cipher must be a stored key's name"))?;
        AesKey::opened(&open_stored(name)?)
    }

    /// A stored key that is open already.
    pub fn opened(key: &StoredKey) -> Result<AesKey> {
        if !matches!(key.info().key_type, KeyType::Aes(_)) {
            return Err(wrong_type(key, "AES"));
        }
        Ok(AesKey {
            tee: tee()?,
            secret: Secret::from(key),
            class: Class::Stored,
            local: None,
        })
    }

    /// The key's schedule, if an input of `len` bytes is to stay in this process.
    pub(crate) fn local_for(&self, len: usize) -> Option<&Aes> {
        let (below, aes) = self.local.as_ref()?;
        (len < *below).then_some(aes)
    }
}
