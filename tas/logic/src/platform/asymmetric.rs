//! Public-key operations. RSA padding is the logic's job, so one loaded key serves every scheme.

use crate::Result;

/// What a private key is loaded for.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Purpose {
    /// [`AsymmetricOperation::rsa`], with an RSA key.
    Rsa,
    /// [`AsymmetricOperation::sign`], with an EC or Ed25519 key.
    Sign,
    /// [`AsymmetricOperation::derive`], with an EC or X25519 key.
    Derive,
}

/// A loaded key. Each method panics if the key was not loaded for it.
///
/// Each may fail with `NoMemory`, and with `BadKey` if the key's numbers do not agree. All but
/// `verify` and public `rsa` draw randomness, and panic before entropy has been added.
pub trait AsymmetricOperation {
    /// Whether this key's RSA takes constant time and its ECDSA nonces depend on the digest,
    /// whatever the core's [`Guarantees`](super::Guarantees) are.
    fn is_hardened(&self) -> bool {
        false
    }

    /// RSA without padding, in place: private or public, as the key is.
    ///
    /// # Panics
    ///
    /// Unless `block` is as wide as the modulus, and smaller.
    fn rsa(&mut self, block: &mut [u8]) -> Result<()>;

    /// Signs an ECDSA digest, giving `r` then `s`, or an Ed25519 message, which may be empty.
    ///
    /// # Panics
    ///
    /// Unless `signature` is two fields wide, or 64 bytes for Ed25519; unless an ECDSA digest has
    /// 1 to 128 bytes.
    fn sign(&mut self, message: &[u8], signature: &mut [u8]) -> Result<()>;

    /// Checks what [`sign`](Self::sign) made, and panics as it does.
    fn verify(&mut self, message: &[u8], signature: &[u8]) -> Result<bool>;

    /// Agrees on a secret with an uncompressed point or an X25519 key.
    ///
    /// # Panics
    ///
    /// Unless `secret` has field width; if a point is not on the curve; if an X25519 peer is not
    /// 32 bytes, or is of low order.
    fn derive(&mut self, peer: &[u8], secret: &mut [u8]) -> Result<()>;
}
