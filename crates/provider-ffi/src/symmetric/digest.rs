//! SHA-1 and SHA-2.

use gp_transport::Hash;
use teasel_frontend::Digest;
use zeroize::Zeroizing;

use crate::ffi::builtin::Builtin;
use crate::ffi::evp::MAX_DIGEST_LEN;
use crate::ffi::sys::OSSL_OP_DIGEST;
use crate::ffi::{Offers, Output, Result, dispatch, slot};

pub fn offer(offers: &mut Offers) -> Result<()> {
    let common = dispatch::Digest::<Digest>::new()
        .digest_dupctx(|own| Ok(own.try_clone()?))
        .digest_init(|own| {
            own.reset();
            Ok(())
        })
        .digest_update(|own, data| Ok(own.update(data)?))
        .digest_final(write_digest)
        .digest_gettable_params(|| builtin("SHA2-256")?.describe::<slot::digest_gettable_params>());
    macro_rules! digest {
        ($name:literal, $hash:expr) => {
            let table = common
                .clone()
                .digest_newctx(|| Ok(Digest::new($hash)?))
                .digest_get_params(|mut query| {
                    builtin($name)?.get::<slot::digest_get_params>(&mut query)
                });
            offers.add(builtin($name)?.names(), "", table);
        };
    }
    digest!("SHA1", Hash::Sha1);
    digest!("SHA2-224", Hash::Sha224);
    digest!("SHA2-256", Hash::Sha256);
    digest!("SHA2-384", Hash::Sha384);
    digest!("SHA2-512", Hash::Sha512);
    Ok(())
}

fn builtin(name: &str) -> Result<Builtin> {
    Builtin::find(OSSL_OP_DIGEST, name)
}

/// Finishes a digest or HMAC, or tells its size.
pub fn write_digest(digest: &mut Digest, mut output: Output<'_>) -> Result<()> {
    if output.is_absent() {
        output.set_len(digest.output_len());
        return Ok(());
    }
    let mut result = Zeroizing::new([0; MAX_DIGEST_LEN]);
    digest.finish(&mut *result)?;
    output.write(&result[..digest.output_len()])
}
