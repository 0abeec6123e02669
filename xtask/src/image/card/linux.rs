//! The card's Linux: Debian's own kernel, and an initramfs that opens the root.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::{Target, checkout, files, host, rootfs, step};

/// A directory with `zImage`, `imx7d-sdb.dtb`, `lib/modules` and their `version`.
pub fn kernel() -> Result<PathBuf> {
    let script = checkout("firmware/linux/debian.sh");
    let key = Key::new("linux-debian").content(&script)?;
    key.get_or_build(|out| {
        let armhf = |names: &[&str]| apt::download("bookworm", "armhf", Fetch::Only, names);
        let mut query = Command::new("dpkg-deb");
        query.args(["--show", "--showformat=${Depends}"]);
        let current =
            host::ask(query.args(apt::files_in(&armhf(&["linux-image-armmp"])?, "deb")?))?;
        let abi = (current.strip_prefix("linux-image-"))
            .and_then(|rest| rest.split_once("-armmp"))
            .with_context(|| format!("linux-image-armmp depends on {current:?}, not on a kernel"))?
            .0;
        let kernel = armhf(&[
            &format!("linux-image-{abi}-armmp"),
            &format!("linux-headers-{abi}-armmp"),
            &format!("linux-headers-{abi}-common"),
            "linux-source-6.1",
        ])?;
        let kbuild = ["linux-kbuild-6.1"];
        let kbuild = apt::download("bookworm", host::architecture(), Fetch::Only, &kbuild)?;

        let remedy = "check that 1 GB of disk is free, and any change to firmware/linux/debian.sh";
        step::perform("Building modules for Debian's kernel", remedy, |step| {
            let packages = out.join("packages");
            apt::unpack(step, &kernel, &packages)?;
            apt::unpack(step, &kbuild, &packages)?;
            step.run(Command::new(&script).arg(&packages).arg(out))?;
            fs::write(out.join("version"), apt::versions(&kernel)?)?;
            files::remove_dir(&packages)
        })
    })
}

/// The initramfs for that `kernel`. It is the same for every root.
pub fn initramfs(kernel: &Path) -> Result<PathBuf> {
    let script = checkout("firmware/device/initramfs.sh");
    let tools = rootfs::debian_root("bookworm", &Target::ARMHF, &["busybox", "dmsetup"])?;
    let key = Key::new("initramfs").entry(kernel).entry(&tools);
    let key = key.content(&script)?;
    let key = key.content(&checkout("firmware/device/init"))?;
    let entry = key.get_or_build(|out| {
        let remedy = "check any change to firmware/device";
        step::routine("Packing the initramfs", remedy, |step| {
            step.run(
                Command::new(&script)
                    .args([&tools, kernel])
                    .arg(out.join("initramfs")),
            )
        })
    })?;
    Ok(entry.join("initramfs"))
}
