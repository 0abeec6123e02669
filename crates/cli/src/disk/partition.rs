//! Tells whether a partition may be formatted, and takes it from blank to finished.
//!
//! Each change of state is a write of the first sector alone, which a power cut does not divide.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{self, Path, PathBuf};

use nix::fcntl::{Flock, FlockArg, OFlag};

use crate::failure::{Cause, Failure, Result};

const SECTOR: usize = 512;
const SCAN_LEN: usize = 1 << 20;
/// Followed by zeroes, the first sector of a partition that was blank and is being formatted.
const UNFINISHED: &[u8] = b"Teasel disk, version 1: unfinished, and holds no data\n";

pub struct Partition {
    path: PathBuf,
    file: Flock<File>,
}

impl Partition {
    pub fn lock(path: &Path) -> Result<Self> {
        let unusable = |error| Failure::new(Cause::BadInput, error).about(path.display());
        let kind = path.metadata().map_err(unusable)?.file_type();
        if !kind.is_block_device() {
            return Err(unusable(io::Error::other("it is not a block device")));
        }
        Self::lock_any(path).map_err(unusable)
    }

    fn lock_any(path: &Path) -> io::Result<Self> {
        let file = Flock::lock(File::open(path)?, FlockArg::LockExclusive);
        Ok(Self {
            // No program then takes it for an option.
            path: path::absolute(path)?,
            file: file.map_err(|(_, errno)| errno)?,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same under each of the device's names.
    pub fn number(&self) -> Result<u64> {
        self.attempt(|| Ok(self.file.metadata()?.rdev()))
    }

    pub fn is_unfinished(&self) -> Result<bool> {
        let mut first = [0; SECTOR];
        self.attempt(|| self.file.read_exact_at(&mut first, 0))?;
        Ok(first == unfinished())
    }

    /// Reads all of it, because data need not have a signature that `blkid` knows.
    pub fn require_blank(&self, min_len: u64) -> Result {
        let len = self.attempt(|| (&*self.file).seek(SeekFrom::End(0)))?;
        let refusal = match self.attempt(|| self.first_data(len))? {
            Some(offset) => format!(
                "it is not blank at byte {offset}, and was left as it is; \
                 if it holds nothing that you need, erase it with `blkdiscard --zeroout --force`"
            ),
            None if len < min_len => format!("it is smaller than {} MiB", min_len >> 20),
            None => return Ok(()),
        };
        Err(Failure::new(Cause::BadInput, refusal).about(self.path.display()))
    }

    /// From here on, whatever is written may be written over.
    pub fn begin(&self) -> Result {
        self.write(0, &unfinished())
    }

    pub fn finish(&self, header: &[u8]) -> Result {
        let Some((first, rest)) = header.split_at_checked(SECTOR) else {
            return Err(Failure::new(Cause::Other, "cryptsetup wrote no header"));
        };
        self.write(SECTOR as u64, rest)?;
        self.write(0, first)
    }

    /// The first sector that is neither all zeroes nor, as some erased flash reads, all ones.
    fn first_data(&self, len: u64) -> io::Result<Option<u64>> {
        let is_blank = |sector: &[u8]| sector == [0; SECTOR] || sector == [0xff; SECTOR];
        let mut buffer = vec![0; SCAN_LEN];
        for start in (0..len).step_by(SCAN_LEN) {
            let part = &mut buffer[..(len - start).min(SCAN_LEN as u64) as usize];
            self.file.read_exact_at(part, start)?;
            if let Some(index) = part.chunks(SECTOR).position(|sector| !is_blank(sector)) {
                return Ok(Some(start + (index * SECTOR) as u64));
            }
        }
        Ok(None)
    }

    /// Returns once the bytes are durable. Linux refuses if the device is mounted or mapped.
    fn write(&self, offset: u64, bytes: &[u8]) -> Result {
        self.attempt(|| {
            let exclusive = OFlag::O_EXCL.bits();
            let file = (File::options().write(true).custom_flags(exclusive)).open(&self.path)?;
            file.write_all_at(bytes, offset)?;
            file.sync_all()
        })
    }

    fn attempt<T>(&self, work: impl FnOnce() -> io::Result<T>) -> Result<T> {
        work().map_err(|error| Failure::new(Cause::Other, error).about(self.path.display()))
    }
}

fn unfinished() -> [u8; SECTOR] {
    let mut sector = [0; SECTOR];
    sector[..UNFINISHED.len()].copy_from_slice(UNFINISHED);
    sector
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::NamedTempFile;

    use super::*;

    /// Not a whole number of reads.
    const LEN: usize = 2 * SCAN_LEN + 3 * SECTOR;

    fn partition(content: &[u8]) -> (NamedTempFile, Partition) {
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, content).unwrap();
        let partition = Partition::lock_any(file.path()).unwrap();
        (file, partition)
    }

    #[test]
    fn zeroes_and_erased_flash_are_blank() {
        let mut content = vec![0; LEN];
        content[SCAN_LEN..].fill(0xff);
        let (_file, partition) = partition(&content);
        partition.require_blank(LEN as u64).unwrap();
        assert!(!partition.is_unfinished().unwrap());
        let refusal = partition.require_blank(16 << 20).unwrap_err();
        assert!(refusal.to_string().contains("smaller than 16 MiB"));
    }

    #[test]
    fn one_byte_anywhere_is_data() {
        for (blank, byte) in [(0, 1), (0, 0xff), (0xff, 0)] {
            for at in [0, SECTOR - 1, SCAN_LEN - 1, SCAN_LEN, LEN - 1] {
                let mut content = vec![blank; LEN];
                content[at] = byte;
                let refusal = partition(&content).1.require_blank(0).unwrap_err();
                let words = format!("not blank at byte {},", at / SECTOR * SECTOR);
                assert!(refusal.to_string().contains(&words), "{refusal}");
            }
        }
    }

    #[test]
    fn it_is_unfinished_from_the_beginning_until_the_header_is_whole() {
        let (file, partition) = partition(&vec![0; LEN]);
        partition.begin().unwrap();
        assert!(partition.is_unfinished().unwrap());
        let header = [7; 3 * SECTOR];
        partition.finish(&header).unwrap();
        assert!(!partition.is_unfinished().unwrap());
        assert!(fs::read(file).unwrap().starts_with(&header));
    }

    #[test]
    fn only_the_exact_mark_of_version_1_is_unfinished() {
        let mut mark = *include_bytes!("../../tests/fixtures/v1.unfinished-disk");
        assert!(partition(&mark).1.is_unfinished().unwrap());
        mark[SECTOR - 1] = 1;
        assert!(!partition(&mark).1.is_unfinished().unwrap());
    }
}
