//! Wrapped files with several keys, with secrets and with certificates.

use gp_transport::limits;
use serde_json::{Value, json};

use crate::attestation::enrolled;
use crate::provisioning::wrap;
use crate::reset::AS_USER;
use crate::rig::{NEW_EC_KEY, Rig};

/// The arguments that wrap the [`site_files`].
pub const SITE: &str =
    "one one.key --key two=two.key --cert two=two.crt --secret pin=pin --secret licence=licence";

pub fn site_files(rig: &Rig) {
    rig.run(&format!(
        "{NEW_EC_KEY} -out one.key; openssl genpkey -algorithm ED25519 -out two.key
         openssl req -x509 -key two.key -subj /CN=two -out two.crt
         printf 'internet\\r\\n' >pin; head -c 65536 /dev/urandom >licence"
    ));
}

fn signed(arguments: &str) -> String {
    wrap(&format!("{arguments} --sender sender.key"))
}

fn deliver(arguments: &str) -> String {
    format!("{} | teasel provision -", signed(arguments))
}

fn names(list: &Value) -> Vec<&Value> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| &it["name"])
        .collect()
}

#[test]
fn keys_secrets_and_certificates_arrive_in_one_file_and_only_once() {
    let rig = enrolled();
    site_files(&rig);
    rig.run(&signed(&format!(
        "{SITE} --owner 1000 --group 7 --out wrapped"
    )));
    let said = rig.json("teasel provision wrapped --json");
    assert_eq!(
        (&said["name"], names(&said["keys"])),
        (&json!("one"), vec![&json!("one"), &json!("two")])
    );
    assert_eq!(
        said["chains"],
        json!([{ "name": "two", "certificates": 1 }])
    );
    let secret = |name, size| json!({ "name": name, "size": size, "owner": 1000, "group": 7, "owner_ta": null });
    assert_eq!(
        said["secrets"],
        json!([secret("pin", 10), secret("licence", 65536)])
    );
    rig.run(&format!(
        "for key in one two; do {AS_USER} teasel key public $key | cmp - <(openssl pkey -in $key.key -pubout); done
         for secret in pin licence; do {AS_USER} teasel secret get $secret | cmp - $secret; done
         teasel cert get two | cmp - two.crt
         teasel secret delete pin; teasel key delete one --yes"
    ));
    rig.fails("teasel provision wrapped", 7, "imported before");
    rig.fails("teasel secret get pin", 3, "nothing is stored");

    rig.run(&format!(
        "{}; teasel provision alone; teasel secret delete pin",
        signed("--secret pin=pin --out alone")
    ));
    rig.fails("teasel provision alone", 7, "imported before");
}

#[test]
fn a_stored_key_gets_its_chain_whatever_the_order() {
    let rig = enrolled();
    rig.run(&format!(
        "openssl x509 -req -in identity.csr -CA root.pem -CAkey root.key -out leaf.crt
         cat root.pem leaf.crt >chain; {}
         teasel cert get identity | cmp - <(cat leaf.crt root.pem)",
        deliver("--cert identity=chain")
    ));
    rig.fails(&deliver("--cert identity=web.crt"), 6, "for another key");
    rig.fails(&deliver("--cert absent=web.crt"), 3, "nothing is stored");
}

#[test]
fn a_file_is_refused_whole_and_can_be_tried_again() {
    let rig = enrolled();
    site_files(&rig);
    rig.run(&signed(&format!("{SITE} --out wrapped")));
    for (obstacle, removal) in [
        (
            "teasel key create two --type p256",
            "teasel key delete two --yes",
        ),
        (
            "echo old | teasel secret put licence",
            "teasel secret delete licence",
        ),
    ] {
        let listing = "teasel key list; teasel secret list";
        let before = rig.run(&format!("{obstacle}; {listing}"));
        rig.fails("teasel provision wrapped", 4, "already in use");
        assert_eq!(rig.run(&format!("{listing}; {removal}")), before);
    }
    rig.run("teasel provision wrapped");
}

#[test]
fn chains_that_fit_only_one_by_one_are_refused_together() {
    let rig = enrolled();
    let fitting = limits::CERTIFICATE_BYTES_PER_OWNER / 30_500;
    rig.run(&format!(
        "{NEW_EC_KEY} -out k.key; printf value >value
         openssl req -x509 -key k.key -subj /CN=k -addext nsComment=$(printf %030000d 0) -out k.crt
         for n in $(seq 2 {fitting}); do teasel key import k$n k.key --owner 1000; teasel cert put k$n k.crt; done"
    ));
    let one = "--secret s=value --owner 1000 --key a=k.key --cert a=k.crt";
    let listing = "teasel key list; teasel secret list";
    let before = rig.run(listing);
    rig.fails(
        &deliver(&format!("{one} --key b=k.key --cert b=k.crt")),
        9,
        "limit on stored",
    );
    assert_eq!(rig.run(listing), before);
    rig.run(&deliver(one));
}

