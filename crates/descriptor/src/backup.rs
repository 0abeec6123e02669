//! The file that `teasel backup` writes: a copy of the store's files, which stay encrypted.
//!
//! It is [`MAGIC`], the time as a big-endian `u64`, the device's identifier, the [`File`]s encoded
//! one after another in the order of their paths, and the SHA-256 of all that.

use crate::Name;
use crate::wire::Packed;

/// The first bytes. The last is the format version.
pub const MAGIC: &[u8; 9] = b"TEASELBK\x01";
/// Bytes in the checksum at the end.
pub const CHECKSUM_LEN: usize = 32;
/// Most bytes in a store's files together.
pub const STORE_LEN: usize = 128 * 1024 * 1024;
/// Most files in a store.
pub const FILES: usize = 16 * 1024;
/// Longest backup, with room for the files' paths.
pub const BACKUP_LEN: usize = STORE_LEN + FILES * 256;

/// A path that [`is_store_path`], and the content.
pub type File<'a> = (&'a str, &'a [u8]);

/// A backup, less its checksum.
#[derive(Clone, Copy, Debug)]
pub struct Backup<'a> {
    /// When it was made, in seconds since 1970 by the device's clock.
    pub time: u64,
    /// The reply to [`DeviceId`](crate::command::DeviceId) on the device that made it.
    pub device: [u8; 32],
    files: Packed<'a>,
}

/// Why a file is no usable backup.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Flaw {
    /// It is some other kind of file.
    NotABackup,
    /// It has this format version, which this release does not know.
    Version(u8),
    /// It is cut short or changed, or has a file that no store has.
    Damaged,
}

impl<'a> Backup<'a> {
    /// Takes `file` apart, if `sha256` confirms its checksum and each of its paths is safe to create.
    pub fn parse(
        file: &'a [u8],
        sha256: impl FnOnce(&[u8]) -> [u8; CHECKSUM_LEN],
    ) -> Result<Self, Flaw> {
        let [kind @ .., version] = MAGIC;
        match file.strip_prefix(kind).ok_or(Flaw::NotABackup)?.first() {
            Some(other) if other != version => return Err(Flaw::Version(*other)),
            _ => {}
        }
        let backup = file.split_last_chunk().and_then(|(content, checksum)| {
            let (time, rest) = content.strip_prefix(MAGIC)?.split_first_chunk()?;
            let (device, files) = rest.split_first_chunk()?;
            (sha256(content) == *checksum).then_some(Backup {
                time: u64::from_be_bytes(*time),
                device: *device,
                files: Packed(files),
            })
        });
        backup.filter(Backup::is_sound).ok_or(Flaw::Damaged)
    }

    /// The store's files.
    pub fn files(&self) -> impl Iterator<Item = File<'a>> + use<'a> {
        self.files.items().flatten()
    }

    fn is_sound(&self) -> bool {
        let mut last = "";
        self.files.items::<File>().enumerate().all(|(at, file)| {
            file.is_ok_and(|(path, _)| {
                at < FILES && is_store_path(path) && core::mem::replace(&mut last, path) < path
            })
        })
    }
}

/// Whether a store may have a file at `path`: a plain name, perhaps in a directory that has one.
/// That leaves out tee-supplicant's `.reserve`, and a partition's `lost+found`.
pub fn is_store_path(path: &str) -> bool {
    path.splitn(2, '/').all(|name| Name::new(name).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leads_out_of_the_store() {
        for good in ["dirf.db", "1f", "keys/lock"] {
            assert!(is_store_path(good), "{good}");
        }
        for bad in ["", "/a", "a/", "..", "../a", "a/..", "a/b/c", ".reserve"] {
            assert!(!is_store_path(bad), "{bad}");
        }
    }
}
