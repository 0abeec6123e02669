//! A running emulated board.

mod agent;
mod cards;
mod emulator;
mod imx7;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::json;

use self::agent::{Agent, Reply};
use self::cards::Exchange;
use self::emulator::Emulator;
pub use self::imx7::Parts;
use crate::{Firmware, Target, files, product};

const BOOT_DEADLINE: Duration = Duration::from_secs(300);

/// How to boot. These are also the flags of `cargo xtask run`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Which OP-TEE to boot.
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
}

/// What a command printed and returned.
#[derive(Debug, Default)]
pub struct Output {
    /// The exit status, or 128 plus the number of the fatal signal.
    pub status: u8,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// An i.MX7 running OP-TEE, Linux and the checkout's Teasel. Dropping it cuts the power.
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
        for range in imx7::NORMAL_MEMORY {
            let part = tempfile::NamedTempFile::new()?;
            let size = range.end - range.start;
            let arguments = json!({ "val": range.start, "size": size, "filename": part.path() });
            self.emulator.execute("pmemsave", arguments)?;
            io::copy(&mut part.as_file(), &mut dump)?;
        }
        Ok(())
    }

    /// What OP-TEE, the TAs and Linux have printed.
    pub fn console(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.emulator.console()?).into_owned())
    }

    fn boot_with(options: &Options, terminal: bool) -> Result<Self> {
        ensure!(
            !options.icount || options.cpus.unwrap_or(1) == 1,
            "--icount runs one core; leave out --cpus"
        );
        let target = &Target::ARMHF;
        if let Some(share) = &options.share {
            cards::check_share(share)?;
        }
        if let Some(disk) = &options.disk {
            cards::prepare_disk(disk)?;
        }
        let parts = Parts::build(options)?;
        build_product_once(target)?;

        // The emulator keeps its files open, so they are removed as soon as it runs.
        let scratch = tempfile::Builder::new().prefix("teasel-board-").tempdir()?;
        let card = scratch.path().join("exchange");
        let exchange = Exchange::pack(&card, target, options.share.as_deref())?;
        let machine = parts.machine(options, &card, scratch.path())?;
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

    fn reply(&mut self, deadline: Instant, awaited: &str) -> Result<Reply> {
        self.agent.receive(deadline).or_else(|cause| {
            let console = self.emulator.console().context("cannot read the console")?;
            let end = files::tail(&console, 30);
            Err(anyhow!(
                "{cause} while waiting for {awaited}\n--- end of the console\n{end}"
            ))
        })
    }
}

/// All the boots of one process run the same build.
fn build_product_once(target: &Target) -> Result<()> {
    static BUILT: Mutex<bool> = Mutex::new(false);
    let mut built = BUILT.lock().unwrap_or_else(|poison| poison.into_inner());
    if !*built {
        product::build(target)?;
        *built = true;
    }
    Ok(())
}
