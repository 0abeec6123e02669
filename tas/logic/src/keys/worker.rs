//! The worker TA: one client's public-key arithmetic, beside that of the others.
//!
//! The keys TA stays the owner of storage and rules. A worker leases from it the keys that its
//! client has tokens for, and hands it the keys that it generates.

use alloc::vec::Vec;

use teasel_descriptor::command::{
    AdmitKey, CommandId, CreateKey, LeaseKey, LeasedKey, OpenedKey, StoreKey,
};
use teasel_descriptor::{Fault, KeyId, Ta, Token, Uses, wire};
use zeroize::Zeroizing;

use super::keyring::require_uses;
use super::loaded::{Granted, Loaded, StoredKeys};
use super::{manage, operations};
use crate::call::Call;
use crate::instance::Service;
use crate::leases::List;
use crate::memory::{Bytes, copied, push, same};
use crate::peer::Peer;
use crate::platform::Platform;
use crate::session::{Caller, Session};
use crate::{Result, SessionId};

/// Most keys that a worker holds. Any other costs a call to the keys TA.
const CAPACITY: usize = 16;

pub struct Worker<P: Platform> {
    leased: Leased<P>,
    loaded: Loaded<P>,
}

struct Leased<P: Platform> {
    keys_ta: Peer<P>,
    list: List<P>,
    /// The oldest first.
    held: Vec<Held>,
    cache_only: bool,
}

struct Held {
    id: KeyId,
    /// The proof that the keys TA accepted.
    proof: Zeroizing<[u8; 32]>,
    /// An encoded [`LeasedKey`].
    key: Bytes,
}

impl<P: Platform> Service<P> for Worker<P> {
    const CHECKS_IDENTITY: bool = true;

    fn needs_entropy(_: CommandId) -> bool {
        true
    }

    fn serve(&mut self, platform: &P, session: &Session, call: &mut Call) -> Result<()> {
        if call.id == CommandId::CreateKey {
            return create_key(platform, session.caller, call);
        }
        self.leased.cache_only = call.cache_only;
        let outcome = self.operate(platform, session.id, call);
        if matches!(outcome, Err(Fault::NoMemory | Fault::KeyGone)) {
            self.loaded.clear();
        }
        match outcome {
            // The keys TA may have died long ago.
            Err(Fault::NoMemory | Fault::Unreachable) => self.operate(platform, session.id, call),
            outcome => outcome,
        }
    }

    fn close_session(&mut self, session: SessionId) {
        self.loaded.close_session(session);
    }

    fn open_streams(&self) -> usize {
        0
    }
}

impl<P: Platform> Worker<P> {
    fn operate(&mut self, platform: &P, session: SessionId, call: &mut Call) -> Result<()> {
        operations::serve(platform, &mut self.loaded, &mut self.leased, session, call)
    }
}

impl<P: Platform> StoredKeys<P> for Leased<P> {
    fn grant(&mut self, platform: &P, token: &Token, uses: Uses) -> Result<Granted<'_>> {
        self.list.connect(platform, self.cache_only)?;
        let is_it = |held: &Held| held.id == token.id && same(&*held.proof, &token.proof);
        if !(self.held.iter().any(is_it) && self.list.has(token.id)) {
            self.held.retain(|held| !is_it(held));
            self.lease(platform, token)?;
        }
        let held = self.held.iter().find(|held| is_it(held));
        let held = held.ok_or(Fault::Internal)?;
        let LeasedKey { key, uses: allowed } = wire::decode(&held.key)?;
        let allowed = require_uses(key.key_type(), allowed, uses)?;
        Ok(Granted::leased(token.id, key, allowed))
    }
}

impl<P: Platform> Leased<P> {
    fn lease(&mut self, platform: &P, token: &Token) -> Result<()> {
        self.keys_ta.connect(platform, self.cache_only)?;
        let reply = self.keys_ta.call(&LeaseKey(*token), self.cache_only)?;
        let mut is_full = self.held.len() >= CAPACITY;
        self.held.retain(|_| !core::mem::take(&mut is_full));
        let held = Held {
            id: token.id,
            proof: Zeroizing::new(token.proof),
            // The reply has room for any key.
            key: copied(&reply)?,
        };
        push(&mut self.held, held)
    }
}

/// The keys TA is asked before the key is generated, since it also renews the random generator.
fn create_key<P: Platform>(platform: &P, caller: Caller, call: &mut Call) -> Result<()> {
    let request @ CreateKey { new, tags, .. } = call.plain_request()?;
    let uid = caller.uid()?;
    // Each call has a session of its own, as the keys TA may restart in between.
    let mut keys_ta = Peer::new(Ta::Keys);
    keys_ta.connect(platform, call.cache_only)?;
    keys_ta.call(&AdmitKey { uid, request }, call.cache_only)?;
    keys_ta.disconnect();

    let key = manage::generate(platform, &request)?;
    let key = key.parts()?;
    keys_ta.connect(platform, call.cache_only)?;
    let request = StoreKey {
        uid,
        new,
        key,
        tags,
    };
    let reply = keys_ta.call(&request, call.cache_only)?;
    call.reply::<CreateKey>(&wire::decode::<OpenedKey>(&reply)?)
}

impl<P: Platform> Default for Worker<P> {
    fn default() -> Self {
        Worker {
            leased: Leased {
                keys_ta: Peer::new(Ta::Keys),
                list: List::default(),
                held: Vec::new(),
                cache_only: true,
            },
            loaded: Loaded::default(),
        }
    }
}
