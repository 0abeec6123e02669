//! Keys that `ssh-keygen` wrote. Each fixture has a twin in PKCS#8.

use teasel_keyfile::{Error, pem};

use crate::*;

/// The bytes under a key's PEM.
fn bytes(name: &str) -> Vec<u8> {
    openssl("base64 -d", &fixture(&format!("openssh/{name}")))
}

fn cause(bytes: &[u8]) -> Option<Error> {
    private_key(pem("OPENSSH PRIVATE KEY", bytes).as_bytes(), None).err()
}

#[test]
fn each_type_and_cipher_gives_the_numbers_of_the_same_key_in_pkcs8() {
    for (name, twin) in [
        ("rsa2048-aes256-ctr", "rsa2048.pem"),
        ("p256-chacha20", "p256.pem"),
        ("p256-aes256-gcm", "p256.pem"),
        ("p256-3des", "p256.pem"),
    ] {
        let file = fixture(&format!("openssh/{name}"));
        let open = |password| private_key(&file, password).map(|key| numbers(key.parts()));
        assert_eq!(
            open(Some(b"secret")),
            Ok(read(&fixture(twin)).unwrap()),
            "{name}"
        );
        assert_eq!(open(None), Err(Error::PasswordNeeded), "{name}");
        assert_eq!(open(Some(b"guess")), Err(Error::WrongPassword), "{name}");
    }
}

#[test]
fn a_key_survives_handling() {
    let expected = Ok(read(&fixture("ed25519.pem")).unwrap());
    let text = String::from_utf8(fixture("openssh/ed25519")).unwrap();
    for (change, file) in accepted::handled(&text) {
        assert_eq!(read(&file), expected, "{change}");
    }
}

#[test]
fn a_cut_or_changed_key_never_gives_another() {
    let (whole, expected) = (bytes("ed25519"), read(&fixture("ed25519.pem")).unwrap());
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 1;
        let key = read(pem("OPENSSH PRIVATE KEY", &changed).as_bytes());
        assert!(key.ok().is_none_or(|key| key == expected), "byte {at}");
        assert!(cause(&whole[..at]).is_some(), "byte {at}");
    }
}

#[test]
fn a_costly_derivation_is_not_started() {
    let mut key = bytes("p256-3des");
    // The rounds follow the length of the options, and a salt of 16 bytes with its length.
    let rounds = key.windows(6).position(|it| it == b"bcrypt").unwrap() + 6 + 4 + 4 + 16;
    key[rounds..][..4].copy_from_slice(&2001_u32.to_be_bytes());
    assert_eq!(cause(&key), Some(Error::CostlyOpenSsh(2000)));
}
