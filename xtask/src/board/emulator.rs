//! The QEMU process. It never outlives this one.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::Options;
use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::{files, host, step};

const DEADLINE: Duration = Duration::from_secs(180);

pub struct Emulator {
    process: Process,
    monitor: BufReader<UnixStream>,
    console: File,
}

/// A child that the kernel kills when the thread that started it ends. That thread does nothing
/// else, and ends when this value is dropped or the program does, however abruptly.
struct Process {
    child: Child,
    _parent: mpsc::Sender<()>,
}

impl Emulator {
    /// Starts `machine`, whose serial ports can use three lines: `console`, `agent`, which is
    /// returned, and `shell`, which may be our terminal.
    pub fn start(
        mut machine: Command,
        scratch: &Path,
        options: &Options,
        terminal: bool,
    ) -> Result<(Self, UnixStream)> {
        let log = options.console.clone().unwrap_or(scratch.join("console"));
        let console = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&log);
        let console = console.with_context(|| format!("cannot write {}", log.display()))?;
        let log = escape(&log)?;
        machine.args(["-chardev", &format!("file,id=console,append=on,path={log}")]);
        let mut listen = |name: &str| {
            let socket = scratch.join(name);
            machine.args([
                "-chardev",
                &format!("socket,id={name},path={}", escape(&socket)?),
            ]);
            anyhow::Ok(UnixListener::bind(socket)?)
        };
        let (agent, monitor) = (listen("agent")?, listen("monitor")?);
        machine.args(["-mon", "monitor,mode=control"]);
        if terminal {
            machine.args(["-chardev", "stdio,id=shell,signal=off"]);
        } else {
            machine.args(["-chardev", "null,id=shell"]);
            machine.stdin(Stdio::null()).stdout(Stdio::null());
        }
        machine.stderr(console.try_clone()?);

        let mut process = Process::spawn(machine)?;
        let connect = || {
            let agent = process.accept(&agent)?;
            let mut emulator = Self {
                monitor: BufReader::new(process.accept(&monitor)?),
                console: console.try_clone()?,
                process,
            };
            // The answer also shows that QEMU has opened all its files.
            emulator.execute("qmp_capabilities", json!({}))?;
            anyhow::Ok((emulator, agent))
        };
        connect().or_else(|cause| {
            let end = files::tail(&read_all(&console)?, 10);
            bail!("the emulator did not start: {cause}\n{end}")
        })
    }

    /// Runs a command of the QEMU Machine Protocol.
    pub fn execute(&mut self, command: &str, arguments: Value) -> Result<()> {
        let request = json!({ "execute": command, "arguments": arguments });
        self.monitor
            .get_mut()
            .write_all(format!("{request}\n").as_bytes())?;
        for line in self.monitor.by_ref().lines() {
            let answer: Value = serde_json::from_str(&line?)?;
            ensure!(
                answer["error"].is_null(),
                "{command}: {}",
                answer["error"]["desc"]
            );
            if !answer["return"].is_null() {
                return Ok(());
            }
        }
        bail!("QEMU did not answer {command}")
    }

    pub fn console(&self) -> Result<Vec<u8>> {
        read_all(&self.console)
    }

    /// Lets QEMU restore the terminal and exit.
    pub fn quit(mut self) -> Result<()> {
        self.monitor
            .get_mut()
            .write_all(b"{\"execute\": \"quit\"}\n")?;
        // The connection ends, cleanly or not, when QEMU does.
        let _ = self.monitor.read_to_end(&mut Vec::new());
        let deadline = Instant::now() + Duration::from_secs(5);
        while self.process.child.try_wait()?.is_none() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }
}

/// Unpacks a backport of QEMU in the cache. Debian 12's own cannot start the second core, and only
/// that of Debian 13, which brings all its libraries, has an eMMC with RPMB.
pub fn install(options: &Options) -> Result<PathBuf> {
    let (suite, fetch) = if options.has_emmc() {
        ("trixie", Fetch::BackportClosure)
    } else {
        ("bookworm", Fetch::HostBackport)
    };
    let download = apt::download(suite, host::architecture(), fetch, &["qemu-system-arm"])?;
    Key::new("qemu").entry(&download).get_or_build(|out| {
        step::perform("Unpacking QEMU", "check the free disk space", |step| {
            apt::unpack(step, &download, out)
        })
    })
}

/// One of QEMU's programs, with the options that every machine takes.
pub fn command(program: &str, options: &Options) -> Result<Command> {
    let root = install(options)?;
    let libraries = root.join(host::library_directory());
    let unmerged = root.join(host::library_directory().trim_start_matches("usr/"));
    let mut command = Command::new("setpriv");
    command.env("QEMU_MODULE_DIR", libraries.join("qemu"));
    command.args(["--pdeathsig", "KILL"]);
    let search = std::env::join_paths([&libraries, &unmerged])?;
    if options.has_emmc() {
        // Its C library is newer than the workstation's, and works only with its own loader.
        let loader = libraries.join(host::loader());
        command.arg(loader).arg("--library-path").arg(search);
    } else {
        command.env("LD_LIBRARY_PATH", search);
    }
    command.arg(root.join("usr/bin").join(program));
    command.args(["-nodefaults", "-display", "none", "-no-reboot", "-m", "1G"]);
    command.args(["-smp", &options.cores().to_string()]);
    if options.icount {
        command.args(["-icount", "shift=0,sleep=off"]);
    }
    Ok(command)
}

/// A path as the value of one of QEMU's options.
pub fn escape(path: &Path) -> Result<String> {
    let path = path::absolute(path)?;
    let text = path.to_str();
    let text = text.with_context(|| format!("{} is not valid UTF-8", path.display()))?;
    Ok(text.replace(',', ",,"))
}

impl Process {
    fn spawn(mut command: Command) -> Result<Self> {
        let (parent, dismissed) = mpsc::channel();
        let (report, spawned) = mpsc::channel();
        thread::spawn(move || {
            if report.send(command.spawn()).is_ok() {
                let _ = dismissed.recv();
            }
        });
        Ok(Self {
            child: spawned.recv()?.context("cannot run setpriv")?,
            _parent: parent,
        })
    }

    fn accept(&mut self, listener: &UnixListener) -> Result<UnixStream> {
        listener.set_nonblocking(true)?;
        let start = Instant::now();
        loop {
            match listener.accept() {
                Ok((stream, _)) => {
                    stream.set_read_timeout(Some(DEADLINE))?;
                    return Ok(stream);
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) => return Err(error.into()),
            }
            ensure!(self.child.try_wait()?.is_none(), "QEMU exited");
            ensure!(start.elapsed() < DEADLINE, "QEMU did not connect in time");
            thread::sleep(Duration::from_millis(10));
        }
    }

    fn kill(&mut self) {
        // These fail only if it has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn read_all(mut file: &File) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut content)?;
    Ok(content)
}
