//! Builds each command, and learns from its reply.

use teasel_descriptor::command::{self as c, CommandId as Id, GcmEnd, Step};
use teasel_descriptor::{Direction, MlDsa, MlKem, Mode, Scheme, Ta, marker};

use crate::fields::{Fields, Learned};
use crate::{Call, Flow, Slot, fleet, keys, owned};

/// A well-formed call, usually one that `ta` serves.
pub fn any(ta: Ta, f: &mut Fields, learned: &Learned) -> Call {
    let served: Vec<Id> = Id::ALL
        .iter()
        .copied()
        .filter(|id| serves(ta, *id))
        .collect();
    let id = match f.below(16) {
        15 => f.pick(Id::ALL),
        // Little works in the keys TA until it holds a key.
        0..8 if ta == Ta::Keys && learned.tokens.len() < 2 => Id::ImportKey,
        _ => f.pick(&served),
    };
    build(id, ta == Ta::Keys, f, learned)
}

fn serves(ta: Ta, id: Id) -> bool {
    let has_arithmetic = matches!(ta, Ta::Keys | Ta::Worker);
    match id {
        Id::Status => true,
        Id::StartLease | Id::EndLease | Id::CheckLease => ta == Ta::Leases,
        Id::ExpandSeed | Id::SignWithSeed | Id::EncapsulateWith | Id::DecapsulateWithSeed => {
            ta == Ta::Lattice
        }
        _ if ta == Ta::Lattice => id == Id::Verify,
        _ if ta == Ta::Leases => false,
        Id::Encapsulate | Id::Decapsulate => has_arithmetic,
        Id::Sign | Id::Verify | Id::Encrypt | Id::Decrypt | Id::Derive => has_arithmetic,
        Id::GenerateRsa | Id::CreateKey => has_arithmetic,
        _ if ta == Ta::Worker => false,
        Id::LeaseKey | Id::AdmitKey | Id::StoreKey | Id::OpenOwnedKey => ta == Ta::Keys,
        Id::CopyStream | Id::CloseStream => ta != Ta::Vault,
        Id::Digest => matches!(ta, Ta::Digest | Ta::Keys),
        Id::Cipher | Id::Gcm => matches!(ta, Ta::Cipher | Ta::Keys),
        Id::Random => ta == Ta::Cipher,
        Id::CheckStore => ta.is_single_instance(),
        _ if id as u32 >= Id::StartSeal as u32 => ta == Ta::Vault,
        _ => ta == Ta::Keys,
    }
}

