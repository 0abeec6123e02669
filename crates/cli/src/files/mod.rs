//! Bounded input and atomic output. Neither goes through a buffer that is not wiped.

mod draft;
mod output;

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;

use zeroize::Zeroizing;

pub use self::output::{EmptyInput, Output, Readers};
use crate::failure::{Cause, Failure, Result};
use crate::terminal::plain;

pub fn print(text: &str) -> Result {
    Output::default().write(Readers::Anyone, text.as_bytes())
}

pub fn stdin() -> Result<File> {
    open(Path::new("-"))
}

/// The first byte of standard input, if it has one, and the rest.
pub fn start_of_stdin() -> Result<(Zeroizing<Vec<u8>>, File)> {
    let (mut first, rest) = (Zeroizing::new(Vec::with_capacity(64)), stdin()?);
    let outcome = (&rest).take(1).read_to_end(&mut first);
    outcome.map_err(|error| unreadable(Path::new("-"), error))?;
    Ok((first, rest))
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

pub fn open(path: &Path) -> Result<File> {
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

pub fn unreadable(path: &Path, error: io::Error) -> Failure {
    let message = format!("cannot read {}: {error}", name_of(path));
    Failure::new(Cause::BadInput, message)
}
