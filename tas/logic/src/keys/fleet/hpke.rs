//! The receiving side of single-shot HPKE (RFC 9180) in base and auth mode, with MLKEM768-P256 or
//! DHKEM(P-256, HKDF-SHA256), and with HKDF-SHA256 and AES-256-GCM.
//!
//! It is written on the platform because the private key may be one that only a CAAM can use.

use teasel_descriptor::command::DecapsulateWithSeed;
use teasel_descriptor::{Curve, Fault, Hash, KeyType, PrivateKey, wire};

use super::identity::point;
use crate::Result;
use crate::keys::curves::is_point;
use crate::lattice::Client;
use crate::memory::{Bytes, copied, joined, zeroed};
use crate::platform::{AsymmetricOperation, Platform, Purpose};
use crate::primitives::{Aead, Output, hmac};

/// The identifier of DHKEM(P-256, HKDF-SHA256).
pub const P256: u16 = 0x0010;
/// The identifier of MLKEM768-P256.
pub const HYBRID: u16 = 0x0050;

const VERSION: &[u8] = b"HPKE-v1";
const P256_SUITE: &[u8] = b"KEM\x00\x10";
const HYBRID_LABEL: &[u8] = b"MLKEM768-P256";
const SECRET_LEN: usize = 32;
const NONCE_LEN: usize = 12;

/// A message, and all that its key schedule takes besides the KEM's secret.
pub struct Sealed<'a> {
    /// The KEM's identifier.
    pub kem: u16,
    pub mode: Mode,
    pub info: &'a [u8],
    pub aad: &'a [u8],
    /// With its tag.
    pub ciphertext: &'a [u8],
}

#[derive(Clone, Copy)]
pub enum Mode {
    Base = 0,
    Auth = 2,
}

impl Sealed<'_> {
    pub fn open(&self, platform: &impl Platform, shared_secret: &[u8]) -> Result<Bytes> {
        let (ciphertext, tag) = (self.ciphertext.split_last_chunk()).ok_or(Fault::NotAuthentic)?;
        let [high, low] = self.kem.to_be_bytes();
        let suite = [b'H', b'P', b'K', b'E', high, low, 0, 1, 0, 2];
        let kdf = Kdf(platform, &suite);
        let psk_id_hash = kdf.extract(&[], b"psk_id_hash", &[])?;
        let info_hash = kdf.extract(&[], b"info_hash", self.info)?;
        let context = [&[self.mode as u8][..], &psk_id_hash, &info_hash];
        let secret = kdf.extract(shared_secret, b"secret", &[])?;
        let key = kdf.expand(&secret, b"key", context, SECRET_LEN)?;
        let nonce = kdf.expand(&secret, b"base_nonce", context, NONCE_LEN)?;

        let mut message = copied(ciphertext)?;
        let aead = Aead {
            key: &key,
            nonce: nonce.first_chunk().ok_or(Fault::Internal)?,
            aad: self.aad,
        };
        aead.open(platform, &mut message, tag)?;
        Ok(message)
    }
}

/// The secret of DHKEM(P-256). With a `sender` it is that of auth mode.
pub fn decapsulate(
    platform: &impl Platform,
    recipient: &PrivateKey,
    enc: &[u8],
    sender: Option<&[u8]>,
) -> Result<Output> {
    let peers = [Some(enc), sender].into_iter().flatten();
    let mut agreed = zeroed(peers.clone().count() * SECRET_LEN)?;
    let mut operation = platform.load_private(recipient, Purpose::Derive)?;
    for (peer, secret) in peers.zip(agreed.chunks_mut(SECRET_LEN)) {
        if !is_point(Curve::P256, peer)? {
            return Err(Fault::NotAuthentic);
        }
        operation.derive(peer, secret)?;
    }
    let kdf = Kdf(platform, P256_SUITE);
    let context = [enc, point(recipient)?, sender.unwrap_or_default()];
    let key = kdf.extract(&[], b"eae_prk", &agreed)?;
    kdf.expand(&key, b"shared_secret", context, SECRET_LEN)
}

/// The secret of MLKEM768-P256, as draft-irtf-cfrg-concrete-hybrid-kems defines it.
///
/// The draft derives both halves from one seed. Here they are generated apart, which no sender can
/// tell, so that the curve's half can be a key that a CAAM holds and that the device had before.
pub fn decapsulate_hybrid<P: Platform>(
    platform: &P,
    (lattice, curve): (&PrivateKey, &PrivateKey),
    enc: &[u8],
) -> Result<Bytes> {
    let &PrivateKey::MlKem { set, seed, .. } = lattice else {
        return Err(Fault::StoreVersion);
    };
    let len = KeyType::MlKem(set).spec().ciphertext_len;
    let halves = len.and_then(|len| enc.split_at_checked(len));
    let (ciphertext, peer) = halves.ok_or(Fault::NotAuthentic)?;
    if !is_point(Curve::P256, peer)? {
        return Err(Fault::NotAuthentic);
    }
    let mut agreed = zeroed(SECRET_LEN)?;
    (platform.load_private(curve, Purpose::Derive)?).derive(peer, &mut agreed)?;
    let rest = joined(&[&agreed, peer, point(curve)?, HYBRID_LABEL])?;
    let request = DecapsulateWithSeed {
        set,
        seed,
        ciphertext,
        combine_with: Some(&rest),
    };
    let reply = Client::default().call(platform, &request, &[], false)?;
    copied(wire::decode(&reply)?)
}

/// HKDF-SHA256 with the labels of one suite.
struct Kdf<'a, P>(&'a P, &'a [u8]);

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
