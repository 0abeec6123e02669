//! PKCS#12 and PKCS#7.

use der::asn1::AnyRef;
use der::{Decode, Encode, Reader, SliceReader};
use teasel_keyfile::{Error, certificates, import, pem};

use crate::*;

/// A key and its certificate, as `pkcs12 -export` reads them.
fn pair() -> Vec<u8> {
    [fixture("p256.pem"), fixture("bundles/p256.crt")].concat()
}

/// The command reads a pipe once, so the certificate comes from its file.
fn export(options: &str, password: &str) -> Vec<u8> {
    let files = "-inkey tests/fixtures/p256.pem -in tests/fixtures/bundles/p256.crt";
    let command = format!("pkcs12 -export {files} -passout pass:{password} {options}");
    openssl(command.trim_end(), b"")
}

#[track_caller]
fn holds_the_pair(bundle: &[u8], password: Option<&[u8]>, case: &str) {
    let key = private_key(bundle, password).unwrap_or_else(|error| panic!("{case}: {error}"));
    assert_eq!(Ok(numbers(key.parts())), read(&pair()), "{case}");
    let certificate = Ok(vec![openssl("x509 -outform DER", &pair())]);
    assert_eq!(key.certificates(), certificate, "{case}");
    assert_eq!(
        import::certificates(bundle, password),
        certificate,
        "{case}"
    );
}

#[track_caller]
fn needs(password: &str, bundle: &[u8], case: &str) {
    holds_the_pair(bundle, Some(password.as_bytes()), case);
    let causes = [None, Some(&b"guess"[..])].map(|guess| private_key(bundle, guess).err());
    let expected = [Error::PasswordNeeded, Error::WrongPassword].map(Some);
    assert_eq!(causes, expected, "{case}");
}

#[test]
fn pkcs12_as_openssl_writes_it() {
    for options in [
        "",
        "-legacy",
        "-nomac",
        "-legacy -nomac -certpbe PBE-SHA1-3DES",
        "-noiter -nomaciter -macalg sha224",
        "-keypbe NONE -certpbe NONE -macalg sha384",
        "-legacy -certpbe PBE-SHA1-RC2-128 -keypbe aes-128-cbc -macalg sha512",
        // What Windows writes, with its attributes on the key and on the bag.
        "-keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1 -keysig -LMK -CSP Microsoft",
    ] {
        needs(PASSWORD, &export(options, PASSWORD), options);
    }
}

#[test]
fn pkcs12_as_other_programs_write_it() {
    for name in ["java17", "java-legacy", "openssl3.5-pbmac1"] {
        needs("secret", &fixture(&format!("bundles/{name}.p12")), name);
    }
}

#[test]
fn an_empty_password_is_not_asked_for() {
    for options in ["", "-legacy", "-nomac", "-nomac -keypbe NONE -certpbe NONE"] {
        holds_the_pair(&export(options, ""), None, options);
    }
}

#[test]
fn a_password_may_have_been_taken_byte_by_byte() {
    let as_latin1: String = PASSWORD.bytes().map(char::from).collect();
    needs(PASSWORD, &export("-legacy", &as_latin1), "OpenSSL 1.0");
}

/// `der` as NSS streams it: no lengths, and long strings in pieces.
fn streamed(der: &[u8]) -> Vec<u8> {
    let (tag, content) = (der[0], AnyRef::from_der(der).unwrap().value());
    let pieces = |bytes: &[u8]| -> Vec<u8> {
        let piece = |piece: &[u8]| [&[4, piece.len() as u8], piece].concat();
        bytes.chunks(50).flat_map(piece).collect()
    };
    let inside = match tag {
        0x04 if Vec::<AnyRef>::from_der(content).is_ok() => pieces(&streamed(content)),
        0x04 | 0x80 if content.len() > 50 => pieces(content),
        0x30 | 0x31 | 0xa0 => {
            let (mut reader, mut inside) = (SliceReader::new(content).unwrap(), Vec::new());
            while !reader.is_finished() {
                inside.extend(streamed(
                    &AnyRef::decode(&mut reader).unwrap().to_der().unwrap(),
                ));
            }
            inside
        }
        _ => return der.to_vec(),
    };
    [&[tag | 0x20, 0x80], &inside[..], &[0, 0]].concat()
}

#[test]
fn pkcs12_may_be_streamed_or_in_base64() {
    let bundle = streamed(&export("-nomac -certpbe aes-256-cbc", PASSWORD));
    let opened = openssl(
        &format!("pkcs12 -nodes -nomacver -passin pass:{PASSWORD}"),
        &bundle,
    );
    assert_eq!(read(&opened), read(&pair()), "OpenSSL takes it too");
    for bundle in [bundle, export("", PASSWORD)] {
        needs(PASSWORD, &bundle, "binary");
        needs(PASSWORD, &openssl("base64 -A", &bundle), "base64");
        needs(PASSWORD, pem("PKCS12", &bundle).as_bytes(), "PEM");
    }
}

