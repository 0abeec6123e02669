//! What the TAs draw on a core with no generator, when Linux brings the same bytes to every boot.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::AtomicU8;

use teasel_descriptor::command::{
    Command, CreateKey, EncryptMessage, NewKey, Random, Sign, StartSeal,
};
use teasel_descriptor::limits::MESSAGE_LEN;
use teasel_descriptor::{
    Curve, KeyRef, KeyType, Name, Ownership, Scheme, Ta, Token, UseBits, wire,
};
use teasel_soft_tee::{Firmware, Login, Session, SoftTee};
use teasel_ta_logic::{Flow, Param};
use tempfile::tempdir;

fn boot(store: &Path, device_key: u8, ta: Ta) -> Session {
    let tee = SoftTee::in_directory(store.into()).imitating(Firmware::NoGenerator { device_key });
    let entropy = [const { AtomicU8::new(0) }; wire::ENTROPY_LEN];
    let mut params = [Param::None; 4];
    params[0] = Param::Value(Flow::In, [0, 0]);
    params[1] = Param::Memref(Flow::In, &entropy);
    tee.open_session(ta, Login::User(0), &params).unwrap()
}

/// The encoded reply.
fn ask<C: Command>(session: &Session, request: &C) -> Vec<u8> {
    let mut message = vec![0; MESSAGE_LEN];
    let len = wire::encode(request, &mut message).unwrap();
    let message: Vec<_> = message.into_iter().map(AtomicU8::new).collect();
    let mut params = [Param::None; 4];
    params[0] = Param::Value(Flow::InOut, [wire::VERSION, len as u32]);
    params[1] = Param::Memref(Flow::InOut, &message);
    session.invoke(C::ID as u32, &mut params).unwrap();
    let Param::Value(_, [_, len]) = params[0] else {
        panic!("no reply");
    };
    let reply = message.into_iter().take(len as usize);
    reply.map(AtomicU8::into_inner).collect()
}

fn create(session: &Session, name: &str, key_type: KeyType) -> Token {
    let new = NewKey {
        name: Name::new(name).unwrap(),
        ownership: Ownership {
            owner: 0,
            group: None,
        },
        uses: UseBits::new(key_type.uses(), key_type),
        destinations: Default::default(),
    };
    let tags = Default::default();
    let reply = ask(
        session,
        &CreateKey {
            new,
            key_type,
            tags,
        },
    );
    let opened: <CreateKey as Command>::Reply<'_> = wire::decode(&reply).unwrap();
    opened.token
}

#[test]
fn what_linux_brings_does_not_give_away_the_outcome() {
    let store = tempdir().unwrap();
    let [first, again, other] =
        [1, 1, 2].map(|device| ask(&boot(store.path(), device, Ta::Cipher), &Random(16)));
    assert_eq!(first, again, "the imitation has entropy of its own");
    assert_ne!(first, other);
}

#[test]
fn no_boot_draws_the_key_that_an_earlier_one_drew() {
    let store = tempdir().unwrap();
    let proofs = ["a", "b", "c"].map(|name| {
        let session = boot(store.path(), 1, Ta::Keys);
        create(&session, name, KeyType::Hmac).proof
    });
    assert_eq!(HashSet::from(proofs).len(), proofs.len());
}

#[test]
fn a_boot_that_only_uses_keys_writes_nothing() {
    let store = tempdir().unwrap();
    let key = create(&boot(store.path(), 1, Ta::Keys), "key", KeyType::Aes(128));
    ask(&boot(store.path(), 1, Ta::Vault), &StartSeal);
    // The backend replaces their content before every change.
    let locks =
        || ["keys/lock", "vault/lock"].map(|lock| std::fs::read(store.path().join(lock)).unwrap());
    let before = locks();
    ask(
        &boot(store.path(), 1, Ta::Keys),
        &EncryptMessage { key, aad: b"" },
    );
    ask(&boot(store.path(), 1, Ta::Vault), &StartSeal);
    assert_eq!(locks(), before);
}

#[test]
fn two_messages_never_share_a_nonce() {
    let store = tempdir().unwrap();
    let key = create(&boot(store.path(), 1, Ta::Keys), "key", KeyType::Aes(128));
    let [first, again, other] = [b"1", b"1", b"2"].map(|aad| {
        let session = boot(store.path(), 1, Ta::Keys);
        ask(&session, &EncryptMessage { key, aad })[..12].to_vec()
    });
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn the_generator_that_makes_an_ecdsa_nonce_has_seen_the_digest() {
    let store = tempdir().unwrap();
    let key_type = KeyType::Ec(Curve::P256);
    let key = KeyRef::Stored(create(&boot(store.path(), 1, Ta::Keys), "key", key_type));
    let [first, again, other] = [b"1", b"1", b"2"].map(|digest| {
        let (session, scheme) = (boot(store.path(), 1, Ta::Keys), Scheme::Ecdsa);
        ask(
            &session,
            &Sign {
                key,
                scheme,
                digest,
            },
        );
        ask(&session, &Random(16))
    });
    assert_eq!(first, again);
    assert_ne!(first, other);
}
