//! The MAC that shows a bundle to be whole, and its password to be right.

use const_oid::ObjectIdentifier;
use const_oid::db::rfc5912::{ID_SHA_1, ID_SHA_224, ID_SHA_256, ID_SHA_384, ID_SHA_512};
use der::Sequence;
use der::asn1::OctetStringRef;
use hmac::digest::Digest;
use hmac::digest::block_api::BlockSizeUser;
use hmac::{EagerHash, KeyInit, Mac, SimpleHmac};
use pkcs5::pbes2::{Kdf, Pbkdf2Params, Pbkdf2Prf};
use pkcs8::AlgorithmIdentifierRef;
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512};
use zeroize::Zeroizing;

use crate::import::describe;
use crate::import::password::{Password, Purpose, Secret, check_iterations};
use crate::{Error, Result};

const PBMAC1: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.5.14");

#[derive(Sequence)]
pub(super) struct MacData<'a> {
    mac: DigestInfo<'a>,
    salt: &'a OctetStringRef,
    iterations: Option<u32>,
}

#[derive(Sequence)]
struct DigestInfo<'a> {
    algorithm: AlgorithmIdentifierRef<'a>,
    digest: &'a OctetStringRef,
}

/// RFC 9579, which OpenSSL writes in FIPS mode.
#[derive(Sequence)]
struct Pbmac1<'a> {
    kdf: Kdf,
    hmac: AlgorithmIdentifierRef<'a>,
}

impl MacData<'_> {
    pub(super) fn check(&self, data: &[u8], password: &Password<'_>) -> Result<()> {
        match self.mac.algorithm.oid {
            ID_SHA_1 => self.classic::<Sha1>(data, password),
            ID_SHA_224 => self.classic::<Sha224>(data, password),
            ID_SHA_256 => self.classic::<Sha256>(data, password),
            ID_SHA_384 => self.classic::<Sha384>(data, password),
            ID_SHA_512 => self.classic::<Sha512>(data, password),
            PBMAC1 => self.pbmac1(data, password),
            other => Err(Error::OtherBundle(describe(other))),
        }
    }

    fn classic<D: Digest + BlockSizeUser>(&self, data: &[u8], password: &Password) -> Result<()> {
        let (salt, iterations) = (self.salt.as_bytes(), self.iterations.unwrap_or(1));
        check_iterations(iterations)?;
        let key =
            password.derive::<D>(salt, iterations, Purpose::Mac, <D as Digest>::output_size());
        self.verify::<D>(&key, data)
    }

    fn pbmac1(&self, data: &[u8], password: &Password<'_>) -> Result<()> {
        let other = || Error::OtherBundle("a rare form of PBMAC1".into());
        let parameters = self.mac.algorithm.parameters.ok_or(Error::BAD_DER)?;
        let Pbmac1 { kdf, hmac } = parameters.decode_as().map_err(|_| other())?;
        let kdf = kdf.pbkdf2().ok_or_else(other)?;
        check_iterations(kdf.iteration_count)?;
        let key = match kdf.prf {
            Pbkdf2Prf::HmacWithSha256 => pbkdf2::<Sha256>(kdf, password),
            Pbkdf2Prf::HmacWithSha384 => pbkdf2::<Sha384>(kdf, password),
            Pbkdf2Prf::HmacWithSha512 => pbkdf2::<Sha512>(kdf, password),
            _ => None,
        };
        let key = key.ok_or_else(other)?;
        match Pbkdf2Prf::try_from(hmac) {
            Ok(Pbkdf2Prf::HmacWithSha256) => self.verify::<Sha256>(&key, data),
            Ok(Pbkdf2Prf::HmacWithSha384) => self.verify::<Sha384>(&key, data),
            Ok(Pbkdf2Prf::HmacWithSha512) => self.verify::<Sha512>(&key, data),
            _ => Err(other()),
        }
    }

    fn verify<D: Digest + BlockSizeUser>(&self, key: &[u8], data: &[u8]) -> Result<()> {
        let hmac = SimpleHmac::<D>::new_from_slice(key).map_err(|_| Error::BAD_DER)?;
        let verdict = hmac
            .chain_update(data)
            .verify_slice(self.mac.digest.as_bytes());
        verdict.map_err(|_| Error::WrongPassword)
    }
}

fn pbkdf2<D: EagerHash>(kdf: &Pbkdf2Params, password: &Password<'_>) -> Option<Secret> {
    // A very short key would let a wrong password pass, and a very long one would multiply the cost.
    let len = kdf.key_length.filter(|len| (20..=64).contains(len))?;
    let mut key = Zeroizing::new(vec![0; len.into()]);
    pbkdf2::pbkdf2_hmac::<D>(
        password.bytes,
        kdf.salt.as_ref(),
        kdf.iteration_count,
        &mut key,
    );
    Some(key)
}
