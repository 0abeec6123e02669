//! Draws the fields of requests from a script: mostly plausible, often at a boundary.

use arbitrary::Unstructured;
use teasel_descriptor::command::{MessageSeal, NewKey, StreamId, Tag};
use teasel_descriptor::limits::{CHUNK_LEN, WHOLE_MESSAGE_LEN};
use teasel_descriptor::tags::Tags;
use teasel_descriptor::wire::Packed;
use teasel_descriptor::{
    Curve, Direction, Hash, KeyRef, KeyType, MlDsa, MlKem, Name, Ownership, Padding, PrivateKey,
    PublicKey, Scheme, SecretRef, Token, UseBits,
};

use crate::{Allowed, keys};

const NAMES: &[&str] = &["hostile-a", "hostile-b", "hostile-c", "hostile-d"];
/// Two of the names, encoded.
const DESTINATIONS: &[u8] = b"\x09hostile-a\x09hostile-b";
const LENGTHS: &[usize] = &[
    0, 1, 12, 16, 20, 24, 32, 48, 64, 65, 66, 128, 129, 1024, 1025, 4097,
];
const BULK_LENGTHS: &[usize] = &[4096, 32769, WHOLE_MESSAGE_LEN, CHUNK_LEN, CHUNK_LEN + 16];

/// What earlier replies held.
#[derive(Default)]
pub struct Learned {
    pub tokens: Vec<Token>,
    pub streams: Vec<StreamId>,
    pub reset: [u8; 16],
    pub seal_header: Vec<u8>,
    pub ciphertext: Vec<u8>,
    pub message_seal: Option<MessageSeal>,
    pub tag: Tag,
    /// A signature, or an RSA ciphertext.
    pub block: Vec<u8>,
}

/// The script. Once it is exhausted, every choice is the first.
pub struct Fields<'a> {
    script: Unstructured<'a>,
    allowed: Allowed,
}

impl<'a> Fields<'a> {
    pub fn new(script: Unstructured<'a>, allowed: Allowed) -> Self {
        Fields { script, allowed }
    }

    pub fn is_exhausted(&self) -> bool {
        self.script.is_empty()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.script.choose_index(bound).unwrap_or(0)
    }

    pub fn rarely(&mut self, one_in: usize) -> bool {
        self.below(one_in) == one_in - 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn byte(&mut self) -> u8 {
        self.below(256) as u8
    }

    pub fn number(&mut self) -> u32 {
        let any = self.script.arbitrary().unwrap_or(0);
        self.pick(&[0, any & 0xff, any & 0x1fff, u32::MAX, any])
    }

    /// Bytes straight from the script.
    pub fn noise(&mut self) -> Vec<u8> {
        let len = self.below(48).min(self.script.len());
        self.script.bytes(len).unwrap_or_default().to_vec()
    }

    /// A field of a length that means something to some algorithm.
    pub fn bytes(&mut self) -> &'static [u8] {
        let len = if self.rarely(8) {
            self.below(256)
        } else {
            self.pick(LENGTHS)
        };
        self.filled(len)
    }

