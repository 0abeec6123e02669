//! The emulated board's root file system, without Teasel, which is added at each boot.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::step::{self, Step};
use crate::{Target, checkout, files, host};

const REMEDY: &str = "check that 2 GB of disk are free, and any change to firmware/guest";

const BOOKWORM: &str = "base-files bash busybox coreutils dash debianutils diffutils findutils \
    grep gzip jq libc-bin mawk mount ncurses-base netbase procps sed strace tar util-linux \
    dpkg passwd openssl curl mosquitto mosquitto-clients nginx python3";
/// The 64-bit board takes the newer client from trixie instead, and has no PKCS#11 peer.
const CLIENT: &str = "libteec1 tee-supplicant libckteec0 opensc libengine-pkcs11-openssl";
const BULLSEYE: &str = "openssl libengine-pkcs11-openssl \
    curl mosquitto mosquitto-clients nginx-light python3";

/// bullseye's programs run on bookworm's C library, as the engine needs, and without these.
const NOT_FROM_BULLSEYE: &[&str] = &[
    "libc6_",
    "libcrypt1_",
    "libgcc-s1_",
    "coreutils_",
    "dpkg_",
    "passwd_",
    "perl",
    "libperl",
];

/// A SquashFS image of the root, padded to a size that an SD card can have.
pub fn image(target: &Target) -> Result<PathBuf> {
    host::install_compiler(target)?;
    let tree = tree(target)?;
    let agent = checkout("firmware/guest/agent.c");
    let additions = checkout("firmware/guest/root");
    let key = Key::new("root-image").entry(&tree);
    let entry = key
        .content(&agent)?
        .content(&additions)?
        .get_or_build(|out| {
            step::perform("Packing the board's root", REMEDY, |step| {
                let root = out.join("root");
                step.run(
                    Command::new("cp")
                        .arg("-al")
                        .arg(tree.join("root"))
                        .arg(&root),
                )?;
                files::install_tree(&additions, &root)?;
                step.run(
                    Command::new(target.tool("gcc"))
                        .args(["-O2", "-Wall", "-Wextra", "-Werror", "-o"])
                        .args([&root.join("usr/sbin/board-agent"), &agent]),
                )?;
                pack(step, &root, &out.join("root.squashfs"))?;
                files::remove_dir(&root)
            })
        })?;
    Ok(entry.join("root.squashfs"))
}

/// A root of just these packages of one suite, and what they depend on.
pub fn debian_root(suite: &str, target: &Target, packages: &[&str]) -> Result<PathBuf> {
    unpacked(suite, target.debian, packages)
}

/// The same for any of Debian's architectures.
pub fn unpacked(suite: &str, arch: &str, packages: &[&str]) -> Result<PathBuf> {
    let download = apt::download(suite, arch, Fetch::Closure, packages)?;
    Key::new(format!("root-{suite}"))
        .entry(&download)
        .get_or_build(|out| {
            step::perform(&format!("Unpacking a {suite} root"), REMEDY, |step| {
                apt::unpack(step, &download, out)
            })
        })
}

pub fn pack(step: &Step, root: &Path, image: &Path) -> Result<()> {
    let options = ["-all-root", "-no-xattrs", "-no-progress", "-comp", "lz4"];
    step.run(Command::new("mksquashfs").args([root, image]).args(options))?;
    let file = fs::File::options().write(true).open(image)?;
    Ok(file.set_len(file.metadata()?.len().next_power_of_two())?)
}

/// Debian's packages, unpacked.
pub fn tree(target: &Target) -> Result<PathBuf> {
    let script = checkout("firmware/guest/assemble.sh");
    let closure = |suite, packages: &str| {
        let packages: Vec<_> = packages.split_whitespace().collect();
        apt::download(suite, target.debian, Fetch::Closure, &packages)
    };
    let (bookworm, client) = if *target == Target::ARMHF {
        (
            closure("bookworm", &format!("{BOOKWORM} {CLIENT}"))?,
            Vec::new(),
        )
    } else {
        let client = apt::download(
            "trixie",
            target.debian,
            Fetch::Only,
            &["libteec2", "tee-supplicant"],
        )?;
        (
            closure("bookworm", BOOKWORM)?,
            apt::files_in(&client, "deb")?,
        )
    };
    let bullseye = closure("bullseye", BULLSEYE)?;
    let trixie = closure("trixie", "openssl")?;
    let python = [
        "python3.9-minimal",
        "libpython3.9-minimal",
        "libpython3.9-stdlib",
    ];
    let python = apt::download("bullseye", host::architecture(), Fetch::Only, &python)?;

    let key = Key::new("root-tree").text(NOT_FROM_BULLSEYE.join(" "));
    let key = key.entry(&bookworm).entry(&bullseye).entry(&trixie);
    let key = key.content(&checkout("firmware/guest/register.sh"))?;
    key.content(&script)?.get_or_build(|out| {
        step::perform("Unpacking the board's root", REMEDY, |step| {
            let wanted = out.join("bullseye");
            files::create_dir(&wanted)?;
            for package in apt::files_in(&bullseye, "deb")? {
                let name = package.file_name().unwrap_or_default();
                let text = name.to_string_lossy();
                if !NOT_FROM_BULLSEYE
                    .iter()
                    .any(|start| text.starts_with(start))
                {
                    fs::hard_link(&package, wanted.join(name))?;
                }
            }
            step.run(
                Command::new(&script)
                    .arg(out.join("root"))
                    .arg(target.triplet)
                    .args([&bookworm, &wanted, &trixie, &python])
                    .args(&client),
            )?;
            files::remove_dir(&wanted)
        })
    })
}
