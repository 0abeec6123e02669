//! `--out`: where it leads, and whether that is written to or replaced.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use clap::Args;
use nix::errno::Errno;
use nix::sys::statfs::{PROC_SUPER_MAGIC, statfs};

use super::draft::Draft;
use super::{is_standard, name_of, unbuffered};
use crate::failure::{Cause, Failure, Result};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Args, Default)]
pub struct Output {
    /// Write to FILE instead of standard output. FILE changes only if the command succeeds
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// For commands that succeed on empty input, which is also what a failed pipe gives.
#[derive(Args)]
pub struct EmptyInput {
    /// Let empty input replace the file of --out; otherwise it is taken for a pipe that has failed
    #[arg(long)]
    allow_empty: bool,
}

/// Who may read a new output file. A file that is replaced keeps its owner and mode.
#[derive(Clone, Copy)]
pub enum Readers {
    Anyone = 0o666,
    Owner = 0o600,
}

enum Destination {
    /// A device, a pipe or an open descriptor.
    Stream(File),
    /// A path that is no link, and the file that it names now.
    File(PathBuf, Option<Metadata>),
}

impl Output {
    pub fn to(path: &Path) -> Output {
        Output {
            out: Some(path.into()),
        }
    }

    pub fn write(&self, readers: Readers, bytes: &[u8]) -> Result {
        self.stream(readers, |file| {
            file.write_all(bytes).map_err(|error| self.failure(error))
        })
    }

    pub fn stream(&self, readers: Readers, write: impl FnOnce(&mut File) -> Result) -> Result {
        let fail = |error| self.failure(error);
        let destination = match self.path() {
            Some(path) => Destination::of(path),
            None => unbuffered(io::stdout()).map(Destination::Stream),
        };
        match destination.map_err(fail)? {
            Destination::Stream(mut stream) => write(&mut stream),
            Destination::File(path, old) => {
                let mut draft = Draft::new(path, old, readers).map_err(fail)?;
                write(&mut draft.file)?;
                draft.commit().map_err(fail)
            }
        }
    }

    fn path(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| !is_standard(path))
    }

    fn failure(&self, error: io::Error) -> Failure {
        let name = self.path().map_or("standard output".into(), name_of);
        Failure::new(Cause::Other, format!("cannot write {name}: {error}"))
    }
}

impl EmptyInput {
    /// Fails if `input` is empty and the result would take the place of what `output` holds.
    pub fn check(&self, input: &[u8], output: &Output) -> Result {
        let Some(path) = output
            .path()
            .filter(|_| input.is_empty() && !self.allow_empty)
        else {
            return Ok(());
        };
        if standard_stream(path).is_some() || !path.metadata().is_ok_and(holds_data) {
            return Ok(());
        }
        let message = format!(
            "standard input is empty, so {} was left as it is; --allow-empty replaces it",
            name_of(path)
        );
        Err(Failure::new(Cause::BadInput, message))
    }
}

impl Destination {
    fn of(path: &Path) -> io::Result<Self> {
        // Linux follows the links first, so that it can refuse one that another user has planted.
        let old = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let mut path = path::absolute(path)?;
        for _ in 0..=MAX_LINKS {
            if let Some(stream) = standard_stream(&path) {
                return stream.map(Self::Stream);
            }
            let directory = path.parent().unwrap_or(&path);
            // A link in /proc stands for an open file, whatever name it shows.
            let is_open_file = statfs(directory)?.filesystem_type() == PROC_SUPER_MAGIC;
            if path.is_symlink() && !is_open_file {
                path = directory.join(path.read_link()?);
            } else if is_open_file || old.as_ref().is_some_and(|old| !old.is_file()) {
                let stream = File::options().write(true).append(is_open_file).open(path);
                return stream.map(Self::Stream);
            } else {
                return Ok(Self::File(path, old));
            }
        }
        Err(Errno::ELOOP.into())
    }
}

/// Opening these again would give a file another offset, and fails for a service's socket.
fn standard_stream(path: &Path) -> Option<io::Result<File>> {
    match path.to_str()? {
        "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" => Some(unbuffered(io::stdout())),
        "/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2" => Some(unbuffered(io::stderr())),
        _ => None,
    }
}

fn holds_data(file: Metadata) -> bool {
    file.is_file() && file.len() > 0
}
