//! Runs builds and tests from one queue, each a process of its own, and says where the time went.

use std::fs::{self, File};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use wait4::Wait4;

use super::parts::{Counting, Part};
use super::tally::Tally;
use crate::{checkout, files, step};

pub const DEADLINE: Duration = Duration::from_secs(3 * 3600);
const WORKERS: usize = 2;
const LOGS: &str = "target/xtask/test-logs";

struct Outcome {
    name: &'static str,
    elapsed: Duration,
    /// Of the part and all its processes. Unlike `elapsed`, it does not depend on what ran beside it.
    processor: Duration,
    tally: Tally,
}

/// Starts each part, in order, once the builds that it needs have succeeded. Returns whether all
/// passed. Unless the tests are `filtered`, a part that runs none fails.
pub fn run_all(mut waiting: Vec<Part>, filtered: bool) -> Result<bool> {
    files::create_dir(&checkout(LOGS))?;
    let start = Instant::now();
    let (report, reports) = mpsc::channel();
    let mut outcomes = Vec::<Outcome>::new();
    thread::scope(|scope| {
        let mut running = 0;
        loop {
            let is_built =
                |need: &&str| (outcomes.iter()).any(|it| it.name == *need && it.tally.failed == 0);
            let ready = waiting
                .iter()
                .position(|part| part.needs.iter().all(is_built));
            match ready {
                Some(at) if running < WORKERS => {
                    let (part, report) = (waiting.remove(at), report.clone());
                    // The receiver outlives this thread.
                    scope.spawn(move || drop(report.send(run(&part, filtered))));
                    running += 1;
                }
                _ if running == 0 => return anyhow::Ok(()),
                _ => {
                    outcomes.push(reports.recv()??);
                    running -= 1;
                }
            }
        }
    })?;
    for part in &waiting {
        eprintln!("--- {} did not run, because a build failed", part.name);
    }
    let total = print_table(outcomes, start.elapsed());
    println!("{total}");
    Ok(total.failed == 0 && total.passed > 0)
}

fn run(part: &Part, filtered: bool) -> Result<Outcome> {
    let &Part { name, counting, .. } = part;
    let path = checkout(LOGS).join(name).with_extension("log");
    let log = File::create(&path)?;
    let mut command = step::supervised(&part.command, DEADLINE);
    // A first build takes many minutes, so its progress stays in view.
    if counting != Counting::Build {
        eprintln!("==> Testing {name} (log: {LOGS}/{name}.log)");
        command.stdout(log.try_clone()?).stderr(log);
    }
    let start = Instant::now();
    let ended = command.spawn()?.wait4()?;

    let output = fs::read(&path)?;
    let mut tally = match counting {
        Counting::Tests => Tally::from_output(&String::from_utf8_lossy(&output)),
        Counting::Status => Tally::of_one(ended.status.success()),
        Counting::Build => Tally::default(),
    };
    let verdict = step::check(&part.command, ended.status).and_then(|()| {
        ensure!(
            filtered || counting == Counting::Build || tally.passed > 0,
            "no test ran"
        );
        ensure!(tally.failed == 0, "a test failed");
        Ok(())
    });
    if let Err(cause) = verdict {
        // A part that cannot be built, or dies, has reported no failure of its own.
        tally.failed = tally.failed.max(1);
        eprintln!("--- {name}: {cause}\n{}\n---", files::tail(&output, 80));
    }
    let elapsed = start.elapsed();
    eprintln!("    {name} took {} s", elapsed.as_secs());
    let processor = ended.rusage.utime + ended.rusage.stime;
    Ok(Outcome {
        name,
        elapsed,
        processor,
        tally,
    })
}

/// Prints the costliest part first, and returns the count of all tests.
fn print_table(mut outcomes: Vec<Outcome>, elapsed: Duration) -> Tally {
    outcomes.sort_by_key(|outcome| std::cmp::Reverse(outcome.processor));
    let tally = outcomes.iter().map(|outcome| outcome.tally).sum();
    let processor = outcomes.iter().map(|outcome| outcome.processor).sum();
    outcomes.push(Outcome {
        name: "all",
        elapsed,
        processor,
        tally,
    });
    println!("\n{:28} Seconds  Processor  Passed  Failed", "Part");
    for Outcome {
        name,
        elapsed,
        processor,
        tally,
    } in outcomes
    {
        let [elapsed, processor] = [elapsed, processor].map(|time| time.as_secs());
        println!(
            "{name:28} {elapsed:7}  {processor:9}  {:6}  {:6}",
            tally.passed, tally.failed
        );
    }
    println!();
    tally
}
