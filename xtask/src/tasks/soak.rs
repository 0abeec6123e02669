//! `cargo xtask soak`: the tests that are too long for `cargo xtask test`.

use std::io;
use std::time::Duration;

use anyhow::Result;

use crate::{Board, Options, Target, cross, files, step};

const DEADLINE: Duration = Duration::from_secs(6 * 3600);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Cut the power while keys and secrets change.
    PowerCuts,
    /// Watch the memory of both worlds through many mixed operations.
    Memory,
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
    let cuts = !wanted(Part::PowerCuts) || power_cuts(arguments)?;
    Ok((!wanted(Part::Memory) || memory()?) && cuts)
}

fn power_cuts(arguments: &Arguments) -> Result<bool> {
    let mut cargo = super::parts::system_tests("system");
    cargo.args(["--nocapture", "power_cuts"]);
    cargo.env("TEASEL_POWER_CUTS", arguments.cuts.to_string());
    cargo.env("TEASEL_SEED", arguments.seed.to_string());
    Ok(step::supervised(&cargo, DEADLINE).status()?.success())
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
        timeout: Some(u32::try_from(DEADLINE.as_secs())?),
        ..Options::default()
    })?;
    Ok(board.stream("/share/teasel-soak", &mut io::stdout(), &mut io::stderr())? == 0)
}
