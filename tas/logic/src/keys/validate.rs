//! Checks on the keys that clients send.

use crypto_bigint::{NonZero, U4096};
use teasel_descriptor::limits::{HMAC_KEY_LEN, RSA_MAX_BITS, RSA_MIN_BITS};
use teasel_descriptor::{Fault, KeyType, PrivateKey, PublicKey, RsaCrt};
use zeroize::Zeroizing;

use super::blobs::has_mark;
use super::curves::{is_point, is_scalar};
use super::numbers::{bit_len, in_range, is_odd, less, trimmed, widen};
use crate::memory::{copied, zeroed};
use crate::platform::{AsymmetricOperation, Platform, Purpose};
use crate::primitives::random;
use crate::slices::Checked;
use crate::{Result, lattice};

/// `key` with no leading zeroes on its RSA numbers, which the core would count as size.
pub fn normalised(key: PrivateKey) -> PrivateKey {
    let PrivateKey::Rsa { n, e, d, crt } = key else {
        return key;
    };
    let crt = crt.map(|RsaCrt { p, q, dp, dq, qinv }| {
        let [p, q, dp, dq, qinv] = [p, q, dp, dq, qinv].map(trimmed);
        RsaCrt { p, q, dp, dq, qinv }
    });
    let [n, e, d] = [n, e, d].map(trimmed);
    PrivateKey::Rsa { n, e, d, crt }
}

/// Checks that the platform can generate a key of this type.
pub fn check_type(key_type: KeyType) -> Result<()> {
    require(key_type.spec().can_generate)
}

pub fn check_public(key: &PublicKey) -> Result<()> {
    require(match *key {
        PublicKey::Rsa { n, e } => {
            let are_trimmed = trimmed(n) == n && trimmed(e) == e;
            are_trimmed
                && is_rsa_size(bit_len(n))
                && is_odd(n)
                && is_odd(e)
                && less(&[1], e)
                && less(e, n)
        }
        PublicKey::Ec { curve, point } => is_point(curve, point)?,
        PublicKey::Ed25519(bytes)
        | PublicKey::X25519(bytes)
        | PublicKey::MlDsa { bytes, .. }
        | PublicKey::MlKem { bytes, .. } => PublicKey::from_bytes(key.key_type(), bytes).is_some(),
    })
}

/// Checks a [`normalised`] key as far as is cheap. It is then safe to load.
pub fn check_private(key: &PrivateKey) -> Result<()> {
    if let Some(public) = key.public_half() {
        check_public(&public)?;
    }
    if has_mark(key) {
        return Err(Fault::LooksLikeBlob);
    }
    require(match *key {
        PrivateKey::Rsa { n, d, crt, .. } => {
            in_range(d, n) && crt.map_or(Ok(true), |crt| factors_fit(n, &crt))?
        }
        PrivateKey::Ec { curve, scalar, .. } => is_scalar(curve, scalar)?,
        PrivateKey::Ed25519 { seed: secret, .. }
        | PrivateKey::X25519 { scalar: secret, .. }
        | PrivateKey::MlDsa { seed: secret, .. }
        | PrivateKey::MlKem { seed: secret, .. } => {
            secret.len() == key.key_type().spec().secret_len
        }
        PrivateKey::Aes(_) => key.key_type().spec().can_generate,
        PrivateKey::Hmac(bytes) if bytes.len() > HMAC_KEY_LEN => return Err(Fault::TooLarge),
        PrivateKey::Hmac(bytes) => !bytes.is_empty(),
    })
}

