//! The receiving side of single-shot HPKE (RFC 9180) in base and auth mode, with
//! DHKEM(P-256, HKDF-SHA256), HKDF-SHA256 and AES-256-GCM.
//!
//! It is written on the platform because the private key may be one that only a CAAM can use.

use teasel_descriptor::fleet::{Envelope, WRAPPED_MAGIC};
use teasel_descriptor::{Curve, Fault, Hash, PrivateKey};

use super::identity::point;
use crate::Result;
use crate::keys::curves::is_point;
use crate::memory::{Bytes, copied, zeroed};
use crate::platform::{AsymmetricOperation, Platform, Purpose};
use crate::primitives::{Aead, Output, hmac};

const VERSION: &[u8] = b"HPKE-v1";
const KEM_SUITE: &[u8] = b"KEM\x00\x10";
const HPKE_SUITE: &[u8] = b"HPKE\x00\x10\x00\x01\x00\x02";
const MODE_BASE: u8 = 0;
const MODE_AUTH: u8 = 2;
const SECRET_LEN: usize = 32;
const NONCE_LEN: usize = 12;

/// Decrypts `envelope`, which proves its sender if it names one.
pub fn open(
    platform: &impl Platform,
    recipient: &PrivateKey,
    envelope: &Envelope,
) -> Result<Bytes> {
    let (ciphertext, tag) = envelope
        .ciphertext
        .split_last_chunk()
        .ok_or(Fault::NotAuthentic)?;
    let shared_secret = decapsulate(platform, recipient, envelope)?;

    let kdf = Kdf(platform, HPKE_SUITE);
    let mode = if envelope.sender.is_some() {
        MODE_AUTH
    } else {
        MODE_BASE
    };
    let psk_id_hash = kdf.extract(&[], b"psk_id_hash", &[])?;
    let info_hash = kdf.extract(&[], b"info_hash", WRAPPED_MAGIC)?;
    let context = [&[mode][..], &psk_id_hash, &info_hash];
    let secret = kdf.extract(&shared_secret, b"secret", &[])?;
    let key = kdf.expand(&secret, b"key", context, SECRET_LEN)?;
    let nonce = kdf.expand(&secret, b"base_nonce", context, NONCE_LEN)?;

    let mut message = copied(ciphertext)?;
    let aead = Aead {
        key: &key,
        nonce: nonce.first_chunk().ok_or(Fault::Internal)?,
        aad: &[],
    };
    aead.open(platform, &mut message, tag)?;
    Ok(message)
}

fn decapsulate(
    platform: &impl Platform,
    recipient: &PrivateKey,
    envelope: &Envelope,
) -> Result<Output> {
    let peers = [Some(envelope.enc), envelope.sender].into_iter().flatten();
    let mut agreed = zeroed(peers.clone().count() * SECRET_LEN)?;
    let mut operation = platform.load_private(recipient, Purpose::Derive)?;
    for (peer, secret) in peers.zip(agreed.chunks_mut(SECRET_LEN)) {
        if !is_point(Curve::P256, peer)? {
            return Err(Fault::NotAuthentic);
        }
        operation.derive(peer, secret)?;
    }
    let kdf = Kdf(platform, KEM_SUITE);
    let context = [
        envelope.enc,
        point(recipient)?,
        envelope.sender.unwrap_or_default(),
    ];
    let key = kdf.extract(&[], b"eae_prk", &agreed)?;
    kdf.expand(&key, b"shared_secret", context, SECRET_LEN)
}

/// HKDF-SHA256 with the labels of one suite.
struct Kdf<'a, P>(&'a P, &'static [u8]);

impl<P: Platform> Kdf<'_, P> {
    fn extract(&self, salt: &[u8], label: &[u8], material: &[u8]) -> Result<Output> {
        hmac(
            self.0,
            Hash::Sha256,
            salt,
            &[VERSION, self.1, label, material],
        )
    }

    /// The first block of an expansion to `len` bytes, which is all that this suite needs.
    fn expand(
        &self,
        key: &[u8],
        label: &[u8],
        [a, b, c]: [&[u8]; 3],
        len: usize,
    ) -> Result<Output> {
        let len = (len as u16).to_be_bytes();
        hmac(
            self.0,
            Hash::Sha256,
            key,
            &[&len, VERSION, self.1, label, a, b, c, &[1]],
        )
    }
}
