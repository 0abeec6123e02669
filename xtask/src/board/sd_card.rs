//! The SABRE board's SD card image, started from its own U-Boot.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::emulator::{self, Emulator, escape};
use super::{BOOT_DEADLINE, Options};
use crate::files;

/// U-Boot's code on the card, after the header that the boot ROM reads.
const U_BOOT: std::ops::Range<u64> = 0x1000..0x10_0000;
const U_BOOT_ADDRESS: &str = "0x87800000";
const DATA_ABORT_VECTOR: usize = 0x10;
/// `subs pc, lr, #4`: go on after the instruction that aborted.
const SKIP: u32 = 0xe25e_f004;
/// In U-Boot's environment: boot at once, or stop at the prompt.
const BOOT_DELAYS: [&[u8]; 2] = [b"bootdelay=-2", b"bootdelay=-1"];
/// Sets the clock and status bits that a real SD controller keeps across a reset, and QEMU's loses.
const START_SD_CONTROLLER: &str = "mw.l 30b4002c e10ff; mw.l 30b40034 117f000b";

/// The serial console of a board that runs from an SD card. Dropping it cuts the power.
pub struct SerialConsole {
    line: UnixStream,
    _emulator: Emulator,
}

impl SerialConsole {
    /// Does the work of the boot ROM, which QEMU lacks. QEMU also lacks some registers that U-Boot
    /// sets up, so the copy in memory is made to ignore data aborts, and to pause before it boots.
    pub fn boot(card: &Path) -> Result<Self> {
        let mut u_boot = vec![0; usize::try_from(U_BOOT.end - U_BOOT.start)?];
        File::open(card)?.read_exact_at(&mut u_boot, U_BOOT.start)?;
        u_boot[DATA_ABORT_VECTOR..][..4].copy_from_slice(&SKIP.to_le_bytes());
        let [at_once, at_prompt] = BOOT_DELAYS;
        let delay = (u_boot.windows(at_once.len()))
            .position(|text| text == at_once)
            .context("the card holds no U-Boot that boots at once")?;
        u_boot[delay..][..at_prompt.len()].copy_from_slice(at_prompt);
        let scratch = tempfile::tempdir()?;
        let loaded = scratch.path().join("u-boot");
        fs::write(&loaded, u_boot)?;

        let options = Options::default();
        let mut qemu = emulator::command("qemu-system-arm", &options)?;
        qemu.args(["-machine", "mcimx7d-sabre", "-serial", "chardev:agent"]);
        // QEMU's watchdog fires when U-Boot merely chooses its output pin.
        qemu.args(["-action", "watchdog=none"]);
        let loader = format!(
            "loader,force-raw=on,cpu-num=0,addr={U_BOOT_ADDRESS},file={}",
            escape(&loaded)?
        );
        qemu.args(["-device", &loader]);
        qemu.args([
            "-drive",
            &format!("if=sd,format=raw,file={}", escape(card)?),
        ]);
        let (emulator, line) = Emulator::start(qemu, scratch.path(), &options, false)?;
        let mut console = Self {
            line,
            _emulator: emulator,
        };
        console.expect("U-Boot 20")?;
        console.expect("=> ")?;
        console.type_line(&format!("{START_SD_CONTROLLER}; run bootcmd"))?;
        Ok(console)
    }

    /// Reads up to and including `text`.
    pub fn expect(&mut self, text: &str) -> Result<String> {
        let (start, mut seen) = (Instant::now(), Vec::new());
        while !seen.ends_with(text.as_bytes()) {
            let mut byte = [0];
            let alive = self.line.read_exact(&mut byte).is_ok() && start.elapsed() < BOOT_DEADLINE;
            ensure!(
                alive,
                "the console never showed {text:?}\n{}",
                files::tail(&seen, 60)
            );
            seen.extend(byte);
        }
        Ok(String::from_utf8_lossy(&seen).into_owned())
    }

    pub fn type_line(&mut self, line: &str) -> Result<()> {
        Ok(writeln!(self.line, "{line}")?)
    }
}
