//! What programs do to their own process: fork, exec, close descriptors and take signals.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::{mem, ptr, thread};

use gp_transport::{Digest, Direction, ErrorKind, Gcm, Hash, Rules, Secret};
use teasel_conformance::{Data, MODES, Names, connect, failure, reference, scratch, tee};

use crate::child::{Child, in_child};
use crate::{
    LONG, check_all, check_digest, check_hmac, check_signature, counter_mode, ec_key, hmac_key,
    in_counter_mode, turn,
};

#[test]
fn short_streams_and_keys_carry_on_in_both_processes() {
    let _turn = turn();
    for tee in MODES.map(connect) {
        let (names, mut data) = (Names::new(&tee), Data::new(100));
        let (key, head) = (ec_key(&names), data.bytes(1000));
        let (mut digest, mut cipher) = (Digest::new(&tee, Hash::Sha256), counter_mode(&tee));
        let mut gcm = Gcm::new(&tee, Secret::raw(&[1; 16]), Direction::Encrypt, &[2; 12]).unwrap();
        digest.update(&head).unwrap();
        cipher.update_in_place(&mut head.clone()).unwrap();
        for piece in head.chunks(600) {
            gcm.update_in_place(&mut piece.to_vec()).unwrap();
        }
        let mut finish = |mut data: Data| {
            let tail = data.bytes(500);
            let (whole, mut output) = ([&head[..], &tail].concat(), tail.clone());
            digest.update(&tail).unwrap();
            assert_eq!(
                digest.finish().unwrap(),
                reference::digest(Hash::Sha256, &whole)
            );
            cipher.update(&tail, &mut output).unwrap();
            assert_eq!(output, in_counter_mode(&whole)[1000..]);
            gcm.update(&tail, &mut output).unwrap();
            assert_eq!(
                gcm.tag().unwrap(),
                reference::gcm(&[1; 16], &[2; 12], &[], &whole).1
            );
            check_signature(&key, &mut data).unwrap();
        };
        let child = Child::fork(|| finish(Data::new(101)));
        finish(data);
        child.join();
    }
}

#[test]
fn a_long_stream_fails_clearly_in_the_child_and_stays_with_the_parent() {
    let _turn = turn();
    for tee in MODES.map(connect) {
        let message = Data::new(102).bytes(LONG);
        let mut digest = Digest::new(&tee, Hash::Sha256);
        let mut gcm = Gcm::new(&tee, Secret::raw(&[1; 16]), Direction::Encrypt, &[2; 12]).unwrap();
        digest.update(&message).unwrap();
        gcm.update_in_place(&mut message.clone()).unwrap();
        in_child(|| {
            assert_eq!(failure(digest.finish()), ErrorKind::StreamLost);
            assert_eq!(failure(gcm.tag()), ErrorKind::StreamLost);
            check_digest(&tee, &message).unwrap();
            tee.close();
        });
        assert_eq!(
            digest.finish().unwrap(),
            reference::digest(Hash::Sha256, &message)
        );
        assert_eq!(
            gcm.tag().unwrap(),
            reference::gcm(&[1; 16], &[2; 12], &[], &message).1
        );
    }
}

#[test]
fn each_process_sees_its_own_copy_of_a_zero_copy_buffer() {
    let (_turn, tee) = (turn(), tee());
    let mut buffer = tee.allocate(20_000).unwrap();
    let mut check_with = |byte| {
        buffer.fill(byte);
        check_digest(&tee, &buffer).unwrap();
    };
    check_with(1);
    let child = Child::fork(|| check_with(2));
    check_with(3);
    child.join();
    check_with(4);
}

#[test]
fn parent_and_child_draw_different_random_bytes() {
    let (_turn, tee) = (turn(), tee());
    let draw = || {
        let mut bytes = [0; 16];
        tee.random(&mut bytes).unwrap();
        bytes
    };
    draw();
    let path = scratch().join("drawn");
    in_child(|| fs::write(&path, draw()).unwrap());
    assert_ne!(fs::read(path).unwrap(), draw());
}

#[test]
fn forking_while_other_threads_are_in_calls_hangs_nobody() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let (key, done) = (hmac_key(&names, &Rules::default()), AtomicBool::new(false));
    // The threads stay out of OpenSSL, whose locks a child could inherit.
    let right = reference::digest(Hash::Sha1, &[0; 3000]);
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !done.load(Relaxed) {
                    assert_eq!(tee.digest(Hash::Sha1, &[0; 3000]).unwrap(), right);
                    tee.open_key(&key.info().name).unwrap();
                }
            });
        }
        let children = [(); 8].map(|()| Child::fork(|| check_all(&key, &mut Data::new(103))));
        done.store(true, Relaxed);
        children.into_iter().for_each(Child::join);
    });
}

