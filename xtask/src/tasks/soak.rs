//! `cargo xtask soak`: the tests that are too long for `cargo xtask test`.

use std::process::Command;
use std::time::Duration;
use std::{env, io};

use anyhow::Result;

use super::parts;
use crate::{Board, Options, Target, cross, files, step};

const DEADLINE: Duration = Duration::from_secs(6 * 3600);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Cut the power while keys and secrets change.
    PowerCuts,
    /// Watch the memory of both worlds through many mixed operations.
    Memory,
    /// Fill an owner's share of the store with keys, and with secrets.
    Quotas,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Run just this part.
    part: Option<Part>,
    /// How many power cuts.
    #[arg(long, default_value_t = 100)]
    cuts: u32,
    /// Chooses the changes, and the moments of the cuts.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// Runs the chosen parts, and returns whether all passed.
pub fn soak(arguments: &Arguments) -> Result<bool> {
    let wanted = |part| arguments.part.is_none_or(|chosen| chosen == part);
    let verdicts = [
        !wanted(Part::PowerCuts) || power_cuts(arguments)?,
        !wanted(Part::Memory) || memory()?,
        !wanted(Part::Quotas) || quotas()?,
    ];
    Ok(!verdicts.contains(&false))
}

fn power_cuts(arguments: &Arguments) -> Result<bool> {
    let mut cargo = parts::system_tests("system");
    cargo.args(["--nocapture", "power_cuts"]);
    cargo.env("TEASEL_POWER_CUTS", arguments.cuts.to_string());
    cargo.env("TEASEL_SEED", arguments.seed.to_string());
    Ok(step::supervised(&cargo, DEADLINE).status()?.success())
}

fn quotas() -> Result<bool> {
    let mut xtask = Command::new(env::current_exe()?);
    xtask.args(parts::CONFORMANCE.split(' '));
    xtask.args(["--cpus", "1", "--", parts::QUOTAS]);
    Ok(step::supervised(&xtask, DEADLINE).status()?.success())
}

fn memory() -> Result<bool> {
    let share = tempfile::tempdir()?;
    let mut cargo = cross::linux_cargo(&Target::ARMHF)?;
    cargo.args(
        "build --release --package teasel-conformance --features board --bin teasel-soak"
            .split(' '),
    );
    let (programs, built) =
        step::routine("Building the soak test", "mend the errors above", |step| {
            cross::build(step, &mut cargo)
        })?;
    built?;
    for program in programs {
        files::install(&program.path, &share.path().join(&program.name))?;
    }
    let mut board = Board::boot(&Options {
        share: Some(share.path().to_owned()),
        cpus: Some(1),
        timeout: Some(u32::try_from(DEADLINE.as_secs())?),
        ..Options::default()
    })?;
    Ok(board.stream("/share/teasel-soak", &mut io::stdout(), &mut io::stderr())? == 0)
}
