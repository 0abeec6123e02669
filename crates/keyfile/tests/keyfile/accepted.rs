//! Files that must give the right key.

use teasel_descriptor::{KeyType, PrivateKey};
use teasel_keyfile::import::{Encoding, private_key, symmetric_key};
use teasel_keyfile::{Error, certificates};

use crate::*;

#[test]
fn each_type_has_the_numbers_that_openssl_sees() {
    for (file, key_type) in [
        (rsa_key(), "rsa1024"),
        (ec_key("P-256"), "p256"),
        (ec_key("P-384"), "p384"),
        (ec_key("P-521"), "p521"),
        (openssl("genpkey -algorithm ED25519", b""), "ed25519"),
        (openssl("genpkey -algorithm X25519", b""), "x25519"),
    ] {
        let key = private_key(&file, None).unwrap();
        assert_eq!(key.key_type().to_string(), key_type);
        let (secret, public) = match key.parts() {
            PrivateKey::Rsa { n, d, .. } => (d, n),
            PrivateKey::Ec { scalar, point, .. } => (scalar, point),
            PrivateKey::Ed25519 { seed, public } => (seed, public),
            PrivateKey::X25519 { scalar, public } => (scalar, public),
            _ => panic!("{key_type} is asymmetric"),
        };
        assert!(contains(&openssl("pkey -outform DER", &file), secret));
        assert!(contains(
            &openssl("pkey -pubout -outform DER", &file),
            public
        ));
    }
}

#[test]
fn every_container_gives_the_same_key() {
    let plain = [
        "pkey -traditional",
        "pkey -outform DER",
        "pkey -text",
        "pkcs8 -topk8 -nocrypt -outform DER",
    ];
    let encrypted = [
        "pkcs8 -topk8",
        "pkcs8 -topk8 -outform DER",
        "pkcs8 -topk8 -v2 des3",
        "pkcs8 -topk8 -v2 aes128 -v2prf hmacWithSHA1",
        "pkcs8 -topk8 -v2 aes192 -v2prf hmacWithSHA512",
        "pkcs8 -topk8 -v1 PBE-SHA1-3DES",
        "pkcs8 -topk8 -scrypt -scrypt_N 256",
        "pkey -traditional -aes128",
        "pkey -traditional -aes192",
        "pkey -traditional -aes256",
        "pkey -traditional -des3",
    ];
    for key in [rsa_key(), ec_key("P-256")] {
        let expected = Ok(read(&key).unwrap());
        for conversion in plain {
            assert_eq!(read(&openssl(conversion, &key)), expected, "{conversion}");
        }
        for conversion in encrypted {
            let file = encrypt(conversion, &key);
            assert_eq!(read(&file), expected, "{conversion}");
            assert_eq!(private_key(&file, None).err(), Some(Error::PasswordNeeded));
            let wrong = private_key(&file, Some(b"guess")).err();
            assert_eq!(wrong, Some(Error::WrongPassword), "{conversion}");
        }
    }
}

#[test]
fn a_missing_or_compressed_point_is_made_whole() {
    for curve in ["P-256", "P-521"] {
        let key = ec_key(curve);
        for conversion in [
            "ec -no_public",
            "ec -conv_form compressed",
            "ec -conv_form hybrid",
        ] {
            assert_eq!(read(&openssl(conversion, &key)), read(&key), "{conversion}");
        }
    }
}

#[test]
fn a_scalar_may_lack_its_leading_zeroes() {
    let one = b"\x30\x12\x02\x01\x01\x04\x01\x01\xa0\x0a\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07";
    let key = private_key(one, None).unwrap();
    let PrivateKey::Ec { scalar, point, .. } = key.parts() else {
        panic!("an EC key");
    };
    assert_eq!(scalar, [&[0; 31][..], &[1]].concat());
    assert!(
        point.starts_with(b"\x04\x6b\x17\xd1\xf2"),
        "P-256's generator"
    );
}

