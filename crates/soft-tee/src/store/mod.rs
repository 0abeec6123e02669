//! The storage objects of one TA.

mod directory;

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::Path;

use teasel_descriptor::{Fault, Ta};
use teasel_ta_logic::{Bytes, Result};

use directory::{Locked, Stamp};

/// A TA's objects, read and written between [`begin_call`](Self::begin_call) and
/// [`end_call`](Self::end_call).
pub enum Store {
    Memory(HashMap<Vec<u8>, Bytes>),
    Files(Files),
}

pub struct Files {
    path: Box<Path>,
    /// The directory during a call, or why it could not be locked.
    locked: io::Result<Locked>,
    /// The directory's stamp at the end of the last call that could lock it.
    stamp: Option<Stamp>,
    /// What the keys TA has seen. A server's workers drop the privileges that the directory needs,
    /// and must still be able to use the keys that their parent opened.
    seen: Option<HashMap<Vec<u8>, Option<Bytes>>>,
}

impl Store {
    pub fn in_memory() -> Store {
        Store::Memory(HashMap::new())
    }

    pub fn in_directory(root: &Path, ta: Ta) -> Store {
        Store::Files(Files {
            path: root.join(ta.name()).into(),
            locked: Err(ErrorKind::NotConnected.into()),
            stamp: None,
            seen: (ta == Ta::Keys).then(HashMap::new),
        })
    }

    /// Shuts other processes out, and says whether one may have written since the last call.
    pub fn begin_call(&mut self) -> bool {
        let Store::Files(files) = self else {
            return false;
        };
        files.locked = Locked::acquire(&files.path);
        match &files.locked {
            Ok(locked) => files.stamp != Some(locked.stamp()),
            Err(_) => !files.serves_what_it_has_seen(),
        }
    }

    /// Lets other processes in again.
    pub fn end_call(&mut self) {
        if let Store::Files(files) = self {
            files.stamp = files.locked.as_ref().ok().map(Locked::stamp);
            files.locked = Err(ErrorKind::NotConnected.into());
        }
    }

    pub fn read(&mut self, id: &[u8]) -> Result<Option<Bytes>> {
        match self {
            Store::Memory(objects) => Ok(objects.get(id).cloned()),
            Store::Files(files) => files.read(id),
        }
    }

    pub fn write(&mut self, id: &[u8], content: &[u8]) -> Result<()> {
        let copy = || Bytes::new(content.to_vec());
        match self {
            Store::Memory(objects) => drop(objects.insert(id.to_vec(), copy())),
            Store::Files(files) => {
                let locked = files.locked.as_mut().map_err(|error| write_fault(error))?;
                locked.write(id, content).map_err(|e| write_fault(&e))?;
                files.remember(id, || Some(copy()));
            }
        }
        Ok(())
    }
}

impl Files {
    fn read(&mut self, id: &[u8]) -> Result<Option<Bytes>> {
        if let Ok(locked) = &mut self.locked {
            let content = locked.read(id)?;
            self.remember(id, || content.clone());
            return Ok(content);
        }
        let seen = self.seen.as_ref().and_then(|seen| seen.get(id));
        seen.filter(|_| self.serves_what_it_has_seen())
            .cloned()
            .ok_or(Fault::StoreUnavailable)
    }

    fn remember(&mut self, id: &[u8], content: impl FnOnce() -> Option<Bytes>) {
        if let Some(seen) = &mut self.seen {
            seen.insert(id.to_vec(), content());
        }
    }

    fn serves_what_it_has_seen(&self) -> bool {
        let denied = |error: &io::Error| error.kind() == ErrorKind::PermissionDenied;
        self.seen.is_some() && self.locked.as_ref().is_err_and(denied)
    }
}

fn write_fault(error: &io::Error) -> Fault {
    match error.kind() {
        ErrorKind::StorageFull
        | ErrorKind::QuotaExceeded
        | ErrorKind::FileTooLarge
        | ErrorKind::ReadOnlyFilesystem => Fault::StoreFull,
        _ => Fault::StoreUnavailable,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn call<T>(store: &mut Store, work: impl FnOnce(&mut Store) -> T) -> (bool, T) {
        let changed = store.begin_call();
        let outcome = work(store);
        store.end_call();
        (changed, outcome)
    }

    fn read(store: &mut Store) -> Result<Option<Vec<u8>>> {
        Ok(store.read(b"id")?.map(|content| content.to_vec()))
    }

    #[test]
    fn only_the_writes_of_others_count_as_changes() {
        let root = tempfile::tempdir().unwrap();
        let [mut ours, mut theirs] = [(); 2].map(|()| Store::in_directory(root.path(), Ta::Keys));
        assert_eq!(call(&mut ours, read), (true, Ok(None)));
        assert_eq!(call(&mut ours, |s| s.write(b"id", b"1")), (false, Ok(())));
        assert_eq!(call(&mut ours, read), (false, Ok(Some(b"1".to_vec()))));
        assert_eq!(call(&mut theirs, |s| s.write(b"id", b"2")), (true, Ok(())));
        assert_eq!(call(&mut ours, read), (true, Ok(Some(b"2".to_vec()))));
    }

    #[test]
    fn files_are_private_and_keep_their_format() {
        let root = tempfile::tempdir().unwrap();
        let mut store = Store::in_directory(&root.path().join("new"), Ta::Vault);
        call(&mut store, |s| s.write(b"id", b"abc")).1.unwrap();
        for (path, mode) in [("", 0o700), ("vault", 0o700), ("vault/6964", 0o600)] {
            let metadata = fs::metadata(root.path().join("new").join(path)).unwrap();
            assert_eq!(metadata.permissions().mode() & 0o777, mode, "{path}");
        }
        let file = fs::read(root.path().join("new/vault/6964")).unwrap();
        let sha256_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let checksum = base16ct::lower::decode_vec(sha256_of_abc).unwrap();
        assert_eq!(file, [b"TEASELSO\x01", &checksum[..], b"abc"].concat());
    }

    #[test]
    fn a_damaged_object_is_reported_once_and_set_aside() {
        let root = tempfile::tempdir().unwrap();
        let mut store = Store::in_directory(root.path(), Ta::Keys);
        call(&mut store, |s| s.write(b"id", b"abc")).1.unwrap();
        let path = root.path().join("keys/6964");
        let mut file = fs::read(&path).unwrap();
        file.pop();
        fs::write(&path, &file).unwrap();
        assert_eq!(call(&mut store, read).1, Err(Fault::StoreDamaged));
        assert_eq!(call(&mut store, read).1, Ok(None));
        assert_eq!(fs::read(path.with_extension("damaged")).unwrap(), file);

        fs::write(&path, b"TEASELSO\x02").unwrap();
        assert_eq!(call(&mut store, read).1, Err(Fault::StoreVersion));
        assert!(path.exists());
    }

    #[test]
    fn an_unreachable_store_is_not_an_empty_one() {
        let mut store = Store::in_directory(Path::new("/dev/null"), Ta::Keys);
        assert_eq!(call(&mut store, read), (true, Err(Fault::StoreUnavailable)));
    }
}
