//! `backup` and `restore`. tests/system has them on OP-TEE, with tee-supplicant and RPMB.

use gp_transport::descriptor::backup::{BACKUP_LEN, FILES, MAGIC, STORE_LEN};
use sha2::{Digest, Sha256};

use crate::rig::Rig;

const STATE: &str = "teasel key list --json; teasel secret get pw";
const TREE: &str = "find store* -type f -exec sha256sum {} + | sort";
/// Where the device's identifier lies in a backup, and where its files start.
const DEVICE_AT: usize = MAGIC.len() + 8;
const FILES_AT: usize = DEVICE_AT + 32;

/// A device that has changed since it wrote `backup`, with its state then and now.
fn changed() -> (Rig, String, String) {
    let rig = Rig::as_root();
    let then = rig.run(&format!(
        "teasel key create old --type ed25519; printf then | teasel secret put pw
         printf sealed | teasel seal >sealed; teasel backup --out backup; {STATE}"
    ));
    let now = rig.run(&format!(
        "teasel key delete old --yes; teasel key create new --type aes128
         teasel key create newer --type aes128; printf now | teasel secret put pw; {STATE}"
    ));
    (rig, then, now)
}

/// Writes `forged`, which is `backup` as `change` leaves it, with a checksum that fits.
fn forge(rig: &Rig, change: impl FnOnce(&mut Vec<u8>)) {
    let mut file = rig.read("backup");
    file.truncate(file.len() - 32);
    change(&mut file);
    file.extend(Sha256::digest(&file));
    rig.write("forged", file);
}

/// Runs `script` where the store is a mount point, and so cannot be renamed.
fn mounted(script: &str) -> String {
    format!("unshare --map-root-user --mount bash -ec 'mount --bind store store; {script}'")
}

#[test]
fn the_directory_above_a_store_is_not_taken_for_it() {
    let (rig, ..) = changed();
    let before = rig.run(&format!(
        "mkdir data; mv store data/store; ln -s data/store; {TREE}; ls data"
    ));
    rig.fails(
        "teasel restore backup --store data --yes",
        2,
        "since it holds store",
    );
    assert_eq!(rig.run(&format!("{TREE}; ls data")), before);
}

#[test]
fn a_restore_goes_back_and_can_itself_be_undone() {
    for wrap in [str::to_owned, mounted] {
        let (rig, then, now) = changed();
        assert_eq!(rig.run("stat -c %a backup"), "600\n");
        rig.fails("teasel restore backup", 2, "pass --yes");
        assert_eq!(
            rig.run(&format!("teasel restore backup --check; {STATE}")),
            now
        );

        let restored = rig.json(&wrap("teasel restore - --yes --json <backup"));
        assert_eq!([&restored["keys"], &restored["secrets"]], [1, 1]);
        assert_eq!(rig.run(STATE), then);
        assert_eq!(rig.run("teasel unseal <sealed"), "sealed");

        let replaced = restored["replaced"].as_str().unwrap();
        rig.run(&wrap(&format!("teasel restore {replaced} --yes")));
        assert_eq!(rig.run(STATE), now);
        assert_eq!(rig.run("find . -name '*before-restore-*' | wc -l"), "2\n");
    }
}

#[test]
fn a_store_that_is_lost_or_damaged_is_restored_and_not_backed_up() {
    let (rig, then, _) = changed();
    let good = rig.read("backup");
    rig.run("truncate -s 20 store/keys/$(printf shard-00 | od -An -tx1 | tr -d ' ')");
    rig.fails("teasel backup --out backup", 9, "--allow-damaged");
    assert_eq!(rig.read("backup"), good);
    let partial = rig.json("teasel backup --out partial --allow-damaged --json");
    assert_eq!(partial["damaged"], 1);
    for loss in ["true", "rm -r store"] {
        assert_eq!(
            rig.run(&format!("{loss}; teasel restore backup --yes; {STATE}")),
            then
        );
    }
}

