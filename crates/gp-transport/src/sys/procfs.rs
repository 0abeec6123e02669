//! What `/proc` says of a process. None of it allocates or touches thread-local storage, errno
//! included, so the watchdog may use it.

use std::ffi::CStr;
use std::fmt::Display;
use std::io::Write;
use std::os::fd::IntoRawFd;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

/// A process, which is not mistaken for a later one with its number.
#[derive(Clone, Copy)]
pub(crate) struct Watched {
    pid: Pid,
    started: u64,
}

impl Watched {
    /// The process `pid`, if it has this name and is neither stopped nor ended.
    pub fn if_named(pid: i32, name: &str) -> Option<Watched> {
        let pid = Pid::from_raw(pid)?;
        with_stat(pid.as_raw_nonzero(), |stat| {
            let started = stat.started;
            (stat.name == name.as_bytes() && b"RSD".contains(&stat.state))
                .then_some(Watched { pid, started })
        })?
    }

    pub fn has_ended(self) -> bool {
        let ended = |stat: Stat<'_>| stat.started != self.started || b"ZX".contains(&stat.state);
        with_stat(self.pid.as_raw_nonzero(), ended)
            .unwrap_or_else(|| test_kill_process(self.pid) == Err(Errno::SRCH))
    }
}

/// Whether this process's first thread is running, or waits only for a core.
pub(super) fn main_thread_is_runnable() -> bool {
    with_stat("self", |stat| stat.state == b'R') == Some(true)
}

#[derive(Debug, PartialEq)]
struct Stat<'a> {
    name: &'a [u8],
    state: u8,
    started: u64,
}

impl Stat<'_> {
    fn parse(line: &[u8]) -> Option<Stat<'_>> {
        // A name may hold brackets and spaces.
        let open = line.iter().position(|&byte| byte == b'(')?;
        let close = line.iter().rposition(|&byte| byte == b')')?;
        let mut fields = str::from_utf8(&line[close + 1..])
            .ok()?
            .split_ascii_whitespace();
        Some(Stat {
            name: line.get(open + 1..close)?,
            state: fields.next()?.bytes().next()?,
            started: fields.nth(18)?.parse().ok()?,
        })
    }
}

fn with_stat<T>(process: impl Display, read: impl FnOnce(Stat<'_>) -> T) -> Option<T> {
    let (mut path, mut line) = ([0; 32], [0; 512]);
    write!(&mut path[..], "/proc/{process}/stat").ok()?;
    let path = CStr::from_bytes_until_nul(&path).ok()?;
    let file = rustix::fs::open(path, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).ok()?;
    let len = rustix::io::read(&file, &mut line);
    // SAFETY: the descriptor is ours. Dropping it would go through the C library.
    unsafe { rustix::io::close(file.into_raw_fd()) };
    Stat::parse(&line[..len.ok()?]).map(read)
}

#[cfg(test)]
pub(super) mod tests {
    use std::process::{Child, Command};

    use super::*;

    pub fn sleeper(seconds: &str) -> (Child, Watched) {
        let child = Command::new("sleep").arg(seconds).spawn().unwrap();
        // It takes its name a moment after `spawn` returns.
        let named = || Watched::if_named(child.id() as i32, "sleep");
        let watched = std::iter::repeat_with(named).take(100_000).flatten().next();
        (child, watched.unwrap())
    }

    #[test]
    fn a_name_cannot_pose_as_other_fields() {
        let line = b"71 (a) Z (b) S 1 71 71 0 -1 4194560 9 0 0 0 3 4 0 0 20 0 1 0 815 2265088 97\n";
        let expected = Stat {
            name: b"a) Z (b",
            state: b'S',
            started: 815,
        };
        assert_eq!(Stat::parse(line), Some(expected));
        assert_eq!(Stat::parse(b") 71 ("), None);
    }

    #[test]
    fn a_process_has_ended_once_it_is_a_zombie_or_its_number_is_reused() {
        let (mut child, watched) = sleeper("100");
        let predecessor = Watched {
            started: watched.started - 1,
            ..watched
        };
        assert!(!watched.has_ended() && predecessor.has_ended());
        assert!(Watched::if_named(child.id() as i32, "slee").is_none());
        child.kill().unwrap();
        while !watched.has_ended() {}
        assert!(Watched::if_named(child.id() as i32, "sleep").is_none());
        child.wait().unwrap();
        assert!(watched.has_ended());
    }
}
