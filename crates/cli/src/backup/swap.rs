//! Puts other files in a store's place, and keeps the store.
//!
//! At every moment, and so after a power cut, all of that store is either where it was or in a
//! directory whose name has `before-restore`.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, chown, fchown};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use super::disk_failure;
use super::snapshot::{INDEX, Snapshot};
use crate::failure::Result;

/// The names of a directory and of a file while they are being written.
const DRAFT: &str = ".teasel-draft";
const DRAFT_FILE: &str = ".teasel-draft-file";

/// A store that has been replaced.
pub struct Swap<'a> {
    store: &'a Path,
    /// Whom new files are given to, since tee-supplicant need not be root.
    owner: Metadata,
    old: Old,
}

enum Old {
    /// There was no store.
    Absent,
    /// Its directory changed places with the new one.
    Moved(PathBuf),
    /// Its directory cannot move, so its files were copied and then replaced.
    Copied(PathBuf, Snapshot),
}

impl<'a> Swap<'a> {
    pub fn new(store: &'a Path, new: &Snapshot) -> Result<Self> {
        let failure = |error| disk_failure(store, error);
        let above = parent(store).metadata().map_err(failure)?;
        let existing = match store.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found.map_err(failure)?),
        };
        let exists = existing.is_some();
        let owner = existing.unwrap_or_else(|| above.clone());
        let mut swap = Swap {
            store,
            owner,
            old: Old::Absent,
        };
        let beside = |suffix: &str| {
            let name = store.file_name().unwrap_or_default().to_string_lossy();
            parent(store).join(format!("{name}{suffix}"))
        };
        if !exists {
            swap.write_directory(new, &beside(DRAFT), store)?;
            return Ok(swap);
        }
        if swap.owner.dev() == above.dev() {
            let kept = unused(&beside("-before-restore"));
            swap.write_directory(new, &beside(DRAFT), &kept)?;
            match exchange(store, &kept) {
                Ok(()) => {
                    sync(parent(store))?;
                    swap.old = Old::Moved(kept);
                    return Ok(swap);
                }
                // A bind mount, an overlay, or a file system that cannot exchange names.
                Err(Errno::BUSY | Errno::XDEV | Errno::INVAL | Errno::NOSYS) => remove(&kept)?,
                Err(error) => return remove(&kept).and(Err(disk_failure(store, error))),
            }
        }
        swap.copy_and_replace(new)
    }

    /// Leaves the new files in place, and tells where the store is that they replaced.
    pub fn keep(self) -> Option<PathBuf> {
        match self.old {
            Old::Absent => None,
            Old::Moved(kept) | Old::Copied(kept, _) => Some(kept),
        }
    }

    /// Brings the store back.
    pub fn undo(self) -> Result {
        let (kept, outcome) = match &self.old {
            Old::Absent => return remove(self.store),
            Old::Moved(kept) => {
                let outcome = exchange(self.store, kept).map_err(|it| disk_failure(self.store, it));
                (kept, outcome.and_then(|()| sync(parent(self.store))))
            }
            Old::Copied(kept, old) => (kept, self.replace_files(old)),
        };
        outcome.map_err(|failure| {
            failure.about(format!(
                "the store could not be brought back from {}",
                kept.display()
            ))
        })?;
        remove(kept)
    }

    fn copy_and_replace(mut self, new: &Snapshot) -> Result<Self> {
        let old = Snapshot::take(self.store)?;
        let kept = unused(&self.store.join(".before-restore"));
        self.write_directory(&old, &self.store.join(DRAFT), &kept)?;
        self.old = Old::Copied(kept, old);
        match self.replace_files(new) {
            Ok(()) => Ok(self),
            Err(failure) => self.undo().and(Err(failure)),
        }
    }

    /// The index goes first and comes last. Without it, tee-supplicant serves no part of the store.
    fn replace_files(&self, new: &Snapshot) -> Result {
        let unlink = |path: &str| {
            let path = self.store.join(path);
            match fs::remove_file(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                outcome => outcome.map_err(|error| disk_failure(&path, error)),
            }
        };
        unlink(INDEX)?;
        sync(self.store)?;
        let present = Snapshot::take(self.store)?.files.into_keys();
        let surplus: Vec<_> = present
            .filter(|path| !new.files.contains_key(path))
            .collect();
        surplus.iter().try_for_each(|path| unlink(path))?;
        let mut files: Vec<_> = new.files.iter().collect();
        files.sort_by_key(|(path, _)| *path == INDEX);
        let draft = self.store.join(DRAFT_FILE);
        for (path, content) in files {
            let path = self.store.join(path);
            unlink(DRAFT_FILE)?;
            let written = (self.write_file(&draft, content))
                .and_then(|()| self.make_directory(parent(&path)))
                .and_then(|()| fs::rename(&draft, &path));
            written.map_err(|error| disk_failure(&path, error))?;
            sync(parent(&path))?;
        }
        Ok(())
    }

    /// Makes the directory `path`, which has that name only once it is whole and on the disk.
    fn write_directory(&self, snapshot: &Snapshot, draft: &Path, path: &Path) -> Result {
        let write = || {
            self.make_directory(draft)?;
            for (path, content) in &snapshot.files {
                let path = draft.join(path);
                self.make_directory(parent(&path))?;
                self.write_file(&path, content)?;
                File::open(parent(&path))?.sync_all()?;
            }
            File::open(draft)?.sync_all()?;
            fs::rename(draft, path)
        };
        // What a power cut left of an earlier draft is only ever a copy.
        remove(draft)?;
        write().or_else(|error| remove(draft).and(Err(disk_failure(draft, error))))?;
        sync(parent(path))
    }

    fn make_directory(&self, path: &Path) -> io::Result<()> {
        if path.is_dir() {
            return Ok(());
        }
        DirBuilder::new().mode(0o700).create(path)?;
        chown(path, Some(self.owner.uid()), Some(self.owner.gid()))
    }

    fn write_file(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let mut options = File::options();
        let mut file = options
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(path)?;
        fchown(&file, Some(self.owner.uid()), Some(self.owner.gid()))?;
        file.write_all(content)?;
        file.sync_all()
    }
}

/// `stem` with the time, or with the first later number that makes a new name.
fn unused(stem: &Path) -> PathBuf {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    let mut number = now.unwrap_or_default().as_secs();
    loop {
        let mut name = stem.as_os_str().to_owned();
        name.push(format!("-{number}"));
        if fs::symlink_metadata(&name).is_err() {
            return name.into();
        }
        number += 1;
    }
}

fn exchange(one: &Path, other: &Path) -> rustix::io::Result<()> {
    renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)
}

/// Removes a directory that this command made.
fn remove(directory: &Path) -> Result {
    match fs::remove_dir_all(directory) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(disk_failure(directory, error)),
        Ok(()) => sync(parent(directory)),
    }
}

fn sync(directory: &Path) -> Result {
    let outcome = File::open(directory).and_then(|directory| directory.sync_all());
    outcome.map_err(|error| disk_failure(directory, error))
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
