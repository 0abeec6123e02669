//! The example TA, built and signed by the commands of docs/own-ta.md, and variants of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use memchr::memmem;
use xtask::{Target, checkout, cross};

pub const UUID: &str = "5b1c0de5-73a4-4c8e-9f21-d06e8a47b3c9";
pub const SINGLE_INSTANCE: u32 = 1 << 2 | 1 << 3;

/// Runs `script` on the workstation, in `directory`, with the variables that the guide assumes.
pub fn workstation(directory: &Path, script: &str) -> Result<()> {
    // The emulated board's device key is public, and only Debian's Python has the signing script's modules.
    const PREAMBLE: &str = r#"teasel() { "$TEASEL/target/debug/teasel" "$@" --allow-development; }
        python3() { /usr/bin/python3 "$@"; }"#;
    let cargo = cross::ta_cargo(&Target::ARMHF)?;
    let mut shell = Command::new("bash");
    for (name, value) in cargo.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    let kit = cross::dev_kit(&Target::ARMHF)?;

    let output = shell
        .args(["-euc", &format!("{PREAMBLE}\n{script}")])
        .current_dir(directory)
        .env("TEASEL", checkout(""))
        .env("TA_KEY", kit.join("keys/default_ta.pem"))
        .output()?;
    ensure!(
        output.status.success(),
        "{script}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

/// Signs a copy of the example that has another header, as `directory/NAME.ta`.
pub fn variant(directory: &Path, name: &str, uuid: &str, stack_len: u32, flags: u32) -> Result<()> {
    let mut elf = fs::read(built())?;
    // The header starts with the UUID, the stack's size and the flags, and ends with eight 0xff.
    let is_header = |at: &usize| elf[at + 24..at + 32] == [0xff; 8];
    let at = memmem::find_iter(&elf, &in_header(UUID)?).find(is_header);
    let at = at.context("the TA has no header")?;
    let header = [
        &in_header(uuid)?[..],
        &stack_len.to_le_bytes(),
        &flags.to_le_bytes(),
    ]
    .concat();
    elf[at..at + header.len()].copy_from_slice(&header);
    fs::write(directory.join("variant"), elf)?;
    let sign = format!(
        r#"python3 "$TA_DEV_KIT_DIR/scripts/sign_encrypt.py" sign-enc --key "$TA_KEY" \
            --uuid {uuid} --in variant --out {name}.ta"#
    );
    workstation(directory, &sign)
}

fn built() -> PathBuf {
    checkout("tas/example/target/armv7-unknown-linux-gnueabihf/release/example-ta")
}

/// A `TEE_UUID` in memory.
fn in_header(uuid: &str) -> Result<[u8; 16]> {
    let mut bytes = u128::from_str_radix(&uuid.replace('-', ""), 16)?.to_be_bytes();
    for field in [0..4, 4..6, 6..8] {
        bytes[field].reverse();
    }
    Ok(bytes)
}
