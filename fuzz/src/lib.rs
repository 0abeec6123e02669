//! Holds a fuzzer's conversation with a new instance of a TA, on the software backend.

#![forbid(unsafe_code)]

mod wrap;

pub use teasel_descriptor::Ta;

use std::sync::atomic::AtomicU8;

use teasel_descriptor::command::{Attest, CommandId};
use teasel_descriptor::wire::ENTROPY_LEN;
use teasel_requests::{Allowed, Call, OWNER, SESSIONS, Slot, Target};
use teasel_soft_tee::{Failure, Login, Session, SoftTee};
use teasel_ta_logic::{Flow, Param};

/// Each session's login, and the number that it claims.
const LOGINS: [(Login, u32); SESSIONS] = [
    (Login::User(0), 0),
    (Login::Public, 0),
    (Login::Group(1000), 1000),
    (Login::User(1000), 1000),
];

/// Panics if the TA does, or shows a secret.
pub fn converse(ta: Ta, script: &[u8]) {
    let mut device = Device {
        tee: SoftTee::in_memory(),
        ta,
        sessions: Vec::new(),
        has_owning_ta: script.first().is_some_and(|byte| byte & 8 != 0),
        // Wrapping is slow, so only some conversations do it.
        seals_files: ta == Ta::Keys && script.first().is_some_and(|byte| byte % 8 == 7),
    };
    device.sessions = (0..SESSIONS).map(|index| device.open(index)).collect();
    let allowed = Allowed {
        rsa: true,
        everything: true,
    };
    teasel_requests::converse(
        ta,
        script.get(1..).unwrap_or_default(),
        allowed,
        &mut device,
    );
}

struct Device {
    tee: SoftTee,
    ta: Ta,
    sessions: Vec<Session>,
    /// Whether wrapped files are really encrypted, which a fuzzer could never do by itself.
    seals_files: bool,
    /// Whether the group's session is instead that of a TA which keys and secrets can belong to.
    has_owning_ta: bool,
}

impl Target for Device {
    fn invoke(&mut self, session: usize, call: &mut Call) -> bool {
        let opens = [CommandId::Provision, CommandId::ReleaseSecrets].map(|id| id as u32);
        if self.seals_files
            && opens.contains(&call.command)
            && let Slot::Memory(_, file) = &mut call.slots[2]
        {
            let mut attest = Call::new(&Attest {
                key: None,
                nonce: &[0; 8],
            });
            // It fails while a reset is prepared.
            if send(&self.sessions[0], &mut attest) {
                *file = wrap::seal(attest.reply::<Attest>(), file);
            }
            let len = file.len();
            if let Slot::Memory(_, output) = &mut call.slots[3] {
                output.resize(len, 0);
            }
        }
        send(&self.sessions[session], call)
    }

    fn reopen(&mut self, session: usize) {
        self.sessions[session] = self.open(session);
    }
}

impl Device {
    fn open(&self, index: usize) -> Session {
        let (login, claim) = match LOGINS[index] {
            (Login::Group(_), _) if self.has_owning_ta => {
                (Login::Ta(u128::from_be_bytes(OWNER)), 0)
            }
            other => other,
        };
        let entropy = [const { AtomicU8::new(1) }; ENTROPY_LEN];
        let params = [
            Param::Value(Flow::In, [claim, 0]),
            Param::Memref(Flow::In, &entropy),
            Param::None,
            Param::None,
        ];
        self.tee
            .open_session(self.ta, login, &params)
            .expect("a session opens")
    }
}

fn send(session: &Session, call: &mut Call) -> bool {
    let shared: [Vec<AtomicU8>; 4] = call.slots.each_ref().map(|slot| match slot {
        Slot::Memory(_, bytes) => bytes.iter().copied().map(AtomicU8::new).collect(),
        _ => Vec::new(),
    });
    let mut params = std::array::from_fn(|at| match call.slots[at] {
        Slot::None => Param::None,
        Slot::Value(direction, values) => Param::Value(flow(direction), values),
        Slot::Memory(direction, _) => Param::Memref(flow(direction), &shared[at]),
    });
    let outcome = session.invoke(call.command, &mut params);
    assert_ne!(outcome, Err(Failure::TargetDead));

    for (slot, param) in call.slots.iter_mut().zip(params) {
        if let (Slot::Value(_, values), Param::Value(_, returned)) = (slot, param) {
            *values = returned;
        }
    }
    for (slot, memory) in call.slots.iter_mut().zip(shared) {
        if let Slot::Memory(direction, bytes) = slot {
            let after: Vec<u8> = memory.into_iter().map(AtomicU8::into_inner).collect();
            // The client's pages may be read-only.
            assert!(
                flow(*direction) != Flow::In || after == *bytes,
                "the TA wrote to an input"
            );
            *bytes = after;
        }
    }
    outcome.is_ok()
}

fn flow(direction: teasel_requests::Flow) -> Flow {
    match direction {
        teasel_requests::Flow::In => Flow::In,
        teasel_requests::Flow::Out => Flow::Out,
        teasel_requests::Flow::InOut => Flow::InOut,
    }
}
