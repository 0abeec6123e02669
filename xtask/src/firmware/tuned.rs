//! What the tuned firmware adds to OP-TEE.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::Tuning;
use crate::{checkout, cross, files, step};

/// Soft float, so that Rust code never touches the registers that the core saves lazily.
const TRIPLE: &str = "armv7a-none-eabi";
/// OP-TEE's build finds the `crypto.mk` of any directory here.
const PLACE: &str = "core/drivers/crypto/teasel";

pub fn tuning() -> Result<Tuning> {
    let mut sources = files::walk(&checkout("firmware/accel/optee"))?;
    sources.push(library()?);
    let placed = sources.into_iter().map(|file| {
        let name = file.file_name().unwrap_or_default().display();
        let place = format!("{PLACE}/{name}");
        (file, place)
    });
    Ok(Tuning {
        patches: vec![checkout("firmware/accel/seams.patch")],
        files: placed.collect(),
        options: vec!["CFG_CC_OPT_LEVEL=2".into()],
    })
}

/// Cargo for the Rust code that runs inside the core.
pub fn cargo() -> Result<Command> {
    let mut cargo = cross::cargo(&checkout("firmware/accel"), TRIPLE)?;
    // Either would replace the flags in .cargo/config.toml, which the core cannot link without.
    cargo
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env("CARGO_TARGET_DIR", target_directory());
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
