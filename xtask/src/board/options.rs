//! The choices made at boot.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::firmware::Core;
use crate::{Firmware, Machine, Production};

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
    /// The device that production firmware finds itself on.
    #[arg(long, value_name = "STATE", value_enum, default_value_t)]
    pub device: DeviceState,
    /// One more variable for the make of production firmware.
    #[arg(long = "optee-option", value_name = "NAME=VALUE")]
    pub optee_options: Vec<String>,
    /// Build production firmware as `image --allow-open-device` does.
    #[arg(long)]
    pub allow_open_device: bool,
    /// Build production firmware as `image --no-rpmb` does.
    #[arg(long)]
    pub no_rpmb: bool,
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
    /// Boot TAs that do public-key arithmetic themselves, as `image --ta-arithmetic` builds them.
    #[arg(long)]
    pub ta_arithmetic: bool,
    /// Boot TAs that panic on command 0xdead, to test recovery.
    #[arg(long)]
    pub crashable_tas: bool,
}

/// How far the owner has got with a device. The shim and the eMMC act it out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DeviceState {
    /// Closed, with its RAM protected and its RPMB key written.
    #[default]
    Ready,
    /// Its fuses do not enforce secure boot, and so it has no RPMB key either.
    Open,
    /// The boot loader left the address space controller out of the RAM's path.
    BypassedTzasc,
    /// It has less RAM than the device tree says, so secure RAM has a second address.
    AliasedRam,
    /// Its RPMB key is not written.
    BlankRpmb,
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
        let is_production = self.firmware == Firmware::Production;
        ensure!(
            !is_production || self.machine == Machine::Imx7,
            "--firmware production is for the i.MX7; this board's firmware is not built here"
        );
        let is_plain = self.device == DeviceState::Ready
            && self.optee_options.is_empty()
            && !self.allow_open_device
            && !self.no_rpmb;
        ensure!(
            is_production || is_plain,
            "--device, --optee-option, --allow-open-device and --no-rpmb need --firmware production"
        );
        for option in &self.optee_options {
            let (name, _) = (option.split_once('='))
                .with_context(|| format!("--optee-option: {option:?} is not NAME=VALUE"))?;
            ensure!(
                !Production::decides(name)?,
                "--optee-option: production decides {name}"
            );
        }
        Ok(())
    }

    /// The i.MX7's OP-TEE.
    pub fn core(&self) -> Result<Core> {
        if self.firmware != Firmware::Production {
            return Core::emulated(self.firmware, !self.no_dynamic_shm);
        }
        let mut core = Core::production(&Production {
            allow_open_device: self.allow_open_device,
            no_rpmb: self.no_rpmb,
            ..Production::default()
        })?;
        core.options.extend_from_slice(&self.optee_options);
        if self.no_dynamic_shm {
            core.options.push("CFG_CORE_DYN_SHM=n".into());
        }
        core.with_shim()
    }

    /// Only production firmware uses RPMB.
    pub(super) fn has_emmc(&self) -> bool {
        self.firmware == Firmware::Production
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
