//! Each command, once: its request, its identifier and its reply.
//!
//! "Input" and "output" are the call's bulk data; a command that mentions neither has none.

#![expect(missing_docs, reason = "each command's text covers its fields")]

mod asymmetric;
mod store;
mod symmetric;
mod vault;

pub use asymmetric::*;
pub use store::*;
pub use symmetric::*;
pub use vault::*;

use serde::{Deserialize, Serialize};

use crate::limits::{MESSAGE_LEN, RANDOM_LEN};

/// A request, tied to its identifier and its reply.
pub trait Command: Serialize {
    const ID: CommandId;
    /// Room that the client leaves for the reply.
    const REPLY_CAPACITY: usize;
    type Reply<'r>: Serialize + Deserialize<'r>;
}

macro_rules! commands {
    ($($id:literal $name:ident $(<$life:lifetime>)? => $reply:ty, $capacity:expr;)*) => {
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
        }
        const _: () = assert!($capacity <= MESSAGE_LEN);)*
    };
}

commands! {
    0x01 Status => StatusReply<'r>, 128;
    0x02 CopyStream => StreamId, 8;
    0x03 CloseStream => (), 8;

    0x10 Digest<'a> => Progress<'r>, 72;
    0x11 Cipher<'a> => (), 8;
    0x12 Gcm<'a> => GcmReply, 24;
    0x13 Random => &'r [u8], RANDOM_LEN + 8;
    0x14 EncryptMessage<'a> => MessageSeal, 32;
    0x15 DecryptMessage<'a> => (), 8;
    0x16 Reencrypt<'a> => MessageSeal, 32;

    0x20 Sign<'a> => &'r [u8], 520;
    0x21 Verify<'a> => bool, 8;
    0x22 Encrypt<'a> => &'r [u8], 520;
    0x23 Decrypt<'a> => &'r [u8], 520;
    0x24 Derive<'a> => &'r [u8], 72;
    0x25 GenerateRsa => crate::PrivateKey<'r>, 3072;

    0x30 CreateKey<'a> => OpenedKey<'r>, 2048;
    0x31 ImportKey<'a> => OpenedKey<'r>, 2048;
    0x32 OpenKey<'a> => OpenedKey<'r>, 2048;
    0x33 ListKeys<'a> => Page<'r>, MESSAGE_LEN;
    0x34 DeleteKey<'a> => (), 8;
    0x35 CheckStore => StoreReport, 16;

    0x40 Enrol => &'r [u8], 1024;
    0x41 Attest<'a> => &'r [u8], 3072;
    0x42 PinSender<'a> => (), 8;
    0x43 Provision<'a> => crate::KeyInfo<'r>, 256;

    0x50 StartSeal => &'r [u8], 64;
    0x51 SealSegment<'a> => Tag, 16;
    0x52 UnsealSegment<'a> => (), 8;
    0x53 PutSecret<'a> => (), 8;
    0x54 GetSecret<'a> => u32, 8;
    0x55 DeleteSecret<'a> => (), 8;
    0x56 ListSecrets<'a> => Page<'r>, MESSAGE_LEN;
}

impl CommandId {
    /// Whether the command writes to secure storage whenever it succeeds. Any other has the same
    /// effect there if it is repeated.
    pub const fn changes_store(self) -> bool {
        use CommandId::*;
        matches!(
            self,
            CreateKey | ImportKey | DeleteKey | PinSender | Provision | PutSecret | DeleteSecret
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
}
