//! ECDSA and ECDH. Key generation stays OpenSSL's.

use std::sync::LazyLock;

use gp_transport::{Curve, KeyParts, PublicKey, Scheme};
use teasel_frontend::{self as frontend, Class, Key, Result, invalid, key_file, offloads};

use crate::ffi::keys::{Bytes, EcKey, EcMethod, EcOperations, Number, Point};

pub static METHOD: LazyLock<EcMethod> = LazyLock::new(EcMethod::new::<Operations>);

struct Operations;

impl EcOperations for Operations {
    fn sign(ec: EcKey<'_>, digest: &[u8], has_nonce: bool) -> Result<Option<Vec<u8>>> {
        // The TEE draws its own nonces, so an ordinary key with a prepared one stays here.
        let key = match stored_key(ec)? {
            None if !has_nonce => ordinary_key(ec)?,
            key => key,
        };
        let sign = |key: Key| key.sign(Scheme::Ecdsa, significant(digest));
        key.map(sign).transpose()
    }

    fn verify(ec: EcKey<'_>, digest: &[u8], halves: [Number<'_>; 2]) -> Result<Option<bool>> {
        let Some(curve) = curve_for_tee(ec) else {
            return Ok(None);
        };
        let key = public_key(ec, ec.point())?;
        let [Some(r), Some(s)] = halves.map(|half| half.padded(curve.field_len())) else {
            return Ok(Some(false));
        };
        let signature = [&r[..], &s[..]].concat();
        frontend::verify(&key, Scheme::Ecdsa, significant(digest), &signature).map(Some)
    }

    fn derive(ec: EcKey<'_>, peer: Point<'_>) -> Result<Option<Bytes>> {
        let key = match stored_key(ec)? {
            None => ordinary_key(ec)?,
            key => key,
        };
        key.map(|key| key.derive(&public_key(ec, peer)?))
            .transpose()
    }
}

/// The stored key that `ec` stands for, if it stands for one.
pub fn stored_key(ec: EcKey<'_>) -> Result<Option<Key>> {
    let public = || public_key(ec, ec.point());
    // A program may have put another key into the object since.
    let attached = ec.attached();
    if let Some(key) = attached.filter(|key| key.public_key() == public().ok().as_ref()) {
        return Ok(Some(key));
    }
    match ec.scalar().as_marker() {
        Some(marker) => key_file::open_marker(&marker, &public()?),
        None => Ok(None),
    }
}

/// ECDSA reads at most P-521's width of a digest, and takes an empty one for zero.
fn significant(digest: &[u8]) -> &[u8] {
    match digest.len().min(Curve::P521.field_len()) {
        0 => &[0],
        len => &digest[..len],
    }
}

/// An ordinary key for the TEE, or `None` if its operations are OpenSSL's to do.
fn ordinary_key(ec: EcKey<'_>) -> Result<Option<Key>> {
    let Some(curve) = curve_for_tee(ec).filter(|_| ec.scalar().is_present()) else {
        return Ok(None);
    };
    let scalar = ec.scalar().padded(curve.field_len());
    let scalar = &scalar.ok_or_else(|| invalid("the EC private key is out of range"))?;
    let point = &match ec.encode(curve, ec.point()) {
        Some(point) => point,
        None => ec.compute_point(curve)?,
    };
    Key::ordinary(KeyParts::Ec {
        curve,
        scalar,
        point,
    })
    .map(Some)
}

fn curve_for_tee(ec: EcKey<'_>) -> Option<Curve> {
    offloads(Class::Ec).then(|| ec.curve())?
}

/// `point`, which may be a peer's, as a key on the curve of `ec`.
fn public_key(ec: EcKey<'_>, point: Point<'_>) -> Result<PublicKey> {
    let curve = ec.curve();
    let curve = curve.ok_or_else(|| invalid("the curve is not P-256, P-384 or P-521"))?;
    let point = ec.encode(curve, point);
    PublicKey::ec(
        curve,
        &point.ok_or_else(|| invalid("the EC public key is missing"))?,
    )
}
