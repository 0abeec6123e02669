//! Many threads, processes, contexts and keys.

use std::io::{self, Read, Write};
use std::thread;

use gp_transport::{
    Digest, Direction, Fault, Gcm, Hash, KeyParts, KeyType, Ownership, Rules, Secret, Ta, limits,
};
use teasel_conformance::{
    Data, MODES, Names, affordable, calls, connect, is_stock, reference, refusal, rules, tee, uid,
};

use crate::child::{Child, in_child};
use crate::{LONG, check_all, check_digest, check_hmac, check_signature, ec_key, hmac_key, turn};

/// Root has no quota, so it fills another user's.
fn limited_owner() -> u32 {
    if uid() == 0 { 4242 } else { uid() }
}

/// Runs `work` in `count` children. Each calls its second argument to wait for all the others.
fn together(count: u64, work: impl Fn(u64, &dyn Fn())) {
    let [(mut arrivals, arrive), (released, mut release)] = [(); 2].map(|()| io::pipe().unwrap());
    let mut arrive = Some(arrive);
    let children: Vec<_> = (0..count)
        .map(|index| {
            Child::fork(|| {
                // It closes the pipe by arriving or by failing, so the parent never waits in vain.
                let arrive = std::cell::Cell::new(arrive.take());
                work(index, &|| {
                    drop(arrive.take());
                    (&released).read_exact(&mut [0]).unwrap();
                });
            })
        })
        .collect();
    drop(arrive);
    arrivals.read_to_end(&mut Vec::new()).unwrap();
    release.write_all(&vec![0; children.len()]).unwrap();
    children.into_iter().for_each(Child::join);
}

#[test]
fn eight_threads_share_one_connection_and_one_key() {
    let _turn = turn();
    for tee in affordable(MODES).map(connect) {
        let names = Names::new(&tee);
        let (hmac, ec) = (&hmac_key(&names, &Rules::default()), &ec_key(&names));
        thread::scope(|scope| {
            for mut data in (130..138).map(Data::new) {
                scope.spawn(move || {
                    check_signature(ec, &mut data).unwrap();
                    check_digest(ec.tee(), &data.bytes(3 * LONG)).unwrap();
                    (0..20).for_each(|_| check_all(hmac, &mut data));
                });
            }
        });
    }
}

#[test]
fn sixty_four_processes_at_once_all_complete() {
    let (_turn, parent) = (turn(), tee());
    let names = Names::new(&parent);
    let (hmac, ec) = (hmac_key(&names, &Rules::default()), ec_key(&names));
    together(64, |index, wait_for_all| {
        let (tee, mut data) = (connect(MODES[index as usize % 2]), Data::new(1000 + index));
        let key = tee.open_key(&hmac.info().name).unwrap();
        check_all(&key, &mut data);
        wait_for_all();
        check_all(&key, &mut data);
        check_digest(&tee, &data.bytes(2 * LONG)).unwrap();
        if index < 4 || !is_stock() {
            check_signature(&ec, &mut data).unwrap();
        }
    });
    check_hmac(&hmac).unwrap();
}

#[test]
fn processes_lose_no_update_and_only_one_wins_a_name() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let contested = names.key();
    let own = [(); 8].map(|()| (names.key(), names.secret()));
    together(8, |index, wait_for_all| {
        let (key, secret) = &own[index as usize];
        wait_for_all();
        let outcome = tee.import_key(
            &contested,
            KeyParts::Hmac(key.as_bytes()),
            &Rules::default(),
        );
        let won = outcome.is_ok() || refusal(outcome) != Fault::Exists;
        tee.create_key(key, KeyType::Hmac, &Rules::default())
            .unwrap();
        tee.put_secret(secret, &[won.into()], None).unwrap();
    });
    let listed = tee.list_keys().unwrap();
    assert_eq!(
        listed.iter().filter(|info| names.gave(&info.name)).count(),
        9
    );
    let winners: Vec<_> = own
        .iter()
        .filter(|(_, secret)| *tee.get_secret(secret).unwrap() == [1])
        .collect();
    assert_eq!(winners.len(), 1);
    let mac = Digest::hmac(
        &tee,
        Hash::Sha1,
        (&tee.open_key(&contested).unwrap()).into(),
    )
    .finish();
    assert_eq!(
        mac.unwrap(),
        reference::hmac(Hash::Sha1, winners[0].0.as_bytes(), b"")
    );
}

#[test]
fn what_another_process_changes_is_never_stale() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let (key, secret) = (hmac_key(&names, &Rules::default()), names.secret());
    for value in [b"first", b"other"] {
        in_child(|| tee.put_secret(&secret, value, None).unwrap());
        assert_eq!(*tee.get_secret(&secret).unwrap(), value);
    }
    check_hmac(&key).unwrap();
    in_child(|| {
        tee.delete_secret(&secret).unwrap();
        tee.delete_key(&key.info().name).unwrap();
    });
    assert_eq!(refusal(tee.get_secret(&secret)), Fault::NotFound);
    assert_eq!(refusal(check_hmac(&key)), Fault::KeyGone);
}

