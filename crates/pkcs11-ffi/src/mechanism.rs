//! The mechanisms, each once: what it does, and with which keys.

use cryptoki_sys::*;
use gp_transport::Hash::{self, Sha1, Sha224, Sha256, Sha384, Sha512};
use gp_transport::{KeyType, Uses, limits};

use crate::error::Result;
use crate::key_type;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Kind {
    GeneratePair(CK_KEY_TYPE),
    GenerateSecret(CK_KEY_TYPE),
    /// With a digest, it hashes its input and can only sign.
    RsaPkcs1(Option<Hash>),
    RsaPss(Option<Hash>),
    RsaOaep,
    RsaRaw,
    Ecdsa(Option<Hash>),
    Eddsa,
    Ecdh,
    MlDsa,
    MlKem,
    Gcm,
    Hmac(Hash),
    Digest(Hash),
}

/// A mechanism as a caller chose it.
pub struct Mechanism {
    pub kind: Kind,
    pub parameters: Parameters,
}

/// The fields of the parameter that a [`Kind`] has.
pub enum Parameters {
    None,
    Pss {
        hash: Hash,
        mgf: Hash,
        salt_len: u16,
    },
    Oaep {
        hash: Hash,
        mgf: Hash,
        label: Vec<u8>,
    },
    Gcm {
        nonce: Vec<u8>,
        aad: Vec<u8>,
        tag_len: usize,
    },
    Peer(Vec<u8>),
    Context {
        context: Vec<u8>,
        is_hedged: bool,
    },
}

pub const ALL: &[(CK_MECHANISM_TYPE, Kind)] = &[
    (CKM_RSA_PKCS_KEY_PAIR_GEN, Kind::GeneratePair(CKK_RSA)),
    (CKM_RSA_PKCS, Kind::RsaPkcs1(None)),
    (CKM_SHA1_RSA_PKCS, Kind::RsaPkcs1(Some(Sha1))),
    (CKM_SHA224_RSA_PKCS, Kind::RsaPkcs1(Some(Sha224))),
    (CKM_SHA256_RSA_PKCS, Kind::RsaPkcs1(Some(Sha256))),
    (CKM_SHA384_RSA_PKCS, Kind::RsaPkcs1(Some(Sha384))),
    (CKM_SHA512_RSA_PKCS, Kind::RsaPkcs1(Some(Sha512))),
    (CKM_RSA_PKCS_PSS, Kind::RsaPss(None)),
    (CKM_SHA1_RSA_PKCS_PSS, Kind::RsaPss(Some(Sha1))),
    (CKM_SHA224_RSA_PKCS_PSS, Kind::RsaPss(Some(Sha224))),
    (CKM_SHA256_RSA_PKCS_PSS, Kind::RsaPss(Some(Sha256))),
    (CKM_SHA384_RSA_PKCS_PSS, Kind::RsaPss(Some(Sha384))),
    (CKM_SHA512_RSA_PKCS_PSS, Kind::RsaPss(Some(Sha512))),
    (CKM_RSA_PKCS_OAEP, Kind::RsaOaep),
    (CKM_RSA_X_509, Kind::RsaRaw),
    (CKM_EC_KEY_PAIR_GEN, Kind::GeneratePair(CKK_EC)),
    (CKM_ECDSA, Kind::Ecdsa(None)),
    (CKM_ECDSA_SHA1, Kind::Ecdsa(Some(Sha1))),
    (CKM_ECDSA_SHA224, Kind::Ecdsa(Some(Sha224))),
    (CKM_ECDSA_SHA256, Kind::Ecdsa(Some(Sha256))),
    (CKM_ECDSA_SHA384, Kind::Ecdsa(Some(Sha384))),
    (CKM_ECDSA_SHA512, Kind::Ecdsa(Some(Sha512))),
    (CKM_ECDH1_DERIVE, Kind::Ecdh),
    (
        CKM_EC_EDWARDS_KEY_PAIR_GEN,
        Kind::GeneratePair(CKK_EC_EDWARDS),
    ),
    (CKM_EDDSA, Kind::Eddsa),
    (
        CKM_EC_MONTGOMERY_KEY_PAIR_GEN,
        Kind::GeneratePair(CKK_EC_MONTGOMERY),
    ),
    (CKM_ML_DSA_KEY_PAIR_GEN, Kind::GeneratePair(CKK_ML_DSA)),
    (CKM_ML_DSA, Kind::MlDsa),
    (CKM_ML_KEM_KEY_PAIR_GEN, Kind::GeneratePair(CKK_ML_KEM)),
    (CKM_ML_KEM, Kind::MlKem),
    (CKM_AES_KEY_GEN, Kind::GenerateSecret(CKK_AES)),
    (CKM_AES_GCM, Kind::Gcm),
    (
        CKM_GENERIC_SECRET_KEY_GEN,
        Kind::GenerateSecret(CKK_GENERIC_SECRET),
    ),
    (CKM_SHA_1_HMAC, Kind::Hmac(Sha1)),
    (CKM_SHA224_HMAC, Kind::Hmac(Sha224)),
    (CKM_SHA256_HMAC, Kind::Hmac(Sha256)),
    (CKM_SHA384_HMAC, Kind::Hmac(Sha384)),
    (CKM_SHA512_HMAC, Kind::Hmac(Sha512)),
    (CKM_SHA_1, Kind::Digest(Sha1)),
    (CKM_SHA224, Kind::Digest(Sha224)),
    (CKM_SHA256, Kind::Digest(Sha256)),
    (CKM_SHA384, Kind::Digest(Sha384)),
    (CKM_SHA512, Kind::Digest(Sha512)),
];

