//! `teasel restore`: what is checked before the store is touched, and after.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::Args;
use gp_transport::{Supplicant, Tee};
use nix::fcntl::{Flock, FlockArg};
use nix::sys::signal::{SigSet, SigmaskHow};
use serde_json::json;

use super::place::{self, Place};
use super::snapshot::{INDEX, Snapshot};
use super::swap::Swap;
use super::{Health, archive, disk_failure, is_anchored};
use crate::failure::{Cause, Failure, Result};
use crate::files;
use crate::terminal::{Format, confirm};

#[derive(Args)]
pub struct Restore {
    /// What backup wrote, or the directory of an earlier store. '-' is standard input
    file: PathBuf,
    /// Only check that the backup is whole and belongs to this device
    #[arg(long, conflicts_with = "yes")]
    check: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    place: Place,
}

impl Restore {
    pub fn run(&self, tee: &Tee, format: Format) -> Result {
        let (snapshot, time) = self.read(tee)?;
        let made = time.as_ref().map(|time| format!(" of {time}"));
        let backup = format!("the backup{}", made.unwrap_or_default());
        let store = self.place.of_any_store(tee)?;
        require_acceptable(tee, &store, &snapshot)?;
        if self.check {
            let text = format!("Found nothing wrong with {backup}");
            return format.announce(&text, &json!({ "time": time }));
        }
        if !self.yes {
            confirm(&format!("Take the storage of every TA back to {backup}?"))?;
        }
        let (health, kept) = replace(tee, &store, &snapshot)?;

        let mut text = format!("Restored {backup} ({health})");
        if let Some(kept) = &kept {
            text += &format!("; the store that it replaced is in {}", kept.display());
        }
        let summary = json!({
            "time": time,
            "store": store.to_string_lossy(),
            "replaced": kept.as_deref().map(Path::to_string_lossy),
            "keys": health.keys,
            "secrets": health.secrets,
            "damaged": health.damaged,
        });
        format.announce(&text, &summary)
    }

    /// The backup's files, and when it was made.
    fn read(&self, tee: &Tee) -> Result<(Snapshot, Option<String>)> {
        let (snapshot, label) = if self.file.is_dir() {
            (Snapshot::take(&self.file)?, None)
        } else {
            archive::read(&self.file).map(|(snapshot, label)| (snapshot, Some(label)))?
        };
        snapshot.require_store(tee, &self.file)?;
        let Some(label) = label else {
            return Ok((snapshot, None));
        };
        match tee.device_id().map_err(Failure::from) {
            Ok(device) if device != label.device => {
                let message = "the backup was made on another device, or under another device key";
                Err(Failure::new(Cause::NotAuthentic, message).about(files::name_of(&self.file)))
            }
            Err(failure) if self.check => {
                Err(failure.about("the backup is whole, but the TEE cannot say whose it is"))
            }
            // OP-TEE loads no TA while its store is unreadable. Trying the backup then tells.
            _ => Ok((snapshot, label.time)),
        }
    }
}

/// Refuses what is known not to work, before the store is touched.
fn require_acceptable(tee: &Tee, store: &Path, snapshot: &Snapshot) -> Result {
    if tee.supplicant()? == Supplicant::Other {
        let message = "another tee-supplicant is running, and would not notice the change of store; \
                       run Teasel's";
        return Err(Failure::new(Cause::Unavailable, message));
    }
    place::require_only_a_store(store)?;
    let is_current = || std::fs::read(store.join(INDEX)).ok().as_ref() == snapshot.files.get(INDEX);
    // If the store is not whole, it may be the store that differs from what RPMB expects.
    if is_anchored(tee) && !is_current() && Health::of(tee).is_ok_and(|it| it.damaged == 0) {
        let message = "this firmware anchors its store in RPMB, and the store has changed \
                       since the backup, so the firmware would refuse it";
        return Err(Failure::new(Cause::Denied, message));
    }
    Ok(())
}

/// Puts `snapshot` in place, and leaves it there only if the TEE reads it. Returns what the TEE
/// found, and where the store that was there is now.
fn replace(tee: &Tee, store: &Path, snapshot: &Snapshot) -> Result<(Health, Option<PathBuf>)> {
    let parent = store.parent().unwrap_or(store);
    let directory = File::open(parent).map_err(|error| disk_failure(parent, error))?;
    let _lock = Flock::lock(directory, FlockArg::LockExclusiveNonblock)
        .map_err(|_| Failure::new(Cause::Other, "another restore is under way"))?;
    let has_supplicant = tee.supplicant()? != Supplicant::NotNeeded;
    place::require_idle(store)?;

    // An interruption must not leave a backup in place that has not been tried.
    let _ = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let swap = Swap::new(store, snapshot)?;
    // OP-TEE may have the other store's index open, and drops it when a call fails.
    let health = || Health::of(tee).or_else(|_| Health::of(tee));
    let failure = match health() {
        Ok(health) if !has_supplicant || place::is_served(store) => {
            return Ok((health, swap.keep()));
        }
        Ok(_) => {
            let message = "tee-supplicant does not use this directory; name its store with --store";
            Failure::new(Cause::Usage, message).about(store.display())
        }
        Err(failure) if failure.cause == Cause::Storage => Failure::new(
            Cause::Storage,
            format!("the TEE does not accept the backup, and says: {failure}"),
        ),
        Err(failure) => failure.about("the TEE could not try the backup"),
    };
    swap.undo()?;
    // So that the TAs forget what they have seen of it.
    let _ = health();
    Err(failure.about("the store is as it was"))
}
