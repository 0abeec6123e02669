//! tee-supplicant going away, pausing and coming back, and how clients find it.

use std::fs::{self, File};
use std::io::Read;
use std::os::fd::FromRawFd;
use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::thread;

use gp_transport::{ErrorKind, KeyType, Rules, Supplicant, Ta};
use teasel_conformance::{Data, Names, failure, tee};

use crate::child::{Child, become_user, in_child, processes, wait_until};
use crate::workers::has_workers;
use crate::{check_all, check_digest, check_hmac, check_signature, ec_key, hmac_key, turn};

/// Runs a script at once, and another when dropped.
struct Until(String);

fn run_until_dropped(script: &str, undo: &str) -> Until {
    run(script);
    Until(undo.into())
}

impl Drop for Until {
    fn drop(&mut self) {
        run(&self.0);
    }
}

fn run(script: &str) {
    let status = Command::new("sh").args(["-ec", script]).status();
    assert!(status.unwrap().success(), "{script}");
}

/// The supplicant is absent while this lives.
pub struct Stopped;

impl Stopped {
    pub fn by(signal: i32) -> Stopped {
        let pid = supplicant();
        // SAFETY: it takes no pointers.
        assert_eq!(unsafe { libc::kill(pid, signal) }, 0);
        wait_until("the supplicant is gone", || {
            !fs::exists(format!("/proc/{pid}")).unwrap()
        });
        Stopped
    }
}

impl Drop for Stopped {
    fn drop(&mut self) {
        run("board-supplicant");
        let is_ready = || tee().supplicant().is_ok_and(|it| it == Supplicant::Teasel);
        wait_until("the supplicant is ready", is_ready);
    }
}

/// Its process, once there is one.
pub fn supplicant() -> i32 {
    let mut found = None;
    wait_until("the supplicant runs", || {
        found = processes(|stat| stat.contains(" (tee-supplicant) ")).pop();
        found.is_some()
    });
    found.unwrap()
}

#[test]
fn after_a_restart_the_next_operation_works_and_nothing_is_lost() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let mut stored = Vec::new();
    for signal in [libc::SIGTERM, libc::SIGKILL, libc::SIGKILL] {
        let (key, secret) = (hmac_key(&names, &Rules::default()), names.secret());
        tee.put_secret(&secret, secret.as_bytes(), None).unwrap();
        stored.push((key, secret));
        drop(Stopped::by(signal));
        for (key, secret) in &stored {
            check_all(key, &mut Data::new(160));
            assert_eq!(*tee.get_secret(secret).unwrap(), secret.as_bytes());
        }
    }
    for ta in [Ta::Keys, Ta::Vault] {
        let report = tee.check_store(ta).unwrap();
        assert!(report.entries >= 3 && report.damaged == 0, "{report:?}");
    }
}

#[test]
fn while_it_is_absent_calls_fail_and_name_it_rather_than_hang() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = hmac_key(&names, &Rules::default());
    check_hmac(&key).unwrap();
    let (signers, mut data) = ([(); 2].map(|()| ec_key(&names)), Data::new(162));
    check_signature(&signers[0], &mut data).unwrap();
    let stopped = Stopped::by(libc::SIGKILL);
    check_hmac(&key).expect("a cached key needs no supplicant");
    for key in &signers {
        check_signature(key, &mut data).expect("nor does a worker that is running");
    }
    // Threads that meet must share that worker, as no second one can be loaded.
    let (signer, rounds) = (&signers[0], if has_workers(&tee) { 20 } else { 1 });
    thread::scope(|scope| {
        for mut data in (164..168).map(Data::new) {
            scope.spawn(move || {
                (0..rounds).for_each(|_| check_signature(signer, &mut data).unwrap())
            });
        }
    });
    in_child(|| {
        let error = check_digest(&tee, b"text").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoSupplicant);
        assert!(error.to_string().contains("tee-supplicant"), "{error}");
    });
    assert_eq!(
        failure(tee.delete_key(&key.info().name)),
        ErrorKind::NoSupplicant
    );
    drop(stopped);
    check_hmac(&tee.open_key(&key.info().name).unwrap()).unwrap();
}

/// This is what `wire::CACHE_ONLY` is for. Without it the call would wait inside the keys TA.
#[test]
fn while_it_is_absent_a_key_that_must_be_read_fails_rather_than_hangs() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = hmac_key(&names, &Rules::default());
    check_hmac(&key).unwrap();
    // It empties the TA's cache.
    tee.check_store(Ta::Keys).unwrap();
    let stopped = Stopped::by(libc::SIGTERM);
    assert_eq!(failure(check_hmac(&key)), ErrorKind::NoSupplicant);
    drop(stopped);
    check_hmac(&key).unwrap();
}

#[test]
fn while_it_is_paused_calls_wait_even_where_its_process_is_hidden() {
    let (_turn, root) = (turn(), tee());
    let names = Names::new(&root);
    let (name, pid) = (names.secret(), supplicant());
    let _hidden = run_until_dropped(
        "busybox mount -o remount,hidepid=2 /proc",
        "busybox mount -o remount,hidepid=0 /proc",
    );
    let paused = run_until_dropped(&format!("kill -STOP {pid}"), &format!("kill -CONT {pid}"));
    let writer = Child::fork(|| {
        become_user(2001, &[fs::metadata("/dev/tee0").unwrap().gid()]);
        assert!(!fs::exists(format!("/proc/{pid}")).unwrap());
        assert_eq!(tee().supplicant().unwrap(), Supplicant::Teasel);
        tee().put_secret(&name, b"value", None).unwrap();
    });
    writer.wait_until_served();
    drop(paused);
    writer.join();
    assert_eq!(*root.get_secret(&name).unwrap(), b"value");
}

/// The keys TA is stuck in the middle of a change for as long as the supplicant is paused.
#[test]
fn while_it_is_paused_a_change_holds_up_no_worker() {
    let (_turn, tee, mut data) = (turn(), tee(), Data::new(163));
    let names = Names::new(&tee);
    let (key, name, pid) = (ec_key(&names), names.key(), supplicant());
    check_signature(&key, &mut data).unwrap();
    let has_workers = has_workers(&tee);
    let paused = run_until_dropped(&format!("kill -STOP {pid}"), &format!("kill -CONT {pid}"));
    let writer = Child::fork(|| {
        tee.create_key(&name, KeyType::Hmac, &Rules::default())
            .unwrap();
    });
    writer.wait_until_served();
    if has_workers {
        check_signature(&key, &mut data).unwrap();
    }
    drop(paused);
    writer.join();
}

#[test]
fn a_new_client_finds_it_without_listing_processes() {
    let _turn = turn();
    // SAFETY: the path is a C string, and the new descriptor is ours alone.
    let mut opens = unsafe {
        let fd = libc::inotify_init1(libc::IN_NONBLOCK);
        assert!(libc::inotify_add_watch(fd, c"/proc".as_ptr(), libc::IN_OPEN) >= 0);
        File::from_raw_fd(fd)
    };
    let mut was_opened = || opens.read(&mut [0; 1024]).is_ok();
    let tee = tee();
    let names = Names::new(&tee);
    check_all(&hmac_key(&names, &Rules::default()), &mut Data::new(161));
    assert!(!was_opened());
    supplicant();
    assert!(was_opened(), "the watch sees nothing");
}
