//! The host's end of the protocol in firmware/guest/agent.c.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Result, anyhow, bail, ensure};

/// Linux's limit on one argument of a program, less its terminator.
const MAX_COMMAND: usize = 128 * 1024 - 1;
const MAX_PAYLOAD: usize = 4096;

pub enum Reply {
    Ready,
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(u8),
}

pub struct Agent {
    line: BufReader<UnixStream>,
    clock_is_right: bool,
    /// A clock that counts instructions races ahead whenever the board is idle.
    clock_drifts: bool,
}

impl Agent {
    pub fn new(line: UnixStream, clock_drifts: bool) -> Self {
        Self {
            line: BufReader::new(line),
            clock_is_right: false,
            clock_drifts,
        }
    }

    pub fn send(&mut self, command: &str) -> Result<()> {
        ensure!(
            command.len() <= MAX_COMMAND,
            "a command must be shorter than 128 KiB"
        );
        let mut time = 0;
        if !self.clock_is_right {
            // Rounded up, so that a certificate just made on the host is already valid.
            time = u32::try_from(SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() + 1)?;
            self.clock_is_right = !self.clock_drifts;
        }
        let size = u32::try_from(command.len())?;
        let line = self.line.get_mut();
        line.set_write_timeout(Some(Duration::from_secs(120)))?;
        let request = [&time.to_le_bytes(), &size.to_le_bytes(), command.as_bytes()].concat();
        Ok(line.write_all(&request)?)
    }

    /// Whether nothing comes from the board within `time`.
    pub fn is_silent_for(&mut self, time: Duration) -> Result<bool> {
        self.line.get_ref().set_read_timeout(Some(time))?;
        let outcome = self.line.fill_buf();
        Ok(outcome.is_err_and(|error| error.kind() == ErrorKind::WouldBlock))
    }

    pub fn receive(&mut self, deadline: Instant) -> Result<Reply> {
        let mut header = [0; 5];
        self.read(&mut header, deadline)?;
        let [tag, size @ ..] = header;
        let size = u32::from_le_bytes(size) as usize;
        ensure!(size <= MAX_PAYLOAD, "the board's reply was garbled");
        let mut payload = vec![0; size];
        self.read(&mut payload, deadline)?;
        Ok(match (tag, payload.as_slice()) {
            (b'R', []) => Reply::Ready,
            (b'O', _) => Reply::Stdout(payload),
            (b'E', _) => Reply::Stderr(payload),
            (b'X', &[status]) => Reply::Exit(status),
            _ => bail!("the board's reply was garbled"),
        })
    }

    fn read(&mut self, buffer: &mut [u8], deadline: Instant) -> Result<()> {
        let left = deadline.saturating_duration_since(Instant::now());
        ensure!(!left.is_zero(), "time ran out");
        self.line.get_ref().set_read_timeout(Some(left))?;
        self.line
            .read_exact(buffer)
            .map_err(|error| match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => anyhow!("time ran out"),
                _ => anyhow!("the emulator stopped"),
            })
    }
}
