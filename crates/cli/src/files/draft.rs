//! A file that has no name until it is complete, so that an interrupted command leaves nothing.

use std::fs::{File, Metadata, Permissions};
use std::io::{self, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use nix::fcntl::{AT_FDCWD, AtFlags, OFlag};
use nix::sys::signal::{SigSet, SigmaskHow};
use nix::unistd::linkat;
use tempfile::Builder;

use super::Readers;

const PREFIX: &str = ".teasel-";

pub struct Draft {
    pub file: File,
    path: PathBuf,
    /// The file that it will replace.
    old: Option<Metadata>,
    mode: u32,
}

impl Draft {
    pub fn new(path: PathBuf, old: Option<Metadata>, readers: Readers) -> io::Result<Self> {
        let directory = path.parent().unwrap_or(&path);
        let mode = old.as_ref().map_or(readers, |_| Readers::Owner) as u32;
        let file = File::options()
            .read(true)
            .write(true)
            .mode(mode)
            .custom_flags(OFlag::O_TMPFILE.bits())
            .open(directory)
            // FAT, JFFS2 and older overlays lack that flag. This file is unlinked while empty.
            .or_else(|_| tempfile::tempfile_in(directory).map_err(|error| error.kind()))?;
        Ok(Self {
            file,
            path,
            old,
            mode,
        })
    }

    /// Puts the file in its place, durably and in one step.
    pub fn commit(self) -> io::Result<()> {
        self.finish(&self.file)?;
        let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        let outcome = self.link().or_else(|_| self.copy());
        mask.thread_set_mask()?;
        outcome?;
        // A directory may allow writing without reading.
        File::open(self.directory()).map_or(Ok(()), |directory| directory.sync_all())
    }

    fn link(&self) -> io::Result<()> {
        let own = format!("/proc/self/fd/{}", self.file.as_raw_fd());
        let named = Builder::new()
            .prefix(PREFIX)
            .make_in(self.directory(), |name| {
                Ok(linkat(
                    AT_FDCWD,
                    &*own,
                    AT_FDCWD,
                    name,
                    AtFlags::AT_SYMLINK_FOLLOW,
                )?)
            })?;
        Ok(named.persist(&self.path)?)
    }

    /// A file that was unlinked cannot get a name again.
    fn copy(&self) -> io::Result<()> {
        let mut named = Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(self.mode))
            .tempfile_in(self.directory())?;
        (&self.file).rewind()?;
        io::copy(&mut &self.file, named.as_file_mut())?;
        self.finish(named.as_file())?;
        named.persist(&self.path)?;
        Ok(())
    }

    fn finish(&self, file: &File) -> io::Result<()> {
        // If the owner cannot be kept, the old mode could open the file to other people.
        if let Some(old) = &self.old
            && fchown(file, Some(old.uid()), Some(old.gid())).is_ok()
        {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()
    }

    fn directory(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    #[test]
    fn a_draft_that_cannot_be_linked_is_copied_into_place() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("out");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
        let mut draft = Draft::new(path.clone(), path.metadata().ok(), Readers::Owner).unwrap();
        draft.file = tempfile::NamedTempFile::new_in(&directory)
            .unwrap()
            .into_file();
        draft.file.write_all(b"new").unwrap();
        assert!(draft.link().is_err());
        draft.commit().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o640);
        assert_eq!(directory.path().read_dir().unwrap().count(), 1);
    }
}