const SIGNS: CK_FLAGS = CKF_SIGN | CKF_VERIFY;
const ENCRYPTS: CK_FLAGS = CKF_ENCRYPT | CKF_DECRYPT;

impl Kind {
    pub fn of(mechanism: CK_MECHANISM_TYPE) -> Result<Kind> {
        let found = ALL.iter().find(|(one, _)| *one == mechanism);
        Ok(found.ok_or(CKR_MECHANISM_INVALID)?.1)
    }

    /// The functions that take it.
    pub fn functions(self) -> CK_FLAGS {
        match self {
            Kind::GeneratePair(_) => CKF_GENERATE_KEY_PAIR,
            Kind::GenerateSecret(_) => CKF_GENERATE,
            Kind::RsaPkcs1(None) | Kind::RsaRaw => SIGNS | ENCRYPTS,
            Kind::RsaPkcs1(_)
            | Kind::RsaPss(_)
            | Kind::Ecdsa(_)
            | Kind::Eddsa
            | Kind::MlDsa
            | Kind::Hmac(_) => SIGNS,
            Kind::RsaOaep | Kind::Gcm => ENCRYPTS,
            Kind::Ecdh => CKF_DERIVE,
            Kind::MlKem => CKF_ENCAPSULATE | CKF_DECAPSULATE,
            Kind::Digest(_) => CKF_DIGEST,
        }
    }

    /// The types of key that it makes or takes.
    pub fn key_types(self) -> Vec<CK_KEY_TYPE> {
        match self {
            Kind::GeneratePair(code) | Kind::GenerateSecret(code) => vec![code],
            Kind::RsaPkcs1(_) | Kind::RsaPss(_) | Kind::RsaOaep | Kind::RsaRaw => vec![CKK_RSA],
            Kind::Ecdsa(_) => vec![CKK_EC],
            Kind::Eddsa => vec![CKK_EC_EDWARDS],
            Kind::Ecdh => vec![CKK_EC, CKK_EC_MONTGOMERY],
            Kind::MlDsa => vec![CKK_ML_DSA],
            Kind::MlKem => vec![CKK_ML_KEM],
            Kind::Gcm => vec![CKK_AES],
            Kind::Hmac(_) => vec![CKK_GENERIC_SECRET],
            Kind::Digest(_) => vec![],
        }
    }

    pub fn takes(self, key_type: KeyType) -> bool {
        self.key_types().contains(&key_type::code(key_type))
    }

