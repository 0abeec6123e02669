//! RSA, ECDSA and Ed25519 signatures.

use std::ffi::{CStr, CString};

use gp_transport::{KeyType, PublicKey, Scheme, ecdsa};
use teasel_frontend::pss::Purpose;

use super::key::{Key, Route};
use super::kind::Kind;
use super::scheme::{self, Request};
use crate::ffi::builtin::Object;
use crate::ffi::evp::{DigestType, Hasher};
use crate::ffi::sys::OSSL_OP_SIGNATURE;
use crate::ffi::{
    Ask, Host, Library, Offers, Output, ParamList, Params, Query, Result, dispatch, invalid, names,
    slot,
};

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

type Table = dispatch::Signature<Signature, Key>;

macro_rules! of_kind {
    ($kind:expr) => {
        Table::new()
            .signature_newctx(|host, query| Signature::new($kind, host, query))
            .signature_dupctx(Signature::try_clone)
            .signature_get_ctx_params(Signature::get_params)
            .signature_set_ctx_params(Signature::set_params)
            .signature_gettable_ctx_params(|| {
                let builtin = $kind.builtin(OSSL_OP_SIGNATURE)?;
                builtin.describe_context::<slot::signature_gettable_ctx_params>()
            })
            .signature_settable_ctx_params(|| {
                let builtin = $kind.builtin(OSSL_OP_SIGNATURE)?;
                builtin.describe_context::<slot::signature_settable_ctx_params>()
            })
    };
}

pub fn offer(offers: &mut Offers) -> Result<()> {
    let rsa = with_recovery(for_digests(of_kind!(Kind::Rsa)));
    Kind::Rsa.offer(OSSL_OP_SIGNATURE, rsa, offers)?;
    Kind::Ec.offer(OSSL_OP_SIGNATURE, for_digests(of_kind!(Kind::Ec)), offers)?;
    let ed25519 = for_whole_messages(of_kind!(Kind::Ed25519));
    Kind::Ed25519.offer(OSSL_OP_SIGNATURE, ed25519, offers)
}

fn for_digests(table: Table) -> Table {
    table
        .signature_sign_init(|own, key, params| own.start(Purpose::Sign, key, params))
        .signature_verify_init(|own, key, params| own.start(Purpose::Verify, key, params))
        .signature_sign(Signature::sign)
        .signature_verify(Signature::verify)
        .signature_digest_sign_init(|own, digest, key, params| {
            own.start_hashing(Purpose::Sign, digest, key, params)
        })
        .signature_digest_verify_init(|own, digest, key, params| {
            own.start_hashing(Purpose::Verify, digest, key, params)
        })
        .signature_digest_sign_update(Signature::update)
        .signature_digest_verify_update(Signature::update)
        .signature_digest_sign_final(|own, output| {
            let digest = match output.is_absent() {
                true => Vec::new(),
                false => own.finish_hashing()?,
            };
            own.sign(output, &digest)
        })
        .signature_digest_verify_final(|own, signature| {
            let digest = own.finish_hashing()?;
            own.verify(signature, &digest)
        })
}

fn with_recovery(table: Table) -> Table {
    table
        .signature_verify_recover_init(|own, key, params| {
            let key = key.map(|key| &key.builtin);
            own.builtin
                .start::<slot::signature_verify_recover_init>(key)?;
            own.set_params(params)
        })
        .signature_verify_recover(|own, output, signature| {
            own.builtin
                .transform::<slot::signature_verify_recover>(output, signature)
        })
}

fn for_whole_messages(table: Table) -> Table {
    table
        .signature_digest_sign_init(|own, digest, key, params| {
            let builtin = own.choose_route(Purpose::Sign, key)?;
            own.builtin
                .start_message::<slot::signature_digest_sign_init>(digest, builtin)?;
            own.set_params(params)
        })
        .signature_digest_verify_init(|own, digest, key, params| {
            let builtin = own.choose_route(Purpose::Verify, key)?;
            own.builtin
                .start_message::<slot::signature_digest_verify_init>(digest, builtin)?;
            own.set_params(params)
        })
        .signature_digest_sign(Signature::sign_message)
        .signature_digest_verify(|own, signature, message| {
            own.builtin
                .verify::<slot::signature_digest_verify>(signature, message)
        })
}

impl Signature {
    fn new(kind: Kind, host: Host, query: Option<&CStr>) -> Result<Signature> {
        Ok(Signature {
            builtin: kind.builtin(OSSL_OP_SIGNATURE)?.create()?,
            route: Route::Local,
            library: host.library(),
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
            builtin: self.builtin.duplicate()?,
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
            .bytes(names::CONTEXT)?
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
            Route::Private(_) | Route::Public(_) | Route::Local => {
                self.builtin
                    .transform::<slot::signature_digest_sign>(output, message)
            }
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
        KeyType::Ed25519
        | KeyType::X25519
        | KeyType::Aes(_)
        | KeyType::Hmac
        | KeyType::MlDsa(_)
        | KeyType::MlKem(_) => None,
    }
}

fn not_hashing() -> crate::ffi::Error {
    invalid("the signature of this message is finished, or was never started")
}
