//! Files that must be refused, each for its own cause.

use teasel_descriptor::KeyType;
use teasel_keyfile::import::{Encoding, symmetric_key};
use teasel_keyfile::{Error, FILE_LEN, certificates, pem, public_key};

use crate::*;

fn cause(file: &[u8]) -> Error {
    read(file).expect_err("a refusal")
}

#[test]
fn files_without_a_private_key() {
    let key = rsa_key();
    for conversion in [
        "pkey -pubout",
        "pkey -pubout -outform DER",
        "rsa -RSAPublicKey_out",
    ] {
        assert_eq!(cause(&openssl(conversion, &key)), Error::PublicKeyOnly);
    }
    assert_eq!(
        cause(b"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 me"),
        Error::PublicKeyOnly
    );
    assert_eq!(cause(&certificate(&key)), Error::CertificateOnly);
    let parameters = openssl("ecparam -name prime256v1", b"");
    assert_eq!(cause(&parameters), Error::Missing("private key"));
    assert_eq!(cause(b""), Error::Empty);
    assert_eq!(cause(b"\xef\xbb\xbf\r\n"), Error::Empty);
    assert_eq!(cause(b"hello"), Error::Unrecognised);
    assert_eq!(cause(&vec![b'\n'; FILE_LEN + 1]), Error::TooLarge);
    assert_eq!(certificates(&key), Err(Error::Missing("certificate")));
    assert!(matches!(public_key(&key), Err(Error::Missing(_))));
}

#[test]
fn other_containers() {
    let key = ec_key("P-256");
    let ssh = pem("OPENSSH PRIVATE KEY", b"openssh-key-v1\0");
    assert!(matches!(cause(ssh.as_bytes()), Error::Damaged(_)));
    assert_eq!(
        cause(br#"{"kty": "EC"}"#),
        Error::OtherFormat("JSON Web Key")
    );
    assert_eq!(cause(&[key, rsa_key()].concat()), Error::SeveralKeys(2));
}

#[test]
fn other_algorithms_are_named() {
    let explicit = openssl("ec -param_enc explicit", &ec_key("P-256"));
    for (file, words) in [
        (ec_key("secp256k1"), "curve secp256k1"),
        (ec_key("brainpoolP256r1"), "curve Brainpool"),
        (openssl("ec", &ec_key("P-224")), "curve secp224r1"),
        (openssl("genpkey -algorithm ED448", b""), "Ed448"),
        (openssl("genrsa 512", b""), "512 bits"),
        (openssl("pkey", &explicit), "does not name its curve"),
        (explicit, "does not name its curve"),
    ] {
        let message = cause(&file).to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn other_encryption() {
    let key = ec_key("P-256");
    for conversion in [
        "pkcs8 -topk8 -v2 camellia128",
        "pkcs8 -topk8 -v1 PBE-SHA1-2DES",
        "pkey -traditional -camellia128",
    ] {
        let cause = cause(&encrypt(conversion, &key));
        assert!(
            matches!(cause, Error::OtherEncryption(_)),
            "{conversion}: {cause}"
        );
    }
}

fn replace(mut file: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = file
        .windows(old.len())
        .position(|window| window == old)
        .unwrap();
    file[at..at + old.len()].copy_from_slice(new);
    file
}

#[test]
fn a_costly_derivation_is_not_started() {
    let key = ec_key("P-256");
    for options in [
        "-iter 65536",
        "-v1 PBE-SHA1-3DES -iter 65536",
        "-scrypt -scrypt_N 65536 -scrypt_r 2",
    ] {
        let file = encrypt(&format!("pkcs8 -topk8 -outform DER {options}"), &key);
        let costly = replace(file, b"\x02\x03\x01\0\0", b"\x02\x03\x7f\0\0");
        assert!(
            matches!(cause(&costly), Error::CostlyDerivation(_)),
            "{options}"
        );
    }
}

#[test]
fn impossible_scrypt_parameters() {
    let options = "-scrypt -scrypt_N 64 -scrypt_r 2 -scrypt_p 1";
    let file = encrypt(
        &format!("pkcs8 -topk8 -outform DER {options}"),
        &ec_key("P-256"),
    );
    let encode = |numbers: [u8; 3]| numbers.map(|number| [2, 1, number]).concat();
    let changed = |numbers| replace(file.clone(), &encode([64, 2, 1]), &encode(numbers));
    for numbers in [[0, 2, 1], [3, 2, 1]] {
        assert!(matches!(cause(&changed(numbers)), Error::Damaged(_)));
    }
    for numbers in [[64, 0, 1], [64, 2, 0]] {
        assert!(matches!(
            cause(&changed(numbers)),
            Error::OtherEncryption(_)
        ));
    }
}

#[test]
fn halves_of_different_keys() {
    let [mut key, other] = ["P-256"; 2].map(|curve| openssl("ec -outform DER", &ec_key(curve)));
    let point = key.len() - 65;
    key[point..].copy_from_slice(&other[point..]);
    assert_eq!(cause(&key), Error::HalvesDiffer);
}

#[test]
fn a_cut_or_changed_file_never_gives_another_key() {
    let pem = openssl("ec", &ec_key("P-256"));
    let expected = read(&pem).unwrap();
    for file in [openssl("ec -outform DER", &pem), pem] {
        for at in 0..file.len() {
            let mut changed = file.clone();
            changed[at] ^= 1;
            for damaged in [&file[..at], &changed] {
                assert!(
                    read(damaged).ok().is_none_or(|key| key == expected),
                    "byte {at}"
                );
            }
        }
    }
    let key = rsa_key();
    for cut in [
        &key[..200],
        &key[30..],
        &openssl("pkey -outform DER", &key)[..200],
    ] {
        assert!(matches!(cause(cut), Error::Damaged(_)), "{}", cause(cut));
    }
}

#[test]
fn symmetric_keys_are_not_guessed_at() {
    let cause = |file: &[u8], key_type, encoding| symmetric_key(file, key_type, encoding).err();
    let aes = KeyType::Aes(256);
    assert_eq!(
        cause(&[b'a'; 32], aes, None),
        Some(Error::AmbiguousEncoding)
    );
    assert_eq!(
        cause(b"\xff\xfea\0\n\0", KeyType::Hmac, None),
        Some(Error::AmbiguousEncoding)
    );
    assert_eq!(
        cause(&[0xee; 33], aes, None),
        Some(Error::SecretLength(33, aes))
    );
    assert_eq!(
        cause(&[0xee; 16], aes, None),
        Some(Error::SecretLength(16, aes))
    );
    assert_eq!(cause(b"abc", aes, Some(Encoding::Hex)), Some(Error::NotHex));
    assert_eq!(cause(b"", KeyType::Hmac, None), Some(Error::Empty));
}
