//! Stored HMAC keys, which load like private keys and work through `EVP_DigestSign`.
//!
//! Their type has a name of its own, so it never competes with OpenSSL's HMAC keys.

use std::ffi::CStr;
use std::sync::LazyLock;

use gp_transport::StoredKey;
use teasel_frontend::Digest;

use crate::ffi::evp::{DigestType, MAX_DIGEST_LEN};
use crate::ffi::{Descriptions, Offers, Params, Query, Result, dispatch, invalid, names, sys};
use crate::symmetric::write_digest;

/// The name of the key type and of its signature algorithm.
pub const NAME: &CStr = c"TEASEL-HMAC";

/// A stored HMAC key.
pub struct HmacKey(pub StoredKey);

#[derive(Default)]
struct Signer(Option<(StoredKey, Digest)>);

pub fn offer(offers: &mut Offers) {
    static GETTABLE: LazyLock<Descriptions> = LazyLock::new(|| {
        let size = (names::MAX_SIZE, sys::OSSL_PARAM_INTEGER);
        Descriptions::new(
            Params::NONE,
            &[size, (names::DEFAULT_DIGEST, sys::OSSL_PARAM_UTF8_STRING)],
        )
    });
    LazyLock::force(&GETTABLE);
    let management = dispatch::KeyManagement::<HmacKey, ()>::new()
        .keymgmt_load(Ok)
        .keymgmt_has(|key, _| Ok(key.is_some()))
        .keymgmt_gettable_params(|| Ok(GETTABLE.params()))
        .keymgmt_get_params(|_, query| describe(query));
    offers.add(NAME, "", management);
    let signer = dispatch::Signature::<Signer, HmacKey>::new()
        .signature_newctx(|_, _| Ok(Signer::default()))
        .signature_dupctx(Signer::try_clone)
        .signature_digest_sign_init(|own, digest, key, _| own.start(digest, key))
        .signature_digest_sign_update(|own, data| Ok(own.digest()?.update(data)?))
        .signature_digest_sign_final(|own, output| write_digest(own.digest()?, output));
    offers.add(NAME, "", signer);
}

fn describe(mut query: Query<'_>) -> Result<()> {
    query.integer(names::MAX_SIZE, MAX_DIGEST_LEN)?;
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
