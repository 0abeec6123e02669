//! The backup file, whose format `teasel_descriptor::backup` gives.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use der::DateTime;
use gp_transport::descriptor::backup::{BACKUP_LEN, Backup, Flaw, MAGIC};
use gp_transport::descriptor::wire;
use sha2::{Digest, Sha256};

use super::snapshot::Snapshot;
use crate::failure::{Cause, Failure, Result};
use crate::files;

const GZIP: &[u8] = b"\x1f\x8b";

/// What a backup says of itself.
pub struct Label {
    /// In UTC, unless the device's clock was absurd.
    pub time: Option<String>,
    pub device: [u8; 32],
}

pub fn encode(snapshot: &Snapshot, device: &[u8; 32]) -> Result<Vec<u8>> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    let time = now.unwrap_or_default().as_secs().to_be_bytes();
    let mut file = [&MAGIC[..], &time, device].concat();
    for (path, content) in &snapshot.files {
        let mut head = [0; 256];
        let len = wire::encode(&(path.as_str(), content.len()), &mut head);
        file.extend(&head[..len.map_err(gp_transport::Error::from)?]);
        file.extend(content);
    }
    file.extend(Sha256::digest(&file));
    Ok(file)
}

/// Reads and checks the backup at `path`, or on standard input for `-`.
pub fn read(path: &Path) -> Result<(Snapshot, Label)> {
    let refuse = |cause, message: &str| Failure::new(cause, message).about(files::name_of(path));
    let (mut input, mut file) = (files::open(path)?, Vec::new());
    let mut read = |limit: usize, file: &mut Vec<u8>| {
        let outcome = input.by_ref().take(limit as u64).read_to_end(file);
        outcome.map_err(|error| files::unreadable(path, error))
    };
    // Another kind of file may have no end.
    read(MAGIC.len(), &mut file)?;
    if file == MAGIC {
        read(BACKUP_LEN + 1 - MAGIC.len(), &mut file)?;
    }
    if file.len() > BACKUP_LEN {
        let message = format!("too large; the limit is {BACKUP_LEN} bytes");
        return Err(refuse(Cause::BadInput, &message));
    }
    let backup = Backup::parse(&file, |content| Sha256::digest(content).into());
    let backup = backup.map_err(|flaw| match flaw {
        Flaw::NotABackup if file.starts_with(GZIP) => refuse(
            Cause::BadInput,
            "it is compressed; unpack it, and restore the file or directory that it holds",
        ),
        Flaw::NotABackup => refuse(
            Cause::BadInput,
            "this is not a file that teasel backup wrote",
        ),
        Flaw::Version(version) => refuse(
            Cause::BadInput,
            &format!("the backup has format {version}; install the release that wrote it"),
        ),
        Flaw::Damaged => refuse(Cause::NotAuthentic, "the backup is damaged or cut short"),
    })?;
    let files = backup
        .files()
        .map(|(path, content)| (path.into(), content.into()));
    let time = DateTime::from_unix_duration(Duration::from_secs(backup.time));
    let label = Label {
        time: time.ok().map(|time| time.to_string()),
        device: backup.device,
    };
    let files = files.collect();
    Ok((Snapshot { files }, label))
}
