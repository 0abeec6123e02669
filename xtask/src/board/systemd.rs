//! The i.MX7 with systemd as its init.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::agent::Agent;
use super::cards::{self, Exchange};
use super::emulator::Emulator;
use super::{Board, Options, Output, imx7};
use crate::files;
use crate::image::systemd;

/// The watchdogs and udev's limit would take a busy host for a fault. `start-agent` needs /dev/mem.
const ARGUMENTS: &str = "systemd.show_status=error systemd.status_unit_format=name systemd.log_color=no \
                         systemd.service_watchdogs=no udev.event_timeout=3600 iomem=relaxed";

impl Board {
    /// Starts Debian's systemd, and returns while it is still booting.
    ///
    /// The disk comes from [`systemd::write_disk`], and has Teasel once its packages are installed.
    /// The shared directory is a tar archive on `/dev/mmcblk1`.
    pub fn boot_systemd(options: &Options) -> Result<Self> {
        let (system, firmware) = (systemd::build()?, imx7::build(options)?);
        let scratch = tempfile::Builder::new().prefix("teasel-board-").tempdir()?;
        let card = scratch.path().join("exchange");
        let exchange = Exchange::pack(&card, None, options.share.as_deref())?;
        let cards = cards::drives(&system.root, &card, options.disk.as_deref())?;
        let linux = imx7::Linux {
            kernel: system.kernel,
            initramfs: Some(system.initramfs),
            arguments: ARGUMENTS,
        };
        let machine = imx7::machine_with(&linux, options, &firmware, &cards, scratch.path())?;
        let (emulator, line) = Emulator::start(machine, scratch.path(), options, false)?;
        let mut board = Self {
            options: options.clone(),
            emulator,
            agent: Agent::new(line, options.icount),
            exchange,
            started: Output::default(),
        };
        board.reply(board.deadline(), "systemd to start")?;
        let level = board.check("busybox devmem 0x30890090")?;
        ensure!(level.ends_with("01\n"), "the agent's UART could hang");
        Ok(board)
    }

    /// Has systemd shut the board down, and returns all that the console showed.
    pub fn halt_systemd(mut self) -> Result<String> {
        // The signal, which systemd knows as SIGRTMIN+20, has it show each unit that stops.
        self.check("kill -s RTMAX-10 1; systemctl start --no-block halt.target")?;
        let deadline = self.deadline();
        loop {
            let console = self.console()?;
            if console.contains("System halted") {
                return Ok(console);
            }
            let end = files::tail(console.as_bytes(), 30);
            ensure!(Instant::now() < deadline, "the board did not halt\n{end}");
            thread::sleep(Duration::from_millis(500));
        }
    }
}
