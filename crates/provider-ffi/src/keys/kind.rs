//! The types of asymmetric key, and their parts as OpenSSL names them.

use std::ffi::{CStr, c_int};

use gp_transport::{Curve, KeyParts, KeyType, PublicParts};

use crate::ffi::builtin::Builtin;
use crate::ffi::dispatch::Implementation;
use crate::ffi::{Offers, ParamList, Result, names, sys};

/// A type of key, in OpenSSL's sense.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    Rsa,
    /// An RSA key whose certificate says `rsassaPss`.
    RsaPss,
    Ec,
    Ed25519,
    X25519,
}

/// An array of what `$make!` gives for each kind. Entry points cannot capture, so each has its own.
macro_rules! each_kind {
    ($make:ident) => {
        [
            $make!(Kind::Rsa),
            $make!(Kind::RsaPss),
            $make!(Kind::Ec),
            $make!(Kind::Ed25519),
            $make!(Kind::X25519),
        ]
    };
}
pub(super) use each_kind;

impl Kind {
    /// The kind of a stored key, unless it is symmetric.
    pub fn of(key_type: KeyType) -> Option<Kind> {
        match key_type {
            KeyType::Rsa(_) => Some(Kind::Rsa),
            KeyType::Ec(_) => Some(Kind::Ec),
            KeyType::Ed25519 => Some(Kind::Ed25519),
            KeyType::X25519 => Some(Kind::X25519),
            KeyType::Aes(_) | KeyType::Hmac | KeyType::MlDsa(_) | KeyType::MlKem(_) => None,
        }
    }

    /// OpenSSL's name for it.
    pub const fn name(self) -> &'static CStr {
        match self {
            Kind::Rsa => c"RSA",
            Kind::RsaPss => c"RSA-PSS",
            Kind::Ec => c"EC",
            Kind::Ed25519 => c"ED25519",
            Kind::X25519 => c"X25519",
        }
    }

    /// The name by which OpenSSL is to look for `operation` on our keys of this kind.
    ///
    /// Under its usual name, OpenSSL would find its own, and run that on a stored key's public half.
    pub const fn operation_name(self, operation: c_int) -> &'static CStr {
        match (self, operation) {
            (Kind::Rsa | Kind::RsaPss, sys::OSSL_OP_SIGNATURE | sys::OSSL_OP_ASYM_CIPHER) => {
                c"TEASEL-RSA"
            }
            (Kind::Ec, sys::OSSL_OP_SIGNATURE) => c"TEASEL-ECDSA",
            (Kind::Ec, sys::OSSL_OP_KEYEXCH) => c"TEASEL-ECDH",
            (Kind::Ed25519, sys::OSSL_OP_SIGNATURE) => c"TEASEL-ED25519",
            (Kind::X25519, sys::OSSL_OP_KEYEXCH) => c"TEASEL-X25519",
            _ => self.builtin_name(operation),
        }
    }

    /// Offers `table` for our own keys of this kind, and by its usual names for ordinary keys that
    /// a property query may bring. Ordinary Ed25519 and X25519 keys are never offloaded.
    pub fn offer<T>(self, operation: c_int, table: T, offers: &mut Offers) -> Result<()>
    where
        T: Clone + Into<Implementation>,
    {
        offers.add(self.operation_name(operation), "", table.clone());
        match self {
            Kind::Rsa | Kind::RsaPss | Kind::Ec => {
                offers.add(self.builtin(operation)?.names(), "", table);
            }
            Kind::Ed25519 | Kind::X25519 => {}
        }
        Ok(())
    }

    /// The default provider's `operation` for such keys.
    pub fn builtin(self, operation: c_int) -> Result<Builtin> {
        Builtin::find(operation, &self.builtin_name(operation).to_string_lossy())
    }

    /// The parameter in which a key file of version 1 has its marker, if the kind had such files.
    pub fn marker_name(self) -> Option<&'static CStr> {
        match self {
            Kind::Rsa => Some(names::RSA_D),
            Kind::Ec => Some(names::PRIVATE_KEY),
            Kind::RsaPss | Kind::Ed25519 | Kind::X25519 => None,
        }
    }

    const fn builtin_name(self, operation: c_int) -> &'static CStr {
        match (self, operation) {
            (Kind::RsaPss, sys::OSSL_OP_SIGNATURE) => c"RSA",
            (Kind::Ec, sys::OSSL_OP_SIGNATURE) => c"ECDSA",
            (Kind::Ec, sys::OSSL_OP_KEYEXCH) => c"ECDH",
            _ => self.name(),
        }
    }
}

/// The TEE's curve of this name.
pub fn curve_named(name: &CStr) -> Option<Curve> {
    let mut curves = Curve::ALL.iter().copied();
    curves.find(|&curve| curve_name(curve) == name)
}

fn curve_name(curve: Curve) -> &'static CStr {
    match curve {
        Curve::P256 => c"prime256v1",
        Curve::P384 => c"secp384r1",
        Curve::P521 => c"secp521r1",
    }
}

/// A public key as parameters.
pub fn public_params(public: PublicParts<'_>) -> ParamList<'_> {
    let list = ParamList::new();
    match public {
        PublicParts::Rsa { n, e } => list.number(names::RSA_N, n).number(names::RSA_E, e),
        PublicParts::Ec { curve, point } => list
            .text(names::GROUP, curve_name(curve))
            .bytes(names::PUBLIC_KEY, point),
        PublicParts::Ed25519(bytes)
        | PublicParts::X25519(bytes)
        | PublicParts::MlDsa { bytes, .. }
        | PublicParts::MlKem { bytes, .. } => list.bytes(names::PUBLIC_KEY, bytes),
    }
}

/// An RSA key as parameters.
pub fn rsa_params(parts: KeyParts<'_>) -> Option<ParamList<'_>> {
    let KeyParts::Rsa { n, e, d, crt } = parts else {
        return None;
    };
    let list = public_params(PublicParts::Rsa { n, e }).number(names::RSA_D, d);
    let Some(crt) = crt else {
        return Some(list);
    };
    let numbers = RSA_CRT
        .into_iter()
        .zip([crt.p, crt.q, crt.dp, crt.dq, crt.qinv]);
    Some(numbers.fold(list, |list, (name, number)| list.number(name, number)))
}

/// The numbers of [`gp_transport::RsaCrt`], in its order.
pub const RSA_CRT: [&CStr; 5] = [
    names::RSA_P,
    names::RSA_Q,
    names::RSA_DP,
    names::RSA_DQ,
    names::RSA_QINV,
];
