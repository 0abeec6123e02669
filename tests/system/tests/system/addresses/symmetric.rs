//! AES, GCM and HMAC, through the functions that serve the TAs' system calls.

use anyhow::{Result, ensure};
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::sign::Signer;
use openssl::symm::{Cipher, Crypter, Mode, encrypt_aead};

use super::{Machine, Secrets, check_no_leak, leak};

const ECB: u32 = 0x1000_0010;
const CBC: u32 = 0x1000_0110;
const CTR: u32 = 0x1000_0210;
const GCM: u32 = 0x4000_0810;
const TRIPLE_DES: u32 = 0x1000_0013;

/// A single block, a short batch, and two whole batches with a rest.
const LENGTHS: [usize; 3] = [16, 48, 304];

#[test]
fn the_control_with_tables_is_caught() -> Result<()> {
    let place = leak(&mut Machine::boot()?, |machine, secrets| {
        // With one key, the traces can differ only in the entries that the rounds read.
        let (key, data) = (Secrets::random(0).take(24), secrets.take(8));
        check_cipher(
            machine,
            TRIPLE_DES,
            Cipher::des_ede3(),
            Mode::Encrypt,
            &key,
            &data,
        )
    })?;
    ensure!(
        place.as_ref().is_some_and(|it| it.contains("des")),
        "{place:?}"
    );
    Ok(())
}

#[test]
fn aes_in_each_mode() -> Result<()> {
    let mut machine = Machine::boot()?;
    for (algorithm, ciphers) in [
        (
            ECB,
            [
                Cipher::aes_128_ecb(),
                Cipher::aes_192_ecb(),
                Cipher::aes_256_ecb(),
            ],
        ),
        (
            CBC,
            [
                Cipher::aes_128_cbc(),
                Cipher::aes_192_cbc(),
                Cipher::aes_256_cbc(),
            ],
        ),
        (
            CTR,
            [
                Cipher::aes_128_ctr(),
                Cipher::aes_192_ctr(),
                Cipher::aes_256_ctr(),
            ],
        ),
    ] {
        let rest = if algorithm == CTR { 5 } else { 0 };
        for cipher in ciphers {
            check_no_leak(
                &mut machine,
                cipher.nid().short_name()?,
                |machine, secrets| {
                    for mode in [Mode::Encrypt, Mode::Decrypt] {
                        for len in LENGTHS {
                            let (key, data) =
                                (secrets.take(cipher.key_len()), secrets.take(len + rest));
                            check_cipher(machine, algorithm, cipher, mode, &key, &data)?;
                        }
                    }
                    Ok(())
                },
            )?;
        }
    }
    Ok(())
}

/// Sealing and wrapping have nonces of 12 bytes, and the hash tree of OP-TEE's storage has 16. The
/// counter then comes from the hash key, and is a secret too.
#[test]
fn gcm_with_short_and_hashed_nonces() -> Result<()> {
    let mut machine = Machine::boot()?;
    for cipher in [
        Cipher::aes_128_gcm(),
        Cipher::aes_192_gcm(),
        Cipher::aes_256_gcm(),
    ] {
        check_no_leak(
            &mut machine,
            cipher.nid().short_name()?,
            |machine, secrets| {
                for (nonce_len, len) in [(12, 5), (12, 309), (16, 309)] {
                    check_gcm(machine, secrets, cipher, nonce_len, len)?;
                }
                Ok(())
            },
        )?;
    }
    Ok(())
}

/// The storage keys and the sealing key are derived this way.
#[test]
fn hmac_with_each_digest() -> Result<()> {
    let mut machine = Machine::boot()?;
    for (algorithm, digest) in (0x3000_0002..).zip([
        MessageDigest::sha1(),
        MessageDigest::sha224(),
        MessageDigest::sha256(),
        MessageDigest::sha384(),
        MessageDigest::sha512(),
    ]) {
        check_no_leak(
            &mut machine,
            digest.type_().short_name()?,
            |machine, secrets| {
                let (key, data) = (secrets.take(32), secrets.take(300));
                let context = context(machine, "crypto_mac_alloc_ctx", algorithm)?;
                let (key_at, data_at) = (machine.put(&key)?, machine.put(&data)?);
                machine.check("crypto_mac_init", &[context, key_at, 32])?;
                machine.check("crypto_mac_update", &[context, data_at, 300])?;
                machine.check("crypto_mac_final", &[context, data_at, 64])?;
                ensure!(machine.cpu.read(data_at, digest.size())? == hmac(digest, &key, &data)?);
                Ok(())
            },
        )?;
    }
    Ok(())
}

