//! X25519 as in RFC 7748, and the private half of Ed25519 as in RFC 8032.

mod edwards;

use sha2::{Digest, Sha512};

use crate::field::{self, P25519, Words};
use crate::order::ED25519 as ORDER;
use edwards::Point;

type Element = field::Element<P25519>;

/// The point whose multiple is an X25519 public key.
pub const X25519_BASE: [u8; 32] = {
    let mut point = [0; 32];
    point[0] = 9;
    point
};

/// Montgomery's ladder. A point of low order gives zero.
#[inline(never)]
pub fn x25519(scalar: &[u8; 32], point: &[u8; 32]) -> [u8; 32] {
    const A24: Element = Element::from_stored(Words::small(121_665));
    let (scalar, mut u) = (clamped(scalar), Words::from_le_bytes(point));
    u.0[7] &= u32::MAX >> 1;
    let u = Element::new(&u);
    let (mut x2, mut z2, mut x3, mut z3) = (Element::ONE, Element::ZERO, u, Element::ONE);
    for position in (0..255).rev() {
        // The lowest bit is clear, so no swap is left over at the end.
        let bits = scalar.bits_from(position);
        let swap = (bits ^ bits >> 1) & 1;
        x2.0.swap_if(&mut x3.0, swap);
        z2.0.swap_if(&mut z3.0, swap);

        let (a, b) = (x2.plus(&z2), x2.minus(&z2));
        let (da, cb) = (x3.minus(&z3).times(&a), x3.plus(&z3).times(&b));
        let (aa, bb) = (a.squared(), b.squared());
        let e = aa.minus(&bb);
        x3 = da.plus(&cb).squared();
        z3 = da.minus(&cb).squared().times(&u);
        x2 = aa.times(&bb);
        z2 = e.times(&A24).plus(&aa).times(&e);
    }
    x2.times(&z2.inverse()).number().to_le_bytes()
}

/// The Ed25519 public key of a seed.
#[inline(never)]
pub fn ed25519_public(seed: &[u8; 32]) -> [u8; 32] {
    Point::times_base(&expand(seed).0).encode()
}

/// Signs a message. The public key is derived and not taken on trust: two signatures of one message
/// under different public keys would give the private one away.
#[inline(never)]
pub fn ed25519_sign(seed: &[u8; 32], message: &[u8]) -> [u8; 64] {
    let (secret, prefix) = expand(seed);
    let nonce = hash_to_scalar(&[&prefix, message]);
    let [public, commitment] =
        Point::encode_both(&Point::times_base(&secret), &Point::times_base(&nonce));
    let challenge = hash_to_scalar(&[&commitment, &public, message]);
    let proof = ORDER.add(&nonce, &ORDER.multiply(&challenge, &secret));

    let mut signature = [0; 64];
    signature.copy_from_slice([commitment, proof.to_le_bytes()].as_flattened());
    signature
}

/// The secret scalar, and the prefix of the nonces.
fn expand(seed: &[u8; 32]) -> (Words, [u8; 32]) {
    let [low, high] = hash(&[seed]);
    (ORDER.reduce(&clamped(&low)), high)
}

fn clamped(bytes: &[u8; 32]) -> Words {
    let mut scalar = Words::from_le_bytes(bytes);
    scalar.0[0] &= !7;
    scalar.0[7] = scalar.0[7] & u32::MAX >> 1 | 1 << 30;
    scalar
}

fn hash_to_scalar(parts: &[&[u8]]) -> Words {
    let [low, high] = hash(parts).each_ref().map(Words::from_le_bytes);
    ORDER.reduce_wide(&low, &high)
}

#[inline(never)]
fn hash(parts: &[&[u8]]) -> [[u8; 32]; 2] {
    let (mut hash, mut halves) = (Sha512::new(), [[0; 32]; 2]);
    parts.iter().for_each(|part| hash.update(part));
    halves.as_flattened_mut().copy_from_slice(&hash.finalize());
    halves
}
