//! OP-TEE's own uses of AES: the keys of its storage, and its random generator.

use anyhow::{Result, ensure};
use openssl::hash::MessageDigest;
use openssl::sha::sha256;
use openssl::symm::{Cipher, Mode};

use super::symmetric::{direction, hmac, unpadded};
use super::{Machine, check_no_leak};

#[test]
fn wrapping_a_files_key_and_encrypting_its_blocks_in_rpmb() -> Result<()> {
    check_no_leak(&mut Machine::boot()?, "storage", |machine, secrets| {
        let (storage_key, file_key, data) = (secrets.take(32), secrets.take(16), secrets.take(256));
        let is_set_and_key = [&[1], &storage_key[..]].concat();
        machine
            .cpu
            .write(machine.symbol("tee_fs_ssk")?, &is_set_and_key)?;

        let uuid = [7; 16];
        let (uuid_at, key_at) = (machine.put(&uuid)?, machine.put(&file_key)?);
        machine.check("tee_fs_fek_crypt", &[uuid_at, 0, key_at, 16, key_at])?;
        let ta_key = hmac(MessageDigest::sha256(), &storage_key, &uuid)?;
        let wrapped = unpadded(
            Cipher::aes_256_ecb(),
            Mode::Encrypt,
            &ta_key,
            &[],
            &file_key,
        )?;
        ensure!(machine.cpu.read(key_at, 16)? == wrapped);

        let (index, iv_key) = (3, &sha256(&file_key)[..16]);
        let iv = u128::from(index).to_le_bytes();
        let iv = unpadded(Cipher::aes_128_ecb(), Mode::Encrypt, iv_key, &[], &iv)?;
        for mode in [Mode::Encrypt, Mode::Decrypt] {
            let at = machine.put(&data)?;
            machine.check(
                "tee_fs_crypt_block",
                &[uuid_at, at, at, 256, index, key_at, direction(mode)],
            )?;
            let expected = unpadded(Cipher::aes_128_cbc(), mode, &file_key, &iv, &data)?;
            ensure!(machine.cpu.read(at, 256)? == expected);
        }
        Ok(())
    })
}

#[test]
fn the_random_generator() -> Result<()> {
    let mut outputs = Vec::new();
    check_no_leak(&mut Machine::boot()?, "Fortuna", |machine, secrets| {
        let at = machine.put(&secrets.take(64))?;
        machine.check("crypto_rng_init", &[at, 64])?;
        machine.check("crypto_rng_read", &[at, 40])?;
        let output = machine.cpu.read(at, 40)?;
        ensure!(!outputs.contains(&output), "the seed made no difference");
        outputs.push(output);
        Ok(())
    })
}
