//! Forks, crashes, load and hostile clients. These tests take turns, as they disturb the whole TEE.

mod child;
mod cores;
mod death;
mod forks;
mod hostile;
#[cfg(feature = "board")]
mod instances;
#[cfg(feature = "board")]
mod kills;
mod load;
mod memory;
mod quotas;
mod streams;
#[cfg(feature = "board")]
mod supplicant;
#[cfg(feature = "board")]
mod users;
mod witness;
mod workers;

use std::fs;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gp_transport::{
    Cipher, Curve, Digest, Direction, Hash, KeyParts, KeyType, Mode, Result, Rules, Scheme, Secret,
    StoredKey, Tee,
};
use teasel_conformance::{Data, Names, reference};

/// More than gp-transport keeps for itself, so that a stream opens in the TA.
const LONG: usize = 64 * 1024 + 16;
const HMAC_KEY: &[u8] = b"the key of these tests";

/// Waits until no other test is running.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // The last test's threads take a lock in OpenSSL as they end, which a child must not inherit.
    child::wait_until("no other thread runs", || running_threads() <= 1);
    turn
}

fn running_threads() -> usize {
    let threads = fs::read_dir("/proc/self/task").unwrap().flatten();
    let states = threads.flat_map(|thread| fs::read_to_string(thread.path().join("stat")));
    states.filter(|state| state.contains(") R ")).count()
}

#[cfg(not(feature = "board"))]
#[test]
fn hostile_clients_fare_no_better_on_an_imitation_of_the_caam() {
    let _turn = turn();
    teasel_conformance::repeat_imitating("caam", "hostile::");
}

#[cfg(not(feature = "board"))]
#[test]
fn keys_fare_alike_on_imitations_of_firmware_with_blobs_and_without_workers() {
    let _turn = turn();
    for firmware in ["caam", "old"] {
        teasel_conformance::repeat_imitating(firmware, "workers::");
    }
}

fn hmac_key(names: &Names, rules: &Rules) -> StoredKey {
    names.import(KeyParts::Hmac(HMAC_KEY), rules)
}

fn ec_key(names: &Names) -> StoredKey {
    names.create(KeyType::Ec(Curve::P256), &Rules::default())
}

/// Panics on a wrong answer, as do its siblings.
fn check_hmac(key: &StoredKey) -> Result<()> {
    let mut hmac = Digest::hmac(key.tee(), Hash::Sha256, key.into());
    hmac.update(b"text")?;
    assert_eq!(
        hmac.finish()?,
        reference::hmac(Hash::Sha256, HMAC_KEY, b"text")
    );
    Ok(())
}

fn check_signature(key: &StoredKey, data: &mut Data) -> Result<()> {
    let digest = data.bytes(32);
    let signature = key.sign(Scheme::Ecdsa, &digest)?;
    assert!(reference::verify(
        key.public_key().unwrap(),
        Scheme::Ecdsa,
        &digest,
        &signature
    ));
    Ok(())
}

fn check_digest(tee: &Tee, message: &[u8]) -> Result<()> {
    assert_eq!(
        tee.digest(Hash::Sha256, message)?,
        reference::digest(Hash::Sha256, message)
    );
    Ok(())
}

fn check_cipher(tee: &Tee, plaintext: &[u8]) -> Result<()> {
    let mut text = plaintext.to_vec();
    counter_mode(tee).update_in_place(&mut text)?;
    assert!(text == in_counter_mode(plaintext));
    Ok(())
}

/// Uses the digest, cipher and keys TAs.
#[track_caller]
fn check_all(key: &StoredKey, data: &mut Data) {
    check_digest(key.tee(), &data.message(12)).unwrap();
    check_cipher(key.tee(), &data.bytes(100)).unwrap();
    check_hmac(key).unwrap();
}

fn counter_mode(tee: &Tee) -> Cipher {
    Cipher::new(tee, Secret::raw(&[1; 32]), Mode::Ctr, Direction::Encrypt).unwrap()
}

fn in_counter_mode(plaintext: &[u8]) -> Vec<u8> {
    reference::aes(&[1; 32], Mode::Ctr, Direction::Encrypt, &[0; 16], plaintext)
}
