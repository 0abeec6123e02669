//! Processes that are killed, above all while tee-supplicant is serving a call.

use std::io::{self, Read, Write};
use std::time::Duration;
use std::{env, fs, thread};

use gp_transport::{Digest, ErrorKind, Fault, Hash, KeyParts, Result, Rules, StoredKey, Ta, Tee};
use teasel_conformance::{Data, MODES, Names, connect, core_heap_used, refusal, scratch, tee};

use crate::child::Child;
use crate::supplicant::{Stopped, supplicant};
use crate::{HMAC_KEY, LONG, check_all, check_digest, check_hmac, hmac_key, turn};

/// The allocator's rounding depends on where blocks fall.
const ROUNDING: u32 = 128;

/// What the TEE holds for clients.
#[derive(Debug)]
struct Held {
    sessions: [u32; 2],
    streams: u32,
    core_heap: Option<u32>,
}

impl Held {
    fn now(tee: &Tee) -> Held {
        let [keys, vault] = [Ta::Keys, Ta::Vault].map(|ta| tee.status(ta).unwrap());
        Held {
            sessions: [keys.sessions, vault.sessions],
            streams: keys.streams,
            core_heap: core_heap_used(tee),
        }
    }

    #[track_caller]
    fn assert_no_more(&self, tee: &Tee) {
        let now = Held::now(tee);
        let allowed = self.core_heap.map(|used| used + ROUNDING);
        assert!(
            now.sessions == self.sessions && now.streams == 0 && now.core_heap <= allowed,
            "{self:?}, then {now:?}"
        );
        // Only production firmware and Debian's 64-bit one lack the statistics.
        let is_production = std::env::var("TEASEL_FIRMWARE").is_ok_and(|it| it == "production");
        assert!(now.core_heap.is_some() || is_production || cfg!(target_arch = "aarch64"));
    }
}

fn kills() -> usize {
    env::var("TEASEL_KILLS").map_or(4, |count| count.parse().unwrap())
}

#[derive(Clone, Copy, PartialEq)]
enum Victim {
    /// With every process that it has started, as when a container stops.
    Client,
    Supplicant,
}

/// Has a child do `step` for 1, 2, 3 and so on, and kills the victim at a seeded moment when the
/// child is being served. Returns the last step that the child acknowledged.
fn kill_while_served(victim: Victim, data: &mut Data, step: impl Fn(u8) -> Result<()>) -> u8 {
    let (mut acknowledged, mut acknowledge) = io::pipe().unwrap();
    let server = supplicant();
    let stop = &scratch().join("stop");
    let child = Child::fork(move || {
        for number in (1..u8::MAX).take_while(|_| !stop.exists()) {
            if let Err(error) = step(number) {
                return assert_eq!(error.kind(), ErrorKind::NoSupplicant, "{error}");
            }
            acknowledge.write_all(&[number]).unwrap();
        }
    });
    thread::sleep(Duration::from_millis(2 * u64::from(data.bytes(1)[0])));
    child.wait_until_served();
    match victim {
        Victim::Client => {
            // The whole tree is this one process, so nothing is left to finish the call.
            assert_eq!(child.children(), 0);
            drop(child);
            assert_eq!(supplicant(), server, "the supplicant exited");
        }
        Victim::Supplicant => {
            drop(Stopped::by(libc::SIGKILL));
            fs::write(stop, "").unwrap();
            child.join();
            fs::remove_file(stop).unwrap();
        }
    }
    let mut numbers = Vec::new();
    acknowledged.read_to_end(&mut numbers).unwrap();
    numbers.pop().unwrap_or(0)
}

fn check_stores(key: &StoredKey) {
    for ta in [Ta::Keys, Ta::Vault] {
        assert_eq!(key.tee().check_store(ta).unwrap().damaged, 0);
    }
    check_hmac(&key.tee().open_key(&key.info().name).unwrap()).unwrap();
}

#[test]
fn a_client_with_a_stream_open_leaves_nothing_behind() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = &hmac_key(&names, &Rules::default());
    let kill_one = || {
        let (mut ready, mut say_ready) = io::pipe().unwrap();
        let child = Child::fork(move || {
            check_all(key, &mut Data::new(140));
            let mut stream = Digest::hmac(key.tee(), Hash::Sha1, key.into());
            stream.update(&[1; LONG]).unwrap();
            say_ready.write_all(&[0]).unwrap();
            loop {
                check_all(key, &mut Data::new(140));
            }
        });
        ready.read_exact(&mut [0]).unwrap();
        assert_eq!(Held::now(&tee).streams, 1);
        drop(child);
        tee.status(Ta::Keys).unwrap().heap_used
    };
    let sessions = Held::now(&tee).sessions;
    // The first client fills the TA's caches, which stay.
    let heap_used = kill_one();
    let settled = Held::now(&tee);
    assert_eq!(settled.sessions, sessions);
    assert!([(); 4].map(|()| kill_one())[3] <= heap_used);
    settled.assert_no_more(&tee);
}

fn kill_during_loads(victim: Victim) {
    let (_turn, tee, mut data) = (turn(), tee(), Data::new(141));
    let names = Names::new(&tee);
    let key = hmac_key(&names, &Rules::default());
    // Each connection has a digest TA of its own.
    let load = |_| check_digest(&connect(MODES[0]), b"text");
    load(0).unwrap();
    check_stores(&key);
    let settled = Held::now(&tee);
    for _ in 0..kills() {
        kill_while_served(victim, &mut data, load);
        load(0).unwrap();
    }
    check_stores(&key);
    settled.assert_no_more(&tee);
}

/// Each change must be whole or absent, and other keys must stay.
fn kill_during_changes(victim: Victim) {
    let (_turn, tee, mut data) = (turn(), tee(), Data::new(142));
    let names = Names::new(&tee);
    let bystander = hmac_key(&names, &Rules::default());
    let (key, secret) = (names.key(), names.secret());
    let put = |number| tee.put_secret(&secret, &[number; 5000], None);
    put(0).unwrap();
    check_stores(&bystander);
    let settled = Held::now(&tee);
    for round in 0..kills() {
        if round % 2 == 0 {
            put(0).unwrap();
            let last = kill_while_served(victim, &mut data, put);
            let value = tee.get_secret(&secret).unwrap();
            assert!(*value == [last; 5000] || *value == [last + 1; 5000]);
        } else {
            kill_while_served(victim, &mut data, |_| {
                tee.import_key(&key, KeyParts::Hmac(HMAC_KEY), &Rules::default())?;
                tee.delete_key(&key)
            });
            match tee.open_key(&key) {
                Ok(whole) => check_hmac(&whole).and(tee.delete_key(&key)).unwrap(),
                absent => assert_eq!(refusal(absent), Fault::NotFound),
            }
        }
        check_stores(&bystander);
    }
    settled.assert_no_more(&tee);
}

#[test]
fn a_client_whose_ta_is_loading() {
    kill_during_loads(Victim::Client);
}

#[test]
fn a_client_that_is_changing_the_store() {
    kill_during_changes(Victim::Client);
}

#[test]
fn the_supplicant_while_a_ta_is_loading() {
    kill_during_loads(Victim::Supplicant);
}

#[test]
fn the_supplicant_while_the_store_is_changing() {
    kill_during_changes(Victim::Supplicant);
}
