//! Finds out whether tee-supplicant is running, for the calls that need it.
//!
//! Without it the driver does not fail a call that loads a TA or touches storage: it waits for
//! ever, and no signal short of a fatal one ends the wait.

use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::sys::fork::{self, Process};
use crate::sys::{Context, Helper, RawSession, Watched};
use crate::{Error, ErrorKind, Login, Param, Result};

/// Long enough for a service manager to restart the supplicant.
const PATIENCE: Duration = Duration::from_secs(2);
/// How many supplicants a call is offered to.
const TRIES: usize = 3;
/// How long a probe's answer stands, where the supplicant's process cannot be seen.
const PROBE_LIFE: Duration = Duration::from_secs(1);
/// No TA has this UUID, so OP-TEE asks the supplicant for one and is told so at once.
const ABSENT_TA: u128 = 0x7ea5e100_0000_4000_8000_000000000000;

#[derive(Default)]
pub(crate) struct Supplicant(Mutex<Sighting>);

#[derive(Default)]
enum Sighting {
    #[default]
    None,
    Running(Watched),
    Answered(Instant),
    /// A probe that is still waiting. It occupies a secure thread, so there is never a second.
    Asked(Process, mpsc::Receiver<bool>),
}

impl Supplicant {
    /// Makes `call` while the supplicant is running and, if it is `repeatable`, again when the
    /// supplicant ends under it.
    pub fn attend<T>(
        &self,
        context: &Arc<Context>,
        repeatable: bool,
        mut call: impl FnMut(Helper) -> Result<T>,
    ) -> Result<T> {
        for _ in 0..if repeatable { TRIES } else { 1 } {
            let helper = Helper::relying_on(self.require(context)?);
            match call(helper) {
                // Whatever the error says, this is its cause.
                Err(_) if helper.has_lost_supplicant() => {}
                settled => return settled,
            }
        }
        Err(Error::new(
            ErrorKind::NoSupplicant,
            "tee-supplicant stopped during the call; any change is complete or absent, so check and try again",
        ))
    }

    /// Its process, if that can be seen.
    fn require(&self, context: &Arc<Context>) -> Result<Option<Watched>> {
        if context.device.is_none() {
            return Ok(None);
        }
        let hold = fork::hold_off();
        let mut sighting = hold.lock(&self.0);
        let (answer, patience, wait) = match std::mem::take(&mut *sighting) {
            Sighting::Running(process) if !process.has_ended() => {
                *sighting = Sighting::Running(process);
                return Ok(Some(process));
            }
            Sighting::Answered(at) if at.elapsed() < PROBE_LIFE => {
                *sighting = Sighting::Answered(at);
                return Ok(None);
            }
            Sighting::Answered(_) => (None, PATIENCE, Duration::ZERO),
            Sighting::Asked(asker, answer) if asker == Process::current() => {
                (Some(answer), PATIENCE / 20, Duration::ZERO)
            }
            // Stock OP-TEE deletes its store if the driver fails a call on behalf of a supplicant
            // that has ended, so no probe is sent into a restart.
            _ if sees_every_process() => (None, PATIENCE / 2, PATIENCE / 2),
            _ => (None, PATIENCE, Duration::ZERO),
        };
        if let Some(process) = wait_for_process(wait) {
            *sighting = Sighting::Running(process);
            return Ok(Some(process));
        }
        // A container or `hidepid` hides the process, so only a call can tell.
        let answer = answer.map_or_else(|| probe(context), Ok)?;
        match answer.recv_timeout(patience) {
            Ok(true) => {
                let process = find_process();
                *sighting = process.map_or(Sighting::Answered(Instant::now()), Sighting::Running);
                return Ok(process);
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {
                *sighting = Sighting::Asked(Process::current(), answer);
            }
            Ok(false) | Err(mpsc::RecvTimeoutError::Disconnected) => {}
        }
        Err(Error::new(
            ErrorKind::NoSupplicant,
            "tee-supplicant is not running; start it, as OP-TEE needs it to load TAs and reach storage",
        ))
    }
}

fn sees_every_process() -> bool {
    fs::read("/proc/2/comm").is_ok_and(|name| name == b"kthreadd\n")
}

fn wait_for_process(wait: Duration) -> Option<Watched> {
    let start = Instant::now();
    loop {
        match find_process() {
            None if start.elapsed() < wait => thread::sleep(PATIENCE / 20),
            settled => return settled,
        }
    }
}

fn find_process() -> Option<Watched> {
    let own = std::process::id() as i32;
    let mut pids: Vec<i32> = fs::read_dir("/proc")
        .ok()?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(|&pid| pid != own)
        .collect();
    // Kernel threads have the lowest numbers and usually outnumber everything else.
    pids.reverse();
    (pids.into_iter())
        .find_map(|pid| Watched::if_named(pid, "tee-supplicant").filter(|_| may_serve(pid)))
}

/// Anyone can give a process that name, and could break off our calls by ending it.
fn may_serve(pid: i32) -> bool {
    let Ok(device) = fs::metadata("/dev/teepriv0") else {
        return true;
    };
    fs::read_to_string(format!("/proc/{pid}/status"))
        .is_ok_and(|status| may_write(&status, device.uid(), device.gid(), device.mode()))
}

/// Whether the process with this `status` may write to a file with this owner, group and mode.
fn may_write(status: &str, uid: u32, gid: u32, mode: u32) -> bool {
    let lists = |field: &str, id: u32| {
        let ids = status.lines().find_map(|line| line.strip_prefix(field));
        ids.is_some_and(|ids| ids.split_whitespace().any(|word| word.parse() == Ok(id)))
    };
    lists("Uid:", 0)
        || lists("Uid:", uid)
        || mode & 0o020 != 0 && (lists("Gid:", gid) || lists("Groups:", gid))
        || mode & 0o002 != 0
}

/// Asks from a thread that we can leave waiting. It holds off no fork, as it takes no lock.
fn probe(context: &Arc<Context>) -> Result<mpsc::Receiver<bool>> {
    let (sender, receiver) = mpsc::channel();
    let context = Arc::clone(context);
    thread::Builder::new().spawn(move || {
        let helper = Some(Helper::PROBE);
        let opened = RawSession::open(
            &context,
            ABSENT_TA,
            Login::Public,
            &mut Param::none(),
            helper,
        );
        let code = opened.err().and_then(|error| error.code_below_ta());
        // The asker may have gone.
        let _ = sender.send(code != Some(optee_teec_sys::TEEC_ERROR_COMMUNICATION));
    })?;
    Ok(receiver)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_user_of_the_private_device_can_be_the_supplicant() {
        let user = "Name:\ttee-supplicant\nUid:\t7\t7\t7\t7\nGid:\t8\t8\t8\t8\nGroups:\t9 10 \n";
        assert!(may_write(&user.replace('7', "0"), 1, 1, 0o600));
        for (uid, gid, mode) in [(7, 0, 0o600), (0, 8, 0o660), (0, 10, 0o660), (0, 0, 0o666)] {
            assert!(may_write(user, uid, gid, mode));
        }
        for (uid, gid, mode) in [(0, 0, 0o660), (0, 10, 0o600), (8, 7, 0o660)] {
            assert!(!may_write(user, uid, gid, mode));
        }
    }
}
