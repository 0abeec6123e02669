//! The keys of the AES ciphers.

use teasel_frontend::{AesKey, STORED_KEY_LEN};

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

impl Keying {
    /// OpenSSL's key length.
    pub fn key_len(self) -> usize {
        match self {
            Keying::Raw(bits) => bits / 8,
            Keying::Stored => STORED_KEY_LEN,
        }
    }

    /// The key, if one is given.
    pub fn read(self, key: Passed<'_>) -> Option<Result<AesKey>> {
        Some(match self {
            Keying::Stored => AesKey::stored(key.until_nul()?).map_err(Into::into),
            Keying::Raw(bits) => match key.bytes()? {
                key if key.len() == self.key_len() => AesKey::raw(key).map_err(Into::into),
                key => Err(invalid(format!(
                    "an AES-{bits} key cannot have {} bytes",
                    key.len()
                ))),
            },
        })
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
