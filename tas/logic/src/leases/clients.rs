//! How workers and the keys TA use the leases TA. No failure of it makes a key fail.

use alloc::vec::Vec;

use teasel_descriptor::command::CommandId;
use teasel_descriptor::{Fault, KeyId, Ta};

use super::CAPACITY;
use crate::Result;
use crate::memory::push;
use crate::peer::Peer;
use crate::platform::Platform;

/// The leases TA, as a worker sees it.
pub struct List<P: Platform> {
    peer: Peer<P>,
    /// It could not be loaded, so no call is sent back for the sake of loading it.
    is_missing: bool,
}

/// The leases TA, as the keys TA sees it.
pub struct Lessor<P: Platform> {
    pub list: List<P>,
    /// Every key that may be on the list, the oldest first.
    started: Vec<KeyId>,
}

impl<P: Platform> List<P> {
    /// Fails only with `NotCached`, so that the call comes again with leave to load the TA.
    pub fn connect(&mut self, platform: &P, cache_only: bool) -> Result<()> {
        match self.peer.connect(platform, cache_only) {
            Err(Fault::NotCached) if !self.is_missing => return Err(Fault::NotCached),
            outcome => self.is_missing = outcome.is_err(),
        }
        Ok(())
    }

    pub fn has(&mut self, id: KeyId) -> bool {
        self.peer.call_about(CommandId::CheckLease, id).is_ok()
    }
}

impl<P: Platform> Lessor<P> {
    /// Lets workers go on using a key, if it can.
    pub fn start(&mut self, id: KeyId) {
        self.started.retain(|started| *started != id);
        if let Some(&oldest) = self.started.first()
            && self.started.len() >= CAPACITY
        {
            self.end(|id| *id == oldest);
        }
        if push(&mut self.started, id).is_ok() {
            let _ = self.list.peer.call_about(CommandId::StartLease, id);
        }
    }

    /// Ends the leases that `is_over` picks. It cannot fail, since closing the session ends all.
    pub fn end(&mut self, is_over: impl Fn(&KeyId) -> bool) {
        let peer = &mut self.list.peer;
        self.started.retain(|id| {
            let ends = is_over(id);
            if ends && peer.call_about(CommandId::EndLease, *id).is_err() {
                peer.disconnect();
            }
            !ends
        });
    }
}

impl<P: Platform> Default for List<P> {
    fn default() -> Self {
        List {
            peer: Peer::new(Ta::Leases),
            is_missing: false,
        }
    }
}

impl<P: Platform> Default for Lessor<P> {
    fn default() -> Self {
        Lessor {
            list: List::default(),
            started: Vec::new(),
        }
    }
}