fn build(id: Id, stored: bool, f: &mut Fields, learned: &Learned) -> Call {
    let in_place = f.rarely(2);
    match id {
        Id::Status => Call::new(&c::Status),
        Id::CopyStream => Call::new(&c::CopyStream(f.stream(learned))),
        Id::CloseStream => Call::new(&c::CloseStream(f.stream(learned))),
        Id::Digest => {
            let step = step(f, learned, |f| c::DigestStart {
                hash: f.hash(),
                key: (stored || f.rarely(2)).then(|| f.secret_ref(stored, learned)),
            });
            Call::new(&c::Digest {
                step,
                finish: f.rarely(2),
            })
            .reading(f.bulk())
        }
        Id::Cipher => Call::new(&c::Cipher {
            key: f.secret_ref(stored, learned),
            mode: f.pick(&[Mode::Ecb, Mode::Cbc, Mode::Ctr]),
            direction: f.direction(),
            iv: [f.byte(); 16],
        })
        .transforming(f.bulk(), in_place),
        Id::Gcm => Call::new(&gcm(stored, f, learned)).transforming(f.bulk(), in_place),
        Id::Random => Call::new(&c::Random(f.number())),
        Id::EncryptMessage => Call::new(&c::EncryptMessage {
            key: f.token(learned),
            aad: f.usually(0),
        })
        .transforming(f.bulk(), in_place),
        Id::DecryptMessage => Call::new(&message(f, learned))
            .transforming(f.learned(&learned.ciphertext).to_vec(), in_place),
        Id::Reencrypt => Call::new(&c::Reencrypt {
            source: message(f, learned),
            destination: f.token(learned),
        })
        .transforming(f.learned(&learned.ciphertext).to_vec(), in_place),

        Id::Sign => {
            let (scheme, digest) = f.scheme();
            Call::new(&c::Sign {
                key: f.key_ref(learned),
                scheme,
                digest,
            })
            .reading(signed(scheme, f))
        }
        Id::Verify => {
            let (scheme, digest) = f.scheme();
            let signature = if f.rarely(4) {
                f.usually(2420)
            } else {
                f.learned(&learned.block)
            };
            Call::new(&c::Verify {
                key: f.public_key(),
                scheme,
                digest,
                signature,
            })
            .reading(signed(scheme, f))
        }
        Id::Encrypt => Call::new(&c::Encrypt {
            key: f.public_key(),
            padding: f.padding(),
            plaintext: f.bytes(),
        }),
        Id::Decrypt => Call::new(&c::Decrypt {
            key: f.key_ref(learned),
            padding: f.padding(),
            ciphertext: if f.rarely(2) {
                f.usually(128)
            } else {
                &learned.block
            },
        }),
        Id::Derive => Call::new(&c::Derive {
            key: f.key_ref(learned),
            peer: f.public_key(),
        }),
        Id::Encapsulate => Call::new(&c::Encapsulate(f.public_key())),
        Id::Decapsulate => Call::new(&c::Decapsulate {
            key: f.key_ref(learned),
            ciphertext: f.usually(1088),
        }),
        Id::ExpandSeed => {
            let len = f.pick(&[32, 64]);
            Call::new(&c::ExpandSeed {
                key_type: f.key_type(),
                seed: f.usually(len),
            })
        }
        Id::SignWithSeed => {
            let (scheme, digest) = f.scheme();
            let set = f.pick(&[MlDsa::MlDsa44, MlDsa::MlDsa65, MlDsa::MlDsa87]);
            Call::new(&c::SignWithSeed {
                set,
                seed: f.usually(32),
                scheme,
                digest,
                randomness: [f.byte(); 32],
            })
            .reading(signed(scheme, f))
        }
        Id::EncapsulateWith => Call::new(&c::EncapsulateWith {
            request: c::Encapsulate(f.public_key()),
            randomness: [f.byte(); 32],
        }),
        Id::DecapsulateWithSeed => {
            let (set, len) = f.pick(&[(MlKem::MlKem768, 1088), (MlKem::MlKem1024, 1568)]);
            Call::new(&c::DecapsulateWithSeed {
                set,
                seed: f.usually(64),
                ciphertext: f.usually(len),
                combine_with: f.rarely(2).then(|| f.bytes()),
            })
        }
        Id::GenerateRsa => {
            let bits = if f.rarely(16) {
                1024
            } else {
                f.number() as u16
            };
            Call::new(&c::GenerateRsa { bits })
        }

        Id::CreateKey => {
            let key_type = f.key_type();
            Call::new(&c::CreateKey {
                new: f.new_key(key_type),
                key_type,
                tags: f.tags(),
            })
        }
        Id::ImportKey => {
            let key = f.private_key();
            Call::new(&c::ImportKey {
                new: f.new_key(key.key_type()),
                key,
                tags: f.tags(),
            })
        }
        Id::OpenKey if f.rarely(2) => {
            Call::new(&c::OpenKey::ById(marker::id_prefix(&f.token(learned).id)))
        }
        Id::OpenKey => Call::new(&c::OpenKey::ByName(f.name())),
        Id::ListKeys => Call::new(&c::ListKeys { after: f.after() }),
        Id::DeleteKey => Call::new(&c::DeleteKey(which(f, learned))),
        Id::SetTags => Call::new(&c::SetTags {
            key: which(f, learned),
            tags: f.tags(),
        }),
        Id::PutCertificates => Call::new(&c::PutCertificates {
            key: which(f, learned),
            tags: f.tags(),
        })
        .reading(certificates(f)),
        Id::GetCertificates => {
            let mut call = Call::new(&c::GetCertificates(f.token(learned)));
            call.slots[3] = Slot::Memory(Flow::Out, f.bulk());
            call
        }
        Id::CheckStore => Call::new(&c::CheckStore),

        Id::Enrol => fleet::enrol(f),
        Id::Attest => Call::new(&c::Attest {
            key: f.rarely(2).then(|| f.token(learned)),
            nonce: f.bytes(),
        }),
        Id::PinSender => Call::new(&c::PinSender {
            senders: fleet::senders(f),
            spare_serial: f.number().into(),
        }),
        Id::HandOver => Call::new(&c::HandOver(&fleet::handover(f))),
        Id::Provision => Call::new(&c::Provision).reading(fleet::wrapped_file(f)),
        Id::ReleaseSecrets => Call::new(&c::ReleaseSecrets(fleet::relay_key(f)))
            .transforming(fleet::wrapped_file(f), in_place),
        Id::RelayKey => Call::new(&c::RelayKey),
        Id::AcceptSecrets => Call::new(&c::AcceptSecrets(fleet::relay(f))).reading(f.bulk()),

        Id::OfferReset => Call::new(&c::OfferReset),
        Id::PrepareReset => Call::new(&c::PrepareReset(fleet::OFFER)),
        Id::LatestReset => Call::new(&c::LatestReset),
        Id::DecideReset => Call::new(&c::DecideReset(learned.reset)),
        Id::FinishReset => Call::new(&c::FinishReset([f.pick(&[0, 1, 2]); 32])),

        Id::StartSeal => Call::new(&c::StartSeal),
        Id::SealSegment => {
            Call::new(&c::SealSegment(segment(f, learned))).transforming(f.bulk(), in_place)
        }
        Id::UnsealSegment => Call::new(&c::UnsealSegment {
            segment: segment(f, learned),
            tag: learned.tag,
        })
        .transforming(f.learned(&learned.ciphertext).to_vec(), in_place),
        Id::PutSecret => Call::new(&c::PutSecret {
            name: f.name(),
            ownership: f.rarely(2).then(|| f.ownership()),
            only_new: f.rarely(4),
        })
        .reading(f.bulk()),
        Id::GetSecret => {
            let mut call = Call::new(&c::GetSecret(f.name()));
            call.slots[3] = Slot::Memory(Flow::Out, f.bulk());
            call
        }
        Id::DeleteSecret => Call::new(&c::DeleteSecret(f.name())),
        Id::ListSecrets => Call::new(&c::ListSecrets { after: f.after() }),

        Id::DeviceId => Call::new(&c::DeviceId),
        Id::PutOwnedSecret => owned::put_secret(f),
        Id::DeliverSecret => owned::deliver_secret(f),
        Id::GetOwnedSecret => owned::get_secret(f),
        Id::OpenOwnedKey => Call::new(&c::OpenOwnedKey(f.name())),

        Id::LeaseKey => Call::new(&c::LeaseKey(f.token(learned))),
        Id::AdmitKey => {
            let key_type = f.key_type();
            let new = f.new_key(key_type);
            let tags = f.tags();
            let request = c::CreateKey {
                new,
                key_type,
                tags,
            };
            Call::new(&c::AdmitKey { uid: 0, request })
        }
        Id::StoreKey => {
            let key = f.private_key();
            let new = f.new_key(key.key_type());
            let tags = f.tags();
            Call::new(&c::StoreKey {
                uid: 0,
                new,
                key,
                tags,
            })
        }
        Id::StartLease => Call::new(&c::StartLease(f.token(learned).id)),
        Id::EndLease => Call::new(&c::EndLease(f.token(learned).id)),
        Id::CheckLease => Call::new(&c::CheckLease(f.token(learned).id)),
    }
}

