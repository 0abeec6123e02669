//! RSA encryption and AES-GCM. Each gives all of its output at the end, so that no plaintext comes
//! before its verdict.

use cryptoki_sys::*;
use gp_transport::{Direction, Gcm, Padding, limits};
use teasel_frontend::tee;

use super::Key;
use crate::Bytes;
use crate::error::{Error, Result, require};
use crate::mechanism::{Kind, Mechanism, Parameters};

pub struct Encryption {
    mechanism: Mechanism,
    key: Key,
}

impl Encryption {
    pub fn new(mechanism: Mechanism, key: Key) -> Encryption {
        Encryption { mechanism, key }
    }

    pub fn ciphertext_len(&self, plaintext_len: usize) -> Result<usize> {
        match self.mechanism.parameters {
            Parameters::Gcm { tag_len, .. } => Ok(plaintext_len + tag_len),
            _ => self.key.modulus_len(),
        }
    }

    /// The most that it can be, and whether it is just that.
    pub fn plaintext_len(&self, ciphertext_len: usize) -> Result<(usize, bool)> {
        if let Parameters::Gcm { tag_len, .. } = self.mechanism.parameters {
            let len = ciphertext_len.checked_sub(tag_len);
            return Ok((len.ok_or(CKR_ENCRYPTED_DATA_LEN_RANGE)?, true));
        }
        let len = self.key.modulus_len()?;
        require(ciphertext_len == len, CKR_ENCRYPTED_DATA_LEN_RANGE)?;
        Ok((len, self.mechanism.kind == Kind::RsaRaw))
    }

    pub fn encrypt(&self, mut text: Bytes) -> Result<Bytes> {
        if let Parameters::Gcm {
            nonce,
            aad,
            tag_len,
        } = &self.mechanism.parameters
        {
            let mut gcm = Gcm::new(tee()?, self.key.secret()?, Direction::Encrypt, nonce)?;
            gcm.aad(aad)?;
            gcm.update_in_place(&mut text)?;
            return Ok([&text, &gcm.tag()?[..*tag_len]].concat().into());
        }
        let padding = self.padding(Padding::Pkcs1);
        if padding == Padding::Raw {
            text = self.key.widened(&text)?;
        }
        Ok(teasel_frontend::encrypt(self.key.public()?, padding, &text)?.into())
    }

    pub fn decrypt(&self, text: Bytes) -> Result<Bytes> {
        if let Parameters::Gcm {
            nonce,
            aad,
            tag_len,
        } = &self.mechanism.parameters
        {
            return self.open(nonce, aad, *tag_len, text);
        }
        let padding = self.padding(Padding::Pkcs1Block);
        let plaintext = self.key.with_private(|key| key.decrypt(padding, &text));
        let invalid = |error: Error| error.recoded(CKR_DATA_INVALID, CKR_ENCRYPTED_DATA_INVALID);
        let plaintext = plaintext.map_err(invalid)?;
        match (padding, &plaintext[..]) {
            // The standard has bad padding reported, so there is no verdict left to hide.
            (Padding::Pkcs1Block, [0, 2, padded @ ..]) => {
                let message = padded.splitn(2, |byte| *byte == 0).nth(1);
                Ok(message.ok_or(CKR_ENCRYPTED_DATA_INVALID)?.to_vec().into())
            }
            (Padding::Pkcs1Block, _) => Err(CKR_ENCRYPTED_DATA_INVALID.into()),
            _ => Ok(plaintext),
        }
    }

    fn open(&self, nonce: &[u8], aad: &[u8], tag_len: usize, mut text: Bytes) -> Result<Bytes> {
        let len = text.len() - tag_len;
        // In this form the TEE needs only the use `decrypt`.
        if let (Key::Stored(key), 12, 16) = (&self.key, nonce.len(), tag_len)
            && len <= limits::WHOLE_MESSAGE_LEN
            && aad.len() <= limits::AAD_LEN
        {
            return Ok(key.decrypt_message(aad, &[nonce, &text].concat())?);
        }
        let (data, tag) = text.split_at_mut(len);
        let mut gcm = Gcm::new(tee()?, self.key.secret()?, Direction::Decrypt, nonce)?;
        gcm.expect_tag(tag)?;
        gcm.aad(aad)?;
        gcm.update_in_place(data)?;
        gcm.verify()?;
        text.truncate(len);
        Ok(text)
    }

    fn padding<'a>(&'a self, pkcs1: Padding<'a>) -> Padding<'a> {
        match (self.mechanism.kind, &self.mechanism.parameters) {
            (
                _,
                &Parameters::Oaep {
                    hash,
                    mgf,
                    ref label,
                },
            ) => Padding::Oaep { hash, mgf, label },
            (Kind::RsaRaw, _) => Padding::Raw,
            _ => pkcs1,
        }
    }
}
