//! `cargo xtask test`: the suites, each a process of its own, two at a time.

use std::fs::{self, File};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::parts::{self, Part};
use super::tally::Tally;
use crate::cross::OpenSsl;
use crate::{Machine, Options, board, checkout, files, host, step};

pub(super) const DEADLINE: Duration = Duration::from_secs(3 * 3600);
const LANES: usize = 2;
const LOGS: &str = "target/xtask/test-logs";

#[derive(clap::Args)]
pub struct Arguments {
    /// With qemu-arm64, run the OpenSSL and conformance suites on that board, and nothing else.
    #[arg(long = "board", value_name = "BOARD", value_enum, default_value_t)]
    machine: Machine,
    /// Run only the parts whose name contains one of these, such as host, stock or openssl,system.
    part: Option<String>,
    /// Within them, run only the tests whose name contains this.
    filter: Option<String>,
}

/// Runs the chosen parts, and returns whether all passed.
pub fn test(arguments: &Arguments) -> Result<bool> {
    let table = match arguments.machine {
        Machine::Imx7 => parts::IMX7,
        Machine::QemuArm64 => parts::ARM64,
    };
    let mut parts = table.select(arguments.part.as_deref().unwrap_or_default())?;
    for part in &mut parts {
        part.command.args(&arguments.filter);
    }
    run_all(parts, arguments.machine, arguments.filter.is_some())
}

/// Unless they are `filtered`, a part that runs no test fails.
pub(super) fn run_all(mut parts: Vec<Part>, machine: Machine, filtered: bool) -> Result<bool> {
    set_up(&mut parts, machine)?;
    let queue = Mutex::new(parts.into_iter());
    let next = || queue.lock().ok()?.next();
    let (report, tallies) = std::sync::mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..LANES {
            scope.spawn(|| {
                while let Some(part) = next() {
                    // The receiver outlives this thread.
                    let _ = report.send(run(&part, filtered));
                }
            });
        }
    });
    let total = tallies.try_iter().sum::<Result<Tally>>()?;
    println!("{total}");
    Ok(total.failed == 0 && total.passed > 0)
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
    let status = step::supervised(command, DEADLINE)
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