pub fn hmac(digest: MessageDigest, key: &[u8], data: &[u8]) -> Result<Vec<u8>> {
    let key = PKey::hmac(key)?;
    Ok(Signer::new(digest, &key)?.sign_oneshot_to_vec(data)?)
}

pub fn unpadded(cipher: Cipher, mode: Mode, key: &[u8], iv: &[u8], data: &[u8]) -> Result<Vec<u8>> {
    let mut crypter = Crypter::new(cipher, mode, key, (!iv.is_empty()).then_some(iv))?;
    crypter.pad(false);
    let mut output = vec![0; data.len() + 16];
    let len = crypter.update(data, &mut output)?;
    output.truncate(len);
    Ok(output)
}

/// `TEE_OperationMode`
pub fn direction(mode: Mode) -> u32 {
    matches!(mode, Mode::Decrypt).into()
}

fn check_cipher(
    machine: &mut Machine,
    algorithm: u32,
    cipher: Cipher,
    mode: Mode,
    key: &[u8],
    data: &[u8],
) -> Result<()> {
    // The IV is public. As a counter, this one carries through three words.
    let iv = &((1_u128 << 96) - 3).to_be_bytes()[..cipher.iv_len().unwrap_or(0)];
    let context = context(machine, "crypto_cipher_alloc_ctx", algorithm)?;
    let (key_at, iv_at, data_at) = (machine.put(key)?, machine.put(iv)?, machine.put(data)?);
    let [key_len, iv_len, len] = [key, iv, data].map(|bytes| bytes.len() as u32);
    let direction = direction(mode);
    machine.check(
        "crypto_cipher_init",
        &[context, direction, key_at, key_len, 0, 0, iv_at, iv_len],
    )?;
    machine.check(
        "crypto_cipher_update",
        &[context, direction, 1, data_at, len, data_at],
    )?;
    ensure!(machine.cpu.read(data_at, data.len())? == unpadded(cipher, mode, key, iv, data)?);
    Ok(())
}

fn check_gcm(
    machine: &mut Machine,
    secrets: &mut Secrets,
    cipher: Cipher,
    nonce_len: u32,
    len: u32,
) -> Result<()> {
    let (key_len, aad_len) = (cipher.key_len() as u32, 37);
    let [key, nonce, aad, data] =
        [key_len, nonce_len, aad_len, len].map(|len| secrets.take(len as usize));
    let mut tag = [0; 16];
    let sealed = encrypt_aead(cipher, &key, Some(&nonce), &aad, &data, &mut tag)?;

    let context = context(machine, "crypto_authenc_alloc_ctx", GCM)?;
    let (key_at, nonce_at, aad_at) = (machine.put(&key)?, machine.put(&nonce)?, machine.put(&aad)?);
    let (data_at, tag_at) = (machine.put(&data)?, machine.put(&[0; 16])?);
    let (len_at, tag_len_at) = (machine.put_words(&[len])?, machine.put_words(&[16])?);
    for (direction, finish, tag_len, expected) in [
        (0, "crypto_authenc_enc_final", tag_len_at, &sealed),
        (1, "crypto_authenc_dec_final", 16, &data),
    ] {
        machine.check(
            "crypto_authenc_init",
            &[
                context, direction, key_at, key_len, nonce_at, nonce_len, 16, aad_len, len,
            ],
        )?;
        machine.check(
            "crypto_authenc_update_aad",
            &[context, direction, aad_at, aad_len],
        )?;
        machine.check(
            finish,
            &[context, data_at, len, data_at, len_at, tag_at, tag_len],
        )?;
        ensure!(machine.cpu.read(data_at, data.len())? == *expected);
        ensure!(machine.cpu.read(tag_at, 16)? == tag);
    }
    Ok(())
}

fn context(machine: &mut Machine, allocate: &str, algorithm: u32) -> Result<u32> {
    let handle = machine.put_words(&[0])?;
    machine.check(allocate, &[handle, algorithm])?;
    machine.word(handle)
}
