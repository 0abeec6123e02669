//! Stored keys in the hands of workers, which use them beside the keys TA.

use std::io::{self, Read, Write};
use std::thread;

use gp_transport::descriptor::command::{self as c, NewKey};
use gp_transport::descriptor::wire::Packed;
use gp_transport::descriptor::{KeyRef, Name, Token, UseBits};
use gp_transport::{
    Curve, Fault, Hash, KeyParts, KeyType, Login, Origin, Ownership, Rules, Scheme, StoredKey, Ta,
    Tee, Uses, limits,
};
use teasel_conformance::raw::Raw;
use teasel_conformance::{
    Data, Names, ON_BOARD, Pair, is_old, is_stock, only, reference, refusal, rules, tee, uid,
};
use teasel_requests::{Call, Flow, Slot};

use crate::child::{Child, in_child, wait_until};
use crate::{check_signature, ec_key, hmac_key, turn};

const P256: KeyType = KeyType::Ec(Curve::P256);

/// Whether the firmware should have workers, which the keys TA must then say too.
pub fn has_workers(tee: &Tee) -> bool {
    let expected = !is_stock() && !is_old();
    assert_eq!(tee.status(Ta::Keys).unwrap().workers, expected);
    expected
}

fn served(tee: &Tee) -> u64 {
    tee.status(Ta::Keys).unwrap().served
}

fn token(key: &StoredKey) -> Token {
    Raw::open(key.tee(), Ta::Keys).token(&key.info().name)
}

fn signing(token: Token) -> c::Sign<'static> {
    c::Sign {
        key: KeyRef::Stored(token),
        scheme: Scheme::Ecdsa,
        digest: &[1; 32],
    }
}

#[test]
fn a_key_in_use_needs_the_keys_ta_only_where_there_are_no_workers() {
    let (_turn, tee, mut data) = (turn(), tee(), Data::new(180));
    let names = Names::new(&tee);
    let (key, other) = (ec_key(&names), hmac_key(&names, &Rules::default()));
    check_signature(&key, &mut data).unwrap();
    // Neither of these ends its lease.
    tee.delete_key(&other.info().name).unwrap();
    tee.check_store(Ta::Keys).unwrap();
    let before = served(&tee);
    check_signature(&key, &mut data).unwrap();
    let by_workers = if has_workers(&tee) { 2 } else { 0 };
    assert_eq!(tee.counters().calls_to(Ta::Worker), by_workers);
    assert_eq!(served(&tee) - before, u64::from(by_workers == 0));
}

#[test]
fn a_deleted_key_stops_at_once_in_a_process_that_is_using_it() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let (key, kept) = (ec_key(&names), ec_key(&names));
    let [(mut has_signed, mut signed), (mut is_deleted, mut deleted)] =
        [(); 2].map(|()| io::pipe().unwrap());
    let signer = Child::fork(|| {
        let mut data = Data::new(181);
        check_signature(&key, &mut data).unwrap();
        check_signature(&kept, &mut data).unwrap();
        signed.write_all(&[0]).unwrap();
        is_deleted.read_exact(&mut [0]).unwrap();
        for _ in 0..2 {
            assert_eq!(refusal(check_signature(&key, &mut data)), Fault::KeyGone);
        }
        check_signature(&kept, &mut data).unwrap();
    });
    drop(signed);
    has_signed.read_exact(&mut [0]).unwrap();
    tee.delete_key(&key.info().name).unwrap();
    // Its successor is in use too, and must not stand in for it.
    let successor = tee.create_key(&key.info().name, P256, &Rules::default());
    check_signature(&successor.unwrap(), &mut Data::new(182)).unwrap();
    deleted.write_all(&[0]).unwrap();
    signer.join();
}

#[test]
fn a_worker_that_holds_a_key_still_checks_the_token_and_the_uses() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = names.create(P256, &only(Uses::SIGN));
    let (token, hmac) = (token(&key), token(&hmac_key(&names, &Rules::default())));
    let mut worker = Raw::claiming(&tee, Ta::Worker, Login::Public, 0).unwrap();
    if !has_workers(&tee) {
        return assert_eq!(worker.ask(&signing(token)).err(), Some(Fault::Unsupported));
    }
    let peer = Pair::ec(Curve::P256).public();
    let deriving = c::Derive {
        key: KeyRef::Stored(token),
        peer: peer.parts(),
    };
    let mut forged = token;
    forged.proof[31] ^= 1;
    for _ in 0..2 {
        assert_eq!(worker.ask(&deriving).err(), Some(Fault::UseDenied));
        assert_eq!(worker.ask(&signing(forged)).err(), Some(Fault::Denied));
        assert_eq!(worker.ask(&signing(hmac)).err(), Some(Fault::WrongKeyType));
        assert!(worker.ask(&signing(token)).is_ok());
    }
}

