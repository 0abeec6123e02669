//! `acceptance.tar.gz`: the tests that owners run on a real board.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::cross::{self, OpenSsl};
use crate::tasks::suite;
use crate::{Target, checkout, files, rootfs, step};

/// The programs of the conformance suite that leave the store and tee-supplicant alone.
const TESTS: [&str; 2] = ["operations", "arithmetic"];
/// The benchmarks' throw-away keys and certificates.
const FIXTURES: [&str; 5] = [
    "ca.crt",
    "p256.crt",
    "p256.key",
    "rsa2048.crt",
    "rsa2048.key",
];

/// Debian's libraries go along, so that the programs run on a root of any age. Each directory has
/// the files whose names begin with one of its words.
const LIBRARIES: [(&str, &str); 2] = [
    (
        "libc",
        "ld-linux libc.so libdl.so libgcc_s.so libm.so libpthread.so libresolv.so librt.so",
    ),
    ("libssl", "libcrypto.so libssl.so"),
];

pub fn write(target: &Target, out: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let stage = scratch.path().join("acceptance");
    files::install_tree(&checkout("tests/acceptance"), &stage)?;
    add_debian(target, &stage)?;
    let fixtures = suite::fixtures()?;
    for name in FIXTURES {
        files::install(&fixtures.join(name), &stage.join("keys").join(name))?;
    }

    let mut programs = Vec::new();
    for (openssl, name) in [(OpenSsl::V1_1, "measure-1.1"), (OpenSsl::V3, "measure-3")] {
        let (source, libraries) = (checkout("benches/evp"), ["-lssl", "-lcrypto"]);
        let built = suite::compile(Some(target), openssl, &[&source], &libraries)?;
        programs.push((name, built));
    }
    // As `cross-test` builds them, so that neither builds them again.
    let mut cargo = cross::linux_cargo(target)?;
    cargo.args("test --release --no-run --package teasel-conformance --features board".split(' '));
    cargo.args(TESTS.map(|name| format!("--test={name}")));
    let remedy = "mend the errors above";
    step::routine("Building the acceptance tests", remedy, |step| {
        let (artifacts, outcome) = cross::build(step, &mut cargo)?;
        outcome?;
        for name in TESTS {
            let test = artifacts.iter().find(|it| it.is_test && it.name == name);
            programs.push((name, test.context("Cargo reported no test")?.path.clone()));
        }
        for (name, built) in programs {
            let mut strip = Command::new(target.tool("strip"));
            step.run(strip.arg(built).arg("-o").arg(stage.join("bin").join(name)))?;
        }
        step.run(
            Command::new("tar")
                .args(["--owner=0", "--group=0", "--mode=a+rX,go-w", "-czf"])
                .arg(out.join("acceptance.tar.gz"))
                .args(["-C".as_ref(), scratch.path(), "acceptance".as_ref()]),
        )
    })
}

fn add_debian(target: &Target, stage: &Path) -> Result<()> {
    let debian = rootfs::debian_root("bookworm", target, &["busybox", "libssl3"])?;
    files::install(&debian.join("bin/busybox"), &stage.join("bin/busybox"))?;
    for directory in ["lib", "usr/lib"] {
        for file in debian.join(directory).join(target.triplet).read_dir()? {
            let file = file?;
            let name = file.file_name().to_string_lossy().into_owned();
            for (place, starts) in LIBRARIES {
                if starts.split(' ').any(|start| name.starts_with(start)) {
                    files::install(&file.path(), &stage.join(place).join(&name))?;
                }
            }
        }
    }
    Ok(())
}
