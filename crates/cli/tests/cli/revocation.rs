//! Revocation lists, which `openssl ca` makes.

use crate::attestation::{ALLOW_SOFTWARE, certify, enrolled, verify};
use crate::provisioning::wrap;
use crate::rig::{NEW_EC_KEY, Rig};

/// A device whose certificate the guide has revoked in `root.crl`.
fn revoked() -> Rig {
    let rig = enrolled();
    let said = rig.follow(
        "docs/revocation.md",
        &format!("{ALLOW_SOFTWARE}\nnonce=0011223344556677"),
    );
    assert!(said.contains("is genuine"), "{said}");
    rig
}

/// Writes `list`, in which `issuer` revokes the certificates `revoked`.
fn list(issuer: &str, revoked: &str, options: &str) -> String {
    let ca = format!("openssl ca -config ca.cnf -cert {issuer}.pem -keyfile {issuer}.key");
    format!(
        ": >index.txt; for it in {revoked}; do {ca} -revoke $it; done; {ca} -gencrl {options} -out list"
    )
}

fn check(lists: &str) -> String {
    verify(&format!("statement.pem --crl {lists}"))
}

#[test]
fn a_revoked_device_is_neither_believed_nor_sent_anything() {
    let rig = revoked();
    rig.run("openssl crl -in root.crl -outform DER -out der; cat root.pem root.crl | sed 's/$/\\r/' >mixed");
    for file in ["root.crl", "der", "mixed"] {
        rig.fails(&check(file), 7, "device certificate was revoked at 2");
    }
    rig.fails(
        &wrap("k root.key --sender sender.key --crl root.crl"),
        7,
        "was revoked",
    );
    // The same key under a new serial number is another certificate.
    rig.run(&format!(
        "{}; {}",
        certify("device", "root", "device", ""),
        check("root.crl")
    ));
}

#[test]
fn a_list_that_proves_nothing_is_refused() {
    let rig = revoked();
    let dates =
        |from, to| format!("-crl_lastupdate {from}0101000000Z -crl_nextupdate {to}0101000000Z");
    rig.run(
        "cat >>ca.cnf <<'END'
[delta]
2.5.29.27 = critical, ASN1:INTEGER:1
[users]
issuingDistributionPoint = critical, onlyuser:TRUE
[here]
issuingDistributionPoint = critical, fullname:URI:http://ca.example/1.crl
[there]
issuingDistributionPoint = critical, fullname:URI:http://ca.example/2.crl
END",
    );
    rig.run(&certify(
        "device",
        "root",
        "device",
        "$a crlDistributionPoints = URI:http://ca.example/1.crl",
    ));
    rig.run(&format!(
        "{}; {}",
        list("root", "", "-crlexts here"),
        check("list")
    ));
    rig.run(&format!(
        "for it in twin other; do {NEW_EC_KEY} -out $it.key; done
         openssl req -x509 -key twin.key -subj '/CN=Acme attestation root' -out twin.pem
         openssl req -x509 -key other.key -subj /CN=other -out other.pem"
    ));
    for (issuer, options, words) in [
        (
            "root",
            dates(2001, 2002).as_str(),
            "due to be replaced at 2002",
        ),
        ("root", &dates(2101, 2102), "in the future"),
        ("root", "-crlexts delta", "delta"),
        ("root", "-crlexts users", "no revocation list covers"),
        ("root", "-crlexts there", "no revocation list covers"),
        ("root", "-md sha1", "SHA-2"),
        ("twin", "", "revocation list was changed, or was not signed"),
        ("other", "", "no revocation list covers"),
    ] {
        rig.run(&list(issuer, "", options));
        rig.fails(&check("list"), 7, words);
    }
    rig.fails(
        &check("root.pem"),
        6,
        "root.pem: the file holds no revocation list",
    );
    rig.fails(
        &format!("head -n 3 root.crl >short; {}", check("short")),
        6,
        "cut short",
    );
}

#[test]
fn each_authority_revokes_what_it_has_issued() {
    let rig = revoked();
    let through_a_factory = |edit: &str| {
        let factory = certify("factory", "root", "root", edit);
        format!(
            "{factory}; {}; cat factory.pem >>device.pem",
            certify("device", "factory", "device", "")
        )
    };
    rig.run(&format!(
        "openssl req -x509 -config <(sed s/pathlen:1/pathlen:2/ attestation.cnf) -extensions root \
             -key root.key -subj /CN=root -out root.pem
         {NEW_EC_KEY} -out factory.key; openssl req -new -key factory.key -subj /CN=factory -out factory.csr
         {}; {}; mv list root.crl; {}",
        through_a_factory("s/, cRLSign//"),
        list("root", "", ""),
        list("factory", "", ""),
    ));
    rig.fails(&check("list"), 7, "leaves out cRLSign");
    rig.run(&through_a_factory(""));
    rig.fails(&check("root.crl"), 7, "no revocation list covers");
    rig.run(&format!(
        "cat root.crl list >both; {}; mv list factory.crl",
        check("both")
    ));

    rig.run(&list("factory", "device.pem", ""));
    rig.fails(
        &check("root.crl --crl list"),
        7,
        "device certificate was revoked",
    );
    rig.run(&list("root", "factory.pem", ""));
    rig.fails(
        &check("factory.crl --crl list"),
        7,
        "intermediate certificate was revoked",
    );
}
