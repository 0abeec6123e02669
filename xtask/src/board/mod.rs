//! A running emulated board.

mod agent;
mod cards;
mod emmc;
mod emulator;
mod imx7;
mod options;
mod sd_card;
mod systemd;
mod virt;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::json;

use self::agent::{Agent, Reply};
use self::cards::Exchange;
use self::emulator::Emulator;
pub use self::options::{DeviceState, Options};
pub use self::sd_card::SerialConsole;
use crate::product::Overlay;
use crate::{Machine, files, firmware, rootfs};

const BOOT_DEADLINE: Duration = Duration::from_secs(300);
const NUDGE_INTERVAL: Duration = Duration::from_millis(500);

/// What a command printed and returned.
#[derive(Debug, Default)]
pub struct Output {
    /// The exit status, or 128 plus the number of the fatal signal.
    pub status: u8,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// A board running OP-TEE, Linux and the checkout's Teasel. Dropping it cuts the power.
pub struct Board {
    options: Options,
    emulator: Emulator,
    agent: Agent,
    exchange: Exchange,
    /// What the command from [`Board::start`] has printed so far.
    started: Output,
}

impl Board {
    /// Builds whatever is out of date, and boots.
    pub fn boot(options: &Options) -> Result<Self> {
        Self::boot_with(options, false)
    }

    /// Boots, gives the terminal to a shell on the board, and returns the shell's status.
    pub fn shell(options: &Options) -> Result<u8> {
        let timeout = options.timeout.or(Some(u32::MAX));
        let mut board = Self::boot_with(
            &Options {
                timeout,
                ..options.clone()
            },
            true,
        )?;
        let shell = "TERM=xterm setsid --ctty --wait bash --login <>/dev/ttymxc2 >&0 2>&0";
        let status = board.run(shell)?.status;
        board.shut_down()?;
        Ok(status)
    }

    /// Runs `command` by `sh -c` as root.
    pub fn run(&mut self, command: &str) -> Result<Output> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let status = self.stream(command, &mut stdout, &mut stderr)?;
        Ok(Output {
            status,
            stdout,
            stderr,
        })
    }

    /// Runs `command`, all of whose parts must succeed, and returns its standard output.
    pub fn check(&mut self, command: &str) -> Result<String> {
        let output = self.run(&format!("set -e\n{command}"))?;
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        let stderr = String::from_utf8_lossy(&output.stderr);
        let status = output.status;
        ensure!(
            status == 0,
            "`{command}` exited with {status}\n{stdout}{stderr}"
        );
        Ok(stdout)
    }

