//! Makes a call that needs tee-supplicant in a short-lived process, which shares our memory.
//!
//! Linux breaks off such a call when its caller is killed. tee-supplicant then exits, and OP-TEE may
//! delete files that its store needs. A helper outlives its parent, and finishes the call.
//!
//! When tee-supplicant ends during such a call, the driver waits for ever and admits no successor.
//! Only killing the caller ends that wait, and a helper can be killed.

use std::ffi::{c_int, c_long, c_uint, c_void};
use std::mem::{self, MaybeUninit};
use std::{io, ptr};

use libc::pid_t;

const STACK_LEN: usize = 64 * 1024;
const TICKS_A_SECOND: c_long = 50;
/// How long a helper may outlive its parent, which may have died with a lock that it needs.
const ORPHAN_TICKS: c_long = 60 * TICKS_A_SECOND;
/// How long a call may stand still once its supplicant has ended. The next supplicant must come
/// later, or it would serve the deletions with which stock OP-TEE answers a failure.
const STALLED_TICKS: c_long = TICKS_A_SECOND / 10;

/// Asks for a call to be made by a helper.
#[derive(Clone, Copy)]
pub(crate) struct Helper {
    /// The process that the call relies on, if we can see it.
    pub supplicant: Option<pid_t>,
}

struct Job<'a> {
    /// Taken when the call starts.
    call: Option<&'a mut dyn FnMut()>,
    /// Linux writes this in the parent's memory, so the child sees it only if that is shared.
    /// Valgrind gives the child a copy.
    pid: pid_t,
    device: c_int,
    watch: &'a Watch,
    watchdog_stack: *mut c_void,
}

struct Watch {
    helper: Helper,
    parent: pid_t,
}

impl Helper {
    pub fn has_lost_supplicant(self) -> bool {
        // SAFETY: takes no pointers. Unlike `kill`, it leaves errno alone while the process lives.
        (self.supplicant).is_some_and(|pid| unsafe { libc::getsid(pid) } < 0)
    }

    /// The result of `call`, or `None` if it was broken off. Of our descriptors it may use only
    /// `device`. Where no process can be started, this thread makes the call.
    pub(super) fn run<T: Copy>(self, device: c_int, mut call: impl FnMut() -> T) -> Option<T> {
        if self.has_lost_supplicant() {
            return None;
        }
        let mut result = None;
        let mut stacks = [(); 2].map(|()| Box::new_uninit_slice(STACK_LEN));
        let [stack, watchdog_stack] = stacks.each_mut().map(|stack| top(stack));
        let mut job = Job {
            call: Some(&mut || result = Some(call())),
            pid: 0,
            device,
            watch: &Watch {
                helper: self,
                parent: std::process::id() as pid_t,
            },
            watchdog_stack,
        };
        // It has no exit signal, so the program neither gets SIGCHLD nor finds it with `wait`.
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PARENT_SETTID;
        let shared = &raw mut job;
        // SAFETY: as in `posix_spawn`, this thread is suspended while the child uses its locals and
        // thread-local storage, and no signal handler can run there. `reap` returns only when both
        // of the child's threads have left their stacks.
        unsafe {
            let mask = block(&handled_signals());
            let pid = libc::clone(work, stack, flags, shared.cast(), &raw mut (*shared).pid);
            if pid > 0 {
                reap(pid);
            }
            libc::pthread_sigmask(libc::SIG_SETMASK, &mask, ptr::null_mut());
        }
        if let Some(call) = job.call {
            call();
        }
        result
    }
}

/// The helper's main thread.
extern "C" fn work(job: *mut c_void) -> c_int {
    // SAFETY: the job's owner is suspended until we end.
    let job = unsafe { &mut *job.cast::<Job<'_>>() };
    if job.pid == 0 {
        return 0;
    }
    let thread = libc::CLONE_VM | libc::CLONE_SIGHAND | libc::CLONE_THREAD | libc::CLONE_FILES;
    // SAFETY: the set is writable, and the table of descriptors is our own copy. The watchdog's
    // stack and argument outlive this process, and it only reads the argument.
    let is_watched = unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&mut all);
        block(&all);
        // Out of reach of whoever kills the parent's group.
        libc::setpgid(0, 0);
        close_range(3, (job.device.max(1) - 1) as c_uint);
        close_range(job.device.max(2) as c_uint + 1, c_uint::MAX);
        let watch = ptr::from_ref(job.watch).cast_mut().cast();
        libc::clone(watchdog, job.watchdog_stack, thread, watch) > 0
    };
    if let Some(call) = job.call.take_if(|_| is_watched) {
        call();
    }
    // SAFETY: it ends both threads, and runs none of the program's exit handlers.
    unsafe { libc::_exit(0) }
}

