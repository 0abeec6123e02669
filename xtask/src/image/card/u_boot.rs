//! U-Boot: built once, and joined with a key for each card.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::fit::PublicKey;
use crate::cache::Key;
use crate::step::{self, Step};
use crate::{apt, checkout, files};

/// Debian 12's U-Boot is two years older, and has no tool that adds a public key alone.
const SUITE: &str = "trixie";
const ENTRY: &str = "0x87800000";

/// Takes the TrustZone address space controller out of bypass, by bit 0 of IOMUXC_GPR9. That is
/// safe only while nothing uses the RAM, so it comes first in the DCD.
const ENABLE_TZASC: &str = "DATA 4 0x30340024 0x1\nCHECK_BITS_SET 4 0x30340024 0x1\n";

pub struct UBoot {
    /// What firmware/u-boot/build.sh wrote, and the source's `version`.
    pub directory: PathBuf,
}

impl UBoot {
    pub fn build() -> Result<Self> {
        let script = checkout("firmware/u-boot/build.sh");
        let config = checkout("firmware/u-boot/sabre.config");
        let key = Key::new("u-boot").text(SUITE);
        let key = key.content(&script)?.content(&config)?;
        let directory = key.get_or_build(|out| {
            let source = apt::source(SUITE, "u-boot")?;
            let remedy = "check any change to firmware/u-boot";
            step::perform("Building U-Boot", remedy, |step| {
                let tree = out.join("tree");
                apt::unpack_source(step, &source, &tree)?;
                step.run(Command::new(&script).args([&tree, &config]).arg(out))?;
                files::remove_dir(&tree)
            })
        })?;
        Ok(Self { directory })
    }

    /// One of its tools, which dates nothing.
    pub fn tool(&self, name: &str) -> Command {
        let mut tool = Command::new(self.directory.join(name));
        tool.env("SOURCE_DATE_EPOCH", "0");
        tool
    }

    /// U-Boot's own device tree, which has it require `key` of a FIT and never offer a prompt.
    pub fn control_tree(&self, step: &Step, key: &PublicKey, scratch: &Path) -> Result<PathBuf> {
        let tree = scratch.join("control.dtb");
        files::install(&self.directory.join("u-boot.dtb"), &tree)?;
        configure(step, &tree, "bootcmd", "s", "boot")?;
        configure(step, &tree, "bootsecure", "i", "1")?;
        files::install(&key.certificate, &scratch.join("fit.crt"))?;
        step.run(
            self.tool("fdt_add_pubkey")
                .args(["-a", &key.algorithm(), "-r", "conf", "-n", "fit", "-k"])
                .args([scratch, &tree]),
        )?;
        Ok(tree)
    }

    /// Writes a U-Boot that stops at its prompt. It is never signed, so no closed device runs it.
    pub fn with_prompt(&self, step: &Step, scratch: &Path, image: &Path) -> Result<()> {
        let tree = scratch.join("prompt.dtb");
        files::install(&self.directory.join("u-boot.dtb"), &tree)?;
        configure(step, &tree, "bootdelay", "i", "-1")?;
        self.join(step, &tree, false, image).map(drop)
    }

    /// Writes an image for the boot ROM, and returns the blocks that a signature must cover.
    pub fn join(&self, step: &Step, tree: &Path, tzasc: bool, image: &Path) -> Result<String> {
        let (code, script) = (tree.with_extension("bin"), tree.with_extension("cfg"));
        let parts = [&self.directory.join("u-boot-nodtb.bin"), tree].map(files::read);
        fs::write(
            &code,
            parts.into_iter().collect::<Result<Vec<_>>>()?.concat(),
        )?;
        let mut dcd = fs::read_to_string(self.directory.join("imximage.cfg"))?;
        if tzasc {
            let first = dcd.find("\nDATA ").context("U-Boot's DCD is empty")?;
            dcd.insert_str(first + 1, ENABLE_TZASC);
        }
        fs::write(&script, dcd)?;

        let mut mkimage = self.tool("mkimage");
        mkimage.args(["-T", "imximage", "-e", ENTRY, "-n"]);
        let report = step.read(mkimage.arg(script).arg("-d").args([&code, image]))?;
        let blocks = (report.lines()).find_map(|line| line.strip_prefix("HAB Blocks:"));
        Ok(blocks
            .context("mkimage reported no HAB blocks")?
            .trim()
            .into())
    }
}

fn configure(step: &Step, tree: &Path, name: &str, kind: &str, value: &str) -> Result<()> {
    let mut fdtput = Command::new("fdtput");
    fdtput.args(["--auto-path", "--type", kind, "--"]);
    step.run(fdtput.arg(tree).args(["/config", name, value]))
}
