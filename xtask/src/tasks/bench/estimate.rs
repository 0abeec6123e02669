//! `--cycles`: one more run of each measurement, traced.

use anyhow::{Result, ensure};

use super::plan::{KIB, MIB, Row};
use super::results::Measurement;
use crate::Board;
use crate::tasks::cycles::{self, Blocks};

/// Estimates and prints the cycles of a row's main routes and sizes. Tracing is slow.
pub fn add_cycles(
    board: &mut Board,
    blocks: &mut Blocks,
    row: &Row,
    measurements: &mut [Measurement],
) -> Result<()> {
    for measurement in measurements {
        let (route, size, count) = (&*measurement.route, measurement.size, measurement.value);
        let is_main = ["native", "shared"].contains(&route)
            && [0, KIB, 16 * KIB, MIB].contains(&size)
            && count < 1e8;
        if !is_main || !row.is_repeated() {
            continue;
        }
        let program = row.program(route);
        board.check(&format!(
            "cd /share; rm -f /tmp/gate; mkfifo /tmp/gate
             (TRACE_GATE=/tmp/gate setsid {program} {size} 2>&1 &) | grep '^{size} '"
        ))?;
        let traced = cycles::on_board(board, blocks, "cat /tmp/gate")?;
        let instructions = traced.instructions as f64;
        // The traced run may have met an interrupt that the median run did not.
        ensure!(
            (0.95 * count..1.1 * count + 50_000.0).contains(&instructions),
            "{program} {size}: the trace has {instructions} instructions, not about {count}"
        );
        let cycles = (count * traced.cycles / instructions).round();
        let operation = row.operation;
        println!("{operation} {route} {size}: {count} instructions, about {cycles} cycles");
        measurement.cycles = Some(cycles);
    }
    Ok(())
}
