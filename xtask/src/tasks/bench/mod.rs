//! `cargo xtask bench`: what operations cost on the emulated board, beside native OpenSSL.

mod estimate;
mod plan;
mod plots;
mod results;
mod summary;
mod tables;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::plan::{Row, Setup};
use self::results::{Measurement, Results};
use super::cross_test::quote;
use super::cycles::Blocks;
use super::{pkcs11, suite};
use crate::cross::{self, OpenSsl};
use crate::{Board, Options, Target, checkout, files, step};

const PAGE: &str = "docs/performance.md";

#[derive(clap::Args)]
pub struct Arguments {
    /// Boot only these ways [default: all].
    #[arg(long, value_enum, value_delimiter = ',')]
    setup: Vec<Setup>,
    /// Add the slow rows: 128 MiB, RSA generation, 2,000 secrets and 1,000 keys.
    #[arg(long)]
    full: bool,
    /// Measure only the rows that production and tuned firmware are compared on.
    #[arg(long, conflicts_with = "full")]
    sample: bool,
    /// Also trace each digest, cipher, signature and handshake, to estimate its Cortex-A7 cycles.
    #[arg(long)]
    cycles: bool,
    /// Where the results go. Those already there stay unless measured again.
    #[arg(long, value_name = "DIR", default_value = "target/bench")]
    out: PathBuf,
    /// Update docs/performance.md and docs/performance/ instead.
    #[arg(long, conflicts_with = "out")]
    publish: bool,
    /// Measure nothing; write the tables and plots again.
    #[arg(long)]
    report_only: bool,
    /// Measure only the operations whose names begin with one of these, such as sha256, aes,
    /// decrypt, sign-p256, derive, generate, tls13, process, memory, beside, threads, signers,
    /// token, lattice, open, flash or secret.
    rows: Vec<String>,
}

/// Measures and reports.
pub fn bench(arguments: &Arguments) -> Result<()> {
    let out = if arguments.publish {
        checkout("docs/performance")
    } else {
        arguments.out.clone()
    };
    files::create_dir(&out)?;
    let json = out.join("results.json");
    if !arguments.report_only {
        measure(arguments, &json)?;
    }

    let results = Results::load(&json)?;
    plots::draw(&results, &out)?;
    let tables = tables::tables(&results);
    if arguments.publish {
        let page = fs::read_to_string(checkout(PAGE))?;
        let page = tables
            .iter()
            .try_fold(page, |page, table| table.splice_into(&page))?;
        fs::write(checkout(PAGE), page)?;
    } else {
        let sections: Vec<_> = tables
            .iter()
            .map(|t| format!("## {}\n\n{}", t.name, t.text))
            .collect();
        let heading = format!("# Emulated results\n\n{PAGE} gives the units and the method.\n\n");
        fs::write(out.join("results.md"), heading + &sections.join("\n"))?;
    }
    println!("{}\nAll results are in {}", tables[0].text, out.display());
    Ok(())
}

/// Runs the criterion sweep on the board, and returns its status.
pub fn sweep(arguments: &[String]) -> Result<u8> {
    let share = tempfile::tempdir()?;
    let program = build_for_board(&["bench", "--no-run", "--bench"], "sweep")?;
    files::install(&program, &share.path().join("sweep"))?;
    let mut board = Board::boot(&Options {
        share: Some(share.path().to_owned()),
        ..Setup::Production.options()
    })?;
    println!("On the emulated board, with production firmware. A nanosecond is one instruction.");
    let sweep = quote(&std::env::var("SWEEP").unwrap_or_default());
    let words: Vec<_> = arguments.iter().map(|word| quote(word)).collect();
    let command = format!(
        "SWEEP={sweep} CRITERION_HOME=/tmp /share/sweep {}",
        words.join(" ")
    );
    board.stream(&command, &mut io::stdout(), &mut io::stderr())
}

