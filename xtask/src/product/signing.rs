//! Signing TAs, with a key at hand or one that is kept elsewhere.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use teasel_descriptor::Ta;

use crate::step::Step;
use crate::{files, host};

pub struct Signer {
    /// The kit that the TAs are built with.
    pub dev_kit: PathBuf,
    /// A private key, or with `signatures` a public one.
    pub key: PathBuf,
    /// Where digests are left to be signed, and their signatures are found.
    pub signatures: Option<PathBuf>,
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
        })
    }

    /// Replaces `elf` with the signed TA.
    pub fn sign(&self, step: &Step, ta: Ta, elf: &Path) -> Result<()> {
        let script = |verb: &str| {
            let mut command = Command::new(host::PYTHON);
            command.arg(self.dev_kit.join("scripts/sign_encrypt.py"));
            command
                .args([verb, "--uuid", ta.uuid(), "--key"])
                .arg(&self.key);
            command.arg("--in").arg(elf);
            command
        };
        let signed = elf.with_extension("ta");
        let mut finish = script("sign-enc");
        if let Some(directory) = &self.signatures {
            files::create_dir(directory)?;
            let [digest, signature] =
                ["digest", "sig"].map(|kind| directory.join(ta.name()).with_extension(kind));
            step.run(script("digest").arg("--dig").arg(&digest))?;
            if !signature.exists() {
                bail!("sign {} as {}", digest.display(), signature.display());
            }
            finish = script("stitch");
            finish.arg("--sig").arg(signature);
        }
        step.run(finish.arg("--out").arg(&signed))?;
        Ok(fs::rename(signed, elf)?)
    }
}

/// The default signing keys in a TA kit or an OP-TEE tree.
pub fn published_keys(directory: &Path) -> Vec<PathBuf> {
    let keys = ["keys/default_ta.pem", "keys/default.pem"].map(|key| directory.join(key));
    keys.into_iter().filter(|key| key.exists()).collect()
}
