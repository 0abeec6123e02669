//! Compilers set up for the board: Cargo for Linux programs and for TAs, and the C compiler.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::apt::{self, Fetch};
use crate::cache::Key;
pub use crate::firmware::dev_kit;
use crate::step::{self, Step};
use crate::{Target, checkout, files, host, toolchain};

/// A generation of OpenSSL.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum OpenSsl {
    #[value(name = "1.1")]
    V1_1,
    #[value(name = "3")]
    V3,
}

impl OpenSsl {
    /// Debian's command, libraries and headers for the workstation, unpacked under a root.
    pub fn host_root(self) -> Result<PathBuf> {
        self.root(host::architecture())
    }

    fn root(self, arch: &str) -> Result<PathBuf> {
        let (suite, library) = match self {
            Self::V1_1 => ("bullseye", "libssl1.1"),
            Self::V3 => ("bookworm", "libssl3"),
        };
        let download = apt::download(
            suite,
            arch,
            Fetch::Only,
            &["openssl", library, "libssl-dev"],
        )?;
        let key = Key::new(format!("openssl-{suite}-{arch}")).entry(&download);
        key.get_or_build(|out| {
            step::routine("Unpacking OpenSSL", "check the free disk space", |step| {
                apt::unpack(step, &download, out)?;
                // Debian keeps a few headers apart, but openssl-sys takes only one directory.
                let include = out.join("usr/include");
                for entry in include.read_dir()? {
                    let apart = entry?.path().join("openssl");
                    if apart.exists() {
                        files::install_tree(&apart, &include.join("openssl"))?;
                    }
                }
                Ok(())
            })
        })
    }

    fn libraries(self, target: &Target) -> Result<PathBuf> {
        Ok(self
            .root(target.debian)?
            .join("usr/lib")
            .join(target.triplet))
    }

    pub(crate) fn headers(self, target: &Target) -> Result<PathBuf> {
        Ok(self.root(target.debian)?.join("usr/include"))
    }
}

/// A file that Cargo built.
pub struct Artifact {
    /// The name of the Cargo target.
    pub name: String,
    pub path: PathBuf,
    /// Whether it is a test harness.
    pub is_test: bool,
}

/// Cargo in `directory`, without the variables of the Cargo that started this program. Build
/// scripts watch those, and would run again.
pub fn host_cargo(directory: &Path) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(directory);
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

/// Cargo in `directory`, building for the Rust target `triple`, which is installed if need be.
pub fn cargo(directory: &Path, triple: &str) -> Result<Command> {
    host::install_packages()?;
    let mut command = host_cargo(directory);
    toolchain::provide(&mut command, triple)?;
    command.env("CARGO_BUILD_TARGET", triple);
    Ok(command)
}

/// Cargo for a workspace whose code runs in the TEE.
pub(crate) fn secure_world_cargo(workspace: &str, triple: &str) -> Result<Command> {
    let mut command = cargo(&checkout(workspace), triple)?;
    // Either would replace the flags in .cargo/config.toml, which the code cannot link without.
    command
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS");
    Ok(command)
}

/// Cargo for the root workspace's programs on the board.
pub fn linux_cargo(target: &Target) -> Result<Command> {
    host::install_compiler(target)?;
    let mut command = cargo(&checkout(""), target.rust)?;
    for (openssl, name) in [(OpenSsl::V1_1, "1_1"), (OpenSsl::V3, "3")] {
        command.env(
            format!("TEASEL_LIBCRYPTO_{name}_DIR"),
            openssl.libraries(target)?,
        );
    }
    let for_openssl_sys = target.variable() + "_OPENSSL";
    command.env(
        format!("{for_openssl_sys}_LIB_DIR"),
        OpenSsl::V3.libraries(target)?,
    );
    command.env(
        format!("{for_openssl_sys}_INCLUDE_DIR"),
        OpenSsl::V3.headers(target)?,
    );
    Ok(command)
}

/// Cargo for the TAs' workspace.
pub fn ta_cargo(target: &Target) -> Result<Command> {
    ta_cargo_with(target, &dev_kit(target)?)
}

/// The same, with the TA kit of other firmware.
pub fn ta_cargo_with(target: &Target, dev_kit: &Path) -> Result<Command> {
    host::install_compiler(target)?;
    let mut command = secure_world_cargo("tas", target.rust)?;
    if command
        .get_envs()
        .any(|(name, _)| name == toolchain::BUILD_STD)
    {
        command.env(toolchain::BUILD_STD, "core,alloc");
    }
    command.env("TA_DEV_KIT_DIR", dev_kit);
    command.env("CC", target.tool("gcc"));
    Ok(command)
}

/// The C compiler for the board, finding the headers and libraries of `openssl` and `teasel.h`.
pub fn cc(target: &Target, openssl: OpenSsl) -> Result<Command> {
    host::install_compiler(target)?;
    let mut command = Command::new(target.tool("gcc"));
    command.arg("-isystem").arg(openssl.headers(target)?);
    let libraries = openssl.libraries(target)?;
    let mut indirect = OsString::from("-Wl,-rpath-link,");
    indirect.push(&libraries);
    command.arg("-I").arg(checkout("crates/engine-ffi/include"));
    command.arg("-L").arg(libraries).arg(indirect);
    Ok(command)
}

/// Runs a Cargo command that builds. Returns the programs and shared libraries that were built,
/// and whether all were.
pub fn build(step: &Step, cargo: &mut Command) -> Result<(Vec<Artifact>, Result<()>)> {
    let (messages, outcome) =
        step.try_read(cargo.arg("--message-format=json-render-diagnostics"))?;
    Ok((messages.lines().filter_map(artifact).collect(), outcome))
}

fn artifact(message: &str) -> Option<Artifact> {
    let message: Value = serde_json::from_str(message).ok()?;
    let files = message["filenames"].as_array()?;
    let library = || {
        files
            .iter()
            .filter_map(Value::as_str)
            .find(|file| file.ends_with(".so"))
    };
    Some(Artifact {
        name: message["target"]["name"].as_str()?.to_owned(),
        path: message["executable"].as_str().or_else(library)?.into(),
        is_test: message["profile"]["test"] == true,
    })
}
