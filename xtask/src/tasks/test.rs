//! `cargo xtask test`.

use anyhow::Result;

use super::{parts, queue};
use crate::Machine;

#[derive(clap::Args)]
pub struct Arguments {
    /// With qemu-arm64, run the OpenSSL and conformance suites on that board, and nothing else.
    #[arg(long = "board", value_name = "BOARD", value_enum, default_value_t)]
    machine: Machine,
    /// Also run the linters, the demo, the tests of images, the search for panics in the TAs and
    /// a few cases under Valgrind.
    #[arg(long, conflicts_with_all = ["machine", "filter"])]
    ci: bool,
    /// Run only the parts whose name contains one of these, such as host, stock or openssl,system.
    part: Option<String>,
    /// Within them, run only the tests whose name contains this.
    filter: Option<String>,
}

/// Runs the chosen parts, and returns whether all passed.
pub fn test(arguments: &Arguments) -> Result<bool> {
    let tables: &[_] = match arguments.machine {
        Machine::Imx7 if arguments.ci => &[parts::CI, parts::IMX7],
        Machine::Imx7 => &[parts::IMX7],
        Machine::QemuArm64 => &[parts::ARM64],
    };
    let words = arguments.part.as_deref().unwrap_or_default();
    let parts = parts::select(
        tables,
        arguments.machine,
        words,
        arguments.filter.as_deref(),
    )?;
    queue::run_all(parts, arguments.filter.is_some())
}