fn measure(arguments: &Arguments, json: &Path) -> Result<()> {
    let chosen = |row: &Row| {
        let begins = |start: &String| row.operation.starts_with(start.as_str());
        arguments.rows.is_empty() || arguments.rows.iter().any(begins)
    };
    let mut boots = Vec::new();
    for setup in Setup::ALL {
        let plan = if arguments.sample {
            Setup::Tuned
        } else {
            setup
        };
        let rows: Vec<_> = plan
            .rows(arguments.full)
            .into_iter()
            .filter(chosen)
            .collect();
        let is_wanted = match &arguments.setup[..] {
            [] => !arguments.sample || matches!(setup, Setup::Production | Setup::Tuned),
            named => named.contains(&setup),
        };
        if is_wanted && !rows.is_empty() {
            boots.push((setup, rows));
        }
    }
    ensure!(
        !boots.is_empty(),
        "no row matches; see --help, and note that some need --full"
    );

    let share = checkout("target/xtask/bench");
    lay_out(&share)?;
    for (program, operations) in [
        ("measure-vault", &["secret"][..]),
        ("measure-store", &["open", "flash"]),
    ] {
        let mut rows = boots.iter().flat_map(|boot| &boot.1);
        if rows.any(|row| operations.contains(&row.operation)) {
            let built = build_for_board(&["build", "--release", "--bin"], program)?;
            files::install(&built, &share.join(program))?;
        }
    }
    let scratch = tempfile::tempdir()?;
    for (setup, rows) in boots {
        let mut board = Board::boot(&Options {
            share: Some(share.clone()),
            disk: (setup == Setup::Disk).then(|| scratch.path().join("disk")),
            ..setup.options()
        })?;
        let mut blocks = Blocks::default();
        for row in rows {
            eprintln!("==> Measuring {} ({})", row.operation, setup.title());
            let mut measurements = Vec::new();
            for route in &row.routes {
                for line in board
                    .check(&format!("cd /share\n{}", row.command(route)))?
                    .lines()
                {
                    measurements.push(Measurement::parse(setup, row.operation, route, line)?);
                }
            }
            if arguments.cycles {
                estimate::add_cycles(&mut board, &mut blocks, &row, &mut measurements)?;
            }
            // After each row, so that an interrupted run is not lost.
            let mut results = Results::load(json)?;
            measurements
                .into_iter()
                .for_each(|measurement| results.insert(measurement));
            results.save(json)?;
        }
    }
    Ok(())
}

/// Puts the programs of benches/evp and benches/pkcs11, and their keys in `share`.
fn lay_out(share: &Path) -> Result<()> {
    for (openssl, name) in [(OpenSsl::V1_1, "measure-1.1"), (OpenSsl::V3, "measure-3")] {
        let source = checkout("benches/evp");
        let built = suite::compile(
            Some(&Target::ARMHF),
            openssl,
            &[&source],
            &["-lssl", "-lcrypto"],
        )?;
        files::install(&built, &share.join(name))?;
    }
    let built = pkcs11::compile(Some(&Target::ARMHF), &checkout("benches/pkcs11"))?;
    files::install(&built, &share.join("measure-pkcs11"))?;
    for script in ["install-key.sh", "measure-3.5.sh"] {
        files::install(&checkout("benches").join(script), &share.join(script))?;
    }
    files::install_tree(&suite::fixtures()?, &share.join("keys"))
}

fn build_for_board(command: &[&str], name: &str) -> Result<PathBuf> {
    let mut cargo = cross::linux_cargo(&Target::ARMHF)?;
    cargo
        .args(command)
        .args([name, "--package", "teasel-benches"]);
    step::routine(
        &format!("Building {name}"),
        "mend the errors above",
        |step| {
            let (artifacts, outcome) = cross::build(step, &mut cargo)?;
            outcome?;
            let program = artifacts.into_iter().find(|artifact| artifact.name == name);
            Ok(program.context("Cargo reported no program")?.path)
        },
    )
}
