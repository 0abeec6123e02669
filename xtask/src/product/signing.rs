//! Signing TAs, with a key at hand or one that is kept elsewhere.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use teasel_descriptor::Ta;

use crate::{checkout, files, host};

/// Runs a program to success.
pub type Run<'a> = &'a dyn Fn(&mut Command) -> Result<()>;

pub struct Signer {
    /// The kit that the TAs are built with.
    pub dev_kit: PathBuf,
    /// A private key, or with `signatures` a public one.
    pub key: PathBuf,
    /// Where digests are left to be signed, and their signatures are found.
    pub signatures: Option<PathBuf>,
    /// What runs the kit's script.
    pub python: OsString,
}

impl Signer {
    /// Signs with the key that OP-TEE publishes.
    pub fn development(dev_kit: PathBuf) -> Result<Self> {
        let key = published_keys(&dev_kit).into_iter().next();
        let key = key
            .with_context(|| format!("{} has no default key; give --ta-key", dev_kit.display()))?;
        Ok(Self {
            dev_kit,
            key,
            signatures: None,
            python: host::PYTHON.into(),
        })
    }

    /// Replaces `elf` with the signed TA.
    pub fn sign(&self, run: Run, ta: Ta, elf: &Path) -> Result<()> {
        let script = |verb: &str| {
            let mut command = Command::new(&self.python);
            command.arg(self.dev_kit.join("scripts/sign_encrypt.py"));
            command
                .args([verb, "--uuid", ta.uuid(), "--key"])
                .arg(&self.key);
            command.arg("--in").arg(elf);
            command
        };
        let signed = elf.with_extension("signed");
        let mut finish = script("sign-enc");
        if let Some(directory) = &self.signatures {
            files::create_dir(directory)?;
            let [digest, signature] =
                ["digest", "sig"].map(|kind| directory.join(ta.name()).with_extension(kind));
            run(script("digest").arg("--dig").arg(&digest))?;
            if !signature.exists() {
                bail!("sign {} as {}", digest.display(), signature.display());
            }
            finish = script("stitch");
            finish.arg("--sig").arg(signature);
        }
        run(finish.arg("--out").arg(&signed))?;
        Ok(fs::rename(signed, elf)?)
    }
}

/// Checks `--dev-kit`.
pub fn check_kit(kit: &Path) -> Result<()> {
    ensure!(
        kit.join("lib/libutee.a").exists(),
        "--dev-kit: {} has no lib/libutee.a; name OP-TEE's export-ta_arm32 or export-ta_arm64",
        kit.display()
    );
    Ok(())
}

/// Checks `--ta-key`, and writes its public half to a file in `scratch`.
pub fn check_key(key: &Path, may_be_public: bool, scratch: &Path) -> Result<PathBuf> {
    let (name, public) = (key.display(), public_half(key)?);
    ensure!(
        !public.is_empty(),
        "--ta-key: {name} is not an unencrypted RSA key in PEM"
    );
    ensure!(
        may_be_public || !rsa(key, &["-pubout"])?.is_empty(),
        "--ta-key: {name} is a public key; add --signatures DIR to sign elsewhere"
    );
    let file = scratch.join("ta-key.pub");
    fs::write(&file, format!("{public}\n"))?;
    let bits = modulus_bits(&["rsa", "-pubin"], &file)?;
    ensure!(
        (2048..=4096).contains(&bits),
        "--ta-key: {name} has {bits} bits; OP-TEE takes 2048 to 4096"
    );
    Ok(file)
}

/// Fails if `key` is one that OP-TEE publishes, or the default of one of these kits or `trees`.
pub fn refuse_published<'a>(
    key: &Path,
    trees: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let mut published = files::walk(&checkout("crates/cli/src/doctor/published-keys"))?;
    published.extend(trees.into_iter().flat_map(|tree| published_keys(tree)));
    let public = public_half(key)?;
    for other in published {
        ensure!(
            public_half(&other)? != public,
            "--production refuses {}: it is OP-TEE's default signing key, which everybody has. \
             Make your own: cargo xtask keys DIR",
            key.display()
        );
    }
    Ok(())
}

/// The size of the RSA key in a `file` that OpenSSL's `command` reads, or else zero.
pub fn modulus_bits(command: &[&str], file: &Path) -> Result<usize> {
    let mut openssl = Command::new("openssl");
    openssl.args(command).args(["-noout", "-modulus", "-in"]);
    let answer = host::ask(openssl.arg(file))?;
    Ok(4 * answer.trim_start_matches("Modulus=").len())
}

/// The default signing keys in a TA kit or an OP-TEE tree.
fn published_keys(directory: &Path) -> Vec<PathBuf> {
    let keys = ["keys/default_ta.pem", "keys/default.pem"].map(|key| directory.join(key));
    keys.into_iter().filter(|key| key.exists()).collect()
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
