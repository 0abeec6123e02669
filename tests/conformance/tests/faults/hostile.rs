//! Clients that try to crash a TA or to draw a secret out of it. [`Raw`] panics if a TA dies.

use std::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};
use std::time::Instant;
use std::{slice, thread};

use gp_transport::descriptor::command::{self as c, Command, GcmEnd, Step};
use gp_transport::descriptor::{KeyRef, SecretRef};
use gp_transport::{
    Direction, Fault, Flow, Hash, KeyParts, Mode, Param, Rules, Scheme, Ta, TransferMode, limits,
};
use teasel_conformance::raw::{Raw, Sessions};
use teasel_conformance::{Data, MODES, Names, ON_BOARD, connect, is_stock, reference, rules, tee};
use teasel_requests::{Allowed, Call, Slot, converse, keys};

use crate::child::DEADLINE;
use crate::turn;

fn converse_with(ta: Ta, script_len: usize) {
    let (_turn, mut data) = (turn(), Data::new(150 + ta as u64));
    let allowed = Allowed {
        rsa: !is_stock(),
        everything: false,
    };
    let script_len = if ON_BOARD { script_len } else { 4 * script_len };
    let tee = tee();
    let (keys_before, secrets_before) = (tee.list_keys().unwrap(), tee.list_secrets().unwrap());
    for mode in MODES {
        let tee = connect(mode);
        let sessions = tee.status(ta).unwrap().sessions;
        let script = data.bytes(script_len);
        let successes = converse(ta, &script, allowed, &mut Sessions::open(&tee, ta));
        assert!(
            successes > script_len / 200,
            "only {successes} requests were valid"
        );
        let status = tee.status(ta).unwrap();
        assert_eq!((status.sessions, status.streams), (sessions, 0));
    }
    // A spoiled request can store something under any name.
    for info in tee
        .list_keys()
        .unwrap()
        .iter()
        .filter(|info| !keys_before.contains(info))
    {
        tee.delete_key(&info.name).unwrap();
    }
    for info in tee
        .list_secrets()
        .unwrap()
        .iter()
        .filter(|info| !secrets_before.contains(info))
    {
        tee.delete_secret(&info.name).unwrap();
    }
}

#[test]
fn malformed_requests_to_the_digest_ta() {
    converse_with(Ta::Digest, 5000);
}

#[test]
fn malformed_requests_to_the_cipher_ta() {
    converse_with(Ta::Cipher, 5000);
}

#[test]
fn malformed_requests_to_the_keys_ta() {
    converse_with(Ta::Keys, if is_stock() { 1500 } else { 8000 });
}

#[test]
fn malformed_requests_to_the_worker_and_leases_tas() {
    converse_with(Ta::Worker, 1000);
    converse_with(Ta::Leases, 200);
}

#[test]
fn malformed_requests_to_the_lattice_ta() {
    converse_with(Ta::Lattice, 1000);
}

#[test]
fn malformed_requests_to_the_vault_ta() {
    converse_with(Ta::Vault, if is_stock() { 1500 } else { 4000 });
}

