//! tee-supplicant going away and coming back.

use std::fs;
use std::process::Command;

use gp_transport::{ErrorKind, Rules};
use teasel_conformance::{Data, Names, failure, tee};

use crate::child::{in_child, processes_named, wait_until};
use crate::{check_all, check_digest, check_hmac, hmac_key, turn};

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
        let started = Command::new("board-supplicant").status();
        assert!(started.unwrap().success());
        supplicant();
    }
}

/// Its process, once there is one.
pub fn supplicant() -> i32 {
    let mut found = None;
    wait_until("the supplicant runs", || {
        found = processes_named("tee-supplicant").pop();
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
    for ta in [gp_transport::Ta::Keys, gp_transport::Ta::Vault] {
        let report = tee.check_store(ta).unwrap();
        assert!(report.entries >= 3 && report.damaged == 0, "{report:?}");
    }
}

#[test]
fn while_it_is_absent_calls_fail_and_name_it_rather_than_hang() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = hmac_key(&names, &Rules::default());
    let stopped = Stopped::by(libc::SIGKILL);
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
