//! Statements, and the chains above them.

use serde_json::json;

use crate::reset::AS_USER;
use crate::rig::{NEW_EC_KEY, Rig};

pub const TRUST: &str =
    "--root root.pem --device device.pem --nonce 0011223344556677 --allow-software";

/// Lets the guides, which are for real devices, take the software backend's statements.
pub const ALLOW_SOFTWARE: &str = r#"teasel() {
    case $1 in verify | wrap) set -- "$@" --allow-software ;; esac
    command teasel "$@"
}"#;

/// A device that has been through the manual's guide, less the step that needs the engine.
pub fn enrolled() -> Rig {
    let rig = Rig::as_root();
    let said = rig.follow("docs/fleet.md", ALLOW_SOFTWARE);
    assert!(
        said.contains("is genuine") && said.contains("statement.pem: OK"),
        "{said}"
    );
    rig.run(
        "teasel attest identity --nonce 0011223344556677 >statement.pem
         teasel attest --provisioning-key --nonce 0011223344556677 >provisioning.pem",
    );
    rig
}

pub fn verify(statement: &str) -> String {
    format!("teasel verify {statement} {TRUST}")
}

/// Signs `request` with `issuer`.key, under a section of the guide's profile as sed changes it.
pub fn certify(request: &str, issuer: &str, section: &str, edit: &str) -> String {
    format!(
        "openssl x509 -req -in {request}.csr -CA {issuer}.pem -CAkey {issuer}.key -set_serial 1 \
             -extfile <(sed '{edit}' attestation.cnf) -extensions {section} -out {request}.pem"
    )
}

#[test]
fn a_statement_tells_the_key_s_story_with_no_tee() {
    let rig = enrolled();
    let claims = rig.json(&format!(
        "TEASEL_LIBRARY=$PWD/absent.so {} --json",
        verify("statement.pem")
    ));
    let subject = rig.run("openssl x509 -in device.pem -noout -subject");
    let id = subject.split_whitespace().last().unwrap();
    let expected = json!({
        "device": id, "device_subject": format!("CN=Teasel device {id}"), "role": "stored", "name": "identity",
        "id": rig.json("teasel key list --json")[0]["id"], "type": "p256", "origin": "generated",
        "uses": ["sign", "derive"], "release": env!("CARGO_PKG_VERSION"), "software": true,
        "sender": null, "spare": null, "post_quantum": null, "measurement": null, "public_key": rig.run("teasel key public identity"),
        "development": null, "device_closed": null, "secure_ram": null, "rollback_protected": null,
    });
    assert_eq!(claims, expected);

    rig.run(
        "teasel key import old sender.key; teasel attest old --nonce 0011223344556677 >old.pem",
    );
    rig.fails(
        &verify("old.pem --origin generated"),
        7,
        "was imported, not generated",
    );
    rig.fails(&verify("old.pem --request identity.csr"), 7, "another key");
}

#[test]
fn statements_pass_strict_checks_under_the_key_identifier_that_the_request_asks_for() {
    let rig = enrolled();
    rig.run(
        "openssl x509 -req -in device.csr -CA root.pem -CAkey root.key -set_serial 1 \
             -copy_extensions copyall -extfile <(echo authorityKeyIdentifier = keyid) -out asked.pem
         for device in device.pem asked.pem; do
             openssl verify -x509_strict -CAfile root.pem -untrusted $device statement.pem
             openssl verify -x509_strict -CAfile root.pem -untrusted $device provisioning.pem
         done",
    );
    let certified = rig.run("openssl x509 -in device.pem -noout -ext subjectKeyIdentifier");
    let identifier = certified.split_whitespace().last().unwrap();
    let request = rig.run("openssl req -in device.csr -noout -text");
    assert!(request.contains(identifier), "{request}");
}

const OPENSSL_VERIFIES: &str = "teasel attest identity --nonce 0011223344556677 >statement.pem
    openssl verify -x509_strict -CAfile root.pem -untrusted device.pem statement.pem >&2";

#[test]
fn a_subject_of_the_maker_s_choice_stays_in_requests_and_statements() {
    let rig = enrolled();
    let subject = "/O=Acme Ü/CN=gateway/serialNumber=4711";
    rig.fails(
        &format!("{AS_USER} teasel enrol --subject '{subject}'"),
        5,
        "needs root",
    );
    let shown = rig.run(&format!(
        "teasel enrol --subject '{subject}' >first.csr; {AS_USER} teasel enrol >device.csr
         {}; {OPENSSL_VERIFIES}
         for it in first device; do openssl req -in $it.csr -verify -noout -subject -nameopt utf8; done",
        certify("device", "root", "device", "")
    ));
    assert_eq!(
        shown
            .matches("O=Acme Ü, CN=gateway, serialNumber=4711")
            .count(),
        2,
        "{shown}"
    );
    rig.run(&verify("statement.pem"));

    let units = |count| format!("teasel enrol --subject $(printf '/OU=%060d' $(seq {count}))");
    rig.run(&format!(
        "{} | openssl req -verify -noout; teasel attest identity --nonce 0011223344556677",
        units(7)
    ));
    rig.fails(&units(8), 6, "512 bytes");
    rig.fails("teasel enrol --subject /C=Germany", 2, "at most 2");
}

