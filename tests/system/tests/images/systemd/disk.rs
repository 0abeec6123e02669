//! The encrypted partition.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use anyhow::{Result, ensure};
use memchr::memmem;
use store::Device;
use xtask::Board;

use super::{follow, journal};
use crate::shell;

const DATA: &str = "/dev/disk/by-partlabel/data";
const SPARE: &str = "/dev/disk/by-partlabel/spare";
const OTHER: &str = "/dev/disk/by-partlabel/other";
/// Where firmware/systemd/disk.sh puts the first of those.
const DATA_START: u64 = 96 << 20;
const DATA_LEN: usize = 16 << 20;
const READINGS: &str = "meter 7 reads 42";
const RECOVERY_KEY: &str = "2f1c9a7e5b3d48069c1e7a5f3b9d2c40";

/// Stands before the real programs, and runs `$THEN` once the call that `$AFTER` names has ended.
const INTERRUPTER: &str = r#"mkdir -p /run/interrupter; cd /run/interrupter
cat >cryptsetup <<'END'
#!/bin/sh
"/usr/sbin/${0##*/}" "$@" || exit
[ "${0##*/} $1" != "$AFTER" ] || eval "$THEN"
END
chmod +x cryptsetup; ln -sf cryptsetup mkfs.ext4"#;

pub fn use_and_repeat(board: &mut Board) -> Result<()> {
    board.check(&format!("printf '{READINGS}' >/data/readings; sync"))?;
    let identify = format!("head -c 4M {DATA} | cksum; teasel secret get disk-data | cksum");
    let before = board.check(&identify)?;
    follow(board, "The first-boot step")?;
    board.check("systemctl stop teasel-disk@data; test ! -e /data/readings; test ! -e /dev/mapper/teasel_data")?;
    board.check("systemctl start data.mount")?;
    assert_eq!(board.check(&identify)?, before);
    assert_eq!(board.check("cat /data/readings")?, READINGS);

    board.check(&format!("printf {RECOVERY_KEY} >/recovery.key"))?;
    follow(board, "A recovery passphrase")?;
    board.check("rm /recovery.key").map(drop)
}

pub fn check_refusals(board: &mut Board) -> Result<()> {
    let create = format!("teasel disk create other {OTHER}");
    let erase = format!("blkdiscard --zeroout --force {OTHER}");
    let last_byte = format!("printf x | dd of={OTHER} bs=1 seek={}", DATA_LEN - 1);
    let foreign = format!(
        "printf theirs | cryptsetup luksFormat -q --pbkdf pbkdf2 --pbkdf-force-iterations 1000 --offset 2048 {OTHER} -"
    );
    for (fill, status, words) in [
        (last_byte, 6, "not blank at byte 16776704"),
        (format!("mkfs.ext4 -q {OTHER}"), 6, "not blank"),
        (foreign, 3, "no secret disk-other"),
    ] {
        let before = board.check(&format!("{fill} >&2; cksum <{OTHER}"))?;
        assert_fails(board, &create, status, words)?;
        assert_eq!(board.check(&format!("cksum <{OTHER}; {erase}"))?, before);
    }
    let store = "teasel disk create other /dev/disk/by-partlabel/store";
    assert_fails(board, store, 6, "not blank")?;
    assert!(!board.check("teasel secret list")?.contains("disk-other"));

    for (plant, status, words) in [
        ("--bytes 64 --owner alice", 5, "does not belong to root"),
        ("--bytes 64 --group alice", 4, "cannot protect a disk"),
        ("--bytes 31", 4, "cannot protect a disk"),
    ] {
        board.check(&format!("teasel secret generate disk-other {plant}"))?;
        assert_fails(board, &create, status, words)?;
        board.check("teasel secret delete disk-other")?;
    }
    board.check(&format!("cmp -n {DATA_LEN} {OTHER} /dev/zero"))?;
    Ok(())
}

