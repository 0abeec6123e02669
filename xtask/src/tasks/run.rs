//! `cargo xtask run`.

use std::io;

use anyhow::Result;

use crate::{Board, Options};

/// Runs `command` on a fresh board, or else a shell, and returns its status.
pub fn run(options: &Options, command: Option<&str>) -> Result<u8> {
    let Some(command) = command else {
        return Board::shell(options);
    };
    let mut board = Board::boot(options)?;
    let status = board.stream(command, &mut io::stdout(), &mut io::stderr())?;
    board.shut_down()?;
    Ok(status)
}
