//! Turns unencrypted PKCS#8, PKCS#1 and SEC1 into a checked key.

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

use const_oid::ObjectIdentifier;
use const_oid::db::rfc5912::{ID_EC_PUBLIC_KEY, ID_RSASSA_PSS};
use der::asn1::{AnyRef, OctetStringRef};
use der::{Decode, Tag, TagNumber, Tagged};
use p256::elliptic_curve::sec1::{FromSec1Point, ModulusSize, ToSec1Point};
use p256::elliptic_curve::{AffinePoint, CurveArithmetic, FieldBytesSize, SecretKey};
use pkcs8::PrivateKeyInfoRef;
use teasel_descriptor::{Curve, KeyType, PrivateKey, RsaCrt, bit_len, limits, marker};
use zeroize::Zeroizing;

use super::{Key, describe, lattice};
use crate::shape::Shape;
use crate::{Error, KeyFile, Result};

type DerivePoint = fn(&[u8], Option<&[u8]>) -> Result<Vec<u8>>;

#[expect(
    clippy::wildcard_enum_match_arm,
    reason = "PKCS#8 gives the error for any other shape"
)]
pub(super) fn read(der: &[u8]) -> Result<Key> {
    match Shape::of(der) {
        Shape::Pkcs1 => rsa(der),
        Shape::Sec1 => ec(der, None),
        Shape::Dsa => Err(Error::OtherAlgorithm("DSA".into())),
        _ => pkcs8(PrivateKeyInfoRef::from_der(der)?),
    }
}

fn pkcs8(info: PrivateKeyInfoRef<'_>) -> Result<Key> {
    let inner = info.private_key.as_bytes();
    if KeyFile::from_private_key(inner) != Ok(None) {
        return Err(Error::Reference);
    }
    let stated_public = info.public_key.map(|bits| bits.raw_bytes());
    let (oid, parameter) = (info.algorithm.oid, info.algorithm.parameters_oid().ok());
    let Some(key_type) = KeyType::from_oid(oid, parameter) else {
        return match oid {
            // That says what is wrong with the curve.
            ID_EC_PUBLIC_KEY => ec(inner, Some(parameter.ok_or(Error::UnnamedCurve)?)),
            // Its numbers are those of any RSA key. What it may sign is for its certificate to say.
            ID_RSASSA_PSS => rsa(inner),
            _ => Err(Error::OtherAlgorithm(describe(oid))),
        };
    };
    match key_type {
        KeyType::Rsa(_) => rsa(inner),
        KeyType::Ec(_) => ec(inner, parameter),
        KeyType::Ed25519 => ed25519_key(secret_25519(inner)?, stated_public),
        KeyType::X25519 => {
            let scalar = secret_25519(inner)?;
            let key = x25519_dalek::StaticSecret::from(*scalar);
            let public = &x25519_dalek::PublicKey::from(&key).to_bytes();
            check_public(public, stated_public)?;
            Key::new(PrivateKey::X25519 { scalar, public })
        }
        KeyType::MlDsa(_) | KeyType::MlKem(_) => lattice::read(key_type, inner, stated_public),
        KeyType::Aes(_) | KeyType::Hmac => Err(Error::OtherAlgorithm(describe(oid))),
    }
}

pub(super) fn ed25519_key(seed: &[u8; 32], stated_public: Option<&[u8]>) -> Result<Key> {
    let key = ed25519_dalek::SigningKey::from_bytes(seed);
    let public = &key.verifying_key().to_bytes();
    check_public(public, stated_public)?;
    Key::new(PrivateKey::Ed25519 { seed, public })
}

fn check_public(derived: &[u8], stated: Option<&[u8]>) -> Result<()> {
    let agree = stated.is_none_or(|stated| stated == derived);
    agree.then_some(()).ok_or(Error::HalvesDiffer)
}

fn secret_25519(der: &[u8]) -> Result<&[u8; 32]> {
    let secret = <&OctetStringRef>::from_der(der)?.as_bytes();
    secret.try_into().map_err(|_| Error::BAD_DER)
}

