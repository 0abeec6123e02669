//! The key behind an `EVP_PKEY`.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::Arc;

use gp_transport::{Curve, KeyParts, KeyType, PublicKey, PublicParts, RsaCrt, marker};
use teasel_frontend::{Class, offloads};
use zeroize::Zeroizing;

use super::kind::{Kind, RSA_CRT, curve_named, public_params};
use super::stored::Stored;
use crate::ffi::builtin::Object;
use crate::ffi::evp::DecodedKey;
use crate::ffi::sys::{
    OSSL_KEYMGMT_SELECT_ALL as ALL, OSSL_KEYMGMT_SELECT_PRIVATE_KEY as PRIVATE,
    OSSL_KEYMGMT_SELECT_PUBLIC_KEY as PUBLIC, OSSL_OP_KEYMGMT,
};
use crate::ffi::{Ask, Callback, Params, Query, Result, invalid, names, slot};

/// A key of the default provider. For a stored key, that is only the public half.
pub struct Key {
    pub kind: Kind,
    pub builtin: Object,
    pub stored: Option<Arc<Stored>>,
    /// It is ours because a property query asked for the TEE, and not by descent from a stored key.
    pub by_query: bool,
}

thread_local! {
    /// The secret of the key that OpenSSL is copying, in case the copy is for our provider in another
    /// library context.
    static IN_TRANSIT: Cell<Option<Arc<Stored>>> = const { Cell::new(None) };
}

/// Where an operation runs.
#[derive(Clone)]
pub enum Route {
    /// In the default provider.
    Local,
    /// In the TEE, with a stored or an ordinary private key.
    Private(teasel_frontend::Key),
    /// In the TEE, with an ordinary public key.
    Public(PublicKey),
}

impl Key {
    /// A key with nothing in it yet.
    pub fn empty(kind: Kind) -> Result<Key> {
        let management = kind.builtin(OSSL_OP_KEYMGMT)?;
        Ok(Key {
            kind,
            builtin: management.create()?,
            stored: None,
            by_query: true,
        })
    }

    /// The key with this public half, and this private half if any.
    pub fn new(public: &PublicKey, stored: Option<Stored>) -> Result<Key> {
        let kind = Kind::of(public.key_type())
            .ok_or_else(|| teasel_frontend::needs_newer_openssl(public.key_type()))?;
        let mut key = Key::empty(kind)?;
        key.builtin
            .import(ALL & !PRIVATE, public_params(public.parts()).params())?;
        Ok(key.standing_for(stored))
    }

    /// The same for a key that is open, which as an RSA key may have either of OpenSSL's types.
    pub fn opened(opened: &teasel_frontend::Key, stored: Option<Stored>) -> Result<Key> {
        let Some(der) = opened.pss_public_key()? else {
            let public = opened.public_key();
            return Key::new(
                public.ok_or_else(|| invalid("the key has no public half"))?,
                stored,
            );
        };
        let (decoded, mut key) = (
            DecodedKey::from_public_der(&der)?,
            Key::empty(Kind::RsaPss)?,
        );
        Callback::collect(
            |callback| decoded.export(callback),
            |parts| key.builtin.import(ALL & !PRIVATE, parts),
        )?;
        Ok(key.standing_for(stored))
    }

    /// Whether it has the selected parts.
    pub fn has(&self, selection: c_int) -> Result<bool> {
        self.builtin.has(self.local_parts(selection))
    }

    /// Whether the selected parts are sound. The TEE has checked a stored private half.
    pub fn validate(&self, selection: c_int, depth: c_int) -> Result<bool> {
        self.check_open()?;
        self.builtin.validate(self.local_parts(selection), depth)
    }

    /// Whether the selected parts are the same.
    ///
    /// Servers compare their key with their certificate when they start, so this is where they
    /// learn that a key file's key cannot be opened.
    pub fn matches(&self, other: &Key, selection: c_int) -> Result<bool> {
        self.check_open()?;
        other.check_open()?;
        let selection = other.local_parts(self.local_parts(selection));
        Ok(self.kind == other.kind && self.builtin.matches(&other.builtin, selection)?)
    }

