//! `cargo xtask programs`: Debian's programs follow their guides, on the software backend.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{builds, suite};
use crate::cross::OpenSsl;
use crate::{checkout, files, host, rootfs};

/// The names are those of the OpenSSL suite.
const RELEASES: [(&str, &str); 3] = [
    ("engine", "bullseye"),
    ("provider", "bookworm"),
    ("provider35", "trixie"),
];

const PACKAGES: &str = "base-files base-passwd bash busybox coreutils dash diffutils grep libc-bin \
    mawk netbase sed util-linux curl openssl haproxy stunnel4 openvpn strongswan-charon \
    strongswan-swanctl libstrongswan-standard-plugins eapoltest hostapd rauc squashfs-tools nodejs";
/// Debian 11 has no ACME server to try a client against.
const ACME: &str = "acme-tiny pebble";

#[derive(clap::Args)]
pub struct Arguments {
    /// Use one release of OpenSSL.
    #[arg(long, value_parser = RELEASES.map(|release| release.0))]
    frontend: Option<String>,
    /// Run only the cases whose name contains one of these.
    filters: Vec<String>,
}

/// Runs the chosen cases, and returns whether all passed.
pub fn programs(arguments: &Arguments) -> Result<bool> {
    let stage = tempfile::Builder::new()
        .prefix("teasel-programs-")
        .tempdir()?;
    lay_out(stage.path())?;
    let mut passed = true;
    for (release, debian) in RELEASES {
        if arguments.frontend.as_ref().is_none_or(|it| it == release) {
            let layers = [vec![stage.path().to_owned()], root(debian)?].concat();
            let mut run = Command::new(checkout("tests/programs/run"));
            run.arg(release).arg(env::join_paths(layers)?);
            passed &= run.args(&arguments.filters).status()?.success();
        }
    }
    Ok(passed)
}

/// The layers of a root with the programs of one Debian suite, uppermost first.
fn root(debian: &str) -> Result<Vec<PathBuf>> {
    let unpacked = |debian, packages: &str| {
        let packages: Vec<_> = packages.split_whitespace().collect();
        rootfs::unpacked(debian, host::architecture(), &packages)
    };
    Ok(match debian {
        // Teasel is built for bookworm's C library.
        "bullseye" => vec![
            unpacked("bookworm", "libc-bin")?,
            unpacked(debian, PACKAGES)?,
        ],
        _ => vec![unpacked(debian, &format!("{PACKAGES} {ACME}"))?],
    })
}

/// Installs Teasel in `stage` as on a device, with the guides and the cases in /suite.
fn lay_out(stage: &Path) -> Result<()> {
    builds::host()?;
    let libraries = host::library_directory();
    let engine = format!("{libraries}/engines-1.1/teasel.so");
    let provider = format!("{libraries}/ossl-modules/teasel.so");
    for (file, place) in [
        ("target/debug/teasel", "usr/bin/teasel"),
        ("target/debug/libteasel_engine.so", &engine),
        ("target/debug/libteasel_provider.so", &provider),
        ("target/debug/libteasel_soft_tee.so", "suite/soft_tee.so"),
        ("crates/engine-ffi/engine.cnf", "etc/teasel/engine.cnf"),
        (
            "crates/provider-ffi/provider.cnf",
            "etc/teasel/provider.cnf",
        ),
    ] {
        files::install(&checkout(file), &stage.join(place))?;
    }
    for (directory, place) in [
        ("docs/guides", "suite/guides"),
        ("tests/openssl/lib", "suite/lib"),
        ("tests/programs", "suite/programs"),
    ] {
        files::install_tree(&checkout(directory), &stage.join(place))?;
    }
    let flags = ["-shared", "-fPIC", "-Wl,-z,nodelete"];
    let witness = suite::compile(None, OpenSsl::V3, &[&checkout("tests/witness")], &flags)?;
    files::install(&witness, &stage.join("suite/witness.so"))
}
