//! Requests that only a hostile client sends, and the fault that each must get.

use gp_transport::descriptor::command::{self as c, GcmEnd, Progress, Step};
use gp_transport::descriptor::{KeyRef, Name, SecretRef, wire};
use gp_transport::{
    Curve, Direction, Fault, Flow, Hash, KeyParts, KeyType, Login, Mode, Param, Rules, Scheme, Ta,
    limits,
};
use teasel_conformance::raw::Raw;
use teasel_conformance::{MODES, Names, connect, reference, tee, uid};
use teasel_requests::Flow::{In, InOut, Out};
use teasel_requests::{Call, Slot};

fn digest(step: Step<c::DigestStart<'_>>, finish: bool) -> Call {
    Call::new(&c::Digest { step, finish })
}

fn sha256(key: Option<SecretRef<'_>>) -> Step<c::DigestStart<'_>> {
    Step::Start(c::DigestStart {
        hash: Hash::Sha256,
        key,
    })
}

fn cbc(key: &[u8]) -> Call {
    Call::new(&c::Cipher {
        key: SecretRef::Raw(key),
        mode: Mode::Cbc,
        direction: Direction::Encrypt,
        iv: [0; 16],
    })
}

fn gcm(direction: Direction, nonce: &[u8], tag_len: u8, aad: &[u8], end: GcmEnd<'_>) -> Call {
    let start = c::GcmStart {
        key: SecretRef::Raw(&[1; 16]),
        direction,
        nonce,
        tag_len,
        aad_len: Some(aad.len() as u32),
    };
    Call::new(&c::Gcm {
        step: Step::Start(start),
        aad,
        end,
    })
}

fn with(mut call: Call, at: usize, slot: Slot) -> Call {
    call.slots[at] = slot;
    call
}

#[test]
fn every_ta_refuses_a_bad_frame_and_carries_on() {
    for (tee, &ta) in MODES
        .map(connect)
        .iter()
        .flat_map(|tee| Ta::ALL.iter().map(move |ta| (tee, ta)))
    {
        let mut raw = Raw::open(tee, ta);
        let status = || Call::new(&c::Status);
        let header = |version, len| with(status(), 0, Slot::Value(InOut, [version, len]));
        let message = |flow, len| with(status(), 1, Slot::Memory(flow, vec![0; len]));
        let len = limits::MESSAGE_LEN + 1;
        let too_long = with(
            header(wire::VERSION, len as u32),
            1,
            Slot::Memory(InOut, vec![0; len]),
        );
        for (call, fault) in [
            (header(wire::VERSION + 1, 0), Fault::Version),
            (header(wire::VERSION, 1), Fault::Malformed),
            (header(wire::VERSION, u32::MAX), Fault::Malformed),
            (message(In, 128), Fault::Malformed),
            (message(InOut, 0), Fault::Malformed),
            (too_long, Fault::TooLarge),
            (with(status(), 1, Slot::None), Fault::Malformed),
            (with(status(), 2, Slot::Value(In, [0, 0])), Fault::Malformed),
            (
                Call {
                    command: 0x7fff,
                    ..status()
                },
                Fault::Unsupported,
            ),
        ] {
            assert_eq!(
                raw.send(call.clone()).err(),
                Some(fault),
                "{ta:?} {:?}",
                call.slots[0]
            );
        }
        assert!(raw.exchange(&mut with(status(), 0, Slot::None)).is_err());
        assert!(raw.ask(&c::Status).is_ok());
    }
}

#[test]
fn a_session_needs_entropy_and_a_true_identity() {
    let tee = tee();
    for &ta in Ta::ALL {
        let open = |mut params| tee.open_session(ta.uuid_bits(), Login::Public, &mut params);
        assert!(open(Param::none()).is_err());
        let short = [
            Param::Value(Flow::In, [0; 2]),
            Param::Input(&[1; 31]),
            Param::None,
            Param::None,
        ];
        assert!(open(short).is_err());
    }
    for ta in [Ta::Keys, Ta::Vault] {
        assert!(Raw::claiming(&tee, ta, Login::User, uid() + 1).is_err());
        assert!(Raw::claiming(&tee, ta, Login::Group(0x7fff_fff0), 0x7fff_fff0).is_err());
    }
}

#[test]
fn a_public_session_has_no_rights_even_if_it_claims_root() {
    let tee = tee();
    let names = Names::new(&tee);
    let (key, secret) = (
        names.create(KeyType::Hmac, &Rules::default()),
        names.secret(),
    );
    tee.put_secret(&secret, b"value", None).unwrap();
    let (key, secret) = (
        Name::new(&key.info().name).unwrap(),
        Name::new(&secret).unwrap(),
    );
    let room = Slot::Memory(Out, vec![0; 16]);
    for (ta, call) in [
        (Ta::Keys, Call::new(&c::OpenKey::ByName(key))),
        (Ta::Keys, Call::new(&c::DeleteKey(key.into()))),
        (Ta::Keys, Call::new(&c::ListKeys { after: None })),
        (Ta::Vault, with(Call::new(&c::GetSecret(secret)), 3, room)),
        (Ta::Vault, Call::new(&c::DeleteSecret(secret))),
        (Ta::Vault, Call::new(&c::StartSeal)),
    ] {
        let mut raw = Raw::claiming(&tee, ta, Login::Public, 0).unwrap();
        assert_eq!(
            raw.send(call.clone()).err(),
            Some(Fault::Denied),
            "{:#x}",
            call.command
        );
    }
}

#[test]
fn a_token_works_from_any_session_and_cannot_be_forged() {
    let (tee, other) = (tee(), tee());
    let names = Names::new(&tee);
    let [token, second] = [(); 2].map(|()| {
        let key = names.create(KeyType::Ec(Curve::P256), &Rules::default());
        Raw::open(&tee, Ta::Keys).token(&key.info().name)
    });
    let mut public = Raw::claiming(&other, Ta::Keys, Login::Public, 0).unwrap();
    let mut sign = |token| {
        public.ask(&c::Sign {
            key: KeyRef::Stored(token),
            scheme: Scheme::Ecdsa,
            digest: &[1; 32],
        })
    };
    assert!(sign(token).is_ok());
    let mut near = token.proof;
    near[31] ^= 1;
    for proof in [[0; 32], near, second.proof] {
        let forged = gp_transport::descriptor::Token { proof, ..token };
        assert!(matches!(sign(forged), Err(Fault::Denied | Fault::KeyGone)));
    }
}

#[test]
fn a_stream_belongs_to_its_session_and_ends_once() {
    let tee = tee();
    let names = Names::new(&tee);
    let key = names.import(KeyParts::Hmac(b"key"), &Rules::default());
    let [mut owner, mut stranger] = [(); 2].map(|()| Raw::open(&tee, Ta::Keys));
    let start = sha256(Some(SecretRef::Stored(owner.token(&key.info().name))));
    let started = owner
        .send(digest(start, false).reading(b"text".into()))
        .unwrap();
    let Progress::Open(stream) = started.reply::<c::Digest>() else {
        panic!("no stream was opened");
    };
    let finish = || digest(Step::Continue(stream), true);
    assert_eq!(stranger.send(finish()).err(), Some(Fault::NoStream));
    assert_eq!(
        stranger.ask(&c::CopyStream(stream)).err(),
        Some(Fault::NoStream)
    );
    let _ = stranger.ask(&c::CloseStream(stream));

    let finished = owner.send(finish()).unwrap();
    let right = reference::hmac(Hash::Sha256, b"key", b"text");
    assert!(matches!(finished.reply::<c::Digest>(), Progress::Finished(mac) if mac == right));
    assert_eq!(owner.send(finish()).err(), Some(Fault::NoStream));
}

/// Handed on to the Internal Core API, most of these would panic the TA.
#[test]
fn bad_symmetric_requests_are_refused() {
    use Direction::{Decrypt, Encrypt};
    let tee = tee();
    let mut raw = Raw::open(&tee, Ta::Cipher);
    let block = || vec![0; 16];
    let short_output = with(
        cbc(&[1; 16]).reading(vec![0; 32]),
        3,
        Slot::Memory(Out, block()),
    );
    let cases = [
        (cbc(&[1; 15]).transforming(block(), true), Fault::BadKey),
        (
            cbc(&[1; 16]).transforming(vec![0; 17], true),
            Fault::BadLength,
        ),
        (
            cbc(&[1; 16]).transforming(vec![0; limits::CHUNK_LEN + 16], true),
            Fault::TooLarge,
        ),
        (cbc(&[1; 16]).reading(block()), Fault::Malformed),
        (short_output, Fault::Malformed),
        (
            gcm(Encrypt, &[], 16, &[], GcmEnd::MakeTag),
            Fault::BadLength,
        ),
        (
            gcm(Encrypt, &[1; 12], 12, &[], GcmEnd::MakeTag),
            Fault::BadLength,
        ),
        (
            gcm(Decrypt, &[1; 12], 11, &[], GcmEnd::CheckTag(&[0; 11])),
            Fault::BadLength,
        ),
        (
            gcm(Decrypt, &[1; 12], 16, &[], GcmEnd::CheckTag(&[0; 12])),
            Fault::BadLength,
        ),
        (
            gcm(Decrypt, &[1; 12], 16, &[], GcmEnd::MakeTag),
            Fault::NoStream,
        ),
        (
            gcm(
                Encrypt,
                &[1; limits::GCM_NONCE_LEN + 1],
                16,
                &[],
                GcmEnd::MakeTag,
            ),
            Fault::TooLarge,
        ),
        (
            gcm(
                Encrypt,
                &[1; 12],
                16,
                &[0; limits::AAD_LEN + 1],
                GcmEnd::MakeTag,
            ),
            Fault::TooLarge,
        ),
        (
            Call::new(&c::Random(limits::RANDOM_LEN as u32 + 1)),
            Fault::TooLarge,
        ),
    ];
    let (calls, faults): (Vec<_>, Vec<_>) = cases
        .into_iter()
        .map(|(call, fault)| (call, Some(fault)))
        .unzip();
    assert_eq!(
        calls
            .into_iter()
            .map(|call| raw.send(call).err())
            .collect::<Vec<_>>(),
        faults
    );

    let started = raw
        .send(gcm(Encrypt, &[1; 12], 16, &[], GcmEnd::More).transforming(block(), true))
        .unwrap();
    let c::GcmReply::Open(stream) = started.reply::<c::Gcm>() else {
        panic!("no stream was opened");
    };
    let late_aad = c::Gcm {
        step: Step::Continue(stream),
        aad: b"late",
        end: GcmEnd::More,
    };
    assert_eq!(raw.ask(&late_aad).err(), Some(Fault::NoStream));

    let started = raw.send(gcm(Encrypt, &[1; 12], 16, b"all", GcmEnd::More));
    let c::GcmReply::Open(stream) = started.unwrap().reply::<c::Gcm>() else {
        panic!("no stream was opened");
    };
    let undeclared_aad = c::Gcm {
        step: Step::Continue(stream),
        ..late_aad
    };
    assert_eq!(raw.ask(&undeclared_aad).err(), Some(Fault::BadLength));
    assert_eq!(raw.ask(&c::Status).unwrap().reply::<c::Status>().streams, 0);

    let long_key = sha256(Some(SecretRef::Raw(&[1; limits::HMAC_KEY_LEN + 1])));
    assert_eq!(
        Raw::open(&tee, Ta::Digest)
            .send(digest(long_key, true))
            .err(),
        Some(Fault::TooLarge)
    );
}

#[test]
fn a_forged_message_leaves_no_plaintext_in_the_callers_buffer() {
    // Copy mode shows the caller's own memory to the TA, where staging would hide a bug.
    let tee = connect(gp_transport::TransferMode::Copy);
    let names = Names::new(&tee);
    let key = names.import(KeyParts::Aes(&[1; 16]), &Rules::default());
    let mut raw = Raw::open(&tee, Ta::Keys);
    let (ciphertext, _) = reference::gcm(&[1; 16], &[2; 12], b"", &[3; 5000]);
    let seal = c::MessageSeal {
        nonce: [2; 12],
        tag: [0; 16],
    };
    let request = c::DecryptMessage {
        key: raw.token(&key.info().name),
        aad: b"",
        seal,
    };
    let mut call = Call::new(&request).transforming(ciphertext.clone(), true);
    assert_eq!(raw.exchange(&mut call), Err(Fault::NotAuthentic.gp_code()));
    assert!(call.output() == ciphertext);
}
