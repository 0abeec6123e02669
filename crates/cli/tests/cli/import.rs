//! Importing. The many forms of a file are tested in `teasel-keyfile`.

use crate::rig::{NEW_EC_KEY, Rig};

#[test]
fn an_imported_key_is_the_one_in_the_file() {
    let rig = Rig::new();
    for (name, generate) in [
        ("rsa2048", "openssl genrsa 2048"),
        ("rsa1024", "openssl genrsa -primes 3 1024"),
        ("p521", "openssl ecparam -name secp521r1 -genkey"),
        ("ed25519", "openssl genpkey -algorithm ED25519"),
        ("x25519", "openssl genpkey -algorithm X25519"),
    ] {
        let key = rig.json(&format!(
            "{generate} | tee key | teasel key import {name} - --json"
        ));
        assert_eq!([&key["type"], &key["origin"]], [name, "imported"]);
        rig.run(&format!(
            "teasel key public {name} | cmp - <(openssl pkey -in key -pubout)"
        ));
        if name != "x25519" {
            let verdict = rig.run(&format!(
                "teasel key csr {name} | openssl req -noout -verify 2>&1"
            ));
            assert!(verdict.contains("verify OK"), "{name}: {verdict}");
        }
    }
}

#[test]
fn an_openssh_key_signs_as_its_twin_in_pkcs8_does() {
    Rig::new().run(
        "keys=$FIXTURES/../../../keyfile/tests/fixtures; echo secret >word
         teasel key import k $keys/openssh/rsa2048-aes256-ctr --password-file word
         teasel sign k <word | cmp - <(openssl dgst -sha256 -sign $keys/rsa2048.pem word)",
    );
}

#[test]
fn a_password_comes_from_a_file_or_the_environment() {
    let rig = Rig::new();
    rig.run(&format!(
        "{NEW_EC_KEY} -aes256 -pass 'pass:sé same' -out key"
    ));
    let utf16 = "\u{feff}sé same\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    rig.write("windows", utf16.collect::<Vec<_>>());
    rig.write("notepad", "\u{feff}sé same\r\nsecond line");
    rig.run(
        "teasel key import a key --password-file windows
         teasel key import b key --password-file notepad
         printf 'sé same' | teasel key import c key --password-file -
         WORD='sé same' teasel key import d key --password-env WORD",
    );
    rig.fails(
        "teasel key import e key --password-file - <<<'sé same '",
        6,
        "white space",
    );
    rig.fails(
        "teasel key import e key --password-file /dev/null",
        6,
        "is empty",
    );
    rig.fails("teasel key import e key", 2, "--password-file");
    rig.fails("teasel key import e key --password-env UNSET", 2, "not set");
    rig.fails(
        "WORD=x teasel key import e key --password-env WORD",
        6,
        "password is wrong",
    );
    rig.fails(
        "teasel key import e key --password x",
        2,
        "unexpected argument",
    );
}

#[test]
fn a_refusal_names_the_file_and_the_cause() {
    let rig = Rig::new();
    rig.run(&format!(
        "{NEW_EC_KEY} -out key; openssl pkey -in key -pubout -out public
         printf '\\377%.0s' {{1..32}} >raw; openssl rand -hex 32 >text"
    ));
    rig.fails(
        "teasel key import k public",
        6,
        "public: the file holds only a public key",
    );
    rig.fails("teasel key import k key --type p384", 6, "p256, not p384");
    rig.fails("teasel key import k absent", 6, "cannot read absent");
    rig.fails("teasel key import k .", 6, "directory");
    rig.fails("teasel key import k /dev/zero", 6, "too large");
    rig.fails("teasel key import k raw", 6, "needs --type");
    rig.fails("teasel key import k raw --type aes128", 6, "32 bytes");
    rig.fails("teasel key import k text --type hmac", 6, "--encoding hex");
    assert_eq!(rig.run("teasel key list"), "");
}
