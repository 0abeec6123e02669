//! Ed25519 and X25519, straight from the dalek crates.

use curve25519_dalek::MontgomeryPoint;
use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};
use teasel_accel::Error;

use crate::{Span, status};

#[unsafe(no_mangle)]
extern "C" fn teasel_x25519(scalar: &[u8; 32], point: &[u8; 32], product: &mut [u8; 32]) {
    *product = MontgomeryPoint(*point).mul_clamped(*scalar).0;
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ed25519_public(seed: &[u8; 32], key: &mut [u8; 32]) {
    *key = SigningKey::from_bytes(seed).verifying_key().to_bytes();
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ed25519_sign(seed: &[u8; 32], message: &Span<u8>, signature: &mut [u8; 64]) {
    *signature = SigningKey::from_bytes(seed).sign(message.get()).to_bytes();
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ed25519_verify(
    key: &[u8; 32],
    message: &Span<u8>,
    signature: &[u8; 64],
) -> u32 {
    let verdict = VerifyingKey::from_bytes(key)
        .and_then(|key| key.verify(message.get(), &Signature::from_bytes(signature)));
    status(verdict.map_err(|_| Error::Rejected))
}
