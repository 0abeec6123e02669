//! A channel carries one call at a time to a TA: a session, a transfer, and room for the message.

use std::sync::Arc;

use teasel_descriptor::command::{Command, CommandId};
use teasel_descriptor::{RELEASE, limits, wire};
use zeroize::Zeroizing;

use super::Bulk;
use crate::os;
use crate::transfer::{Backend, Target};
use crate::wiped::{Wiped, wipe};
use crate::{
    Error, ErrorKind, ErrorOrigin, Fault, Flow, Login, Param, Result, Session, Ta, Transfer,
};

pub(super) struct Channel {
    backend: Arc<Backend>,
    ta: Ta,
    /// The TA at the other end: `ta`, or the keys TA in its place.
    serving: Ta,
    /// Has no identity, so a process that drops its privileges gains nothing by it.
    session: Option<Session>,
    /// Counts the sessions opened, so that a stream can tell whether its own is still there.
    serial: u64,
    transfer: Box<dyn Transfer>,
    message: Vec<u8>,
}

/// The session that a call goes through.
#[derive(Clone, Copy)]
pub(super) enum Via {
    /// The channel's, opened or replaced as needed.
    Any,
    /// The channel's, if it is still the one with this serial number.
    Same(u64),
    /// A new one, so that the TA sees who we are now.
    Login(Login),
}

/// A request with its type erased, so that the path to the TA is compiled once.
struct Request<'a> {
    id: CommandId,
    len: usize,
    room: usize,
    encode: &'a dyn Fn(&mut [u8]) -> std::result::Result<usize, Fault>,
}

