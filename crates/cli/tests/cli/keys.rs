//! Creating, listing, describing and deleting keys.

use serde_json::json;

use crate::rig::Rig;

#[test]
fn created_keys_are_listed_with_their_rules() {
    let rig = Rig::new();
    assert_eq!(rig.json("teasel key list --json"), json!([]));
    let created = rig.json("teasel key create b --type P256 --group $(id -gn) --uses sign --json");
    let id = |option: &str| rig.json(&format!("id {option}"));
    let expected = json!({
        "name": "b", "id": created["id"], "type": "p256", "origin": "generated",
        "owner": id("-u"), "group": id("-g"), "uses": ["sign"],
        "permanent": false, "certificates": 0, "label": null, "object_id": null, "owner_ta": null,
    });
    assert_eq!(created, expected);
    assert_eq!(rig.run("teasel key create a --type aes128"), "");
    assert_eq!(rig.json("teasel key list --json")[1], expected);

    let table = rig.run("teasel key list | tr -s ' '");
    let [user, group] = ["-un", "-gn"].map(|option| rig.run(&format!("printf %s $(id {option})")));
    let rows = [
        "NAME TYPE ORIGIN OWNER GROUP USES CERTS LABEL".into(),
        format!("a aes128 generated {user} - encrypt,decrypt,reencrypt 0 -"),
        format!("b p256 generated {user} {group} sign 0 -"),
    ];
    assert_eq!(table.lines().collect::<Vec<_>>(), rows);
}

#[test]
fn keys_that_the_caam_generated_name_the_firmware_that_they_need() {
    let rig = Rig::new();
    let uses = [
        "key csr ec",
        "key csr rsa",
        "enrol",
        "attest ed --nonce 0011223344556677",
    ];
    rig.run(&format!(
        "export TEASEL_SOFT_FIRMWARE=caam
         teasel key create ec --type p384; teasel key create rsa --type rsa2048
         teasel key create ed --type ed25519; teasel {}",
        uses.join("; teasel ")
    ));
    for command in uses {
        rig.fails(
            &format!("teasel {command}"),
            1,
            "firmware built with --crypto caam",
        );
    }
    rig.run("teasel key csr ed; teasel key public ec; teasel key delete rsa --yes");
}

#[test]
fn openssl_accepts_each_type_s_public_key_and_request() {
    let rig = Rig::new();
    for (key_type, mark) in [
        ("rsa2048", "2048 bit"),
        ("p256", "P-256"),
        ("p384", "P-384"),
        ("p521", "P-521"),
        ("ed25519", "ED25519"),
    ] {
        let said = rig.run(&format!(
            "teasel key create {key_type} --type {key_type}
             teasel key public teasel:{key_type} >public
             teasel key csr {key_type} >request
             openssl req -in request -noout -pubkey | cmp - public
             openssl req -in request -noout -verify -subject -nameopt compat 2>&1
             openssl pkey -pubin -in public -noout -text"
        ));
        for words in ["verify OK", &format!("CN={key_type}"), mark] {
            assert!(said.contains(words), "{said}");
        }
    }
}

#[test]
fn the_ssh_form_of_a_public_key_is_the_one_that_python_writes() {
    let rig = Rig::new();
    rig.write(
        "convert.py",
        "import sys
from cryptography.hazmat.primitives import serialization as s
key = s.load_pem_public_key(sys.stdin.buffer.read())
print(key.public_bytes(s.Encoding.OpenSSH, s.PublicFormat.OpenSSH).decode(), end='')",
    );
    for name in ["rsa2048", "p256", "p384", "p521", "ed25519"] {
        let expected = rig.run(&format!(
            "teasel key create {name} --type {name}
             teasel key public {name} | /usr/bin/python3 convert.py"
        ));
        let line = format!("{expected} teasel:{name}");
        let command = format!("teasel key public {name} --format ssh");
        assert_eq!(rig.run(&command), format!("{line}\n"));
        assert_eq!(rig.json(&format!("{command} --json")), json!({"ssh": line}));
    }
    rig.run("teasel key create x --type x25519");
    rig.fails("teasel key public x --format ssh", 6, "type x25519");
}

#[test]
fn a_request_has_its_subject_and_alternative_names() {
    let rig = Rig::new();
    rig.run("teasel key create k --type p256");
    for subject in [
        r"/C=DE/O=Müller, Söhne/CN=a\/b",
        r"C = DE, o=Müller\, Söhne, CN=a/b",
    ] {
        let said = rig.run(&format!(
            "teasel key csr k --subject '{subject}' --san DNS:gw.example,ip:192.0.2.7 \
                 --san IP:2001:db8::1,email:a@gw.example,URI:urn:gw:1 |
             openssl req -noout -text -nameopt utf8,sep_semi_plus_space"
        ));
        assert!(
            said.contains("Subject: C=DE; O=Müller, Söhne; CN=a/b\n"),
            "{said}"
        );
        let names = "DNS:gw.example, IP Address:192.0.2.7, IP Address:2001:DB8:0:0:0:0:0:1, \
                     email:a@gw.example, URI:urn:gw:1";
        assert!(said.contains(names), "{said}");
    }
    for (options, words) in [
        ("--subject gateway", "not NAME=VALUE"),
        ("--subject CN=a/O=b", "not NAME=VALUE"),
        ("--subject /C=Germany", "at most 2"),
        ("--subject /colour=red", "none of CN"),
        ("--subject /", "empty"),
        ("--san gw.example", "expected DNS:"),
        ("--san IP:gw.example", "IP address"),
        ("--san DNS:bücher.example", "xn--"),
    ] {
        rig.fails(&format!("teasel key csr k {options}"), 2, words);
    }
}

