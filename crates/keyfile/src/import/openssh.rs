//! Reads the private keys that `ssh-keygen` writes.

use crypto_bigint::{BoxedUint, NonZero};
use ssh_key::private::{KeypairData, RsaKeypair};
use ssh_key::{EcdsaCurve, Kdf};
use teasel_descriptor::{Curve, RsaCrt};
use zeroize::Zeroizing;

use super::{Key, asymmetric};
use crate::{Error, Result};

const ROUNDS: u32 = 2000;
const DAMAGED: Error = Error::Damaged("it is not a valid OpenSSH key");

pub(super) fn read(bytes: &[u8], password: Option<&[u8]>) -> Result<Key> {
    let mut key = ssh_key::PrivateKey::from_bytes(bytes).map_err(|error| match error {
        ssh_key::Error::PublicKey => Error::HalvesDiffer,
        _ => DAMAGED,
    })?;
    let algorithm = key.algorithm();
    let other = || Error::OtherAlgorithm(algorithm.as_str().escape_default().to_string());
    let public = key.public_key().key_data();
    if !(public.is_rsa() || public.is_ecdsa() || public.is_ed25519()) {
        return Err(other());
    }
    if key.is_encrypted() {
        if matches!(key.kdf(), Kdf::Bcrypt { rounds, .. } if *rounds > ROUNDS) {
            return Err(Error::CostlyOpenSsh(ROUNDS));
        }
        let decrypted = key.decrypt(password.ok_or(Error::PasswordNeeded)?);
        key = decrypted.map_err(|_| Error::WrongPassword)?;
    }
    match key.key_data() {
        KeypairData::Rsa(pair) => rsa(pair),
        KeypairData::Ecdsa(pair) => {
            let curve = match pair.curve() {
                EcdsaCurve::NistP256 => Curve::P256,
                EcdsaCurve::NistP384 => Curve::P384,
                EcdsaCurve::NistP521 => Curve::P521,
            };
            let point = Some(pair.public_key_bytes());
            asymmetric::ec_key(curve, pair.private_key_bytes(), point)
        }
        KeypairData::Ed25519(pair) => {
            asymmetric::ed25519_key(pair.private.as_ref(), Some(pair.public.as_ref()))
        }
        _ => Err(other()),
    }
}

fn rsa(pair: &RsaKeypair) -> Result<Key> {
    let (public, private) = (pair.public(), pair.private());
    let [d, p, q] = [private.d(), private.p(), private.q()].map(|number| number.as_bytes());
    let crt = RsaCrt {
        p,
        q,
        dp: &crt_exponent(d, p)?,
        dq: &crt_exponent(d, q)?,
        qinv: private.iqmp().as_bytes(),
    };
    asymmetric::rsa_key(public.n().as_bytes(), public.e().as_bytes(), d, Some(crt))
}

/// `d` modulo one less than `prime`, which OpenSSH does not store.
fn crt_exponent(d: &[u8], prime: &[u8]) -> Result<Zeroizing<Box<[u8]>>> {
    if d.is_empty() || prime.is_empty() {
        return Err(DAMAGED);
    }
    let [d, prime] =
        [d, prime].map(|bytes| Zeroizing::new(BoxedUint::from_be_slice_vartime(bytes)));
    let order = NonZero::new(prime.wrapping_sub(BoxedUint::one())).into_option();
    let order = Zeroizing::new(order.ok_or(DAMAGED)?);
    let exponent = Zeroizing::new(d.rem(&order));
    let padded = Zeroizing::new(exponent.to_be_bytes());
    let zeroes = padded.iter().take_while(|byte| **byte == 0).count();
    Ok(Zeroizing::new(padded[zeroes..].into()))
}
