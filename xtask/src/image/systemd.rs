//! For tests: a Debian that boots with systemd, on the card's kernel.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::card::linux;
use super::packages;
use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::product::Overlay;
use crate::{Options, Target, checkout, files, host, rootfs, step};

const PACKAGES: &str = "base-files bash busybox coreutils dash diffutils findutils grep libc-bin mawk mount \
    sed tar util-linux dpkg passwd systemd udev kmod cryptsetup-bin dmsetup e2fsprogs openssl \
    libteec1 tee-supplicant";
const REMEDY: &str = "check the free disk space, and any change to firmware/systemd";

pub(crate) struct System {
    pub kernel: PathBuf,
    pub initramfs: PathBuf,
    pub root: PathBuf,
}

pub(crate) fn build() -> Result<System> {
    host::install(&["cpio", "kmod"])?;
    let names: Vec<_> = PACKAGES.split_whitespace().collect();
    let download = apt::download("bookworm", "armhf", Fetch::Closure, &names)?;
    let kernel = linux::kernel()?;
    let initramfs = linux::initramfs(&kernel)?;
    let agent = checkout("firmware/guest/agent.c");

    let key = Key::new("root-systemd").entry(&download);
    let key = key.text(initramfs.as_os_str().as_encoded_bytes());
    let key = key.content(&checkout("firmware/guest/register.sh"))?;
    let key = key.content(&checkout("firmware/systemd"))?;
    let entry = key.content(&agent)?.get_or_build(|out| {
        step::perform("Packing a root with systemd", REMEDY, |step| {
            let root = out.join("root");
            step.run(
                Command::new(checkout("firmware/systemd/root.sh"))
                    .args([&root, &download, &kernel, &initramfs])
                    .arg(out.join("initramfs")),
            )?;
            step.run(
                Command::new(Target::ARMHF.tool("gcc"))
                    .args(["-O2", "-o"])
                    .args([&root.join("usr/sbin/board-agent"), &agent]),
            )?;
            rootfs::pack(step, &root, &out.join("root.squashfs"))?;
            files::remove_dir(&root)
        })
    })?;
    Ok(System {
        kernel: kernel.join("zImage"),
        initramfs: entry.join("initramfs"),
        root: entry.join("root.squashfs"),
    })
}

/// Writes the disk of a device that has never been started.
pub fn write_disk(disk: &Path) -> Result<()> {
    host::install(&["e2fsprogs", "fdisk"])?;
    step::routine("Partitioning the disk", REMEDY, |step| {
        step.run(Command::new(checkout("firmware/systemd/disk.sh")).arg(disk))
    })
}

/// Writes the packages of a development build to `out`.
pub fn write_packages(out: &Path) -> Result<()> {
    let built = Overlay::for_board(&Options::default());
    built.update()?;
    let scratch = tempfile::tempdir()?;
    let overlay = Overlay::new(built.target, scratch.path().join("overlay"));
    files::install_tree(&built.root, &overlay.root)?;
    packages::write(&overlay, out).map(drop)
}
