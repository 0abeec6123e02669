//! The GlobalPlatform entry points, in safe types.

use teasel_descriptor::Ta;

use crate::Result;
use crate::platform::Shared;

pub const LOGIN_TA: u32 = 0xf000_0000;

/// One instance of a TA. The TEE makes one call at a time, and drops it to destroy it.
///
/// On a fault the TEE returns its [`gp_code`](teasel_descriptor::Fault::gp_code).
pub trait Entry {
    /// `TA_OpenSessionEntryPoint`.
    fn open_session(&mut self, client: Identity, params: &[Param; 4]) -> Result<SessionId>;

    /// `TA_InvokeCommandEntryPoint`. Values go back to the client whatever the outcome.
    fn invoke(&mut self, session: SessionId, command: u32, params: &mut [Param; 4]) -> Result<()>;

    /// `TA_CloseSessionEntryPoint`.
    fn close_session(&mut self, session: SessionId);

    /// Drops all that was read from storage, for a platform whose storage has other writers.
    /// Sessions and streams go on.
    fn forget_storage(&mut self);
}

/// Names a session within its instance.
pub type SessionId = u32;

/// The client, as the TEE reports it: `TEE_Identity`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Identity {
    /// `TEE_LOGIN_PUBLIC` (0), `TEE_LOGIN_USER` (1), `TEE_LOGIN_GROUP` (2) or that of
    /// [a TA](Self::of_ta). Any other is refused.
    pub login: u32,
    /// Linux's UUIDv5 of `uid=<hex>` or `gid=<hex>`, in RFC 4122 byte order.
    pub uuid: [u8; 16],
}

impl Identity {
    /// `TEE_LOGIN_TRUSTED_APP`, with the UUID of `ta`. A TEE must never let Linux claim that login.
    pub const fn of_ta(ta: Ta) -> Identity {
        Identity::of_uuid(ta.uuid_bits())
    }

    /// The same, for any TA.
    pub const fn of_uuid(uuid: u128) -> Identity {
        Identity {
            login: LOGIN_TA,
            uuid: uuid.to_be_bytes(),
        }
    }
}

/// One of a call's four parameters.
#[derive(Clone, Copy)]
pub enum Param<'a> {
    /// Unused.
    None,
    /// The numbers `a` and `b`.
    Value(Flow, [u32; 2]),
    /// A memory reference. A null one is empty, and the TA never changes a size.
    Memref(Flow, Shared<'a>),
}

/// Which way a parameter goes, seen from the TA.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[expect(missing_docs, reason = "the names are GlobalPlatform's own")]
pub enum Flow {
    In,
    Out,
    InOut,
}
