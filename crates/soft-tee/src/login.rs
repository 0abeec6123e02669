//! Client identities, hashed as Linux's TEE driver hashes them.

use optee_teec_sys::{TEEC_LOGIN_GROUP, TEEC_LOGIN_PUBLIC, TEEC_LOGIN_USER};
use sha1::{Digest, Sha1};
use teasel_ta_logic::Identity;

const NAMESPACE: u128 = 0x58ac9ca0_2086_4683_a1b8_ec4bc08e01b6;

/// Who opens a session. The TEE believes it, so the caller has to have checked it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Login {
    /// Nobody in particular.
    Public,
    /// The user with this uid.
    User(u32),
    /// A member of the group with this gid.
    Group(u32),
    /// The TA with this UUID. No caller of the C functions can be one.
    Ta(u128),
}

impl Login {
    pub(crate) fn identity(self) -> Identity {
        let (login, uuid) = match self {
            Login::Ta(uuid) => return Identity::of_uuid(uuid),
            Login::Public => (TEEC_LOGIN_PUBLIC, [0; 16]),
            Login::User(uid) => (TEEC_LOGIN_USER, uuid_v5(&format!("uid={uid:x}"))),
            Login::Group(gid) => (TEEC_LOGIN_GROUP, uuid_v5(&format!("gid={gid:x}"))),
        };
        Identity { login, uuid }
    }
}

fn uuid_v5(name: &str) -> [u8; 16] {
    let hash = Sha1::new_with_prefix(NAMESPACE.to_be_bytes())
        .chain_update(name)
        .finalize();
    let mut uuid: [u8; 16] = std::array::from_fn(|at| hash[at]);
    uuid[6] = uuid[6] & 0x0f | 0x50;
    uuid[8] = uuid[8] & 0x3f | 0x80;
    uuid
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values come from Python's `uuid.uuid5`.
    #[test]
    fn identities_are_those_of_linux() {
        let uuid = |login: Login| u128::from_be_bytes(login.identity().uuid);
        assert_eq!(
            uuid(Login::User(1000)),
            0xfc34275c_d8dd_5ba7_968b_504718363b87
        );
        assert_eq!(
            uuid(Login::Group(0)),
            0xd93bc168_f863_58d3_a1fe_bb2039421b99
        );
    }
}
