//! RSA. Paddings that the TEE lacks are added or checked by OpenSSL, around the raw operation.

use std::ffi::c_int;
use std::sync::LazyLock;

use gp_transport::{
    Error, Hash, KeyParts, KeyType, Padding, PrivateKey, PublicKey, RsaCrt, Scheme,
};
use teasel_frontend::pss::{self, Purpose};
use teasel_frontend::{self as frontend, Class, Key, Result, invalid, key_file, offloads};

use crate::ffi::keys::{
    Answer, Bytes, Check, Number, Operation, PaddedOperations, Rsa, RsaMethod, RsaOperations,
};
use crate::ffi::sys::{
    RSA_NO_PADDING, RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PADDING, RSA_SSLV23_PADDING, RSA_X931_PADDING,
};

pub static METHOD: LazyLock<RsaMethod> = LazyLock::new(RsaMethod::new::<Operations>);

/// What `RSA_PKCS1_OAEP_PADDING` means below EVP.
const OAEP_SHA1: Padding<'_> = Padding::Oaep {
    hash: Hash::Sha1,
    mgf: Hash::Sha1,
    label: &[],
};
/// The last four bits of every X9.31 block.
const X931_END: u8 = 0xc;
const EXPONENT_65537: [u8; 3] = [1, 0, 1];

pub struct Operations;

impl RsaOperations for Operations {
    fn run(
        operation: Operation,
        rsa: Rsa<'_>,
        input: &[u8],
        padding: c_int,
    ) -> Result<Option<Answer>> {
        let answer = match operation {
            Operation::Sign => private_key(rsa)?.map(|key| sign(&key, rsa, input, padding)),
            Operation::Decrypt => private_key(rsa)?.map(|key| decrypt(&key, rsa, input, padding)),
            Operation::Encrypt => offloaded(rsa).map(|key| encrypt(&key, rsa, input, padding)),
            Operation::Recover => offloaded(rsa).map(|key| recover(&key, rsa, input, padding)),
        };
        answer.transpose()
    }

    /// Nothing is ever stored.
    fn generate(bits: c_int, primes: c_int, e: Number<'_>) -> Result<Option<PrivateKey>> {
        let is_usual = primes == 2 && e.to_bytes().is_some_and(|e| *e == EXPONENT_65537);
        let bits = u16::try_from(bits).ok();
        let bits = bits.filter(|&bits| is_usual && KeyType::Rsa(bits).spec().can_generate);
        let bits = bits.filter(|_| offloads(Class::Rsa));
        bits.map(frontend::generate_rsa).transpose()
    }
}

/// OpenSSL would pad by itself and ask for the raw operation, which a stored key that lacks any of
/// RSA's uses refuses.
impl PaddedOperations for Operations {
    fn sign_pss(
        rsa: Rsa<'_>,
        [hash, mgf]: [Hash; 2],
        salt_len: c_int,
        digest: &[u8],
    ) -> Result<Option<Vec<u8>>> {
        let sign = |key: Key| {
            let salt_len = pss::salt_len(salt_len, Purpose::Sign, rsa.bits(), hash.digest_len());
            key.sign(
                Scheme::RsaPss {
                    hash,
                    mgf,
                    salt_len,
                },
                digest,
            )
        };
        stored_key(rsa)?.map(sign).transpose()
    }

    fn decrypt_oaep(
        rsa: Rsa<'_>,
        [hash, mgf]: [Hash; 2],
        label: &[u8],
        ciphertext: &[u8],
    ) -> Result<Option<Bytes>> {
        let padding = Padding::Oaep { hash, mgf, label };
        let decrypt = |key: Key| key.decrypt(padding, &widen(ciphertext, rsa)?);
        stored_key(rsa)?.map(decrypt).transpose()
    }
}

fn sign(key: &Key, rsa: Rsa<'_>, input: &[u8], padding: c_int) -> Result<Answer> {
    check_fits(input, rsa)?;
    let signature = match padding {
        RSA_PKCS1_PADDING => key.sign(Scheme::RsaPkcs1Bare, input)?,
        RSA_NO_PADDING => key.sign_block(input)?,
        RSA_X931_PADDING => {
            let signature = key.sign_block(&rsa.pad_x931(input)?)?;
            rsa.negate(&signature)?.to_vec().min(signature)
        }
        _ => return Err(unknown_padding()),
    };
    Ok(Answer::Whole(signature.into()))
}

