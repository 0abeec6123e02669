//! Computations that stay open between calls.

use alloc::vec::Vec;

use teasel_descriptor::command::{CloseStream, CommandId, CopyStream, StreamId};
use teasel_descriptor::limits::STREAMS;
use teasel_descriptor::{Direction, Fault, Hash, KeyId};

use super::StoredAs;
use super::gcm_room::GcmRoom;
use super::spares::Keyed;
use crate::call::Call;
use crate::hmac::OuterKey;
use crate::instance::unused_id;
use crate::memory::{make_room, push, swap_remove};
use crate::platform::{DigestOperation, GcmOperation, Platform};
use crate::slices::Checked;
use crate::{Result, SessionId};

/// An instance with more streams than this must leave memory for logins and short operations.
const UNQUESTIONED_STREAMS: usize = 4;

pub struct Streams<P: Platform> {
    open: Vec<(Place, State<P>)>,
    last_id: StreamId,
}

/// A stream's claim on the table. It is good until the call ends.
#[derive(Clone, Copy)]
pub struct Place {
    id: StreamId,
    session: SessionId,
    key: Option<StoredAs>,
}

pub enum State<P: Platform> {
    /// With the key, it is an HMAC.
    Digest(Hash, P::Digest, Option<OuterKey>),
    Gcm(GcmMessage, Keyed<P::Gcm>),
}

/// What decides the steps that a GCM stream may still take.
#[derive(Clone, Copy)]
pub struct GcmMessage {
    pub direction: Direction,
    pub key_len: usize,
    pub tag_len: usize,
    pub has_input: bool,
    pub room: GcmRoom,
}

impl<P: Platform> Streams<P> {
    /// Finds a place for a new stream, before any work is done on it.
    pub fn admit(
        &mut self,
        platform: &P,
        session: SessionId,
        key: Option<StoredAs>,
    ) -> Result<Place> {
        let places = || self.open.iter().map(|(place, _)| place);
        let of_session = places().filter(|place| place.session == session).count();
        // Streams without a stored key count as those of one account.
        let account = key.map(|key| key.account);
        let of_account = places()
            .filter(|place| place.key.map(|key| key.account) == account)
            .count();
        if of_session.max(of_account) >= STREAMS {
            return Err(Fault::TooManyStreams);
        }
        if self.open.len() >= UNQUESTIONED_STREAMS {
            platform.require_spare_memory()?;
        }
        let id = unused_id(&mut self.last_id, |id| places().any(|place| place.id == id));
        make_room(&mut self.open)?;
        Ok(Place { id, session, key })
    }

    /// Takes a stream out for a step, so that it stays closed if the step fails.
    pub fn take(&mut self, session: SessionId, id: StreamId) -> Result<(Place, State<P>)> {
        let at = self.position(session, id)?;
        swap_remove(&mut self.open, at)
    }

    pub fn put(&mut self, place: Place, state: State<P>) -> Result<StreamId> {
        push(&mut self.open, (place, state)).map(|()| place.id)
    }

    /// Serves `CopyStream` and `CloseStream`. Any other command is unsupported.
    pub fn manage(&mut self, platform: &P, session: SessionId, call: &mut Call) -> Result<()> {
        match call.id {
            CommandId::CopyStream => self.copy(platform, session, call),
            CommandId::CloseStream => {
                let CloseStream(id) = call.plain_request()?;
                self.take(session, id).map(drop)
            }
            _ => Err(Fault::Unsupported),
        }
    }

    pub fn close_all(&mut self, session: SessionId) {
        self.open.retain(|(place, _)| place.session != session);
    }

    pub fn close_for_key(&mut self, id: KeyId) {
        self.open
            .retain(|(place, _)| place.key.is_none_or(|key| key.id != id));
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }

    fn copy(&mut self, platform: &P, session: SessionId, call: &mut Call) -> Result<()> {
        let CopyStream(id) = call.plain_request()?;
        let at = self.position(session, id)?;
        let place = self.admit(platform, session, self.open.at(at)?.0.key)?;
        let copy = match &self.open.at(at)?.1 {
            State::Digest(hash, digest, hmac) => {
                let hmac = hmac.as_ref().map(OuterKey::try_clone).transpose()?;
                State::Digest(*hash, digest.try_clone()?, hmac)
            }
            State::Gcm(message, gcm) => {
                State::Gcm(*message, Keyed::new(gcm.operation.try_clone()?))
            }
        };
        call.reply::<CopyStream>(&self.put(place, copy)?)
    }

    fn position(&self, session: SessionId, id: StreamId) -> Result<usize> {
        let is_it = |(place, _): &(Place, _)| place.id == id && place.session == session;
        self.open.iter().position(is_it).ok_or(Fault::NoStream)
    }
}

impl<P: Platform> Default for Streams<P> {
    fn default() -> Self {
        Streams {
            open: Vec::new(),
            last_id: 0,
        }
    }
}
