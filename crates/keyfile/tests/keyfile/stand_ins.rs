//! Reference and provider key files. The fixtures are version 1, which every release must read.

use teasel_descriptor::{PublicKey, marker};
use teasel_keyfile::provider::KeyFile;
use teasel_keyfile::{Error, public_key, reference};

use crate::*;

const ID: [u8; 16] = *b"0123456789abcdef";
const RSA_KEY: &[u8] = include_bytes!("../fixtures/rsa2048.pem");
const EC_KEY: &[u8] = include_bytes!("../fixtures/p256.pem");
const RSA_REFERENCE: &str = include_str!("../fixtures/reference-v1-rsa2048.pem");
const EC_REFERENCE: &str = include_str!("../fixtures/reference-v1-p256.pem");
const PROVIDER_FILE: &str = include_str!("../fixtures/provider-v1-p256.pem");

fn reference_for(file: &[u8]) -> String {
    let key = private_key(file, None).unwrap();
    let public = match key.parts() {
        PrivateKey::Rsa { n, e, .. } => PublicKey::Rsa { n, e },
        PrivateKey::Ec { curve, point, .. } => PublicKey::Ec { curve, point },
        _ => panic!("an RSA or EC key"),
    };
    reference::to_pem(public, &marker::build(&ID, &[0xaa; 16])).unwrap()
}

#[test]
fn references_keep_their_format() {
    assert_eq!(reference_for(RSA_KEY), RSA_REFERENCE);
    assert_eq!(reference_for(EC_KEY), EC_REFERENCE);
}

#[test]
fn openssl_finds_the_real_public_half_and_the_marker() {
    for key in [RSA_KEY.to_vec(), EC_KEY.to_vec(), ec_key("P-521")] {
        let file = reference_for(&key).into_bytes();
        assert_eq!(
            openssl("pkey -pubout", &file),
            openssl("pkey -pubout", &key)
        );
        let rewritten = openssl("pkey -outform DER", &file);
        assert!(contains(&rewritten, &marker::build(&ID, &[0xaa; 16])));
        assert_eq!(read(&file), Err(Error::Reference));
        assert_eq!(read(&rewritten), Err(Error::Reference));
    }
}

#[test]
fn an_rsa_reference_cannot_sign_without_teasel() {
    let sign = |key: &[u8]| try_openssl("dgst -sha256 -sign /dev/stdin /dev/null", key);
    assert!(sign(RSA_KEY).status.success());
    let attempt = sign(RSA_REFERENCE.as_bytes());
    assert!(!attempt.status.success() && attempt.stdout.is_empty());
}

#[test]
fn provider_files_keep_their_format() {
    let public = public_key(&openssl("pkey -pubout", EC_KEY)).unwrap();
    let file = KeyFile::new("gateway", ID, public);
    assert_eq!(file.to_pem().unwrap(), PROVIDER_FILE);
    assert_eq!(KeyFile::from_file(PROVIDER_FILE.as_bytes()), Ok(Some(file)));
    assert_eq!(read(PROVIDER_FILE.as_bytes()), Err(Error::Reference));
    assert!(
        !try_openssl("pkey", PROVIDER_FILE.as_bytes())
            .status
            .success()
    );
}

#[test]
fn foreign_and_newer_provider_files_are_told_apart() {
    assert_eq!(KeyFile::from_file(EC_KEY), Ok(None));
    assert_eq!(KeyFile::from_der(b"not DER"), Ok(None));
    let newer = b"\x30\x0f\x0c\x0aTeasel key\x02\x01\x02";
    assert_eq!(KeyFile::from_der(newer), Err(Error::NewerVersion(2)));
}
