//! The choices made at boot.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::{Firmware, Machine};

/// How to boot. These are also the flags of `cargo xtask run`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Which board to emulate.
    #[arg(long = "board", value_name = "BOARD", value_enum, default_value_t)]
    pub machine: Machine,
    /// Which OP-TEE the i.MX7 boots.
    #[arg(long, value_enum, default_value_t)]
    pub firmware: Firmware,
    /// Build that firmware without dynamic shared memory.
    #[arg(long)]
    pub no_dynamic_shm: bool,
    /// The number of cores [default: 2].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=2))]
    pub cpus: Option<u8>,
    /// Use one core, and make a guest nanosecond pass with each instruction.
    #[arg(long)]
    pub icount: bool,
    /// Keep /data, and with it the TEE's storage, in FILE, which is made if missing.
    #[arg(long, value_name = "FILE")]
    pub disk: Option<PathBuf>,
    /// Show DIR at /share, and bring back the files written there.
    #[arg(long, value_name = "DIR")]
    pub share: Option<PathBuf>,
    /// Give up on a command after this long [default: 3600].
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
    /// Append what OP-TEE, the TAs and Linux print to FILE.
    #[arg(long, value_name = "FILE")]
    pub console: Option<PathBuf>,
    /// Leave Teasel out, to try installing it.
    #[arg(long)]
    pub without_teasel: bool,
    /// Boot TAs that panic on command 0xdead, to test recovery.
    #[arg(long)]
    pub crashable_tas: bool,
}

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            !self.icount || self.cores() == 1,
            "--icount runs one core; leave out --cpus"
        );
        ensure!(
            !self.no_dynamic_shm || self.machine == Machine::Imx7,
            "--no-dynamic-shm is for the i.MX7; this board's firmware is not built here"
        );
        Ok(())
    }

    pub(super) fn cores(&self) -> u8 {
        self.cpus.unwrap_or(if self.icount { 1 } else { 2 })
    }

    /// The part of Linux's command line that all boards share.
    pub(super) fn kernel_arguments(&self) -> String {
        let disk = if self.disk.is_some() {
            " BOARD_DISK=/dev/mmcblk2"
        } else {
            ""
        };
        // Under load, QEMU's UARTs raise so many idle interrupts that Linux would turn them off.
        format!(
            "noirqdebug loglevel=5 panic=-1 nr_cpus={}{disk}",
            self.cores()
        )
    }
}