/// The helper's second thread. It has no thread-local storage of its own, so it makes only bare
/// system calls. One that fails sets the main thread's errno, which can only change the code of a
/// call that has lost its supplicant or its parent.
extern "C" fn watchdog(watch: *mut c_void) -> c_int {
    // SAFETY: `work` passes a `Watch` that outlives this process.
    let watch = unsafe { &*watch.cast::<Watch>() };
    let tick: [c_long; 2] = [0, 1_000_000_000 / TICKS_A_SECOND];
    let (mut orphan_ticks, mut stalled_ticks, mut progress) = (0, 0, None);
    // SAFETY: `tick` is the kernel's timespec, and nothing else takes a pointer. The descriptors are
    // the helper's copies. A call that stands still is in the driver, and holds no lock of ours.
    unsafe {
        while stalled_ticks < STALLED_TICKS && orphan_ticks < ORPHAN_TICKS {
            libc::syscall(libc::SYS_nanosleep, &tick, ptr::null_mut::<c_void>());
            if watch.helper.has_lost_supplicant() {
                let before = progress.replace(main_thread_time());
                stalled_ticks = if before == progress {
                    stalled_ticks + 1
                } else {
                    0
                };
            }
            if libc::getppid() != watch.parent {
                orphan_ticks += 1;
                // Whoever reads the parent's output is waiting for its end.
                close_range(1, 2);
            }
        }
        libc::_exit(1)
    }
}

/// The processor time of this process's first thread.
fn main_thread_time() -> (libc::time_t, c_long) {
    const THREAD_CLOCK: libc::clockid_t = 6;
    // SAFETY: a time holds only integers, and is writable.
    unsafe {
        let mut time: libc::timespec = mem::zeroed();
        libc::clock_gettime(!libc::getpid() << 3 | THREAD_CLOCK, &mut time);
        (time.tv_sec, time.tv_nsec)
    }
}

/// Lets go of the program's sockets and pipes. Before Linux 5.9 they stay open until the call ends.
///
/// # Safety
/// Only a helper may call this.
unsafe fn close_range(first: c_uint, last: c_uint) {
    // SAFETY: the caller's promise. An empty range is refused.
    unsafe { libc::syscall(libc::SYS_close_range, first, last, 0) };
}

fn top(stack: &mut [MaybeUninit<u8>]) -> *mut c_void {
    let end = stack.as_mut_ptr_range().end;
    end.map_addr(|address| address & !15).cast()
}

/// Signals without a handler stay out of it, so that they can still end a program that waits.
fn handled_signals() -> libc::sigset_t {
    // SAFETY: both structures hold only integers, and no action is changed.
    unsafe {
        let (mut handled, mut action) = mem::zeroed::<(libc::sigset_t, libc::sigaction)>();
        for signal in 1..=libc::SIGRTMAX() {
            if libc::sigaction(signal, ptr::null(), &mut action) == 0
                && ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction)
            {
                libc::sigaddset(&mut handled, signal);
            }
        }
        handled
    }
}

/// Returns this thread's former mask.
fn block(signals: &libc::sigset_t) -> libc::sigset_t {
    // SAFETY: a set holds only integers, and both are valid for the call.
    unsafe {
        let mut former = mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, signals, &mut former);
        former
    }
}

fn reap(pid: pid_t) {
    // Not `waitpid`, where the thread could be cancelled.
    // SAFETY: no status is asked for.
    while unsafe { libc::syscall(libc::SYS_wait4, pid, 0usize, libc::__WCLONE, 0usize) } < 0
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::process::{self, Command};
    use std::thread;
    use std::time::{Duration, Instant};

    use super::*;

    const UNWATCHED: Helper = Helper { supplicant: None };

    #[test]
    fn another_process_makes_the_call_in_our_memory_and_is_reaped() {
        let mut caller = 0;
        let answer = UNWATCHED.run(0, || {
            caller = process::id();
            42
        });
        assert_eq!(answer, Some(42));
        assert!(caller != 0 && caller != process::id());
        assert!(!super::super::os::process_exists(caller as pid_t));
    }

    #[test]
    fn it_holds_no_descriptor_but_the_device() {
        let files = [(); 3].map(|()| File::open("/dev/null").unwrap());
        let fds = files.each_ref().map(File::as_raw_fd);
        // SAFETY: takes no pointers.
        let are_open = || fds.map(|fd| unsafe { libc::fcntl(fd, libc::F_GETFD) } >= 0);
        assert_eq!(UNWATCHED.run(fds[1], are_open), Some([false, true, false]));
        assert_eq!(are_open(), [true; 3]);
    }

    fn watching_a_short_life() -> Helper {
        let mut supplicant = Command::new("sleep").arg("0.5").spawn().unwrap();
        let pid = supplicant.id() as pid_t;
        thread::spawn(move || supplicant.wait());
        Helper {
            supplicant: Some(pid),
        }
    }

    #[test]
    fn a_call_that_waits_for_ever_ends_with_the_supplicant() {
        // SAFETY: takes no pointers.
        let wait = || unsafe { libc::pause() };
        assert_eq!(watching_a_short_life().run(0, wait), None);
    }

    #[test]
    fn a_call_that_is_busy_outlasts_the_supplicant() {
        let helper = watching_a_short_life();
        let compute = || {
            while !helper.has_lost_supplicant() {}
            let start = Instant::now();
            while start.elapsed() < Duration::from_millis(400) {}
        };
        assert_eq!(helper.run(0, compute), Some(()));
    }
}