#[test]
fn what_tas_ask_of_each_other_is_refused_to_linux() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let (token, name, uid) = (token(&ec_key(&names)), names.key(), uid());
    let (key_type, key) = (KeyType::Hmac, KeyParts::Hmac(b"known to Linux"));
    let new = NewKey {
        name: Name::new(&name).unwrap(),
        ownership: Ownership {
            owner: uid,
            group: None,
        },
        uses: UseBits::new(Uses::SIGN, key_type),
        destinations: Packed::default(),
    };
    let tags = Default::default();
    let request = c::CreateKey {
        new,
        key_type,
        tags,
    };
    let mut in_values = Call::new(&c::StartLease(token.id));
    in_values.slots[1..3].fill(Slot::Value(Flow::In, [0; 2]));
    // An empty reference is none at all to some client libraries.
    let roomy = |mut call: Call| {
        if let Slot::Memory(_, message) = &mut call.slots[1] {
            message.resize(limits::MESSAGE_LEN, 0);
        }
        call
    };
    for (login, id) in [(Login::Public, 0), (Login::User, uid)] {
        for (ta, call) in [
            (Ta::Keys, Call::new(&c::LeaseKey(token))),
            (Ta::Keys, Call::new(&c::AdmitKey { uid, request })),
            (
                Ta::Keys,
                Call::new(&c::StoreKey {
                    uid,
                    new,
                    key,
                    tags,
                }),
            ),
            (Ta::Leases, Call::new(&c::StartLease(token.id))),
            (Ta::Leases, Call::new(&c::EndLease(token.id))),
            (Ta::Leases, Call::new(&c::CheckLease(token.id))),
            (Ta::Leases, in_values.clone()),
        ] {
            let mut raw = Raw::claiming(&tee, ta, login, id).unwrap();
            assert_eq!(raw.send(roomy(call)).err(), Some(Fault::Denied), "{ta:?}");
        }
        // Nor does a worker pass the request on.
        let mut worker = Raw::claiming(&tee, Ta::Worker, login, id).unwrap();
        let refused = worker.ask(&c::LeaseKey(token)).err();
        assert_eq!(refused, Some(Fault::Unsupported));
    }
    let mut public = Raw::claiming(&tee, Ta::Worker, Login::Public, 0).unwrap();
    assert_eq!(public.ask(&request).err(), Some(Fault::Denied));
    assert_eq!(refusal(tee.open_key(&name)), Fault::NotFound);
}

#[test]
fn linux_cannot_fill_the_leases_ta_with_sessions() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let open = |_| Raw::claiming(&tee, Ta::Leases, Login::Public, 0).ok();
    let held: Vec<_> = (0..40).map_while(open).collect();
    assert!((24..=32).contains(&held.len()), "{}", held.len());
    let (key, mut data) = (ec_key(&names), Data::new(185));
    check_signature(&key, &mut data).unwrap();
    let before = served(&tee);
    check_signature(&key, &mut data).unwrap();
    assert_eq!(served(&tee) - before, u64::from(!has_workers(&tee)));
}

#[test]
fn a_process_may_use_more_keys_than_its_worker_holds() {
    let (_turn, tee, mut data) = (turn(), tee(), Data::new(183));
    let names = Names::new(&tee);
    let count = if is_stock() { 2 } else { 18 };
    let keys: Vec<_> = (0..count).map(|_| ec_key(&names)).collect();
    for key in keys.iter().chain(&keys) {
        check_signature(key, &mut data).unwrap();
    }
}

#[test]
fn a_generated_rsa_key_has_its_rules_and_its_name_is_checked_first() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let (key_type, grouped) = (KeyType::Rsa(1024), rules(|rules| rules.group = Some(4242)));
    let key = names.create(key_type, &grouped);
    assert_eq!(
        tee.counters().calls_to(Ta::Worker),
        has_workers(&tee).into()
    );
    let (info, group) = (key.info(), Some(4242));
    let ownership = Ownership {
        owner: uid(),
        group,
    };
    assert_eq!(
        (info.origin, info.ownership),
        (Origin::Generated, ownership)
    );
    in_child(|| {
        let (opened, scheme) = (tee.open_key(&info.name), Scheme::RsaPkcs1(Hash::Sha256));
        let signature = opened.unwrap().sign(scheme, &[1; 32]).unwrap();
        let public = key.public_key().unwrap();
        assert!(reference::verify(public, scheme, &[1; 32], &signature));
    });
    let again = tee.create_key(&info.name, key_type, &grouped);
    assert_eq!(refusal(again), Fault::Exists);
}

/// The keys TA counts a generation's admission at once, and stores its key only at the end.
#[test]
fn a_key_opens_and_signs_while_another_is_being_generated() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = ec_key(&names);
    let key_type = KeyType::Rsa(if ON_BOARD { 2048 } else { 3072 });
    let overlaps = |_| {
        let (name, before) = (names.key(), served(&tee));
        thread::scope(|scope| {
            scope.spawn(|| tee.create_key(&name, key_type, &Rules::default()).unwrap());
            wait_until("the generation begins", || served(&tee) > before);
            let opened = tee.open_key(&key.info().name).unwrap();
            check_signature(&opened, &mut Data::new(184)).unwrap();
            !tee.list_keys().unwrap().iter().any(|key| key.name == name)
        })
    };
    // The first candidates for the primes can be the right ones.
    assert!(!has_workers(&tee) || (0..5).any(overlaps));
}