    /// Runs `command`, passing its output on as it comes, and returns its status.
    pub fn stream(
        &mut self,
        command: &str,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> Result<u8> {
        self.agent.send(command)?;
        let deadline = self.deadline();
        let pass = |sink: &mut dyn Write, bytes: &[u8]| -> io::Result<()> {
            sink.write_all(bytes)?;
            sink.flush()
        };
        loop {
            match self.reply(deadline, "the command to end")? {
                Reply::Stdout(bytes) => pass(stdout, &bytes)?,
                Reply::Stderr(bytes) => pass(stderr, &bytes)?,
                Reply::Exit(status) => return Ok(status),
                Reply::Ready => bail!("the board restarted"),
            }
        }
    }

    /// Starts `command` and returns once it has printed `marker`, for [`Board::cut_power`] to
    /// interrupt it.
    pub fn start(&mut self, command: &str, marker: &str) -> Result<()> {
        self.agent.send(command)?;
        let deadline = self.deadline();
        while !String::from_utf8_lossy(&self.started.stdout).contains(marker) {
            match self.reply(deadline, &format!("the output {marker:?}"))? {
                Reply::Stdout(bytes) => self.started.stdout.extend(bytes),
                Reply::Stderr(bytes) => self.started.stderr.extend(bytes),
                Reply::Exit(_) | Reply::Ready => {
                    let stderr = String::from_utf8_lossy(&self.started.stderr);
                    bail!("`{command}` ended before printing {marker:?}\n{stderr}")
                }
            }
        }
        Ok(())
    }

    /// Stops the board at once, and returns all that the command from [`Board::start`] printed.
    pub fn cut_power(mut self) -> Result<Output> {
        self.emulator.kill();
        let deadline = self.deadline();
        while let Ok(reply) = self.agent.receive(deadline) {
            match reply {
                Reply::Stdout(bytes) => self.started.stdout.extend(bytes),
                Reply::Stderr(bytes) => self.started.stderr.extend(bytes),
                Reply::Exit(status) => self.started.status = status,
                Reply::Ready => {}
            }
        }
        Ok(self.started)
    }

    /// Brings back the shared files, writes out the disk, and stops the board.
    pub fn shut_down(mut self) -> Result<()> {
        self.options.timeout = None;
        if let Some(share) = self.options.share.clone() {
            self.check("board-share return")?;
            self.exchange.unpack_into(&share)?;
        }
        if self.options.disk.is_some() {
            // Remounting leaves the journal empty, but fails while a file is open for writing.
            self.run("sync; busybox mount -o remount,ro /var/lib/optee-client/data")?;
        }
        self.emulator.quit()
    }

    /// Shuts down, and boots again with the same options.
    pub fn reboot(self) -> Result<Self> {
        let options = self.options.clone();
        self.shut_down()?;
        Self::boot(&options)
    }

    /// Writes all the memory that Linux can reach, shared memory included, to `file`.
    pub fn dump_normal_memory(&mut self, file: &Path) -> Result<()> {
        let mut dump = std::fs::File::create(file)?;
        let ranges = match self.options.machine {
            Machine::Imx7 => imx7::NORMAL_MEMORY,
            Machine::QemuArm64 => virt::NORMAL_MEMORY,
        };
        for range in ranges {
            let part = tempfile::NamedTempFile::new()?;
            let size = range.end - range.start;
            let arguments = json!({ "val": range.start, "size": size, "filename": part.path() });
            self.emulator.execute("pmemsave", arguments)?;
            io::copy(&mut part.as_file(), &mut dump)?;
        }
        Ok(())
    }

    /// Runs a command of QEMU's monitor.
    pub fn monitor(&mut self, command: &str) -> Result<()> {
        let arguments = json!({ "command-line": command });
        self.emulator.execute("human-monitor-command", arguments)
    }

    /// What OP-TEE, the TAs and Linux have printed.
    pub fn console(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.emulator.console()?).into_owned())
    }

    fn boot_with(options: &Options, terminal: bool) -> Result<Self> {
        options.check()?;
        if let Some(share) = &options.share {
            cards::check_share(share)?;
        }
        if let Some(disk) = &options.disk {
            cards::prepare_disk(disk)?;
        }
        let firmware = prepare(options)?;
        let target = options.machine.target();
        let overlay = (!options.without_teasel).then(|| Overlay::for_board(options));

        // The emulator keeps its files open, so they are removed as soon as it runs.
        let scratch = tempfile::Builder::new().prefix("teasel-board-").tempdir()?;
        let card = scratch.path().join("exchange");
        let exchange = Exchange::pack(&card, overlay.as_ref(), options.share.as_deref())?;
        let disk = options.disk.as_deref().filter(|_| !options.has_emmc());
        let cards = cards::drives(&rootfs::image(target)?, &card, disk)?;
        let machine = match options.machine {
            Machine::Imx7 => imx7::machine(options, &firmware, &cards, scratch.path())?,
            Machine::QemuArm64 => virt::machine(options, &firmware, &cards, scratch.path())?,
        };
        let (emulator, line) = Emulator::start(machine, scratch.path(), options, terminal)?;
        let mut board = Self {
            options: options.clone(),
            emulator,
            agent: Agent::new(line, options.icount),
            exchange,
            started: Output::default(),
        };
        drop(scratch);
        board.reply(Instant::now() + BOOT_DEADLINE, "the board to boot")?;
        Ok(board)
    }

    fn deadline(&self) -> Instant {
        Instant::now() + Duration::from_secs(self.options.timeout.unwrap_or(3600).into())
    }

    /// When it counts instructions, QEMU can fall asleep with a timer due. Any request wakes it.
    fn receive(&mut self, deadline: Instant) -> Result<Reply> {
        while self.options.icount
            && Instant::now() < deadline
            && self.agent.is_silent_for(NUDGE_INTERVAL)?
        {
            self.emulator.execute("query-status", json!({}))?;
        }
        self.agent.receive(deadline)
    }

    fn reply(&mut self, deadline: Instant, awaited: &str) -> Result<Reply> {
        self.receive(deadline).or_else(|cause| {
            let console = self.emulator.console().context("cannot read the console")?;
            let end = files::tail(&console, 30);
            Err(anyhow!(
                "{cause} while waiting for {awaited}\n--- end of the console\n{end}"
            ))
        })
    }
}

/// Builds all that a boot needs, and returns the firmware.
pub fn prepare(options: &Options) -> Result<PathBuf> {
    let firmware = match options.machine {
        Machine::Imx7 => imx7::build(options)?,
        Machine::QemuArm64 => firmware::debian::boot_files()?,
    };
    rootfs::image(options.machine.target())?;
    emulator::install(options)?;

    // Teasel is built once in each process.
    static BUILT: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let mut built = BUILT.lock().unwrap_or_else(|poison| poison.into_inner());
    let overlay = Overlay::for_board(options);
    if !options.without_teasel && !built.contains(&overlay.root) {
        overlay.update()?;
        built.push(overlay.root);
    }
    Ok(firmware)
}
