//! Stored HMAC keys, which load like private keys and work through `EVP_DigestSign`.
//!
//! Their type has a name of its own, so it never competes with OpenSSL's HMAC keys.

use std::ffi::{CStr, c_int};
use std::sync::LazyLock;

use gp_transport::StoredKey;
use teasel_frontend::Digest;

use crate::error::{Result, invalid};
use crate::ffi::entry::{Handle, Opaque, entry, frees};
use crate::ffi::evp::DigestType;
use crate::ffi::{Algorithms, Descriptions, Functions, Params, Query, names, sys};
use crate::symmetric::write_digest;

/// The name of the key type and of its signature algorithm.
pub const NAME: &CStr = c"TEASEL-HMAC";

/// A stored HMAC key.
pub struct HmacKey(pub StoredKey);

#[derive(Default)]
struct Signer(Option<(StoredKey, Digest)>);

impl Handle for HmacKey {}
impl Handle for Signer {}

pub fn add(management: &mut Algorithms, signatures: &mut Algorithms) {
    static GETTABLE: LazyLock<Descriptions> = LazyLock::new(|| {
        let size = (names::MAX_SIZE, sys::OSSL_PARAM_INTEGER);
        Descriptions::new(
            Params::NONE,
            &[size, (names::DEFAULT_DIGEST, sys::OSSL_PARAM_UTF8_STRING)],
        )
    });
    let key = [
        entry!(keymgmt_load, |key: Offered| Ok::<HmacKey, _>(key)),
        frees!(keymgmt_free, HmacKey),
        entry!(keymgmt_has, |key: Option<&HmacKey>, _: c_int| Ok(
            key.is_some()
        )),
        entry!(keymgmt_gettable_params, |_: Opaque| Ok(GETTABLE.params())),
        entry!(keymgmt_get_params, |_: Opaque, query: Query| describe(
            query
        )),
    ];
    let signer = [
        entry!(signature_newctx, |_: Opaque, _: Option<&CStr>| Ok(
            Signer::default()
        )),
        frees!(signature_freectx, Signer),
        entry!(signature_dupctx, |own: &Signer| own.try_clone()),
        entry!(
            signature_digest_sign_init,
            |own: &mut Signer, digest: Option<&CStr>, key: Option<&HmacKey>, _: Params| {
                own.start(digest, key)
            }
        ),
        entry!(
            signature_digest_sign_update,
            |own: &mut Signer, data: Input| Ok(own.digest()?.update(data)?)
        ),
        entry!(
            signature_digest_sign_final,
            |own: &mut Signer, output: Output| write_digest(own.digest()?, output)
        ),
    ];
    management.add(NAME, "", Functions::new(&[&key]));
    signatures.add(NAME, "", Functions::new(&[&signer]));
}

fn describe(mut query: Query<'_>) -> Result<()> {
    query.integer(names::MAX_SIZE, sys::EVP_MAX_MD_SIZE)?;
    query.text(names::DEFAULT_DIGEST, c"SHA256")
}

impl Signer {
    fn start(&mut self, digest: Option<&CStr>, key: Option<&HmacKey>) -> Result<()> {
        let previous = self.0.take().map(|(key, _)| key);
        let key = key.map(|key| key.0.clone()).or(previous);
        let key = key.ok_or_else(|| invalid("an HMAC needs a key"))?;
        let hash = DigestType::named(digest.unwrap_or(c"SHA256"))?.hash();
        let hash = hash
            .ok_or_else(|| invalid("a stored HMAC key works with SHA-1 and SHA-224 to SHA-512"))?;
        let digest = Digest::stored_hmac(hash, &key)?;
        self.0 = Some((key, digest));
        Ok(())
    }

    fn digest(&mut self) -> Result<&mut Digest> {
        let digest = self.0.as_mut().map(|(_, digest)| digest);
        digest.ok_or_else(|| invalid("the HMAC was not started"))
    }

    fn try_clone(&self) -> Result<Signer> {
        Ok(Signer(match &self.0 {
            Some((key, digest)) => Some((key.clone(), digest.try_clone()?)),
            None => None,
        }))
    }
}