impl Channel {
    pub fn new(backend: &Arc<Backend>, ta: Ta) -> Channel {
        Channel {
            backend: Arc::clone(backend),
            ta,
            serving: ta,
            session: None,
            serial: 0,
            transfer: backend.config.transfer.transfer(),
            message: Vec::new(),
        }
    }

    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// Whether a call would find a session, or could load the TA for one.
    pub fn is_ready(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_usable) || self.backend.can_load_tas()
    }

    /// Gives up the session and the shared memory.
    pub fn close(&mut self) {
        self.session = None;
        self.transfer = self.backend.config.transfer.transfer();
    }

    /// Sends `command` and hands its reply to `read`.
    pub fn call<C: Command, T>(
        &mut self,
        via: Via,
        command: &C,
        bulk: &mut Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        let len = wire::encoded_len(command)?;
        let request = Request {
            id: C::ID,
            len,
            room: len.max(command.reply_capacity()),
            encode: &|message| wire::encode(command, message),
        };
        if request.room > limits::MESSAGE_LEN {
            return Err(Fault::TooLarge.into());
        }
        if self.message.len() < request.room {
            self.message.resize(request.room, 0);
        }
        let outcome = self.send(via, &request, bulk).and_then(|reply_len| {
            let reply = self.message[..request.room].get(..reply_len);
            let reply = reply.and_then(|reply| wire::decode(reply).ok());
            read(reply.ok_or_else(Error::bad_reply)?)
        });
        wipe(&mut self.message[..request.room]);
        outcome
    }

    fn send(&mut self, via: Via, request: &Request<'_>, bulk: &mut Bulk<'_>) -> Result<usize> {
        match via {
            Via::Login(login) => {
                let mut session = match self.ta {
                    Ta::Worker => self.open_or_share(Target::Ta(self.ta), login)?,
                    _ => self.open(Target::Ta(self.ta), login)?,
                };
                self.exchange_with_storage(&mut session, request, bulk)
            }
            Via::Same(serial) => match self.session.take_if(|_| self.serial == serial) {
                Some(session) => self.exchange_and_keep(session, request, bulk),
                None => Err(Error::new(ErrorKind::StreamLost, "the TA has restarted")),
            },
            Via::Any => self.send_reconnecting(request, bulk),
        }
    }

    fn send_reconnecting(&mut self, request: &Request<'_>, bulk: &mut Bulk<'_>) -> Result<usize> {
        if let (Bulk::InPlace(buffer), true) = (&mut *bulk, self.serving.is_single_instance()) {
            // A second try needs the input as it was.
            let input = Wiped::copy_of(buffer);
            return self.send_reconnecting(request, &mut Bulk::Through(&input, buffer));
        }
        if let Some(session) = self.session.take() {
            match self.exchange_and_keep(session, request, bulk) {
                // The session was stale, and nothing was sent.
                Err(error) if error.kind() == ErrorKind::StreamLost => {}
                // Another client's call may have killed a shared instance long ago. Commands
                // without a login change nothing in the store, so they can be repeated. A stored
                // key outlives its worker in the same way.
                Err(error)
                    if error.kind() == ErrorKind::TaDied
                        && (self.serving.is_single_instance() || self.serving == Ta::Worker) => {}
                settled => return settled,
            }
        }
        let session = self.open_pooled(request.id)?;
        self.serial += 1;
        self.exchange_and_keep(session, request, bulk)
    }

    fn exchange_and_keep(
        &mut self,
        mut session: Session,
        request: &Request<'_>,
        bulk: &mut Bulk<'_>,
    ) -> Result<usize> {
        let outcome = self.exchange(&mut session, request, bulk);
        let failure = outcome.as_ref().err().map(Error::kind);
        if !matches!(failure, Some(ErrorKind::TaDied | ErrorKind::StreamLost)) {
            self.session = Some(session);
        }
        outcome
    }

    fn open_pooled(&mut self, command: CommandId) -> Result<Session> {
        self.serving = self.ta;
        if self.ta.is_single_instance() || command == CommandId::Status {
            return self.open(Target::Ta(self.ta), Login::Public);
        }
        self.open_or_share(Target::CountedInstance(self.ta), Login::Public)
    }

    /// The keys TA does the work of a TA for which there is no room. It also stands in for a worker
    /// that cannot be loaded, as on a full disk, where stored keys must still work.
    fn open_or_share(&mut self, target: Target, login: Login) -> Result<Session> {
        match self.open(target, login) {
            Err(error) if error.kind() == ErrorKind::NoRoom => {}
            Err(error) if self.ta == Ta::Worker && error.kind() != ErrorKind::NoSupplicant => {}
            settled => return settled,
        }
        self.serving = Ta::Keys;
        self.open(Target::Ta(Ta::Keys), login)
    }

    fn open(&self, target: Target, login: Login) -> Result<Session> {
        let claimed = match login {
            Login::Public => 0,
            Login::User => os::effective_uid(),
            Login::Group(gid) => gid,
        };
        let mut entropy = Zeroizing::new([0; wire::ENTROPY_LEN]);
        os::random(&mut *entropy)?;
        let mut params = Param::none();
        params[0] = Param::Value(Flow::In, [claimed, 0]);
        params[1] = Param::Input(&*entropy);
        Session::open(&self.backend, target, login, &mut params)
    }

    /// Returns the length of the reply, which is in `message`. The TA's caches are tried first,
    /// so that a key in use works while storage is away, and any other fails rather than waits.
    fn exchange(
        &mut self,
        session: &mut Session,
        request: &Request<'_>,
        bulk: &mut Bulk<'_>,
    ) -> Result<usize> {
        match self.round_trip(session, request, bulk, wire::CACHE_ONLY) {
            Err(error) if error.kind() == ErrorKind::Refused(Fault::NotCached) => {
                self.exchange_with_storage(session, request, bulk)
            }
            settled => settled,
        }
    }

    /// Commands with a login come here at once, as the TA may want to check its store for them.
    fn exchange_with_storage(
        &mut self,
        session: &mut Session,
        request: &Request<'_>,
        bulk: &mut Bulk<'_>,
    ) -> Result<usize> {
        let repeatable = !request.id.changes_store() && !matches!(bulk, Bulk::InPlace(_));
        session.with_storage(repeatable, |session| {
            self.round_trip(session, request, bulk, 0)
        })
    }

    fn round_trip(
        &mut self,
        session: &mut Session,
        request: &Request<'_>,
        bulk: &mut Bulk<'_>,
        flags: u32,
    ) -> Result<usize> {
        let message = &mut self.message[..request.room];
        (request.encode)(message)?;
        let header = Param::Value(Flow::InOut, [wire::VERSION, request.len as u32 | flags]);
        let [input, output] = bulk.params();
        let mut params = [header, Param::InOut(message, 0), input, output];
        let outcome = self
            .transfer
            .invoke(session, request.id as u32, &mut params);
        let Param::Value(_, [version, answer]) = params[0] else {
            return Err(Error::bad_reply());
        };
        match outcome {
            Ok(()) if version == wire::VERSION => {
                if request.id != CommandId::Status {
                    self.backend.counters.add_call(self.ta, self.serving);
                }
                Ok(answer as usize)
            }
            Ok(()) => Err(self.version_mismatch(Error::bad_reply(), version)),
            Err(error) => Err(self.explain(error, version, answer)),
        }
    }

    fn explain(&self, error: Error, version: u32, answer: u32) -> Error {
        let Some(call) = error.call().filter(|c| c.origin == ErrorOrigin::TrustedApp) else {
            return error;
        };
        match Fault::from_number(answer).filter(|fault| fault.gp_code() == call.code) {
            Some(Fault::Version) => self.version_mismatch(error, version),
            _ if version != wire::VERSION => self.version_mismatch(error, version),
            Some(fault) => error.explained(ErrorKind::Refused(fault), fault.text()),
            None => error,
        }
    }

    fn version_mismatch(&self, error: Error, theirs: u32) -> Error {
        let message = format!(
            "version mismatch: the {} TA speaks protocol {theirs} and this client ({RELEASE}) \
             speaks {}; install the TAs and libraries of one release, then reboot",
            self.ta.name(),
            wire::VERSION
        );
        error.explained(ErrorKind::VersionMismatch, message)
    }
}
