//! Where the store is, and who has it open.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io, thread};

use clap::Args;
use gp_transport::descriptor::backup::is_store_path;
use gp_transport::{Supplicant, Tee};

use super::disk_failure;
use super::snapshot::INDEX;
use crate::failure::{Cause, Failure, Result};

/// Teasel's tee-supplicant notes the store's path in these, once it holds something.
const NOTE_OF_THIS_BOOT: &str = "/run/teasel-supplicant/store";
const LASTING_NOTE: &str = "/var/lib/teasel-supplicant/store";
/// Without a note or an option, it takes the first of these that exists, or else the first.
const USUAL: [&str; 3] = [
    "/var/lib/optee-client/data/tee",
    "/var/lib/tee",
    "/data/tee",
];
/// A call of Teasel's own has files open for a moment.
const IDLE_TRIES: usize = 50;
const IDLE_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct Place {
    /// The store's directory [default: the one that tee-supplicant uses]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
}

impl Place {
    /// The directory of the store that is in use.
    pub fn of_existing_store(&self, tee: &Tee) -> Result<PathBuf> {
        let found = match (self.chosen(tee)?, tee.supplicant()?) {
            (Some(chosen), _) => chosen,
            (None, Supplicant::Other) => return Err(unknown("another tee-supplicant is running")),
            (None, _) => noted(NOTE_OF_THIS_BOOT).ok_or_else(|| {
                let message = "tee-supplicant knows of no store that holds anything; \
                               if there is one, name it with --store";
                Failure::new(Cause::NotFound, message)
            })?,
        };
        resolved(&found)
    }

    /// The directory where a store would be used, which need not exist.
    pub fn of_any_store(&self, tee: &Tee) -> Result<PathBuf> {
        let usual = || USUAL.into_iter().find(|path| Path::new(path).exists());
        let found = (self.chosen(tee)?)
            .or_else(|| noted(NOTE_OF_THIS_BOOT))
            .or_else(|| noted(LASTING_NOTE));
        resolved(&found.unwrap_or_else(|| usual().unwrap_or(USUAL[0]).into()))
    }

    fn chosen(&self, tee: &Tee) -> Result<Option<PathBuf>> {
        if self.store.is_some() || tee.supplicant()? != Supplicant::NotNeeded {
            return Ok(self.store.clone());
        }
        // OP-TEE's store may be on this machine too, and is not the one that is meant.
        let path = env::var_os("TEASEL_SOFT_STORE").filter(|path| !path.is_empty());
        let path = path.ok_or_else(|| unknown("this backend has no tee-supplicant"))?;
        Ok(Some(path.into()))
    }
}

/// Whether Teasel's tee-supplicant has taken the store in `directory` into use.
pub fn is_served(directory: &Path) -> bool {
    noted(NOTE_OF_THIS_BOOT).is_some_and(|path| resolved(&path).is_ok_and(|it| it == directory))
}

/// Refuses a directory that holds anything but a store, such as the one above the store.
pub fn require_only_a_store(directory: &Path) -> Result {
    let is_own = |name: &str| {
        [INDEX, "keys", "vault"].contains(&name) || name.bytes().all(|it| it.is_ascii_hexdigit())
    };
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let Some(other) = names.find(|name| is_store_path(name) && !is_own(name)) else {
        return Ok(());
    };
    let message = format!("it is not a store, since it holds {other}; name the store with --store");
    Err(Failure::new(Cause::Usage, message).about(directory.display()))
}

/// Waits for a moment when no file of the store is open. A TA that kept an object open would go on
/// to record it in the index of the store that has taken its store's place.
pub fn require_idle(store: &Path) -> Result {
    let entries = |directory: &Path| fs::read_dir(directory).into_iter().flatten().flatten();
    let is_open = || {
        let mut descriptors =
            entries("/proc".as_ref()).flat_map(|it| entries(&it.path().join("fd")));
        descriptors.any(|it| {
            it.path()
                .read_link()
                .is_ok_and(|file| file.parent() == Some(store))
        })
    };
    for _ in 0..IDLE_TRIES {
        if !is_open() {
            return Ok(());
        }
        thread::sleep(IDLE_INTERVAL);
    }
    let message = "its files are in use; stop the programs that use the TEE, \
                   and restart tee-supplicant if that is not enough";
    Err(Failure::new(Cause::Storage, message).about(store.display()))
}

fn noted(note: &str) -> Option<PathBuf> {
    let text = fs::read(note).ok()?;
    let path = text.split(|&byte| byte == b'\n').next()?;
    Some(OsStr::from_bytes(path).into())
}

/// `path` without links. Its last name need not exist.
fn resolved(path: &Path) -> Result<PathBuf> {
    let failure = |error| disk_failure(path, error);
    let absolute = std::path::absolute(path).map_err(failure)?;
    match (path.canonicalize(), absolute.parent(), absolute.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            // A link to a store that is gone still says where the store belongs.
            if let Ok(target) = path.read_link() {
                return resolved(&parent.join(target));
            }
            let parent = parent
                .canonicalize()
                .map_err(|it| disk_failure(parent, it))?;
            Ok(parent.join(name))
        }
        (outcome, ..) => outcome.map_err(failure),
    }
}

fn unknown(why: &str) -> Failure {
    let message = format!("{why}, so name the store's directory with --store");
    Failure::new(Cause::Usage, message)
}