/// Checks, by using them, that the halves of a key that passed [`check_private`] belong together.
pub fn check_halves(platform: &impl Platform, key: &PrivateKey) -> Result<()> {
    let Some(public) = key.public_half() else {
        return Ok(());
    };
    require(match *key {
        PrivateKey::Rsa { n, d, crt, .. } => {
            let mut block = zeroed(n.len())?;
            platform.random(block.at_mut(1..)?);
            let original = copied(&block)?;
            platform.load_private(key, Purpose::Rsa)?.rsa(&mut block)?;
            platform.load_public(&public)?.rsa(&mut block)?;
            block == original && crt.map_or(Ok(true), |crt| exponents_agree(d, &crt))?
        }
        PrivateKey::X25519 { public, .. } => {
            let (mut base_point, mut derived) = ([0; 32], [0; 32]);
            base_point[0] = 9;
            platform
                .load_private(key, Purpose::Derive)?
                .derive(&base_point, &mut derived)?;
            derived == public
        }
        PrivateKey::Ec { .. } | PrivateKey::Ed25519 { .. } => {
            let message = random::<32>(platform);
            let mut signature = zeroed(signature_len(&public)?)?;
            platform
                .load_private(key, Purpose::Sign)?
                .sign(&message, &mut signature)?;
            platform
                .load_public(&public)?
                .verify(&message, &signature)?
        }
        PrivateKey::MlDsa { seed, public, .. } | PrivateKey::MlKem { seed, public, .. } => {
            *lattice::Client::public_key(platform, key.key_type(), seed)? == public
        }
        PrivateKey::Aes(_) | PrivateKey::Hmac(_) => true,
    })
}

pub fn signature_len(key: &PublicKey) -> Result<usize> {
    let signature = key.key_type().spec().signature;
    Ok(signature.ok_or(Fault::WrongKeyType)?.len)
}

fn is_rsa_size(bits: usize) -> bool {
    (RSA_MIN_BITS..=RSA_MAX_BITS).contains(&bits)
}

fn factors_fit(n: &[u8], crt: &RsaCrt) -> Result<bool> {
    let RsaCrt { p, q, dp, dq, qinv } = *crt;
    if !(in_range(dp, p) & in_range(dq, q) & in_range(qinv, p)) {
        return Ok(false);
    }
    let (low, high) = wide(p)?.widening_mul(&*wide(q)?);
    Ok(low == *wide(n)? && high == U4096::ZERO)
}

/// A trial operation does not use `d` when there are factors, so it needs a check of its own.
#[inline(never)]
fn exponents_agree(d: &[u8], crt: &RsaCrt) -> Result<bool> {
    let mut agree = true;
    for (prime, exponent) in [(crt.p, crt.dp), (crt.q, crt.dq)] {
        let order = NonZero::new(wide(prime)?.wrapping_sub(&U4096::ONE));
        let order = Zeroizing::new(order.into_option().ok_or(Fault::BadKey)?);
        agree &= *Zeroizing::new(wide(d)?.rem(&*order)) == *wide(exponent)?;
    }
    Ok(agree)
}

fn wide(number: &[u8]) -> Result<Zeroizing<U4096>> {
    widen(number)
}

fn require(valid: bool) -> Result<()> {
    if valid { Ok(()) } else { Err(Fault::BadKey) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rsa_public_numbers_must_be_odd_and_of_a_supported_size() {
        let check = |n: &[u8], e: &[u8]| check_public(&PublicKey::Rsa { n, e }).is_ok();
        assert!(check(&[0xff; 128], &[3]) && check(&[0xff; 512], &[1, 0, 1]));
        for n in [&[][..], &[0x7f; 128], &[0xfe; 128], &[1; 513]] {
            assert!(!check(n, &[3]));
        }
        for e in [&[][..], &[1], &[4], &[0, 3], &[0xff; 128]] {
            assert!(!check(&[0xff; 128], e));
        }
    }

    #[test]
    fn rsa_factors_must_match_the_modulus_and_exponent() {
        let crt = RsaCrt {
            p: &[61],
            q: &[53],
            dp: &[53],
            dq: &[49],
            qinv: &[38],
        };
        let n = 3233u16.to_be_bytes();
        assert_eq!(factors_fit(&n, &crt), Ok(true));
        assert_eq!(factors_fit(&n, &RsaCrt { q: &[55], ..crt }), Ok(false));
        assert_eq!(
            factors_fit(
                &n,
                &RsaCrt {
                    p: &n,
                    q: &[1],
                    ..crt
                }
            ),
            Ok(false)
        );
        assert_eq!(exponents_agree(&413u16.to_be_bytes(), &crt), Ok(true));
        assert_eq!(exponents_agree(&415u16.to_be_bytes(), &crt), Ok(false));
    }
}
