//! RSA, ECDSA and Ed25519 signatures.

use std::ffi::{CStr, CString};

use gp_transport::{KeyType, PublicKey, Scheme, ecdsa};

use super::key::{Key, Route};
use super::kind::Kind;
use super::scheme::{self, Purpose, Request};
use crate::error::{Result, invalid};
use crate::ffi::builtin::Object;
use crate::ffi::entry::{Handle, Opaque, entry, frees};
use crate::ffi::evp::{DigestType, Hasher, Library};
use crate::ffi::sys::{Dispatch, OSSL_OP_SIGNATURE};
use crate::ffi::{Algorithms, Ask, Functions, Output, ParamList, Params, Query, names, slot};
use crate::provider::Provider;

struct Signature {
    builtin: Object,
    route: Route,
    /// The program's library and property query choose where a message is hashed.
    library: Library,
    query: Option<CString>,
    message: Option<(CString, Hasher)>,
    /// Ed25519ph or Ed25519ctx was asked for.
    eddsa_variant: bool,
}

impl Handle for Signature {}

macro_rules! of_kind {
    ($kind:expr) => {
        [
            entry!(
                signature_newctx,
                |provider: &Provider, query: Option<&CStr>| {
                    Signature::new($kind, provider, query)
                }
            ),
            entry!(signature_gettable_ctx_params, |_: Opaque, _: Opaque| {
                let builtin = $kind.builtin(OSSL_OP_SIGNATURE)?;
                builtin.describe_context::<slot::signature_gettable_ctx_params>(None)
            }),
            entry!(signature_settable_ctx_params, |_: Opaque, _: Opaque| {
                let builtin = $kind.builtin(OSSL_OP_SIGNATURE)?;
                builtin.describe_context::<slot::signature_settable_ctx_params>(None)
            }),
        ]
    };
}

pub fn algorithms() -> Result<Algorithms> {
    let common = [
        frees!(signature_freectx, Signature),
        entry!(signature_dupctx, |own: &Signature| own.try_clone()),
        entry!(signature_get_ctx_params, |own: &Signature, query: Query| {
            own.get_params(query)
        }),
        entry!(
            signature_set_ctx_params,
            |own: &mut Signature, params: Params| own.set_params(params)
        ),
    ];
    let recovery = [
        entry!(
            signature_verify_recover_init,
            |own: &mut Signature, key: Option<&Key>, params: Params| {
                let key = key.map(|key| &key.builtin);
                own.builtin
                    .start::<slot::signature_verify_recover_init>(key)?;
                own.set_params(params)
            }
        ),
        entry!(
            signature_verify_recover,
            |own: &mut Signature, output: Output, signature: Input| {
                own.builtin
                    .transform::<slot::signature_verify_recover>(output, signature)
            }
        ),
    ];
    let rsa = Functions::new(&[&common, &of_kind!(Kind::Rsa), &of_digests(), &recovery]);
    let ecdsa = Functions::new(&[&common, &of_kind!(Kind::Ec), &of_digests()]);
    let ed25519 = Functions::new(&[&common, &of_kind!(Kind::Ed25519), &of_whole_messages()]);
    let mut algorithms = Algorithms::default();
    algorithms.add(Kind::Rsa.builtin(OSSL_OP_SIGNATURE)?.names(), "", rsa);
    algorithms.add(Kind::Ec.operation_name(OSSL_OP_SIGNATURE), "", ecdsa);
    algorithms.add(Kind::Ed25519.operation_name(OSSL_OP_SIGNATURE), "", ed25519);
    Ok(algorithms)
}

