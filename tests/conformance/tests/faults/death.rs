//! A TA that dies.
//!
//! Shipped TAs cannot be made to, so the witness says that they have. Where `TEASEL_CRASHABLE` is set,
//! the TAs were built with their crash command, and really do.

use std::env;

use gp_transport::{
    CopyTransfer, Digest, ErrorKind, Fault, Hash, Param, Rules, Ta, Tee, Transfer, TransferMode,
};
use teasel_conformance::raw::Raw;
use teasel_conformance::{Data, MODES, Names, failure, refusal};

use crate::workers::has_workers;
use crate::{
    LONG, check_cipher, check_digest, check_hmac, check_signature, ec_key, hmac_key, turn, witness,
};

const CRASH_COMMAND: u32 = 0xdead;

/// Kills the keys and vault TAs, as another client might.
fn kill_shared_tas(tee: &Tee) {
    kill(tee, &[Ta::Keys, Ta::Vault]);
}

fn kill(tee: &Tee, tas: &[Ta]) {
    if env::var_os("TEASEL_CRASHABLE").is_none() {
        return witness::kill_tas();
    }
    for &ta in tas {
        let mut session = Raw::open(tee, ta).into_session();
        let crashed = CopyTransfer.invoke(&mut session, CRASH_COMMAND, &mut Param::none());
        assert_eq!(failure(crashed), ErrorKind::TaDied);
    }
}

#[test]
fn keys_and_secrets_work_at_once_after_their_ta_dies() {
    let _turn = turn();
    for mode in MODES {
        let tee = witness::connect(mode);
        let names = Names::new(&tee);
        let (key, secret, mut sealed) = (
            hmac_key(&names, &Rules::default()),
            names.secret(),
            Vec::new(),
        );
        tee.put_secret(&secret, b"value", None).unwrap();
        tee.seal(&b"text"[..], &mut sealed).unwrap();
        for _ in 0..5 {
            check_hmac(&key).unwrap();
            kill_shared_tas(&tee);
            assert_eq!(*tee.get_secret(&secret).unwrap(), b"value");
        }
        check_hmac(&tee.open_key(&key.info().name).unwrap()).unwrap();
        let mut unsealed = Vec::new();
        tee.unseal(&sealed[..], &mut unsealed).unwrap();
        assert_eq!(unsealed, b"text");
    }
}

#[test]
fn a_key_signs_after_any_death_and_can_still_be_deleted_at_once() {
    let (_turn, tee) = (turn(), witness::connect(TransferMode::Shared));
    let (names, mut data) = (Names::new(&tee), Data::new(121));
    for dying in [&[Ta::Keys][..], &[Ta::Leases], &[Ta::Keys, Ta::Leases]] {
        let keys = [(); 3].map(|()| ec_key(&names));
        for key in &keys {
            check_signature(key, &mut data).unwrap();
        }
        kill(&tee, dying);
        // The first is deleted before anything has noticed the death, and the second after.
        for key in &keys[..2] {
            tee.delete_key(&key.info().name).unwrap();
            assert_eq!(refusal(check_signature(key, &mut data)), Fault::KeyGone);
            check_signature(&keys[2], &mut data).unwrap();
            check_signature(&keys[1], &mut data).ok();
        }
        let served = || tee.status(Ta::Keys).unwrap().served;
        let before = served();
        check_signature(&keys[2], &mut data).unwrap();
        assert_eq!(served() == before, has_workers(&tee), "{dying:?}");
    }
}

#[test]
fn a_stream_in_flight_fails_clearly_and_takes_over_no_other() {
    let (_turn, tee) = (turn(), witness::connect(TransferMode::Shared));
    let (names, message) = (Names::new(&tee), Data::new(120).bytes(LONG));
    let key = hmac_key(&names, &Rules::default());
    let started = || {
        let mut stream = Digest::hmac(&tee, Hash::Sha256, (&key).into());
        stream.update(&message).unwrap();
        stream
    };
    let [mut first, mut second] = [started(), started()];
    kill_shared_tas(&tee);
    assert_eq!(failure(first.finish()), ErrorKind::TaDied);
    let fresh = [started(), started()];
    assert_eq!(failure(second.finish()), ErrorKind::StreamLost);
    assert_eq!(failure(first.finish()), ErrorKind::TaDied);
    drop((first, second));
    for mut stream in fresh {
        let right = teasel_conformance::reference::hmac(Hash::Sha256, crate::HMAC_KEY, &message);
        assert_eq!(stream.finish().unwrap(), right);
    }
}

#[test]
fn the_call_that_kills_a_private_instance_fails_and_the_next_reconnects() {
    let _turn = turn();
    for mode in MODES {
        let tee = witness::connect(mode);
        for check in [check_digest, check_cipher] {
            check(&tee, b"text").unwrap();
            witness::kill_tas();
            assert_eq!(failure(check(&tee, b"text")), ErrorKind::TaDied);
            check(&tee, b"text").unwrap();
        }
    }
}
