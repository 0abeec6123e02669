//! The caller's compilers, as the usual variables name them.

use std::env;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::product::sysroot::Sysroot;
use crate::{checkout, cross, files, host};

/// Scripts that stand for the C compiler with its flags, as Cargo takes only a program's name.
/// rustc would take a name that ends in `-ld` for a bare linker.
pub const PROGRAM_CC: &str = "teasel-program-cc";
pub const PROGRAM_LINKER: &str = "teasel-program-link";
/// A TA has no C library and a layout of its own, so it takes none of the caller's flags.
pub const TA_CC: &str = "teasel-ta-cc";
pub const TA_LINKER: &str = "teasel-ta-link";
const OBJCOPY: &str = "teasel-objcopy";

pub struct Tools {
    /// Where this compiler and these flags build. Cargo cannot see a change of either.
    pub directory: PathBuf,
    /// `PATH`, with the scripts in front.
    path: OsString,
    cc: String,
}

impl Tools {
    /// Writes the scripts below `build`.
    pub fn prepare(target: &str, sysroot: &Sysroot, build: &Path) -> Result<Self> {
        let cc = variable("CC").unwrap_or_else(|| format!("{}-gcc", triplet(target)));
        let objcopy =
            variable("OBJCOPY").unwrap_or_else(|| format!("\"$({cc} -print-prog-name=objcopy)\""));
        let [cpp, c, ld] =
            ["CPPFLAGS", "CFLAGS", "LDFLAGS"].map(|it| variable(it).unwrap_or_default());

        let links = build.join("sysroot-links");
        files::remove_dir(&links)?;
        sysroot.mend_links(&links)?;
        let mut compiling = sysroot.c_flags(&links);
        for (directory, name) in [(&checkout(""), "teasel/"), (&build.to_owned(), "build")] {
            compiling.push(format!("-ffile-prefix-map={}={name}", directory.display()));
        }
        let (compiling, linking) = (quote(&compiling), quote(&sysroot.linker_flags(&links)));
        // As in a makefile, each variable is a piece of shell.
        let scripts = [
            (PROGRAM_CC, format!("{cc} {compiling} {cpp} {c} {ld}")),
            (PROGRAM_LINKER, format!("{cc} {linking} {ld}")),
            (TA_CC, format!("{cc} {linking}")),
            // The linker takes the ABI from its first object, and Rust 1.88's first states none.
            (
                TA_LINKER,
                format!("{cc} {linking} -x assembler /dev/null -x none"),
            ),
            (OBJCOPY, objcopy),
        ];

        let hash = Sha256::digest(format!("{cc} {linking} {ld}"));
        let directory = build.join(files::hex(&hash[..4]));
        let bin = directory.join("bin");
        files::create_dir(&bin)?;
        for (name, line) in scripts {
            fs::write(bin.join(name), format!("#!/bin/sh\nexec {line} \"$@\"\n"))?;
            fs::set_permissions(bin.join(name), Permissions::from_mode(0o755))?;
        }
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([bin].into_iter().chain(env::split_paths(&inherited)))
            .context("the build directory's path must hold no colon; give --build-dir")?;
        Ok(Self {
            directory,
            path,
            cc,
        })
    }

    /// Fails with a plainer message than a build would, if the compiler does not suit the sysroot.
    pub fn try_compiler(&self) -> Result<()> {
        let trial = self.directory.join("trial.c");
        fs::write(&trial, "int main(void) { return 0; }\n")?;
        let mut compile = self.command(PROGRAM_CC);
        run(compile.arg(&trial).arg("-o").arg(trial.with_extension(""))).with_context(|| {
            let cc = &self.cc;
            format!(
                "`{cc}` cannot build a program for this sysroot; set CC to the device's C compiler"
            )
        })
    }

    /// A command that finds the scripts.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env("PATH", &self.path);
        command
    }

    /// `cargo build` in a `workspace` of the checkout, from the crates that are already fetched.
    pub fn cargo(&self, workspace: &str) -> Command {
        let mut cargo = cross::host_cargo(&checkout(workspace));
        cargo.args(["build", "--frozen"]);
        cargo.env("CARGO_TARGET_DIR", &self.directory);
        cargo.env("CARGO_INCREMENTAL", "0").env("PATH", &self.path);
        cargo.env("RUSTC_WRAPPER", checkout("xtask/src/install/rustc.sh"));
        cargo
    }

    pub fn strip(&self, program: &Path, stripped: &Path) -> Result<()> {
        let mut objcopy = self.command(OBJCOPY);
        run(objcopy.arg("--strip-unneeded").args([program, stripped]))
    }
}

/// GNU's name for Rust's `target`, which starts the names of Debian's cross tools.
pub fn triplet(target: &str) -> String {
    let processor = match target.split('-').next().unwrap_or_default() {
        arm if arm.starts_with("arm") || arm.starts_with("thumb") => "arm",
        "riscv64gc" => "riscv64",
        other => other,
    };
    let system = target.rsplit('-').next().unwrap_or_default();
    format!("{processor}-linux-{system}")
}

/// An interpreter that can run the kit's signing script.
pub fn python() -> Result<OsString> {
    let usual = ["python3", host::PYTHON].map(String::from);
    let candidates = variable("PYTHON3").map_or(usual.into(), |named| vec![named]);
    let can_sign = |python: &String| {
        let mut trial = Command::new(python);
        trial
            .args(["-c", "import cryptography"])
            .stderr(Stdio::null());
        trial.status().is_ok_and(|status| status.success())
    };
    let found = candidates.into_iter().find(can_sign).map(OsString::from);
    found.context(
        "signing needs Python's package `cryptography`; set PYTHON3 to a Python that has it",
    )
}

/// Runs `command` to success. Its output goes to the caller's log.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status =
        (command.stdin(Stdio::null()).status()).with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// Words for a shell.
pub fn quote(words: &[String]) -> String {
    let quoted = words
        .iter()
        .map(|word| format!("'{}'", word.replace('\'', r"'\''")));
    quoted.collect::<Vec<_>>().join(" ")
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}