    /// The uses that a private or secret key needs for one of the mechanism's functions. The TA
    /// has the last word.
    pub fn needs(self, function: CK_FLAGS) -> Uses {
        match (function, self) {
            (CKF_SIGN | CKF_VERIFY, _) => Uses::SIGN,
            (CKF_DECRYPT, Kind::RsaPkcs1(_)) => Uses::DECRYPT_PKCS1,
            (CKF_DECRYPT, Kind::RsaRaw) => Uses::RAW_RSA,
            (CKF_DECRYPT, _) => Uses::DECRYPT,
            // Whoever chooses the nonce can decrypt as well.
            (CKF_ENCRYPT, _) => Uses::ENCRYPT | Uses::DECRYPT,
            _ => Uses::DERIVE,
        }
    }

    pub fn info(self) -> CK_MECHANISM_INFO {
        const CURVES: CK_FLAGS = CKF_EC_F_P | CKF_EC_OID | CKF_EC_UNCOMPRESS;
        // The unit is bits or bytes, as the standard has it for each.
        let (least, most, flags) = match (self, self.key_types().first()) {
            (_, Some(&CKK_RSA)) => (limits::RSA_MIN_BITS, limits::RSA_MAX_BITS, 0),
            (Kind::Ecdh, _) => (255, 521, CURVES),
            (_, Some(&CKK_EC)) => (256, 521, CURVES),
            (_, Some(&CKK_EC_EDWARDS | &CKK_EC_MONTGOMERY)) => (255, 255, CKF_EC_F_P | CKF_EC_OID),
            (_, Some(&CKK_ML_DSA)) => (1312, 2592, 0),
            (_, Some(&CKK_ML_KEM)) => (1184, 1568, 0),
            (_, Some(&CKK_AES)) => (16, 32, 0),
            (Kind::Hmac(_), _) => (1, limits::HMAC_KEY_LEN, 0),
            (Kind::GenerateSecret(_), _) => {
                (8 * limits::HMAC_KEY_MIN_LEN, 8 * limits::HMAC_KEY_LEN, 0)
            }
            _ => (0, 0, 0),
        };
        CK_MECHANISM_INFO {
            ulMinKeySize: least as CK_ULONG,
            ulMaxKeySize: most as CK_ULONG,
            flags: CKF_HW | self.functions() | flags,
        }
    }
}

/// The mechanisms that a private or secret key can serve.
pub fn allowed(key_type: KeyType, uses: Uses) -> impl Iterator<Item = CK_MECHANISM_TYPE> {
    let serves = move |kind: Kind| {
        let mut functions = [CKF_SIGN, CKF_DECRYPT, CKF_DERIVE, CKF_DECAPSULATE].into_iter();
        kind.takes(key_type)
            && functions.any(|one| kind.functions() & one != 0 && uses.contains(kind.needs(one)))
    };
    (ALL.iter()).filter_map(move |&(mechanism, kind)| serves(kind).then_some(mechanism))
}

/// The mechanism that generates keys of a type.
pub fn generator(key_type: KeyType) -> Option<CK_MECHANISM_TYPE> {
    let generates = |kind: Kind| matches!(kind, Kind::GeneratePair(_) | Kind::GenerateSecret(_));
    let mut all = ALL.iter();
    all.find_map(|&(mechanism, kind)| {
        (generates(kind) && kind.takes(key_type)).then_some(mechanism)
    })
}

/// The digest that a parameter names.
pub fn hash(mechanism: CK_MECHANISM_TYPE) -> Result<Hash> {
    match Kind::of(mechanism) {
        Ok(Kind::Digest(hash)) => Ok(hash),
        _ => Err(CKR_MECHANISM_PARAM_INVALID.into()),
    }
}

/// The digest under MGF1.
pub fn mgf(code: CK_RSA_PKCS_MGF_TYPE) -> Result<Hash> {
    match code {
        CKG_MGF1_SHA1 => Ok(Sha1),
        CKG_MGF1_SHA224 => Ok(Sha224),
        CKG_MGF1_SHA256 => Ok(Sha256),
        CKG_MGF1_SHA384 => Ok(Sha384),
        CKG_MGF1_SHA512 => Ok(Sha512),
        _ => Err(CKR_MECHANISM_PARAM_INVALID.into()),
    }
}
