//! `teasel reset`, and the keys that outlast it.

use serde_json::json;

use crate::attestation::{TRUST, enrolled};
use crate::provisioning::wrap;
use crate::rig::{NEW_EC_KEY, Rig};

/// Runs the command after it as the user 1000, with the same store.
pub const AS_USER: &str = "unshare --map-user=1000 --map-group=1000";

/// What a maker and a customer have stored.
pub const CUSTOMER: &str = "teasel key create maker --type ed25519 --permanent
    for name in a b; do teasel key create $name --type aes128; echo $name | teasel secret put $name; done
    echo sealed | teasel seal --out sealed";

/// Prints what is left of that, and asks the vault first.
pub const STATE: &str = "teasel unseal <sealed 2>&1 || true; teasel secret list; teasel key list; teasel key public maker";

#[test]
fn the_customer_s_data_goes_and_the_maker_s_stays() {
    let rig = enrolled();
    rig.run(&format!(
        "{CUSTOMER}
         teasel key create users --type p256 --owner 1000
         teasel key import imported root.key --permanent; teasel cert put imported root.pem
         {} | teasel provision -
         {} --out last.wrapped; teasel provision last.wrapped
         teasel key public maker >maker.pub",
        wrap("wrapped root.key --permanent --sender sender.key"),
        wrap("last root.key --sender sender.key"),
    ));
    let attest = format!(
        "teasel attest --provisioning-key --nonce 0011223344556677 | teasel verify - {TRUST} --json"
    );
    let identity = rig.json(&attest);

    rig.fails("teasel reset", 2, "--yes");
    rig.fails(&format!("{AS_USER} teasel reset --yes"), 5, "needs root");
    rig.run("teasel secret get a; teasel key public users");
    let said = rig.json("teasel reset --yes --json");
    assert_eq!(said, json!({ "kept": ["imported", "maker", "wrapped"] }));

    assert_eq!(rig.run("teasel secret list"), "");
    rig.fails("teasel unseal <sealed", 7, "authentication failed");
    rig.run("teasel key public maker | cmp - maker.pub; teasel cert get imported | cmp - root.pem");
    assert_eq!(rig.json(&attest), identity);
    for file in ["web.wrapped", "last.wrapped"] {
        rig.fails(&format!("teasel provision {file}"), 7, "imported before");
    }
    let again = "teasel key create a --type p256; echo new | teasel seal | teasel unseal";
    assert_eq!(rig.run(again), "new\n");
}

#[test]
fn the_manual_s_reset_works_on_a_device_that_has_stored_nothing() {
    let rig = Rig::as_root();
    let page = std::fs::read_to_string(crate::rig::checkout("docs/recovery.md")).unwrap();
    let (_, section) = page.split_once("## Reset the device").unwrap();
    let commands = section.split("```").nth(1).unwrap().strip_prefix("sh");
    let said = rig.run(&format!("exec 2>&1 {}", commands.unwrap()));
    assert!(said.contains("kept 0 permanent keys"), "{said}");
}

#[test]
fn only_root_stores_a_permanent_key_and_listings_show_it() {
    let rig = Rig::as_root();
    rig.run(&format!("{NEW_EC_KEY} -out key"));
    for command in [
        "create k --type p256",
        "create k --type rsa2048",
        "import k key",
    ] {
        rig.fails(
            &format!("{AS_USER} teasel key {command} --permanent"),
            5,
            "needs root",
        );
    }
    let key = rig.json("teasel key create k --type p256 --permanent --owner 1000 --json");
    assert_eq!(key["permanent"], true);
    assert!(rig.run("teasel key list").contains("generated,permanent"));
}

#[test]
fn a_store_that_cannot_be_read_whole_is_not_reset() {
    for ta in ["keys", "vault"] {
        let rig = Rig::as_root();
        // The object `shard-01`.
        let shard = format!("store/{ta}/73686172642d3031");
        let before = rig.run(&format!("{CUSTOMER}; {STATE}; mv {shard} away"));
        rig.fails("teasel reset --yes", 9, "damaged");
        assert_eq!(rig.run(&format!("mv away {shard}; {STATE}")), before);
    }
}
