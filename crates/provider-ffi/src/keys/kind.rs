//! The types of asymmetric key, and their parts as OpenSSL names them.

use std::ffi::{CStr, c_int};

use gp_transport::{Curve, KeyParts, KeyType, MlDsa, MlKem, PublicParts};

use crate::ffi::builtin::Builtin;
use crate::ffi::dispatch::Implementation;
use crate::ffi::{Offers, ParamList, Result, evp, names, sys};

/// A type of key, in OpenSSL's sense.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    Rsa,
    /// An RSA key whose certificate says `rsassaPss`.
    RsaPss,
    Ec,
    Ed25519,
    X25519,
    MlDsa(MlDsa),
    MlKem(MlKem),
}

/// Runs `$make!` for each kind that this OpenSSL has, or for each of one family. Entry points cannot
/// capture, so each kind has its own.
macro_rules! each_kind {
    ($make:ident) => {
        each_kind!($make: Kind::Rsa, Kind::RsaPss, Kind::Ec, Kind::Ed25519, Kind::X25519);
        each_kind!($make of MlDsa);
        each_kind!($make of MlKem);
    };
    ($make:ident of MlDsa) => {{
        use gp_transport::MlDsa::*;
        each_kind!($make: Kind::MlDsa(MlDsa44), Kind::MlDsa(MlDsa65), Kind::MlDsa(MlDsa87));
    }};
    ($make:ident of MlKem) => {{
        use gp_transport::MlKem::*;
        each_kind!($make: Kind::MlKem(MlKem768), Kind::MlKem(MlKem1024));
    }};
    ($make:ident: $($kind:expr),*) => {$(
        if $kind.is_available() {
            $make!($kind);
        }
    )*};
}
pub(super) use each_kind;

impl Kind {
    /// The kind of a stored key, unless it is symmetric or too new for this OpenSSL.
    pub fn of(key_type: KeyType) -> Option<Kind> {
        match key_type {
            KeyType::Rsa(_) => Some(Kind::Rsa),
            KeyType::Ec(_) => Some(Kind::Ec),
            KeyType::Ed25519 => Some(Kind::Ed25519),
            KeyType::X25519 => Some(Kind::X25519),
            KeyType::MlDsa(set) => Some(Kind::MlDsa(set)),
            KeyType::MlKem(set) => Some(Kind::MlKem(set)),
            KeyType::Aes(_) | KeyType::Hmac => None,
        }
        .filter(|kind| kind.is_available())
    }

    /// Whether the OpenSSL in this process has such keys. A build may leave the newer ones out.
    pub fn is_available(self) -> bool {
        match self {
            Kind::Rsa | Kind::RsaPss | Kind::Ec | Kind::Ed25519 | Kind::X25519 => true,
            Kind::MlDsa(_) | Kind::MlKem(_) => {
                evp::minor_version() >= 5 && self.builtin(sys::OSSL_OP_KEYMGMT).is_ok()
            }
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
            Kind::MlDsa(MlDsa::MlDsa44) => c"ML-DSA-44",
            Kind::MlDsa(MlDsa::MlDsa65) => c"ML-DSA-65",
            Kind::MlDsa(MlDsa::MlDsa87) => c"ML-DSA-87",
            Kind::MlKem(MlKem::MlKem768) => c"ML-KEM-768",
            Kind::MlKem(MlKem::MlKem1024) => c"ML-KEM-1024",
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
            (Kind::MlDsa(MlDsa::MlDsa44), sys::OSSL_OP_SIGNATURE) => c"TEASEL-ML-DSA-44",
            (Kind::MlDsa(MlDsa::MlDsa65), sys::OSSL_OP_SIGNATURE) => c"TEASEL-ML-DSA-65",
            (Kind::MlDsa(MlDsa::MlDsa87), sys::OSSL_OP_SIGNATURE) => c"TEASEL-ML-DSA-87",
            (Kind::MlKem(MlKem::MlKem768), sys::OSSL_OP_KEM) => c"TEASEL-ML-KEM-768",
            (Kind::MlKem(MlKem::MlKem1024), sys::OSSL_OP_KEM) => c"TEASEL-ML-KEM-1024",
            _ => self.builtin_name(operation),
        }
    }

    /// Offers `table` for our own keys of this kind, and by its usual names for ordinary keys that
    /// a property query may bring. Of those, only RSA and EC keys are offloaded. Programs also fetch
    /// ML-DSA by name before they show it a key.
    pub fn offer<T>(self, operation: c_int, table: T, offers: &mut Offers) -> Result<()>
    where
        T: Clone + Into<Implementation>,
    {
        offers.add(self.operation_name(operation), "", table.clone());
        match self {
            Kind::Rsa | Kind::RsaPss | Kind::Ec | Kind::MlDsa(_) => {
                offers.add(self.builtin(operation)?.names(), "", table);
            }
            Kind::Ed25519 | Kind::X25519 | Kind::MlKem(_) => {}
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
            Kind::RsaPss | Kind::Ed25519 | Kind::X25519 | Kind::MlDsa(_) | Kind::MlKem(_) => None,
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
