//! `cargo xtask fuzz`: libFuzzer on the pinned toolchain, which has coverage but no sanitizer.

use std::fs::File;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::cross::host_cargo;
use crate::{checkout, files, host, step};

const TARGETS: [&str; 8] = [
    "descriptor",
    "digest",
    "cipher",
    "keys",
    "vault",
    "lattice",
    "key_import",
    "statement",
];

#[derive(clap::Args)]
pub struct Arguments {
    /// How long to run each target.
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// [default: all]
    #[arg(value_parser = TARGETS)]
    targets: Vec<String>,
}

/// Runs the targets in turn, and returns whether none found anything.
pub fn fuzz(arguments: &Arguments) -> Result<bool> {
    host::install_packages()?;
    let mut cargo = host_cargo(&checkout("fuzz"));
    cargo
        .args(["build", "--release", "--target-dir", "target/instrumented"])
        .env("RUSTC_WRAPPER", checkout("fuzz/instrument.sh"));
    step::routine("Building the fuzzers", "mend the errors above", |step| {
        step.run(&mut cargo)
    })?;

    let mut passed = true;
    for target in TARGETS {
        if arguments.targets.is_empty() || arguments.targets.iter().any(|name| name == target) {
            eprintln!("==> Fuzzing {target} for {} s", arguments.seconds);
            match run(target, arguments.seconds) {
                Ok(summary) => println!("{target}: {summary}"),
                Err(error) => {
                    eprintln!("{target}: {error:#}");
                    passed = false;
                }
            }
        }
    }
    Ok(passed)
}

/// Returns libFuzzer's last line of statistics.
fn run(target: &str, seconds: u32) -> Result<String> {
    let [corpus, artifacts, seeds] =
        ["corpus", "artifacts", "seeds"].map(|kind| format!("{kind}/{target}/"));
    let root = checkout("fuzz");
    files::create_dir(&root.join(&corpus))?;
    files::create_dir(&root.join(&artifacts))?;
    let mut fuzzer = Command::new(root.join("target/instrumented/release").join(target));
    fuzzer
        .current_dir(&root)
        .arg(format!("-max_total_time={seconds}"))
        .arg(format!("-artifact_prefix={artifacts}"))
        // Conversations need room from the start.
        .args(["-max_len=4096", "-len_control=0", "-timeout=60", &corpus])
        .args(root.join(&seeds).exists().then_some(seeds));

    let log = root.join(artifacts).join("log");
    let deadline = Duration::from_secs(u64::from(seconds) + 600);
    let status = step::supervised(&fuzzer, deadline)
        .stderr(File::create(&log)?)
        .status()?;
    let output = files::read(&log)?;
    ensure!(
        status.success(),
        "it failed. The end of {}:\n{}",
        log.display(),
        files::tail(&output, 40)
    );
    let output = String::from_utf8_lossy(&output);
    let summary = output.lines().rfind(|line| line.contains("DONE"));
    let words: Vec<_> = summary.unwrap_or_default().split_whitespace().collect();
    Ok(words.join(" "))
}