    /// A field that usually has `len` bytes.
    pub fn usually(&mut self, len: usize) -> &'static [u8] {
        if self.rarely(4) {
            self.bytes()
        } else {
            self.filled(len)
        }
    }

    fn filled(&mut self, len: usize) -> &'static [u8] {
        static FILLS: [[u8; 4097]; 4] = [[0x5a; 4097], [0; 4097], [1; 4097], [0xff; 4097]];
        &FILLS[self.below(FILLS.len())][..len]
    }

    pub fn bulk(&mut self) -> Vec<u8> {
        if self.rarely(32) {
            return vec![self.byte(); self.pick(BULK_LENGTHS)];
        }
        self.bytes().to_vec()
    }

    /// What a reply held, or else anything.
    pub fn learned<'l>(&mut self, known: &'l [u8]) -> &'l [u8] {
        if self.rarely(4) { self.bytes() } else { known }
    }

    pub fn hash(&mut self) -> Hash {
        self.pick(Hash::ALL)
    }

    pub fn direction(&mut self) -> Direction {
        self.pick(&[Direction::Encrypt, Direction::Decrypt])
    }

    pub fn name(&mut self) -> Name<'static> {
        Name::new(self.pick(NAMES)).expect("the names are valid")
    }

    pub fn after(&mut self) -> Option<Name<'static>> {
        self.rarely(2).then(|| self.name())
    }

    pub fn ownership(&mut self) -> Ownership {
        Ownership {
            owner: self.pick(&[0, 0, 1000, u32::MAX]),
            group: self.pick(&[None, Some(0), Some(1000)]),
        }
    }

    pub fn stream(&mut self, learned: &Learned) -> StreamId {
        self.recent(&learned.streams)
            .unwrap_or_else(|| self.number())
    }

    pub fn token(&mut self, learned: &Learned) -> Token {
        self.recent(&learned.tokens).unwrap_or(Token {
            id: learned.tokens.last().map_or([0; 16], |token| token.id),
            proof: [0; 32],
        })
    }

    fn recent<T: Copy>(&mut self, known: &[T]) -> Option<T> {
        let age = self.below(known.len().clamp(1, 4));
        let item = known.iter().rev().nth(age).copied();
        item.filter(|_| !self.rarely(16))
    }

    pub fn secret_ref(&mut self, stored: bool, learned: &Learned) -> SecretRef<'static> {
        if stored != self.rarely(16) {
            SecretRef::Stored(self.token(learned))
        } else {
            SecretRef::Raw(self.usually(32))
        }
    }

    pub fn key_ref(&mut self, learned: &Learned) -> KeyRef<'static> {
        if self.rarely(2) {
            KeyRef::Raw(self.private_key())
        } else {
            KeyRef::Stored(self.token(learned))
        }
    }

    pub fn key_type(&mut self) -> KeyType {
        let (curve, bits) = (self.pick(Curve::ALL), self.number() as u16);
        self.pick(&[
            KeyType::Aes(256),
            KeyType::Aes(bits),
            KeyType::Hmac,
            KeyType::Ec(curve),
            KeyType::Ed25519,
            KeyType::X25519,
            KeyType::MlDsa(MlDsa::MlDsa44),
            KeyType::MlKem(MlKem::MlKem768),
            KeyType::Rsa(bits),
        ])
    }

    pub fn tags(&mut self) -> Tags<'static> {
        Tags(match self.below(8) {
            0..4 => &[],
            4 => self.pick(&[&[], crate::owned::TAGS]),
            5 => b"\x01\x00\x03tls\x02\x02\x01\x03\x03\x01",
            6 => self.pick(&[&b"\x04\x20"[..], b"\x04\x00", b"\x05", b"\x00\x01\x7f"]),
            _ => self.bytes(),
        })
    }

    pub fn new_key(&mut self, key_type: KeyType) -> NewKey<'static> {
        let fitting = UseBits::new(key_type.uses(), key_type);
        let any = UseBits::from_bits(self.byte().into());
        let some = UseBits::from_bits(any.bits() & fitting.bits());
        let destinations = self.pick(&[0, 0, 0, 0, 0, 10, 10, 15, 20]);
        NewKey {
            name: self.name(),
            ownership: self.ownership(),
            uses: self.pick(&[fitting, fitting, some, any]),
            destinations: Packed(&DESTINATIONS[..destinations]),
        }
    }

    fn valid<T: Copy>(&mut self, rsa_last: &[T]) -> T {
        self.pick(&rsa_last[..rsa_last.len() - usize::from(!self.allowed.rsa)])
    }

    /// A valid key, or one with a single bad number.
    pub fn private_key(&mut self) -> PrivateKey<'static> {
        let mut key = self.valid(&keys::PRIVATE);
        let numbers = match &mut key {
            PrivateKey::Rsa { n, e, d, crt } => match crt.take_if(|_| self.rarely(4)).is_some() {
                true => vec![n, e, d],
                false => crt.iter_mut().fold(vec![n, e, d], |mut all, c| {
                    all.extend([&mut c.p, &mut c.q, &mut c.dp, &mut c.dq, &mut c.qinv]);
                    all
                }),
            },
            PrivateKey::Ec { scalar, point, .. } => vec![scalar, point],
            PrivateKey::Ed25519 { seed, public }
            | PrivateKey::MlDsa { seed, public, .. }
            | PrivateKey::MlKem { seed, public, .. } => vec![seed, public],
            PrivateKey::X25519 { scalar, public } => vec![scalar, public],
            PrivateKey::Aes(key) | PrivateKey::Hmac(key) => vec![key],
        };
        self.maybe_replace_one(numbers);
        key
    }

    /// A valid key, or one with a single bad number.
    pub fn public_key(&mut self) -> PublicKey<'static> {
        let mut key = self.valid(&keys::PUBLIC);
        self.maybe_replace_one(match &mut key {
            PublicKey::Rsa { n, e } => vec![n, e],
            PublicKey::Ec { point: key, .. }
            | PublicKey::Ed25519(key)
            | PublicKey::X25519(key)
            | PublicKey::MlDsa { bytes: key, .. }
            | PublicKey::MlKem { bytes: key, .. } => {
                vec![key]
            }
        });
        key
    }

    fn maybe_replace_one(&mut self, mut numbers: Vec<&mut &'static [u8]>) {
        if self.rarely(4) {
            let at = self.below(numbers.len());
            let len = numbers[at].len();
            *numbers[at] = if self.rarely(2) {
                self.bytes()
            } else {
                self.filled(len)
            };
        }
    }

    /// A scheme, and a digest that usually fits it.
    pub fn scheme(&mut self) -> (Scheme, &'static [u8]) {
        let hash = self.hash();
        let (scheme, len) = match self.below(7) {
            0 => (Scheme::Ecdsa, hash.digest_len()),
            1 => (Scheme::Ed25519, 0),
            2 => (Scheme::RsaPkcs1(hash), hash.digest_len()),
            3 => (Scheme::RsaPkcs1Bare, 36),
            4 => (Scheme::MlDsa, self.pick(&[0, 255, 256])),
            5 => (Scheme::MlDsaMu, 64),
            _ => {
                let salt_len = self.rarely(2).then(|| self.number() as u16);
                let mgf = self.hash();
                (
                    Scheme::RsaPss {
                        hash,
                        mgf,
                        salt_len,
                    },
                    hash.digest_len(),
                )
            }
        };
        (scheme, self.usually(len))
    }

    pub fn padding(&mut self) -> Padding<'static> {
        match self.below(4) {
            0 => Padding::Pkcs1,
            1 => Padding::Raw,
            2 => Padding::Pkcs1Block,
            _ => Padding::Oaep {
                hash: self.hash(),
                mgf: self.hash(),
                label: self.usually(0),
            },
        }
    }
}
