//! Each command, once: its request, its identifier and its reply.
//!
//! "Input" and "output" are the call's bulk data; a command that mentions neither has none.

#![expect(missing_docs, reason = "each command's text covers its fields")]

mod asymmetric;
mod fleet;
mod lattice;
mod owned;
mod reset;
mod store;
mod symmetric;
mod vault;
mod workers;

pub use asymmetric::*;
pub use fleet::*;
pub use lattice::*;
pub use owned::*;
pub use reset::*;
pub use store::*;
pub use symmetric::*;
pub use vault::*;
pub use workers::*;

use serde::{Deserialize, Serialize};

use crate::limits::{
    CIPHERTEXT_LEN, MESSAGE_LEN, PUBLIC_KEY_LEN, RANDOM_LEN, RSA_MAX_BITS, SHARED_SECRET_LEN,
    SIGNATURE_LEN, SUBJECT_LEN,
};

/// A request, tied to its identifier and its reply.
pub trait Command: Serialize {
    const ID: CommandId;
    /// Room that the client leaves for the reply.
    const REPLY_CAPACITY: usize;
    type Reply<'r>: Serialize + Deserialize<'r>;

    /// The same, for a request whose reply may be longer than is usual.
    fn reply_capacity(&self) -> usize {
        Self::REPLY_CAPACITY
    }
}

macro_rules! commands {
    ($($id:literal $name:ident $(<$life:lifetime>)? => $reply:ty, $capacity:expr $(, $more:path)?;)*) => {
        /// The GlobalPlatform command identifiers.
        #[derive(Clone, Copy, Debug, Eq, PartialEq)]
        #[repr(u32)]
        pub enum CommandId {
            $($name = $id,)*
        }

        impl CommandId {
            pub const ALL: &'static [CommandId] = &[$(CommandId::$name,)*];

            pub const fn from_number(number: u32) -> Option<CommandId> {
                match number {
                    $($id => Some(CommandId::$name),)*
                    _ => None,
                }
            }
        }

        $(impl$(<$life>)? Command for $name$(<$life>)? {
            const ID: CommandId = CommandId::$name;
            const REPLY_CAPACITY: usize = $capacity;
            type Reply<'r> = $reply;
            $(fn reply_capacity(&self) -> usize { $more(self) })?
        }
        const _: () = assert!(MESSAGE_LEN.checked_sub($capacity).is_some());)*
    };
}

/// Room for `len` bytes and their length.
const fn bytes(len: usize) -> usize {
    (len + 2).next_multiple_of(8)
}

const RSA_LEN: usize = RSA_MAX_BITS / 8;
/// Three numbers as wide as the modulus, five half as wide, and their lengths.
const RSA_KEY: usize = 6 * RSA_LEN;
/// A public key, and room for its description and token.
const OPENED_KEY: usize = PUBLIC_KEY_LEN + 1024;
/// A public key, and room for the rest of its certificate.
const STATEMENT: usize = PUBLIC_KEY_LEN + 2048;

const ENCAPSULATION: usize = bytes(CIPHERTEXT_LEN) + bytes(SHARED_SECRET_LEN);

/// Room is copied and wiped on every call, so other signatures do not pay for ML-DSA's.
fn signature_room(request: &Sign) -> usize {
    let is_long = matches!(
        request.scheme,
        crate::Scheme::MlDsa | crate::Scheme::MlDsaMu
    );
    bytes(if is_long { SIGNATURE_LEN } else { RSA_LEN })
}

// `Verify` carries both, beside a digest.
const _: () = assert!(PUBLIC_KEY_LEN + SIGNATURE_LEN + RSA_LEN <= MESSAGE_LEN);

