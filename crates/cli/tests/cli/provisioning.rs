//! Wrapped keys. The `hpke` crate wraps them, and the TA's own HPKE opens them.

use serde_json::json;

use crate::attestation::{TRUST, certify, enrolled};
use crate::rig::{NEW_EC_KEY, Rig};

pub fn wrap(arguments: &str) -> String {
    format!("teasel wrap {arguments} --statement provisioning.pem {TRUST}")
}

#[test]
fn the_guide_ends_with_the_certificate_s_key_in_the_tee() {
    let rig = enrolled();
    rig.run("teasel key public web | cmp - <(openssl x509 -in web.crt -noout -pubkey)");
    let claims = rig.json(&format!(
        "teasel attest web --nonce 0011223344556677 | teasel verify - {TRUST} --origin provisioned --json"
    ));
    let sender = rig.run(
        "openssl pkey -pubin -in sender.pub -outform DER | tail -c 65 | od -An -tx1 | tr -d ' \n'",
    );
    assert_eq!(
        [&claims["uses"], &claims["sender"]],
        [&json!(["sign"]), &json!(sender)]
    );
}

#[test]
fn every_kind_of_key_arrives_with_its_rules() {
    let rig = enrolled();
    let deliver = |arguments: &str| {
        rig.json(&format!(
            "{} --sender sender.key | teasel provision - --json",
            wrap(arguments)
        ))
    };
    for algorithm in ["RSA", "ED25519", "X25519"] {
        rig.run(&format!("openssl genpkey -algorithm {algorithm} -out key"));
        let key = deliver(&format!("{algorithm} key --group $(id -g)"));
        assert_eq!(key["group"], rig.json("id -g"));
        rig.run(&format!(
            "teasel key public {algorithm} | cmp - <(openssl pkey -in key -pubout)"
        ));
    }
    rig.run("openssl rand -hex 16 >a; openssl rand -hex 16 >b");
    deliver("cloud a --type aes128 --encoding hex");
    deliver("field b --type aes128 --encoding hex --destination cloud");
    let relayed = rig.run(
        "teasel key import copy a --type aes128 --encoding hex
         echo reading | teasel encrypt field | teasel reencrypt field cloud | teasel decrypt copy",
    );
    assert_eq!(relayed, "reading\n");
}

#[test]
fn an_rsa_key_s_ways_of_decrypting_are_delivered_and_attested() {
    let rig = enrolled();
    rig.run("openssl genpkey -algorithm RSA -out key");
    for uses in ["decrypt", "decrypt-pkcs1", "sign,decrypt,decrypt-pkcs1"] {
        let name = uses.replace(',', ".");
        let wrapped = wrap(&format!("{name} key --uses {uses} --sender sender.key"));
        let key = rig.json(&format!("{wrapped} | teasel provision - --json"));
        let claims = rig.json(&format!(
            "teasel attest {name} --nonce 0011223344556677 | teasel verify - {TRUST} --json"
        ));
        let expected = json!(uses.split(',').collect::<Vec<_>>());
        assert_eq!([&key["uses"], &claims["uses"]], [&expected; 2]);
    }
}

#[test]
fn a_pending_receipt_counts_while_its_key_is_hidden() {
    let rig = enrolled();
    rig.run(&format!(
        "{}; teasel provision wrapped
         shard=$(grep -la hidden store/keys/7368*); mv $shard aside
         teasel pin sender.pub --spare spare.pub --yes
         mv aside $shard; teasel key delete hidden --yes",
        wrap("hidden root.key --sender sender.key --out wrapped")
    ));
    rig.fails("teasel provision wrapped", 7, "imported before");
}

#[test]
fn post_quantum_keys_are_delivered_and_attested() {
    let rig = enrolled();
    let starts = [
        (
            "mldsa44",
            "3034020100300B060960864801650304031104228020",
            32,
        ),
        (
            "mlkem1024",
            "3054020100300B060960864801650304040304428040",
            64,
        ),
    ];
    for (key_type, pkcs8, len) in starts {
        let claims = rig.json(&format!(
            "(echo {pkcs8} | basenc -d --base16; openssl rand {len}) >seed; teasel key import copy seed
             {} | teasel provision -
             teasel attest {key_type} --nonce 0011223344556677 | teasel verify - {TRUST} --json",
            wrap(&format!("{key_type} seed --sender sender.key"))
        ));
        let public = rig.run("teasel key public copy; teasel key delete copy --yes");
        assert_eq!(
            [&claims["type"], &claims["origin"], &claims["public_key"]],
            [key_type, "provisioned", &public]
        );
    }
}

/// The store is one of the first release, whose device is enrolled and pinned already.
#[test]
fn an_enrolled_device_gains_an_ml_kem_key_and_keeps_it() {
    let rig = Rig::as_root();
    let attest = "teasel attest --provisioning-key --nonce 0011223344556677";
    rig.run(&format!(
        "cp -r $FIXTURES/store store; {NEW_EC_KEY} -out root.key
         openssl req -new -x509 -key root.key -subj /CN=root -out root.pem
         teasel enrol | openssl x509 -req -copy_extensions copy -CA root.pem -CAkey root.key >device.pem"
    ));
    let claims = rig.json(&format!("{attest} | teasel verify - {TRUST} --json"));
    assert_eq!(claims["post_quantum"], true);
    let kem_key = format!("{attest} | openssl asn1parse | grep -o '048204A0.*'");
    let first = rig.run(&kem_key);
    rig.run("teasel provision $FIXTURES/v1.wrapped; teasel reset --yes");
    assert_eq!(rig.run(&kem_key), first);
}

