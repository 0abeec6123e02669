//! Debian's own OP-TEE and kernel for QEMU's 64-bit virt machine.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::{Target, checkout, files, host, step};

const REMEDY: &str = "check any change to firmware/arm64";

pub fn dev_kit() -> Result<PathBuf> {
    Ok(packages()?.join("usr/lib/optee-os-dev/vexpress-qemu_armv8a"))
}

/// A directory with the machine's `flash.bin` and `initrd.cpio`.
pub fn boot_files() -> Result<PathBuf> {
    let packages = packages()?;
    let scripts = checkout("firmware/arm64");
    let key = Key::new("arm64-boot").entry(&packages).content(&scripts)?;
    key.get_or_build(|out| {
        host::install_compiler(&Target::ARM64)?;
        host::install(&["cpio"])?;
        let source = apt::source("trixie", "arm-trusted-firmware")?;
        step::perform("Building Trusted Firmware-A", REMEDY, |step| {
            let tree = out.join("tree");
            apt::unpack_source(step, &source, &tree)?;
            step.run(
                Command::new(scripts.join("flash.sh"))
                    .args([&tree, &packages])
                    .arg(out),
            )?;
            step.run(
                Command::new(scripts.join("initrd.sh"))
                    .arg(&packages)
                    .arg(out),
            )?;
            files::remove_dir(&tree)
        })
    })
}

/// The name and version of each package, a line each.
pub fn versions() -> Result<String> {
    Ok(String::from_utf8(files::read(
        &packages()?.join("version"),
    )?)?)
}

fn packages() -> Result<PathBuf> {
    let download = |names: &[&str]| apt::download("trixie", "arm64", Fetch::Only, names);
    let optee = download(&["optee-os", "optee-os-dev", "busybox-static"])?;
    Key::new("arm64-packages")
        .entry(&optee)
        .get_or_build(|out| {
            // The kernel's package is named after its version.
            let pointer = apt::files_in(&download(&["linux-image-arm64"])?, "deb")?;
            let depends = host::ask(
                Command::new("dpkg-deb")
                    .arg("--field")
                    .args(pointer)
                    .arg("Depends"),
            )?;
            let kernel = download(&[depends.split([' ', ',']).next().unwrap_or_default()])?;
            step::perform("Unpacking Debian's OP-TEE and kernel", REMEDY, |step| {
                apt::unpack(step, &optee, out)?;
                apt::unpack(step, &kernel, out)?;
                let versions = apt::versions(&optee)? + &apt::versions(&kernel)?;
                Ok(std::fs::write(out.join("version"), versions)?)
            })
        })
}
