//! HMAC with ordinary keys, and with a stored one that comes as an `EVP_SKEY`.

use std::ffi::CString;

use gp_transport::{Hash, StoredKey};
use teasel_frontend::Digest;
use zeroize::Zeroizing;

use super::digest::write_digest;
use super::secret_key::SecretKey;
use crate::ffi::builtin::{Builtin, Object};
use crate::ffi::evp::DigestType;
use crate::ffi::sys::OSSL_OP_MAC;
use crate::ffi::{Offers, Params, Result, dispatch, invalid, names, slot};

/// The default provider's context is keyed too. It does the work for digests that the TEE lacks,
/// and for a received TLS CBC record, whose MAC must take the same time for any padding.
struct Hmac {
    builtin: Object,
    hash: Option<Hash>,
    key: Option<Zeroizing<Vec<u8>>>,
    /// Takes the place of `key`. The default provider's context must then never answer.
    stored: Option<StoredKey>,
    tls_record: bool,
    in_tee: Option<Digest>,
}

pub fn offer(offers: &mut Offers) {
    let table = dispatch::Mac::<Hmac, SecretKey>::new()
        .mac_newctx(Hmac::new)
        .mac_dupctx(Hmac::try_clone)
        .mac_init(|own, key, params| own.start(key.bytes(), params))
        .mac_init_skey(|own, key, params| match key {
            SecretKey::Raw(key) => own.start(Some(key), params),
            SecretKey::Stored(key, _) => {
                // The default provider's context tells the MAC's size only once it has a key.
                own.start(Some(b""), params)?;
                own.stored = Some(key.clone());
                own.restart(None)
            }
        })
        .mac_update(|own, data| match &mut own.in_tee {
            Some(digest) => Ok(digest.update(data)?),
            None => own.in_software()?.absorb::<slot::mac_update>(data),
        })
        .mac_final(|own, output| match &mut own.in_tee {
            Some(digest) => write_digest(digest, output),
            None => own.in_software()?.finish::<slot::mac_final>(output),
        })
        .mac_set_ctx_params(Hmac::set_params)
        .mac_get_ctx_params(|own, query| own.builtin.get::<slot::mac_get_ctx_params>(query))
        .mac_gettable_ctx_params(|| builtin()?.describe_context::<slot::mac_gettable_ctx_params>())
        .mac_settable_ctx_params(|| builtin()?.describe_context::<slot::mac_settable_ctx_params>());
    offers.add(c"HMAC", "", table);
}

fn builtin() -> Result<Builtin> {
    Builtin::find(OSSL_OP_MAC, "HMAC")
}

impl Hmac {
    fn new() -> Result<Hmac> {
        Ok(Hmac {
            builtin: builtin()?.create()?,
            hash: None,
            key: None,
            stored: None,
            tls_record: false,
            in_tee: None,
        })
    }

    fn try_clone(&self) -> Result<Hmac> {
        Ok(Hmac {
            builtin: self.builtin.duplicate()?,
            key: self.key.clone(),
            stored: self.stored.clone(),
            in_tee: self.in_tee.as_ref().map(Digest::try_clone).transpose()?,
            ..*self
        })
    }

    fn start(&mut self, key: Option<&[u8]>, params: Params<'_>) -> Result<()> {
        self.set_params(params)?;
        self.builtin.start_mac(key)?;
        self.restart(key)
    }

    fn in_software(&mut self) -> Result<&mut Object> {
        match self.stored {
            Some(_) => Err(unsupported_with_stored_key()),
            None => Ok(&mut self.builtin),
        }
    }

    fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        self.builtin.set::<slot::mac_set_ctx_params>(params)?;
        if let Some(name) = params.text(names::DIGEST)? {
            self.hash = DigestType::named(&CString::new(name).unwrap_or_default())?.hash();
        }
        if let Some(len) = params.integer::<usize>(names::TLS_DATA_SIZE)? {
            self.tls_record = len > 0;
            self.in_tee.take_if(|_| len > 0);
        }
        match params.bytes(names::KEY)? {
            Some(key) => self.restart(Some(key)),
            None => Ok(()),
        }
    }

    fn restart(&mut self, new_key: Option<&[u8]>) -> Result<()> {
        if let Some(key) = new_key {
            self.key = Some(Zeroizing::new(key.to_vec()));
            self.stored = None;
        }
        if let Some(key) = &self.stored {
            self.in_tee = None;
            let hash = self.hash.ok_or_else(unsupported_with_stored_key)?;
            self.in_tee = Some(Digest::stored_hmac(hash, key)?);
            return Ok(());
        }
        let wanted = self
            .hash
            .zip(self.key.as_ref())
            .filter(|_| !self.tls_record);
        self.in_tee = wanted
            .map(|(hash, key)| Digest::hmac(hash, key))
            .transpose()?;
        Ok(())
    }
}

fn unsupported_with_stored_key() -> crate::ffi::Error {
    invalid("a stored HMAC key works with SHA-1 and SHA-224 to SHA-512, and not on TLS records")
}