/// The board has a fuller case, with a device that the worker may not open.
#[cfg(not(feature = "board"))]
#[test]
fn a_worker_that_loses_access_to_the_store_keeps_its_key() {
    use std::os::unix::fs::PermissionsExt;

    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = hmac_key(&names, &Rules::default());
    let set_mode = |mode| fs::set_permissions(scratch(), fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0);
    let worker = Child::fork(|| {
        if teasel_conformance::uid() == 0 {
            crate::child::become_user(65534, &[]);
        }
        assert!(fs::read_dir(scratch()).is_err());
        check_all(&key, &mut Data::new(107));
    });
    let outcome = std::panic::catch_unwind(|| worker.join());
    set_mode(0o700);
    assert!(outcome.is_ok());
}

#[test]
fn closing_every_descriptor_harms_neither_us_nor_the_files_opened_next() {
    let _turn = turn();
    for tee in MODES.map(connect) {
        let (names, mut data) = (Names::new(&tee), Data::new(104));
        let key = hmac_key(&names, &Rules::default());
        in_child(|| {
            check_all(&key, &mut data);
            let buffer = tee.allocate(5000).unwrap();
            for fd in 3..256 {
                // SAFETY: this child never goes back to the code that owns them.
                unsafe { libc::close(fd) };
            }
            let paths: Vec<_> = (0..16)
                .map(|n| scratch().join(format!("opened{n}")))
                .collect();
            let files: Vec<_> = paths
                .iter()
                .map(|path| File::create(path).unwrap())
                .collect();
            check_all(&key, &mut data);
            check_digest(&tee, &buffer).unwrap();
            drop(buffer);
            tee.close();
            for (mut file, path) in files.into_iter().zip(paths) {
                file.write_all(b"mine").unwrap();
                assert_eq!(fs::read(path).unwrap(), b"mine");
            }
        });
    }
}

/// The device stays open, so the connection carries on while its shared memory is gone.
#[cfg(feature = "board")]
#[test]
fn files_that_take_the_numbers_of_shared_memory_stay_open() {
    use std::os::fd::{AsRawFd, FromRawFd};

    let (_turn, tee) = (turn(), connect(gp_transport::TransferMode::Shared));
    in_child(|| {
        let [mut kept, dropped] = [(); 2].map(|()| tee.allocate(5000).unwrap());
        check_digest(&tee, &kept).unwrap();
        let is_shared_memory = |fd: &i32| {
            fs::read_link(format!("/proc/self/fd/{fd}"))
                .is_ok_and(|file| file.as_os_str() == "anon_inode:tee_shm")
        };
        let numbers: Vec<_> = (3..256).filter(is_shared_memory).collect();
        assert_eq!(numbers.len(), 3, "the two buffers and the staging block");
        let path = scratch().join("replacement");
        let file = File::create(&path).unwrap();
        // SAFETY: each number is open afterwards, and this child is its only user.
        let replace = |fd| unsafe { File::from_raw_fd(libc::dup2(file.as_raw_fd(), fd)) };
        let files: Vec<_> = numbers.into_iter().map(replace).collect();

        drop(dropped);
        kept.fill(1);
        check_digest(&tee, &kept).unwrap();
        assert_eq!(tee.counters().zero_copy_calls, 2);
        drop(kept);
        tee.close();
        for mut file in files {
            file.write_all(b"x").unwrap();
        }
        assert_eq!(fs::read(path).unwrap(), b"xxx");
    });
}

#[test]
fn no_descriptor_crosses_exec() {
    let _turn = turn();
    let inherited = || {
        let listing = Command::new("ls").arg("/proc/self/fd").output().unwrap();
        assert!(listing.status.success());
        String::from_utf8(listing.stdout).unwrap()
    };
    let before = inherited();
    for tee in MODES.map(connect) {
        let names = Names::new(&tee);
        check_all(&hmac_key(&names, &Rules::default()), &mut Data::new(105));
        let buffer = tee.allocate(5000).unwrap();
        check_digest(&tee, &buffer).unwrap();
        assert_eq!(inherited(), before);
    }
}

#[test]
fn signals_break_no_call() {
    static SIGNALS: AtomicU32 = AtomicU32::new(0);
    extern "C" fn count(_signal: i32) {
        SIGNALS.fetch_add(1, Relaxed);
    }
    let _turn = turn();
    in_child(|| {
        let period = libc::timeval {
            tv_sec: 0,
            tv_usec: 2000,
        };
        let timer = libc::itimerval {
            it_interval: period,
            it_value: period,
        };
        // SAFETY: the structures are valid, and the handler only counts. It lacks SA_RESTART.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = count as *const () as usize;
            assert_eq!(libc::sigaction(libc::SIGALRM, &action, ptr::null_mut()), 0);
            assert_eq!(
                libc::syscall(
                    libc::SYS_setitimer,
                    libc::ITIMER_REAL,
                    &timer,
                    ptr::null::<u8>()
                ),
                0
            );
        }
        let mut data = Data::new(106);
        while SIGNALS.load(Relaxed) < 100 {
            for tee in MODES.map(connect) {
                let names = Names::new(&tee);
                check_digest(&tee, &data.bytes(300_000)).unwrap();
                check_hmac(&hmac_key(&names, &Rules::default())).unwrap();
                let name = names.secret();
                tee.put_secret(&name, b"value", None).unwrap();
                assert_eq!(*tee.get_secret(&name).unwrap(), b"value");
            }
        }
    });
}
