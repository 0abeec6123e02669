//! HMAC with ordinary keys.

use std::ffi::CString;

use gp_transport::Hash;
use teasel_frontend::Digest;
use zeroize::Zeroizing;

use super::write_digest;
use crate::error::Result;
use crate::ffi::builtin::{Builtin, Object};
use crate::ffi::entry::{Handle, Opaque, entry, frees};
use crate::ffi::evp::DigestType;
use crate::ffi::sys::OSSL_OP_MAC;
use crate::ffi::{Algorithms, Functions, Params, Passed, Query, names, slot};

/// The default provider's context is keyed too. It does the work for digests that the TEE lacks,
/// and for a received TLS CBC record, whose MAC must take the same time for any padding.
struct Hmac {
    builtin: Object,
    hash: Option<Hash>,
    key: Option<Zeroizing<Vec<u8>>>,
    tls_record: bool,
    in_tee: Option<Digest>,
}

impl Handle for Hmac {}

pub fn algorithms() -> Algorithms {
    let functions = [
        entry!(mac_newctx, |_: Opaque| Hmac::new()),
        frees!(mac_freectx, Hmac),
        entry!(mac_dupctx, |own: &Hmac| own.try_clone()),
        entry!(mac_init, |own: &mut Hmac, key: Passed, params: Params| own
            .start(key, params)),
        entry!(
            mac_update,
            |own: &mut Hmac, data: Input| match &mut own.in_tee {
                Some(digest) => Ok(digest.update(data)?),
                None => own.builtin.absorb::<slot::mac_update>(data),
            }
        ),
        entry!(
            mac_final,
            |own: &mut Hmac, output: Output| match &mut own.in_tee {
                Some(digest) => write_digest(digest, output),
                None => own.builtin.finish::<slot::mac_final>(output),
            }
        ),
        entry!(mac_set_ctx_params, |own: &mut Hmac, params: Params| own
            .set_params(params)),
        entry!(mac_get_ctx_params, |own: &Hmac, query: Query| {
            own.builtin.get::<slot::mac_get_ctx_params>(query)
        }),
        entry!(mac_gettable_ctx_params, |_: Opaque, _: Opaque| {
            builtin()?.describe_context::<slot::mac_gettable_ctx_params>(None)
        }),
        entry!(mac_settable_ctx_params, |_: Opaque, _: Opaque| {
            builtin()?.describe_context::<slot::mac_settable_ctx_params>(None)
        }),
    ];
    let mut algorithms = Algorithms::default();
    algorithms.add(c"HMAC", "", Functions::new(&[&functions]));
    algorithms
}

fn builtin() -> Result<Builtin> {
    Builtin::find(OSSL_OP_MAC, "HMAC")
}

impl Hmac {
    fn new() -> Result<Hmac> {
        Ok(Hmac {
            builtin: builtin()?.create::<slot::mac_newctx, slot::mac_freectx>()?,
            hash: None,
            key: None,
            tls_record: false,
            in_tee: None,
        })
    }

    fn try_clone(&self) -> Result<Hmac> {
        Ok(Hmac {
            builtin: self.builtin.duplicate::<slot::mac_dupctx>()?,
            key: self.key.clone(),
            in_tee: self.in_tee.as_ref().map(Digest::try_clone).transpose()?,
            ..*self
        })
    }

    fn start(&mut self, key: Passed<'_>, params: Params<'_>) -> Result<()> {
        self.set_params(params)?;
        self.builtin.start_mac(key)?;
        self.restart(key.bytes())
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
