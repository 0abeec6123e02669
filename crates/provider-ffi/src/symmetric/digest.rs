//! SHA-1 and SHA-2.

use gp_transport::Hash;
use teasel_frontend::Digest;
use zeroize::Zeroizing;

use crate::error::Result;
use crate::ffi::builtin::Builtin;
use crate::ffi::entry::{Handle, Opaque, entry, frees};
use crate::ffi::sys::{EVP_MAX_MD_SIZE, OSSL_OP_DIGEST};
use crate::ffi::{Algorithms, Functions, Output, Params, Query, slot};

impl Handle for Digest {}

macro_rules! digest {
    ($name:literal, $hash:expr) => {{
        let functions = [
            entry!(digest_newctx, |_: Opaque| Ok(Digest::new($hash)?)),
            entry!(digest_get_params, |query: Query| {
                Builtin::find(OSSL_OP_DIGEST, $name)?.get::<slot::digest_get_params>(&mut { query })
            }),
        ];
        ($name, functions)
    }};
}

pub fn algorithms() -> Result<Algorithms> {
    let common = [
        frees!(digest_freectx, Digest),
        entry!(digest_dupctx, |own: &Digest| Ok(own.try_clone()?)),
        entry!(digest_init, |own: &mut Digest, _: Params| {
            own.reset();
            Ok(())
        }),
        entry!(digest_update, |own: &mut Digest, data: Input| Ok(
            own.update(data)?
        )),
        entry!(digest_final, |own: &mut Digest, output: Output| {
            write_digest(own, output)
        }),
        entry!(digest_gettable_params, |_: Opaque| {
            Builtin::find(OSSL_OP_DIGEST, "SHA2-256")?.describe::<slot::digest_gettable_params>()
        }),
    ];
    let mut algorithms = Algorithms::default();
    for (name, own) in [
        digest!("SHA1", Hash::Sha1),
        digest!("SHA2-224", Hash::Sha224),
        digest!("SHA2-256", Hash::Sha256),
        digest!("SHA2-384", Hash::Sha384),
        digest!("SHA2-512", Hash::Sha512),
    ] {
        let names = Builtin::find(OSSL_OP_DIGEST, name)?.names();
        algorithms.add(names, "", Functions::new(&[&common, &own]));
    }
    Ok(algorithms)
}

/// Finishes a digest or HMAC, or tells its size.
pub fn write_digest(digest: &mut Digest, mut output: Output<'_>) -> Result<()> {
    if output.is_absent() {
        output.set_len(digest.output_len());
        return Ok(());
    }
    let mut result = Zeroizing::new([0; EVP_MAX_MD_SIZE]);
    digest.finish(&mut *result)?;
    output.write(&result[..digest.output_len()])
}
