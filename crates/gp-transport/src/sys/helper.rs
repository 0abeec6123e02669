//! Makes a call that needs tee-supplicant in a short-lived process, which shares our memory.
//!
//! Linux breaks off such a call when its caller is killed. tee-supplicant then exits, and OP-TEE may
//! delete files that its store needs. A helper outlives its parent, and finishes the call.
//!
//! When tee-supplicant ends during such a call, the driver waits for ever and admits no successor.
//! Only killing the caller ends that wait, and a helper can be killed.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::{self, MaybeUninit};
use std::time::Duration;
use std::{fs, io, ptr};

use libc::pid_t;

use super::Watched;
use super::watchdog::{Watch, watchdog};

const STACK_LEN: usize = 64 * 1024;
const PTHREAD_CANCEL_DISABLE: c_int = 1;

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, former: *mut c_int) -> c_int;
}

/// Asks for a call to be made by a helper.
#[derive(Clone, Copy)]
pub(crate) struct Helper {
    /// The process that the call relies on, if we can see it.
    supplicant: Option<Watched>,
    /// How long the call may stand still once the parent has gone, perhaps with a lock that it needs.
    pub(super) orphan_stall: Duration,
}

struct Job<'a> {
    /// Taken when the call starts.
    call: Option<&'a mut dyn FnMut()>,
    /// Linux writes this in the parent's memory, so the child sees it only if that is shared.
    /// Valgrind gives the child a copy.
    pid: pid_t,
    watch: &'a Watch,
    watchdog_stack: *mut c_void,
}

impl Helper {
    /// For a call that only asks whether there is a supplicant. It occupies a secure thread while it
    /// waits, and its answer is of no use to anyone but the parent.
    pub const PROBE: Helper = Helper {
        supplicant: None,
        orphan_stall: Duration::from_secs(1),
    };

    pub const fn relying_on(supplicant: Option<Watched>) -> Helper {
        Helper {
            supplicant,
            orphan_stall: Duration::from_secs(5 * 60),
        }
    }

    pub fn has_lost_supplicant(self) -> bool {
        self.supplicant.is_some_and(Watched::has_ended)
    }

    /// The result of `call`, or `None` if it was broken off. Of our descriptors it may use only
    /// `device`. Where no process can be started, this thread makes the call.
    pub(super) fn run<T: Copy>(self, device: c_int, mut call: impl FnMut() -> T) -> Option<T> {
        if self.has_lost_supplicant() {
            return None;
        }
        if children_enter_another_namespace() {
            return Some(call());
        }
        let mut result = None;
        let mut stacks = [(); 2].map(|()| Box::new_uninit_slice(STACK_LEN));
        let [stack, watchdog_stack] = stacks.each_mut().map(|stack| top(stack));
        let mut job = Job {
            call: Some(&mut || result = Some(call())),
            pid: 0,
            watch: &Watch {
                helper: self,
                device,
                parent: std::process::id() as pid_t,
            },
            watchdog_stack,
        };
        // It has no exit signal, so the program neither gets SIGCHLD nor finds it with `wait`.
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PARENT_SETTID;
        let shared = &raw mut job;
        // SAFETY: as in `posix_spawn`, this thread is suspended while the child uses its locals and
        // thread-local storage, and neither a signal handler nor a cancellation can run there.
        // `reap` returns only when both of the child's threads have left their stacks.
        unsafe {
            let mut cancel_state = 0;
            pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut cancel_state);
            let mask = block(&deferred_signals());
            let pid = libc::clone(work, stack, flags, shared.cast(), &raw mut (*shared).pid);
            if pid > 0 {
                reap(pid);
            }
            libc::pthread_sigmask(libc::SIG_SETMASK, &mask, ptr::null_mut());
            pthread_setcancelstate(cancel_state, &mut cancel_state);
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
        // Out of reach of whoever kills the parent by its group or its name.
        libc::setpgid(0, 0);
        libc::prctl(libc::PR_SET_NAME, c"teasel-helper".as_ptr());
        close_range(3, (job.watch.device.max(1) - 1) as c_uint);
        close_range(job.watch.device.max(2) as c_uint + 1, c_uint::MAX);
        let watch = ptr::from_ref(job.watch).cast_mut().cast();
        libc::clone(watchdog, job.watchdog_stack, thread, watch) > 0
    };
    if let Some(call) = job.call.take_if(|_| is_watched) {
        call();
    }
    // SAFETY: it ends both threads, and runs none of the program's exit handlers.
    unsafe { libc::_exit(0) }
}

/// Lets go of the program's sockets and pipes. Before Linux 5.9 they stay open until the call ends.
///
/// # Safety
/// Only a helper may call this.
unsafe fn close_range(first: c_uint, last: c_uint) {
    // SAFETY: the caller's promise. An empty range is refused.
    unsafe { libc::syscall(libc::SYS_close_range, first, last, 0) };
}

/// After `unshare`, the first child is the new namespace's init, and takes it along when it ends.
fn children_enter_another_namespace() -> bool {
    fs::read_link("/proc/thread-self/ns/pid")
        .is_ok_and(|own| fs::read_link("/proc/thread-self/ns/pid_for_children").ok() != Some(own))
}

fn top(stack: &mut [MaybeUninit<u8>]) -> *mut c_void {
    let end = stack.as_mut_ptr_range().end;
    end.map_addr(|address| address & !15).cast()
}

/// Those with a handler, and those that would leave the helper stopped in a group of its own. The
/// rest can still end a program that waits.
fn deferred_signals() -> libc::sigset_t {
    // SAFETY: both structures hold only integers, and no action is changed.
    unsafe {
        let (mut deferred, mut action) = mem::zeroed::<(libc::sigset_t, libc::sigaction)>();
        for signal in 1..=libc::SIGRTMAX() {
            if [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU].contains(&signal)
                || libc::sigaction(signal, ptr::null(), &mut action) == 0
                    && ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction)
            {
                libc::sigaddset(&mut deferred, signal);
            }
        }
        deferred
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
    // SAFETY: no status is asked for.
    while unsafe { libc::waitpid(pid, ptr::null_mut(), libc::__WCLONE) } < 0
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::process;
    use std::time::Instant;

    use super::super::procfs::tests::sleeper;
    use super::*;

    const UNWATCHED: Helper = Helper::relying_on(None);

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

    #[test]
    fn a_call_that_waits_for_ever_ends_with_the_supplicant() {
        // SAFETY: takes no pointers.
        let wait = || unsafe { libc::pause() };
        let (mut supplicant, watched) = sleeper("1");
        assert_eq!(Helper::relying_on(Some(watched)).run(0, wait), None);
        supplicant.wait().unwrap();
    }

    #[test]
    fn a_call_that_is_busy_outlasts_the_supplicant() {
        let (mut supplicant, watched) = sleeper("1");
        let helper = Helper::relying_on(Some(watched));
        let compute = || {
            while !helper.has_lost_supplicant() {}
            let start = Instant::now();
            while start.elapsed() < Duration::from_millis(400) {}
        };
        assert_eq!(helper.run(0, compute), Some(()));
        supplicant.wait().unwrap();
    }
}