/// Keeps what later requests can use from a successful call.
pub fn learn(call: &Call, learned: &mut Learned) {
    match Id::from_number(call.command).expect("an unknown command succeeded") {
        Id::CopyStream => learned.streams.push(call.reply::<c::CopyStream>()),
        Id::Digest => {
            if let c::Progress::Open(stream) = call.reply::<c::Digest>() {
                learned.streams.push(stream);
            }
        }
        Id::Gcm => match call.reply::<c::Gcm>() {
            c::GcmReply::Open(stream) => learned.streams.push(stream),
            c::GcmReply::Tag(tag) => learned.tag = tag,
            c::GcmReply::Authentic(_) => {}
        },
        Id::EncryptMessage | Id::Reencrypt => {
            learned.message_seal = Some(call.reply::<c::EncryptMessage>());
            learned.ciphertext = call.output().to_vec();
        }
        Id::Sign | Id::SignWithSeed | Id::Encrypt => {
            learned.block = call.reply::<c::Sign>().to_vec()
        }
        Id::CreateKey | Id::ImportKey | Id::OpenKey => {
            learned.tokens.push(call.reply::<c::OpenKey>().token)
        }
        Id::LeaseKey
        | Id::AdmitKey
        | Id::StoreKey
        | Id::StartLease
        | Id::EndLease
        | Id::DeliverSecret => {
            panic!("Linux was taken for a TA")
        }
        Id::OpenOwnedKey => learned
            .tokens
            .push(call.reply::<c::OpenOwnedKey>().key.token),
        Id::OfferReset => learned.reset = call.reply::<c::OfferReset>().id,
        Id::StartSeal => learned.seal_header = call.reply::<c::StartSeal>().to_vec(),
        Id::SealSegment => {
            learned.tag = call.reply::<c::SealSegment>();
            learned.ciphertext = call.output().to_vec();
        }
        _ => {}
    }
}

