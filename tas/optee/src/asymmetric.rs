//! RSA, the NIST curves and Curve25519.

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

use core::ffi::c_ulong;

use sys::TEE_OperationMode::{self, *};
use teasel_descriptor::{Curve, Fault, KeyType, PrivateKey, PublicKey, RsaCrt};
use teasel_ta_logic::platform::{AsymmetricOperation, Purpose};
use teasel_ta_logic::{Checked, OwnedKey, Result, zeroed};

use crate::object::{Attribute, Object, require_core_heap, right_align};
use crate::{address, outcome, sys};

// From tee_api_defines.h; optee-utee-sys lacks them.
const ALG_ED25519: u32 = 0x7000_6043;
const ALG_X25519: u32 = 0x8000_0044;
const TYPE_ED25519_PUBLIC_KEY: u32 = 0xa000_0043;
const TYPE_ED25519_KEYPAIR: u32 = 0xa100_0043;
const TYPE_X25519_KEYPAIR: u32 = 0xa100_0044;
const ATTR_ED25519_PUBLIC_VALUE: u32 = 0xd000_0743;
const ATTR_ED25519_PRIVATE_VALUE: u32 = 0xc000_0843;
const ATTR_X25519_PUBLIC_VALUE: u32 = 0xd000_0944;
const ATTR_X25519_PRIVATE_VALUE: u32 = 0xc000_0a44;

/// n, e, d, p, q, dp, dq and qinv.
const RSA_ATTRIBUTES: [u32; 8] = [
    sys::TEE_ATTR_RSA_MODULUS,
    sys::TEE_ATTR_RSA_PUBLIC_EXPONENT,
    sys::TEE_ATTR_RSA_PRIVATE_EXPONENT,
    sys::TEE_ATTR_RSA_PRIME1,
    sys::TEE_ATTR_RSA_PRIME2,
    sys::TEE_ATTR_RSA_EXPONENT1,
    sys::TEE_ATTR_RSA_EXPONENT2,
    sys::TEE_ATTR_RSA_COEFFICIENT,
];

/// An operation in the core, which owns its key object.
pub struct LoadedKey {
    state: c_ulong,
    algorithm: u32,
}

/// The identifiers of a curve. These algorithms are the ones that every release knows.
struct CurveIds {
    curve: u32,
    ecdsa: u32,
    ecdh: u32,
}

impl LoadedKey {
    pub fn private(key: &PrivateKey, purpose: Purpose) -> Result<Self> {
        match *key {
            PrivateKey::Rsa { n, e, d, crt } => {
                let object = match crt {
                    Some(RsaCrt { p, q, dp, dq, qinv }) => {
                        rsa_object(sys::TEE_TYPE_RSA_KEYPAIR, [n, e, d, p, q, dp, dq, qinv])
                    }
                    None => rsa_object(sys::TEE_TYPE_RSA_KEYPAIR, [n, e, d]),
                };
                Self::new(sys::TEE_ALG_RSA_NOPAD, TEE_MODE_DECRYPT, object?)
            }
            PrivateKey::Ec {
                curve,
                scalar,
                point,
            } => {
                let ids = CurveIds::of(curve);
                let (kind, algorithm, mode) = match purpose {
                    Purpose::Derive => (sys::TEE_TYPE_ECDH_KEYPAIR, ids.ecdh, TEE_MODE_DERIVE),
                    Purpose::Sign | Purpose::Rsa => {
                        (sys::TEE_TYPE_ECDSA_KEYPAIR, ids.ecdsa, TEE_MODE_SIGN)
                    }
                };
                let [x, y] = coordinates(point)?;
                let attributes = [
                    x,
                    y,
                    ids.attribute(),
                    Attribute::bytes(sys::TEE_ATTR_ECC_PRIVATE_VALUE, scalar),
                ];
                Self::new(
                    algorithm,
                    mode,
                    Object::with_attributes(kind, curve.bits(), &attributes)?,
                )
            }
            PrivateKey::Ed25519 { seed, public } => {
                let attributes = [
                    Attribute::bytes(ATTR_ED25519_PRIVATE_VALUE, seed),
                    Attribute::bytes(ATTR_ED25519_PUBLIC_VALUE, public),
                ];
                Self::new(
                    ALG_ED25519,
                    TEE_MODE_SIGN,
                    Object::with_attributes(TYPE_ED25519_KEYPAIR, 256, &attributes)?,
                )
            }
            PrivateKey::X25519 { scalar, public } => {
                let attributes = [
                    Attribute::bytes(ATTR_X25519_PRIVATE_VALUE, scalar),
                    Attribute::bytes(ATTR_X25519_PUBLIC_VALUE, public),
                ];
                Self::new(
                    ALG_X25519,
                    TEE_MODE_DERIVE,
                    Object::with_attributes(TYPE_X25519_KEYPAIR, 256, &attributes)?,
                )
            }
            PrivateKey::Aes(_)
            | PrivateKey::Hmac(_)
            | PrivateKey::MlDsa { .. }
            | PrivateKey::MlKem { .. } => Err(Fault::WrongKeyType),
        }
    }

