//! Ed25519 and X25519 with stored keys, whose OpenSSL objects hold only the public half.

use gp_transport::{KeyId, PublicKey, Scheme};
use teasel_frontend::Result;

use super::link::tagged;
use crate::ffi::keys::{Bytes, Curve25519Operations};

pub struct Operations;

impl Curve25519Operations for Operations {
    fn sign(tag: &KeyId, message: &[u8]) -> Result<Vec<u8>> {
        tagged(tag)?.sign(Scheme::Ed25519, message)
    }

    fn derive(tag: &KeyId, peer: &[u8]) -> Result<Bytes> {
        tagged(tag)?.derive(&PublicKey::x25519(peer)?)
    }
}