fn which(f: &mut Fields, learned: &Learned) -> c::Which<'static> {
    c::Which {
        name: f.name(),
        id: f.rarely(4).then(|| f.token(learned).id),
    }
}

/// Outlines of a certificate for the EC key, often with a byte changed.
pub fn certificates(f: &mut Fields) -> Vec<u8> {
    let info = b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\
                 \x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\0";
    let start = b"\x30\x6d\x30\x66\x02\x01\x01\x30\0\x30\0\x30\0\x30\0";
    let one = [start, &info[..], keys::EC_POINT, b"\x30\0\x03\x01\0"].concat();
    let mut chain = one.repeat(f.pick(&[1, 1, 2, 0, 9]));
    if let Some(byte) = chain.get_mut(usize::from(f.byte())) {
        *byte = f.byte();
    }
    chain
}

fn step<T>(f: &mut Fields, learned: &Learned, start: impl FnOnce(&mut Fields) -> T) -> Step<T> {
    if f.rarely(2) {
        Step::Continue(f.stream(learned))
    } else {
        Step::Start(start(f))
    }
}

fn gcm<'l>(stored: bool, f: &mut Fields, learned: &'l Learned) -> c::Gcm<'l> {
    let step = step(f, learned, |f| {
        let direction = f.direction();
        c::GcmStart {
            key: f.secret_ref(stored, learned),
            direction,
            nonce: f.usually(12),
            tag_len: match direction {
                Direction::Encrypt => f.pick(&[16, 16, 16, 12]),
                Direction::Decrypt => f.pick(&[16, 16, 16, 12, 11, 17, 0]),
            },
            aad_len: f.pick(&[Some(8192), Some(8192), None, Some(0), Some(u32::MAX)]),
        }
    });
    let tag = f.learned(&learned.tag);
    c::Gcm {
        step,
        aad: f.usually(0),
        end: f.pick(&[GcmEnd::More, GcmEnd::MakeTag, GcmEnd::CheckTag(tag)]),
    }
}

fn message(f: &mut Fields, learned: &Learned) -> c::DecryptMessage<'static> {
    c::DecryptMessage {
        key: f.token(learned),
        aad: f.usually(0),
        seal: learned.message_seal.unwrap_or(c::MessageSeal {
            nonce: [0; 12],
            tag: learned.tag,
        }),
    }
}

fn signed(scheme: Scheme, f: &mut Fields) -> Vec<u8> {
    if scheme.max_message_len().is_some() {
        f.bulk()
    } else {
        Vec::new()
    }
}

fn segment<'l>(f: &mut Fields, learned: &'l Learned) -> c::Segment<'l> {
    c::Segment {
        header: f.learned(&learned.seal_header),
        index: f.pick(&[0, 0, 1, u64::MAX]),
    }
}
