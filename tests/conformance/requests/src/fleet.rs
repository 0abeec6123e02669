//! The files and fields of provisioning and resets. No signature here is valid, and a wrapped file
//! has its plaintext in place of its ciphertext, for a target to encrypt if it can.

use serde::Serialize;
use teasel_descriptor::command::{Enrol, Relay, ResetOffer, Senders};
use teasel_descriptor::fleet::{
    Envelope, HANDOVER_MAGIC, Handover, Header, Item, Kem, KeyItem, Owner, SIGNATURE_LEN,
    SecretItem, WRAPPED_MAGIC, v1,
};
use teasel_descriptor::limits::DELIVERY_ITEMS;
use teasel_descriptor::wire;

use crate::commands::certificates;
use crate::fields::Fields;
use crate::{Call, keys, owned};

/// An offer whose verdicts are 32 zeroes and 32 ones.
pub const OFFER: ResetOffer = ResetOffer {
    id: [0; 16],
    commit: *b"\x66\x68\x7a\xad\xf8\x62\xbd\x77\x6c\x8f\xc1\x8b\x8e\x9f\x8e\x20\
        \x08\x97\x14\x85\x6e\xe2\x33\xb3\x90\x2a\x59\x1d\x0d\x5f\x29\x25",
    abort: *b"\x72\xcd\x6e\x84\x22\xc4\x07\xfb\x6d\x09\x86\x90\xf1\x13\x0b\x7d\
        \xed\x7e\xc2\xf7\xf5\xe1\xd3\x0b\xd9\xd5\x21\xf0\x15\x36\x37\x93",
};

/// The encoding of `value`.
pub fn encoded(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = vec![0; wire::encoded_len(value).expect("it encodes")];
    wire::encode(value, &mut bytes).expect("there is room");
    bytes
}

pub fn enrol(f: &mut Fields) -> Call {
    let name = b"\x30\x0c\x31\x0a\x30\x08\x06\x03\x55\x04\x03\x0c\x01x";
    let subject = f.rarely(2).then(|| f.learned(name));
    Call::new(&Enrol { subject })
}

pub fn senders(f: &mut Fields) -> Senders<'static> {
    Senders {
        sender: f.learned(keys::EC_POINT),
        spare: maybe_point(f),
    }
}

pub fn handover(f: &mut Fields) -> Vec<u8> {
    let Senders { sender, spare } = senders(f);
    let handover = Handover {
        signer: f.learned(keys::EC_POINT),
        serial: f.number().into(),
        sender,
        spare,
    };
    [
        HANDOVER_MAGIC,
        &encoded(&handover)[..],
        f.usually(SIGNATURE_LEN),
    ]
    .concat()
}

pub fn wrapped_file(f: &mut Fields) -> Vec<u8> {
    let (sender, enc) = (maybe_point(f), f.learned(keys::EC_POINT));
    if f.rarely(4) {
        let key = f.private_key();
        let new = f.new_key(key.key_type());
        let ciphertext = &encoded(&v1::Delivery { new, key });
        let envelope = v1::Envelope {
            sender,
            enc,
            ciphertext,
        };
        return [v1::MAGIC, &encoded(&envelope)[..]].concat();
    }
    let count = f.pick(&[1, 1, 2, 3, 0]) + if f.rarely(32) { DELIVERY_ITEMS } else { 0 };
    let mut ciphertext: Vec<u8> = (0..count).flat_map(|_| item(f)).collect();
    if f.rarely(16) {
        ciphertext.extend(f.noise());
    }
    let header = Header {
        kem: Kem::MlKem768P256,
        sender,
        has_secrets: !f.rarely(4),
    };
    let envelope = Envelope {
        header,
        enc,
        ciphertext: &ciphertext,
    };
    let signature = sender.map_or(&[][..], |_| f.usually(SIGNATURE_LEN));
    [WRAPPED_MAGIC, &encoded(&envelope)[..], signature].concat()
}

pub fn relay_key(f: &mut Fields) -> [u8; 32] {
    [f.pick(&[0x5a, 0x5a, 0, 0xff]); 32]
}

pub fn relay(f: &mut Fields) -> Relay {
    Relay {
        public: relay_key(f),
        nonce: [0; 12],
        tag: [0; 16],
        len: f.number(),
    }
}

fn item(f: &mut Fields) -> Vec<u8> {
    let chain;
    encoded(&match f.below(4) {
        0 | 1 => {
            let key = f.private_key();
            let new = f.new_key(key.key_type());
            let tags = f.tags();
            Item::Key(KeyItem {
                name: new.name,
                owner: tags
                    .owner_ta()
                    .map_or(Owner::User(new.ownership), Owner::Ta),
                uses: new.uses,
                destinations: new.destinations,
                tags,
                key,
            })
        }
        2 => Item::Secret(SecretItem {
            name: f.name(),
            owner: owned::owner(f),
            replace: f.rarely(2),
            value: f.bytes(),
        }),
        _ => {
            chain = certificates(f);
            Item::Certificates {
                name: f.name(),
                chain: &chain,
            }
        }
    })
}

fn maybe_point(f: &mut Fields) -> Option<&'static [u8]> {
    f.rarely(2).then(|| f.learned(keys::EC_POINT))
}
