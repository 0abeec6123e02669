//! The lattice TA: the arithmetic of ML-DSA and ML-KEM, which the Internal Core API lacks.
//!
//! It is a TA of its own so that nobody else has to load its code or find room for its stack. It
//! stores nothing and knows no rules: the keys TA or a worker checks a request, and sends the seed.

mod client;
mod expanded;

pub use client::Client;

use teasel_descriptor::command::{
    CommandId, DecapsulateWithSeed, Encapsulate, EncapsulateWith, Encapsulation, ExpandSeed,
    SignWithSeed, Verify,
};
use teasel_descriptor::limits::ML_DSA_WHOLE_LEN;
use teasel_descriptor::{Fault, KeyType, PublicKey, Scheme};
use teasel_lattice::{dsa, kem, mu};

use self::expanded::{Expanded, Key};
use crate::call::{Call, snapshot};
use crate::instance::Service;
use crate::memory::zeroed;
use crate::platform::Platform;
use crate::session::Session;
use crate::{Result, SessionId};

/// The stack that each kind of work may leave secrets in. See docs/internals/post-quantum.md.
const KEM_STACK: usize = 48 * 1024;
const DSA_STACK: usize = 224 * 1024;
const MU_STACK: usize = 576 * 1024;

#[derive(Default)]
pub struct Lattice {
    expanded: Expanded,
}

impl<P: Platform> Service<P> for Lattice {
    const CHECKS_IDENTITY: bool = true;
    const LINUX_SESSIONS: Option<usize> = Some(32);

    fn needs_entropy(_: CommandId) -> bool {
        false
    }

    fn serve(&mut self, _: &P, session: &Session, call: &mut Call) -> Result<()> {
        match call.id {
            CommandId::ExpandSeed => expand(call),
            CommandId::SignWithSeed => self.sign::<P>(session.id, call),
            CommandId::Verify => verify::<P>(call),
            CommandId::EncapsulateWith => encapsulate(call),
            CommandId::DecapsulateWithSeed => self.decapsulate(session.id, call),
            _ => Err(Fault::Unsupported),
        }
    }

    fn close_session(&mut self, session: SessionId) {
        self.expanded.close_session(session);
    }

    fn open_streams(&self) -> usize {
        0
    }
}

impl Lattice {
    fn sign<P: Platform>(&mut self, session: SessionId, call: &mut Call) -> Result<()> {
        let SignWithSeed {
            set,
            seed,
            scheme,
            digest,
            ref randomness,
        } = call.request()?;
        let (key_type, message) = (
            KeyType::MlDsa(set),
            snapshot::<P>(call.input()?, ML_DSA_WHOLE_LEN)?,
        );
        let mut signature = zeroed(key_type.spec().signature.ok_or(Fault::Internal)?.len)?;
        match (scheme, self.expanded.get(session, key_type, seed)?) {
            (Scheme::MlDsa, Key::Dsa(key)) => {
                wiped::<DSA_STACK, _>(|| key.sign(digest, &message, randomness, &mut signature))
            }
            (Scheme::MlDsaMu, _) => {
                wiped::<MU_STACK, _>(|| mu::sign(set, seed, digest, randomness, &mut signature))
            }
            _ => Err(Fault::WrongKeyType),
        }?;
        call.reply::<SignWithSeed>(&&signature[..])
    }

    fn decapsulate(&mut self, session: SessionId, call: &mut Call) -> Result<()> {
        let DecapsulateWithSeed {
            set,
            seed,
            ciphertext,
            combine_with,
        } = call.plain_request()?;
        let Key::Kem(key) = self.expanded.get(session, KeyType::MlKem(set), seed)? else {
            return Err(Fault::Internal);
        };
        let secret = wiped::<KEM_STACK, _>(|| {
            let secret = key.decapsulate(ciphertext)?;
            match combine_with {
                Some(rest) => kem::combine(&secret, rest),
                None => Ok(secret),
            }
        })?;
        call.reply::<DecapsulateWithSeed>(&&secret[..])
    }
}

fn expand(call: &mut Call) -> Result<()> {
    let ExpandSeed { key_type, seed } = call.plain_request()?;
    let public = wiped::<DSA_STACK, _>(|| Key::new(key_type, seed).map(|(_, public)| public))?;
    call.reply::<ExpandSeed>(&&public[..])
}

fn verify<P: Platform>(call: &mut Call) -> Result<()> {
    let Verify {
        key,
        scheme,
        digest,
        signature,
    } = call.request()?;
    let message = snapshot::<P>(call.input()?, ML_DSA_WHOLE_LEN)?;
    let valid = match (key, scheme) {
        (PublicKey::MlDsa { set, bytes }, Scheme::MlDsa) => {
            dsa::verify(set, bytes, digest, &message, signature)
        }
        (PublicKey::MlDsa { set, bytes }, Scheme::MlDsaMu) => {
            mu::verify(set, bytes, digest, signature)
        }
        _ => Err(Fault::WrongKeyType),
    };
    call.reply::<Verify>(&valid?)
}

fn encapsulate(call: &mut Call) -> Result<()> {
    let EncapsulateWith {
        request: Encapsulate(key),
        ref randomness,
    } = call.plain_request()?;
    let PublicKey::MlKem { set, bytes } = key else {
        return Err(Fault::WrongKeyType);
    };
    let mut ciphertext = zeroed(
        key.key_type()
            .spec()
            .ciphertext_len
            .ok_or(Fault::Internal)?,
    )?;
    let secret =
        wiped::<KEM_STACK, _>(|| kem::encapsulate(set, bytes, randomness, &mut ciphertext))?;
    call.reply::<EncapsulateWith>(&Encapsulation {
        ciphertext: &ciphertext,
        secret: &*secret,
    })
}

/// Runs `work` in a frame of its own, and then clears `LEN` bytes of the stack that it had.
fn wiped<const LEN: usize, T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn below<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    #[inline(never)]
    fn clear<const LEN: usize>() {
        let mut stack = [0u8; LEN];
        core::hint::black_box(&mut stack);
    }
    let result = below(work);
    clear::<LEN>();
    result
}
