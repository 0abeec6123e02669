//! `doctor --key`. The board's cases add other users.

use serde_json::Value;

use crate::certificates::certified;
use crate::rig::Rig;

/// Requires `check` to have this status and to say `words`, and the exit status to agree.
#[track_caller]
fn finds(rig: &Rig, options: &str, check: &str, status: &str, words: &str) {
    let (exit, output, errors) = rig.attempt(&format!("teasel doctor {options} --json"));
    let report: Value = serde_json::from_str(&output).expect(&errors);
    let mut checks = report["checks"].as_array().unwrap().iter();
    let finding = checks.find(|one| one["check"] == check).expect(&output);
    assert_eq!(finding["status"], status, "{finding}");
    assert!(finding.to_string().contains(words), "{finding}");
    assert_eq!(exit, i32::from(status == "failed"), "{output}");
}

#[test]
fn a_key_is_followed_from_its_name_or_file_to_a_signature() {
    let rig = certified();
    rig.run("teasel key reference k >file; teasel key create ecdh --type p256 --uses derive");
    for key in ["k", "teasel:k", "file"] {
        finds(
            &rig,
            &format!("--key {key}"),
            "key-use",
            "ok",
            "trial signature is valid",
        );
    }
    finds(
        &rig,
        "--key ecdh",
        "key-use",
        "warning",
        "cannot serve for TLS",
    );
    finds(
        &rig,
        "--key absent",
        "key-access",
        "failed",
        "no stored key absent",
    );
    finds(
        &rig,
        "--key ./absent",
        "key-file",
        "failed",
        "cannot read ./absent",
    );
    finds(
        &rig,
        "--key leaf",
        "key-file",
        "failed",
        "only a certificate",
    );
    finds(
        &rig,
        "--key root.key --cert root",
        "key-file",
        "warning",
        "ordinary private key",
    );
    rig.run("teasel key delete k --yes");
    finds(
        &rig,
        "--key file",
        "key-access",
        "failed",
        "deleted or is on another device",
    );
    rig.run("teasel key create k --type p256");
    finds(
        &rig,
        "--key file",
        "key-access",
        "failed",
        "another key than",
    );
    rig.run("TEASEL_SOFT_FIRMWARE=caam teasel key create black --type p256");
    finds(&rig, "--key black", "key-use", "failed", "--crypto caam");
}

#[test]
fn a_certificate_must_be_the_key_s_own_and_first_and_in_date() {
    let rig = certified();
    rig.run("cat issuer leaf >reversed");
    for (options, status, words) in [
        ("", "skipped", "none is stored"),
        ("--cert chain", "ok", "'CN=k', valid until"),
        ("--cert reversed", "failed", "not the first"),
        ("--cert root", "failed", "no certificate in root"),
        ("--cert expired", "failed", "clock"),
        ("--cert absent", "failed", "cannot read absent"),
    ] {
        finds(
            &rig,
            &format!("--key k {options}"),
            "key-certificate",
            status,
            words,
        );
    }
    rig.run("teasel cert put k expired");
    finds(
        &rig,
        "--key k",
        "key-certificate",
        "failed",
        "valid only from",
    );
    rig.fails("teasel doctor --cert chain", 2, "--key");
}
