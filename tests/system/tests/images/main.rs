//! `cargo xtask image`, and what it writes at work on the emulated board.

mod development;
mod production;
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
        .output()?;
    ensure!(
        output.status.success(),
        "{script}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}
