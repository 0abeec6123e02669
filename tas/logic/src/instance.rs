//! What all the TAs share: sessions, the framing of calls, and `Status`.

use alloc::vec::Vec;

use teasel_descriptor::command::{CommandId, Status, StatusReply};
use teasel_descriptor::limits::{CHUNK_LEN, MESSAGE_LEN};
use teasel_descriptor::{Fault, KeyId, RELEASE, wire};
use zeroize::Zeroize;

use crate::call::Call;
use crate::memory::{Bytes, push, zeroed};
use crate::platform::Platform;
use crate::presence::Presence;
use crate::session::{Caller, Session};
use crate::slices::Checked;
use crate::{Entry, Flow, Identity, Param, Result, SessionId};

/// One instance of a TA.
pub struct Instance<P, S> {
    platform: P,
    service: S,
    presence: Presence,
    sessions: Vec<Session>,
    last_session: SessionId,
    served: u64,
    seeded: bool,
    /// Room for a request, then for a reply. It holds zeroes between calls.
    scratch: Bytes,
}

/// The commands of one TA.
pub trait Service<P: Platform>: Default {
    /// Whether it matters who is calling. If not, every session counts as public.
    const CHECKS_IDENTITY: bool;

    /// Whether a request that is only a key's identifier may come as two values.
    const TAKES_IDS: bool = false;

    /// Most sessions with Linux, for a TA that must keep its heap for other TAs.
    const LINUX_SESSIONS: Option<usize> = None;

    /// Whether the command may draw randomness, itself or through the TEE's core.
    fn needs_entropy(command: CommandId) -> bool;

    fn serve(&mut self, platform: &P, session: &Session, call: &mut Call) -> Result<()>;

    /// Releases all that belongs to a session.
    fn close_session(&mut self, session: SessionId);

    fn open_streams(&self) -> usize;

    /// Drops all that was read from storage.
    fn forget_storage(&mut self) {}
}

impl<P: Platform, S: Service<P>> Instance<P, S> {
    /// Creates the instance. It touches neither storage nor the heap until it is used.
    pub fn new(platform: P) -> Self {
        Instance {
            platform,
            service: S::default(),
            presence: Presence::default(),
            sessions: Vec::new(),
            last_session: 0,
            served: 0,
            seeded: false,
            scratch: Bytes::default(),
        }
    }

    /// Runs a command through the scratch buffers, and returns the length of its reply.
    fn exchange(&mut self, session: SessionId, command: u32, params: &[Param; 4]) -> Result<usize> {
        let [
            Param::Value(_, [version, request_len]),
            message,
            input,
            output,
        ] = *params
        else {
            return Err(Fault::Malformed);
        };
        if version != wire::VERSION {
            return Err(Fault::Version);
        }
        if let (Param::Value(Flow::In, low), Param::Value(Flow::In, high), Param::None) =
            (message, input, output)
            && S::TAKES_IDS
        {
            let key = wire::id_from_values([low, high]);
            return self.serve_id(session, command, &key).map(|()| 0);
        }
        let Param::Memref(Flow::InOut, message) = message else {
            return Err(Fault::Malformed);
        };
        // Each mebibyte takes a page table, which a TA keeps while it waits for another.
        let is_huge = |param: &Param| matches!(param, Param::Memref(_, it) if it.len() > CHUNK_LEN);
        if params.iter().any(is_huge) {
            return Err(Fault::TooLarge);
        }
        let cache_only = request_len & wire::CACHE_ONLY != 0;
        let request_len = (request_len & !wire::CACHE_ONLY) as usize;
        if request_len > message.len() {
            return Err(Fault::Malformed);
        }
        if request_len > MESSAGE_LEN {
            return Err(Fault::TooLarge);
        }
        let (id, session) = self.look_up(command, session)?;

        let mut scratch = core::mem::take(&mut self.scratch);
        let (request, reply) = scratch.cut_mut(MESSAGE_LEN)?;
        let request = request.at_mut(..request_len)?;
        let reply = reply.at_mut(..message.len().min(MESSAGE_LEN))?;
        P::copy_in(&message[..request_len], request);

        let mut call = Call::new(id, request, [input, output], reply);
        call.cache_only = cache_only;
        let outcome = self.serve(session, &mut call);
        let reply_len = call.reply_len().min(reply.len());

        request.zeroize();
        P::copy_out(request, &message[..request_len]);
        if outcome.is_ok() {
            P::copy_out(&reply[..reply_len], &message[..reply_len]);
        }
        reply[..reply_len].zeroize();
        self.scratch = scratch;
        outcome.map(|()| reply_len)
    }

    fn serve_id(&mut self, session: SessionId, command: u32, key: &KeyId) -> Result<()> {
        let (id, session) = self.look_up(command, session)?;
        let mut call = Call::new(id, key, [Param::None; 2], &mut []);
        call.cache_only = true;
        self.serve(session, &mut call)
    }

    /// The command, and the position of the session.
    fn look_up(&self, command: u32, session: SessionId) -> Result<(CommandId, usize)> {
        let id = CommandId::from_number(command).ok_or(Fault::Unsupported)?;
        let session = self.sessions.iter().position(|open| open.id == session);
        Ok((id, session.ok_or(Fault::Malformed)?))
    }

