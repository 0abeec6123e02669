//! What `cargo xtask install` does without compiling Rust, and the lists that are written by hand.
//! The builds themselves are in tests/system/tests/install.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use clap::ValueEnum;
use teasel_descriptor::Ta;
use tempfile::TempDir;
use xtask::install::Part;
use xtask::{Target, checkout};

const ARM: &str = "--target armv7-unknown-linux-gnueabihf";

/// Inputs that pass the checks which come before a build.
fn inputs() -> TempDir {
    let here = tempfile::tempdir().unwrap();
    let script = "mkdir -p root/usr/lib kit/lib kit/mk kit/keys
        touch root/usr/lib/libc.so kit/lib/libutee.a; echo 'sm := ta_arm32' >kit/mk/conf.mk
        openssl genrsa -out kit/keys/default_ta.pem 2048
        openssl rsa -in kit/keys/default_ta.pem -pubout -out public.pem";
    let mut shell = Command::new("sh");
    let output = shell.args(["-ec", script]).current_dir(&here).output();
    assert!(output.unwrap().status.success());
    here
}

/// Returns whether it succeeded, and its messages.
fn install(here: &Path, cc: &str, flags: &str) -> (bool, String) {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        "umask 077; exec \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_xtask"),
    ]);
    shell.args("install --destdir out --build-dir build".split(' '));
    shell.args(flags.split(' ')).current_dir(here).env("CC", cc);
    let output = shell.output().unwrap();
    (
        output.status.success(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn bad_input_is_named_before_anything_is_built_or_installed() {
    let here = inputs();
    let arm = format!("{ARM} --sysroot root");
    let tas = format!("{arm} --only tas --dev-kit kit");
    #[rustfmt::skip]
    let cases = [
        ("--target arm --sysroot root".to_owned(), "not one of Rust's Linux targets"),
        (format!("{ARM} --sysroot nowhere"), "--sysroot: nowhere"),
        (format!("{ARM} --sysroot kit"), "has no libc.so"),
        (arm.clone(), "--without engine,provider"),
        (format!("{arm} --only provider"), "the provider needs libcrypto.so.3"),
        (format!("{arm} --only supplicant"), "needs --optee-client"),
        (format!("{arm} --without engine,provider --production"), "needs --optee-client"),
        (format!("{arm} --only supplicant --optee-client kit"), "not the unpacked source"),
        (format!("{arm} --only tas"), "need --dev-kit"),
        (format!("{arm} --only tas --dev-kit root"), "has no lib/libutee.a"),
        (tas.replace(ARM, "--target aarch64-poky-linux-gnu"), "needs export-ta_arm64"),
        (tas.replace(ARM, "--target riscv64gc-unknown-linux-gnu"), "--without tas"),
        (tas.clone(), "--unsigned-tas"),
        (format!("{tas} --ta-key kit/mk/conf.mk"), "not an unencrypted RSA key"),
        (format!("{tas} --ta-key public.pem"), "add --signatures"),
        (format!("{tas} --ta-key kit/keys/default_ta.pem --production"), "everybody has"),
        (format!("{arm} --ta-dir /lib/tas"), "named optee_armtz"),
        (format!("{arm} --bindir usr/bin"), "absolute path"),
        (format!("{arm} --libdir /../lib"), "absolute path"),
        (format!("{arm} --store /data\"tee"), "absolute path"),
        (format!("{arm} --only command"), "set CC"),
    ];
    for (flags, complaint) in cases {
        let (succeeded, said) = install(here.path(), "false", &flags);
        assert!(!succeeded && said.contains(complaint), "{flags}: {said}");
        assert!(!here.path().join("out").exists(), "{flags}");
    }
}

#[test]
fn units_go_where_they_are_asked_and_name_the_chosen_directories() {
    let here = inputs();
    let flags = format!(
        "{ARM} --sysroot root --only systemd,udev --bindir /opt/bin/ --systemd-dir /lib/units --udev-dir /lib/rules"
    );
    let (succeeded, said) = install(here.path(), "false", &flags);
    assert!(succeeded, "{said}");

    let out = here.path().join("out");
    assert!(!out.join("usr").exists() && !out.join("etc").exists());
    let unit = fs::read_to_string(out.join("lib/units/teasel-credential@.service")).unwrap();
    assert!(
        unit.contains("=/opt/bin/teasel ") && !unit.contains("/usr/bin"),
        "{unit}"
    );
    for (file, mode) in [
        ("lib", 0o755),
        ("lib/rules/60-teasel.rules", 0o644),
        ("lib/units/tee-supplicant@.service.d/teasel.conf", 0o644),
    ] {
        let found = out.join(file).symlink_metadata().unwrap().permissions();
        assert_eq!(found.mode() & 0o777, mode, "{file}");
    }
}

#[test]
fn the_manual_lists_every_ta_and_part() {
    let page = text("docs/building.md");
    let listed: Vec<_> = page
        .lines()
        .filter(|line| line.ends_with(".ta` |"))
        .collect();
    let row = |ta: &Ta| format!("| {} | `{}.ta` |", ta.name(), ta.uuid());
    assert_eq!(listed, Ta::ALL.iter().map(row).collect::<Vec<_>>());
    for part in Part::value_variants() {
        let row = format!("\n| `{}` | ", part.to_possible_value().unwrap().get_name());
        assert!(page.contains(&row), "{row}");
    }
}

#[test]
fn the_manual_and_every_workspace_state_one_oldest_rust() {
    let version = env!("CARGO_PKG_RUST_VERSION");
    assert!(text("docs/building.md").contains(&format!("builds with Rust {version}.")));
    for manifest in ["tas/Cargo.toml", "firmware/accel/Cargo.toml"] {
        assert!(text(manifest).contains(&format!("rust-version = \"{version}\"")));
    }
}

/// Clippy holds Teasel's own code to that release, but not the crates.
#[test]
fn no_locked_crate_needs_a_newer_rust() {
    let minor = |version: &str| version.split('.').nth(1).unwrap().parse::<u32>().unwrap();
    let oldest = minor(env!("CARGO_PKG_RUST_VERSION"));
    for workspace in [".", "tas"] {
        let mut cargo = xtask::cross::host_cargo(&checkout(workspace));
        cargo.args("metadata --format-version=1 --locked --all-features".split(' '));
        let output = cargo
            .args(["--filter-platform", Target::ARMHF.rust])
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        for package in metadata["packages"].as_array().unwrap() {
            let needed = package["rust_version"].as_str().map_or(0, minor);
            assert!(needed <= oldest, "{} needs Rust 1.{needed}", package["id"]);
        }
    }
}

#[test]
fn the_recipe_has_this_version_and_the_script_every_fix_that_suits_any_board() {
    let version = env!("CARGO_PKG_VERSION");
    text(&format!(
        "packaging/meta-teasel/recipes-security/teasel/teasel_{version}.bb"
    ));

    // These two serve only production firmware, and would weaken or break another.
    let left_out = ["no-rpmb", "open-device"];
    let script = text("firmware/optee/apply.sh");
    for entry in fs::read_dir(checkout("firmware/optee")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if let Some(fix) = file.strip_suffix(".patch") {
            assert_ne!(
                script.contains(&format!(" {fix}")),
                left_out.contains(&fix),
                "{fix}"
            );
        }
    }
}

fn text(file: &str) -> String {
    fs::read_to_string(checkout(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}
