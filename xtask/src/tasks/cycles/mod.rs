//! Estimates of Cortex-A7 cycles, from the instructions that QEMU runs.

mod trace;
mod weights;

use std::ffi::OsString;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use self::trace::{Blocks, Cost};
use self::trace::{LOG_ITEMS, Stretch};
use crate::{Board, Target, host};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many of the dearest functions to list for each stretch.
    #[arg(long, value_name = "N", default_value_t = 8)]
    functions: usize,
    /// A 32-bit Arm program with one thread, and its arguments. Each stretch between two
    /// instructions `movw ip, #0xc7c7` is counted, or else the whole program.
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// `cargo xtask cycles`: runs a program without the board, and prints what it cost.
pub fn cycles(arguments: &Arguments) -> Result<()> {
    host::install(&["qemu-user"])?;
    let log = tempfile::NamedTempFile::new()?;
    let status = Command::new("qemu-arm")
        .args(["-cpu", "cortex-a7", "-L"])
        .arg(Path::new("/usr").join(Target::ARMHF.triplet))
        .args(["-d", LOG_ITEMS, "-D"])
        .arg(log.path())
        .args(&arguments.command)
        .status()
        .context("cannot run qemu-arm")?;
    ensure!(status.success(), "the program ended with {status}");

    let print = |name: &str, cost: Cost| {
        println!("{:>12} {:>12.0}  {name}", cost.instructions, cost.cycles);
    };
    let stretches = read(&mut Blocks::default(), log.path())?;
    println!("instructions       cycles");
    for (index, stretch) in stretches.into_iter().enumerate() {
        print(&format!("stretch {}", index + 1), stretch.total);
        let mut functions: Vec<_> = stretch.functions.into_iter().collect();
        functions.sort_by(|a, b| b.1.cycles.total_cmp(&a.1.cycles));
        for (name, cost) in functions.into_iter().take(arguments.functions) {
            print(&format!("  {name}"), cost);
        }
    }
    Ok(())
}

/// The cost, in both worlds, of the marked stretches that run on a board of one core while
/// `command` does. `blocks` must have seen every earlier trace of that boot.
pub fn on_board(board: &mut Board, blocks: &mut Blocks, command: &str) -> Result<Cost> {
    let log = tempfile::NamedTempFile::new()?;
    board.monitor(&format!("logfile {}", log.path().display()))?;
    board.monitor(&format!("log {LOG_ITEMS}"))?;
    board.check(command)?;
    board.monitor("log none")?;
    // A long log takes a while, and the clock of an idle board would race ahead meanwhile.
    board.monitor("stop")?;
    let stretches = read(blocks, log.path())?;
    board.monitor("cont")?;
    let mut sum = Cost::default();
    for stretch in stretches {
        sum += stretch.total;
    }
    Ok(sum)
}

fn read(blocks: &mut Blocks, log: &Path) -> Result<Vec<Stretch>> {
    trace::stretches(blocks, BufReader::new(File::open(log)?))
}
