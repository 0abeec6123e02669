//! Linux and its device tree.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::{checkout, files, host, step};

const SOURCE: &str = "linux-source-6.1";

/// A directory with `zImage`, its `config`, the `version` of its source, and `dts` includes.
pub fn build() -> Result<PathBuf> {
    let script = checkout("firmware/linux/build.sh");
    let config = checkout("firmware/linux/imx7.config");
    let key = Key::new("linux").text(SOURCE);
    key.content(&script)?.content(&config)?.get_or_build(|out| {
        let download = apt::download("bookworm", host::architecture(), Fetch::Only, &[SOURCE])?;
        let remedy = "check that 3 GB of disk are free, and any change to firmware/linux";
        step::perform("Building Linux (about 5 minutes)", remedy, |step| {
            let work = out.join("work");
            apt::unpack(step, &download, &work)?;
            let archive = format!("usr/src/{SOURCE}.tar.xz");
            step.run(
                Command::new("tar")
                    .current_dir(&work)
                    .args(["-xf", &archive]),
            )?;
            step.run(
                Command::new(&script)
                    .arg(work.join(SOURCE))
                    .arg(&config)
                    .arg(out),
            )?;
            fs::write(out.join("version"), apt::versions(&download)?)?;
            files::remove_dir(&work)
        })
    })
}

/// A directory with the emulated board's device tree, as `board.dts` and `board.dtb`.
pub fn device_tree() -> Result<PathBuf> {
    compile_tree(&checkout("firmware/linux/imx7d-emulated.dts"))
}

/// The same for any source that includes the kernel's.
pub fn compile_tree(source: &Path) -> Result<PathBuf> {
    let kernel = build()?;
    let key = Key::new("device-tree").entry(&kernel).content(source)?;
    key.get_or_build(|out| {
        let remedy = "check any change to firmware/linux";
        step::perform("Compiling the device tree", remedy, |step| {
            step.run(
                Command::new("cpp")
                    .args([
                        "-nostdinc",
                        "-undef",
                        "-P",
                        "-x",
                        "assembler-with-cpp",
                        "-I",
                    ])
                    .args([&kernel.join("dts"), source, &out.join("board.dts")]),
            )?;
            let arguments = ["--quiet", "--pad", "8192", "-o", "board.dtb", "board.dts"];
            step.run(Command::new("dtc").current_dir(out).args(arguments))
        })
    })
}
