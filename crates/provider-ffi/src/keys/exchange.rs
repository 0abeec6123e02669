//! ECDH and X25519.

use gp_transport::PublicKey;
use zeroize::Zeroizing;

use super::key::{Key, Route};
use super::kind::Kind;
use crate::ffi::builtin::Object;
use crate::ffi::evp::derive_key;
use crate::ffi::sys::OSSL_OP_KEYEXCH;
use crate::ffi::{
    Ask, Offers, Output, ParamList, Params, Query, Result, dispatch, invalid, names, slot,
};

struct Exchange {
    kind: Kind,
    builtin: Object,
    route: Route,
    peer: Option<PublicKey>,
}

pub fn offer(offers: &mut Offers) -> Result<()> {
    let common = dispatch::Exchange::<Exchange, Key>::new()
        .keyexch_dupctx(Exchange::try_clone)
        .keyexch_init(Exchange::start)
        .keyexch_set_peer(Exchange::set_peer)
        .keyexch_derive(Exchange::derive)
        .keyexch_get_ctx_params(Exchange::get_params)
        .keyexch_set_ctx_params(Exchange::set_params);
    macro_rules! of_kind {
        ($kind:expr) => {
            let table = common
                .clone()
                .keyexch_newctx(|| Exchange::new($kind))
                .keyexch_gettable_ctx_params(|| {
                    let builtin = $kind.builtin(OSSL_OP_KEYEXCH)?;
                    builtin.describe_context::<slot::keyexch_gettable_ctx_params>()
                })
                .keyexch_settable_ctx_params(|| {
                    let builtin = $kind.builtin(OSSL_OP_KEYEXCH)?;
                    builtin.describe_context::<slot::keyexch_settable_ctx_params>()
                });
            $kind.offer(OSSL_OP_KEYEXCH, table, offers)?;
        };
    }
    of_kind!(Kind::Ec);
    of_kind!(Kind::X25519);
    Ok(())
}

impl Exchange {
    fn new(kind: Kind) -> Result<Exchange> {
        let builtin = kind.builtin(OSSL_OP_KEYEXCH)?;
        Ok(Exchange {
            kind,
            builtin: builtin.create()?,
            route: Route::Local,
            peer: None,
        })
    }

    fn try_clone(&self) -> Result<Exchange> {
        Ok(Exchange {
            kind: self.kind,
            builtin: self.builtin.duplicate()?,
            route: self.route.clone(),
            peer: self.peer.clone(),
        })
    }

    fn start(&mut self, key: &Key, params: Params<'_>) -> Result<()> {
        self.route = key.private_route()?;
        self.builtin
            .start::<slot::keyexch_init>(Some(&key.builtin))?;
        self.set_params(params)
    }

    fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        self.builtin.set::<slot::keyexch_set_ctx_params>(params)
    }

    fn set_peer(&mut self, peer: &Key) -> Result<()> {
        // OpenSSL passes on any key of our own provider, whatever its type.
        if peer.kind != self.kind {
            return Err(invalid("the peer's key is of another type"));
        }
        self.builtin.link::<slot::keyexch_set_peer>(&peer.builtin)?;
        self.peer = peer.public()?;
        Ok(())
    }

    fn derive(&mut self, mut output: Output<'_>) -> Result<()> {
        let Route::Private(key) = &self.route else {
            return self.builtin.finish::<slot::keyexch_derive>(output);
        };
        let peer = self
            .peer
            .as_ref()
            .ok_or_else(|| invalid("key agreement needs the peer's public key"))?;
        let kdf = self.ask_name(names::KDF_TYPE)?;
        let len = match kdf {
            Some(_) => self
                .ask_integer(names::KDF_LEN)?
                .map(|len| len.unsigned_abs() as usize),
            None => peer.key_type().spec().shared_secret_len,
        };
        let len = len.unwrap_or(0);
        if output.is_absent() {
            output.set_len(len);
            return Ok(());
        }
        let mut secret = key.derive(peer)?;
        if let Some(kdf) = kdf {
            let digest = self.ask_name(names::KDF_DIGEST)?.unwrap_or_default();
            let info = self.ask_bytes(names::KDF_UKM)?;
            let mut derived = Zeroizing::new(vec![0; len]);
            let params = ParamList::new()
                .text(names::DIGEST, &digest)
                .bytes(names::KEY, &secret)
                .bytes(names::KDF_INFO, &info);
            derive_key(&kdf, params.params(), &mut derived)?;
            return output.write(&derived);
        }
        if self.kind == Kind::Ec {
            // As in OpenSSL, a short buffer asks for the start of an ECDH secret.
            secret.truncate(output.capacity());
        }
        output.write(&secret)
    }
}

impl Ask for Exchange {
    fn get_params(&self, query: Query<'_>) -> Result<()> {
        self.builtin.get::<slot::keyexch_get_ctx_params>(query)
    }
}