/// Repeats `call`, whose bulk data is in place or input only, while a thread changes its memory
/// and watches it for secrets. Left alone, the call ends with `verdict`; so must one of those that
/// are raced, or the race would never have got past the TA's first checks.
fn race(raw: &mut Raw, call: &Call, verdict: Result<(), Fault>, repeats: usize) {
    assert_eq!(raw.send(call.clone()).map(drop), verdict);
    let [Slot::Value(_, header), Slot::Memory(_, message), bulk, _] = &call.slots else {
        panic!("the call is not laid out as usual");
    };
    let original = [&message[..], call.output()].concat();
    let memory: Vec<AtomicU8> = original.iter().copied().map(AtomicU8::new).collect();
    let shows_secret = || {
        keys::shows_secret(
            &memory
                .iter()
                .map(|byte| byte.load(Relaxed))
                .collect::<Vec<_>>(),
        )
    };
    let changes = AtomicU32::new(0);
    thread::scope(|scope| {
        let caller = scope.spawn(|| {
            let (start, mut calls, mut ran_through) = (Instant::now(), 0, false);
            while calls < repeats || !ran_through {
                assert!(
                    ran_through || start.elapsed() < DEADLINE,
                    "no raced call ended with {verdict:?}"
                );
                memory
                    .iter()
                    .zip(&original)
                    .for_each(|(byte, value)| byte.store(*value, Relaxed));
                // SAFETY: not by Rust's rules, which this test breaks as a C client could. The
                // slices are only handed to the TEE, which expects the bytes to change.
                let bytes = unsafe {
                    slice::from_raw_parts_mut(memory.as_ptr().cast::<u8>().cast_mut(), memory.len())
                };
                let (message, data) = bytes.split_at_mut(message.len());
                let bulk = match bulk {
                    Slot::Memory(teasel_requests::Flow::In, _) => Param::Input(data),
                    Slot::Memory(..) => Param::InOut(data, 0),
                    _ => Param::None,
                };
                let mut params = [
                    Param::Value(Flow::InOut, *header),
                    Param::InOut(message, 0),
                    bulk,
                    Param::None,
                ];
                let changes_before = changes.load(Relaxed);
                let answer = raw.invoke(call.command, &mut params);
                ran_through |= changes.load(Relaxed) != changes_before
                    && answer == verdict.map_err(Fault::gp_code);
                calls += 1;
                assert!(!shows_secret());
            }
        });
        let mut data = Data::new(call.command.into());
        while !caller.is_finished() {
            let bound = data.pick(&[header[1] as usize, memory.len()]);
            let (byte, change) = (&memory[data.number(..bound)], data.number(1..256) as u8);
            byte.fetch_xor(change, Relaxed);
            assert!(!shows_secret());
            byte.fetch_xor(change, Relaxed);
            changes.fetch_add(1, Relaxed);
            assert!(!shows_secret());
        }
    });
    assert_eq!(raw.send(call.clone()).map(drop), verdict);
}

