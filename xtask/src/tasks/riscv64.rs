//! The part `riscv64` of `cargo xtask soak`: Teasel under qemu-user, on the software backend.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::{Target, checkout, cross, files, host, product, rootfs, step};

const TARGET: Target = Target {
    debian: "riscv64",
    triplet: "riscv64-linux-gnu",
    rust: "riscv64gc-unknown-linux-gnu",
};

/// Builds the front ends and tries them, runs the conformance suite, and returns whether all passed.
pub fn riscv64() -> Result<bool> {
    host::install_compiler(&TARGET)?;
    host::install(&["qemu-user"])?;
    // Debian 12 has a compiler for riscv64, but no other packages.
    let root = rootfs::unpacked("trixie", TARGET.debian, &["libssl-dev", "openssl"])?;
    let programs = step::perform("Building for riscv64", "mend the errors above", |step| {
        let mut cargo = cargo(&root)?;
        cargo.args(["build", "--lib", "--bin=teasel"]);
        cargo.args(product::package_options()?);
        cargo.args(["--package=teasel-soft-tee", "--package=teasel-conformance"]);
        cargo.args(["operations", "arithmetic", "faults"].map(|test| format!("--test={test}")));
        let (artifacts, outcome) = cross::build(step, &mut cargo)?;
        outcome.map(|()| artifacts)
    })?;

    let emulated = |mut command: Command| {
        // The root's /lib is a link that only an installation would make.
        command.env("QEMU_LD_PREFIX", root.join("usr"));
        let libraries = root.join("usr/lib").join(TARGET.triplet);
        let setting = format!("LD_LIBRARY_PATH={}", libraries.display());
        command.env("QEMU_SET_ENV", setting);
        command
    };
    let mut front_ends = emulated(Command::new(checkout("tests/riscv64.sh")));
    front_ends.arg(checkout("target").join(TARGET.rust).join("debug"));
    let mut passed = front_ends.arg(&root).status()?.success();
    for program in programs.iter().filter(|program| program.is_test) {
        println!("Running {} on riscv64", program.name);
        let mut suite = emulated(Command::new("qemu-riscv64"));
        // These start their own program again, which the host's kernel cannot run.
        suite.arg(&program.path).args(["--skip", "imitation"]);
        passed &= suite.status()?.success();
    }
    Ok(passed)
}

/// Cargo with the compiler's own C library, and only OpenSSL from `root`.
fn cargo(root: &Path) -> Result<Command> {
    let openssl = checkout("target/xtask/riscv64-openssl");
    let (headers, libraries) = (openssl.join("include"), openssl.join("lib"));
    for directory in ["", TARGET.triplet] {
        let from = root.join("usr/include").join(directory).join("openssl");
        files::install_tree(&from, &headers.join("openssl"))?;
    }
    files::remove_dir(&libraries)?;
    files::create_dir(&libraries)?;
    for name in ["libcrypto.so", "libcrypto.so.3", "libssl.so"] {
        let library = root.join("usr/lib").join(TARGET.triplet).join(name);
        symlink(library, libraries.join(name))?;
    }

    let mut cargo = cross::cargo(&checkout(""), TARGET.rust)?;
    let variable = TARGET.variable();
    cargo
        .env(format!("{variable}_OPENSSL_INCLUDE_DIR"), headers)
        .env(format!("{variable}_OPENSSL_LIB_DIR"), libraries)
        .env(
            format!("CARGO_TARGET_{variable}_LINKER"),
            TARGET.tool("gcc"),
        )
        // That OpenSSL needs a newer C library, which is there when it runs.
        .env(
            format!("CARGO_TARGET_{variable}_RUSTFLAGS"),
            "-Clink-arg=-Wl,--allow-shlib-undefined",
        );
    Ok(cargo)
}
