//! Runs cryptsetup and mkfs. A passphrase reaches cryptsetup through a pipe, never through a file.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::failure::{Cause, Failure, Result};

/// cryptsetup's exit status when no key slot takes the passphrase.
const WRONG_PASSPHRASE: i32 = 2;

pub fn mapped(mapping: &str) -> PathBuf {
    Path::new("/dev/mapper").join(mapping)
}

pub fn is_luks(device: &Path) -> Result<bool> {
    let output = output_of(cryptsetup("isLuks").arg(device), &[])?;
    Ok(output.status.success())
}

/// Writes only to `header`, which describes data that starts `offset` bytes into `device`.
pub fn format(device: &Path, header: &Path, offset: u64, passphrase: &[u8]) -> Result {
    let mut command = cryptsetup("luksFormat");
    command.args(["--batch-mode", "--type=luks2", "--key-file=-"]);
    // A random passphrase needs no stretching, and Argon2 would cost each boot seconds and RAM.
    command.args(["--pbkdf=pbkdf2", "--pbkdf-force-iterations=1000"]);
    // At a first boot, /dev/urandom may not be seeded yet.
    command.args(["--use-random", "--force-password"]);
    command.arg(format!("--offset={}", offset / 512));
    run(command.arg("--header").args([header, device]), passphrase)
}

pub fn check_passphrase(device: &Path, passphrase: &[u8]) -> Result {
    unlock(
        cryptsetup("open").arg("--test-passphrase").arg(device),
        device,
        passphrase,
    )
}

pub fn open(device: &Path, header: Option<&Path>, mapping: &str, passphrase: &[u8]) -> Result {
    let mut command = cryptsetup("open");
    if let Some(header) = header {
        command.arg("--header").arg(header);
    }
    unlock(command.arg(device).arg(mapping), device, passphrase)
}

pub fn close(mapping: &str) -> Result {
    run(cryptsetup("close").arg(mapping), &[])
}

/// mkfs syncs the device before it ends.
pub fn make_file_system(mapping: &str) -> Result {
    run(
        Command::new("mkfs.ext4").arg("-q").arg(mapped(mapping)),
        &[],
    )
}

fn cryptsetup(action: &str) -> Command {
    let mut command = Command::new("cryptsetup");
    command.arg(action);
    command
}

fn unlock(command: &mut Command, device: &Path, passphrase: &[u8]) -> Result {
    let output = output_of(command.arg("--key-file=-"), passphrase)?;
    if output.status.code() == Some(WRONG_PASSPHRASE) {
        let message = "this device's secret does not open it; it comes from another device, \
                       from before a reset or from a disk of another name, and was left as it is";
        return Err(Failure::new(Cause::NotAuthentic, message).about(device.display()));
    }
    succeeded(command, &output)
}

fn run(command: &mut Command, input: &[u8]) -> Result {
    let output = output_of(command, input)?;
    succeeded(command, &output)
}

fn succeeded(command: &Command, output: &Output) -> Result {
    if output.status.success() {
        return Ok(());
    }
    let (program, said) = (
        command.get_program().display(),
        String::from_utf8_lossy(&output.stderr),
    );
    let message = format!("{program} failed ({}): {}", output.status, said.trim());
    Err(Failure::new(Cause::Other, message))
}

fn output_of(command: &mut Command, input: &[u8]) -> Result<Output> {
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    let outcome = command
        .stderr(Stdio::piped())
        .spawn()
        .and_then(|mut child| {
            let written = child.stdin.take().map(|mut pipe| pipe.write_all(input));
            let output = child.wait_with_output()?;
            // A program that failed may not have read it, and gives the better reason.
            written.filter(|_| output.status.success()).transpose()?;
            Ok(output)
        });
    outcome.map_err(|error| {
        let program = command.get_program().display();
        Failure::new(Cause::Other, format!("cannot run {program}: {error}"))
    })
}