commands! {
    0x01 Status => StatusReply<'r>, 128;
    0x02 CopyStream => StreamId, 8;
    0x03 CloseStream => (), 8;

    0x10 Digest<'a> => Progress<'r>, 72;
    0x11 Cipher<'a> => (), 8;
    0x12 Gcm<'a> => GcmReply, 24;
    0x13 Random => &'r [u8], bytes(RANDOM_LEN);
    0x14 EncryptMessage<'a> => MessageSeal, 32;
    0x15 DecryptMessage<'a> => (), 8;
    0x16 Reencrypt<'a> => MessageSeal, 32;

    0x20 Sign<'a> => &'r [u8], bytes(RSA_LEN), signature_room;
    0x21 Verify<'a> => bool, 8;
    0x22 Encrypt<'a> => &'r [u8], bytes(RSA_LEN);
    0x23 Decrypt<'a> => &'r [u8], bytes(RSA_LEN);
    0x24 Derive<'a> => &'r [u8], bytes(SHARED_SECRET_LEN);
    0x25 GenerateRsa => crate::PrivateKey<'r>, RSA_KEY;
    0x26 Encapsulate<'a> => Encapsulation<'r>, ENCAPSULATION;
    0x27 Decapsulate<'a> => &'r [u8], bytes(SHARED_SECRET_LEN);
    0x28 ExpandSeed<'a> => &'r [u8], bytes(PUBLIC_KEY_LEN);
    0x29 SignWithSeed<'a> => &'r [u8], bytes(SIGNATURE_LEN);
    0x2a EncapsulateWith<'a> => Encapsulation<'r>, ENCAPSULATION;
    0x2b DecapsulateWithSeed<'a> => &'r [u8], bytes(SHARED_SECRET_LEN);

    0x30 CreateKey<'a> => OpenedKey<'r>, OPENED_KEY;
    0x31 ImportKey<'a> => OpenedKey<'r>, OPENED_KEY;
    0x32 OpenKey<'a> => OpenedKey<'r>, OPENED_KEY;
    0x33 ListKeys<'a> => Page<'r>, MESSAGE_LEN;
    0x34 DeleteKey<'a> => (), 8;
    0x35 CheckStore => StoreReport, 16;
    0x36 SetTags<'a> => (), 8;
    0x37 PutCertificates<'a> => (), 8;
    0x38 GetCertificates => u32, 8;

    0x40 Enrol<'a> => &'r [u8], 1024 + SUBJECT_LEN;
    0x41 Attest<'a> => &'r [u8], STATEMENT;
    0x42 PinSender<'a> => (), 8;
    0x43 Provision => crate::wire::Packed<'r>, MESSAGE_LEN;
    0x44 ReleaseSecrets => Relay, 72;
    0x45 HandOver<'a> => Senders<'r>, 136;
    0x46 PrepareReset => (), 8;
    0x47 LatestReset => Option<ResetState>, 88;
    0x48 FinishReset => (), 8;

    0x50 StartSeal => &'r [u8], 64;
    0x51 SealSegment<'a> => Tag, 16;
    0x52 UnsealSegment<'a> => (), 8;
    0x53 PutSecret<'a> => (), 8;
    0x54 GetSecret<'a> => u32, 8;
    0x55 DeleteSecret<'a> => (), 8;
    0x56 ListSecrets<'a> => Page<'r>, MESSAGE_LEN;
    0x57 RelayKey => [u8; 32], 32;
    0x58 AcceptSecrets => (), 8;
    0x59 OfferReset => ResetOffer, 80;
    0x5a DecideReset => [u8; 32], 32;
    0x5c PutOwnedSecret<'a> => (), 8;
    0x5d DeliverSecret<'a> => (), 8;
    0x5e GetOwnedSecret<'a> => OwnedSecret<'r>, 80;
    0x5f DeviceId => [u8; 32], 32;

    0x60 LeaseKey => LeasedKey<'r>, MESSAGE_LEN;
    0x61 AdmitKey<'a> => (), 0;
    0x62 StoreKey<'a> => OpenedKey<'r>, CreateKey::REPLY_CAPACITY;
    0x63 StartLease => (), 0;
    0x64 EndLease => (), 0;
    0x65 CheckLease => (), 0;

    0x70 OpenOwnedKey<'a> => OpenedOwnedKey<'r>, OPENED_KEY + 72;
}

impl CommandId {
    /// Whether the command writes to secure storage whenever it succeeds. Any other has the same
    /// effect there if it is repeated.
    pub const fn changes_store(self) -> bool {
        use CommandId::*;
        matches!(
            self,
            CreateKey
                | StoreKey
                | ImportKey
                | DeleteKey
                | SetTags
                | PutCertificates
                | PinSender
                | Provision
                | HandOver
                | PrepareReset
                | AcceptSecrets
                | PutSecret
                | PutOwnedSecret
                | DeliverSecret
                | DeleteSecret
        )
    }
}

/// Asks any TA about itself.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Status;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct StatusReply<'a> {
    pub release: &'a str,
    /// True on a backend that runs in the caller's world and so protects nothing.
    pub software: bool,
    /// Commands other than this one that the instance has carried out.
    pub served: u64,
    pub sessions: u32,
    pub streams: u32,
    /// Bytes of the instance's heap that its own code holds.
    pub heap_used: u32,
    pub device: crate::DeviceState,
    /// Whether the firmware lets the worker TA use stored keys.
    pub workers: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A TA refuses a call that leaves less room than it expects, so a key type that changes one of
    /// these changes the protocol's version.
    #[test]
    fn the_room_for_replies_belongs_to_the_protocol_version() {
        let room = [
            Random::REPLY_CAPACITY,
            Sign::REPLY_CAPACITY,
            Decrypt::REPLY_CAPACITY,
            Derive::REPLY_CAPACITY,
            GenerateRsa::REPLY_CAPACITY,
            OpenKey::REPLY_CAPACITY,
            Attest::REPLY_CAPACITY,
        ];
        let expected = (3, [4104, 520, 520, 72, 3072, 3616, 4640]);
        assert_eq!((crate::wire::VERSION, room), expected);
    }
}
