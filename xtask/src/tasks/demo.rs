//! `cargo xtask demo`.

use anyhow::Result;

use crate::Options;

/// Shows Teasel at work on the board, and returns the status of that.
pub fn demo() -> Result<u8> {
    super::run::run(&Options::default(), Some(include_str!("demo.sh")))
}