#[test]
fn a_request_has_its_usages_and_challenge_password() {
    let rig = Rig::new();
    rig.run("teasel key create k --type p256");
    let said = rig.run(
        "teasel key csr k --key-usage keyagreement,digitalSignature --san DNS:gw.example \
             --extended-key-usage clientAuth,1.3.6.1.4.1.99999.1 --extended-key-usage serverAuth \
             --challenge-password-file - <<<$'4F2A 91\\r' --out request 2>&1
         stat -c 'mode %a' request
         openssl req -in request -noout -verify -text 2>&1 | tr -s ' \\n' ' '
         openssl asn1parse -in request | tr -s ' '
         WORD=sé_same teasel key csr k --challenge-password-env WORD | openssl asn1parse | tr -s ' '",
    );
    assert!(said.starts_with("mode 600\n"), "{said}");
    for words in [
        "verify OK",
        "challengePassword :4F2A 91 ",
        "PRINTABLESTRING :4F2A 91\n",
        "UTF8STRING :sé_same\n",
        "DNS:gw.example",
        "Key Usage: critical Digital Signature, Key Agreement ",
        "Usage: TLS Web Client Authentication, 1.3.6.1.4.1.99999.1, TLS Web Server Authentication",
    ] {
        assert!(said.contains(words), "{words}: {said}");
    }
    let said = rig.run("teasel key csr k --key-usage keyEncipherment 2>&1");
    assert!(said.contains("needs the use decrypt"), "{said}");
    let said = rig.run("teasel key csr k --challenge-password-file - <<<'word ' 2>&1");
    assert!(said.contains("ends with white space"), "{said}");
    for (options, status, words) in [
        ("--key-usage sign", 2, "one of digitalSignature"),
        ("--extended-key-usage web", 2, "dotted identifier"),
        ("--challenge-password word", 2, "unexpected argument"),
        ("--ask-challenge-password", 2, "--challenge-password-file"),
        ("--challenge-password-env UNSET", 2, "not set"),
        ("--challenge-password-file /dev/null", 6, "1 to 255"),
    ] {
        rig.fails(&format!("teasel key csr k {options}"), status, words);
    }
}

#[test]
fn a_key_has_one_file_whatever_format_is_asked_for() {
    let rig = Rig::new();
    let text = rig.run(
        "teasel key create k --type x25519
         teasel key reference k --out file
         teasel key reference k --format engine | cmp - file
         teasel key reference k --format provider | cmp - file
         teasel key create mac --type hmac
         openssl asn1parse -in file -strparse 12",
    );
    assert!(
        text.contains(":Teasel key") && text.contains(":X25519"),
        "{text}"
    );
    rig.fails("teasel key reference k --format der", 2, "der");
    rig.fails("teasel key reference mac", 6, "no public half");
    rig.fails("teasel key import again file", 6, "holds no secret");
}

#[test]
fn each_refusal_has_its_status_and_cause() {
    let rig = Rig::new();
    rig.run(
        "teasel key create k --type p256 --uses derive
         teasel key create x --type x25519
         teasel key create mac --type hmac
         teasel key public k >before",
    );
    rig.fails("teasel key create k --type ed25519", 4, "already in use");
    rig.fails(
        "teasel key create n --type ed25519 --uses decrypt",
        2,
        "must fit",
    );
    rig.fails(
        "teasel key create n --type p256 --owner no-such-user",
        2,
        "no such user",
    );
    rig.fails("teasel key create n --type dsa", 2, "rsa2048");
    rig.fails("teasel key public absent", 3, "absent");
    rig.fails("teasel key public mac", 6, "no public half");
    rig.fails("teasel key csr x", 6, "cannot sign");
    rig.fails("teasel key csr k", 5, "uses");
    rig.fails(
        "TEASEL_LIBRARY=$PWD/absent.so teasel key list",
        8,
        "absent.so",
    );
    rig.run("teasel key public k | cmp - before");
}

#[test]
fn deleting_without_a_terminal_needs_yes() {
    let rig = Rig::new();
    rig.run("teasel key create k --type p256");
    rig.fails("teasel key delete k <<<y", 2, "--yes");
    assert_eq!(
        rig.json("teasel key delete k --yes --json"),
        json!({"deleted": "k"})
    );
    rig.fails("teasel key delete k --yes", 3, "nothing is stored");
    rig.fails("teasel key delete k", 3, "nothing is stored");
}
