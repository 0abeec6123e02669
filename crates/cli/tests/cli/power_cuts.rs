//! Each command that writes more than once, cut short before each of its writes in turn.

use crate::attestation::enrolled;
use crate::deliveries::{SITE, site_files};
use crate::provisioning::wrap;
use crate::reset::{AS_USER, CUSTOMER, STATE};
use crate::rig::Rig;

/// Runs `command` on a copy of the store for each cut, and then `check`. Returns how many there were.
pub fn at_each_write(rig: &Rig, command: &str, mut check: impl FnMut()) -> usize {
    rig.run(r#"cc -shared -fPIC -o cut.so "$FIXTURES/cut_power.c"; cp -a store before"#);
    let is_cut = |at: &usize| {
        let script = format!(
            "rm -r store; cp -a before store; CUT_AT={at} LD_PRELOAD=$PWD/cut.so {command}"
        );
        let (status, _, errors) = rig.attempt(&script);
        assert!([0, 99].contains(&status), "{errors}");
        status == 99
    };
    (1..).take_while(is_cut).map(|_| check()).count()
}

#[test]
fn a_reset_is_seen_whole_or_not_at_all() {
    let rig = Rig::as_root();
    rig.run(CUSTOMER);
    let before = rig.run(STATE);
    let after = rig.run(&format!(
        "cp -a store kept; teasel reset --yes; {STATE}; rm -r store; mv kept store"
    ));
    assert_ne!(before, after);

    let mut seen = Vec::new();
    at_each_write(&rig, "teasel reset --yes", || {
        // Whichever TA is asked first after the cut, and whoever asks, the answer is the same.
        rig.run("rm -rf cut; cp -a store cut");
        let state = rig.run(STATE);
        assert!(state == before || state == after, "{state}");
        let keys_first = format!("rm -r store; mv cut store; {AS_USER} teasel key list; {STATE}");
        assert_eq!(rig.run(&keys_first), state);
        seen.push(state == after);
        assert_eq!(rig.run(&format!("teasel reset --yes; {STATE}")), after);
    });
    assert!(
        seen.is_sorted() && seen.contains(&false) && seen.contains(&true),
        "{seen:?}"
    );
}

#[test]
fn a_delivery_goes_on_where_it_stopped_and_brings_no_key_twice() {
    let rig = enrolled();
    site_files(&rig);
    rig.run(&wrap(&format!("{SITE} --sender sender.key --out wrapped")));
    let mut deleted = 0;
    let cuts = at_each_write(&rig, "teasel provision wrapped", || {
        let was_there = rig.attempt("teasel key delete one --yes").0 == 0;
        deleted += usize::from(was_there);
        rig.run(
            "teasel provision wrapped
             teasel cert get two | cmp - two.crt
             teasel secret get pin | cmp - pin; teasel secret get licence | cmp - licence",
        );
        assert_eq!(rig.attempt("teasel key public one").0 == 0, !was_there);
        rig.fails("teasel provision wrapped", 7, "imported before");
    });
    assert!(0 < deleted && deleted < cuts, "{deleted} of {cuts}");
}

#[test]
fn a_delivery_ends_even_if_the_key_of_its_chain_has_been_deleted() {
    let rig = enrolled();
    site_files(&rig);
    rig.run(&wrap(&format!("{SITE} --sender sender.key --out wrapped")));
    at_each_write(&rig, "teasel provision wrapped", || {
        rig.attempt("teasel key delete two --yes");
        rig.run("teasel provision wrapped");
        rig.fails("teasel provision wrapped", 7, "imported before");
    });
}

#[test]
fn the_fleet_s_other_commands_can_be_repeated() {
    let attest = "teasel attest --provisioning-key --nonce 0011223344556677 >statement";
    let handover = "teasel provision next --json";
    for (before, command) in [
        (
            "rm -r store; teasel key list",
            "teasel enrol --subject /CN=one >csr",
        ),
        ("rm -r store; teasel enrol", attest),
        (
            "rm -r store; teasel key list",
            "teasel pin sender.pub --spare spare.pub --yes",
        ),
        (
            "teasel handover spare.pub --sender spare.key --out next",
            handover,
        ),
    ] {
        let rig = enrolled();
        rig.run(before);
        let cuts = at_each_write(&rig, command, || {
            rig.run(&format!(
                "{command}; {attest}; teasel backup --out - >backup"
            ));
        });
        assert!(cuts > 0, "{command}");
    }
}
