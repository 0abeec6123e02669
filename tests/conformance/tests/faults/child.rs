//! Runs parts of a test in forked processes.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::{Duration, Instant};

pub const DEADLINE: Duration = Duration::from_secs(240);

/// A forked process. Dropping it kills it.
pub struct Child(Option<libc::pid_t>);

/// Runs `work` in a child, and panics unless it succeeds.
#[track_caller]
pub fn in_child(work: impl FnOnce()) {
    Child::fork(work).join();
}

/// Waits for `condition`, and panics at the deadline.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < DEADLINE, "timed out waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// The processes whose line in `/proc/PID/stat` passes `test`.
#[cfg(feature = "board")]
pub fn processes(test: impl Fn(&str) -> bool) -> Vec<libc::pid_t> {
    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    let pid_if_passing = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        test(&std::fs::read_to_string(entry.path().join("stat")).ok()?).then_some(pid)
    };
    entries.filter_map(pid_if_passing).collect()
}

/// Drops root's privileges for good. The primary group has the user's number.
pub fn become_user(uid: u32, groups: &[u32]) {
    // SAFETY: the list has the stated length.
    unsafe {
        assert_eq!(libc::setgroups(groups.len(), groups.as_ptr()), 0);
        assert_eq!((libc::setgid(uid), libc::setuid(uid)), (0, 0));
    }
}

impl Child {
    pub fn fork(work: impl FnOnce()) -> Child {
        // SAFETY: other tests are waiting for their turn, and hold no lock that the child needs.
        let pid = unsafe { libc::fork() };
        assert!(pid >= 0, "cannot fork: {}", io::Error::last_os_error());
        if pid > 0 {
            return Child(Some(pid));
        }
        // The harness would capture the message in the child's memory, where nobody reads it.
        panic::set_hook(Box::new(|info| {
            drop(writeln!(io::stderr(), "a child {info}"))
        }));
        let failed = panic::catch_unwind(AssertUnwindSafe(work)).is_err();
        // SAFETY: it ends the process without running the parent's exit handlers.
        unsafe { libc::_exit(failed.into()) }
    }

    /// Waits until it sleeps in the driver, as it does while tee-supplicant serves it.
    #[cfg(feature = "board")]
    pub fn wait_until_served(&self) {
        let stat = format!("/proc/{}/stat", self.0.expect("it is running"));
        wait_until("a child is being served", || {
            let stat = std::fs::read_to_string(&stat).unwrap();
            assert!(!stat.contains(") Z "), "the child ended by itself");
            stat.contains(") D ")
        });
    }

    /// How many processes it has started.
    #[cfg(feature = "board")]
    pub fn children(&self) -> usize {
        let pid = self.0.expect("it is running").to_string();
        let is_child = |stat: &str| {
            let fields = stat.rsplit_once(") ").unwrap().1;
            fields.split(' ').nth(1) == Some(&pid)
        };
        processes(is_child).len()
    }

    #[track_caller]
    pub fn join(mut self) {
        let (pid, mut status) = (self.0.expect("it is running"), 0);
        // SAFETY: the process is our child, and the status is writable.
        wait_until(
            "a child ends",
            || unsafe { libc::waitpid(pid, &mut status, libc::WNOHANG) } == pid,
        );
        self.0 = None;
        assert_eq!(status, 0, "a child failed");
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some(pid) = self.0 {
            // SAFETY: the process is our child, and has not been waited for.
            unsafe {
                libc::kill(pid, libc::SIGKILL);
                libc::waitpid(pid, &mut 0, 0);
            }
        }
    }
}
