//! Many threads and processes at once.

use std::io::{self, Read, Write};
use std::thread;

use gp_transport::{Digest, Fault, Hash, KeyParts, KeyType, Rules};
use teasel_conformance::{
    Data, MODES, Names, affordable, connect, is_stock, reference, refusal, tee,
};

use crate::child::Child;
use crate::{LONG, check_all, check_digest, check_hmac, check_signature, ec_key, hmac_key, turn};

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
        // So that more want a worker than may have one.
        if !is_stock() {
            check_signature(&ec, &mut data).unwrap();
        }
        wait_for_all();
        check_all(&key, &mut data);
        // Stock firmware has neither the heap nor the speed for all to do these.
        if index < 4 || !is_stock() {
            check_digest(&tee, &data.bytes(2 * LONG)).unwrap();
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
