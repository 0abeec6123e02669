//! A failure that passes costs nothing, even on firmware that answers it by deleting files.

use anyhow::{Result, ensure};
use store::{Device, STOP_SUPPLICANT};
use xtask::{Board, Firmware, Options, Target, checkout, cross};

const FILES: &str = "cd /data/tee; sha256sum *";

#[test]
fn unpatched_firmware_loses_nothing_to_an_accident() -> Result<()> {
    let device = Device::new()?;
    compile(&device, "faulty_disk", &["-shared", "-fPIC"])?;
    compile(&device, "full_heap", &[])?;
    let mut board = Board::boot(&Options {
        firmware: Firmware::Stock,
        ..device.options()
    })?;
    board.check("printf first | teasel secret put pw; teasel key create key --type aes128")?;
    // It loads the other TAs, which OP-TEE notes in the store.
    board.check("teasel doctor")?;

    files_of_another_owner(&mut board)?;
    a_file_that_is_missing_for_a_while(&mut board)?;
    a_disk_that_fails_once(&mut board)?;
    a_full_secure_heap(&mut board)?;

    let mut board = board.reboot()?;
    assert_whole(&mut board, "last")
}

fn files_of_another_owner(board: &mut Board) -> Result<()> {
    let before = board.check(FILES)?;
    board.check(&format!(
        "{STOP_SUPPLICANT}; chown bob /dev/teepriv0 /data/ /data/tee
         setpriv --reuid bob --regid bob --init-groups board-supplicant"
    ))?;
    for command in ["teasel doctor", "teasel key create other --type aes128"] {
        let said = store::refusal(board, command)?;
        assert!(said.contains("give them to its user"), "{said}");
    }
    assert_eq!(board.check(FILES)?, before);
    board.check("chown -R bob /data/tee")?;
    assert_whole(board, "first")
}

fn a_file_that_is_missing_for_a_while(board: &mut Board) -> Result<()> {
    let before = board.check(FILES)?;
    // The first two objects are OP-TEE's own.
    board.check("mkdir /data/away; mv /data/tee/[2-9] /data/away")?;
    let said = store::refusal(board, "teasel doctor")?;
    assert!(said.contains("damaged"), "{said}");
    board.check("mv /data/away/* /data/tee")?;
    assert_eq!(board.check(FILES)?, before);
    assert_whole(board, "first")
}

fn a_disk_that_fails_once(board: &mut Board) -> Result<()> {
    board.check(&format!(
        "{STOP_SUPPLICANT}; LD_PRELOAD=/share/faulty_disk board-supplicant; teasel secret list"
    ))?;
    for step in [
        "open-index",
        "read-index",
        "open-object",
        "read-object",
        "write-object",
        "find-old-object",
        "write-index",
        "after-commit",
    ] {
        let change = format!("touch /tmp/fail-{step}; printf {step} | teasel secret put pw");
        store::refusal(board, &change)?;
        let value = board.check(&format!("test ! -e /tmp/fail-{step}; teasel secret get pw"))?;
        let is_stored = step == "after-commit";
        assert_eq!(value, if is_stored { step } else { "first" }, "{step}");
    }
    assert_whole(board, "after-commit")
}

fn a_full_secure_heap(board: &mut Board) -> Result<()> {
    let failures = board.check("/share/full_heap 'printf last | teasel secret put pw'")?;
    let provoked = |count: &str| count.parse().is_ok_and(|count: u32| count > 0);
    assert!(failures.split_whitespace().all(provoked), "{failures}");
    Ok(())
}

/// `doctor` has the TAs read everything again.
fn assert_whole(board: &mut Board, secret: &str) -> Result<()> {
    let said = board.check("teasel doctor")?;
    let is_whole = said.contains("readable: 1 key") && said.contains("readable: 1 secret");
    assert!(is_whole, "{said}");
    assert_eq!(board.check("teasel secret get pw")?, secret);
    Ok(())
}

pub fn compile(device: &Device, name: &str, flags: &[&str]) -> Result<()> {
    let source = checkout("tests/system/tests/system/accidents").join(format!("{name}.c"));
    let mut compiler = cross::cc(&Target::ARMHF, cross::OpenSsl::V3)?;
    compiler
        .args(["-O1", "-Wall", "-Wextra", "-Werror"])
        .args(flags);
    compiler
        .arg(source)
        .arg("-o")
        .arg(device.path("share").join(name));
    ensure!(compiler.status()?.success(), "cannot compile {name}.c");
    Ok(())
}
