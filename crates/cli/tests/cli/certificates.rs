//! Certificates that are stored with a key.

use serde_json::json;

use crate::rig::{NEW_EC_KEY, Rig};

/// `ca NAME SUBJECT [ISSUER]` makes a CA, and `issue KEY FILE ISSUER [DAYS]` certifies a stored key.
const FUNCTIONS: &str = r#"
ca() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout $1.key -out $1 \
        -subj "$2" ${3:+-CA $3 -CAkey $3.key}
}
issue() {
    teasel key csr $1 | openssl x509 -req -CA $3 -CAkey $3.key -days ${4:-30} -out $2 \
        -extfile <(echo authorityKeyIdentifier=keyid)
}
"#;

/// The key `k` has the certificate `leaf`, from `issuer`, from `root`. `chain` has all three.
pub fn certified() -> Rig {
    let rig = Rig::new();
    rig.run(&format!(
        "{FUNCTIONS}
         ca root /CN=root; ca issuer /CN=issuer root
         teasel key create k --type p256; issue k leaf issuer; issue k expired issuer -1
         cat leaf issuer root >chain"
    ));
    rig
}

#[test]
fn a_chain_is_stored_in_order_however_it_was_saved() {
    let rig = certified();
    rig.run(&format!(
        "{NEW_EC_KEY} -out other.key; cat root issuer leaf >reversed"
    ));
    for form in [
        "cat chain",
        "cat reversed",
        "cat issuer leaf other.key root leaf issuer",
        "sed 's/$/\\r/' reversed | iconv -t UTF-16",
        "for one in root leaf issuer; do openssl x509 -in $one -outform DER; done",
        "openssl crl2pkcs7 -nocrl -certfile reversed",
        "openssl crl2pkcs7 -nocrl -certfile reversed -outform DER",
        "openssl crl2pkcs7 -nocrl -certfile reversed -outform DER | base64",
        "openssl pkcs12 -export -nokeys -in reversed -passout pass:sesame",
    ] {
        let said = rig.run(&format!(
            "{form} | WORD=sesame teasel cert put k - --password-env WORD 2>&1
             teasel cert get teasel:k | cmp - chain
             teasel cert delete k"
        ));
        let expected = "Stored 3 certificates with teasel:k ('CN=k', valid until 2";
        assert!(
            said.starts_with(expected) && said.lines().count() == 1,
            "{form}: {said}"
        );
    }
}

#[test]
fn a_renewal_replaces_the_chain_and_deleting_keeps_the_key() {
    let rig = certified();
    let stored = rig.json("teasel cert put k chain --json");
    assert_eq!(stored, json!({"name": "k", "certificates": 3}));
    assert_eq!(rig.json("teasel key list --json")[0]["certificates"], 3);
    assert!(rig.run("teasel key list | tr -s ' '").ends_with(" 3 -\n"));
    rig.run(&format!(
        "{FUNCTIONS}
         issue k renewed root; teasel cert put k renewed
         teasel cert get k --out got; cmp got renewed"
    ));
    assert_eq!(
        rig.json("teasel cert delete k --json"),
        json!({"deleted": "k"})
    );
    rig.fails("teasel cert get k", 3, "no certificate is stored");
    rig.fails("teasel cert delete k", 3, "no certificate is stored");
    rig.run("teasel key csr k");
}

#[test]
fn a_cross_signed_issuer_stays_and_strangers_are_named_and_left_out() {
    let rig = certified();
    let said = rig.run(&format!(
        "{FUNCTIONS}
         ca namesake /CN=issuer root; ca old /CN=old; ca stranger $'/CN=stranger\\e[2J'
         openssl x509 -in root -CA old -CAkey old.key -out crossed -clrext \
             -extfile <(echo basicConstraints=CA:true; echo subjectKeyIdentifier=hash)
         cat stranger old namesake root crossed issuer leaf | teasel cert put k - 2>&1
         teasel cert get k | cmp - <(cat leaf issuer root crossed old)"
    ));
    assert!(
        said.contains("warning: not in the key's chain, so not stored: 'CN=stranger"),
        "{said}"
    );
    assert!(
        said.ends_with(", 'CN=issuer'\n") && !said.contains('\x1b'),
        "{said}"
    );
}

#[test]
fn a_refusal_names_its_cause_and_keeps_what_is_stored() {
    let rig = certified();
    rig.run(&format!(
        "{FUNCTIONS}
         teasel cert put k chain; teasel key create mac --type hmac; teasel key csr k >request
         cp root 0; cp root.key 0.key
         for n in {{1..7}}; do ca $n /CN=$n $((n - 1)); done; issue k deep 7"
    ));
    for (input, words) in [
        (
            "cat issuer root",
            "no certificate is for this key; it holds 'CN=issuer', 'CN=root'",
        ),
        ("cat leaf expired", "2 certificates for this key"),
        ("cat request", "holds a request"),
        ("cat root.key", "holds no certificate"),
        ("head -c -200 chain", "cut short"),
        ("true", "is empty"),
        ("cat deep {0..7}", "has 9 certificates"),
    ] {
        rig.fails(&format!("{input} | teasel cert put k -"), 6, words);
    }
    rig.fails("teasel cert put mac chain", 6, "no public half");
    rig.fails("teasel cert put absent chain", 3, "absent");
    rig.run("teasel cert get k | cmp - chain");
}

#[test]
fn importing_a_key_stores_the_chain_in_its_file() {
    let rig = certified();
    rig.run(
        "cat issuer root >expected
         openssl pkcs12 -export -legacy -inkey issuer.key -in issuer -certfile root \
             -passout pass:sesame -out bundle
         cat root issuer.key issuer >text",
    );
    for file in ["bundle", "text"] {
        let key = rig.json(&format!(
            "teasel key import {file} {file} --password-file - --json <<<sesame
             teasel cert get {file} | cmp - expected"
        ));
        assert_eq!(key["certificates"], 2, "{file}");
    }
    rig.fails("teasel key import again bundle", 2, "--password-file");
    let said = rig.run("cat issuer.key root | teasel key import lone - 2>&1");
    assert!(
        said.contains("warning: the file's certificates were not stored"),
        "{said}"
    );
    rig.fails("teasel cert get lone", 3, "no certificate");
}

#[test]
fn a_key_and_certificate_for_pss_alone_are_an_rsa_key_s() {
    let verdict = Rig::new().run(
        "openssl req -x509 -newkey rsa-pss -pkeyopt rsa_keygen_bits:1024 -subj /CN=pss -nodes \
             -keyout key -out certificate
         teasel key import k key; teasel cert put k certificate
         teasel sign k --pss <key >signature
         openssl dgst -sha256 -verify <(teasel cert get k | openssl x509 -noout -pubkey) \
             -signature signature key",
    );
    assert_eq!(verdict, "Verified OK\n");
}
