//! Handovers, the spare, and a sender in an HSM.

use serde_json::{Value, json};

use crate::attestation::{ALLOW_SOFTWARE, TRUST, enrolled};
use crate::provisioning::wrap;
use crate::reset::AS_USER;
use crate::rig::{NEW_EC_KEY, Rig};

const ATTEST: &str = "teasel attest --provisioning-key --nonce 0011223344556677";
const SOFTHSM: &str = "mkdir -p tokens; echo \"directories.tokendir = $PWD/tokens\" >softhsm.conf
    export SOFTHSM2_CONF=$PWD/softhsm.conf";

/// The sender and the spare, as a statement shows them.
fn pinned(rig: &Rig) -> [Value; 2] {
    let claims = rig.json(&format!("{ATTEST} | teasel verify - {TRUST} --json"));
    [claims["sender"].clone(), claims["spare"].clone()]
}

fn points(rig: &Rig, files: [&str; 2]) -> [Value; 2] {
    files.map(|file| {
        let der = format!("openssl pkey -pubin -in {file} -outform DER");
        json!(rig.run(&format!(
            "{der} | tail -c 65 | od -An -v -tx1 | tr -d ' \n'"
        )))
    })
}

fn with_keys(names: &str) -> Rig {
    let rig = enrolled();
    rig.run(&format!(
        "for key in {names}; do {NEW_EC_KEY} -out $key.key; openssl pkey -in $key.key -pubout -out $key.pub; done"
    ));
    rig
}

fn hand_over(arguments: &str) -> String {
    format!("teasel handover {arguments} | teasel provision -")
}

#[test]
fn a_handover_shuts_the_old_sender_out_and_keeps_the_spare() {
    let rig = with_keys("next");
    assert_eq!(pinned(&rig), points(&rig, ["sender.pub", "spare.pub"]));
    rig.run(&wrap("early root.key --sender sender.key --out early"));
    rig.run("teasel handover next.pub --sender sender.key --out next");
    rig.fails(&format!("{AS_USER} teasel provision next"), 5, "needs root");
    let said = rig.json("teasel provision next; teasel provision next --json");
    let expected = points(&rig, ["next.pub", "spare.pub"]);
    assert_eq!([said["sender"].clone(), said["spare"].clone()], expected);
    assert_eq!(pinned(&rig), expected);

    rig.fails("teasel provision early", 7, "pinned to another sender");
    rig.run(&format!("{ATTEST} >provisioning.pem"));
    rig.fails(&wrap("k root.key --sender sender.key"), 7, "pinned");
    for key in ["next", "spare"] {
        rig.run(&format!(
            "{} | teasel provision -",
            wrap(&format!("{key} root.key --sender {key}.key"))
        ));
    }
    rig.run(&hand_over("sender.pub --sender next.key"));
    rig.fails("teasel provision next", 7, "serial number");
}

#[test]
fn neither_root_nor_a_stolen_sender_can_displace_the_spare() {
    let rig = with_keys("thief other");
    rig.fails(
        "teasel pin sender.pub --spare thief.pub --yes",
        4,
        "already pinned",
    );
    rig.fails("teasel pin sender.pub --yes", 4, "already pinned");
    rig.fails(
        &hand_over("thief.pub --sender thief.key"),
        7,
        "pinned to another",
    );
    rig.fails(
        &hand_over("thief.pub --spare other.pub --sender sender.key"),
        7,
        "only the spare",
    );
    rig.run(&hand_over(&format!(
        "thief.pub --sender sender.key --serial {}",
        u64::MAX
    )));
    rig.run(&hand_over("other.pub --sender spare.key"));
    assert_eq!(pinned(&rig), points(&rig, ["other.pub", "spare.pub"]));
}

#[test]
fn a_new_device_refuses_what_its_spare_signed_before() {
    let rig = with_keys("stolen");
    rig.run(
        "teasel handover stolen.pub --sender spare.key --out old
         rm -r store; teasel pin sender.pub --spare spare.pub --yes",
    );
    rig.fails("teasel provision old", 7, "serial number");
    rig.run(&hand_over("stolen.pub --sender spare.key"));
}

