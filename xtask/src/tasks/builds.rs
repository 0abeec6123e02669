//! What the parts of a test run share. Each part asks for it again, and finds nothing to do.

use std::process::Command;

use anyhow::Result;

use crate::cross;
use crate::{Machine, Options, board, checkout, host, step};

/// Cargo for the workstation's programs and tests.
///
/// It always takes the whole workspace, with the tests' dependencies. Any other choice gives some
/// dependency other features, and all that rests on it is compiled a second time.
pub fn workspace(verb: &str) -> Command {
    let mut cargo = cross::host_cargo(&checkout(""));
    cargo.args([verb, "--workspace"]);
    cargo
}

/// Builds the front ends, the command and the software backend in `target/debug`.
pub fn host() -> Result<()> {
    let mut cargo = workspace("build");
    // Naming one test brings in the dependencies of all.
    cargo.args(["--lib", "--bin", "teasel", "--test", "header"]);
    run("Building Teasel for the workstation", cargo)
}

/// Builds those, and the tests that run on the workstation.
pub fn host_tests() -> Result<()> {
    let mut cargo = workspace("build");
    cargo.args(["--lib", "--bin", "teasel", "--tests", "--examples"]);
    run("Building Teasel and its tests for the workstation", cargo)
}

/// Builds what the board boots by default.
pub fn board(machine: Machine) -> Result<()> {
    board::prepare(&Options {
        machine,
        ..Options::default()
    })
    .map(drop)
}

fn run(title: &str, mut cargo: Command) -> Result<()> {
    host::install_packages()?;
    step::routine(title, "mend the errors above", |step| step.run(&mut cargo))
}