fn rsa(der: &[u8]) -> Result<Key> {
    let key = pkcs1::RsaPrivateKeyRef::from_der(der)?;
    let (n, d) = (key.modulus.as_bytes(), key.private_exponent.as_bytes());
    if marker::parse(d).is_some() {
        return Err(Error::Reference);
    }
    // The TEE's faster arithmetic is for two primes; other keys work from the exponent alone.
    let crt = key.other_prime_infos.is_none().then_some(RsaCrt {
        p: key.prime1.as_bytes(),
        q: key.prime2.as_bytes(),
        dp: key.exponent1.as_bytes(),
        dq: key.exponent2.as_bytes(),
        qinv: key.coefficient.as_bytes(),
    });
    rsa_key(n, key.public_exponent.as_bytes(), d, crt)
}

pub(super) fn rsa_key(n: &[u8], e: &[u8], d: &[u8], crt: Option<RsaCrt<'_>>) -> Result<Key> {
    let bits = bit_len(n);
    if !(limits::RSA_MIN_BITS..=limits::RSA_MAX_BITS).contains(&bits) {
        return Err(Error::RsaSize(bits));
    }
    Key::new(PrivateKey::Rsa { n, e, d, crt })
}

fn ec(der: &[u8], outer_curve: Option<ObjectIdentifier>) -> Result<Key> {
    let key = sec1::EcPrivateKey::from_der(der).map_err(|_| explain_bad_sec1(der))?;
    if marker::parse(key.private_key).is_some() {
        return Err(Error::Reference);
    }
    let inner_curve = key.parameters.and_then(sec1::EcParameters::named_curve);
    let named = outer_curve.or(inner_curve).ok_or(Error::UnnamedCurve)?;
    let Some(KeyType::Ec(curve)) = KeyType::from_oid(ID_EC_PUBLIC_KEY, Some(named)) else {
        return Err(Error::OtherCurve(describe(named)));
    };
    ec_key(curve, key.private_key, key.public_key)
}

pub(super) fn ec_key(curve: Curve, scalar: &[u8], stated_point: Option<&[u8]>) -> Result<Key> {
    let derive: DerivePoint = match curve {
        Curve::P256 => point::<p256::NistP256>,
        Curve::P384 => point::<p384::NistP384>,
        Curve::P521 => point::<p521::NistP521>,
    };
    let scalar = &widen(scalar, curve.field_len())?;
    let point = &derive(scalar, stated_point)?;
    let parts = PrivateKey::Ec {
        curve,
        scalar,
        point,
    };
    Key::new(parts)
}

fn explain_bad_sec1(der: &[u8]) -> Error {
    let parameters = Tag::ContextSpecific {
        constructed: true,
        number: TagNumber(0),
    };
    let spelled_out =
        |field: &AnyRef| field.tag() == parameters && field.value().first() == Some(&0x30);
    match Vec::<AnyRef>::from_der(der) {
        Ok(fields) if fields.iter().any(spelled_out) => Error::UnnamedCurve,
        _ => Error::BAD_DER,
    }
}

const BAD_SCALAR: Error = Error::Damaged("the private scalar is outside its curve's range");

/// Some writers drop a scalar's leading zeroes, and some add one.
fn widen(scalar: &[u8], len: usize) -> Result<Zeroizing<Vec<u8>>> {
    let (excess, scalar) = scalar.split_at(scalar.len().saturating_sub(len));
    if excess.iter().any(|byte| *byte != 0) {
        return Err(BAD_SCALAR);
    }
    let mut wide = Zeroizing::new(vec![0; len]);
    wide[len - scalar.len()..].copy_from_slice(scalar);
    Ok(wide)
}

/// The uncompressed public point of `scalar`, which must be the `stated` one if there is one.
fn point<C>(scalar: &[u8], stated: Option<&[u8]>) -> Result<Vec<u8>>
where
    C: CurveArithmetic,
    AffinePoint<C>: FromSec1Point<C> + ToSec1Point<C>,
    FieldBytesSize<C>: ModulusSize,
{
    let secret = SecretKey::<C>::from_slice(scalar).map_err(|_| BAD_SCALAR)?;
    let public = secret.public_key();
    let [full, compressed] = [false, true].map(|short| public.to_sec1_point(short));
    let matches = |stated: &[u8]| match stated {
        // The hybrid form is the uncompressed one under another tag.
        [4 | 6 | 7, coordinates @ ..] => coordinates == &full.as_bytes()[1..],
        _ => stated == compressed.as_bytes(),
    };
    if !stated.is_none_or(matches) {
        return Err(Error::HalvesDiffer);
    }
    Ok(full.as_bytes().to_vec())
}
