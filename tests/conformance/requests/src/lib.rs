//! Turns arbitrary bytes into a hostile conversation with a Trusted Application.
//!
//! Requests are built well formed, from the tokens, streams and ciphertexts of earlier replies, so
//! that they reach deep; some are then spoiled. The fuzzers and the conformance suite share this,
//! so a fuzzer's finding replays on any backend.

#![forbid(unsafe_code)]

mod call;
mod commands;
mod fields;
mod fleet;
pub mod keys;
mod owned;

pub use call::{Call, Flow, Slot};
pub use fleet::encoded;
pub use owned::OWNER;

use arbitrary::Unstructured;
use teasel_descriptor::Ta;

use fields::{Fields, Learned};

/// How many sessions a [`Target`] has.
pub const SESSIONS: usize = 4;

/// A TA under test.
pub trait Target {
    /// Makes a call, writes its outputs back and says whether it succeeded. Panics if the TA dies.
    fn invoke(&mut self, session: usize, call: &mut Call) -> bool;

    /// Closes a session and opens it again.
    fn reopen(&mut self, session: usize);
}

/// What a conversation may do.
#[derive(Clone, Copy)]
pub struct Allowed {
    /// Use a valid RSA key, which takes seconds on stock firmware.
    pub rsa: bool,
    /// Generate RSA keys, and name, pin and reset the device, which is slow or for ever.
    pub everything: bool,
}

/// Holds the conversation that `script` describes, and returns how many calls succeeded.
///
/// # Panics
///
/// If a reply is malformed or shows a secret.
pub fn converse(ta: Ta, script: &[u8], allowed: Allowed, target: &mut impl Target) -> usize {
    let mut learned = Learned::default();
    let mut fields = Fields::new(Unstructured::new(script), allowed);
    let mut successes = 0;
    while !fields.is_exhausted() {
        // Most calls use one session, or they would seldom meet their streams.
        let session = fields.below(4 * SESSIONS).saturating_sub(3 * SESSIONS);
        if fields.rarely(32) {
            target.reopen(session);
        }
        let mut call = commands::any(ta, &mut fields, &learned);
        if fields.rarely(4) {
            call.spoil(&mut fields);
        }
        if !call.is_allowed(allowed) {
            continue;
        }
        let sent = call.clone();
        let succeeded = target.invoke(session, &mut call);
        for (before, after) in sent.memory().zip(call.memory()) {
            // A refusal may leave the caller's own key where the caller put it.
            let echo = !succeeded && keys::shows_secret(before);
            let leaked = !echo && keys::shows_secret(after);
            assert!(!leaked, "command {:#x} shows a secret", call.command);
        }
        if succeeded {
            commands::learn(&call, &mut learned);
            successes += 1;
        }
    }
    successes
}
