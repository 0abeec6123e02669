//! A child must not inherit a lock of the settings from a thread that it does not have.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{io, thread};

use teasel_frontend::settings;

const CHILDREN: usize = 50;
const DEADLINE_SECONDS: u32 = 30;

#[test]
fn a_child_can_use_the_settings_that_another_thread_was_changing() {
    let done = AtomicBool::new(false);
    let failure = thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                assert!(use_settings());
            }
        });
        let failure = (0..CHILDREN).find_map(|_| in_child(use_settings).err());
        done.store(true, Relaxed);
        failure
    });
    assert_eq!(failure, None);
}

/// Takes each of the locks. The TEE is selected, but not called.
fn use_settings() -> bool {
    settings::set("CALL_LOG", "/dev/null").is_ok()
        && settings::set("TRANSFER", "copy").is_ok()
        && settings::tee().is_ok()
}

fn in_child(work: fn() -> bool) -> Result<(), String> {
    let mut status = 0;
    // SAFETY: the child ends without returning to the harness, and the status is writable.
    unsafe {
        let pid = libc::fork();
        if pid == 0 {
            libc::alarm(DEADLINE_SECONDS);
            libc::_exit((!work()).into());
        }
        if pid < 0 || libc::waitpid(pid, &mut status, 0) != pid {
            return Err(io::Error::last_os_error().to_string());
        }
    }
    match status {
        0 => Ok(()),
        libc::SIGALRM => Err("a child hung".into()),
        _ => Err(format!("a child ended with status {status:#x}")),
    }
}
