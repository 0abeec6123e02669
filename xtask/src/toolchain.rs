//! Rust's standard library for a cross target: from rustup, or else built from its source.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cache::{self, Key};
use crate::{checkout, host, step};

/// Cargo's setting for the standard crates that it builds itself.
pub const BUILD_STD: &str = "CARGO_UNSTABLE_BUILD_STD";

/// Makes `cargo` able to build for `target`.
pub fn provide(cargo: &mut Command, target: &str) -> Result<()> {
    if is_installed(target)? {
        return Ok(());
    }
    let source = Key::new("rust-src").text(rustc(&["--version"])?);
    // The source is only there if rustup has failed before, which takes minutes to find out.
    if !source.path()?.exists() {
        let Err(error) = add_with_rustup(target) else {
            return Ok(());
        };
        if host::ask(Command::new("micromamba").arg("--version")).is_err() {
            return Err(error);
        }
        eprintln!("rustup cannot add {target}; building the standard library from source instead");
    }
    let crates = if target.contains("linux") {
        "std"
    } else {
        "core,alloc"
    };
    cargo
        .env("RUSTC_BOOTSTRAP", "1")
        .env(BUILD_STD, crates)
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", library_source(&source)?);
    Ok(())
}

fn rustc(arguments: &[&str]) -> Result<String> {
    host::ask(
        Command::new("rustc")
            .args(arguments)
            .current_dir(checkout("")),
    )
}

fn is_installed(target: &str) -> Result<bool> {
    Ok(Path::new(&rustc(&["--print", "target-libdir", "--target", target])?).exists())
}

fn add_with_rustup(target: &str) -> Result<()> {
    let _lock = cache::lock(&cache::directory()?.join("rustup"))?;
    let title = format!("Installing Rust's {target} target");
    step::perform(
        &title,
        &format!("run: rustup target add {target}"),
        |step| {
            step.run(
                Command::new("timeout")
                    .args(["180", "rustup", "target", "add", target])
                    .current_dir(checkout("")),
            )
        },
    )
}

fn library_source(key: &Key) -> Result<PathBuf> {
    let entry = key.get_or_build(|out| {
        let version = rustc(&["--version"])?;
        let version = version.split(' ').nth(1).unwrap_or_default();
        let remedy = "make `rustup target add` work, or check micromamba's network";
        step::perform(
            "Downloading the source of Rust's standard library",
            remedy,
            |step| {
                step.run(
                    Command::new("micromamba")
                        .args(["create", "--yes", "--no-deps", "--channel", "conda-forge"])
                        .args(["--root-prefix", "packages", "--prefix", "./env"])
                        .arg(format!("rust-src={version}"))
                        .current_dir(out),
                )
            },
        )
    })?;
    Ok(entry.join("env/lib/rustlib/src/rust/library"))
}
