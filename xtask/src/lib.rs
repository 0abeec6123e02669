//! Builds Teasel for a board, boots that board in an emulator, and tests it there.
//!
//! `cargo xtask` is the command line. Tests and benchmarks on the host use [`Board`]:
//!
//! ```no_run
//! let mut board = xtask::Board::boot(&xtask::Options::default())?;
//! assert!(board.check("openssl version")?.starts_with("OpenSSL 1.1.1"));
//! board.shut_down()?;
//! # anyhow::Ok(())
//! ```
#![forbid(unsafe_code)]

mod apt;
mod board;
mod cache;
pub mod cross;
mod dependencies;
mod files;
mod firmware;
mod host;
pub mod image;
pub mod install;
mod kernel;
mod product;
pub mod python;
mod rootfs;
pub mod step;
mod target;
pub mod tasks;
mod toolchain;

use std::path::{Path, PathBuf};

pub use apt::source as debian_source;
pub use board::{Board, DeviceState, Options, Output, SerialConsole};
pub use firmware::{Core, Crypto, Firmware, Production, optee_source, refuse_shim, untested};
pub use host::install as install_packages;
pub use rootfs::debian_root;
pub use target::{Machine, Target};

/// The place of `path` in the checkout.
pub fn checkout(path: &str) -> PathBuf {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask).join(path)
}
