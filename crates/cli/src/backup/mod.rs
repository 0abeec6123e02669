//! `teasel backup` and `teasel restore`.

mod archive;
mod place;
mod restore;
mod snapshot;
mod swap;

use std::path::{Path, PathBuf};
use std::{fmt, io};

use clap::{Args, Subcommand};
use gp_transport::{Ta, Tee};
use serde_json::json;

use self::place::Place;
use self::restore::Restore;
use self::snapshot::Snapshot;
use crate::failure::{Cause, Failure, Result};
use crate::files::{Output, Readers};
use crate::terminal::{Format, with_spinner};

#[derive(Subcommand)]
pub enum Command {
    /// Copy the TEE's encrypted store, for this device alone, while programs go on working
    #[command(after_help = "Example:\n  teasel backup --out /data/tee.backup")]
    Backup(Backup),
    /// Take the TEE's store back to a backup, and keep the store that this replaces
    #[command(after_help = "Examples:
  teasel restore /data/tee.backup --check
  teasel restore /data/tee.backup --yes")]
    Restore(Restore),
}

#[derive(Args)]
pub struct Backup {
    /// Write the backup to FILE, which changes only if the command succeeds. '-' is standard output
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Back up a store that has damaged objects, which otherwise might replace a good backup
    #[arg(long)]
    allow_damaged: bool,
    #[command(flatten)]
    place: Place,
}

/// What Teasel's TAs find in the store.
#[derive(Clone, Copy)]
struct Health {
    keys: u32,
    secrets: u32,
    damaged: u32,
}

impl Command {
    pub fn run(self, format: Format) -> Result {
        let tee = Tee::open()?;
        match self {
            Command::Backup(backup) => backup.run(&tee, format),
            Command::Restore(restore) => restore.run(&tee, format),
        }
    }
}

impl Backup {
    fn run(&self, tee: &Tee, format: Format) -> Result {
        let to_stdout = self.out.as_os_str() == "-";
        if to_stdout && format == Format::Json {
            let message = "standard output cannot take both the backup and JSON";
            return Err(Failure::new(Cause::Usage, message));
        }
        let health = with_spinner("Checking the store", || Health::of(tee))?;
        if health.damaged > 0 && !self.allow_damaged {
            let message = "the store has damaged objects, so no backup was made; \
                           keep your earlier backups, and pass --allow-damaged";
            return Err(Failure::new(Cause::Storage, message));
        }
        let store = self.place.of_existing_store(tee)?;
        let snapshot = with_spinner("Copying the store", || Snapshot::take(&store))?;
        snapshot.require_store(tee, &store)?;
        let file = archive::encode(&snapshot, &tee.device_id()?)?;
        let is_anchored = is_anchored(tee);
        Output::to(&self.out).write(Readers::Owner, &file)?;

        let text = format!("Backed up {} ({health})", store.display());
        let summary = json!({
            "store": store.to_string_lossy(),
            "size": file.len(),
            "keys": health.keys,
            "secrets": health.secrets,
            "damaged": health.damaged,
        });
        format.announce(&text, &summary)?;
        format.warn(is_anchored.then_some(
            "this firmware anchors its store in RPMB, and accepts the backup only until the store next changes",
        ));
        Ok(())
    }
}

impl Health {
    /// Has the TAs read the store afresh, which also makes them forget any other.
    fn of(tee: &Tee) -> Result<Health> {
        let (keys, secrets) = (tee.check_store(Ta::Keys), tee.check_store(Ta::Vault));
        let (keys, secrets) = (keys?, secrets?);
        Ok(Health {
            keys: keys.entries,
            secrets: secrets.entries,
            damaged: keys.damaged + secrets.damaged,
        })
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "keys: {}, secrets: {}", self.keys, self.secrets)?;
        match self.damaged {
            0 => Ok(()),
            damaged => write!(f, ", damaged objects: {damaged}"),
        }
    }
}

fn is_anchored(tee: &Tee) -> bool {
    (tee.status(Ta::Vault)).is_ok_and(|status| status.device.rollback_protected == Some(true))
}

/// A failure of the store's disk at `path`.
fn disk_failure(path: &Path, error: impl Into<io::Error>) -> Failure {
    let error = error.into();
    let failure = match error.kind() {
        io::ErrorKind::PermissionDenied => {
            Failure::new(Cause::Denied, format!("{error}; run this as root"))
        }
        _ => Failure::new(Cause::Storage, error),
    };
    failure.about(path.display())
}
