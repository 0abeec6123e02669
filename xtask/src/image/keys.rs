//! Checks on the key that signs the TAs. Whoever has it can read every stored key.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::Arguments;
use crate::product::signing::published_keys;
use crate::{checkout, files, host};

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
    let modulus = rsa(&file, &["-pubin", "-noout", "-modulus"])?;
    let bits = 4 * modulus.trim_start_matches("Modulus=").len();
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
                 has. Make your own: openssl genrsa -out ta-key.pem 4096"
            );
        }
    }
    Ok(Some(file))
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