    /// Fills in the selected parts. A marker in place of the secret makes it a stored key.
    pub fn import(&mut self, selection: c_int, params: Params<'_>) -> Result<()> {
        self.check_changeable()?;
        self.stored = IN_TRANSIT.try_with(Cell::take).unwrap_or_default();
        let secret = match self.kind.marker_name() {
            Some(name) if selection & PRIVATE != 0 => params.number(name)?,
            Some(_) | None => None,
        };
        let Some(marker) = secret.filter(|secret| marker::parse(secret).is_some()) else {
            return self.builtin.import(selection, params);
        };
        self.builtin.import(selection & !PRIVATE | PUBLIC, params)?;
        self.stored = Some(Arc::new(Stored::from_marker(&marker, self.public()?)));
        Ok(())
    }

    /// Passes the selected parts to `callback`.
    ///
    /// OpenSSL asks for all of a key to use it as a peer, or to fill in an `RSA` or `EC_KEY`, and
    /// then gets the public half. Anyone else who asks for a stored secret must not seem to get it.
    pub fn export(&self, selection: c_int, callback: Callback<'_>) -> Result<()> {
        let Some(stored) = self.stored.as_ref().filter(|_| selection & PRIVATE != 0) else {
            return self.builtin.export(selection, callback);
        };
        if !callback.makes_a_working_copy()? {
            return Err(stored.no_export());
        }
        IN_TRANSIT.set(Some(Arc::clone(stored)));
        let outcome = self.builtin.export(self.local_parts(selection), callback);
        IN_TRANSIT.set(None);
        outcome
    }

    /// A copy of the selected parts.
    pub fn duplicate(&self, selection: c_int) -> Result<Key> {
        Ok(Key {
            kind: self.kind,
            builtin: self.builtin.duplicate_key(self.local_parts(selection))?,
            stored: self.stored.clone().filter(|_| selection & PRIVATE != 0),
            by_query: self.by_query,
        })
    }

    /// Sets parameters, such as the form in which points are written.
    pub fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        if params.has(names::ENCODED_PUBLIC_KEY) {
            self.check_changeable()?;
        }
        self.builtin.set::<slot::keymgmt_set_params>(params)
    }

    /// The curve, if it is one of the TEE's.
    pub fn curve(&self) -> Result<Option<Curve>> {
        Ok(self
            .ask_name(names::GROUP)?
            .and_then(|name| curve_named(&name)))
    }

    /// The public half, if there is one and the TEE takes such keys.
    pub fn public(&self) -> Result<Option<PublicKey>> {
        if !self.builtin.has(PUBLIC)? {
            return Ok(None);
        }
        let read = |name, key_type: KeyType| -> Result<_> {
            let len = key_type.spec().public.map_or(0, |public| public.len);
            Ok(PublicKey::from_bytes(key_type, &self.ask_point(name, len)?).ok())
        };
        Ok(match self.kind {
            Kind::Rsa | Kind::RsaPss => self.read(PUBLIC, |params| {
                let numbers = params
                    .number(names::RSA_N)?
                    .zip(params.number(names::RSA_E)?);
                Ok(numbers.and_then(|(n, e)| PublicKey::rsa(&n, &e).ok()))
            })?,
            Kind::Ec => match self.curve()? {
                Some(curve) => read(names::ENCODED_PUBLIC_KEY, KeyType::Ec(curve))?,
                None => None,
            },
            Kind::Ed25519 => read(names::PUBLIC_KEY, KeyType::Ed25519)?,
            Kind::X25519 => read(names::PUBLIC_KEY, KeyType::X25519)?,
            Kind::MlDsa(set) => read(names::PUBLIC_KEY, KeyType::MlDsa(set))?,
            Kind::MlKem(set) => read(names::PUBLIC_KEY, KeyType::MlKem(set))?,
        })
    }

    /// Where signing, decryption and key agreement run.
    pub fn private_route(&self) -> Result<Route> {
        if let Some(stored) = &self.stored {
            return Ok(Route::Private(stored.open()?.clone()));
        }
        match self.public_route()? {
            Route::Public(public) if self.builtin.has(PRIVATE)? => {
                let key = self.read(ALL, |params| ordinary(&public, params))?;
                Ok(key.map_or(Route::Local, Route::Private))
            }
            Route::Local | Route::Private(_) | Route::Public(_) => Ok(Route::Local),
        }
    }

    /// Where verification and encryption run.
    pub fn public_route(&self) -> Result<Route> {
        let offloaded = match self.kind {
            Kind::Rsa | Kind::RsaPss => offloads(Class::Rsa),
            Kind::Ec => offloads(Class::Ec),
            Kind::Ed25519 | Kind::X25519 | Kind::MlDsa(_) | Kind::MlKem(_) => false,
        };
        if !offloaded || !self.by_query || self.stored.is_some() {
            return Ok(Route::Local);
        }
        Ok(self.public()?.map_or(Route::Local, Route::Public))
    }

    fn standing_for(self, stored: Option<Stored>) -> Key {
        Key {
            stored: stored.map(Arc::new),
            by_query: false,
            ..self
        }
    }

    /// The parts of `selection` that the default provider holds, or that stand in for them.
    fn local_parts(&self, selection: c_int) -> c_int {
        match self.stored {
            Some(_) if selection & PRIVATE != 0 => selection & !PRIVATE | PUBLIC,
            _ => selection,
        }
    }

    fn read<T>(&self, selection: c_int, read: impl FnMut(Params<'_>) -> Result<T>) -> Result<T> {
        Callback::collect(|callback| self.builtin.export(selection, callback), read)
    }

    fn check_open(&self) -> Result<()> {
        self.stored
            .iter()
            .try_for_each(|stored| stored.open().map(drop))
    }

    fn check_changeable(&self) -> Result<()> {
        match &self.stored {
            Some(stored) => Err(invalid(format!("{} cannot be changed", stored.label()))),
            None => Ok(()),
        }
    }
}

