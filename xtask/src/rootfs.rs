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
    libteec1 tee-supplicant libckteec0 opensc libengine-pkcs11-openssl \
    openssl curl mosquitto mosquitto-clients nginx python3";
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

fn pack(step: &Step, root: &Path, image: &Path) -> Result<()> {
    let options = ["-all-root", "-no-xattrs", "-no-progress", "-comp", "lz4"];
    step.run(Command::new("mksquashfs").args([root, image]).args(options))?;
    let file = fs::File::options().write(true).open(image)?;
    Ok(file.set_len(file.metadata()?.len().next_power_of_two())?)
}

/// Debian's packages, unpacked.
fn tree(target: &Target) -> Result<PathBuf> {
    let script = checkout("firmware/guest/assemble.sh");
    let closure = |suite, packages: &str| {
        let packages: Vec<_> = packages.split_whitespace().collect();
        apt::download(suite, target.debian, Fetch::Closure, &packages)
    };
    let bookworm = closure("bookworm", BOOKWORM)?;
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
                    .args([&bookworm, &wanted, &trixie, &python]),
            )?;
            files::remove_dir(&wanted)
        })
    })
}