    pub fn public(key: &PublicKey) -> Result<Self> {
        match *key {
            PublicKey::Rsa { n, e } => Self::new(
                sys::TEE_ALG_RSA_NOPAD,
                TEE_MODE_ENCRYPT,
                rsa_object(sys::TEE_TYPE_RSA_PUBLIC_KEY, [n, e])?,
            ),
            PublicKey::Ec { curve, point } => {
                let (ids, [x, y]) = (CurveIds::of(curve), coordinates(point)?);
                let object = Object::with_attributes(
                    sys::TEE_TYPE_ECDSA_PUBLIC_KEY,
                    curve.bits(),
                    &[x, y, ids.attribute()],
                )?;
                Self::new(ids.ecdsa, TEE_MODE_VERIFY, object)
            }
            PublicKey::Ed25519(public) => {
                let halves = [ATTR_ED25519_PUBLIC_VALUE, ATTR_ED25519_PRIVATE_VALUE]
                    .map(|id| Attribute::bytes(id, public));
                let object =
                    match Object::with_attributes(TYPE_ED25519_PUBLIC_KEY, 256, &halves[..1]) {
                        // Early releases verify only with a key pair, and ignore its secret half.
                        Err(Fault::Unsupported) => {
                            Object::with_attributes(TYPE_ED25519_KEYPAIR, 256, &halves)
                        }
                        object => object,
                    };
                Self::new(ALG_ED25519, TEE_MODE_VERIFY, object?)
            }
            PublicKey::X25519(_) | PublicKey::MlDsa { .. } | PublicKey::MlKem { .. } => {
                Err(Fault::WrongKeyType)
            }
        }
    }

    fn new(algorithm: u32, mode: TEE_OperationMode, key: Object) -> Result<Self> {
        let mut state = 0;
        // SAFETY: the key is open, and the state is writable.
        let code = unsafe {
            sys::_utee_cryp_state_alloc(algorithm.into(), mode as c_ulong, key.id(), 0, &mut state)
        };
        outcome(code, Fault::Internal)?;
        // Freeing the state closes it.
        core::mem::forget(key);
        Ok(LoadedKey {
            state: state.into(),
            algorithm,
        })
    }

    /// Signs, encrypts or decrypts, and returns the length of the output.
    fn operate(&self, input: &[u8], output: &mut [u8], otherwise: Fault) -> Result<usize> {
        let (mut len, no_attributes) = (output.len() as u64, core::ptr::null());
        // SAFETY: the input is readable for its length, and the output writable for `len`.
        let code = unsafe {
            sys::_utee_asymm_operate(
                self.state,
                no_attributes,
                0,
                address(input),
                input.len(),
                address(&raw mut *output),
                &mut len,
            )
        };
        outcome(code, otherwise).map(|()| len as usize)
    }
}

impl Drop for LoadedKey {
    fn drop(&mut self) {
        // SAFETY: the state is open, and is not used again.
        unsafe { sys::_utee_cryp_state_free(self.state) };
    }
}

impl AsymmetricOperation for LoadedKey {
    fn rsa(&mut self, block: &mut [u8]) -> Result<()> {
        let mut result = zeroed(block.len())?;
        let len = self.operate(block, &mut result, Fault::BadKey)?;
        right_align(&mut result, len);
        block.set(&result)
    }

    fn sign(&mut self, message: &[u8], signature: &mut [u8]) -> Result<()> {
        // Ed25519 fails only if its copy of the message does not fit, and calls that a bad parameter.
        let otherwise = if self.algorithm == ALG_ED25519 {
            Fault::NoMemory
        } else {
            Fault::BadKey
        };
        let len = self.operate(message, signature, otherwise)?;
        if len == signature.len() {
            Ok(())
        } else {
            Err(Fault::Internal)
        }
    }

    fn verify(&mut self, message: &[u8], signature: &[u8]) -> Result<bool> {
        let no_attributes = core::ptr::null();
        // SAFETY: both are readable for their lengths.
        let code = unsafe {
            sys::_utee_asymm_verify(
                self.state,
                no_attributes,
                0,
                address(message),
                message.len(),
                address(signature),
                signature.len(),
            )
        };
        if self.algorithm == ALG_ED25519 && code == sys::TEE_ERROR_BAD_PARAMETERS {
            // Either the key is no point, and so has signed nothing, or the message did not fit.
            require_core_heap(message.len() / 512)?;
        }
        match outcome(code, Fault::NotAuthentic) {
            Err(Fault::NotAuthentic) => Ok(false),
            verdict => verdict.map(|()| true),
        }
    }

    fn derive(&mut self, peer: &[u8], secret: &mut [u8]) -> Result<()> {
        let peer: &[Attribute] = match self.algorithm {
            ALG_X25519 => &[Attribute::bytes(ATTR_X25519_PUBLIC_VALUE, peer)],
            ecdh if Curve::ALL.iter().any(|&on| CurveIds::of(on).ecdh == ecdh) => {
                &coordinates(peer)?
            }
            _ => return Err(Fault::WrongKeyType),
        };
        let object = Object::allocate(sys::TEE_TYPE_GENERIC_SECRET, 8 * secret.len())?;
        // SAFETY: the core only reads the attributes and the buffers that they borrow.
        let code = unsafe {
            sys::_utee_cryp_derive_key(
                self.state,
                address(peer).cast(),
                peer.len() as c_ulong,
                object.id(),
            )
        };
        outcome(code, Fault::BadPeer)?;
        secret.set(&object.attribute(sys::TEE_ATTR_SECRET_VALUE, secret.len())?)
    }
}