#[test]
fn a_bad_backup_is_named_and_changes_nothing() {
    let (rig, ..) = changed();
    let before = rig.run(TREE);
    let refused = |file: &str, status, words| {
        rig.fails(&format!("teasel restore {file} --yes"), status, words);
        assert_eq!(rig.run(TREE), before, "{file}");
    };
    let len = rig.read("backup").len();
    for at in [MAGIC.len(), DEVICE_AT, FILES_AT, len / 2, len - 1] {
        rig.flip("backup", at, "flipped");
        refused("flipped", 7, "damaged or cut short");
        refused(
            &format!("<(head -c {at} backup)"),
            7,
            "damaged or cut short",
        );
    }
    refused("<(cat backup; echo)", 7, "damaged or cut short");
    refused("/dev/null", 6, "not a file that teasel backup wrote");
    refused("/dev/zero", 6, "not a file that teasel backup wrote");
    refused("<(gzip <backup)", 6, "unpack it");
    refused("absent", 6, "cannot read absent");
    refused("store/keys", 6, "holds no store");
    refused("<(printf 'TEASELBK\\2')", 6, "install the release");

    forge(&rig, |file| file[DEVICE_AT] ^= 1);
    refused("forged", 7, "another device");
    rig.fails("teasel restore forged --check", 7, "another device");
    for entry in [&b"\x0bzz/../../up\x00"[..], b"\x01a\x00", b"\x02zz\x7f"] {
        forge(&rig, |file| file.extend(entry));
        refused("forged", 7, "damaged or cut short");
    }
    forge(&rig, |file| file.truncate(FILES_AT));
    refused("forged", 6, "holds no store");
}

#[test]
fn a_backup_that_the_tee_cannot_read_is_taken_out_again() {
    let (rig, _, now) = changed();
    forge(&rig, |file| {
        let object = file.windows(8).position(|it| it == b"TEASELSO").unwrap();
        file[object + 8] = 99;
    });
    let before = rig.run(TREE);
    for wrap in [str::to_owned, mounted] {
        rig.fails(
            &wrap("teasel restore forged --yes"),
            9,
            "the store is as it was",
        );
        assert_eq!(
            (rig.run(TREE), rig.run(STATE)),
            (before.clone(), now.clone())
        );
    }
}

#[test]
fn a_store_whose_files_are_open_is_left_alone() {
    let (rig, _, now) = changed();
    rig.fails("teasel restore backup --yes 3>store/1f", 9, "in use");
    assert_eq!(rig.run(STATE), now);
}

#[test]
fn a_store_or_backup_past_the_limits_is_refused() {
    let (rig, ..) = changed();
    rig.run(&format!("truncate -s {} backup", BACKUP_LEN + 1));
    rig.fails("teasel restore backup --yes", 6, "too large");
    for excess in [
        format!("truncate -s {STORE_LEN} store/large"),
        format!("rm store/large; cd store; seq {FILES} | xargs touch"),
    ] {
        rig.run(&excess);
        rig.fails("teasel backup --out other", 6, "too large");
    }
}

#[test]
fn a_restore_that_is_cut_short_loses_neither_store() {
    for (wrap, is_atomic) in [(str::to_owned as fn(&str) -> _, true), (mounted, false)] {
        let (rig, then, now) = changed();
        rig.run(r#"cc -shared -fPIC -o cut.so "$FIXTURES/cut_at_sync.c"; cp -a store first"#);
        let state_of = |store: &str| {
            rig.attempt(&format!("export TEASEL_SOFT_STORE={store}; {STATE}"))
                .1
        };
        let is_cut = |at: &usize| {
            rig.run("rm -r store*; cp -a first store");
            let restore = format!("CUT_AT={at} LD_PRELOAD=$PWD/cut.so teasel restore backup --yes");
            let (status, _, errors) = rig.attempt(&wrap(&restore));
            assert!([0, 99].contains(&status), "{errors}");
            status == 99
        };
        let mut replaced = Vec::new();
        for at in (1..).take_while(is_cut) {
            let state = state_of("store");
            assert!(!is_atomic || state == then || state == now, "{at}: {state}");
            if state != now {
                let kept = rig.run("find . -name '*before-restore-*'");
                assert_eq!(state_of(kept.trim()), now, "{at}");
            }
            replaced.push(state != now);
            rig.run(&wrap("teasel restore backup --yes"));
            assert_eq!(state_of("store"), then, "{at}");
        }
        assert!(replaced.contains(&false) && replaced.contains(&true));
    }
}