#[test]
fn a_changed_misdirected_or_replayed_key_is_refused() {
    let rig = enrolled();
    rig.run(&wrap("k root.key --sender sender.key --out wrapped"));
    for at in [20, 100, rig.read("wrapped").len() - 1] {
        rig.flip("wrapped", at, "changed");
        rig.fails("teasel provision changed", 7, "changed: ");
    }
    let elsewhere = "export TEASEL_SOFT_STORE=$PWD/other; teasel enrol >other.csr";
    rig.fails(
        &format!("{elsewhere}; teasel provision wrapped"),
        7,
        "authentication failed",
    );
    rig.fails(
        "teasel provision root.key",
        6,
        "not a file that teasel wrap wrote",
    );
    rig.run("teasel provision wrapped; teasel key delete k --yes");
    rig.fails("teasel provision wrapped", 7, "imported before");
}

#[test]
fn wrap_needs_a_verified_provisioning_key_and_the_pinned_sender() {
    let rig = enrolled();
    let good = wrap("k root.key --sender sender.key");
    rig.fails(&good.replace("6677", "6678"), 7, "another nonce");
    rig.fails(&good.replace("--allow-software", ""), 7, "protects nothing");
    rig.fails(
        &good.replace("provisioning.pem", "statement.pem"),
        6,
        "not the device's provisioning key",
    );
    rig.fails(&format!("{good} --uses decrypt"), 2, "must fit");
    rig.fails(&wrap("k root.key"), 7, "pinned");
    rig.fails(&wrap("k root.key --destination cloud"), 2, "needs a sender");
    rig.fails(&wrap("k root.key --sender root.key"), 7, "pinned");
}

#[test]
fn pinning_happens_once_and_shuts_out_other_senders() {
    let rig = enrolled();
    rig.run(&format!(
        "rm -r store; teasel enrol >device.csr
         openssl x509 -req -in device.csr -CA root.pem -CAkey root.key -set_serial 2 \
             -extfile attestation.cnf -extensions device -out device.pem
         teasel attest --provisioning-key --nonce 0011223344556677 >provisioning.pem
         {} | teasel provision -
         {} --out late
         {NEW_EC_KEY} | openssl pkey -pubout -out second.pub",
        wrap("early root.key"),
        wrap("late root.key"),
    ));
    rig.fails("teasel pin sender.pub", 2, "--yes");
    rig.fails("teasel pin sender.key --yes", 6, "no public key");
    rig.run("teasel pin sender.pub --yes");
    rig.fails("teasel pin second.pub --yes", 4, "already pinned");
    rig.fails("teasel provision late", 7, "pinned");
}

#[test]
fn destroying_the_ledger_does_not_unpin_the_device() {
    let rig = enrolled();
    rig.run(&wrap("k root.key --sender sender.key --out wrapped"));
    // The objects `catalog` and `single-1`.
    rig.run("teasel provision wrapped; teasel key delete k --yes; rm store/keys/{636174616c6f67,73696e676c652d31}");
    rig.fails("teasel provision wrapped", 9, "damaged");
}

/// The statement here is of version 1, as the first release made it, but about this device's key.
#[test]
fn an_older_device_is_sent_the_format_that_it_reads() {
    let rig = enrolled();
    let arc = "1.2.840.113556.1.8000.2554.32421.57603.54441.18113.35698.15744666.6036326";
    // The version, nonce, role, name, id, origin, uses, release, software, sender and measurement.
    let claims = "3028:020101:04080011223344556677:020101:0c00:0400:020100:020108:0c05302e312e30:010100:0400:0400";
    let claims = claims.replace(':', "");
    rig.run(&format!(
        "{NEW_EC_KEY} -out device.key; openssl req -new -key device.key -subj /CN=old -out device.csr; {}
         openssl x509 -in provisioning.pem -noout -pubkey >provisioning.pub
         openssl x509 -req -in device.csr -force_pubkey provisioning.pub -CA device.pem -CAkey device.key \
             -extfile <(echo 'extendedKeyUsage = {arc}.1'; echo '{arc}.2 = DER:{claims}') -out provisioning.pem
         {}",
        certify("device", "root", "device", ""),
        wrap("k root.key --sender sender.key --out wrapped"),
    ));
    assert!(rig.read("wrapped").starts_with(b"TEASELWK\x01"));
    rig.run("teasel provision wrapped; teasel key public k | cmp - <(openssl pkey -in root.key -pubout)");
    for more in ["--permanent", "--secret s=apn.txt"] {
        rig.fails(&wrap(&format!("k root.key {more}")), 6, "older release");
    }
}

/// The fixtures are version 1, which every release must accept.
#[test]
fn a_key_wrapped_by_the_first_release_still_arrives() {
    let rig = Rig::as_root();
    let key = rig.json("cp -r $FIXTURES/store .; teasel provision $FIXTURES/v1.wrapped --json");
    assert_eq!(
        [&key["name"], &key["uses"]],
        [&json!("web"), &json!(["sign"])]
    );
    rig.run("teasel key public web | cmp - $FIXTURES/web.pub");
}
