//! `cargo xtask soak`: the tests that are too long for `cargo xtask test`.

use std::{env, io};

use anyhow::Result;

use super::parts::{self, SOAK};
use super::queue::{DEADLINE, run_all};
use crate::{Board, Machine, Options, Target, cross, files, step};

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only the parts whose name contains one of these, such as power-cuts or memory,quotas.
    part: Option<String>,
    /// How many power cuts.
    #[arg(long, default_value_t = 25)]
    cuts: u32,
    /// How many kills of each kind.
    #[arg(long, default_value_t = 20)]
    kills: u32,
    /// How many operations the memory of both worlds is watched for.
    #[arg(long, default_value_t = 20_000)]
    operations: u32,
    /// Chooses the random inputs, and the moments of the cuts and kills.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// Runs the chosen parts, and returns whether all passed.
pub fn soak(arguments: &Arguments) -> Result<bool> {
    let words = arguments.part.as_deref().unwrap_or_default();
    let mut parts = parts::select(&[SOAK], Machine::Imx7, words, None)?;
    for part in &mut parts {
        (part.command)
            .env("TEASEL_POWER_CUTS", arguments.cuts.to_string())
            .env("TEASEL_KILLS", arguments.kills.to_string())
            .env("TEASEL_OPERATIONS", arguments.operations.to_string())
            .env("TEASEL_SEED", arguments.seed.to_string());
    }
    run_all(parts, false)
}

/// Runs `teasel-soak` on the board, and returns whether memory stayed flat.
pub fn memory() -> Result<bool> {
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
    let operations: u32 = env::var("TEASEL_OPERATIONS")?.parse()?;
    let command = format!("/share/teasel-soak {operations}");
    Ok(board.stream(&command, &mut io::stdout(), &mut io::stderr())? == 0)
}
