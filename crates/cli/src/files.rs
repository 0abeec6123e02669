//! Bounded input and atomic output. Neither goes through a buffer that is not wiped.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use clap::Args;
use zeroize::Zeroizing;

use crate::failure::{Cause, Failure, Result};
use crate::terminal::plain;

#[derive(Args)]
pub struct Output {
    /// Write to FILE instead of standard output. FILE changes only if the command succeeds
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// Who may read a new output file. A file that is replaced keeps its owner and mode.
#[derive(Clone, Copy)]
pub enum Readers {
    Anyone = 0o666,
    Owner = 0o600,
}

impl Output {
    pub fn write(&self, readers: Readers, bytes: &[u8]) -> Result {
        self.stream(readers, |file| {
            file.write_all(bytes).map_err(|error| self.failure(error))
        })
    }

    pub fn stream(&self, readers: Readers, write: impl FnOnce(&mut File) -> Result) -> Result {
        let fail = |error| self.failure(error);
        let Some(path) = self.path() else {
            return write(&mut unbuffered(io::stdout()).map_err(fail)?);
        };
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            // A device or a pipe must not be replaced.
            return write(&mut File::options().write(true).open(path).map_err(fail)?);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        let path = path.map_err(fail)?;
        let directory = path.parent().unwrap_or(&path);
        let mode = existing.as_ref().map_or(readers, |_| Readers::Owner) as u32;
        let mut draft = tempfile::Builder::new()
            .prefix(".teasel-")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(directory)
            .map_err(|error| fail(error.kind().into()))?;
        write(draft.as_file_mut())?;

        let commit = || {
            // If the owner cannot be kept, the old mode could open the file to other people.
            if let Some(old) = existing
                && fchown(&draft, Some(old.uid()), Some(old.gid())).is_ok()
            {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            File::open(directory).map_or(Ok(()), |directory| directory.sync_all())
        };
        commit().map_err(fail)
    }

    fn path(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| !is_standard(path))
    }

    fn failure(&self, error: io::Error) -> Failure {
        let name = self.path().map_or("standard output".into(), name_of);
        Failure::new(Cause::Other, format!("cannot write {name}: {error}"))
    }
}

pub fn print(text: &str) -> Result {
    Output { out: None }.write(Readers::Anyone, text.as_bytes())
}

pub fn stdin() -> Result<File> {
    open(Path::new("-"))
}

/// All of standard input, which may have `limit` bytes.
pub fn read_stdin(limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    read(Path::new("-"), limit)
}

/// All of `path`, or of standard input for `-`, which may have `limit` bytes.
pub fn read(path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    // With room for everything, the buffer never moves and so leaves no copy behind.
    let mut content = Zeroizing::new(Vec::with_capacity(limit + 64));
    let mut bounded = open(path)?.take(limit as u64 + 1);
    let outcome = bounded.read_to_end(&mut content);
    if outcome.map_err(|error| unreadable(path, error))? > limit {
        let message = format!("too large; the limit is {limit} bytes");
        return Err(Failure::new(Cause::BadInput, message).about(name_of(path)));
    }
    Ok(content)
}

/// Reads a key or certificate file and hands it to `parse`. Failures name the file.
pub fn parse<T, E: Into<Failure>>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> std::result::Result<T, E>,
) -> Result<T> {
    let content = read(path, teasel_keyfile::FILE_LEN)?;
    parse(&content).map_err(|error| error.into().about(name_of(path)))
}

pub fn name_of(path: &Path) -> String {
    match is_standard(path) {
        true => "standard input".into(),
        false => plain(&path.to_string_lossy()),
    }
}

fn open(path: &Path) -> Result<File> {
    let file = match is_standard(path) {
        true => unbuffered(io::stdin()),
        false => File::open(path),
    };
    file.map_err(|error| unreadable(path, error))
}

fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn unbuffered(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

fn unreadable(path: &Path, error: io::Error) -> Failure {
    let message = format!("cannot read {}: {error}", name_of(path));
    Failure::new(Cause::BadInput, message)
}