#[test]
fn rewriting_buffers_during_calls_spoils_results_and_nothing_more() {
    // In copy mode the TA is shown the caller's own pages.
    let (_turn, tee) = (turn(), connect(TransferMode::Copy));
    let names = Names::new(&tee);
    let [aes, hmac, ec, ed25519, ..] = keys::PRIVATE;
    let (KeyParts::Aes(aes_key), KeyParts::Hmac(plaintext)) = (aes, hmac) else {
        panic!("the keys have changed places");
    };
    let destination = names.import(KeyParts::Aes(&[1; 16]), &Rules::default());
    let forwarding = rules(|rules| rules.destinations = vec![destination.info().name.clone()]);
    let [hmac, ec, ed25519] = [hmac, ec, ed25519].map(|key| names.import(key, &Rules::default()));
    let stored = [
        names.import(aes, &forwarding),
        destination,
        hmac,
        ec,
        ed25519,
    ];
    let [aes, destination, hmac, ec, ed25519] =
        stored.map(|key| Raw::open(&tee, Ta::Keys).token(&key.info().name));

    let data = || vec![0x11; 2048];
    let digest = |key| {
        Call::new(&c::Digest {
            step: Step::Start(c::DigestStart {
                hash: Hash::Sha256,
                key,
            }),
            finish: true,
        })
        .reading(data())
    };
    let direction = Direction::Encrypt;
    let cipher = |key| {
        Call::new(&c::Cipher {
            key,
            mode: Mode::Cbc,
            direction,
            iv: [0; 16],
        })
        .transforming(data(), true)
    };
    let gcm = |key| {
        let step = Step::Start(c::GcmStart {
            key,
            direction,
            nonce: &[2; 12],
            tag_len: 16,
            aad_len: Some(6),
        });
        Call::new(&c::Gcm {
            step,
            aad: b"header",
            end: GcmEnd::MakeTag,
        })
        .transforming(data(), true)
    };
    // This plaintext is one of the secrets that the other thread looks for.
    assert!(keys::shows_secret(plaintext));
    let (ciphertext, tag) = reference::gcm(aes_key, &[2; 12], b"", &plaintext.repeat(64));
    let source = c::DecryptMessage {
        key: aes,
        aad: b"",
        seal: c::MessageSeal {
            nonce: [2; 12],
            tag,
        },
    };
    let forged = c::DecryptMessage {
        aad: b"forged",
        ..source
    };
    let header = Raw::open(&tee, Ta::Vault).ask(&c::StartSeal).unwrap();
    let segment = c::Segment {
        header: header.reply::<c::StartSeal>(),
        index: 0,
    };
    let sealing = Call::new(&c::SealSegment(segment)).transforming(plaintext.repeat(64), true);
    let sealed = Raw::open(&tee, Ta::Vault).send(sealing).unwrap();
    let sign = |key, scheme, digest| {
        Call::new(&c::Sign {
            key: KeyRef::Stored(key),
            scheme,
            digest,
        })
    };

    let (many, few) = (200, if is_stock() { 3 } else { 30 });
    for (ta, call, repeats) in [
        (Ta::Digest, digest(None), many),
        (Ta::Cipher, cipher(SecretRef::Raw(&[3; 32])), many),
        (Ta::Cipher, gcm(SecretRef::Raw(&[3; 32])), many),
        (Ta::Keys, digest(Some(SecretRef::Stored(hmac))), many),
        (Ta::Keys, cipher(SecretRef::Stored(aes)), many),
        (Ta::Keys, gcm(SecretRef::Stored(aes)), many),
        (
            Ta::Keys,
            Call::new(&forged).transforming(ciphertext.clone(), true),
            many,
        ),
        (
            Ta::Keys,
            Call::new(&c::Reencrypt {
                source,
                destination,
            })
            .transforming(ciphertext, true),
            many,
        ),
        (Ta::Keys, sign(ec, Scheme::Ecdsa, &[4; 32]), few),
        (
            Ta::Keys,
            Call::new(&c::Derive {
                key: KeyRef::Stored(ec),
                peer: keys::PUBLIC[0],
            }),
            few,
        ),
        (
            Ta::Vault,
            Call::new(&c::UnsealSegment {
                segment,
                tag: [0; 16],
            })
            .transforming(sealed.output().into(), true),
            many,
        ),
        (
            Ta::Keys,
            sign(ed25519, Scheme::Ed25519, &[]).reading(data()),
            few,
        ),
    ] {
        let is_forged = [c::DecryptMessage::ID, c::UnsealSegment::ID]
            .map(|id| id as u32)
            .contains(&call.command);
        let verdict = if is_forged {
            Err(Fault::NotAuthentic)
        } else {
            Ok(())
        };
        race(&mut Raw::open(&tee, ta), &call, verdict, repeats);
    }
}

/// Ed25519 hashes the message twice. Were it read from shared memory both times, two signatures
/// could share a nonce, and give the key away.
#[test]
fn an_ed25519_signature_is_of_one_version_of_a_changing_message() {
    let (_turn, tee) = (turn(), connect(TransferMode::Copy));
    let key = gp_transport::PrivateKey::raw(&tee, keys::PRIVATE[3]).unwrap();
    // After heavy load, stock firmware's heap has no room for the longest message.
    let len = limits::ED25519_MESSAGE_LEN / if is_stock() { 4 } else { 1 };
    let version = |byte| [vec![0; len - 1], vec![byte]].concat();
    let honest = [0, 1].map(|byte| key.sign(Scheme::Ed25519, &version(byte)).unwrap());
    let message: Vec<AtomicU8> = version(0).into_iter().map(AtomicU8::new).collect();
    thread::scope(|scope| {
        let signer = scope.spawn(|| {
            // SAFETY: as in `race`.
            let changing = unsafe { slice::from_raw_parts(message.as_ptr().cast(), message.len()) };
            let (start, mut seen) = (Instant::now(), [0; 2]);
            while seen[0] + seen[1] < 16 || seen.contains(&0) {
                assert!(
                    start.elapsed() < DEADLINE,
                    "the versions came {seen:?} times"
                );
                let signature = key.sign(Scheme::Ed25519, changing).unwrap();
                let version = honest.iter().position(|honest| *honest == signature);
                seen[version.expect("it signed a mixture")] += 1;
            }
        });
        while !signer.is_finished() {
            message[message.len() - 1].fetch_xor(1, Relaxed);
        }
    });
}