    fn serve(&mut self, session: usize, call: &mut Call) -> Result<()> {
        if call.id == CommandId::Status {
            return self.status(call);
        }
        if keeps_secrets(call.id) {
            require_protection(&self.platform)?;
        }
        let session = self.sessions.at_mut(session)?;
        if S::needs_entropy(call.id) && !(self.seeded && only_reads(call.id)) {
            // Waiting can take a tenth of a second, so a generator that is already seeded is
            // waited for only when its output is kept or handed out.
            session.seed(&self.platform, !self.seeded || makes_secrets(call.id))?;
            self.seeded = true;
        }
        let outcome = (self.presence).serve(&self.platform, &mut self.service, session, call);
        outcome.map_err(|fault| self.explain(fault))?;
        self.served += 1;
        Ok(())
    }

    /// Production firmware begins no store on an open device.
    fn explain(&self, fault: Fault) -> Fault {
        let is_open = || require_protection(&self.platform) == Err(Fault::DeviceOpen);
        if fault == Fault::StoreUnavailable && is_open() {
            Fault::DeviceOpen
        } else {
            fault
        }
    }

    fn status(&self, call: &mut Call) -> Result<()> {
        let Status = call.plain_request()?;
        call.reply::<Status>(&StatusReply {
            release: RELEASE,
            software: P::SOFTWARE,
            served: self.served,
            sessions: self.sessions.len() as u32,
            streams: self.service.open_streams() as u32,
            heap_used: self.platform.heap_used() as u32,
            device: self.platform.device_state().unwrap_or_default(),
            workers: self.platform.allows_workers(),
        })
    }
}

impl<P: Platform, S: Service<P>> Entry for Instance<P, S> {
    fn open_session(&mut self, client: Identity, params: &[Param; 4]) -> Result<SessionId> {
        let [
            Param::Value(Flow::In, [claim, 0]),
            Param::Memref(Flow::In, entropy),
            Param::None,
            Param::None,
        ] = *params
        else {
            return Err(Fault::Malformed);
        };
        if entropy.len() != wire::ENTROPY_LEN {
            return Err(Fault::Malformed);
        }
        let caller = if S::CHECKS_IDENTITY {
            Caller::check(&self.platform, client, claim)?
        } else {
            Caller::Public
        };
        let is_linux = |caller: &Caller| !matches!(caller, Caller::Ta(_));
        let others = self.sessions.iter().filter(|open| is_linux(&open.caller));
        if is_linux(&caller) && S::LINUX_SESSIONS.is_some_and(|most| others.count() >= most) {
            return Err(Fault::Quota);
        }
        if self.scratch.is_empty() {
            self.scratch = zeroed(2 * MESSAGE_LEN)?;
        }
        let id = unused_id(&mut self.last_session, |id| {
            self.sessions.iter().any(|open| open.id == id)
        });
        push(&mut self.sessions, Session::new::<P>(id, caller, entropy))?;
        Ok(id)
    }

    fn invoke(&mut self, session: SessionId, command: u32, params: &mut [Param; 4]) -> Result<()> {
        if !matches!(params[0], Param::Value(Flow::InOut, _)) {
            return Err(Fault::Malformed);
        }
        let outcome = self.exchange(session, command, params);
        let detail = outcome.map_or_else(|fault| fault as u32, |reply_len| reply_len as u32);
        params[0] = Param::Value(Flow::InOut, [wire::VERSION, detail]);
        outcome.map(drop)
    }

    fn close_session(&mut self, session: SessionId) {
        self.service.close_session(session);
        self.sessions.retain(|open| open.id != session);
    }

    fn forget_storage(&mut self) {
        self.service.forget_storage();
    }
}

/// Counts on from `last`, past any number that is still in use since the count last wrapped.
pub fn unused_id(last: &mut u32, in_use: impl Fn(u32) -> bool) -> u32 {
    loop {
        *last = last.wrapping_add(1);
        if !in_use(*last) {
            return *last;
        }
    }
}

/// Fails, with the step that is missing, if the firmware bars new keys on this device.
pub fn require_protection(platform: &impl Platform) -> Result<()> {
    platform.device_state()?.missing_step().map_or(Ok(()), Err)
}

/// Whether the command entrusts something new to the device. Its identity is checked where it is made.
fn keeps_secrets(command: CommandId) -> bool {
    use CommandId::*;
    matches!(
        command,
        CreateKey
            | AdmitKey
            | StoreKey
            | ImportKey
            | PinSender
            | HandOver
            | Provision
            | ReleaseSecrets
            | AcceptSecrets
            | PutSecret
            | PutOwnedSecret
            | DeliverSecret
            | StartSeal
    )
}

fn makes_secrets(command: CommandId) -> bool {
    use CommandId::*;
    matches!(
        command,
        Random
            | GenerateRsa
            | Encapsulate
            | CreateKey
            | AdmitKey
            | StoreKey
            | ImportKey
            | Enrol
            | Attest
            | Provision
            | ReleaseSecrets
            | PutOwnedSecret
            | RelayKey
            | OfferReset
            | StartSeal
    )
}

/// Whether the command draws nothing itself, so that any earlier seeding will do for the core.
fn only_reads(command: CommandId) -> bool {
    use CommandId::*;
    matches!(
        command,
        OpenKey
            | LeaseKey
            | ListKeys
            | CheckStore
            | GetCertificates
            | GetSecret
            | GetOwnedSecret
            | OpenOwnedKey
            | DeviceId
            | ListSecrets
            | Digest
            | Cipher
            | Gcm
    )
}
