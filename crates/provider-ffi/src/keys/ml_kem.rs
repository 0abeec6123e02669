//! ML-KEM. Encapsulation needs no secret, so it stays in OpenSSL.

use super::key::{Key, Route};
use super::kind::{Kind, each_kind};
use crate::ffi::builtin::Object;
use crate::ffi::sys::OSSL_OP_KEM;
use crate::ffi::{Offers, Output, Params, Result, dispatch, slot};

struct Kem {
    builtin: Object,
    route: Route,
}

pub fn offer(offers: &mut Offers) -> Result<()> {
    let common = dispatch::Kem::<Kem, Key>::new()
        .kem_set_ctx_params(Kem::set_params)
        .kem_encapsulate_init(Kem::start_encapsulating)
        .kem_encapsulate(|own, ciphertext, secret| own.builtin.encapsulate(ciphertext, secret))
        .kem_decapsulate_init(Kem::start_decapsulating)
        .kem_decapsulate(Kem::decapsulate);
    macro_rules! of_kind {
        ($kind:expr) => {
            let builtin = || $kind.builtin(OSSL_OP_KEM);
            let table = common
                .clone()
                .kem_newctx(move || Ok(Kem::new(builtin()?.create()?)))
                .kem_settable_ctx_params(move || {
                    builtin()?.describe_context::<slot::kem_settable_ctx_params>()
                });
            $kind.offer(OSSL_OP_KEM, table, offers)?;
        };
    }
    each_kind!(of_kind of MlKem);
    Ok(())
}

impl Kem {
    fn new(builtin: Object) -> Kem {
        let route = Route::Local;
        Kem { builtin, route }
    }

    fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        self.builtin.set::<slot::kem_set_ctx_params>(params)
    }

    fn start_encapsulating(&mut self, key: &Key, params: Params<'_>) -> Result<()> {
        self.builtin
            .start::<slot::kem_encapsulate_init>(Some(&key.builtin))?;
        self.set_params(params)
    }

    fn start_decapsulating(&mut self, key: &Key, params: Params<'_>) -> Result<()> {
        self.route = key.private_route()?;
        if let Route::Local = self.route {
            self.builtin
                .start::<slot::kem_decapsulate_init>(Some(&key.builtin))?;
        }
        self.set_params(params)
    }

    fn decapsulate(&mut self, mut secret: Output<'_>, ciphertext: &[u8]) -> Result<()> {
        let Route::Private(key) = &self.route else {
            return self.builtin.decapsulate(secret, ciphertext);
        };
        if secret.is_absent() {
            let spec = key.public_key().map(|key| key.key_type().spec());
            secret.set_len(spec.and_then(|spec| spec.shared_secret_len).unwrap_or(0));
            return Ok(());
        }
        secret.write(&key.decapsulate(ciphertext)?)
    }
}
