//! The SD card of the i.MX7 SABRE board, on which each stage of the boot checks the next.
//!
//! The boot ROM checks U-Boot ([`hab`]), U-Boot checks the [`fit`] that holds OP-TEE and Linux, and
//! Linux checks each block of the [`root`].

mod fit;
mod hab;
pub(super) mod linux;
mod root;
mod u_boot;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use self::fit::Fit;
pub use self::hab::search_path as with_signing_tools;
use self::u_boot::UBoot;
use super::Manifest;
use crate::step::{self, Step};
use crate::{cache, checkout, files, host};

/// What goes onto a card.
pub struct Card<'a> {
    /// What `Core::build` returned.
    pub core: &'a Path,
    pub packages: &'a [PathBuf],
    /// Trees to lay over the root, in order.
    pub root_files: Vec<PathBuf>,
    /// What `cargo xtask keys` made. Without it, U-Boot is not signed.
    pub keys: Option<&'a Path>,
    /// Where what needs a signature is left, and the signatures are found.
    pub signatures: Option<&'a Path>,
}

/// A directory laid out like that of the keys, to sign in.
struct Signer<'a> {
    directory: PathBuf,
    /// Set when the private keys are kept elsewhere.
    signatures: Option<&'a Path>,
}

impl Card<'_> {
    /// Writes `sdcard.img`, its boot files and any `fuses.txt` to `out`.
    pub fn write(&self, out: &Path, manifest: &mut Manifest) -> Result<()> {
        host::install(&["cpio", "cryptsetup-bin", "fdisk", "kmod"])?;
        let (u_boot, kernel) = (UBoot::build()?, linux::kernel()?);
        let initramfs = linux::initramfs(&kernel)?;
        // In the cache, so that Debian's files can be linked instead of copied.
        let scratch = tempfile::tempdir_in(cache::directory()?)?;
        let root = root::pack(self, &kernel, scratch.path(), manifest)?;

        let options = fs::read_to_string(self.core.join("options"))?;
        let enables_tzasc = (options.lines().rev())
            .find_map(|option| option.strip_prefix("CFG_TZC380="))
            .is_some_and(|value| value == "y");
        let (boot_image, fit_image) = (out.join("u-boot-dtb.imx"), out.join("boot.itb"));
        let fit = Fit {
            core: self.core,
            kernel: &kernel,
            initramfs: &initramfs,
            root_arguments: &root.kernel_arguments,
        };
        let remedy = "check the keys and any signatures, as docs/secure-boot.md describes";
        step::routine("Signing the boot chain", remedy, |step| {
            let signer = self.signer(step, scratch.path())?;
            let key = fit::PublicKey::of(&signer)?;
            let control = u_boot.control_tree(step, &key, scratch.path())?;
            let blocks = u_boot.join(step, &control, enables_tzasc, &boot_image)?;

            // Both are tried, so that one run leaves all that needs a signature.
            let mut outcomes = vec![fit.write(step, &u_boot, &signer, &control, &fit_image)];
            if self.keys.is_some() {
                let signed = hab::sign(step, &signer, &boot_image, &blocks);
                outcomes
                    .push(signed.and_then(|fuses| Ok(fs::write(out.join("fuses.txt"), fuses)?)));
                u_boot.with_prompt(step, scratch.path(), &out.join("u-boot-prompt.imx"))?;
            }
            let failures: String = (outcomes.iter())
                .filter_map(|outcome| Some(format!("\n  {:#}", outcome.as_ref().err()?)))
                .collect();
            ensure!(failures.is_empty(), "{failures}");
            Ok(())
        })?;
        let remedy = "check that 1 GB of disk is free, and the size of any --root-files";
        step::routine("Writing the SD card image", remedy, |step| {
            step.run(
                Command::new(checkout("firmware/device/card.sh"))
                    .arg(out.join("sdcard.img"))
                    .args([&boot_image, &fit_image, &root.image]),
            )
        })?;

        for (name, entry, licence) in [
            ("U-Boot", &u_boot.directory, "GPL-2.0-or-later"),
            ("Linux", &kernel, "GPL-2.0-only"),
        ] {
            manifest.add_source(name, &fs::read_to_string(entry.join("version"))?, licence);
        }
        manifest.set(
            "card",
            json!({
                "signed_for_hab": self.keys.is_some(),
                "enables_tzasc": enables_tzasc,
                "root_hash": root.hash,
            }),
        );
        Ok(())
    }

    fn signer(&self, step: &Step, scratch: &Path) -> Result<Signer<'_>> {
        let directory = scratch.join("signer");
        files::create_dir(&directory.join("signing"))?;
        for part in ["crts", "keys"] {
            match self.keys {
                Some(keys) => symlink(path::absolute(keys)?.join(part), directory.join(part))?,
                None => files::create_dir(&directory.join(part))?,
            }
        }
        if self.keys.is_none() {
            // The FIT is checked all the same, against a key that signs nothing else.
            step.run(
                Command::new("openssl")
                    .current_dir(&directory)
                    .args(["req", "-x509", "-newkey", "rsa:2048", "-noenc"])
                    .args([
                        "-subj",
                        "/CN=fit",
                        "-keyout",
                        fit::KEY,
                        "-out",
                        fit::CERTIFICATE,
                    ]),
            )?;
        }
        Ok(Signer {
            directory,
            signatures: self.signatures.filter(|_| self.keys.is_some()),
        })
    }
}

/// Checks that `--boot-keys` has the files that signing needs, before anything is built.
pub fn check_keys(keys: &Path, are_elsewhere: bool) -> Result<()> {
    let name = keys.display();
    for file in [fit::CERTIFICATE].iter().chain(&hab::PUBLIC_FILES) {
        ensure!(
            keys.join(file).is_file(),
            "--boot-keys: {name} has no {file}; `cargo xtask keys DIR` makes such a directory"
        );
    }
    for file in [fit::KEY].iter().chain(&hab::KEYS) {
        ensure!(
            are_elsewhere || keys.join(file).is_file(),
            "--boot-keys: {name} has no {file}; add --signatures DIR to sign elsewhere"
        );
    }
    Ok(())
}

/// Leaves `requests` in `signatures`, and returns the answer to them, which is called `name` there.
fn signed_elsewhere(signatures: &Path, requests: &[PathBuf], name: &str) -> Result<PathBuf> {
    let mut left = PathBuf::new();
    for request in requests {
        left = signatures.join(request.file_name().unwrap_or_default());
        files::install(request, &left)?;
    }
    let answer = signatures.join(name);
    ensure!(
        answer.exists(),
        "sign {} as {}",
        left.display(),
        answer.display()
    );
    Ok(answer)
}

/// A file of the checkout, with a value in place of each word between @s.
fn fill_in(template: &str, values: &[(&str, &str)]) -> Result<String> {
    let text = String::from_utf8(files::read(&checkout(template))?)?;
    Ok(values.iter().fold(text, |text, (word, value)| {
        text.replace(&format!("@{word}@"), value)
    }))
}
