//! The parts of `cargo xtask test` and `soak`, and the commands that run them.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::builds;
use crate::cross::host_cargo;
use crate::{Firmware, Machine, checkout};

pub struct Part {
    pub name: &'static str,
    pub command: Command,
    pub counting: Counting,
    /// The builds that it waits for.
    pub needs: &'static [&'static str],
}

/// How a part's tests are counted.
#[derive(Clone, Copy, PartialEq)]
pub enum Counting {
    /// From its output.
    Tests,
    /// It is one test, which its exit status decides.
    Status,
    /// It has none.
    Build,
}

pub enum Runner {
    /// `cargo xtask suite`, on the board if it has a firmware.
    Suite(Option<Firmware>),
    /// `cargo xtask pkcs11`, and the build that it needs.
    Pkcs11(&'static [&'static str]),
    /// The conformance suite, on the board.
    Conformance(Firmware),
    /// A test program of tests/system.
    System,
    /// `cargo test` in the root workspace.
    Host,
    /// `cargo test` in another workspace.
    Cargo(&'static str),
    Script(&'static str),
    /// Another task, and the builds that it needs.
    Task(&'static [&'static str]),
}

use Firmware::{Production, Stock, Tuned};
use Runner::{Cargo, Conformance, Host, Pkcs11, Script, Suite, System, Task};

pub type Table = &'static [(&'static str, Runner, &'static str)];

const BOARD: &str = "build-board";
const HOST: &str = "build-host";

/// What `test --ci` adds. These take no filter.
#[rustfmt::skip]
pub const CI: Table = &[
    ("lint", Task(&[HOST]), "lint"),
    ("images", System, "images quick::"),
    ("valgrind-quick", Suite(None), "--valgrind --quick --once .copy stored_p256 one_rsa tls12_records a_missing_key"),
    ("demo", Task(&[BOARD]), "demo"),
    ("panics", Task(&[BOARD]), "panics"),
];

/// The longest come first, so that both cores end together. A second emulated core doubles the cost
/// of most tests, so only those of concurrency have one.
#[rustfmt::skip]
pub const IMX7: Table = &[
    ("system", System, "system"),
    ("conformance-tuned", Conformance(Tuned), "--cpus 1 -- --skip quotas:: --skip cores:: --skip rewriting --skip changing_message"),
    ("openssl-engine", Suite(Some(Tuned)), "--cpus 1 --once --frontend engine --without cores,costly"),
    ("openssl-provider", Suite(Some(Tuned)), "--cpus 1 --once --frontend provider --without cores,costly"),
    ("host", Host, ""),
    ("openssl-host", Suite(None), "--host"),
    ("openssl-production", Suite(Some(Production)), "--cpus 1 --timeout 600 --once --quick --frontend provider --without slow,cores,costly"),
    ("conformance-cores", Conformance(Tuned), "-- cores:: changing_message rewriting"),
    ("conformance-stock", Conformance(Stock), "--cpus 1 -- digest:: cipher:: gcm:: come_back_whole sixty_four in_use_needs"),
    ("pkcs11-board", Pkcs11(&[BOARD]), "--on board --quick"),
    ("pkcs11-host", Pkcs11(&[HOST]), "--on bookworm"),
    ("accel", Cargo("firmware/accel"), ""),
    ("openssl-stock", Suite(Some(Stock)), "--cpus 1 --once --frontend provider --without slow,cores"),
    ("openssl-cores", Suite(Some(Tuned)), "--once --only cores"),
    ("conformance-production", Conformance(Production), "--cpus 1 --timeout 600 -- known_answer attestation::"),
    ("conformance-crashes", Conformance(Tuned), "--cpus 1 --crashable-tas -- death::"),
    ("tas", Cargo("tas"), "--package teasel-ta-logic"),
    ("bindings", Task(&[]), "bindings --check"),
];

