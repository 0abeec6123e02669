//! The proofs in a key's tokens, which are all cut from the one in its record.

use teasel_descriptor::{Fault, KeyInfo, Token};

use super::keyring::{Keyring, StoredKey};
use crate::Result;
use crate::memory::same;
use crate::platform::Platform;
use crate::session::Caller;

/// A group's token has the first half of the proof, and an onlooker's the second. The rest is zeroes.
const HALF: usize = 16;

impl Keyring {
    /// The key that `token` is for, even if it is an onlooker's. It must not be used.
    pub fn look_at(&mut self, platform: &impl Platform, token: &Token) -> Result<StoredKey<'_>> {
        let key = self.by_id(platform, &token.id)?;
        match check(key.body.proof, token) {
            Ok(()) | Err(Fault::OwnedByTa) => Ok(key),
            Err(fault) => Err(fault),
        }
    }
}

/// The token that a user or group of Linux gets. For a TA's key that is an onlooker's, which gives
/// the key's certificates and statements, and cannot use it.
pub fn for_linux(info: &KeyInfo, proof: [u8; 32], caller: Option<Caller>) -> Token {
    let proof = match caller {
        _ if info.tags.owner_ta().is_some() => onlookers(proof),
        Some(Caller::Group(_)) => groups(proof),
        _ => proof,
    };
    Token { id: info.id, proof }
}

/// Checks that `token` may use the key whose record has `proof`.
pub fn check(proof: [u8; 32], token: &Token) -> Result<()> {
    if same(&proof, &token.proof) | same(&groups(proof), &token.proof) {
        Ok(())
    } else if same(&onlookers(proof), &token.proof) {
        Err(Fault::OwnedByTa)
    } else {
        Err(Fault::Denied)
    }
}

fn groups(mut proof: [u8; 32]) -> [u8; 32] {
    proof[HALF..].fill(0);
    proof
}

fn onlookers(mut proof: [u8; 32]) -> [u8; 32] {
    proof[..HALF].fill(0);
    proof
}