#[test]
fn a_bad_handover_changes_nothing() {
    let rig = with_keys("next");
    rig.run("teasel handover next.pub --sender sender.key --out next");
    let file = rig.read("next");
    for at in [9, 40, 76, 100, file.len() - 65, file.len() - 1] {
        rig.flip("next", at, "changed");
        rig.fails("teasel provision changed", 7, "changed: ");
        rig.write("changed", &file[..at]);
        rig.fails("teasel provision changed", 7, "changed: ");
    }
    assert_eq!(pinned(&rig), points(&rig, ["sender.pub", "spare.pub"]));

    rig.run("openssl genpkey -algorithm ED25519 -out ed.key; openssl pkey -in ed.key -pubout -out ed.pub");
    rig.fails(
        "teasel handover ed.pub --sender sender.key",
        6,
        "of type p256",
    );
    rig.fails(
        "teasel handover next.pub --sender ed.key",
        6,
        "not a P-256 key",
    );
    rig.fails(
        "teasel handover next.pub --spare next.pub --sender sender.key",
        6,
        "own key",
    );
    rig.fails(
        "rm -r store; teasel provision next",
        7,
        "pinned to no sender",
    );
    rig.fails("teasel pin next.pub --spare next.pub --yes", 6, "own key");
    let late_spare = hand_over("sender.pub --spare spare.pub --sender sender.key");
    let said = rig.run(&format!(
        "exec 2>&1; teasel pin sender.pub --yes; {late_spare}"
    ));
    assert!(
        said.contains("with no spare") && said.contains("with a spare"),
        "{said}"
    );
}

#[test]
fn the_guide_ends_with_a_sender_that_never_leaves_its_token() {
    let rig = enrolled();
    let said = rig.follow(
        "docs/senders.md",
        &format!("{ALLOW_SOFTWARE}\n{SOFTHSM}; nonce=0011223344556677"),
    );
    assert!(said.contains("never extractable"), "{said}");
    rig.run("openssl pkey -pubin -inform DER -in hsm.pub -out hsm.pem");
    assert_eq!(pinned(&rig), points(&rig, ["hsm.pem", "third-spare.pub"]));
    assert_eq!(
        rig.run("teasel secret get broker-password"),
        "correct horse"
    );

    let module = "module-path=/usr/lib/softhsm/libsofthsm2.so";
    let from = |uri: &str| {
        format!(
            "{SOFTHSM}; {}",
            hand_over(&format!("next.pub --sender 'pkcs11:{uri}'"))
        )
    };
    rig.run(&format!(
        "{SOFTHSM}; pkcs11-tool --module /usr/lib/softhsm/libsofthsm2.so --login --pin 246810 \
             --keypairgen --key-type EC:secp384r1 --label wide --id 02"
    ));
    let pin = format!("{module}&pin-source=file:pin.txt");
    for (uri, status, words) in [
        ("object=sender".to_owned(), 2, "module-path"),
        (format!("colour=red?{module}"), 2, "may have only"),
        (
            format!("object=sender?{module}"),
            2,
            "--sender-password-file",
        ),
        (
            "?module-path=absent.so".to_owned(),
            6,
            "cannot load absent.so",
        ),
        (format!("token=other?{pin}"), 3, "no token"),
        (format!("object=other?{pin}"), 3, "no private key"),
        (
            format!("token=factory?{pin}"),
            2,
            "more than one private key",
        ),
        (format!("object=wide?{pin}"), 6, "not a P-256 key"),
        (
            format!("id=%01?{module}&pin-value=975310"),
            5,
            "refused the PIN",
        ),
    ] {
        let script = from(&uri).replace(" | teasel provision -", "");
        rig.fails(&script, status, words);
        assert!(!rig.attempt(&script).2.contains("975310"));
    }
    rig.run(&from(&format!("token=fact%6Fry;id=%01;type=private?{pin}")));
    assert_eq!(pinned(&rig), points(&rig, ["next.pub", "third-spare.pub"]));
}
