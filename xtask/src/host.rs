//! The workstation, and the Debian packages that it needs.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};

use crate::{Target, cache, step};

const PACKAGES: &[&str] = &[
    "bc",
    "bison",
    "build-essential",
    "debian-archive-keyring",
    "device-tree-compiler",
    "e2fsprogs",
    "flex",
    "gcc-arm-linux-gnueabihf",
    "libc6-dev-armhf-cross",
    "libssl-dev",
    "lz4",
    "opensc",
    "openssl",
    "pkgconf",
    "python3-cryptography",
    "python3-pyelftools",
    "shellcheck",
    "softhsm2",
    "squashfs-tools",
    "xz-utils",
];

/// Debian's own interpreter, which sees the packages above whatever is first on `PATH`.
pub const PYTHON: &str = "/usr/bin/python3";

/// Installs the packages that are missing.
pub fn install_packages() -> Result<()> {
    static INSTALLED: AtomicBool = AtomicBool::new(false);
    if !INSTALLED.load(Ordering::Relaxed) {
        install(PACKAGES)?;
        INSTALLED.store(true, Ordering::Relaxed);
    }
    Ok(())
}

/// Installs those, and the C compiler and library for `target`.
pub fn install_compiler(target: &Target) -> Result<()> {
    install_packages()?;
    install(&[
        &format!("gcc-{}", target.triplet),
        &format!("libc6-dev-{}-cross", target.debian),
    ])
}

/// Installs those of `packages` that are missing, through sudo unless run as root.
pub fn install(packages: &[&str]) -> Result<()> {
    if missing(packages)?.is_empty() {
        return Ok(());
    }
    let _lock = cache::lock(&cache::directory()?.join("host"))?;
    let missing = missing(packages)?;
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    let remedy = format!("as root, run: apt-get update && apt-get install {names}");
    let root = Path::new("/proc/self").metadata()?.uid() == 0;
    if !root {
        eprintln!("sudo is needed to install: {names}");
        let allowed = Command::new("sudo").arg("true").status();
        ensure!(
            allowed.is_ok_and(|status| status.success()),
            "cannot use sudo\nRemedy: {remedy}"
        );
    }
    let apt_get = || {
        let mut command = Command::new(if root { "env" } else { "sudo" });
        if !root {
            command.args(["--non-interactive", "env"]);
        }
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--yes"]);
        command.args(["-o", "DPkg::Lock::Timeout=600"]);
        command
    };
    let title = format!("Installing host packages: {names}");
    step::perform(&title, &remedy, |step| {
        // An unrelated source may be unreachable. If ours is, the next command says so.
        let _ = step.run(apt_get().arg("update"));
        step.run(
            apt_get()
                .args(["install", "--no-install-recommends"])
                .args(&missing),
        )
    })
}

/// Debian's name for the workstation's architecture.
pub fn architecture() -> &'static str {
    match env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    }
}

/// The library directory of the workstation's packages, relative to a root.
pub fn library_directory() -> String {
    format!("usr/lib/{}-linux-gnu", env::consts::ARCH)
}

/// The name of the dynamic loader in that directory.
pub fn loader() -> &'static str {
    match env::consts::ARCH {
        "aarch64" => "ld-linux-aarch64.so.1",
        _ => "ld-linux-x86-64.so.2",
    }
}

/// The trimmed output of a quick query.
pub fn ask(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot run {program}; Teasel is built on Debian 12"))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn missing<'a>(packages: &[&'a str]) -> Result<Vec<&'a str>> {
    let known = ask(Command::new("dpkg-query")
        .args(["--show", "--showformat=${Package} ${db:Status-Status}\n"])
        .args(packages))?;
    let installed = |name| {
        known
            .lines()
            .any(|line| line == format!("{name} installed"))
    };
    Ok(packages
        .iter()
        .copied()
        .filter(|name| !installed(*name))
        .collect())
}
