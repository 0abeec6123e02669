//! Build products kept outside the checkout, named after their inputs.
//!
//! An entry is built under a lock, beside its final place, and renamed when complete. It is never
//! changed afterwards, so any number of processes can use it.

use std::env;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use sha2::{Digest, Sha256};

use crate::{files, step};

/// The name of an entry, and a hash of all that it is made from.
#[derive(Clone)]
pub struct Key {
    name: String,
    inputs: Sha256,
}

impl Key {
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            inputs: Sha256::new(),
        }
    }

    pub fn text(mut self, input: impl AsRef<[u8]>) -> Self {
        let input = input.as_ref();
        self.inputs.update((input.len() as u64).to_le_bytes());
        self.inputs.update(input);
        self
    }

    /// Adds another entry, whose name stands for its inputs.
    pub fn entry(self, entry: &Path) -> Self {
        self.text(entry.file_name().unwrap_or_default().as_encoded_bytes())
    }

    /// Adds the content of a file or directory, wherever it lies.
    pub fn content(mut self, path: &Path) -> Result<Self> {
        for file in files::walk(path)? {
            let name = file.strip_prefix(path)?.as_os_str().as_encoded_bytes();
            self = self.text(name).text(files::read(&file)?);
        }
        Ok(self)
    }

    /// Where the entry lies, or will.
    pub fn path(&self) -> Result<PathBuf> {
        let hash = files::hex(&self.inputs.clone().finalize()[..8]);
        Ok(directory()?.join(format!("{}-{hash}", self.name)))
    }

    /// The entry, which `build` first writes into an empty directory if it is missing.
    pub fn get_or_build(&self, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let entry = self.path()?;
        build_once(&entry, build)?;
        Ok(entry)
    }
}

/// `TEASEL_CACHE`, or `teasel` in the user's cache directory.
pub fn directory() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let directory = variable("TEASEL_CACHE")
        .map(PathBuf::from)
        .or_else(|| variable("XDG_CACHE_HOME").map(|cache| Path::new(&cache).join("teasel")))
        .or_else(|| env::home_dir().map(|home| home.join(".cache/teasel")))
        .context("there is no home directory: set TEASEL_CACHE")?;
    Ok(path::absolute(directory)?)
}

/// Waits for sole use of `path`, which lasts until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    files::create_dir(path.parent().context("cannot lock the root directory")?)?;
    let name = files::with_suffix(path, ".lock");
    let file = File::create(&name).with_context(|| format!("cannot create {}", name.display()))?;
    let start = Instant::now();
    let mut announced = false;
    loop {
        match flock(&file, FlockOperation::NonBlockingLockExclusive) {
            Ok(()) => return Ok(file),
            Err(Errno::WOULDBLOCK) => thread::sleep(Duration::from_millis(200)),
            Err(error) => return Err(error.into()),
        }
        if start.elapsed() > step::DEADLINE {
            bail!("another process has held {} too long", name.display());
        }
        if !announced && start.elapsed() > Duration::from_secs(10) {
            eprintln!(
                "==> Waiting for another process to build {}",
                path.display()
            );
            announced = true;
        }
    }
}

fn build_once(entry: &Path, build: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if entry.exists() {
        return Ok(());
    }
    let _lock = lock(entry)?;
    if !entry.exists() {
        let draft = files::with_suffix(entry, ".partial");
        files::remove_dir(&draft)?;
        files::create_dir(&draft)?;
        build(&draft)?;
        fs::rename(&draft, entry)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[test]
    fn an_interrupted_build_leaves_no_trace_in_the_next() {
        let cache = tempfile::tempdir().unwrap();
        let entry = cache.path().join("entry");
        let interrupted = build_once(&entry, |draft| {
            fs::write(draft.join("half"), "")?;
            bail!("interrupted")
        });
        assert!(interrupted.is_err() && !entry.exists());
        build_once(&entry, |draft| Ok(fs::write(draft.join("whole"), "")?)).unwrap();
        assert_eq!(files::walk(&entry).unwrap(), [entry.join("whole")]);
    }

    #[test]
    fn concurrent_callers_build_once() {
        let cache = tempfile::tempdir().unwrap();
        let builds = AtomicU32::new(0);
        let build = |_: &Path| {
            builds.fetch_add(1, Ordering::Relaxed);
            thread::sleep(Duration::from_millis(50));
            Ok(())
        };
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| build_once(&cache.path().join("entry"), build).unwrap());
            }
        });
        assert_eq!(builds.into_inner(), 1);
    }

    #[test]
    fn inputs_do_not_run_together() {
        let path = |first, second| Key::new("x").text(first).text(second).path().unwrap();
        assert_ne!(path("ab", "c"), path("a", "bc"));
    }
}
