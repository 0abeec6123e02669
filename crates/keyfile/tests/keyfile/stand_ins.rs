//! The files that stand for stored keys. Every release must read the fixtures.

use teasel_keyfile::{Error, KeyFile, public_key};

use crate::*;

const ID: [u8; 16] = *b"0123456789abcdef";
const RSA_KEY: &[u8] = include_bytes!("../fixtures/rsa2048.pem");
const EC_KEY: &[u8] = include_bytes!("../fixtures/p256.pem");
const RSA_FILE: &str = include_str!("../fixtures/key-file-v2-rsa2048.pem");
const EC_FILE: &str = include_str!("../fixtures/key-file-v2-p256.pem");
const RSA_NUMBERS: &str = include_str!("../fixtures/key-file-v2-rsa2048-numbers.pem");
const RSA_ENGINE_V1: &str = include_str!("../fixtures/reference-v1-rsa2048.pem");
const EC_ENGINE_V1: &str = include_str!("../fixtures/reference-v1-p256.pem");
const EC_PROVIDER_V1: &str = include_str!("../fixtures/provider-v1-p256.pem");

fn file_for(key: &[u8]) -> KeyFile {
    let public = public_key(&openssl("pkey -pubout", key)).unwrap();
    KeyFile::new("gateway", ID, public)
}

#[test]
fn key_files_keep_their_format() {
    for (key, text) in [(RSA_KEY, RSA_FILE), (EC_KEY, EC_FILE)] {
        assert_eq!(file_for(key).to_pem().unwrap(), text);
        assert_eq!(KeyFile::from_file(text.as_bytes()), Ok(Some(file_for(key))));
    }
    let numbers = KeyFile::from_file(RSA_NUMBERS.as_bytes());
    assert_eq!(numbers, Ok(Some(file_for(RSA_KEY))));
    let first = KeyFile::from_file(EC_PROVIDER_V1.as_bytes());
    assert_eq!(first, Ok(Some(file_for(EC_KEY))));
}

#[test]
fn openssl_alone_loads_none() {
    let on_25519 = ["ED25519", "X25519"].map(|name| format!("genpkey -algorithm {name}"));
    let others = on_25519.map(|command| openssl(&command, b""));
    for key in [RSA_KEY, EC_KEY, &ec_key("P-521"), &others[0], &others[1]] {
        let file = file_for(key).to_pem().unwrap();
        assert!(!try_openssl("pkey -noout", file.as_bytes()).status.success());
    }
}

#[test]
fn none_is_imported_as_a_key() {
    for file in [
        RSA_FILE,
        RSA_NUMBERS,
        EC_FILE,
        RSA_ENGINE_V1,
        EC_ENGINE_V1,
        EC_PROVIDER_V1,
    ] {
        assert_eq!(read(file.as_bytes()), Err(Error::Reference));
    }
    for file in [RSA_ENGINE_V1, EC_ENGINE_V1] {
        let traditional = openssl("pkey -traditional", file.as_bytes());
        assert_eq!(read(&traditional), Err(Error::Reference));
    }
}

#[test]
fn foreign_newer_and_damaged_files_are_told_apart() {
    assert_eq!(KeyFile::from_file(EC_KEY), Ok(None));
    assert_eq!(KeyFile::from_der(b"not DER"), Ok(None));
    let changed = |part: &[u8]| {
        let mut der = file_for(EC_KEY).to_der().unwrap();
        let at = der.windows(part.len()).position(|window| window == part);
        der[at.unwrap() + part.len()] += 1;
        KeyFile::from_der(&der)
    };
    assert_eq!(changed(b"Teasel key\x02\x01"), Err(Error::NewerVersion(3)));
    let other_curve = changed(b"\x2a\x86\x48\xce\x3d\x03\x01");
    assert!(matches!(other_curve, Err(Error::Damaged(_))));
}
