//! `cargo xtask image`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::board::Parts;
use crate::{Firmware, Options, Target, files, firmware, product, step};

const NOTICE: &str = "\
DEVELOPMENT IMAGE: it protects nothing. The device key is all zeroes, and the TAs are signed
with a key that everybody has.
";

/// Writes into `out` everything that `run` boots with `firmware`.
pub fn image(firmware: Firmware, out: &Path) -> Result<()> {
    let target = &Target::ARMHF;
    let parts = Parts::build(&Options {
        firmware,
        ..Options::default()
    })?;
    product::build(target)?;

    files::install(&parts.optee, &out.join("tee-raw.bin"))?;
    files::install(&parts.kernel.join("zImage"), &out.join("zImage"))?;
    files::install(
        &parts.device_tree.join("board.dtb"),
        &out.join("imx7d-emulated.dtb"),
    )?;
    step::routine("Copying the root", "check the free disk space", |step| {
        step.run(Command::new("cp").args([&parts.root, &out.join("root.squashfs")]))
    })?;
    files::install_tree(&product::overlay(target)?.root, &out.join("overlay"))?;

    let kernel = String::from_utf8(files::read(&parts.kernel.join("version"))?)?;
    let optee = firmware::version()?;
    let notes = format!("{NOTICE}\nfirmware\t{firmware}\n{optee}\n{kernel}");
    fs::write(out.join("README"), notes)?;
    eprintln!("{NOTICE}Written to {}", out.display());
    Ok(())
}