fn decrypt(key: &Key, rsa: Rsa<'_>, input: &[u8], padding: c_int) -> Result<Answer> {
    let ciphertext = widen(input, rsa)?;
    let decrypt = |padding| key.decrypt(padding, &ciphertext);
    Ok(match padding {
        RSA_PKCS1_PADDING => Answer::Padded(Check::Pkcs1Message, decrypt(Padding::Pkcs1Block)?),
        RSA_SSLV23_PADDING => Answer::Padded(Check::SslV23, decrypt(Padding::Raw)?),
        RSA_PKCS1_OAEP_PADDING => Answer::Whole(decrypt(OAEP_SHA1)?),
        RSA_NO_PADDING => Answer::Whole(decrypt(Padding::Raw)?),
        _ => return Err(unknown_padding()),
    })
}

fn encrypt(key: &PublicKey, rsa: Rsa<'_>, input: &[u8], padding: c_int) -> Result<Answer> {
    check_fits(input, rsa)?;
    let ciphertext = match padding {
        RSA_PKCS1_PADDING => frontend::encrypt(key, Padding::Pkcs1, input)?,
        RSA_PKCS1_OAEP_PADDING => frontend::encrypt(key, OAEP_SHA1, input)?,
        RSA_NO_PADDING => frontend::encrypt(key, Padding::Raw, input)?,
        RSA_SSLV23_PADDING => frontend::encrypt(key, Padding::Raw, &rsa.pad_sslv23(input)?)?,
        _ => return Err(unknown_padding()),
    };
    Ok(Answer::Whole(ciphertext.into()))
}

/// Recovers what a signature covers. OpenSSL compares it with what was expected.
fn recover(key: &PublicKey, rsa: Rsa<'_>, input: &[u8], padding: c_int) -> Result<Answer> {
    let block = Bytes::new(frontend::encrypt(key, Padding::Raw, &widen(input, rsa)?)?);
    Ok(match padding {
        RSA_PKCS1_PADDING => Answer::Padded(Check::Pkcs1Signature, block),
        RSA_NO_PADDING => Answer::Whole(block),
        RSA_X931_PADDING if block.last().is_some_and(|byte| byte & 0xf == X931_END) => {
            Answer::Padded(Check::X931, block)
        }
        RSA_X931_PADDING => Answer::Padded(Check::X931, rsa.negate(&block)?),
        _ => return Err(unknown_padding()),
    })
}

/// The stored key that `rsa` stands for, if it stands for one.
pub fn stored_key(rsa: Rsa<'_>) -> Result<Option<Key>> {
    // A program may have put other numbers into the object since.
    let attached = rsa.attached();
    if let Some(key) = attached.filter(|key| key.public_key() == public_key(rsa).as_ref()) {
        return Ok(Some(key));
    }
    let Some(marker) = rsa.d().as_marker() else {
        return Ok(None);
    };
    let public = public_key(rsa).ok_or_else(|| invalid("the key file's public half is damaged"))?;
    key_file::open_marker(&marker, &public)
}

/// The key for a private operation in the TEE, or `None` if it is OpenSSL's to do.
fn private_key(rsa: Rsa<'_>) -> Result<Option<Key>> {
    if let Some(key) = stored_key(rsa)? {
        return Ok(Some(key));
    }
    if offloaded(rsa).is_none() || rsa.has_extra_primes() {
        return Ok(None);
    }
    let [Some(n), Some(e), Some(d)] = &[rsa.n(), rsa.e(), rsa.d()].map(Number::to_bytes) else {
        return Ok(None);
    };
    let factors = rsa.crt().map(Number::to_bytes);
    let crt = match &factors {
        [Some(p), Some(q), Some(dp), Some(dq), Some(qinv)] => Some(RsaCrt { p, q, dp, dq, qinv }),
        _ => None,
    };
    Key::ordinary(KeyParts::Rsa { n, e, d, crt }).map(Some)
}

/// The key for a public operation in the TEE, or `None` if it is OpenSSL's to do.
fn offloaded(rsa: Rsa<'_>) -> Option<PublicKey> {
    offloads(Class::Rsa).then(|| public_key(rsa))?
}

/// `None` for a size that the TEE does not offer.
fn public_key(rsa: Rsa<'_>) -> Option<PublicKey> {
    PublicKey::rsa(&rsa.n().to_bytes()?, &rsa.e().to_bytes()?).ok()
}

/// Restores the leading zeroes that some programs strip from a ciphertext or signature.
fn widen(number: &[u8], rsa: Rsa<'_>) -> Result<Vec<u8>> {
    check_fits(number, rsa)?;
    Ok([&vec![0; rsa.width() - number.len()], number].concat())
}

fn check_fits(input: &[u8], rsa: Rsa<'_>) -> Result<()> {
    if input.len() > rsa.width() {
        return Err(invalid("the input is longer than the RSA modulus"));
    }
    Ok(())
}

fn unknown_padding() -> Error {
    invalid("that padding does not fit this RSA operation")
}
