//! The parts of `cargo xtask test` and `soak`, and the commands that run them.

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cross::host_cargo;
use crate::{Firmware, checkout};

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
    /// Another task, on the board.
    Task,
}

use Firmware::{Stock, Tuned};
use Runner::{Cargo, Conformance, Script, Suite, System, Task};

pub struct Table(&'static [(&'static str, Runner, &'static str)]);

/// The longest come first, so that the lanes end together. A second emulated core doubles the cost
/// of most tests, so only those of concurrency have one.
#[rustfmt::skip]
pub const IMX7: Table = Table(&[
    ("system", System, "system"),
    ("openssl-engine", Suite(Some(Tuned)), "--cpus 1 --frontend engine --without cores"),
    ("openssl-provider", Suite(Some(Tuned)), "--cpus 1 --frontend provider --without cores"),
    ("conformance-tuned", Conformance(Tuned), "--cpus 1 -- --skip quotas:: --skip cores:: --skip rewriting"),
    ("openssl-stock", Suite(Some(Stock)), "--cpus 1 --without slow,cores"),
    ("host", Cargo("."), "--workspace"),
    ("openssl-cores", Suite(Some(Tuned)), "--only cores"),
    ("conformance-cores", Conformance(Tuned), "-- cores:: changing_message rewriting"),
    ("conformance-stock", Conformance(Stock), "--cpus 1 -- digest:: cipher:: gcm:: sixty_four"),
    ("openssl-provider35", Suite(Some(Tuned)), "--cpus 1 --frontend provider35 --without cores"),
    ("openssl-host", Suite(None), "--host --quick"),
    ("conformance-crashes", Conformance(Tuned), "--cpus 1 --crashable-tas -- death::"),
    ("accel", Cargo("firmware/accel"), ""),
    ("tas", Cargo("tas"), "--package teasel-ta-logic"),
    ("declarations", Cargo("."), "--package teasel-engine --test declarations"),
]);

#[rustfmt::skip]
pub const SOAK: Table = Table(&[
    ("power-cuts", System, "system --nocapture power_cuts"),
    ("memory", Task, "soak-memory"),
    ("conformance-stock-all", Conformance(Stock), "--cpus 1 -- --skip quotas:: --skip kills::"),
    ("kills-tuned", Conformance(Tuned), "-- kills::"),
    // Without keep-store.patch, killing a helper too can lose stored objects.
    ("kills-stock", Conformance(Stock), "-- kills:: --skip a_helper_too"),
    ("openssl-stock-all", Suite(Some(Stock)), "--cpus 1"),
    ("valgrind-all", Suite(None), "--valgrind"),
    ("quotas", Conformance(Tuned), "--cpus 1 -- quotas::"),
    ("images", System, "images --skip vendor::"),
    ("consumers", Script("tests/consumers.sh"), ""),
    ("valgrind-quick", Suite(None), "--valgrind --quick"),
    ("vendor-trees", System, "images vendor::"),
    ("host-all", Suite(None), "--host"),
    ("front-end-memory", Suite(None), "--host --only long"),
]);

/// Debian's firmware is as slow as our stock one.
#[rustfmt::skip]
pub const ARM64: Table = Table(&[
    ("conformance-arm64", Conformance(Stock), "--board qemu-arm64 --cpus 1 -- --skip quotas:: --skip rewriting --skip a_helper_too"),
    ("openssl-arm64", Suite(Some(Stock)), "--board qemu-arm64 --cpus 1"),
    ("cores-arm64", Conformance(Stock), "--board qemu-arm64 -- threads rewriting"),
]);

impl Table {
    /// The parts whose names contain one of `words`, which commas separate.
    pub fn select(&self, words: &str) -> Result<Vec<Part>> {
        let names: Vec<_> = self.0.iter().map(|row| row.0).collect();
        let mut parts = Vec::new();
        for (name, runner, line) in self.0 {
            if words.split(',').any(|word| name.contains(word)) {
                parts.push(Part {
                    name,
                    command: runner.command(line)?,
                    firmware: runner.firmware(),
                });
            }
        }
        let names = names.join(", ");
        ensure!(
            !parts.is_empty(),
            "no part is named {words:?}; there are: {names}"
        );
        Ok(parts)
    }
}

impl Runner {
    fn firmware(&self) -> Option<Firmware> {
        match *self {
            Suite(firmware) => firmware,
            Conformance(firmware) => Some(firmware),
            System | Task => Some(Tuned),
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
                format!("cross-test -p teasel-conformance --features board {firmware} {words}"),
            ),
            System => {
                let (program, rest) = words.split_once(' ').unwrap_or((words, ""));
                let tests = "test -p teasel-system-tests --features board --test";
                let line = format!("{tests} {program} -- --test-threads=1 {rest}");
                (host_cargo(&checkout("")), line)
            }
            Task => (xtask()?, words.to_owned()),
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