#[test]
fn a_key_for_pss_alone_is_an_rsa_key() {
    for limits in ["", " -pkeyopt rsa_pss_keygen_md:sha256"] {
        let generate = format!("genpkey -algorithm RSA-PSS -pkeyopt rsa_keygen_bits:1024{limits}");
        let file = openssl(&generate, b"");
        let numbers = openssl("rsa -traditional", &file);
        assert_eq!(read(&file), Ok(read(&numbers).unwrap()));
    }
}

#[test]
fn a_key_of_three_primes_has_no_crt_values() {
    let file = openssl("genrsa -primes 3 1024", b"");
    let key = private_key(&file, None).unwrap();
    assert!(matches!(key.parts(), PrivateKey::Rsa { crt: None, .. }));
}

/// `text` as editors, shells and other systems leave it.
pub fn handled(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 =
        |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("BOM", format!("\u{feff}{text}").into()),
        (
            "UTF-16LE",
            utf16(format!("\u{feff}{text}"), u16::to_le_bytes),
        ),
        ("UTF-16BE", utf16(text.into(), u16::to_be_bytes)),
        (
            "leading text",
            format!("0 Schlüssel: gateway\n\n{text}").into(),
        ),
        ("trailing text", format!("{text}\nregards\n").into()),
        ("no last line end", text.trim_end().into()),
        ("indented", text.replace('\n', " \n\t  ").into()),
        ("in JSON", format!("{{\"key\": {text:?}}}").into()),
        ("twice", text.repeat(2).into()),
    ]
}

#[test]
fn pem_survives_handling() {
    let key = ec_key("P-256");
    let expected = Ok(read(&key).unwrap());
    for file in [key.clone(), encrypt("pkey -traditional -aes128", &key)] {
        for (change, file) in handled(str::from_utf8(&file).unwrap()) {
            assert_eq!(read(&file), expected, "{change}");
        }
    }
    let text = str::from_utf8(&key).unwrap();
    let bare: String = text.lines().filter(|line| !line.starts_with('-')).collect();
    for file in [
        text.replace('\n', " "),
        text.replace("PRIVATE", "RSA PRIVATE"),
        bare,
    ] {
        assert_eq!(read(file.as_bytes()), expected, "{file}");
    }
}

#[test]
fn certificates_survive_handling() {
    let pem = certificate(&ec_key("P-256"));
    let der = openssl("x509 -outform DER", &pem);
    assert_eq!(certificates(&der), Ok(vec![der.clone()]));
    for (change, file) in handled(str::from_utf8(&pem).unwrap()) {
        assert_eq!(certificates(&file), Ok(vec![der.clone()]), "{change}");
    }
}

#[test]
fn parameters_and_certificates_may_share_the_file() {
    let key = ec_key("P-256");
    let certificate = certificate(&key);
    let named = openssl("ecparam -name prime256v1", b"");
    let explicit = openssl("ecparam -name prime256v1 -param_enc explicit", b"");
    for other in [&certificate, &named, &explicit] {
        assert_eq!(read(&[&other[..], &key].concat()), read(&key));
        assert_eq!(read(&[&key[..], other].concat()), read(&key));
    }
}

#[test]
fn symmetric_keys_are_raw_or_hexadecimal() {
    let bytes: Vec<u8> = (0xe0..=0xef).collect();
    let read = |file: &[u8], key_type, encoding| {
        symmetric_key(file, key_type, encoding).map(|key| numbers(key.parts()))
    };
    let aes = Ok(numbers(PrivateKey::Aes(&bytes)));
    assert_eq!(read(&bytes, KeyType::Aes(128), None), aes);
    for text in [
        "e0e1e2e3e4e5e6e7e8e9eaebecedeeef\n",
        "\u{feff}0xE0E1E2E3E4E5E6E7 E8:E9:EA:EB:EC:ED:EE:EF\r\n",
    ] {
        assert_eq!(
            read(text.as_bytes(), KeyType::Aes(128), Some(Encoding::Hex)),
            aes
        );
    }
    assert_eq!(
        read(b"phrase\n", KeyType::Hmac, Some(Encoding::Raw)),
        Ok(numbers(PrivateKey::Hmac(b"phrase\n")))
    );
}
