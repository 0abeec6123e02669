//! P-256, the curve of most keys, on arithmetic of its own.

use super::jacobian::{Affine, Jacobian};
use super::{Curve, MAX_DRAWS, nonce, write_pair};
use crate::comb::{self, Row};
use crate::field::Words;
use crate::order::P256 as ORDER;
use crate::{Error, Random, Result};

/// 13 KiB, which leaves most of the first-level cache free.
static GENERATOR: [Row<4>; 13] = include!(concat!(env!("OUT_DIR"), "/p256.rs"));

pub struct P256;

impl Curve for P256 {
    fn generate(&self, private: &mut [u8], public: &mut [u8], random: Random) -> Result<()> {
        let scalar = random_scalar(random)?;
        let point = times_generator(&scalar)?;
        private.copy_from_slice(&scalar.to_be_bytes());
        write_pair(public, &point.x().to_be_bytes(), &point.y().to_be_bytes());
        Ok(())
    }

    fn sign(&self, private: &[u8], digest: &[u8], pair: &mut [u8], random: Random) -> Result<()> {
        let d = nonzero_scalar(private).ok_or(Error::Unsupported)?;
        let k = random_scalar(&mut |drawn| {
            random(drawn).map(|()| nonce::hedge(drawn, private, digest))
        })?;
        let blind = random_scalar(random)?;
        let r = ORDER.reduce(&times_generator(&k)?.x());
        // s = (z + r d) / k, with both halves of the fraction blinded.
        let blinded = |x| ORDER.multiply(&blind, x);
        let z = digest_number(digest);
        let numerator = ORDER.add(&blinded(&z), &ORDER.multiply(&blinded(&d), &r));
        let s = ORDER.multiply(&numerator, &ORDER.invert(&blinded(&k)));
        if !(ORDER.admits(&r) & ORDER.admits(&s)) {
            return Err(Error::Fault);
        }
        write_pair(pair, &r.to_be_bytes(), &s.to_be_bytes());
        Ok(())
    }

    fn validate(&self, public: &[u8]) -> Result<()> {
        read_point(public).map(drop)
    }

    fn verify(&self, public: &[u8], digest: &[u8], pair: &[u8]) -> Result<()> {
        let (r, s) = pair.split_at(pair.len() / 2);
        let r = nonzero_scalar(r).ok_or(Error::Rejected)?;
        let inverse = ORDER.invert(&nonzero_scalar(s).ok_or(Error::Rejected)?);
        let of_key = times(&read_point(public)?, &ORDER.multiply(&r, &inverse))?;
        let factor = ORDER.multiply(&digest_number(digest), &inverse);
        let sum = match factor.equals(&Words::ZERO) {
            true => Some(of_key),
            false => times_generator(&factor)?.public_sum(&of_key),
        };
        let valid = sum.is_some_and(|sum| ORDER.reduce(&sum.x()).equals(&r));
        valid.then_some(()).ok_or(Error::Rejected)
    }

    fn agree(&self, private: &[u8], peer: &[u8], secret: &mut [u8]) -> Result<()> {
        let peer = read_point(peer)?;
        let d = nonzero_scalar(private).ok_or(Error::Unsupported)?;
        secret.copy_from_slice(&times(&peer, &d)?.x().to_be_bytes());
        Ok(())
    }
}

fn times_generator(scalar: &Words) -> Result<Affine> {
    let product: Jacobian = comb::multiply(&GENERATOR, scalar, &ORDER);
    product.affine().ok_or(Error::Fault)
}

#[inline(never)]
fn times(point: &Affine, scalar: &Words) -> Result<Affine> {
    let mut rows = [Row([[[0; 4]; comb::ENTRIES]; 4])];
    point.fill(&mut rows[0]);
    let product: Jacobian = comb::multiply(&rows, scalar, &ORDER);
    product.affine().ok_or(Error::Fault)
}

fn number(bytes: &[u8]) -> Option<Words> {
    bytes.try_into().ok().map(Words::from_be_bytes)
}

fn nonzero_scalar(bytes: &[u8]) -> Option<Words> {
    number(bytes).filter(|scalar| ORDER.admits(scalar))
}

fn random_scalar(random: Random) -> Result<Words> {
    let mut bytes = [0; 32];
    for _ in 0..MAX_DRAWS {
        random(&mut bytes)?;
        if let Some(scalar) = nonzero_scalar(&bytes) {
            return Ok(scalar);
        }
    }
    Err(Error::Fault)
}

/// The leftmost 256 bits of a digest.
fn digest_number(digest: &[u8]) -> Words {
    let (mut bytes, len) = ([0; 32], digest.len().min(32));
    bytes[32 - len..].copy_from_slice(&digest[..len]);
    Words::from_be_bytes(&bytes)
}

fn read_point(pair: &[u8]) -> Result<Affine> {
    let (x, y) = pair.split_at(pair.len() / 2);
    let point = number(x)
        .zip(number(y))
        .and_then(|(x, y)| Affine::new(&x, &y));
    point.ok_or(Error::Rejected)
}
