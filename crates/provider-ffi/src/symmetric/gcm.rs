//! GCM: OpenSSL's parameters, mapped onto the state machine that the engine shares.

use gp_transport::Direction;
use teasel_frontend::{Gcm, TAG_LEN};

use super::keying::{GivenKey, Keying};
use crate::ffi::evp::local_random;
use crate::ffi::{InOut, Output, Params, Query, Result, names};

pub struct GcmCipher {
    keying: Keying,
    gcm: Gcm,
    tag_len: usize,
}

impl GcmCipher {
    pub fn new(keying: Keying) -> GcmCipher {
        GcmCipher {
            keying,
            gcm: Gcm::new(Direction::Encrypt),
            tag_len: TAG_LEN,
        }
    }

    pub fn try_clone(&self) -> Result<GcmCipher> {
        let gcm = self.gcm.try_clone()?;
        Ok(GcmCipher { gcm, ..*self })
    }

    pub fn start(
        &mut self,
        direction: Direction,
        key: GivenKey<'_>,
        iv: Option<&[u8]>,
    ) -> Result<()> {
        let key = self.keying.read(key).transpose();
        let key = key.inspect_err(|_| self.gcm.forget_key())?;
        self.gcm.init(direction, key, iv);
        Ok(())
    }

    /// A forged TLS record gives false and no error, as DTLS drops it and carries on.
    pub fn update(&mut self, mut data: InOut<'_>) -> Result<bool> {
        let input = data.input().unwrap_or_default();
        let mut len = input.len();
        if len > 0 && self.gcm.expects_tls_record() {
            match self.gcm.tls_record(data.gather(&[], len, &[])?)? {
                Some(result_len) => len = result_len,
                None => return Ok(false),
            }
        } else if len > 0 && data.output.is_absent() {
            self.gcm.aad(input)?;
        } else if len > 0 {
            self.gcm.update(data.data(&[], len)?)?;
        }
        data.output.set_len(len);
        Ok(true)
    }

    /// `EVP_Cipher`, where no input means the end.
    pub fn apply(&mut self, data: InOut<'_>) -> Result<bool> {
        match data.input() {
            Some(_) => self.update(data),
            None => self.finish(data.output),
        }
    }

    pub fn finish(&mut self, mut output: Output<'_>) -> Result<bool> {
        output.set_len(0);
        Ok(self.gcm.finish()?)
    }

    pub fn get_params<'a>(&'a mut self, mut query: Query<'a>) -> Result<()> {
        query.integer(names::KEY_LEN, self.keying.key_len())?;
        query.integer(names::IV_LEN, self.gcm.iv().len())?;
        query.integer(names::TAG_LEN, self.tag_len)?;
        query.integer(names::TLS_AAD_PAD, TAG_LEN)?;
        if let Some(tag) = query.buffer(names::TAG)? {
            self.gcm.get_tag(tag)?;
        }
        if let Some(explicit) = query.buffer(names::TLS_IV_NEXT)? {
            let len = explicit.len().min(self.gcm.iv().len());
            self.gcm.next_iv(&mut explicit[..len])?;
        }
        query.bytes(names::IV, self.gcm.iv())?;
        query.bytes(names::UPDATED_IV, self.gcm.iv())
    }

    pub fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        if let Some(tag) = params.bytes(names::TAG)? {
            self.gcm.set_tag(tag)?;
            self.tag_len = tag.len();
        }
        if let Some(len) = params.integer(names::IV_LEN)? {
            self.gcm.set_iv_len(len)?;
        }
        if let Some(header) = params.bytes(names::TLS_AAD)? {
            self.gcm.set_tls_aad(header)?;
        }
        match params.bytes_or_whole(names::TLS_IV_FIXED, self.gcm.iv().len())? {
            Some((whole, true)) => self.gcm.set_first_iv(whole)?,
            Some((fixed, false)) => self.gcm.set_fixed_iv(fixed, |rest| {
                local_random(rest)
                    .map_err(|_| teasel_frontend::invalid("OpenSSL's generator failed"))
            })?,
            None => {}
        }
        if let Some(explicit) = params.bytes(names::TLS_IV_INVOCATION)? {
            self.gcm.set_explicit_iv(explicit)?;
        }
        Ok(())
    }
}
