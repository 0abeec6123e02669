//! The device's own keys. They are no records of the store, so no token or name reaches them.

use teasel_descriptor::{Curve, Fault, KeyType, MlKem, PrivateKey};

use super::{Ledger, certificate};
use crate::instance::require_protection;
use crate::keys::keyring::Keyring;
use crate::keys::post_quantum;
use crate::memory::{Bytes, copied};
use crate::platform::Platform;
use crate::store::Single;
use crate::{OwnedKey, Result};

/// Stored: the attestation key, then the provisioning key.
const OBJECT: Single = Single(0);
/// Stored: the name that root gave the device, in DER.
const SUBJECT: Single = Single(2);
/// Stored: the provisioning key's ML-KEM half. It stands apart, since a device may gain it years later.
const KEM_KEY: Single = Single(4);

pub struct Identity {
    /// Signs statements and its own certificate request, and nothing else.
    pub attestation: OwnedKey,
    /// Opens wrapped keys, and nothing else.
    pub provisioning: OwnedKey,
}

impl Identity {
    pub fn load(platform: &impl Platform, keyring: &mut Keyring) -> Result<Option<Identity>> {
        let Some(value) = keyring.store.read_single(platform, OBJECT)? else {
            return Ok(None);
        };
        let (attestation, provisioning) = value.decode()?;
        Ok(Some(Identity {
            attestation: OwnedKey::new(&attestation)?,
            provisioning: OwnedKey::new(&provisioning)?,
        }))
    }

    pub fn load_or_create(platform: &impl Platform, keyring: &mut Keyring) -> Result<Identity> {
        if let Some(identity) = Self::load(platform, keyring)? {
            return Ok(identity);
        }
        require_protection(platform)?;
        let ledger = Ledger::read(platform, keyring)?;
        keyring.store.refresh_randomness(platform)?;
        ledger.write(platform, keyring, None)?;
        let identity = Identity {
            attestation: platform.generate(KeyType::Ec(Curve::P256))?,
            provisioning: platform.generate(KeyType::Ec(Curve::P256))?,
        };
        let keys = (
            identity.attestation.parts()?,
            identity.provisioning.parts()?,
        );
        keyring.store.write_single(platform, OBJECT, &keys)?;
        Ok(identity)
    }

    /// The device's name in its certificate request and statements, in DER.
    pub fn subject(&self, platform: &impl Platform, keyring: &mut Keyring) -> Result<Bytes> {
        match keyring.store.read_single(platform, SUBJECT)? {
            Some(value) => copied(value.decode()?),
            None => certificate::device_name(platform, &self.attestation.parts()?),
        }
    }
}

pub fn kem_key(platform: &impl Platform, keyring: &mut Keyring) -> Result<Option<OwnedKey>> {
    let value = keyring.store.read_single(platform, KEM_KEY)?;
    value.map(|it| OwnedKey::new(&it.decode()?)).transpose()
}

pub fn kem_key_or_new(platform: &impl Platform, keyring: &mut Keyring) -> Result<OwnedKey> {
    if let Some(key) = kem_key(platform, keyring)? {
        return Ok(key);
    }
    require_protection(platform)?;
    keyring.store.refresh_randomness(platform)?;
    let key = post_quantum::generate(platform, KeyType::MlKem(MlKem::MlKem768))?;
    (keyring.store).write_single(platform, KEM_KEY, &key.parts()?)?;
    Ok(key)
}

pub fn set_subject(platform: &impl Platform, keyring: &mut Keyring, subject: &[u8]) -> Result<()> {
    keyring.store.write_single(platform, SUBJECT, &subject)
}

/// The public point of one of these keys.
pub fn point<'a>(key: &PrivateKey<'a>) -> Result<&'a [u8]> {
    let PrivateKey::Ec { point, .. } = key else {
        return Err(Fault::StoreVersion);
    };
    Ok(point)
}

/// The public half of the ML-KEM key.
pub fn encapsulation_key(key: &OwnedKey) -> Result<&[u8]> {
    let PrivateKey::MlKem { public, .. } = key.parts()? else {
        return Err(Fault::StoreVersion);
    };
    Ok(public)
}
