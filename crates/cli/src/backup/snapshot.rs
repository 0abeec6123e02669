//! The files of a store, as they were at one moment.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::thread;
use std::time::Duration;

use gp_transport::descriptor::backup::{FILES, STORE_LEN, is_store_path};
use gp_transport::{Supplicant, Tee};

use super::disk_failure;
use crate::failure::{Cause, Failure, Result};

/// OP-TEE's index, without which its objects are nothing.
pub const INDEX: &str = "dirf.db";
/// What the software backend has in its place.
const SOFTWARE_LOCK: &str = "keys/lock";
const PASSES: usize = 200;
const PASS_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Snapshot {
    /// By their paths within the store.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Snapshot {
    /// Reads `directory` until it reads the same twice running.
    ///
    /// Every write leaves bytes that were never there before, so the result is what a power cut
    /// between those two passes would have left. Nothing is paused, so no program waits, and
    /// nothing stays paused if this process is killed.
    pub fn take(directory: &Path) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        for pass in 0..PASSES {
            if !snapshot.update(directory)? {
                return Ok(snapshot);
            }
            if pass % 2 == 1 {
                thread::sleep(PASS_INTERVAL);
            }
        }
        let message = "it kept changing while it was read; try again when less is being stored";
        Err(Failure::new(Cause::Storage, message).about(directory.display()))
    }

    /// Checks that these files, which came from `source`, are a store of this backend's kind.
    pub fn require_store(&self, tee: &Tee, source: &Path) -> Result {
        let needed = match tee.supplicant()? {
            Supplicant::NotNeeded => SOFTWARE_LOCK,
            _ => INDEX,
        };
        if self.files.contains_key(needed) {
            return Ok(());
        }
        let message = format!("it holds no store of this TEE, since it lacks {needed}");
        Err(Failure::new(Cause::BadInput, message).about(source.display()))
    }

    /// Reads every file again, and says whether any has changed.
    fn update(&mut self, directory: &Path) -> Result<bool> {
        let (mut paths, mut room) = (Vec::new(), STORE_LEN);
        list(directory, "", &mut paths)?;
        let mut earlier = std::mem::take(&mut self.files);
        let mut has_changed = earlier.len() != paths.len();
        for path in paths {
            let (file, mut content) = (directory.join(&path), Vec::new());
            let read = |file: File| file.take(room as u64 + 1).read_to_end(&mut content);
            match File::open(&file).and_then(read) {
                Ok(len) => room = room.checked_sub(len).ok_or_else(|| too_large(directory))?,
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    has_changed = true;
                    continue;
                }
                Err(error) => return Err(disk_failure(&file, error)),
            }
            has_changed |= earlier.remove(&path).as_ref() != Some(&content);
            self.files.insert(path, content);
        }
        Ok(has_changed)
    }
}

/// Adds the paths of the store's files that lie under `prefix`.
fn list(store: &Path, prefix: &str, paths: &mut Vec<String>) -> Result {
    let directory = store.join(prefix);
    let failure = |error| disk_failure(&directory, error);
    for entry in fs::read_dir(&directory).map_err(failure)? {
        let entry = entry.map_err(failure)?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if !is_store_path(&path) {
            continue;
        }
        let kind = entry.file_type().map_err(failure)?;
        if kind.is_dir() {
            list(store, &format!("{path}/"), paths)?;
        } else if kind.is_file() {
            paths.push(path);
        } else {
            let message = "a store has only ordinary files";
            return Err(Failure::new(Cause::BadInput, message).about(entry.path().display()));
        }
        if paths.len() > FILES {
            return Err(too_large(store));
        }
    }
    Ok(())
}

fn too_large(store: &Path) -> Failure {
    let message = format!("too large; the limits are {STORE_LEN} bytes and {FILES} files");
    Failure::new(Cause::BadInput, message).about(store.display())
}