fn of_digests() -> [Dispatch; 10] {
    [
        entry!(
            signature_sign_init,
            |own: &mut Signature, key: Option<&Key>, params: Params| {
                own.start(Purpose::Sign, key, params)
            }
        ),
        entry!(
            signature_verify_init,
            |own: &mut Signature, key: Option<&Key>, params: Params| {
                own.start(Purpose::Verify, key, params)
            }
        ),
        entry!(
            signature_sign,
            |own: &mut Signature, output: Output, digest: Input| own.sign(output, digest)
        ),
        entry!(
            signature_verify,
            |own: &mut Signature, signature: Input, digest: Input| own.verify(signature, digest)
        ),
        entry!(
            signature_digest_sign_init,
            |own: &mut Signature, digest: Option<&CStr>, key: Option<&Key>, params: Params| {
                own.start_hashing(Purpose::Sign, digest, key, params)
            }
        ),
        entry!(
            signature_digest_verify_init,
            |own: &mut Signature, digest: Option<&CStr>, key: Option<&Key>, params: Params| {
                own.start_hashing(Purpose::Verify, digest, key, params)
            }
        ),
        entry!(
            signature_digest_sign_update,
            |own: &mut Signature, data: Input| own.update(data)
        ),
        entry!(
            signature_digest_verify_update,
            |own: &mut Signature, data: Input| own.update(data)
        ),
        entry!(
            signature_digest_sign_final,
            |own: &mut Signature, output: Output| {
                let digest = if output.is_absent() {
                    Vec::new()
                } else {
                    own.finish_hashing()?
                };
                own.sign(output, &digest)
            }
        ),
        entry!(
            signature_digest_verify_final,
            |own: &mut Signature, signature: Input| {
                let digest = own.finish_hashing()?;
                own.verify(signature, &digest)
            }
        ),
    ]
}

fn of_whole_messages() -> [Dispatch; 4] {
    [
        entry!(
            signature_digest_sign_init,
            |own: &mut Signature, digest: Option<&CStr>, key: Option<&Key>, params: Params| {
                let builtin = own.choose_route(Purpose::Sign, key)?;
                own.builtin
                    .start_message::<slot::signature_digest_sign_init>(digest, builtin)?;
                own.set_params(params)
            }
        ),
        entry!(
            signature_digest_verify_init,
            |own: &mut Signature, digest: Option<&CStr>, key: Option<&Key>, params: Params| {
                let builtin = own.choose_route(Purpose::Verify, key)?;
                own.builtin
                    .start_message::<slot::signature_digest_verify_init>(digest, builtin)?;
                own.set_params(params)
            }
        ),
        entry!(
            signature_digest_sign,
            |own: &mut Signature, output: Output, message: Input| {
                own.sign_message(output, message)
            }
        ),
        entry!(
            signature_digest_verify,
            |own: &mut Signature, signature: Input, message: Input| {
                own.builtin
                    .verify::<slot::signature_digest_verify>(signature, message)
            }
        ),
    ]
}

impl Signature {
    fn new(kind: Kind, provider: &Provider, query: Option<&CStr>) -> Result<Signature> {
        Ok(Signature {
            builtin: kind.builtin(OSSL_OP_SIGNATURE)?.create_signature()?,
            route: Route::Local,
            library: provider.host.library(),
            query: query.map(CStr::to_owned),
            message: None,
            eddsa_variant: false,
        })
    }

    fn try_clone(&self) -> Result<Signature> {
        let message = match &self.message {
            Some((name, hasher)) => Some((name.clone(), hasher.try_clone()?)),
            None => None,
        };
        Ok(Signature {
            builtin: self.builtin.duplicate::<slot::signature_dupctx>()?,
            route: self.route.clone(),
            query: self.query.clone(),
            message,
            ..*self
        })
    }

    fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        if let Some(((hashing, _), name)) = self.message.as_ref().zip(params.text(names::DIGEST)?) {
            let name = CString::new(name).unwrap_or_default();
            if !DigestType::named(hashing)?.is(&name) {
                return Err(invalid("the digest cannot change once hashing has begun"));
            }
        }
        let instance = params.text(names::EDDSA_INSTANCE)?;
        self.eddsa_variant |= instance.is_some_and(|name| !name.eq_ignore_ascii_case("Ed25519"));
        self.eddsa_variant |= params
            .bytes(names::EDDSA_CONTEXT)?
            .is_some_and(|text| !text.is_empty());
        self.builtin.set::<slot::signature_set_ctx_params>(params)
    }

    /// Without a key, the context starts again with the one that it has.
    fn choose_route<'k>(
        &mut self,
        purpose: Purpose,
        key: Option<&'k Key>,
    ) -> Result<Option<&'k Object>> {
        self.route = match (key, purpose) {
            (None, _) => return Ok(None),
            (Some(key), Purpose::Sign) => key.private_route()?,
            (Some(key), Purpose::Verify) => key.public_route()?,
        };
        Ok(key.map(|key| &key.builtin))
    }

    fn start(&mut self, purpose: Purpose, key: Option<&Key>, params: Params<'_>) -> Result<()> {
        self.message = None;
        let key = self.choose_route(purpose, key)?;
        match purpose {
            Purpose::Sign => self.builtin.start::<slot::signature_sign_init>(key)?,
            Purpose::Verify => self.builtin.start::<slot::signature_verify_init>(key)?,
        }
        self.set_params(params)
    }

    fn start_hashing(
        &mut self,
        purpose: Purpose,
        digest: Option<&CStr>,
        key: Option<&Key>,
        params: Params<'_>,
    ) -> Result<()> {
        self.start(purpose, key, params)?;
        if let Some(digest) = digest.filter(|name| !name.is_empty()) {
            self.set_params(ParamList::new().text(names::DIGEST, digest).params())?;
        }
        let name = self.ask_name(names::DIGEST)?;
        let name = name.ok_or_else(|| invalid("a signature of a message needs a digest"))?;
        let algorithm = DigestType::fetch(self.library, &name, self.query.as_deref())?;
        self.message = Some((name, Hasher::new(&algorithm)?));
        Ok(())
    }

    fn update(&mut self, data: &[u8]) -> Result<()> {
        self.message
            .as_mut()
            .ok_or_else(not_hashing)?
            .1
            .update(data)
    }

    fn finish_hashing(&mut self) -> Result<Vec<u8>> {
        self.message.take().ok_or_else(not_hashing)?.1.finish()
    }

    fn sign(&mut self, mut output: Output<'_>, digest: &[u8]) -> Result<()> {
        if let Route::Private(key) = &self.route
            && let Some(key_type) = key.public_key().map(PublicKey::key_type)
            && !output.is_absent()
        {
            match scheme::request(self, key_type, Purpose::Sign, digest)? {
                Some(Request::Scheme(Scheme::Ecdsa, input)) => {
                    return output.write(&ecdsa::to_der(&key.sign(Scheme::Ecdsa, &input)?)?);
                }
                Some(Request::Scheme(scheme, input)) => {
                    return output.write(&key.sign(scheme, &input)?);
                }
                Some(Request::Block) => return output.write(&key.sign_block(digest)?),
                None => self.route.check_local()?,
            }
        }
        self.builtin
            .transform::<slot::signature_sign>(output, digest)
    }

    fn verify(&mut self, signature: &[u8], digest: &[u8]) -> Result<bool> {
        if let Route::Public(key) = &self.route
            && let Some(Request::Scheme(scheme, input)) =
                scheme::request(self, key.key_type(), Purpose::Verify, digest)?
            && let Some(signature) = for_tee(key, signature)
        {
            return Ok(teasel_frontend::verify(key, scheme, &input, &signature)?);
        }
        self.builtin
            .verify::<slot::signature_verify>(signature, digest)
    }

    fn sign_message(&mut self, mut output: Output<'_>, message: &[u8]) -> Result<()> {
        if self.eddsa_variant {
            self.route.check_local()?;
        }
        match &self.route {
            Route::Private(key) if !output.is_absent() => {
                output.write(&key.sign(Scheme::Ed25519, message)?)
            }
            _ => self
                .builtin
                .transform::<slot::signature_digest_sign>(output, message),
        }
    }
}

impl Ask for Signature {
    fn get_params(&self, query: Query<'_>) -> Result<()> {
        self.builtin.get::<slot::signature_get_ctx_params>(query)
    }
}

/// The signature in the TEE's form. A malformed one is left for OpenSSL to refuse in its words.
fn for_tee(key: &PublicKey, signature: &[u8]) -> Option<Vec<u8>> {
    match key.key_type() {
        KeyType::Ec(curve) => ecdsa::from_der(curve, signature).ok(),
        KeyType::Rsa(bits) => {
            (signature.len() == usize::from(bits).div_ceil(8)).then(|| signature.to_vec())
        }
        _ => None,
    }
}

fn not_hashing() -> crate::error::Error {
    invalid("the signature of this message is finished, or was never started")
}
