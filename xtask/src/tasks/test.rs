//! `cargo xtask test`: every suite, each a process of its own, two at a time.

use std::env;
use std::fs::{self, File};
use std::process::Command;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::tally::Tally;
use crate::cross::{OpenSsl, host_cargo};
use crate::{Firmware, Machine, Options, board, checkout, files, host, step};

pub(super) const SYSTEM_TESTS: &str =
    "test --package teasel-system-tests --features board --test system -- --test-threads=1";
const LANES: usize = 2;
const LOGS: &str = "target/xtask/test-logs";

#[derive(clap::Args)]
pub struct Arguments {
    /// With qemu-arm64, run the OpenSSL and conformance suites on that board, and nothing else.
    #[arg(long = "board", value_name = "BOARD", value_enum, default_value_t)]
    machine: Machine,
    /// Run only the parts whose name contains this, such as host, openssl, stock or system.
    part: Option<String>,
    /// Within them, run only the tests whose name contains this.
    filter: Option<String>,
}

struct Part {
    name: String,
    command: Command,
    /// The firmware that it boots first.
    firmware: Option<Firmware>,
}

/// Runs the chosen parts, and returns whether all passed.
pub fn test(arguments: &Arguments) -> Result<bool> {
    let mut parts = parts(arguments.machine)?;
    let names: Vec<_> = parts.iter().map(|part| part.name.clone()).collect();
    let wanted = arguments.part.as_deref().unwrap_or_default();
    parts.retain(|part| part.name.contains(wanted));
    ensure!(
        !parts.is_empty(),
        "no part is named {wanted:?}; there are: {}",
        names.join(", ")
    );
    for part in &mut parts {
        part.command.args(&arguments.filter);
    }
    set_up(&mut parts, arguments.machine)?;

    let queue = Mutex::new(parts.into_iter());
    let next = || queue.lock().ok()?.next();
    let (report, tallies) = std::sync::mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..LANES {
            scope.spawn(|| {
                while let Some(part) = next() {
                    // The receiver outlives this thread.
                    let _ = report.send(run(&part, arguments.filter.is_some()));
                }
            });
        }
    });
    let total = tallies.try_iter().sum::<Result<Tally>>()?;
    println!("{total}");
    Ok(total.failed == 0 && total.passed > 0)
}

/// The longest come first, so that the lanes end together.
fn parts(machine: Machine) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    let mut add = |name: &str, firmware, mut command: Command, arguments: &str| {
        command.args(arguments.split_whitespace());
        parts.push(Part {
            name: name.to_owned(),
            command,
            firmware,
        });
    };
    let program = env::current_exe()?;
    let xtask = || Command::new(&program);
    let cargo = |directory| host_cargo(&checkout(directory));

    let conformance = "--package teasel-conformance --features board --";

    if machine == Machine::QemuArm64 {
        // Debian's firmware is as slow as our stock one.
        let (flags, stock) = ("--board qemu-arm64 --firmware stock", Some(Firmware::Stock));
        add("openssl-arm64", stock, xtask(), &format!("suite {flags}"));
        add(
            "conformance-arm64",
            stock,
            xtask(),
            &format!("cross-test {flags} {conformance}"),
        );
        return Ok(parts);
    }
    for firmware in Firmware::ALL {
        let suite = format!("suite --firmware {firmware}");
        add(
            &format!("openssl-{firmware}"),
            Some(firmware),
            xtask(),
            &suite,
        );
    }
    add("system", Some(Firmware::Tuned), cargo(""), SYSTEM_TESTS);
    add(
        "host",
        None,
        cargo(""),
        "test --workspace --no-fail-fast --",
    );
    for firmware in Firmware::ALL {
        let conformance = format!("cross-test --firmware {firmware} {conformance}");
        add(
            &format!("conformance-{firmware}"),
            Some(firmware),
            xtask(),
            &conformance,
        );
    }
    let crashes = format!("cross-test --crashable-tas {conformance} death::");
    add(
        "conformance-crashes",
        Some(Firmware::Tuned),
        xtask(),
        &crashes,
    );
    let images = SYSTEM_TESTS.replace("--test system", "--test images");
    add("images", Some(Firmware::Tuned), cargo(""), &images);
    add(
        "consumers",
        None,
        Command::new(checkout("tests/consumers.sh")),
        "",
    );
    add("openssl-host", None, xtask(), "suite --host");
    add("openssl-valgrind", None, xtask(), "suite --valgrind");
    add(
        "declarations",
        None,
        cargo(""),
        "test --package teasel-engine --test declarations --",
    );
    add(
        "accel",
        None,
        cargo("firmware/accel"),
        "test --no-fail-fast --",
    );
    add(
        "tas",
        None,
        cargo("tas"),
        "test --package teasel-ta-logic --no-fail-fast --",
    );
    Ok(parts)
}

/// Builds what the parts share, where its progress can be seen.
fn set_up(parts: &mut [Part], machine: Machine) -> Result<()> {
    host::install_packages()?;
    files::create_dir(&checkout(LOGS))?;
    let openssl = OpenSsl::V1_1.host_root()?;
    for part in parts {
        part.command.env("TEASEL_HOST_OPENSSL_1_1", &openssl);
        if let Some(firmware) = part.firmware {
            board::prepare(&Options {
                machine,
                firmware,
                ..Options::default()
            })?;
        }
    }
    Ok(())
}

fn run(part: &Part, filtered: bool) -> Result<Tally> {
    let Part { name, command, .. } = part;
    let path = checkout(LOGS).join(name).with_extension("log");
    let log = File::create(&path)?;
    eprintln!("==> Testing {name} (log: {LOGS}/{name}.log)");
    let start = Instant::now();
    let status = step::supervised(command, Duration::from_secs(3600))
        .stdout(log.try_clone()?)
        .stderr(log)
        .status()?;

    let output = fs::read(&path)?;
    let mut tally = Tally::from_output(&String::from_utf8_lossy(&output));
    let outcome = step::check(command, status).and_then(|()| {
        ensure!(filtered || tally.passed > 0, "no test ran");
        ensure!(tally.failed == 0, "a test failed");
        Ok(())
    });
    if let Err(cause) = outcome {
        // A part that cannot be built, or dies, has reported no failure of its own.
        tally.failed = tally.failed.max(1);
        let end = files::tail(&output, 80);
        eprintln!(
            "--- {name}: {cause}. The end of {}:\n{end}\n---",
            path.display()
        );
    }
    eprintln!("    {name} took {} s: {tally}", start.elapsed().as_secs());
    Ok(tally)
}
