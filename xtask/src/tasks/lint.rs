//! `cargo xtask lint`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cross::{self, host_cargo};
use crate::{Target, checkout, dependencies, files, firmware, host, python, step};

const WORKSPACES: [&str; 5] = [".", "tas", "tas/example", "firmware/accel", "fuzz"];

/// Runs every check, and returns whether all passed.
pub fn lint() -> Result<bool> {
    host::install_packages()?;
    let mut passed = true;
    for (title, mut command) in checks()? {
        let outcome = step::perform(&title, "mend the above", |step| step.run(&mut command));
        if let Err(error) = outcome {
            eprintln!("{error:#}");
            passed = false;
        }
    }
    let mut complaints = dependencies::licence_problems()?;
    for workspace in WORKSPACES {
        complaints.extend(dependencies::unused(workspace)?);
    }
    for complaint in &complaints {
        eprintln!("error: {complaint}");
    }
    Ok(passed && complaints.is_empty())
}

fn checks() -> Result<Vec<(String, Command)>> {
    let mut checks = Vec::new();
    let mut add = |title: &str, mut command: Command, arguments: &str| {
        command.args(arguments.split(' '));
        checks.push((title.to_owned(), command));
    };
    // With one directory and one profile, the workspaces share what they have in common.
    let cargo = |directory| {
        let mut cargo = host_cargo(&checkout(directory));
        cargo.env("CARGO_TARGET_DIR", checkout("target"));
        cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
        cargo.env("CARGO_PROFILE_DEV_PANIC", "unwind");
        cargo
    };
    let clippy = |scope: &str| format!("clippy --keep-going {scope} -- --deny warnings");
    let target = &Target::ARMHF;

    for workspace in WORKSPACES {
        add(
            &format!("rustfmt in {workspace}"),
            cargo(workspace),
            "fmt --all --check",
        );
    }
    let mut shellcheck = Command::new("shellcheck");
    shellcheck.current_dir(checkout("")).args(shell_scripts()?);
    add("shellcheck", shellcheck, "--external-sources");
    add("oelint-adv", oelint()?, "--quiet --release wrynose");
    let mut ruff = python::tool("ruff", &["ruff==0.17.5"])?;
    ruff.current_dir(checkout("tests/system/tests/install"));
    add("ruff", ruff, "check --no-cache --extend-select ANN");

    add(
        "clippy",
        cargo("."),
        &clippy("--workspace --all-targets --all-features"),
    );
    add(
        "clippy on the TAs",
        cross::ta_cargo(target)?,
        &clippy("--release --workspace"),
    );
    add(
        "clippy on the TAs, with their own arithmetic",
        cross::ta_cargo(target)?,
        &clippy("--release --workspace --features teasel-ta-optee/arithmetic"),
    );
    let mut example = cross::ta_cargo(target)?;
    example.current_dir(checkout("tas/example"));
    example.env(
        "FACTORY_KEY",
        checkout("crates/cli/tests/fixtures/own-ta/sender.der"),
    );
    add("clippy on the example TA", example, &clippy("--release"));
    let logic = clippy("--package teasel-ta-logic --all-targets");
    add("clippy on the TAs' tests", cargo("tas"), &logic);
    add(
        "clippy on the firmware",
        cargo("firmware/accel"),
        &clippy("--all-targets"),
    );
    let mut fuzz = cargo("fuzz");
    // Nothing is linked, so libFuzzer need not be compiled.
    fuzz.env("CUSTOM_LIBFUZZER_PATH", "/dev/libnull.a");
    add("clippy on the fuzz targets", fuzz, &clippy("--all-targets"));

    let in_core = clippy("--release --package teasel-accel-ffi");
    add(
        "clippy on the firmware, for the core",
        firmware::tuned::cargo()?,
        &in_core,
    );

    let mut rustdoc = cargo(".");
    rustdoc.env("RUSTDOCFLAGS", "--deny warnings");
    // With the examples, the dependencies have the features that clippy checked them with.
    add(
        "rustdoc",
        rustdoc,
        "doc --keep-going --workspace --lib --examples --no-deps --all-features",
    );
    Ok(checks)
}

/// The linter of the Yocto layer.
fn oelint() -> Result<Command> {
    let packages = [
        "oelint-adv==9.11.2",
        "oelint-data==1.5.26",
        "oelint-parser==8.13.2",
    ];
    let mut oelint = python::tool("oelint-adv", &packages)?;
    for rule in [
        // Teasel has no public pages to name, and nothing in the layer is for the build host.
        "var.mandatoryvar.HOMEPAGE",
        "var.suggestedvar.BUGTRACKER",
        "var.bbclassextend",
        // It does not see that a distro feature guards the changes to other recipes.
        "vars.noncoreoverride",
    ] {
        oelint.arg(format!("--suppress=oelint.{rule}"));
    }
    oelint.args(files::walk(&checkout("packaging/meta-teasel"))?);
    Ok(oelint)
}

fn shell_scripts() -> Result<Vec<PathBuf>> {
    let mut scripts = Vec::new();
    for file in [files::walk(&checkout(""))?, files::walk(&checkout(".ci"))?].concat() {
        if is_shell_script(&file)? {
            scripts.push(file);
        }
    }
    Ok(scripts)
}

fn is_shell_script(file: &Path) -> Result<bool> {
    let content = files::read(file)?;
    let first = content
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    Ok(file.extension().is_some_and(|extension| extension == "sh")
        || first.starts_with(b"#!") && first.ends_with(b"sh"))
}
