//! OP-TEE's source: Debian's current package, or a tree that the user names.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::step::{self, Step};
use crate::{files, host};

/// A cache entry with the untouched source.
pub fn tree() -> Result<PathBuf> {
    host::install_packages()?;
    match env::var_os("TEASEL_OPTEE_SOURCE") {
        Some(tree) => from_user(Path::new(&tree)),
        None => from_debian(),
    }
}

pub fn version() -> Result<String> {
    let version = files::read(&tree()?.join("version"))?;
    Ok(String::from_utf8_lossy(&version).trim().to_owned())
}

/// A patched copy of the source, to build the firmware `name` in while holding its lock.
pub fn patched(name: &str, patches: &[PathBuf]) -> Result<PathBuf> {
    let source = tree()?;
    let mut key = Key::new(format!("optee-{name}-tree")).entry(&source);
    for patch in patches {
        key = key.content(patch)?;
    }
    key.get_or_build(|out| {
        let remedy = "set TEASEL_OPTEE_SOURCE to a tree of OP-TEE 4.10, which takes the patch";
        step::routine("Patching OP-TEE", remedy, |step| {
            copy(step, &source, out)?;
            patches.iter().try_for_each(|patch| {
                let options = ["--strip=1", "--batch", "--forward", "--input"];
                step.run(
                    Command::new("patch")
                        .current_dir(out)
                        .args(options)
                        .arg(patch),
                )
            })
        })
    })
}

/// Copies the source in the entry that [`tree`] gave, to be built in.
pub fn copy(step: &Step, entry: &Path, to: &Path) -> Result<()> {
    step.run(
        Command::new("cp")
            .arg("-aT")
            .arg(entry.join("tree"))
            .arg(to),
    )
}

fn from_debian() -> Result<PathBuf> {
    Key::new("optee-source").text("sid").get_or_build(|out| {
        let download = apt::download("sid", host::architecture(), Fetch::Source, &["optee-os"])?;
        let remedy = "set TEASEL_OPTEE_SOURCE to an OP-TEE OS tree";
        step::perform("Unpacking OP-TEE", remedy, |step| {
            step.run(
                Command::new("dpkg-source")
                    .args(["--no-copy", "--extract"])
                    .args(apt::files_in(&download, "dsc")?)
                    .arg(out.join("tree")),
            )?;
            let version = step.read(
                Command::new("dpkg-parsechangelog")
                    .current_dir(out.join("tree"))
                    .args(["--show-field", "Version"]),
            )?;
            Ok(fs::write(
                out.join("version"),
                format!("optee-os\t{version}"),
            )?)
        })
    })
}

fn from_user(tree: &Path) -> Result<PathBuf> {
    ensure!(
        tree.join("mk/config.mk").exists(),
        "TEASEL_OPTEE_SOURCE: {} is not an OP-TEE OS tree",
        tree.display()
    );
    Key::new("optee-source").content(tree)?.get_or_build(|out| {
        files::install_tree(tree, &out.join("tree"))?;
        let version = format!("optee-os\t{}", tree.display());
        Ok(fs::write(out.join("version"), version)?)
    })
}
