//! `teasel backup` and `restore` beside a running tee-supplicant, with RPMB, and through power cuts.

use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use store::{Device, STOP_SUPPLICANT};
use xtask::{Board, Firmware, Options};

use crate::power_cuts;

const DATA: &str = "/var/lib/optee-client/data";
const RESTORE: &str = "teasel restore /data/backup --yes";
const PASSWORD: &str = "teasel secret get pw";

fn put(value: &str) -> String {
    format!("printf {value} | teasel secret put pw")
}

#[test]
#[ignore = "soak"]
fn vendor_firmware_takes_a_backup_whatever_has_become_of_its_store() -> Result<()> {
    let device = Device::new()?;
    let options = Options {
        firmware: Firmware::Stock,
        ..device.options()
    };
    let mut board = Board::boot(&options)?;
    let said = store::refusal(&mut board, "teasel backup --out /data/backup")?;
    assert!(said.contains("no store that holds anything"), "{said}");
    board.check(&format!(
        "teasel key create key --type aes128; printf text | teasel encrypt key >/data/message
         {}; teasel backup --out /data/backup",
        put("then")
    ))?;
    let is_back = |board: &mut Board| -> Result<()> {
        let state = board.check(&format!("{PASSWORD}; teasel decrypt key </data/message"))?;
        ensure!(state == "thentext", "{state}");
        board.check(&put("now")).map(drop)
    };

    // Each backup that is made beside a writer is a whole store.
    board.check(&format!(
        "(until [ -e /tmp/done ]; do {}; done) & for n in 1 2 3; do teasel backup --out /tmp/$n; done
         touch /tmp/done; wait $!
         for n in 1 2 3; do teasel restore /tmp/$n --yes --json | jq -e '.damaged == 0 and .secrets == 1'; done",
        put("now")
    ))?;

    // The same files under another device's key would fail in the same way.
    let files = "cd /data/; ls; sha256sum tee/*";
    board.check("cp -a /data/tee /tmp/foreign; head -c 4096 /dev/urandom | dd of=/tmp/foreign/dirf.db conv=notrunc")?;
    let before = board.check(files)?;
    let said = store::refusal(&mut board, "teasel restore /tmp/foreign --yes")?;
    assert!(said.contains("the store is as it was"), "{said}");
    let said = store::refusal(&mut board, &format!("{RESTORE} --store /data/elsewhere"))?;
    assert!(said.contains("does not use this directory"), "{said}");
    assert_eq!(board.check(files)?, before);
    assert_eq!(board.check(PASSWORD)?, "now");

    // No TA loads after this reboot.
    board.check("cp /tmp/foreign/dirf.db /data/tee; sync")?;
    let mut board = board.reboot()?;
    store::refusal(&mut board, PASSWORD)?;
    store::refusal(&mut board, "teasel backup --out /data/backup")?;
    board.check(RESTORE)?;
    is_back(&mut board)?;

    for accident in [
        format!("rm -r {DATA}/tee"),
        format!("mkdir /data/apart; cp -a /data/tee/* /data/apart; busybox mount --bind /data/apart {DATA}/tee"),
        format!(
            "{STOP_SUPPLICANT}; busybox umount {DATA}/tee; rm -rf /run/teasel-supplicant /var/lib/teasel-supplicant
             install -d -o bob /run/teasel-supplicant; chown -R bob /dev/teepriv0 /data/
             setpriv --reuid bob --regid bob --init-groups board-supplicant"
        ),
    ] {
        board.check(&format!("{accident}; {RESTORE}"))?;
        is_back(&mut board)?;
    }
    Ok(())
}

#[test]
#[ignore = "soak"]
fn rpmb_takes_only_a_backup_of_the_present_store() -> Result<()> {
    let device = Device::new()?;
    let mut board = Board::boot(&Options {
        firmware: Firmware::Production,
        ..device.options()
    })?;
    let said = board.check(&format!(
        "{}; teasel backup --out /data/old; {}; teasel backup --out /data/backup 2>&1",
        put("old"),
        put("new")
    ))?;
    assert!(said.contains("only until the store next changes"), "{said}");
    let said = store::refusal(&mut board, "teasel restore /data/old --yes")?;
    assert!(said.contains("has changed since the backup"), "{said}");

    board.check(&format!("rm -r {DATA}/tee; sync"))?;
    let mut board = board.reboot()?;
    let said = store::refusal(&mut board, "teasel restore /data/old --yes")?;
    assert!(said.contains("the store is as it was"), "{said}");
    assert_eq!(board.check(&format!("{RESTORE}; {PASSWORD}"))?, "new");
    board.check(&put("newer"))?;
    assert_eq!(board.reboot()?.check(PASSWORD)?, "newer");
    Ok(())
}

#[test]
#[ignore = "soak"]
fn power_cuts_leave_one_store_in_place_and_destroy_neither() -> Result<()> {
    let (cuts, seed) = power_cuts::settings()?;
    let mut random = fastrand::Rng::with_seed(seed);
    let device = Device::new()?;
    let mut board = device.boot()?;
    board.check(&format!(
        "{}; teasel backup --out /data/backup",
        put("then")
    ))?;
    // A restore is one change among the five kinds that the cuts are shared between.
    for cut in 0..cuts.div_ceil(5) {
        let start = Instant::now();
        board.check(RESTORE)?;
        let delay = start.elapsed().mul_f64(random.f64());
        board.check(&format!("rm -r /data/tee-before-restore-*; {}", put("now")))?;
        board.start(&format!("echo ready; {RESTORE} && echo done"), "ready")?;
        thread::sleep(delay);
        let acknowledged = board.cut_power()?.stdout.ends_with(b"done\n");

        board = device.boot()?;
        let context = format!("cut {cut} of seed {seed}");
        if board.check(PASSWORD)? == "then" {
            board.check("teasel restore /data/tee-before-restore-* --yes")?;
        } else {
            ensure!(!acknowledged, "{context}: the restore was lost");
        }
        ensure!(board.check(PASSWORD)? == "now", "{context}");
    }
    Ok(())
}
