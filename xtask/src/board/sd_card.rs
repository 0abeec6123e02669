//! The SABRE board's SD card image, started from its own U-Boot.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::thread;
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
/// `mcr p15, 0, rN, c14, c0, 0`, for any register: sets the system counter's frequency.
const SET_COUNTER_FREQUENCY: u32 = 0xee0e_0f10;
const ANY_REGISTER: u32 = 0xf000;
const NOP: u32 = 0xe320_f000;
/// How U-Boot's boot command begins. It calls into the boot ROM.
const FIRST_COMMAND: &[u8] = b"bootcmd=hab_status";
/// Sets the clock and status bits that a real SD controller keeps across a reset, and QEMU's loses.
const START_SD_CONTROLLER: &[u8] = b"bootcmd=mw.l 30b4002c e10ff; mw.l 30b40034 117f000b";
const NO_U_BOOT: &str = "this card holds no U-Boot of Teasel's";

/// The serial console of a board that runs from an SD card. Dropping it cuts the power.
pub struct SerialConsole {
    /// Where the host reaches the board's port 443. The board itself reaches nothing.
    pub https: SocketAddr,
    line: UnixStream,
    _emulator: Emulator,
}

impl SerialConsole {
    /// Loads U-Boot as the boot ROM would, which QEMU lacks, but neither checks it nor runs its DCD.
    pub fn boot(card: &Path) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let loaded = scratch.path().join("u-boot");
        let u_boot = adapted_u_boot(card).with_context(|| format!("{}", card.display()))?;
        fs::write(&loaded, u_boot)?;

        let options = Options {
            cpus: Some(1),
            ..Options::default()
        };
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
        let https = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        qemu.args([
            "-nic",
            &format!("user,restrict=on,ipv6=off,hostfwd=tcp:{https}-:443"),
        ]);
        let (emulator, line) = Emulator::start(qemu, scratch.path(), &options, false)?;
        Ok(Self {
            https,
            line,
            _emulator: emulator,
        })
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

    /// Joins the console to this program's input and output, until the board stops.
    pub fn attach(mut self) -> Result<()> {
        eprintln!(
            "The board's port 443 is at {}. Ctrl-C cuts the power.",
            self.https
        );
        self.line.set_read_timeout(None)?;
        let mut keyboard = self.line.try_clone()?;
        thread::spawn(move || io::copy(&mut io::stdin(), &mut keyboard));
        // Standard error is not buffered, so a prompt shows at once.
        io::copy(&mut self.line, &mut io::stderr())?;
        Ok(())
    }
}

/// The card's U-Boot, made to ignore the data aborts of registers that QEMU lacks, to leave the
/// counter alone, and to begin its boot command in another way.
fn adapted_u_boot(card: &Path) -> Result<Vec<u8>> {
    let mut u_boot = vec![0; usize::try_from(U_BOOT.end - U_BOOT.start)?];
    File::open(card)?.read_exact_at(&mut u_boot, U_BOOT.start)?;
    u_boot[DATA_ABORT_VECTOR..][..4].copy_from_slice(&SKIP.to_le_bytes());
    // At the real frequency Linux would prefer another timer, which does not run in QEMU.
    let mut instructions = u_boot.as_chunks_mut().0.iter_mut();
    let setting = instructions
        .find(|word| u32::from_le_bytes(**word) & !ANY_REGISTER == SET_COUNTER_FREQUENCY);
    *setting.context(NO_U_BOOT)? = NOP.to_le_bytes();

    let start = (u_boot.windows(FIRST_COMMAND.len()))
        .position(|text| text == FIRST_COMMAND)
        .context(NO_U_BOOT)?;
    let mut variables = u_boot[start + FIRST_COMMAND.len()..].split(|&byte| byte == 0);
    let mut command = [START_SD_CONTROLLER, variables.next().unwrap_or_default()].concat();
    // The longer command takes the place of the next variables, which only restate defaults.
    let rest = u_boot[start + command.len()..].iter();
    command.extend(rest.take_while(|&&byte| byte != 0).map(|_| b' '));
    u_boot[start..][..command.len()].copy_from_slice(&command);
    Ok(u_boot)
}