#[test]
fn an_unsuitable_pkcs12_bundle_is_refused_for_its_cause() {
    let cause = |options| read(&export(options, PASSWORD)).unwrap_err();
    assert_eq!(cause("-nokeys"), Error::CertificateOnly);
    for options in ["-legacy -keypbe PBE-SHA1-RC4-128", "-macalg md5"] {
        assert!(matches!(cause(options), Error::OtherBundle(_)), "{options}");
    }
    let bare = export("-nocerts", "");
    assert_eq!(private_key(&bare, None).unwrap().certificates(), Ok(vec![]));
    assert_eq!(
        import::certificates(&bare, None),
        Err(Error::Missing("certificate"))
    );
    assert_eq!(certificates(&bare), Err(Error::Pkcs12));

    let mut costly = export("-iter 65536 -keypbe NONE -certpbe NONE", "");
    let count = costly.len() - 3;
    costly[count] = 0x7f;
    let message = read(&costly).unwrap_err().to_string();
    assert!(message.contains("5,000,000 iterations"), "{message}");
}

#[test]
fn a_cut_or_changed_pkcs12_bundle_never_gives_other_contents() {
    let bundle = export("-noiter -nomaciter -keypbe NONE -certpbe NONE", "");
    let contents = |file: &[u8]| {
        let key = private_key(file, None).ok()?;
        Some((numbers(key.parts()), key.certificates()))
    };
    let expected = contents(&bundle).unwrap();
    for at in 0..bundle.len() {
        let mut changed = bundle.clone();
        changed[at] ^= 1;
        assert!(contents(&bundle[..at]).is_none(), "byte {at}");
        assert!(
            contents(&changed).is_none_or(|it| it == expected),
            "byte {at}"
        );
    }
}

#[test]
fn certificates_come_out_of_pkcs7_unchanged() {
    let both = [certificate(&ec_key("P-256")), fixture("bundles/p256.crt")];
    let mut expected = both.clone().map(|pem| openssl("x509 -outform DER", &pem));
    expected.sort();
    let bundle = "crl2pkcs7 -nocrl -certfile /dev/stdin";
    let der = openssl(&format!("{bundle} -outform DER"), &both.concat());
    let signed = "cms -sign -stream -outform DER -in Cargo.toml -certfile /dev/stdin \
                  -inkey tests/fixtures/p256.pem -signer tests/fixtures/bundles/p256.crt";
    let headers =
        b"Content-Type: application/pkcs7-mime\r\nContent-Transfer-Encoding: base64\r\n\r\n";
    for (case, file) in [
        ("PEM", openssl(bundle, &both.concat())),
        ("EST's base64", openssl("base64", &der)),
        (
            "with MIME headers",
            [&headers[..], &openssl("base64", &der)].concat(),
        ),
        ("labelled as by Windows", pem("CERTIFICATE", &der).into()),
        ("streamed", openssl(signed, &both[0])),
        (
            "with a padded length",
            [b"\x30\x84\0\0", &der[2..]].concat(),
        ),
        ("DER", der.clone()),
    ] {
        let mut found = certificates(&file).expect(case);
        found.sort();
        assert_eq!(found, expected, "{case}");
    }
    let two = openssl(signed, &both[0]).repeat(2);
    assert!(
        matches!(certificates(&two), Err(Error::Damaged(_))),
        "none is dropped in silence"
    );
}

#[test]
fn only_certificates_are_taken_from_a_file_and_each_once() {
    let (key, own) = (fixture("p256.pem"), fixture("bundles/p256.crt"));
    let other = certificate(&ec_key("P-256"));
    let request = openssl("req -new -subj /CN=test -key /dev/stdin", &key);
    let trusted = openssl("x509 -addtrust serverAuth", &other);
    let file = [&own[..], &key, &request, &trusted, &own, &key].concat();
    let expected = Ok([&own, &other]
        .map(|pem| openssl("x509 -outform DER", pem))
        .into());
    assert_eq!(import::certificates(&file, None), expected);
    assert_eq!(private_key(&file, None).unwrap().certificates(), expected);

    assert_eq!(
        import::certificates(&request, None),
        Err(Error::RequestOnly)
    );
    let enveloped = openssl(
        "cms -encrypt -outform PEM tests/fixtures/bundles/p256.crt",
        b"text",
    );
    assert_eq!(certificates(&enveloped), Err(Error::Enveloped));
}
