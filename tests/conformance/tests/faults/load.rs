//! Many contexts and streams, and what other processes change.

use gp_transport::{Digest, Direction, Fault, Gcm, Hash, Rules, Secret, Ta, limits};
use teasel_conformance::{Names, reference, refusal, rules, tee, uid};

use crate::child::in_child;
use crate::{LONG, check_hmac, hmac_key, turn};

/// Root has no quota, so it fills another user's.
pub fn limited_owner() -> u32 {
    if uid() == 0 { 4242 } else { uid() }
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
