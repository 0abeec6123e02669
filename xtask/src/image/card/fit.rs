//! The FIT: OP-TEE, Linux, its device tree and its initramfs, under one signature.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::u_boot::UBoot;
use super::{Signer, fill_in, signed_elsewhere};
use crate::files;
use crate::image::keys;
use crate::product::signing;
use crate::step::Step;

pub const CERTIFICATE: &str = "crts/fit_crt.pem";
pub const KEY: &str = "keys/fit_key.pem";
const SIGNATURE: [&str; 2] = ["/configurations/gateway/signature", "value"];
const COMMAND_LINE: &str = "console=ttymxc0,115200 loglevel=5 panic=10";

pub struct Fit<'a> {
    pub core: &'a Path,
    pub kernel: &'a Path,
    pub initramfs: &'a Path,
    pub root_arguments: &'a str,
}

/// The key that U-Boot checks the FIT with.
pub struct PublicKey {
    pub certificate: PathBuf,
    bits: usize,
}

impl PublicKey {
    pub(super) fn of(signer: &Signer) -> Result<Self> {
        let certificate = signer.directory.join(CERTIFICATE);
        let bits = signing::modulus_bits(&["x509"], &certificate)?;
        ensure!(
            keys::BITS.contains(&bits),
            "{CERTIFICATE} must hold an RSA key of 2048, 3072 or 4096 bits"
        );
        Ok(Self { certificate, bits })
    }

    pub fn algorithm(&self) -> String {
        format!("sha256,rsa{}", self.bits)
    }
}

impl Fit<'_> {
    /// Writes the signed `image`, and checks it as a U-Boot with the tree `control` will.
    pub(super) fn write(
        &self,
        step: &Step,
        u_boot: &UBoot,
        signer: &Signer,
        control: &Path,
        image: &Path,
    ) -> Result<()> {
        let (key, parts) = (PublicKey::of(signer)?, signer.directory.join("fit"));
        self.gather(step, &key, &parts)?;
        let sign = |private: &Path| {
            let mut mkimage = u_boot.tool("mkimage");
            mkimage.current_dir(&parts).args(["-f", "boot.its", "-G"]);
            step.run(mkimage.args([private, image]))
        };

        let mut blame = format!("{KEY} is not the key of {CERTIFICATE}");
        if let Some(signatures) = signer.signatures {
            // mkimage tells what it signed only by signing it.
            let (stand_in, digest) = (parts.join("stand-in.pem"), parts.join("fit.sha256"));
            let mut generate = Command::new("openssl");
            generate.args(["genrsa", "-out"]).arg(&stand_in);
            step.run(generate.arg(key.bits.to_string()))?;
            sign(&stand_in)?;
            recover_digest(step, image, &stand_in, &digest)?;
            let signature = signed_elsewhere(signatures, &[digest], "fit.sig")?;
            blame = format!("{} is not of this build; sign again", signature.display());
            let bytes = files::read(&signature)?;
            let mut fdtput = Command::new("fdtput");
            fdtput.args(["--type", "bu"]).arg(image).args(SIGNATURE);
            step.run(fdtput.args(bytes.iter().map(u8::to_string)))?;
        } else {
            sign(&signer.directory.join(KEY))?;
        }

        let mut check = u_boot.tool("fit_check_sign");
        check.arg("-f").arg(image).arg("-k").arg(control);
        step.run(&mut check).context(blame)
    }

    /// Puts `boot.its`, and the files that it names, in `parts`.
    fn gather(&self, step: &Step, key: &PublicKey, parts: &Path) -> Result<()> {
        for file in [
            &self.core.join("tee-raw.bin"),
            &self.kernel.join("zImage"),
            &self.kernel.join("imx7d-sdb.dtb"),
            self.initramfs,
        ] {
            files::install(file, &parts.join(file.file_name().unwrap_or_default()))?;
        }
        step.run(
            Command::new("fdtput")
                .arg(parts.join("imx7d-sdb.dtb"))
                .args(["--type", "s", "/chosen", "bootargs"])
                .arg(format!("{COMMAND_LINE} {}", self.root_arguments)),
        )?;

        let header = files::read(&self.core.join("tee.bin"))?;
        let address = (header.strip_prefix(b"OPTE\x01"))
            .and_then(|_| header.get(16..)?.first_chunk().copied())
            .map(u32::from_le_bytes)
            .context("tee.bin does not begin with version 1 of OP-TEE's header")?;
        let values = [
            ("OPTEE_ADDRESS", &*format!("{address:#x}")),
            ("ALGORITHM", &key.algorithm()),
        ];
        let source = fill_in("firmware/device/boot.its", &values)?;
        Ok(fs::write(parts.join("boot.its"), source)?)
    }
}

/// Writes the digest that `key` signed in `image`.
fn recover_digest(step: &Step, image: &Path, key: &Path, digest: &Path) -> Result<()> {
    let mut fdtget = Command::new("fdtget");
    let numbers = step.read(fdtget.args(["--type", "bu"]).arg(image).args(SIGNATURE))?;
    let bytes: Result<Vec<u8>, _> = numbers.split_whitespace().map(str::parse).collect();
    let signature = key.with_extension("sig");
    fs::write(&signature, bytes?)?;
    step.run(
        Command::new("openssl")
            .args(["pkeyutl", "-verifyrecover", "-pkeyopt", "digest:sha256"])
            .args(["-inkey".as_ref(), key, "-in".as_ref(), &signature])
            .arg("-out")
            .arg(digest),
    )
}
