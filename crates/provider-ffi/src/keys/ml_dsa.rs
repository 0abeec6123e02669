//! ML-DSA signatures.

use std::ffi::CStr;

use gp_transport::Scheme;

use super::key::{Key, Route};
use super::kind::{Kind, each_kind};
use crate::ffi::builtin::Object;
use crate::ffi::sys::OSSL_OP_SIGNATURE;
use crate::ffi::{Ask, Offers, Output, Params, Query, Result, dispatch, invalid, names, slot};

struct Signature {
    builtin: Object,
    route: Route,
    options: Options,
}

/// The parameters, which the default provider keeps but does not give back.
#[derive(Clone, Default)]
struct Options {
    context: Vec<u8>,
    /// The input is the message's representative.
    is_mu: bool,
    /// The program has encoded the message and its context itself.
    is_encoded: bool,
    is_deterministic: bool,
    has_test_entropy: bool,
}

pub fn offer(offers: &mut Offers) -> Result<()> {
    let common = dispatch::Signature::<Signature, Key>::new()
        .signature_dupctx(Signature::try_clone)
        .signature_get_ctx_params(Signature::get_params)
        .signature_set_ctx_params(Signature::set_params)
        .signature_sign_message_init(|own, key, params| own.start(None, key, params))
        .signature_digest_sign_init(Signature::start)
        .signature_sign(Signature::sign)
        .signature_digest_sign(Signature::sign)
        .signature_verify_message_init(|own, key, params| own.start(None, key, params))
        .signature_digest_verify_init(Signature::start)
        .signature_verify(Signature::verify)
        .signature_digest_verify(Signature::verify);
    macro_rules! of_kind {
        ($kind:expr) => {
            let builtin = || $kind.builtin(OSSL_OP_SIGNATURE);
            let table = common
                .clone()
                .signature_newctx(move |_, _| Ok(Signature::new(builtin()?.create()?)))
                .signature_gettable_ctx_params(move || {
                    builtin()?.describe_context::<slot::signature_gettable_ctx_params>()
                })
                .signature_settable_ctx_params(move || {
                    builtin()?.describe_context::<slot::signature_settable_ctx_params>()
                });
            $kind.offer(OSSL_OP_SIGNATURE, table, offers)?;
        };
    }
    each_kind!(of_kind of MlDsa);
    Ok(())
}

impl Signature {
    fn new(builtin: Object) -> Signature {
        Signature {
            builtin,
            route: Route::Local,
            options: Options::default(),
        }
    }

    fn try_clone(&self) -> Result<Signature> {
        Ok(Signature {
            builtin: self.builtin.duplicate()?,
            route: self.route.clone(),
            options: self.options.clone(),
        })
    }

    /// The default provider starts in one way for signing and for verifying.
    fn start(
        &mut self,
        digest: Option<&CStr>,
        key: Option<&Key>,
        params: Params<'_>,
    ) -> Result<()> {
        if let Some(key) = key {
            self.route = key.private_route()?;
        }
        let key = key.map(|key| &key.builtin);
        self.builtin
            .start_message::<slot::signature_digest_sign_init>(digest, key)?;
        self.options.is_mu = false;
        self.set_params(params)
    }

    fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        self.builtin.set::<slot::signature_set_ctx_params>(params)?;
        let own = &mut self.options;
        let number = |name| params.integer::<i32>(name);
        if let Some(context) = params.bytes(names::CONTEXT)? {
            own.context = context.to_vec();
        }
        own.is_mu = number(names::MU)?.map_or(own.is_mu, |mu| mu != 0);
        own.is_encoded = number(names::MESSAGE_ENCODING)?.map_or(own.is_encoded, |it| it == 0);
        own.is_deterministic =
            number(names::DETERMINISTIC)?.map_or(own.is_deterministic, |it| it == 1);
        own.has_test_entropy |= params.has(names::TEST_ENTROPY);
        Ok(())
    }

    fn sign(&mut self, mut output: Output<'_>, input: &[u8]) -> Result<()> {
        let Route::Private(key) = &self.route else {
            return self
                .builtin
                .transform::<slot::signature_sign>(output, input);
        };
        let options = &self.options;
        if options.is_deterministic || options.has_test_entropy {
            return Err(invalid(
                "a stored ML-DSA key always adds the TEE's randomness",
            ));
        }
        if options.is_encoded && !options.is_mu {
            self.route.check_local()?;
        }
        if output.is_absent() {
            let spec = key.public_key().map(|key| key.key_type().spec());
            output.set_len(spec.and_then(|it| it.signature).map_or(0, |it| it.len));
            return Ok(());
        }
        output.write(&match options.is_mu {
            true => key.sign(Scheme::MlDsaMu, input)?,
            false => key.sign_with_context(&options.context, input)?,
        })
    }

    fn verify(&mut self, signature: &[u8], input: &[u8]) -> Result<bool> {
        self.builtin
            .verify::<slot::signature_verify>(signature, input)
    }
}

impl Ask for Signature {
    fn get_params(&self, query: Query<'_>) -> Result<()> {
        self.builtin.get::<slot::signature_get_ctx_params>(query)
    }
}
