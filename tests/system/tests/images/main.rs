//! `cargo xtask image`, and what it writes at work on the emulated board. Each module with tests
//! is a part of `cargo xtask soak`.

mod acceptance;
mod card;
mod hab;
mod packages;
mod production;
mod quick;
mod systemd;
mod tampering;
mod vendor;

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Result, ensure};

/// Runs `cargo xtask image`. A word that starts with `./` is a file in `directory`.
fn try_image(directory: &Path, flags: &str) -> Result<Output> {
    let mut cargo = xtask::cross::host_cargo(&xtask::checkout(""));
    cargo.args(["xtask", "image"]);
    for word in flags.split_whitespace() {
        match word.strip_prefix("./") {
            Some(file) => cargo.arg(directory.join(file)),
            None => cargo.arg(word),
        };
    }
    Ok(cargo.output()?)
}

/// Runs a `cargo xtask image` that must fail, and returns what it said.
fn refusal(directory: &Path, flags: &str) -> Result<String> {
    let output = try_image(directory, flags)?;
    ensure!(!output.status.success(), "{flags} was accepted");
    Ok(String::from_utf8(output.stderr)?)
}

fn image(directory: &Path, flags: &str) -> Result<()> {
    let output = try_image(directory, flags)?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

/// Runs a script on the host, and returns its output.
fn shell(directory: &Path, script: &str) -> Result<String> {
    let output = Command::new("sh")
        .args(["-ec", script])
        .current_dir(directory)
        .env("PATH", xtask::image::with_signing_tools()?)
        .output()?;
    ensure!(
        output.status.success(),
        "{script}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}
