//! What the calling process is, and where it keeps its store.

use std::env;
use std::path::{self, PathBuf};
use std::ptr;

use crate::Firmware;

/// `TEASEL_SOFT_STORE`, or `teasel/soft-store` in the user's data directory.
///
/// A set-uid program has none, because its caller controls the environment.
pub fn store_directory() -> Option<PathBuf> {
    // SAFETY: `getauxval` takes any number.
    if unsafe { libc::getauxval(libc::AT_SECURE) } != 0 {
        return None;
    }
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let directory = variable("TEASEL_SOFT_STORE")
        .map(PathBuf::from)
        .or_else(|| {
            let data = variable("XDG_DATA_HOME").map(PathBuf::from);
            let data = data.filter(|data| data.is_absolute());
            let data = data.or_else(|| Some(env::home_dir()?.join(".local/share")))?;
            Some(data.join("teasel/soft-store"))
        })?;
    // Daemons change directory after they have loaded their keys.
    path::absolute(directory).ok()
}

/// What `TEASEL_SOFT_FIRMWARE` names, unless that is unknown.
pub fn firmware() -> Option<Firmware> {
    match env::var_os("TEASEL_SOFT_FIRMWARE")
        .unwrap_or_default()
        .to_str()?
    {
        "" => Some(Firmware::default()),
        "caam" => Some(Firmware::Caam),
        "old" => Some(Firmware::Old),
        _ => None,
    }
}

pub fn effective_uid() -> u32 {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() }
}

/// Whether `gid` is the effective group or a supplementary one.
pub fn is_in_group(gid: u32) -> bool {
    // SAFETY: neither call writes anything.
    let (effective, count) = unsafe { (libc::getegid(), libc::getgroups(0, ptr::null_mut())) };
    let count = count.max(0);
    let mut groups = vec![effective; count as usize + 1];
    // SAFETY: there is room for `count` groups. Entries left unwritten hold the effective one.
    unsafe { libc::getgroups(count, groups.as_mut_ptr()) };
    groups.contains(&gid)
}
