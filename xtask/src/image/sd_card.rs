//! The SD card of the i.MX7 SABRE board.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Manifest;
use crate::cache::{self, Key};
use crate::step::{self, Step};
use crate::{Target, apt, checkout, files, host, kernel, rootfs};

const OPTEE_ADDRESS: &str = "0xbe000000";
const CONSOLE_SHELL: &str = "ttymxc0::wait:/bin/cat /etc/teasel/development-image\n\
                             ttymxc0::respawn:/bin/bash --login\n";

/// Writes `sdcard.img`, and the files of its boot partition, to `out`.
pub fn write(
    core: &Path,
    packages: &[PathBuf],
    production: bool,
    out: &Path,
    manifest: &mut Manifest,
) -> Result<()> {
    host::install(&["fakeroot", "fdisk"])?;
    let (u_boot, kernel) = (u_boot()?, kernel::build()?);
    let device_tree = kernel::compile_tree(&kernel.join("dts/imx7d-sdb.dts"))?;
    let debian = rootfs::tree(&Target::ARMHF)?;

    // In the cache, so that Debian's files can be linked instead of copied.
    let scratch = tempfile::tempdir_in(cache::directory()?)?;
    let (boot, root) = (scratch.path().join("boot"), scratch.path().join("root"));
    files::install(&kernel.join("zImage"), &boot.join("zImage"))?;
    files::install(&device_tree.join("board.dtb"), &boot.join("imx7d-sdb.dtb"))?;
    step::perform(
        "Writing the SD card image",
        "check that 1 GB of disk is free",
        |step| {
            // U-Boot enters a Linux image with the registers that OP-TEE expects.
            step.run(
                Command::new(u_boot.join("mkimage"))
                    .args(["-A", "arm", "-O", "linux", "-C", "none", "-n", "OP-TEE"])
                    .args(["-a", OPTEE_ADDRESS, "-e", OPTEE_ADDRESS, "-d"])
                    .args([core.join("tee-raw.bin"), boot.join("uTee")]),
            )?;
            step.run(
                Command::new("cp")
                    .arg("-al")
                    .args([&debian.join("root"), &root]),
            )?;
            furnish(step, &root, packages, production)?;
            step.run(
                Command::new("fakeroot")
                    .arg(checkout("firmware/device/card.sh"))
                    .args([
                        &out.join("sdcard.img"),
                        &u_boot.join("u-boot-dtb.imx"),
                        &boot,
                        &root,
                    ]),
            )
        },
    )?;
    files::install_tree(&boot, out)?;
    files::install(&u_boot.join("u-boot-dtb.imx"), &out.join("u-boot-dtb.imx"))?;

    for (name, entry, licence) in [
        ("U-Boot", &u_boot, "GPL-2.0-or-later"),
        ("Linux", &kernel, "GPL-2.0-only"),
    ] {
        manifest.add_source(name, &fs::read_to_string(entry.join("version"))?, licence);
    }
    manifest.add_root(&root)
}

/// Turns the emulated board's Debian into a device's.
fn furnish(step: &Step, root: &Path, packages: &[PathBuf], production: bool) -> Result<()> {
    files::remove_dir(&root.join("opt"))?;
    fs::remove_file(root.join("usr/bin/openssl35"))?;
    symlink("../bin/busybox", root.join("usr/sbin/init"))?;
    for file in ["etc/hosts", "etc/nsswitch.conf"] {
        files::install(
            &checkout("firmware/guest/root").join(file),
            &root.join(file),
        )?;
    }
    files::install_tree(&checkout("firmware/device/root"), root)?;

    // The database is about to grow, and is still linked to the cache's.
    let status = root.join("var/lib/dpkg/status");
    let installed = files::read(&status)?;
    fs::remove_file(&status)?;
    fs::write(&status, installed)?;
    for package in packages {
        step.run(Command::new("dpkg-deb").arg("-x").args([package, root]))?;
    }
    step.run(
        Command::new(checkout("firmware/guest/register.sh"))
            .arg(root)
            .args(packages),
    )?;

    if !production {
        let inittab = root.join("etc/inittab");
        fs::write(&inittab, fs::read_to_string(&inittab)? + CONSOLE_SHELL)?;
    }
    Ok(())
}

fn u_boot() -> Result<PathBuf> {
    let script = checkout("firmware/u-boot/build.sh");
    let config = checkout("firmware/u-boot/sabre.config");
    Key::new("u-boot")
        .content(&script)?
        .content(&config)?
        .get_or_build(|out| {
            let source = apt::source("bookworm", "u-boot")?;
            step::perform(
                "Building U-Boot",
                "check any change to firmware/u-boot",
                |step| {
                    let tree = out.join("tree");
                    apt::unpack_source(step, &source, &tree)?;
                    step.run(Command::new(&script).args([&tree, &config]).arg(out))?;
                    files::remove_dir(&tree)
                },
            )
        })
}