#[test]
fn ten_thousand_live_contexts_hold_nothing_in_the_tee() {
    let (_turn, tee) = (turn(), tee());
    // What a TLS server holds for a connection: a transcript hash, and a record under way.
    let connection = |number: u128| {
        let key = number.to_be_bytes();
        let mut transcript = Digest::new(&tee, Hash::Sha256);
        transcript.update(&key).unwrap();
        let mut record = Gcm::new(&tee, Secret::raw(&key), Direction::Encrypt, &[1; 12]).unwrap();
        record.update_in_place(&mut [2; 40]).unwrap();
        (key, transcript, record)
    };
    let connections: Vec<_> = (0..10_000).map(connection).collect();
    for ta in [Ta::Digest, Ta::Cipher] {
        assert_eq!(tee.status(ta).unwrap().streams, 0);
    }
    for (key, mut transcript, mut record) in connections {
        assert_eq!(
            transcript.finish().unwrap(),
            reference::digest(Hash::Sha256, &key)
        );
        assert_eq!(
            record.tag().unwrap(),
            reference::gcm(&key, &[1; 12], &[], &[2; 40]).1
        );
    }
}

#[test]
fn an_owner_may_store_1024_keys_and_each_loads_in_one_call() {
    let (_turn, tee) = (turn(), tee());
    let (names, owned) = (
        Names::new(&tee),
        rules(|rules| rules.owner = Some(limited_owner())),
    );
    let mut keys = vec![hmac_key(&names, &owned)];
    let load = |name: &str| calls(&tee, || tee.open_key(name).unwrap());
    assert_eq!(load(&keys[0].info().name), 1);
    keys.resize_with(limits::KEYS_PER_OWNER, || hmac_key(&names, &owned));

    assert_eq!(
        refusal(tee.create_key(&names.key(), KeyType::Hmac, &owned)),
        Fault::Quota
    );
    #[cfg(feature = "board")]
    crate::users::BOB
        .runs(|tee| check_hmac(&hmac_key(&Names::new(tee), &Rules::default())).unwrap());

    let listed = tee.list_keys().unwrap();
    let listed = listed.iter().filter(|info| names.gave(&info.name));
    assert!(listed.eq(keys.iter().map(|key| key.info())));
    for key in &keys {
        assert_eq!(load(&key.info().name), 1);
        check_hmac(key).unwrap();
    }
    let report = tee.check_store(Ta::Keys).unwrap();
    assert!(report.entries as usize >= keys.len() && report.damaged == 0);

    tee.delete_key(&keys[500].info().name).unwrap();
    hmac_key(&names, &owned);
}

#[test]
fn an_owner_may_store_8_mib_of_secrets() {
    let (_turn, tee) = (turn(), tee());
    let (names, value) = (Names::new(&tee), vec![7; limits::SECRET_LEN]);
    let ownership = Some(Ownership {
        owner: limited_owner(),
        group: None,
    });
    let full: Vec<_> = (0..limits::SECRET_BYTES_PER_OWNER / value.len())
        .map(|_| names.secret())
        .collect();
    for name in &full {
        tee.put_secret(name, &value, ownership).unwrap();
    }
    assert_eq!(
        refusal(tee.put_secret(&names.secret(), b"1", ownership)),
        Fault::Quota
    );
    #[cfg(feature = "board")]
    crate::users::BOB.runs(|tee| {
        tee.put_secret(&Names::new(tee).secret(), &value, None)
            .unwrap()
    });

    tee.put_secret(&full[0], &value[1..], None).unwrap();
    tee.put_secret(&names.secret(), b"1", ownership).unwrap();
}

#[test]
fn the_streams_of_one_owners_keys_are_limited_across_sessions() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = hmac_key(&names, &rules(|rules| rules.owner = Some(limited_owner())));
    let start = || {
        let mut stream = Digest::hmac(&tee, Hash::Sha1, (&key).into());
        stream.update(&[1; LONG]).map(|()| stream)
    };
    let mut streams = vec![start().unwrap()];
    while streams.len() < limits::STREAMS {
        streams.push(streams[0].try_clone().unwrap());
    }
    in_child(|| assert_eq!(refusal(start()), Fault::TooManyStreams));
    #[cfg(feature = "board")]
    crate::users::BOB.runs(|tee| {
        let names = Names::new(tee);
        let mut stream = Digest::hmac(
            tee,
            Hash::Sha1,
            (&hmac_key(&names, &Rules::default())).into(),
        );
        stream.update(&[1; LONG]).unwrap();
    });
    check_hmac(&key).unwrap();
    streams.pop();
    start().unwrap();
}

#[cfg(feature = "board")]
#[test]
fn a_killed_client_leaves_nothing_behind() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = hmac_key(&names, &Rules::default());
    let held = || {
        let status = tee.status(Ta::Keys).unwrap();
        let core = teasel_conformance::core_heap_used(&tee).unwrap();
        (status.sessions, status.streams, status.heap_used, core)
    };
    let kill_one = || {
        let (mut ready, mut say_ready) = io::pipe().unwrap();
        let key = &key;
        let child = Child::fork(move || {
            let mut stream = Digest::hmac(key.tee(), Hash::Sha1, key.into());
            stream.update(&[1; LONG]).unwrap();
            say_ready.write_all(&[0]).unwrap();
            loop {
                check_all(key, &mut Data::new(140));
            }
        });
        ready.read_exact(&mut [0]).unwrap();
        assert_eq!(held().1, 1);
        drop(child);
        held()
    };
    let (sessions, ..) = held();
    // The first client fills the TA's caches, which stay.
    let settled = kill_one();
    assert_eq!((settled.0, settled.1), (sessions, 0));
    let last = [(); 8].map(|()| kill_one())[7];
    assert!(
        last.0 == sessions && last.1 == 0 && last.2 <= settled.2,
        "{settled:?}, then {last:?}"
    );
    // The allocator's rounding depends on where blocks fall.
    assert!(last.3 <= settled.3 + 128, "{settled:?}, then {last:?}");
}
