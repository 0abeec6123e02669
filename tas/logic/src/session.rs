//! Who is calling, and the entropy that they brought.

use teasel_descriptor::command::TaId;
use teasel_descriptor::wire::ENTROPY_LEN;
use teasel_descriptor::{Fault, Hash, Ownership, Ta};
use zeroize::Zeroizing;

use crate::entropy::{self, Source};
use crate::entry::LOGIN_TA;
use crate::platform::{Platform, Shared};
use crate::primitives::hash;
use crate::slices::Checked;
use crate::{Identity, Result, SessionId};

pub const ROOT: u32 = 0;

const LOGIN_PUBLIC: u32 = 0;
const LOGIN_USER: u32 = 1;
const LOGIN_GROUP: u32 = 2;
/// The namespace of the UUIDs by which Linux reports logins.
const LINUX_NAMESPACE: u128 = 0x58ac9ca0_2086_4683_a1b8_ec4bc08e01b6;

pub struct Session {
    pub id: SessionId,
    pub caller: Caller,
    /// Until it has been given to the generator.
    entropy: Option<Zeroizing<[u8; ENTROPY_LEN]>>,
    awaited_reseed: bool,
}

/// A login whose claim has been checked.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Caller {
    Public,
    User(u32),
    Group(u32),
    /// The keys TA or a worker.
    Ta(Ta),
    /// Any other TA, which has only what was stored for it.
    OtherTa(TaId),
}

impl Session {
    /// `entropy` has [`ENTROPY_LEN`] bytes.
    pub fn new<P: Platform>(id: SessionId, caller: Caller, entropy: Shared) -> Self {
        let mut copy = Zeroizing::new([0; ENTROPY_LEN]);
        P::copy_in(entropy, &mut *copy);
        Session {
            id,
            caller,
            entropy: Some(copy),
            awaited_reseed: false,
        }
    }

    /// Mixes this client's entropy in, so that it need not trust what earlier clients brought.
    pub fn seed(&mut self, platform: &impl Platform, await_reseed: bool) -> Result<()> {
        if let Some(brought) = &self.entropy {
            entropy::mix(platform, Source::Client, &**brought)?;
            self.entropy = None;
        }
        if await_reseed && !self.awaited_reseed {
            platform.await_reseed();
            self.awaited_reseed = true;
        }
        Ok(())
    }
}

impl Caller {
    /// Accepts `claim` as the uid or gid if Linux would have derived the client's UUID from it.
    pub fn check(platform: &impl Platform, client: Identity, claim: u32) -> Result<Caller> {
        let (caller, prefix) = match client.login {
            LOGIN_PUBLIC => return Ok(Caller::Public),
            LOGIN_USER => (Caller::User(claim), b"uid="),
            LOGIN_GROUP => (Caller::Group(claim), b"gid="),
            _ if client == const { Identity::of_ta(Ta::Worker) } => {
                return Ok(Caller::Ta(Ta::Worker));
            }
            _ if client == const { Identity::of_ta(Ta::Keys) } => return Ok(Caller::Ta(Ta::Keys)),
            LOGIN_TA => return Ok(Caller::OtherTa(client.uuid)),
            _ => return Err(Fault::Denied),
        };
        let (digits, first) = hexadecimal(claim);
        let name = [
            &LINUX_NAMESPACE.to_be_bytes()[..],
            prefix,
            digits.at(first..)?,
        ];
        let mut uuid = [0; 16];
        uuid.set(hash(platform, Hash::Sha1, &name)?.at(..16)?)?;
        uuid[6] = uuid[6] & 0x0f | 0x50;
        uuid[8] = uuid[8] & 0x3f | 0x80;
        if uuid == client.uuid {
            Ok(caller)
        } else {
            Err(Fault::Denied)
        }
    }

    /// The uid, for what a group or public login may not do.
    pub fn uid(self) -> Result<u32> {
        match self {
            Caller::User(uid) => Ok(uid),
            _ => Err(Fault::Denied),
        }
    }

    /// Refuses all but a user or a group.
    pub fn require_login(self) -> Result<()> {
        match self {
            Caller::User(_) | Caller::Group(_) => Ok(()),
            Caller::Public | Caller::Ta(_) | Caller::OtherTa(_) => Err(Fault::Denied),
        }
    }

    /// The UUID, for what only an owning TA may do.
    pub fn other_ta(self) -> Result<TaId> {
        match self {
            Caller::OtherTa(uuid) => Ok(uuid),
            _ => Err(Fault::Denied),
        }
    }

    /// Refuses all but `ta`.
    pub fn require_ta(self, ta: Ta) -> Result<()> {
        (self == Caller::Ta(ta)).then_some(()).ok_or(Fault::Denied)
    }

    /// Refuses all but `owner` and root.
    pub fn require_owner(self, owner: u32) -> Result<()> {
        if [ROOT, owner].contains(&self.uid()?) {
            Ok(())
        } else {
            Err(Fault::Denied)
        }
    }

    /// Refuses all but the owner, the group and root.
    pub fn require_access(self, ownership: Ownership) -> Result<()> {
        match self {
            Caller::Group(gid) if ownership.group == Some(gid) => Ok(()),
            _ => self.require_owner(ownership.owner),
        }
    }
}

/// Eight lower-case digits, and the place of the first that `%x` would print.
fn hexadecimal(number: u32) -> ([u8; 8], usize) {
    let digit = |at: usize| b"0123456789abcdef"[(number >> (28 - 4 * at)) as usize & 15];
    (
        core::array::from_fn(digit),
        (number | 1).leading_zeros() as usize / 4,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_print_as_linux_prints_them() {
        for (number, text) in [(0, "0"), (16, "10"), (1000, "3e8"), (u32::MAX, "ffffffff")] {
            let (digits, first) = hexadecimal(number);
            assert_eq!(&digits[first..], text.as_bytes());
        }
    }

    #[test]
    fn a_group_may_use_but_does_not_own() {
        let ownership = Ownership {
            owner: 7,
            group: Some(9),
        };
        for (caller, uses, owns) in [
            (Caller::User(ROOT), true, true),
            (Caller::User(7), true, true),
            (Caller::Group(9), true, false),
            (Caller::User(9), false, false),
            (Caller::Group(7), false, false),
            (Caller::Group(0), false, false),
            (Caller::Public, false, false),
            (Caller::Ta(Ta::Worker), false, false),
            (Caller::OtherTa([0; 16]), false, false),
        ] {
            assert_eq!(caller.require_access(ownership).is_ok(), uses, "{caller:?}");
            assert_eq!(caller.require_owner(7).is_ok(), owns, "{caller:?}");
        }
    }
}
