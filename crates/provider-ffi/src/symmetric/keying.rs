//! The keys of the AES ciphers.

use gp_transport::{KeyInfo, KeyType};
use teasel_frontend::{AesKey, STORED_KEY_LEN};

use super::secret_key::SecretKey;
use crate::ffi::builtin::Builtin;
use crate::ffi::sys::OSSL_OP_CIPHER;
use crate::ffi::{Passed, Query, Result, invalid, names, slot};

/// What a cipher takes for its key.
#[derive(Clone, Copy)]
pub enum Keying {
    /// A key of this many bits.
    Raw(usize),
    /// The name of a stored key.
    Stored,
}

/// What a cipher is given for its key. Either may be absent.
pub enum GivenKey<'a> {
    Bytes(Passed<'a>),
    Object(Option<&'a SecretKey>),
}

impl Keying {
    /// OpenSSL's key length.
    pub fn key_len(self) -> usize {
        match self {
            Keying::Raw(bits) => bits / 8,
            Keying::Stored => STORED_KEY_LEN,
        }
    }

    /// The key, if one is given.
    pub fn read(self, key: GivenKey<'_>) -> Option<Result<AesKey>> {
        Some(match (self, key) {
            (Keying::Stored, GivenKey::Bytes(name)) => {
                AesKey::stored(name.until_nul()?).map_err(Into::into)
            }
            (Keying::Raw(bits), GivenKey::Bytes(key)) => raw(bits, key.bytes()?),
            (_, GivenKey::Object(key)) => self.take(key?),
        })
    }

    fn take(self, key: &SecretKey) -> Result<AesKey> {
        match (self, key) {
            (Keying::Raw(bits), SecretKey::Raw(key)) => raw(bits, key),
            (Keying::Stored, SecretKey::Raw(_)) => {
                Err(invalid("a teasel-aes cipher takes only a stored key"))
            }
            (Keying::Raw(bits), SecretKey::Stored(key, _)) if !matches!(key.info().key_type, KeyType::Aes(own) if usize::from(own) == bits) =>
            {
                let KeyInfo { name, key_type, .. } = key.info();
                Err(invalid(format!(
                    "key {name} has the type {key_type}, not aes{bits}"
                )))
            }
            (_, SecretKey::Stored(key, _)) => Ok(AesKey::opened(key)?),
        }
    }

    /// The default provider's cipher that looks the same from outside.
    pub fn builtin(self, mode: &str) -> Result<Builtin> {
        let bits = match self {
            Keying::Raw(bits) => bits,
            Keying::Stored => 256,
        };
        Builtin::find(OSSL_OP_CIPHER, &format!("AES-{bits}-{mode}"))
    }

    /// Answers a query about the cipher.
    pub fn describe(self, mode: &str, mut query: Query<'_>) -> Result<()> {
        self.builtin(mode)?
            .get::<slot::cipher_get_params>(&mut query)?;
        query.integer(names::KEY_LEN, self.key_len())
    }
}

fn raw(bits: usize, key: &[u8]) -> Result<AesKey> {
    match key.len() {
        len if len == bits / 8 => Ok(AesKey::raw(key)?),
        len => Err(invalid(format!(
            "an AES-{bits} key cannot have {len} bytes"
        ))),
    }
}
