//! Ed25519 and X25519.

use ed25519_dalek::{Signature, Verifier, VerifyingKey};
use teasel_accel::{Error, curve25519};

use crate::{Span, status};

#[unsafe(no_mangle)]
extern "C" fn teasel_x25519(scalar: &[u8; 32], point: &[u8; 32], product: &mut [u8; 32]) {
    *product = curve25519::x25519(scalar, point);
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ed25519_public(seed: &[u8; 32], key: &mut [u8; 32]) {
    *key = curve25519::ed25519_public(seed);
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ed25519_sign(seed: &[u8; 32], message: &Span<u8>, signature: &mut [u8; 64]) {
    *signature = curve25519::ed25519_sign(seed, message.get());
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
