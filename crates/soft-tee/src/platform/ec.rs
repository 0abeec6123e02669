//! ECDSA and ECDH on the NIST curves.

use std::marker::PhantomData;

use ecdsa::elliptic_curve::sec1::{FromSec1Point, ModulusSize, ToSec1Point};
use ecdsa::elliptic_curve::{
    AffinePoint, CurveArithmetic, FieldBytesSize, Generate, NonZeroScalar, PublicKey, ecdh,
};
use ecdsa::{EcdsaCurve, Signature, hazmat};
use getrandom::SysRng;
use teasel_descriptor::{Curve, Fault, PrivateKey};
use teasel_ta_logic::{OwnedKey, Result};
use zeroize::Zeroizing;

/// One curve's operations on encoded numbers. Each panics on a bad point or scalar.
pub trait Arithmetic: Sync {
    fn check(&self, scalar: Option<&[u8]>, point: &[u8]);
    fn generate(&self, curve: Curve) -> Result<OwnedKey>;
    fn sign(&self, scalar: &[u8], digest: &[u8], signature: &mut [u8]) -> Result<()>;
    fn verify(&self, point: &[u8], digest: &[u8], signature: &[u8]) -> bool;
    fn derive(&self, scalar: &[u8], peer: &[u8], secret: &mut [u8]);
}

pub fn arithmetic(curve: Curve) -> &'static dyn Arithmetic {
    match curve {
        Curve::P256 => &On::<p256::NistP256>(PhantomData),
        Curve::P384 => &On::<p384::NistP384>(PhantomData),
        Curve::P521 => &On::<p521::NistP521>(PhantomData),
    }
}

struct On<C>(PhantomData<C>);

impl<C> On<C>
where
    C: EcdsaCurve + CurveArithmetic,
    AffinePoint<C>: FromSec1Point<C> + ToSec1Point<C>,
    FieldBytesSize<C>: ModulusSize,
{
    fn point(bytes: &[u8]) -> PublicKey<C> {
        assert_eq!(bytes[0], 4, "the point is not uncompressed");
        PublicKey::from_sec1_bytes(bytes).expect("the point is not on the curve")
    }

    fn scalar(bytes: &[u8]) -> Zeroizing<NonZeroScalar<C>> {
        Zeroizing::new(NonZeroScalar::try_from(bytes).expect("bad scalar"))
    }

    fn random_scalar() -> Result<Zeroizing<NonZeroScalar<C>>> {
        let scalar = NonZeroScalar::try_generate_from_rng(&mut SysRng);
        scalar.map(Zeroizing::new).map_err(|_| Fault::NoEntropy)
    }
}

impl<C> Arithmetic for On<C>
where
    C: EcdsaCurve + CurveArithmetic,
    AffinePoint<C>: FromSec1Point<C> + ToSec1Point<C>,
    FieldBytesSize<C>: ModulusSize,
{
    fn check(&self, scalar: Option<&[u8]>, point: &[u8]) {
        Self::point(point);
        drop(scalar.map(Self::scalar));
    }

    fn generate(&self, curve: Curve) -> Result<OwnedKey> {
        let scalar = Self::random_scalar()?;
        let point = PublicKey::from_secret_scalar(&scalar).to_sec1_point(false);
        let scalar: Zeroizing<ecdsa::elliptic_curve::FieldBytes<C>> =
            Zeroizing::new((*scalar).into());
        OwnedKey::new(&PrivateKey::Ec {
            curve,
            scalar: &scalar,
            point: point.as_bytes(),
        })
    }

    fn sign(&self, scalar: &[u8], digest: &[u8], signature: &mut [u8]) -> Result<()> {
        assert!((1..=128).contains(&digest.len()), "bad digest length");
        let nonce = Self::random_scalar()?;
        let (made, _) = hazmat::sign_prehashed::<C>(&Self::scalar(scalar), &nonce, digest)
            .map_err(|_| Fault::Internal)?;
        signature.copy_from_slice(&made.to_bytes());
        Ok(())
    }

    fn verify(&self, point: &[u8], digest: &[u8], signature: &[u8]) -> bool {
        assert!((1..=128).contains(&digest.len()), "bad digest length");
        assert_eq!(signature.len(), point.len() - 1, "bad signature length");
        let point = Self::point(point).to_projective();
        Signature::<C>::from_slice(signature)
            .and_then(|signature| hazmat::verify_prehashed(&point, digest, &signature))
            .is_ok()
    }

    fn derive(&self, scalar: &[u8], peer: &[u8], secret: &mut [u8]) {
        let shared =
            ecdh::diffie_hellman::<C>(&*Self::scalar(scalar), Self::point(peer).as_affine());
        secret.copy_from_slice(shared.raw_secret_bytes());
    }
}
