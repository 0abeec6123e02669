//! The parts of `cargo xtask test`, and the commands that run them.

use std::env;
use std::process::Command;

use anyhow::Result;

use crate::cross::host_cargo;
use crate::{Firmware, Machine, checkout};

/// The task that runs the conformance suite on the board.
pub const CONFORMANCE: &str = "cross-test --package teasel-conformance --features board";
/// Its tests that fill the store, which take the board minutes. They are part of the soak.
pub const QUOTAS: &str = "quotas::";

pub struct Part {
    pub name: &'static str,
    pub command: Command,
    /// The firmware that it boots first.
    pub firmware: Option<Firmware>,
}

enum Runner {
    /// `cargo xtask suite`, on the board if it has a firmware.
    Suite(Option<Firmware>),
    /// The conformance suite, on the board.
    Conformance(Firmware),
    /// A test program of tests/system.
    System,
    /// `cargo test` in a workspace.
    Cargo(&'static str),
    Script(&'static str),
}

use Firmware::{Stock, Tuned};
use Runner::{Cargo, Conformance, Script, Suite, System};

/// The longest come first, so that the lanes end together. A second emulated core doubles the cost
/// of most tests, so only those of concurrency have one.
#[rustfmt::skip]
const IMX7: &[(&str, Runner, &str)] = &[
    ("openssl-engine", Suite(Some(Tuned)), "--cpus 1 --frontend engine --without cores"),
    ("openssl-provider", Suite(Some(Tuned)), "--cpus 1 --frontend provider --without cores"),
    ("system", System, "system"),
    ("conformance-tuned", Conformance(Tuned), "--cpus 1 -- --skip cores:: --skip changing --skip rewriting"),
    ("conformance-stock", Conformance(Stock), "--cpus 1 -- --skip ten_thousand --skip rewriting"),
    ("images", System, "images"),
    ("host", Cargo("."), "--workspace"),
    ("openssl-stock", Suite(Some(Stock)), "--cpus 1"),
    ("openssl-cores", Suite(Some(Tuned)), "--only cores"),
    ("conformance-cores", Conformance(Tuned), "-- cores:: changing rewriting"),
    ("openssl-valgrind", Suite(None), "--valgrind"),
    ("openssl-provider35", Suite(Some(Tuned)), "--cpus 1 --frontend provider35 --without cores"),
    ("consumers", Script("tests/consumers.sh"), ""),
    ("openssl-host", Suite(None), "--host"),
    ("conformance-crashes", Conformance(Tuned), "--crashable-tas -- death::"),
    ("accel", Cargo("firmware/accel"), ""),
    ("tas", Cargo("tas"), "--package teasel-ta-logic"),
    ("declarations", Cargo("."), "--package teasel-engine --test declarations"),
];

/// Debian's firmware is as slow as our stock one.
#[rustfmt::skip]
const ARM64: &[(&str, Runner, &str)] = &[
    ("conformance-arm64", Conformance(Stock), "--board qemu-arm64 --"),
    ("openssl-arm64", Suite(Some(Stock)), "--board qemu-arm64"),
];

pub fn parts(machine: Machine) -> Result<Vec<Part>> {
    let table = match machine {
        Machine::Imx7 => IMX7,
        Machine::QemuArm64 => ARM64,
    };
    let part = |(name, runner, words): &(&'static str, Runner, &str)| {
        Ok(Part {
            name,
            command: runner.command(words)?,
            firmware: runner.firmware(),
        })
    };
    table.iter().map(part).collect()
}

/// A test program of tests/system, ready for a filter.
pub fn system_tests(program: &str) -> Command {
    let mut cargo = host_cargo(&checkout(""));
    cargo.args("test --package teasel-system-tests --features board --test".split(' '));
    cargo.args([program, "--", "--test-threads=1"]);
    cargo
}

impl Runner {
    fn firmware(&self) -> Option<Firmware> {
        match *self {
            Suite(firmware) => firmware,
            Conformance(firmware) => Some(firmware),
            System => Some(Tuned),
            Cargo(_) | Script(_) => None,
        }
    }

    fn command(&self, words: &str) -> Result<Command> {
        let xtask = || env::current_exe().map(Command::new);
        let firmware = self.firmware().map(|it| format!("--firmware {it}"));
        let firmware = firmware.unwrap_or_default();
        let (mut command, line) = match self {
            Suite(_) => (xtask()?, format!("suite {firmware} {words}")),
            Conformance(_) => (
                xtask()?,
                format!("{CONFORMANCE} {firmware} {words} --skip {QUOTAS}"),
            ),
            System => return Ok(system_tests(words)),
            Cargo(workspace) => (
                host_cargo(&checkout(workspace)),
                format!("test --no-fail-fast {words} --"),
            ),
            Script(path) => (Command::new(checkout(path)), words.to_owned()),
        };
        command.args(line.split_whitespace());
        Ok(command)
    }
}
