//! A directory of objects that several processes share.
//!
//! An object is a file named by its identifier in hex: [`MAGIC`], the format [`VERSION`], the
//! SHA-256 of the content, then the content. The file `lock` is held for the length of a call, and
//! holds a stamp that every change replaces. No descriptor outlives a call, so a program may fork,
//! exec or close descriptors as it likes.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, flock};
use rustix::io::retry_on_intr;
use sha2::{Digest, Sha256};
use teasel_descriptor::Fault;
use teasel_ta_logic::{Bytes, Result};

const MAGIC: &[u8] = b"TEASELSO";
const VERSION: u8 = 1;

/// Random rather than counted, so that a restored backup cannot pass for the present state.
pub type Stamp = [u8; 16];

/// The directory, while no other process is in it.
pub struct Locked {
    path: PathBuf,
    lock: File,
    stamp: Stamp,
}

impl Locked {
    /// Creates the directory if need be, and waits for its lock.
    pub fn acquire(path: &Path) -> io::Result<Locked> {
        let open = || private_file().read(true).open(path.join("lock"));
        let lock = open().or_else(|error| match error.kind() {
            ErrorKind::NotFound => {
                DirBuilder::new().recursive(true).mode(0o700).create(path)?;
                open()
            }
            _ => Err(error),
        })?;
        retry_on_intr(|| flock(&lock, FlockOperation::LockExclusive))?;
        let mut locked = Locked {
            path: path.to_owned(),
            lock,
            stamp: Stamp::default(),
        };
        // A new lock file is empty, which leaves the stamp at zero.
        locked.lock.read_at(&mut locked.stamp, 0)?;
        Ok(locked)
    }

    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// Reads an object. A damaged one is then gone, as on OP-TEE, but its file is only renamed.
    pub fn read(&mut self, id: &[u8]) -> Result<Option<Bytes>> {
        let path = self.object_path(id);
        let file = match fs::read(&path) {
            Ok(file) => Bytes::new(file),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(_) => return Err(Fault::StoreUnavailable),
        };
        let content = content_of(&file);
        if content == Err(Fault::StoreDamaged) {
            // If this fails, the next read reports the damage again.
            let _ = self
                .restamp()
                .and_then(|()| fs::rename(&path, path.with_extension("damaged")));
        }
        Ok(Some(Bytes::new(content?.to_vec())))
    }

    /// Replaces an object, atomically and durably.
    pub fn write(&mut self, id: &[u8], content: &[u8]) -> io::Result<()> {
        // First, so that a process killed halfway cannot leave the others with a stale view.
        self.restamp()?;
        let draft = self.path.join("draft");
        let mut file = private_file().truncate(true).open(&draft)?;
        file.write_all(&[MAGIC, &[VERSION], &Sha256::digest(content)].concat())?;
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(draft, self.object_path(id))?;
        File::open(&self.path)?.sync_all()
    }

    fn restamp(&mut self) -> io::Result<()> {
        getrandom::fill(&mut self.stamp).map_err(|_| ErrorKind::Other)?;
        self.lock.write_all_at(&self.stamp, 0)
    }

    fn object_path(&self, id: &[u8]) -> PathBuf {
        self.path.join(base16ct::lower::encode_string(id))
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing is not enough while a child of another thread holds a copy of the descriptor.
        let _ = flock(&self.lock, FlockOperation::Unlock);
    }
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).create(true).mode(0o600);
    options
}

fn content_of(file: &[u8]) -> Result<&[u8]> {
    match file.strip_prefix(MAGIC) {
        Some([VERSION, rest @ ..]) => rest
            .split_first_chunk::<32>()
            .filter(|(checksum, content)| Sha256::digest(content) == **checksum)
            .map(|(_, content)| content)
            .ok_or(Fault::StoreDamaged),
        Some([version, ..]) if *version > VERSION => Err(Fault::StoreVersion),
        _ => Err(Fault::StoreDamaged),
    }
}