#[test]
fn a_secret_replaces_another_only_when_the_sender_says_so() {
    let rig = enrolled();
    rig.run("printf old | teasel secret put s; printf new >new");
    rig.fails(&deliver("--secret s=new"), 4, "--replace");
    let replaced = format!(
        "{}; teasel secret get s",
        deliver("--secret s=new --replace")
    );
    assert_eq!(rig.run(&replaced), "new");
}

#[test]
fn a_user_takes_delivery_only_of_what_is_to_be_that_user_s() {
    let rig = enrolled();
    rig.run("printf root | teasel secret put taken; printf value >value");
    let as_user = |arguments: &str| format!("{} | {AS_USER} teasel provision -", signed(arguments));
    for arguments in [
        "--secret s=value",
        "--secret taken=value --owner 1000 --replace",
        "--cert web=web.crt",
        "k root.key --owner 1000 --permanent",
    ] {
        rig.fails(&as_user(arguments), 5, "permission denied");
    }
    rig.run(&as_user("--secret s=value --owner 1000"));
    assert_eq!(
        rig.run("teasel secret get taken; teasel secret get s"),
        "rootvalue"
    );
}

#[test]
fn wrap_refuses_bad_input_and_names_the_limits() {
    let rig = enrolled();
    site_files(&rig);
    rig.run(": >empty; head -c 65537 /dev/zero >long");
    let secrets = |count: usize| format!("$(printf ' --secret s%s=pin' $(seq {count}))");
    for (arguments, status, words) in [
        ("", 2, "required"),
        ("one", 2, "<FILE>"),
        ("--secret pin", 2, "NAME=FILE"),
        ("--secret a/b=pin", 2, "a name is"),
        ("--secret s=pin --permanent", 2, "required"),
        ("--secret s=pin --secret s=licence", 2, "given twice"),
        ("--secret a=- --secret b=-", 2, "only one input"),
        ("--secret s=absent", 6, "cannot read absent"),
        ("--secret s=empty", 6, "--allow-empty"),
        ("--secret s=long", 6, "65536 bytes"),
        ("--secret a=licence --secret b=licence", 6, "131072 bytes"),
        (&secrets(33), 6, "1 to 32"),
        (
            "one one.key --cert one=two.crt",
            6,
            "no certificate is for this key",
        ),
        ("--cert two=two.key", 6, "no certificate"),
    ] {
        rig.fails(&signed(arguments), status, words);
    }
    let said = rig.json(&format!("{} --json", deliver(&secrets(32))));
    assert_eq!(names(&said["secrets"]).len(), 32);
    rig.fails(
        "head -c 131073 /dev/zero | teasel provision -",
        6,
        "131072 bytes",
    );
}

#[test]
fn no_part_of_a_file_can_change_or_go() {
    let rig = enrolled();
    rig.run(&format!(
        "printf value >value; {}",
        signed("--secret s=value --out wrapped")
    ));
    let file = rig.read("wrapped");
    // The sender, the flag for secrets, both halves of `enc`, the ciphertext and the signature.
    for at in [
        10,
        11,
        40,
        77,
        78,
        100,
        1200,
        1233,
        1240,
        file.len() - 64,
        file.len() - 1,
    ] {
        rig.flip("wrapped", at, "changed");
        rig.fails("teasel provision changed", 7, "changed: ");
        rig.write("changed", &file[..at]);
        rig.fails("teasel provision changed", 7, "changed: ");
    }
    for at in [8, 9] {
        let mut later = file.clone();
        later[at] = 0x7f;
        rig.write("later", later);
        rig.fails("teasel provision later", 9, "newer format");
    }
    rig.run("teasel provision wrapped");
}

/// Every release must accept the fixtures.
#[test]
fn the_files_of_version_2_and_a_handover_still_arrive() {
    let rig = Rig::as_root();
    let said = rig.json(
        "cp -r $FIXTURES/store-with-spare store; teasel provision $FIXTURES/v2.wrapped --json",
    );
    assert_eq!(
        [&said["permanent"], &said["certificates"]],
        [&json!(true), &json!(1)]
    );
    assert_eq!(rig.run("teasel secret get apn"), "internet.example");
    rig.run("teasel key public site | cmp - <(teasel cert get site | openssl x509 -noout -pubkey)");
    rig.run("teasel provision $FIXTURES/v1.handover");
    let subject = rig.run("teasel enrol | openssl req -noout -subject -nameopt RFC2253");
    assert_eq!(subject, "subject=CN=fixture,O=Acme\n");
    // The store was saved in the middle of a reset that had been committed.
    rig.fails("teasel key public customer", 3, "nothing is stored");
    // This key's shard has tags, and so is of version 2.
    rig.run("teasel key public kept | cmp - <(teasel cert get kept | openssl x509 -noout -pubkey)");
}
