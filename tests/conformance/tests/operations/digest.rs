use gp_transport::{Digest, Fault, Hash, KeyParts, Rules, Secret, Ta, limits};
use hex_literal::hex;
use teasel_conformance::{Data, MODES, Names, calls, connect, reference, refusal, tee};

use crate::{BOUNDARIES, LONG};

fn in_pieces(digest: &mut Digest, message: &[u8], data: &mut Data) -> Vec<u8> {
    for piece in data.pieces(message.len(), 1) {
        digest.update(&message[piece]).unwrap();
    }
    digest.finish().unwrap().to_vec()
}

#[test]
fn known_answers_of_fips_180_and_rfc_4231() {
    let tee = tee();
    let abc = [
        "a9993e364706816aba3e25717850c26c9cd0d89d",
        "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7",
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        "cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed\
         8086072ba1e7cc2358baeca134c825a7",
        "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a\
         2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
    ];
    for (&hash, answer) in Hash::ALL.iter().zip(abc) {
        assert_eq!(format!("{:x}", tee.digest(hash, b"abc").unwrap()), answer);
    }
    assert_eq!(
        tee.digest(Hash::Sha256, &vec![b'a'; 1_000_000]).unwrap(),
        hex!("cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0")
    );
    let mut hmac = Digest::hmac(&tee, Hash::Sha256, Secret::raw(b"Jefe"));
    hmac.update(b"what do ya want for nothing?").unwrap();
    assert_eq!(
        hmac.finish().unwrap(),
        hex!("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843")
    );
}

#[test]
fn any_length_in_any_pieces_equals_openssl() {
    let mut data = Data::new(1);
    for tee in MODES.map(connect) {
        for &hash in Hash::ALL {
            let mut digest = Digest::new(&tee, hash);
            for len in BOUNDARIES
                .into_iter()
                .chain([(); 8].map(|()| data.length(18)))
            {
                let message = data.bytes(len);
                let right = reference::digest(hash, &message);
                assert_eq!(
                    in_pieces(&mut digest, &message, &mut data),
                    right,
                    "{hash:?} {len}"
                );
                assert_eq!(tee.digest(hash, &message).unwrap(), right, "{hash:?} {len}");
            }
        }
    }
}

#[test]
fn hmac_with_raw_and_stored_keys_of_any_length_equals_openssl() {
    let mut data = Data::new(2);
    for tee in MODES.map(connect) {
        let names = Names::new(&tee);
        for key_len in [0, 1, 64, 65, 128, 129, limits::HMAC_KEY_LEN, 5000] {
            let key = data.bytes(key_len);
            let mut secrets = vec![Secret::raw(&key)];
            if (1..=limits::HMAC_KEY_LEN).contains(&key_len) {
                secrets.push((&names.import(KeyParts::Hmac(&key), &Rules::default())).into());
            }
            for (secret, &hash) in secrets
                .iter()
                .flat_map(|s| Hash::ALL.iter().map(move |h| (s, h)))
            {
                let message = data.message(18);
                let mut hmac = Digest::hmac(&tee, hash, secret.clone());
                let right = reference::hmac(hash, &key, &message);
                assert_eq!(
                    in_pieces(&mut hmac, &message, &mut data),
                    right,
                    "{hash:?} {key_len}"
                );
            }
        }
    }
}

#[test]
fn a_copy_outlives_its_source() {
    let (tee, mut data) = (tee(), Data::new(3));
    let (names, key) = (Names::new(&tee), data.bytes(32));
    let stored = names.import(KeyParts::Hmac(&key), &Rules::default());
    for (secret, len) in [None, Some(Secret::raw(&key)), Some((&stored).into())]
        .into_iter()
        .flat_map(|secret| [(secret.clone(), 100), (secret, LONG)])
    {
        let right = |message: &[u8]| match secret {
            Some(_) => reference::hmac(Hash::Sha384, &key, message),
            None => reference::digest(Hash::Sha384, message),
        };
        let mut source = match secret.clone() {
            Some(secret) => Digest::hmac(&tee, Hash::Sha384, secret),
            None => Digest::new(&tee, Hash::Sha384),
        };
        let message = data.bytes(len + 7);
        source.update(&message[..len]).unwrap();
        let mut copy = source.try_clone().unwrap();
        assert_eq!(source.finish().unwrap(), right(&message[..len]));
        drop(source);
        copy.update(&message[len..]).unwrap();
        assert_eq!(copy.finish().unwrap(), right(&message));
    }
}

#[test]
fn a_short_digest_is_one_call_however_it_is_fed() {
    let mut data = Data::new(4);
    for tee in MODES.map(connect) {
        for len in [0, 1, 1024, 16 * 1024] {
            let message = data.bytes(len);
            let mut digest = Digest::new(&tee, Hash::Sha256);
            let served = tee.status(Ta::Digest).unwrap().served;
            assert_eq!(
                calls(&tee, || in_pieces(&mut digest, &message, &mut data)),
                1
            );
            assert_eq!(tee.status(Ta::Digest).unwrap().served, served + 1);
        }
    }
}

#[test]
fn streams_past_the_limit_are_refused_and_the_rest_carry_on() {
    let (tee, message) = (tee(), Data::new(5).bytes(LONG));
    let mut open = vec![Digest::new(&tee, Hash::Sha1)];
    open[0].update(&message).unwrap();
    while open.len() < limits::STREAMS {
        open.push(open[0].try_clone().unwrap());
    }
    assert_eq!(refusal(open[0].try_clone()), Fault::TooManyStreams);
    let right = reference::digest(Hash::Sha1, &message);
    assert_eq!(tee.digest(Hash::Sha1, &message).unwrap(), right);
    open.pop();
    open.push(open[1].try_clone().unwrap());
    for mut digest in open {
        assert_eq!(digest.finish().unwrap(), right);
    }
    assert_eq!(tee.status(Ta::Digest).unwrap().streams, 0);
}
