//! Decrypts PKCS#8, the parts of PKCS#12, and OpenSSL's traditional `DEK-Info` PEM.

use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockCipherDecrypt, BlockModeDecrypt, KeyInit, KeyIvInit};
use const_oid::ObjectIdentifier;
use der::asn1::{AnyRef, OctetStringRef};
use der::{Decode, Sequence};
use md5::{Digest, Md5};
use pkcs5::pbes2::{self, Kdf};
use pkcs8::AlgorithmIdentifierRef;
use sha1::Sha1;
use zeroize::Zeroizing;

use super::describe;
use super::password::{Password, Purpose, Secret, check_iterations};
use crate::{Error, Result};

type Decrypt = fn(&[u8], &[u8], &[u8]) -> Result<Secret>;

const PBE_SHA1_3DES: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.12.1.3");
const PBE_SHA1_RC2_128: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.12.1.5");
const PBE_SHA1_RC2_40: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.12.1.6");
/// The most that scrypt's N, r and p may multiply to. Each unit may take 128 bytes.
const SCRYPT_COST: u128 = 1 << 20;

#[derive(Sequence)]
struct EncryptedKey<'a> {
    scheme: AlgorithmIdentifierRef<'a>,
    ciphertext: &'a OctetStringRef,
}

#[derive(Sequence)]
struct Pkcs12Parameters<'a> {
    salt: &'a OctetStringRef,
    iterations: u32,
}

pub(super) fn pkcs8(der: &[u8], password: Option<&Password<'_>>) -> Result<Secret> {
    let EncryptedKey { scheme, ciphertext } = EncryptedKey::from_der(der)?;
    decrypt(scheme, ciphertext.as_bytes(), password)
}

pub(super) fn decrypt(
    scheme: AlgorithmIdentifierRef<'_>,
    data: &[u8],
    password: Option<&Password<'_>>,
) -> Result<Secret> {
    let parameters = scheme.parameters.ok_or(Error::BAD_DER)?;
    // Besides PBES2, these are PKCS#12's own schemes, which Windows, Java and older OpenSSL write.
    let (key_len, decrypt): (_, Decrypt) = match scheme.oid {
        pbes2::PBES2_OID => return pbes2(parameters, data, password.map(|it| it.bytes)),
        PBE_SHA1_3DES => (24, decrypt_cbc::<des::TdesEde3>),
        PBE_SHA1_RC2_128 => (16, decrypt_cbc::<rc2::Rc2>),
        PBE_SHA1_RC2_40 => (5, decrypt_cbc::<rc2::Rc2>),
        other => return Err(Error::OtherEncryption(describe(other))),
    };
    let Pkcs12Parameters { salt, iterations } = parameters.decode_as()?;
    check_iterations(iterations)?;
    let password = password.ok_or(Error::PasswordNeeded)?;
    let derive = |purpose, len| password.derive::<Sha1>(salt.as_bytes(), iterations, purpose, len);
    decrypt(
        &derive(Purpose::Key, key_len),
        &derive(Purpose::Iv, 8),
        data,
    )
}

pub(super) fn traditional(dek_info: &str, data: &[u8], password: Option<&[u8]>) -> Result<Secret> {
    let bad_header = Error::Damaged("its DEK-Info header is not valid");
    let (cipher, iv) = dek_info.split_once(',').ok_or(bad_header.clone())?;
    let cipher = cipher.trim().to_ascii_uppercase();
    let (key_len, decrypt): (_, Decrypt) = match cipher.as_str() {
        "AES-128-CBC" => (16, decrypt_cbc::<aes::Aes128>),
        "AES-192-CBC" => (24, decrypt_cbc::<aes::Aes192>),
        "AES-256-CBC" => (32, decrypt_cbc::<aes::Aes256>),
        "DES-EDE3-CBC" => (24, decrypt_cbc::<des::TdesEde3>),
        "DES-CBC" => (8, decrypt_cbc::<des::Des>),
        _ => {
            return Err(Error::OtherEncryption(
                "a cipher other than AES-CBC and DES-CBC".into(),
            ));
        }
    };
    let iv = base16ct::mixed::decode_vec(iv.trim()).map_err(|_| bad_header.clone())?;
    let salt = iv.get(..8).ok_or(bad_header)?;
    let password = password.ok_or(Error::PasswordNeeded)?;

    // OpenSSL's EVP_BytesToKey, with MD5 and one round.
    let mut key = Zeroizing::new(Vec::with_capacity(32));
    while key.len() < key_len {
        let block = Md5::new_with_prefix(&key[..]).chain_update(password);
        key.extend(block.chain_update(salt).finalize());
    }
    decrypt(&key[..key_len], &iv, data)
}

fn pbes2(parameters: AnyRef<'_>, data: &[u8], password: Option<&[u8]>) -> Result<Secret> {
    let other = || Error::OtherEncryption("a cipher or derivation that is rare in PBES2".into());
    let parameters = pbes2::Parameters::try_from(parameters).map_err(|_| other())?;
    match &parameters.kdf {
        Kdf::Pbkdf2(kdf) => check_iterations(kdf.iteration_count)?,
        Kdf::Scrypt(kdf) => {
            let factors = [kdf.block_size, kdf.parallelization].map(u128::from);
            if u128::from(kdf.cost_parameter) * factors[0] * factors[1] > SCRYPT_COST {
                return Err(Error::CostlyDerivation("scrypt with N * r * p above 2^20"));
            }
            // pkcs5 panics on an N of zero.
            if !kdf.cost_parameter.is_power_of_two() {
                return Err(Error::Damaged("scrypt's N is not a power of two"));
            }
        }
        _ => {}
    }
    let password = password.ok_or(Error::PasswordNeeded)?;
    let mut buffer = Zeroizing::new(data.to_vec());
    let len = match parameters.decrypt_in_place(password, &mut buffer) {
        Ok(plaintext) => plaintext.len(),
        Err(pkcs5::Error::DecryptFailed) => return Err(Error::WrongPassword),
        Err(_) => return Err(other()),
    };
    buffer.truncate(len);
    Ok(buffer)
}

fn decrypt_cbc<C: BlockCipherDecrypt + KeyInit>(
    key: &[u8],
    iv: &[u8],
    data: &[u8],
) -> Result<Secret> {
    let cipher = cbc::Decryptor::<C>::new_from_slices(key, iv)
        .map_err(|_| Error::Damaged("its IV has the wrong length"))?;
    let mut buffer = Zeroizing::new(data.to_vec());
    let plaintext = cipher.decrypt_padded::<Pkcs7>(&mut buffer);
    let len = plaintext.map_err(|_| Error::WrongPassword)?.len();
    buffer.truncate(len);
    Ok(buffer)
}
