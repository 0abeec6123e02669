//! Finds out whether tee-supplicant is running, for the calls that need it.
//!
//! Without it the driver does not fail a call that loads a TA or touches storage: the call waits
//! until one starts, and keeps its TA from everybody else meanwhile.
//!
//! Teasel's supplicant shows itself by a lock on the TEE device. That takes one system call to see,
//! and stays while the supplicant is paused or busy, and where its process is hidden.

use std::os::unix::fs::MetadataExt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::device::Device;
use super::{Connection, byte_lock};
use crate::{Error, ErrorKind, Result};

/// Teasel's tee-supplicant locks the device from this byte on, for as many bytes as its process id.
const SUPPLICANT_BYTE: usize = 0x10000;
/// Long enough for a service manager to restart the supplicant.
const RESTART_WAIT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How many supplicants in a row a repeatable call is offered to.
const TRIES: usize = 3;

/// Which tee-supplicant serves the TEE.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Supplicant {
    /// Teasel's own, which may be paused or busy.
    Teasel,
    /// Another one, with which ordinary accidents can destroy stored keys.
    Other,
    /// There is no telling, because the device node is a copy, as in some containers.
    Unknown,
    /// The backend needs none.
    NotNeeded,
}

/// What earlier searches found, so that only the first is slow.
#[derive(Default)]
pub(super) struct Cache {
    node_is_a_copy: AtomicBool,
    /// The process of a supplicant that holds no lock, or zero.
    other: AtomicU32,
}

impl Connection {
    /// Looks for tee-supplicant, without calling the TEE. It is an error if none is running.
    pub fn supplicant(&self) -> Result<Supplicant> {
        let Some(device) = &self.device else {
            return Ok(Supplicant::NotNeeded);
        };
        // Ours has no lock yet while it starts, so `Other` needs the whole wait.
        let settled = poll(|| find(device).filter(|&it| it != Supplicant::Other));
        settled.or_else(|| find(device)).ok_or_else(not_running)
    }

    /// Whether one is running at this moment, as far as that can be seen.
    pub(crate) fn has_supplicant(&self) -> bool {
        self.device.as_ref().is_none_or(|it| find(it).is_some())
    }

    /// Makes a `call` that may use the TEE's storage. It waits for a supplicant and, if it is
    /// `repeatable`, is made again when the supplicant ends under it.
    pub fn with_storage<T>(
        &self,
        repeatable: bool,
        mut call: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let Some(device) = &self.device else {
            return call();
        };
        for _ in 0..if repeatable { TRIES } else { 1 } {
            let mut serving = supplicant_id(device);
            if serving.is_none() {
                poll(|| find(device)).ok_or_else(not_running)?;
                serving = supplicant_id(device);
            }
            match call() {
                // Whatever the error says, this is its cause.
                Err(_) if serving.is_some() && supplicant_id(device) != serving => {}
                settled => return settled,
            }
        }
        Err(Error::new(
            ErrorKind::NoSupplicant,
            "tee-supplicant stopped during the call; any change is complete or absent, so check and try again",
        ))
    }
}

fn find(device: &Device) -> Option<Supplicant> {
    if supplicant_id(device).is_some() {
        return Some(Supplicant::Teasel);
    }
    let cache = &device.supplicant;
    if cache.node_is_a_copy.load(Relaxed) || !is_the_kernels_node(&device.path) {
        cache.node_is_a_copy.store(true, Relaxed);
        return Some(Supplicant::Unknown);
    }
    if !is_a_supplicant(cache.other.load(Relaxed)) {
        let entries = fs::read_dir("/proc").ok()?;
        let mut pids = entries.filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok());
        let pid = pids.find(|&pid| is_a_supplicant(pid))?;
        cache.other.store(pid, Relaxed);
    }
    Some(Supplicant::Other)
}

/// Tells one run of Teasel's tee-supplicant from the next. `None` if none is seen to run.
fn supplicant_id(device: &Device) -> Option<u64> {
    byte_lock::length_at(device.fd.number(), SUPPLICANT_BYTE)
}

fn not_running() -> Error {
    Error::new(
        ErrorKind::NoSupplicant,
        "Teasel's tee-supplicant is not running; start it, as OP-TEE needs it to load TAs and reach storage",
    )
}

fn poll<T>(look: impl Fn() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match look() {
            None if start.elapsed() < RESTART_WAIT => thread::sleep(POLL_INTERVAL),
            settled => return settled,
        }
    }
}

/// A lock is on one inode. Every mount of devtmpfs has the same one, and `mknod` makes another.
fn is_the_kernels_node(path: &str) -> bool {
    let (Ok(node), Ok(mounts)) = (fs::metadata(path), fs::read("/proc/self/mountinfo")) else {
        return false;
    };
    let number = format!("{}:{}", libc::major(node.dev()), libc::minor(node.dev()));
    is_devtmpfs(&String::from_utf8_lossy(&mounts), &number)
}

fn is_devtmpfs(mountinfo: &str, device_number: &str) -> bool {
    (mountinfo.lines()).any(|mount| {
        mount.split(' ').nth(2) == Some(device_number) && mount.contains(" - devtmpfs ")
    })
}

fn is_a_supplicant(pid: u32) -> bool {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let state = stat.split_once(" (tee-supplicant) ");
    state.is_some_and(|(_, state)| !state.starts_with(['Z', 'X']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_that_is_mounted_into_a_container_is_the_kernels_and_a_copy_is_not() {
        let mountinfo = "\
            412 410 0:58 / /dev rw,nosuid - tmpfs tmpfs rw,mode=755\n\
            420 412 0:5 /tee0 /dev/tee0 rw,nosuid master:2 - devtmpfs udev rw,mode=755\n";
        assert!(is_devtmpfs(mountinfo, "0:5"));
        assert!(!is_devtmpfs(mountinfo, "0:58"));
    }
}
