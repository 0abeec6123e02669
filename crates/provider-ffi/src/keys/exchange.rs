//! ECDH and X25519.

use gp_transport::{KeyType, PublicKey};
use zeroize::Zeroizing;

use super::key::{Key, Route};
use super::kind::Kind;
use crate::error::{Result, invalid};
use crate::ffi::builtin::Object;
use crate::ffi::entry::{Handle, Opaque, entry, frees};
use crate::ffi::evp::derive_key;
use crate::ffi::sys::OSSL_OP_KEYEXCH;
use crate::ffi::{Algorithms, Ask, Functions, Output, ParamList, Params, Query, names, slot};

struct Exchange {
    kind: Kind,
    builtin: Object,
    route: Route,
    peer: Option<PublicKey>,
}

impl Handle for Exchange {}

macro_rules! of_kind {
    ($kind:expr) => {{
        let functions = [
            entry!(keyexch_newctx, |_: Opaque| Exchange::new($kind)),
            entry!(keyexch_gettable_ctx_params, |_: Opaque, _: Opaque| {
                let builtin = $kind.builtin(OSSL_OP_KEYEXCH)?;
                builtin.describe_context::<slot::keyexch_gettable_ctx_params>(None)
            }),
            entry!(keyexch_settable_ctx_params, |_: Opaque, _: Opaque| {
                let builtin = $kind.builtin(OSSL_OP_KEYEXCH)?;
                builtin.describe_context::<slot::keyexch_settable_ctx_params>(None)
            }),
        ];
        ($kind, functions)
    }};
}

pub fn algorithms() -> Algorithms {
    let common = [
        frees!(keyexch_freectx, Exchange),
        entry!(keyexch_dupctx, |own: &Exchange| Ok(Exchange {
            kind: own.kind,
            builtin: own.builtin.duplicate::<slot::keyexch_dupctx>()?,
            route: own.route.clone(),
            peer: own.peer.clone(),
        })),
        entry!(keyexch_init, |own: &mut Exchange,
                              key: &Key,
                              params: Params| {
            own.route = key.private_route()?;
            own.builtin
                .start::<slot::keyexch_init>(Some(&key.builtin))?;
            own.builtin.set::<slot::keyexch_set_ctx_params>(params)
        }),
        entry!(keyexch_set_peer, |own: &mut Exchange, peer: &Key| own
            .set_peer(peer)),
        entry!(keyexch_derive, |own: &mut Exchange, output: Output| own
            .derive(output)),
        entry!(keyexch_get_ctx_params, |own: &Exchange, query: Query| own
            .get_params(query)),
        entry!(
            keyexch_set_ctx_params,
            |own: &mut Exchange, params: Params| {
                own.builtin.set::<slot::keyexch_set_ctx_params>(params)
            }
        ),
    ];
    let mut algorithms = Algorithms::default();
    for (kind, own) in [of_kind!(Kind::Ec), of_kind!(Kind::X25519)] {
        let name = kind.operation_name(OSSL_OP_KEYEXCH);
        algorithms.add(name, "", Functions::new(&[&common, &own]));
    }
    algorithms
}

impl Exchange {
    fn new(kind: Kind) -> Result<Exchange> {
        let builtin = kind.builtin(OSSL_OP_KEYEXCH)?;
        Ok(Exchange {
            kind,
            builtin: builtin.create::<slot::keyexch_newctx, slot::keyexch_freectx>()?,
            route: Route::Local,
            peer: None,
        })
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
        let len = match (&kdf, peer.key_type()) {
            (Some(_), _) => self
                .ask_integer(names::KDF_LEN)?
                .unwrap_or(0)
                .unsigned_abs() as usize,
            (None, KeyType::Ec(curve)) => curve.field_len(),
            (None, _) => 32,
        };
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
