//! A key store that outlives the boot, and proof that a key in it works.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use openssl::hash::MessageDigest;
use openssl::pkey::{PKey, Public};
use openssl::sign::Verifier;
use tempfile::TempDir;
use xtask::{Board, Options};

/// OpenSSL's flags for taking a key from the TEE. No other code can load such a key.
pub const ENGINE: &str = "-engine teasel -keyform engine";

/// Stops tee-supplicant, and waits until its device is free. `board-supplicant` starts it again.
pub const STOP_SUPPLICANT: &str = "kill $(pidof tee-supplicant)
    while pgrep -x -r R,S,D 'tee-s.*' >/dev/null; do sleep 0.05; done";

/// A disk and a shared directory.
pub struct Device(TempDir);

impl Device {
    pub fn new() -> Result<Self> {
        let device = Self(tempfile::tempdir()?);
        std::fs::create_dir(device.path("share"))?;
        Ok(device)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn options(&self) -> Options {
        Options {
            disk: Some(self.path("disk")),
            share: Some(self.path("share")),
            timeout: Some(600),
            cpus: Some(1),
            ..Options::default()
        }
    }

    pub fn boot(&self) -> Result<Board> {
        Board::boot(&self.options())
    }
}

pub fn create(board: &mut Board, name: &str, key_type: &str) -> Result<PKey<Public>> {
    board.check(&format!("teasel key create {name} --type {key_type}"))?;
    public_key(board, name)
}

pub fn public_key(board: &mut Board, name: &str) -> Result<PKey<Public>> {
    let pem = board.check(&format!("teasel key public {name}"))?;
    Ok(PKey::public_key_from_pem(pem.as_bytes())?)
}

/// The names of root's keys, sorted.
pub fn names(board: &mut Board) -> Result<Vec<String>> {
    let names =
        board.check("teasel key list --json >/tmp/keys; jq -r '.. | .name? // empty' /tmp/keys")?;
    let mut names: Vec<_> = names.lines().map(str::to_owned).collect();
    names.sort();
    Ok(names)
}

/// Has the stored RSA or EC key `name` sign, and verifies that on the host.
pub fn check_signs(board: &mut Board, name: &str, public: &PKey<Public>) -> Result<()> {
    let message = fastrand::u64(..).to_string();
    let output = board.run(&format!(
        "printf {message} | openssl dgst {ENGINE} -sha256 -sign teasel:{name}"
    ))?;
    ensure!(
        output.status == 0,
        "{name} cannot sign: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let mut verifier = Verifier::new(MessageDigest::sha256(), public)?;
    ensure!(
        verifier.verify_oneshot(&output.stdout, message.as_bytes())?,
        "{name} is another key"
    );
    Ok(())
}

/// Runs a command that must fail, and returns all that it said, in lower case.
pub fn refusal(board: &mut Board, command: &str) -> Result<String> {
    let output = board.run(command)?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).to_lowercase();
    ensure!(
        (1..126).contains(&output.status),
        "`{command}` exited with {}: {said}",
        output.status
    );
    Ok(said)
}

/// The shell commands under `heading` in a page of the manual.
pub fn documented(page: &str, heading: &str) -> Result<Vec<String>> {
    let text = std::fs::read_to_string(xtask::checkout("docs").join(page))?;
    let mut sections = text.split("\n## ");
    let section = sections.find(|section| section.starts_with(heading));
    let blocks = section.unwrap_or_default().split("```");
    let commands: Vec<_> = blocks
        .filter_map(|block| Some(block.strip_prefix("sh\n")?.to_owned()))
        .collect();
    ensure!(
        !commands.is_empty(),
        "{page} has no commands under {heading:?}"
    );
    Ok(commands)
}