/// A part that takes over 20 minutes at its default size should be split.
#[rustfmt::skip]
pub const SOAK: Table = &[
    ("conformance-stock-rsa", Conformance(Stock), "--cpus 1 -- rsa"),
    ("conformance-stock-rest", Conformance(Stock), "--cpus 1 -- --skip rsa --skip quotas:: --skip kills::"),
    ("openssl-production-engine", Suite(Some(Production)), "--cpus 1 --frontend engine"),
    ("openssl-production-provider", Suite(Some(Production)), "--cpus 1 --frontend provider"),
    ("openssl-production-3.5", Suite(Some(Production)), "--cpus 1 --frontend provider35"),
    ("openssl-all-stock", Suite(Some(Stock)), "--cpus 1"),
    ("conformance-production-all", Conformance(Production), "--cpus 1 -- --skip quotas:: --skip kills:: --skip cores:: --skip rewriting --skip changing_message"),
    ("conformance-production-cores", Conformance(Production), "-- cores:: changing_message rewriting"),
    ("quotas-production", Conformance(Production), "--cpus 1 -- quotas::"),
    ("kills-production", Conformance(Production), "-- kills::"),
    ("ta-arithmetic", Conformance(Stock), "--ta-arithmetic --cpus 1 -- rsa curve attestation:: caam:: store:: traits::"),
    ("ta-arithmetic-keys", System, "system --ignored ta_arithmetic::"),
    ("states-production", System, "system --ignored production::"),
    ("system-rest", System, "system --ignored --skip production:: --skip power_cuts --skip own_ta:: --skip restore::"),
    ("own-ta", System, "system --ignored own_ta::"),
    ("restore", System, "system --ignored restore:: --skip power_cuts"),
    ("power-cuts", System, "system --nocapture --include-ignored power_cuts --skip production"),
    ("power-cuts-production", System, "system --nocapture --ignored power_cuts::"),
    ("memory", Task(&[BOARD]), "soak-memory"),
    ("kills-tuned", Conformance(Tuned), "-- kills::"),
    ("kills-stock", Conformance(Stock), "-- kills::"),
    ("valgrind-engine", Suite(None), "--valgrind --once --frontend engine"),
    ("valgrind-provider", Suite(None), "--valgrind --once --frontend provider"),
    ("quotas", Conformance(Tuned), "--cpus 1 -- quotas::"),
    ("gigantic-tuned", Conformance(Tuned), "--cpus 1 -- --ignored gigantic::"),
    ("gigantic-stock", Conformance(Stock), "--cpus 1 -- --ignored gigantic::"),
    ("acceptance", System, "images acceptance::"),
    ("card-tampering", System, "images tampering::"),
    ("card-production", System, "images production::"),
    ("sysroot", System, "images packages::"),
    ("systemd", System, "images --nocapture systemd::"),
    ("vendor-trees", System, "images vendor::"),
    ("pkcs11-board-all", Pkcs11(&[BOARD]), "--on board"),
    ("pkcs11-trixie", Pkcs11(&[HOST]), "--on trixie"),
    ("pkcs11-runtimes", Pkcs11(&[HOST]), "--on runtimes"),
    ("install", System, "install"),
    ("riscv64", Task(&[]), "soak-riscv64"),
    ("consumers", Script("tests/consumers.sh"), ""),
    ("front-end-memory", Suite(None), "--host --once --only long"),
    ("programs", Task(&[HOST]), "programs"),
];

/// Debian's firmware is as slow as our stock one.
#[rustfmt::skip]
pub const ARM64: Table = &[
    ("conformance-arm64", Conformance(Stock), "--board qemu-arm64 --cpus 1 -- --skip quotas:: --skip rewriting"),
    ("ta-arithmetic-arm64", Conformance(Stock), "--board qemu-arm64 --ta-arithmetic --cpus 1 -- rsa curve"),
    ("openssl-arm64", Suite(Some(Stock)), "--board qemu-arm64 --cpus 1"),
    ("cores-arm64", Conformance(Stock), "--board qemu-arm64 -- threads rewriting"),
];

/// The parts whose names contain one of `words`, which commas separate, after the builds that they
/// need. They run the tests whose names contain `filter`.
pub fn select(
    tables: &[Table],
    machine: Machine,
    words: &str,
    filter: Option<&str>,
) -> Result<Vec<Part>> {
    let rows = || tables.iter().copied().flatten();
    let mut parts = Vec::new();
    for (name, runner, line) in rows() {
        if words.split(',').any(|word| name.contains(word)) {
            let mut command = runner.command(line)?;
            command.args(filter);
            let counting = if matches!(runner, Task(_)) {
                Counting::Status
            } else {
                Counting::Tests
            };
            parts.push(Part {
                name,
                command,
                counting,
                needs: runner.needs(),
            });
        }
    }
    let names = rows().map(|row| row.0).collect::<Vec<_>>().join(", ");
    ensure!(
        !parts.is_empty(),
        "no part is named {words:?}; there are: {names}"
    );
    let board = machine
        .to_possible_value()
        .context("the board has no name")?;
    for (name, line) in [
        (HOST, &[HOST][..]),
        (BOARD, &[BOARD, "--board", board.get_name()]),
    ] {
        if parts.iter().any(|part| part.needs.contains(&name)) {
            let mut command = xtask()?;
            command.args(line);
            parts.insert(
                0,
                Part {
                    name,
                    command,
                    counting: Counting::Build,
                    needs: &[],
                },
            );
        }
    }
    Ok(parts)
}

impl Runner {
    fn needs(&self) -> &'static [&'static str] {
        match self {
            Suite(Some(_)) | Conformance(_) => &[BOARD],
            Suite(None) | Host | Script(_) => &[HOST],
            System => &[BOARD, HOST],
            Cargo(_) => &[],
            Task(needs) | Pkcs11(needs) => needs,
        }
    }

    fn command(&self, words: &str) -> Result<Command> {
        let (mut command, line) = match self {
            Suite(None) => (xtask()?, format!("suite {words}")),
            Suite(Some(firmware)) => (xtask()?, format!("suite --firmware {firmware} {words}")),
            Pkcs11(_) => (xtask()?, format!("pkcs11 {words}")),
            Conformance(firmware) => {
                let tests = "cross-test -p teasel-conformance --features board";
                (xtask()?, format!("{tests} --firmware {firmware} {words}"))
            }
            System => {
                let (program, rest) = words.split_once(' ').unwrap_or((words, ""));
                let tests = format!("--features teasel-system-tests/board --test {program}");
                (
                    builds::workspace("test"),
                    format!("{tests} -- --test-threads=1 {rest}"),
                )
            }
            Host => (
                builds::workspace("test"),
                format!("--no-fail-fast {words} --"),
            ),
            Cargo(workspace) => (
                host_cargo(&checkout(workspace)),
                format!("test --no-fail-fast {words} --"),
            ),
            Task(_) => (xtask()?, words.to_owned()),
            Script(path) => (Command::new(checkout(path)), words.to_owned()),
        };
        command.args(line.split_whitespace());
        Ok(command)
    }
}

fn xtask() -> Result<Command> {
    Ok(Command::new(env::current_exe()?))
}
