//! Public-key operations in the TA itself, by the tuned firmware's code, for a core that is slow.
//!
//! This stands in for `asymmetric`, which still gets a CAAM's blobs and Ed25519's verification. Keys
//! have the same form in both.

mod rsa;

use teasel_accel::{Error, curve25519, nist};
use teasel_descriptor::{Fault, KeyType, PrivateKey, PublicKey};
use teasel_ta_logic::platform::{AsymmetricOperation, Purpose};
use teasel_ta_logic::{Bytes, OwnedKey, Result, copied, is_blob, zeroed};

use crate::{address, asymmetric, sys};

pub enum LoadedKey {
    Core(asymmetric::LoadedKey),
    Rsa(rsa::Key),
    /// Its width tells the curve.
    EcScalar(Bytes),
    /// X, then Y.
    EcPoint(Bytes),
    Ed25519(Bytes),
    X25519(Bytes),
}

impl LoadedKey {
    pub fn private(key: &PrivateKey, purpose: Purpose) -> Result<Self> {
        if is_blob(key) {
            return asymmetric::LoadedKey::private(key, purpose).map(Self::Core);
        }
        match *key {
            PrivateKey::Rsa { n, e, d, crt } => rsa::Key::private(n, e, d, crt).map(Self::Rsa),
            PrivateKey::Ec { curve, scalar, .. } => {
                let mut padded = zeroed(curve.field_len())?;
                padded[curve.field_len() - scalar.len()..].copy_from_slice(scalar);
                Ok(Self::EcScalar(padded))
            }
            PrivateKey::Ed25519 { seed, .. } => copied(seed).map(Self::Ed25519),
            PrivateKey::X25519 { scalar, .. } => copied(scalar).map(Self::X25519),
            PrivateKey::Aes(_)
            | PrivateKey::Hmac(_)
            | PrivateKey::MlDsa { .. }
            | PrivateKey::MlKem { .. } => Err(Fault::WrongKeyType),
        }
    }

    pub fn public(key: &PublicKey) -> Result<Self> {
        match *key {
            PublicKey::Rsa { n, e } => rsa::Key::public(n, e).map(Self::Rsa),
            PublicKey::Ec { point, .. } => copied(&point[1..]).map(Self::EcPoint),
            PublicKey::Ed25519(_)
            | PublicKey::X25519(_)
            | PublicKey::MlDsa { .. }
            | PublicKey::MlKem { .. } => asymmetric::LoadedKey::public(key).map(Self::Core),
        }
    }
}

impl AsymmetricOperation for LoadedKey {
    fn is_hardened(&self) -> bool {
        !matches!(self, Self::Core(_))
    }

    fn rsa(&mut self, block: &mut [u8]) -> Result<()> {
        match self {
            Self::Core(key) => key.rsa(block),
            Self::Rsa(key) => wiped(|| key.apply(block)).map_err(|_| Fault::BadKey),
            _ => Err(Fault::WrongKeyType),
        }
    }

    fn sign(&mut self, message: &[u8], signature: &mut [u8]) -> Result<()> {
        match self {
            Self::Core(key) => key.sign(message, signature),
            Self::EcScalar(scalar) => on_curve(scalar.len(), |curve| {
                curve.sign(scalar, message, signature, &mut random)
            })
            .map_err(|_| Fault::BadKey),
            Self::Ed25519(seed) => wiped(|| {
                signature.copy_from_slice(&curve25519::ed25519_sign(array(seed)?, message));
                Ok(())
            }),
            _ => Err(Fault::WrongKeyType),
        }
    }

    fn verify(&mut self, message: &[u8], signature: &[u8]) -> Result<bool> {
        match self {
            Self::Core(key) => key.verify(message, signature),
            Self::EcPoint(point) => {
                let check = |curve: &dyn nist::Curve| curve.verify(point, message, signature);
                Ok(nist::without_tables(point.len() / 2, check).is_ok())
            }
            _ => Err(Fault::WrongKeyType),
        }
    }

    fn derive(&mut self, peer: &[u8], secret: &mut [u8]) -> Result<()> {
        match self {
            Self::Core(key) => key.derive(peer, secret),
            Self::EcScalar(scalar) => on_curve(scalar.len(), |curve| {
                curve.agree(scalar, &peer[1..], secret)
            })
            .map_err(|error| match error {
                Error::Rejected => Fault::BadPeer,
                Error::Unsupported | Error::Fault => Fault::BadKey,
            }),
            Self::X25519(scalar) => wiped(|| {
                secret.copy_from_slice(&curve25519::x25519(array(scalar)?, array(peer)?));
                Ok(())
            }),
            _ => Err(Fault::WrongKeyType),
        }
    }
}

pub fn generate(key_type: KeyType) -> Result<OwnedKey> {
    match key_type {
        KeyType::Rsa(bits) => rsa::generate(bits.into()),
        KeyType::Ec(curve) => {
            let width = curve.field_len();
            let (mut scalar, mut point) = (zeroed(width)?, zeroed(1 + 2 * width)?);
            point[0] = 4;
            on_curve(width, |curve| {
                curve.generate(&mut scalar, &mut point[1..], &mut random)
            })
            .map_err(|_| Fault::Internal)?;
            OwnedKey::new(&PrivateKey::Ec {
                curve,
                scalar: &scalar,
                point: &point,
            })
        }
        KeyType::Ed25519 => wiped(|| {
            let seed = &random_secret();
            let public = &curve25519::ed25519_public(seed);
            OwnedKey::new(&PrivateKey::Ed25519 { seed, public })
        }),
        KeyType::X25519 => wiped(|| {
            let scalar = &random_secret();
            let public = &curve25519::x25519(scalar, &curve25519::X25519_BASE);
            OwnedKey::new(&PrivateKey::X25519 { scalar, public })
        }),
        KeyType::Aes(_) | KeyType::Hmac | KeyType::MlDsa(_) | KeyType::MlKem(_) => {
            Err(Fault::WrongKeyType)
        }
    }
}

fn on_curve(
    width: usize,
    operation: impl FnOnce(&dyn nist::Curve) -> teasel_accel::Result<()>,
) -> teasel_accel::Result<()> {
    wiped(|| nist::without_tables(width, operation))
}

/// Runs `work` in a frame of its own, and then clears the stack that it used.
fn wiped<T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn below<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    let result = below(work);
    teasel_accel::wipe_stack();
    result
}

fn array(bytes: &[u8]) -> Result<&[u8; 32]> {
    bytes.try_into().map_err(|_| Fault::BadKey)
}

fn random_secret() -> [u8; 32] {
    let mut secret = [0; 32];
    fill(&mut secret);
    secret
}

fn random(bytes: &mut [u8]) -> teasel_accel::Result<()> {
    fill(bytes);
    Ok(())
}

fn fill(bytes: &mut [u8]) {
    let len = bytes.len();
    // SAFETY: the bytes are writable for their length.
    unsafe { sys::TEE_GenerateRandom(address(&raw mut *bytes), len) }
}