impl CurveIds {
    fn of(curve: Curve) -> Self {
        let (curve, ecdsa, ecdh) = match curve {
            Curve::P256 => (
                sys::TEE_ECC_CURVE_NIST_P256,
                sys::TEE_ALG_ECDSA_P256,
                sys::TEE_ALG_ECDH_P256,
            ),
            Curve::P384 => (
                sys::TEE_ECC_CURVE_NIST_P384,
                sys::TEE_ALG_ECDSA_P384,
                sys::TEE_ALG_ECDH_P384,
            ),
            Curve::P521 => (
                sys::TEE_ECC_CURVE_NIST_P521,
                sys::TEE_ALG_ECDSA_P521,
                sys::TEE_ALG_ECDH_P521,
            ),
        };
        CurveIds { curve, ecdsa, ecdh }
    }

    fn attribute(&self) -> Attribute<'static> {
        Attribute::value(sys::TEE_ATTR_ECC_CURVE, self.curve)
    }
}

pub fn generate(key_type: KeyType) -> Result<OwnedKey> {
    match key_type {
        KeyType::Rsa(bits) => {
            let object = Object::generate(sys::TEE_TYPE_RSA_KEYPAIR, bits.into(), &[])?;
            let [n, e, d, p, q, dp, dq, qinv] = RSA_ATTRIBUTES.map(|id| object.attribute(id, 0));
            let (p, q, dp, dq, qinv) = (&p?, &q?, &dp?, &dq?, &qinv?);
            let has_crt = [p, q, dp, dq, qinv].iter().all(|number| !number.is_empty());
            let crt = has_crt.then_some(RsaCrt { p, q, dp, dq, qinv });
            OwnedKey::new(&PrivateKey::Rsa {
                n: &n?,
                e: &e?,
                d: &d?,
                crt,
            })
        }
        KeyType::Ec(curve) => {
            let attributes = [CurveIds::of(curve).attribute()];
            let object = Object::generate(sys::TEE_TYPE_ECDSA_KEYPAIR, curve.bits(), &attributes)?;
            let len = curve.field_len();
            let mut point = zeroed(1 + 2 * len)?;
            *point.at_mut(0)? = 4;
            let (x, y) = point.at_mut(1..)?.cut_mut(len)?;
            x.set(&object.attribute(sys::TEE_ATTR_ECC_PUBLIC_VALUE_X, len)?)?;
            y.set(&object.attribute(sys::TEE_ATTR_ECC_PUBLIC_VALUE_Y, len)?)?;
            let scalar = &object.attribute(sys::TEE_ATTR_ECC_PRIVATE_VALUE, len)?;
            OwnedKey::new(&PrivateKey::Ec {
                curve,
                scalar,
                point: &point,
            })
        }
        KeyType::Ed25519 => {
            let object = Object::generate(TYPE_ED25519_KEYPAIR, 256, &[])?;
            OwnedKey::new(&PrivateKey::Ed25519 {
                seed: &object.attribute(ATTR_ED25519_PRIVATE_VALUE, 32)?,
                public: &object.attribute(ATTR_ED25519_PUBLIC_VALUE, 32)?,
            })
        }
        KeyType::X25519 => {
            let object = Object::generate(TYPE_X25519_KEYPAIR, 256, &[])?;
            OwnedKey::new(&PrivateKey::X25519 {
                scalar: &object.attribute(ATTR_X25519_PRIVATE_VALUE, 32)?,
                public: &object.attribute(ATTR_X25519_PUBLIC_VALUE, 32)?,
            })
        }
        KeyType::Aes(_) | KeyType::Hmac | KeyType::MlDsa(_) | KeyType::MlKem(_) => {
            Err(Fault::WrongKeyType)
        }
    }
}

/// An object of the first `N` of [`RSA_ATTRIBUTES`].
fn rsa_object<const N: usize>(kind: u32, numbers: [&[u8]; N]) -> Result<Object> {
    // That is the modulus, unless the private values are a CAAM's blobs.
    let longest = numbers.iter().map(|number| number.len()).max().unwrap_or(0);
    let attributes: [_; N] =
        core::array::from_fn(|at| Attribute::bytes(RSA_ATTRIBUTES[at], numbers[at]));
    Object::with_attributes(kind, 8 * longest, &attributes)
}

/// The attributes of an uncompressed point.
fn coordinates(point: &[u8]) -> Result<[Attribute<'_>; 2]> {
    let (x, y) = point.at(1..)?.cut(point.len() / 2)?;
    Ok([
        Attribute::bytes(sys::TEE_ATTR_ECC_PUBLIC_VALUE_X, x),
        Attribute::bytes(sys::TEE_ATTR_ECC_PUBLIC_VALUE_Y, y),
    ])
}