impl Ask for Key {
    fn get_params(&self, query: Query<'_>) -> Result<()> {
        self.builtin.get::<slot::keymgmt_get_params>(query)
    }
}

impl Route {
    /// The stored key's name, if the operation is on one.
    pub fn stored_name(&self) -> Option<&str> {
        match self {
            Route::Private(key) => key.stored().map(|key| key.info().name.as_str()),
            Route::Local | Route::Public(_) => None,
        }
    }

    /// Checks that a request which the TEE does not offer can be left to the default provider.
    pub fn check_local(&self) -> Result<()> {
        match self.stored_name() {
            Some(name) => Err(invalid(format!(
                "the TEE does not offer this padding, digest or option for teasel:{name}"
            ))),
            None => Ok(()),
        }
    }
}

/// The ordinary key in `params`, unless the TEE does not take it.
fn ordinary(public: &PublicKey, params: Params<'_>) -> Result<Option<teasel_frontend::Key>> {
    let number = |name| params.number(name).map(Option::unwrap_or_default);
    let key = match public.parts() {
        PublicParts::Rsa { n, e } if !params.has(names::RSA_THIRD_PRIME) => {
            let (d, [p, q, dp, dq, qinv]) = (number(names::RSA_D)?, RSA_CRT.map(number));
            let crt = RsaCrt {
                p: &p?,
                q: &q?,
                dp: &dp?,
                dq: &dq?,
                qinv: &qinv?,
            };
            let crt = RSA_CRT.iter().all(|name| params.has(name)).then_some(crt);
            teasel_frontend::Key::ordinary(KeyParts::Rsa { n, e, d: &d, crt })
        }
        PublicParts::Ec { curve, point } => {
            let Some(scalar) = &widened(&number(names::PRIVATE_KEY)?, curve.field_len()) else {
                return Ok(None);
            };
            teasel_frontend::Key::ordinary(KeyParts::Ec {
                curve,
                scalar,
                point,
            })
        }
        PublicParts::Rsa { .. }
        | PublicParts::Ed25519(_)
        | PublicParts::X25519(_)
        | PublicParts::MlDsa { .. }
        | PublicParts::MlKem { .. } => {
            return Ok(None);
        }
    };
    Ok(Some(key?))
}

/// A big-endian number with zeroes in front to make `len` bytes, unless it is longer.
pub fn widened(number: &[u8], len: usize) -> Option<Zeroizing<Vec<u8>>> {
    let start = len.checked_sub(number.len())?;
    let mut wide = Zeroizing::new(vec![0; len]);
    wide[start..].copy_from_slice(number);
    Some(wide)
}