/// Each run takes up what the last one left, and gets one stage further.
pub fn interrupt_each_stage(board: &mut Board) -> Result<()> {
    board.check(INTERRUPTER)?;
    let (create, open) = ["create", "open"]
        .map(|verb| format!("teasel disk {verb} other {OTHER}"))
        .into();
    for stage in [
        "cryptsetup luksFormat",
        "cryptsetup open",
        "mkfs.ext4 -q",
        "cryptsetup close",
    ] {
        let run =
            format!("PATH=/run/interrupter:$PATH AFTER='{stage}' THEN='kill -KILL $PPID' {create}");
        if stage == "cryptsetup close" {
            // Otherwise the first call of that kind would be the one that clears up.
            board.check("cryptsetup close /dev/mapper/teasel-draft-*")?;
        }
        assert_eq!(board.run(&run)?.status, 137, "{stage}");
        assert_fails(board, &open, 6, "not an encrypted disk yet")?;
    }
    // The last stage is the header, which is whole but for its first sector.
    board.check(&format!(
        "head -c 512 {OTHER} >/run/mark; {create}; dd if=/run/mark of={OTHER} conv=fsync"
    ))?;
    assert_fails(board, &open, 6, "not an encrypted disk yet")?;

    let said = board.check(&format!("{create} --json & {create} --json; wait $!"))?;
    assert_eq!(said.matches(r#""created": true"#).count(), 1, "{said}");
    check_sound(board, "other", OTHER)
}

pub fn cut_the_power_while_formatting(mut board: Board) -> Result<()> {
    // The command's own programs print to nowhere.
    let then = "echo formatting >/proc/$PPID/fd/1; sleep 3600";
    let command = format!(
        "PATH=/run/interrupter:$PATH AFTER='mkfs.ext4 -q' THEN='{then}' teasel disk create spare {SPARE}"
    );
    board.start(&command, "formatting")?;
    board.cut_power().map(drop)
}

pub fn check_after_the_cut(board: &mut Board) -> Result<()> {
    assert_eq!(board.check("cat /data/readings")?, READINGS);
    let open = format!("teasel disk open spare {SPARE}");
    assert_fails(board, &open, 6, "not an encrypted disk yet")?;
    board.check(&format!("teasel disk create spare {SPARE}"))?;
    check_sound(board, "spare", SPARE)
}

pub fn partition(device: &Device) -> Result<Vec<u8>> {
    let mut content = vec![0; DATA_LEN];
    File::open(device.path("disk"))?.read_exact_at(&mut content, DATA_START)?;
    Ok(content)
}

/// Copies the data partition, once the host has found it to be LUKS with nothing in the clear.
pub fn move_partition(from: &Device, to: &Device) -> Result<Vec<u8>> {
    let content = partition(from)?;
    ensure!(memmem::find(&content, READINGS.as_bytes()).is_none());
    ensure!(memmem::find(&content, b"lost+found").is_none());
    fs::write(from.path("partition"), &content)?;
    xtask::install_packages(&["cryptsetup-bin"])?;
    let open = "/usr/sbin/cryptsetup open --test-passphrase --key-file - partition";
    shell(&from.path(""), &format!("printf {RECOVERY_KEY} | {open}"))?;

    let disk = File::options().write(true).open(to.path("disk"))?;
    disk.write_all_at(&content, DATA_START)?;
    Ok(content)
}

pub fn check_on_another_device(board: &mut Board) -> Result<()> {
    let said = journal(board, "--unit teasel-disk@data")?;
    ensure!(said.contains("no secret disk-data"), "{said}");
    board.check(
        "test ! -e /dev/mapper/teasel_data; test ! -e /data/readings
         for unit in multi-user.target plain.service; do systemctl is-active $unit; done",
    )?;
    // Nor does it help that this device has a disk of the same name.
    board.check(&format!("teasel disk create data {SPARE}"))?;
    for verb in ["create", "open"] {
        let command = format!("teasel disk {verb} data {DATA}");
        assert_fails(board, &command, 7, "does not open it")?;
    }
    Ok(())
}

fn check_sound(board: &mut Board, name: &str, partition: &str) -> Result<()> {
    let mappings = board.check(&format!(
        "teasel disk open {name} {partition}; e2fsck -fn /dev/mapper/teasel_{name} >&2
         cryptsetup close teasel_{name}; ls /dev/mapper"
    ))?;
    assert_eq!(mappings, "control\nteasel_data\n");
    Ok(())
}

fn assert_fails(board: &mut Board, command: &str, status: u8, words: &str) -> Result<()> {
    let output = board.run(command)?;
    let said = String::from_utf8_lossy(&output.stderr);
    let is_right = output.status == status && said.contains(words);
    ensure!(
        is_right,
        "`{command}` exited with {}: {said}",
        output.status
    );
    Ok(())
}
