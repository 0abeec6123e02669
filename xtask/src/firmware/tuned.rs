//! What the tuned firmware adds to OP-TEE.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::Tuning;
use crate::{checkout, cross, files, step};

/// Soft float, so that Rust code never touches the registers that the core saves lazily.
const TRIPLE: &str = "armv7a-none-eabi";
/// OP-TEE's build finds the `crypto.mk` of any directory here.
const DRIVERS: &str = "core/drivers/crypto";

pub fn tuning() -> Result<Tuning> {
    let mut files = directory("firmware/accel/optee", "teasel")?;
    files.push(place(library()?, "teasel"));
    files.extend(directory("firmware/guard", "teasel-guard")?);
    Ok(Tuning {
        patches: Vec::new(),
        files,
        options: vec!["CFG_CC_OPT_LEVEL=2".into()],
    })
}

/// The files of a directory of the checkout, placed so that they join the core as the driver `name`.
pub(super) fn directory(path: &str, name: &str) -> Result<Vec<(PathBuf, String)>> {
    let sources = files::walk(&checkout(path))?;
    Ok(sources.into_iter().map(|file| place(file, name)).collect())
}

fn place(file: PathBuf, driver: &str) -> (PathBuf, String) {
    let name = file.file_name().unwrap_or_default().display();
    let place = format!("{DRIVERS}/{driver}/{name}");
    (file, place)
}

/// Cargo for the Rust code that runs inside the core.
pub fn cargo() -> Result<Command> {
    let mut cargo = cross::secure_world_cargo("firmware/accel", TRIPLE)?;
    cargo.env("CARGO_TARGET_DIR", target_directory());
    Ok(cargo)
}

fn target_directory() -> PathBuf {
    checkout("firmware/accel/target")
}

fn library() -> Result<PathBuf> {
    let mut cargo = cargo()?;
    cargo.args(["build", "--locked", "--release", "--package"]);
    cargo.arg("teasel-accel-ffi");
    let remedy = "check any change to firmware/accel, or use --firmware stock";
    step::routine("Building the firmware's arithmetic", remedy, |step| {
        step.run(&mut cargo)
    })?;
    let release = target_directory().join(TRIPLE).join("release");
    Ok(release.join("libteasel_accel_ffi.a"))
}
