//! Compiling each kind of file. A path that is returned is the directory of what was built.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::Arguments;
use super::tools::{self, PROGRAM_CC, PROGRAM_LINKER, TA_CC, TA_LINKER, Tools, run};
use crate::product::contents::TA_DIRECTORY_NAME;
use crate::product::sysroot::Sysroot;
use crate::{checkout, files, product};

const CARGO_FAILED: &str = "Cargo's message is above; if a crate is missing, fetch the crates as \
                            docs/building.md shows";

/// Builds the packages of the root workspace that these options choose.
pub fn programs(
    tools: &Tools,
    target: &str,
    sysroot: &Sysroot,
    packages: &[String],
) -> Result<PathBuf> {
    let mut cargo = tools.cargo("");
    cargo.args(["--release", "--target", target]);
    cargo.args(packages);
    cargo.env("TEASEL_LINKER", PROGRAM_LINKER);
    // openssl-sys runs the preprocessor, to learn the version of the headers.
    let name = target.replace('-', "_");
    cargo.env(format!("CC_{name}"), PROGRAM_CC);
    let for_openssl_sys = |suffix| format!("{}_OPENSSL_{suffix}", name.to_uppercase());
    for (variable, directory) in [
        (
            for_openssl_sys("INCLUDE_DIR"),
            sysroot.with_header("openssl/opensslv.h"),
        ),
        (
            for_openssl_sys("LIB_DIR"),
            sysroot.with_library("libcrypto.so"),
        ),
        (
            "TEASEL_LIBCRYPTO_1_1_DIR".into(),
            sysroot.with_library("libcrypto.so.1.1"),
        ),
        (
            "TEASEL_LIBCRYPTO_3_DIR".into(),
            sysroot.with_library("libcrypto.so.3"),
        ),
    ] {
        cargo.envs(directory.map(|directory| (variable, directory)));
    }
    run(&mut cargo).context(CARGO_FAILED)?;
    Ok(tools.directory.join(target).join("release"))
}

pub fn tas(tools: &Tools, arguments: &Arguments, dev_kit: &Path) -> Result<PathBuf> {
    let mut cargo = tools.cargo("tas");
    cargo.args(["--release", "--target", &arguments.target]);
    if arguments.ta_arithmetic {
        cargo.args(["--features", product::ARITHMETIC]);
    }
    cargo.env("TA_DEV_KIT_DIR", dev_kit);
    cargo.env("CC", TA_CC).env("TEASEL_LINKER", TA_LINKER);
    // As in tas/.cargo/config.toml, which RUSTFLAGS or another name for the target would hide.
    cargo.env("TEASEL_CFG", r#"sha2_backend="soft""#);
    // The TAs are searched for panics and measured with their own profile.
    for (name, _) in env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"CARGO_PROFILE_") {
            cargo.env_remove(name);
        }
    }
    run(&mut cargo).context(CARGO_FAILED)?;
    Ok(tools.directory.join(&arguments.target).join("release"))
}

/// Builds the supplicant in `out`, from a copy of `source`.
pub fn supplicant(
    tools: &Tools,
    arguments: &Arguments,
    source: &Path,
    out: &Path,
) -> Result<PathBuf> {
    let tree = out.join("optee-client");
    for directory in ["libteec", "tee-supplicant"] {
        files::install_tree(&source.join(directory), &tree.join(directory))?;
    }
    files::install(&source.join("LICENSE"), &out.join("copyright"))?;

    let ta_parent = (arguments.directories.ta_dir).strip_suffix(TA_DIRECTORY_NAME);
    let mut paths = vec![(
        "TEEC_LOAD_PATH",
        format!("{}:/lib", ta_parent.unwrap_or("/lib")),
    )];
    paths.extend(
        arguments
            .store
            .clone()
            .map(|store| ("TEE_FS_PARENT_PATH", store)),
    );
    // These come last, to overrule the script's. Another compiler has other warnings.
    let mut flags = vec!["-Wno-error".to_owned()];
    for (name, path) in paths {
        flags.extend([format!("-U{name}"), format!("-D{name}=\"{path}\"")]);
    }
    let compiler = format!("exec {PROGRAM_CC} \"$@\" {}", tools::quote(&flags));
    let mut script = tools.command(checkout("firmware/supplicant/build.sh"));
    run(script
        .args([&tree, out])
        .args(["sh", "-c", &compiler, "sh"]))
    .context("cannot build tee-supplicant; --optee-client takes release 4.5.0, unpatched")?;
    Ok(out.to_owned())
}

/// Has the workstation's command print to `file` what `words` ask for.
pub fn printed(tools: &Tools, words: &str, file: &Path) -> Result<()> {
    let mut teasel = tools.command(tools.directory.join("debug/teasel"));
    let output = teasel
        .args(words.split(' '))
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "teasel {words} failed");
    Ok(fs::write(file, output.stdout)?)
}

/// Builds the command for the workstation, which [`printed`] runs.
pub fn host_command(tools: &Tools) -> Result<()> {
    let mut cargo = tools.cargo("");
    cargo.arg("--package=teasel-cli");
    // These are meant for the device.
    for name in ["CARGO_BUILD_TARGET", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"] {
        cargo.env_remove(name);
    }
    run(&mut cargo).context(CARGO_FAILED)
}