#[test]
fn the_ca_may_change_the_subject() {
    let rig = enrolled();
    let before = rig.json(&verify("statement.pem --json"));
    rig.run(&format!(
        "{} -subj /O=Acme/CN=gw1/serialNumber=42",
        certify("device", "root", "device", "")
    ));
    let claims = rig.json(&verify("statement.pem --json"));
    assert_eq!(claims["device"], before["device"]);
    assert!(
        claims["device_subject"]
            .as_str()
            .unwrap()
            .ends_with("=42,CN=gw1,O=Acme"),
        "{claims}"
    );
    rig.run(&crate::provisioning::wrap("k root.key --sender sender.key"));

    rig.fails(OPENSSL_VERIFIES, 2, "issuer");
    rig.fails(
        "teasel enrol --subject-of root.pem",
        6,
        "no certificate for this device",
    );
    rig.run(&format!(
        "teasel enrol --subject-of device.pem; {OPENSSL_VERIFIES}"
    ));
}

#[test]
fn a_statement_is_no_tls_certificate() {
    let rig = enrolled();
    for purpose in ["sslserver", "sslclient"] {
        let script = format!(
            "openssl verify -purpose {purpose} -CAfile root.pem -untrusted device.pem statement.pem >&2"
        );
        rig.fails(&script, 2, "certificate purpose");
    }
}

#[test]
fn another_nonce_backend_device_or_root_is_refused() {
    let (rig, other) = (enrolled(), enrolled());
    let command = verify("statement.pem");
    rig.fails(&command.replace("6677", "6678"), 7, "another nonce");
    rig.fails(
        &command.replace("--allow-software", ""),
        7,
        "protects nothing",
    );
    rig.fails("teasel attest identity --nonce 0011", 2, "8 to 64 bytes");

    rig.write("foreign.pem", other.read("statement.pem"));
    rig.fails(&verify("foreign.pem"), 7, "another issuer");
    rig.write("root.pem", other.read("root.pem"));
    rig.fails(
        &command,
        7,
        "device certificate was changed, or was not signed",
    );
}

#[test]
fn a_changed_statement_is_refused() {
    let rig = enrolled();
    rig.run(&format!(
        "openssl x509 -in statement.pem -outform DER -out der; {}",
        verify("der")
    ));
    let der = rig.read("der");
    let name = der.windows(8).rposition(|bytes| bytes == b"identity");
    for at in [name.unwrap(), der.len() - 1] {
        rig.flip("der", at, "changed");
        rig.fails(&verify("changed"), 7, "statement was changed");
    }
}

#[test]
fn a_chain_outside_the_profile_is_refused() {
    let rig = enrolled();
    for (edit, words) in [
        ("s/, pathlen:0//", "path length of 0"),
        ("s/CA:true, pathlen:0/CA:false/", "must be an authority"),
        ("/^extendedKeyUsage/d", "only extended key usage"),
        ("s/, $purpose/&, serverAuth/", "only extended key usage"),
        ("s/keyCertSign/digitalSignature/", "keyCertSign"),
        ("$a 1.2.3.4 = critical, ASN1:NULL", "critical extension"),
    ] {
        rig.run(&certify("device", "root", "device", edit));
        rig.fails(&verify("statement.pem"), 7, words);
    }
    rig.run(&format!(
        "{} -sha1",
        certify("device", "root", "device", "")
    ));
    rig.fails(&verify("statement.pem"), 7, "SHA-2");
}

#[test]
fn authorities_may_use_other_algorithms_and_intermediates() {
    let rig = enrolled();
    let new_root = |key: &str, edit: &str| {
        rig.run(&format!(
            "openssl req -x509 -nodes -newkey {key} -config <(sed '{edit}' attestation.cnf) \
                 -extensions root -subj /CN=root -keyout root.key -out root.pem"
        ))
    };
    for (key, digest) in [
        ("rsa:2048", "-sha512"),
        ("ed25519", ""),
        ("ec -pkeyopt ec_paramgen_curve:P-384", "-sha384"),
        ("ec -pkeyopt ec_paramgen_curve:P-521", "-sha256"),
    ] {
        new_root(key, "");
        rig.run(&format!(
            "{} {digest}",
            certify("device", "root", "device", "")
        ));
        rig.run(&verify("statement.pem"));
    }

    let through_a_factory = [
        &format!("{NEW_EC_KEY} -out factory.key"),
        "openssl req -new -key factory.key -subj /CN=factory -out factory.csr",
        &certify("factory", "root", "root", ""),
        &certify("device", "factory", "device", ""),
        "cat factory.pem root.pem >>device.pem",
        &verify("statement.pem"),
    ]
    .join("\n");
    rig.fails(&through_a_factory, 7, "path length too short");
    new_root(
        "ed25519",
        "s/pathlen:1/pathlen:2/; s/, $purpose/, serverAuth/",
    );
    rig.fails(&through_a_factory, 7, "leaves out attestation");
    new_root("ed25519", "s/pathlen:1/pathlen:2/");
    rig.run(&through_a_factory);
}
