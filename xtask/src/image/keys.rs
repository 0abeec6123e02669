//! The keys that sign an image. Whoever has one of them can read every stored key.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::{Arguments, card};
use crate::product::signing::published_keys;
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
    let (name, public) = (key.display(), public_half(key)?);
    ensure!(
        !public.is_empty(),
        "--ta-key: {name} is not an unencrypted RSA key in PEM"
    );
    ensure!(
        arguments.signatures.is_some() || !rsa(key, &["-pubout"])?.is_empty(),
        "--ta-key: {name} is a public key; add --signatures DIR to sign elsewhere"
    );
    let file = scratch.join("ta-key.pub");
    fs::write(&file, format!("{public}\n"))?;
    let bits = modulus_bits(&["rsa", "-pubin"], &file)?;
    ensure!(
        (2048..=4096).contains(&bits),
        "--ta-key: {name} has {bits} bits; OP-TEE takes 2048 to 4096"
    );

    if arguments.production {
        let mut published = files::walk(&checkout("crates/cli/src/doctor/published-keys"))?;
        for directory in [&arguments.dev_kit, &arguments.optee_src]
            .into_iter()
            .flatten()
        {
            published.extend(published_keys(directory));
        }
        for other in published {
            ensure!(
                public_half(&other)? != public,
                "--production refuses {name}: it is OP-TEE's default signing key, which everybody \
                 has. Make your own: cargo xtask keys DIR"
            );
        }
    }
    Ok(Some(file))
}

/// The size of the RSA key in a `file` that OpenSSL's `command` reads, or else zero.
pub fn modulus_bits(command: &[&str], file: &Path) -> Result<usize> {
    let mut openssl = Command::new("openssl");
    openssl.args(command).args(["-noout", "-modulus", "-in"]);
    let answer = host::ask(openssl.arg(file))?;
    Ok(4 * answer.trim_start_matches("Modulus=").len())
}

/// In PEM, or empty if the file holds no RSA key.
fn public_half(key: &Path) -> Result<String> {
    let from_private = rsa(key, &["-pubout"])?;
    if from_private.is_empty() {
        rsa(key, &["-pubin", "-pubout"])
    } else {
        Ok(from_private)
    }
}

fn rsa(key: &Path, arguments: &[&str]) -> Result<String> {
    let mut openssl = Command::new("openssl");
    openssl
        .args(["rsa", "-inform", "PEM", "-passin", "pass:", "-in"])
        .arg(key);
    host::ask(openssl.args(arguments).stdin(Stdio::null()))
}
