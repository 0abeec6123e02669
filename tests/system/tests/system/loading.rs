//! The tuned firmware keeps the TAs that it has verified. That must never change which ones load.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use store::{Device, STOP_SUPPLICANT};
use teasel_descriptor::Ta;
use xtask::{Board, Firmware, Options, Target, cross};

use crate::accidents;

const HASH: &str = "printf abc | openssl dgst -engine teasel -sha256";
const DIGEST: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const ACCESS_CONFLICT: &str = "0xffff0003";

#[test]
fn a_ta_that_was_loaded_is_refused_once_it_is_changed_missing_or_outdated() -> Result<()> {
    let device = Device::new()?;
    accidents::compile(&device, "faulty_answers", &["-shared", "-fPIC"])?;
    let mut board = Board::boot(&Options {
        firmware: Firmware::Production,
        cpus: Some(1),
        share: device.options().share,
        ..Options::default()
    })?;
    board.check(&format!(
        "{STOP_SUPPLICANT}; LD_PRELOAD=/share/faulty_answers board-supplicant"
    ))?;
    let uuid = Ta::Digest.uuid();
    let ta = format!("/lib/optee_armtz/{uuid}.ta");
    board.check(&format!("cp {ta} /tmp/first"))?;
    sign_second_version(&mut board)?;

    let overwrite = |at: &str| format!("printf changed | dd of={ta} bs=1 seek={at} conv=notrunc");
    let upgrade = format!("cp /tmp/second {ta}; {HASH} | grep {DIGEST}");
    for (change, reason) in [
        (overwrite("100"), "digest ta"),
        (overwrite("20000"), "digest ta"),
        (overwrite(&format!("$(($(wc -c <{ta}) - 7))")), "digest ta"),
        (format!("printf 0 >>{ta}"), "digest ta"),
        (format!("rm {ta}"), "digest ta"),
        // On a third request, the later version would load and leave the first one kept.
        (
            format!("cp /tmp/second {ta}; touch /tmp/ta-not-found-1 /tmp/ta-not-found-2"),
            "digest ta",
        ),
        (format!("{upgrade}; cp /tmp/first {ta}"), ACCESS_CONFLICT),
    ] {
        board.check(&format!(
            "cp /tmp/first {ta}; {HASH} | grep {DIGEST}; {change}"
        ))?;
        let said = store::refusal(&mut board, HASH)?;
        assert!(said.contains(reason), "after {change}: {said}");
    }
    // The second of these runs the copy that was kept.
    board.check(&format!(
        "cp /tmp/second {ta}; for _ in 1 2; do {HASH} | grep {DIGEST}; done"
    ))?;
    Ok(())
}

/// Makes /tmp/second, which is the ELF of /tmp/first under a header with a higher version.
fn sign_second_version(board: &mut Board) -> Result<()> {
    let (scratch, kit) = (tempfile::tempdir()?, cross::dev_kit(&Target::ARMHF)?);
    let first = board.run("cat /tmp/first")?.stdout;
    let elf_len = u32::from_le_bytes(first[8..12].try_into()?) as usize;
    fs::write(scratch.path().join("elf"), &first[first.len() - elf_len..])?;

    let mut sign = Command::new("/usr/bin/python3");
    sign.current_dir(&scratch);
    sign.arg(kit.join("scripts/sign_encrypt.py"));
    sign.args(["sign-enc", "--uuid", Ta::Digest.uuid(), "--ta-version", "1"]);
    sign.args(["--in", "elf", "--out", "signed", "--key"]);
    let outcome = sign.arg(kit.join("keys/default_ta.pem")).output()?;
    ensure!(outcome.status.success(), "{outcome:?}");

    let signed = fs::read(scratch.path().join("signed"))?;
    let header = &signed[..signed.len() - elf_len];
    let header: String = header.iter().map(|byte| format!("\\{byte:03o}")).collect();
    let join = format!("(printf '{header}'; tail -c {elf_len} /tmp/first) >/tmp/second");
    board.check(&join).map(drop)
}
