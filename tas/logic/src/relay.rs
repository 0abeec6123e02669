//! Takes delivered secrets from the keys TA to the vault by way of Linux, encrypted.
//!
//! On vendor firmware no TA may call another, and two TAs share no secret. So they agree on a key
//! with X25519. `teasel_descriptor::command::ReleaseSecrets` says what that does not protect.

use teasel_descriptor::command::Relay;
use teasel_descriptor::{Fault, Hash, KeyType, PrivateKey};
use zeroize::Zeroizing;

use crate::keys::is_x25519_peer;
use crate::platform::{AsymmetricOperation, Platform, Purpose};
use crate::primitives::{Aead, Output, hmac, random};
use crate::{OwnedKey, Result};

const LABEL: &[u8] = b"Teasel relay";

/// One end's key pair.
pub struct End(OwnedKey);

impl End {
    pub fn new(platform: &impl Platform) -> Result<End> {
        platform.generate_in_core(KeyType::X25519).map(End)
    }

    pub fn public(&self) -> Result<[u8; 32]> {
        let PrivateKey::X25519 { public, .. } = self.0.parts()? else {
            return Err(Fault::Internal);
        };
        public.try_into().map_err(|_| Fault::Internal)
    }

    /// Encrypts `message` in place, for the end whose public key is `peer`.
    pub fn seal(
        self,
        platform: &impl Platform,
        peer: &[u8; 32],
        message: &mut [u8],
    ) -> Result<Relay> {
        let (public, nonce) = (self.public()?, random(platform));
        let aead = Aead {
            key: &self.agree(platform, peer, [&public, peer])?,
            nonce: &nonce,
            aad: &[],
        };
        Ok(Relay {
            public,
            nonce,
            tag: aead.seal(platform, message)?,
            len: message.len() as u32,
        })
    }

    /// Decrypts `message` in place.
    pub fn open(&self, platform: &impl Platform, relay: &Relay, message: &mut [u8]) -> Result<()> {
        let aead = Aead {
            key: &self.agree(platform, &relay.public, [&relay.public, &self.public()?])?,
            nonce: &relay.nonce,
            aad: &[],
        };
        aead.open(platform, message, &relay.tag)
    }

    fn agree(
        &self,
        platform: &impl Platform,
        peer: &[u8; 32],
        [from, to]: [&[u8; 32]; 2],
    ) -> Result<Output> {
        if !is_x25519_peer(peer) {
            return Err(Fault::BadPeer);
        }
        let mut secret = Zeroizing::new([0; 32]);
        let mut operation = platform.load_private(&self.0.parts()?, Purpose::Derive)?;
        operation.derive(peer, &mut *secret)?;
        hmac(platform, Hash::Sha256, LABEL, &[&*secret, from, to])
    }
}
