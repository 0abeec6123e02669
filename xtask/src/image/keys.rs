//! The keys that sign an image. Whoever has one of them can read every stored key.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Arguments, card};
use crate::product::signing;
use crate::{checkout, files, host, step};

/// The sizes of RSA key that the boot ROM, U-Boot and OP-TEE all take.
pub const BITS: [usize; 3] = [2048, 3072, 4096];

/// Makes every key in a new `directory`, which appears only when it is complete.
pub fn generate(directory: &Path, bits: usize) -> Result<()> {
    ensure!(BITS.contains(&bits), "--bits is 2048, 3072 or 4096");
    let name = directory.display();
    ensure!(
        directory.symlink_metadata().is_err(),
        "{name} exists; keys are never replaced, so name a new directory"
    );
    let tools = card::with_signing_tools()?;
    host::install_packages()?;
    let place = path::absolute(directory)?;
    let parent = place.parent().context("name a new directory")?;
    files::create_dir(parent)?;
    let draft = tempfile::tempdir_in(parent)?;
    step::perform("Making the keys", "check the free disk space", |step| {
        let mut script = Command::new(checkout("firmware/device/keys.sh"));
        script.env("PATH", tools);
        step.run(script.current_dir(&draft).arg(bits.to_string()))
    })?;
    fs::rename(&draft, directory).with_context(|| format!("cannot create {name}"))?;
    eprintln!(
        "Keep {name}/keys secret, and back it up: a closed device starts nothing else. Next:\n\
         cargo xtask image --production --boot-keys {name} --ta-key {name}/keys/ta_key.pem"
    );
    Ok(())
}

/// Checks `--ta-key`, and writes its public half to a file in `scratch`.
pub fn check(arguments: &Arguments, scratch: &Path) -> Result<Option<PathBuf>> {
    let Some(key) = &arguments.ta_key else {
        return Ok(None);
    };
    host::install_packages()?;
    let public = signing::check_key(key, arguments.signatures.is_some(), scratch)?;
    if arguments.production {
        let trees = [&arguments.dev_kit, &arguments.optee_src];
        signing::refuse_published(key, trees.into_iter().flatten())?;
    }
    Ok(Some(public))
}
