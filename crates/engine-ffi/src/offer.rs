//! Chooses the digests, the ciphers and the generator, by what is local.
//!
//! OpenSSL has no fall-back from an engine that a caller names, so whatever is local or unknown
//! gets OpenSSL's own method. The engine also stays out of the tables of ciphers and generators
//! while those are local. A context that has an engine with OpenSSL's method is not reset when it
//! is initialised again. A default engine for random bytes displaces any other, and makes
//! `RAND_priv_bytes` share the public generator.

use std::ffi::{CStr, c_int};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use teasel_frontend::{Class, Result, offloads};

use crate::ffi::sys::{NID_aes_256_cbc, NID_aes_256_ctr, NID_aes_256_ecb, NID_aes_256_gcm};
use crate::ffi::{CipherMethod, DigestMethod, Engine};

/// Each is like the standard cipher beside it, but its key is the name of a stored one.
const FOR_STORED_KEYS: [(&CStr, c_int); 4] = [
    (c"teasel-aes-ecb", NID_aes_256_ecb),
    (c"teasel-aes-cbc", NID_aes_256_cbc),
    (c"teasel-aes-ctr", NID_aes_256_ctr),
    (c"teasel-aes-gcm", NID_aes_256_gcm),
];

struct Methods {
    digests: Vec<(c_int, DigestMethod)>,
    ciphers: Vec<(c_int, CipherMethod)>,
    /// OpenSSL finds these by name, whatever the default engine.
    _for_stored_keys: [Option<CipherMethod>; FOR_STORED_KEYS.len()],
}

static METHODS: LazyLock<Methods> = LazyLock::new(|| Methods {
    digests: DigestMethod::all_in_tee().collect(),
    ciphers: CipherMethod::all_in_tee().collect(),
    _for_stored_keys: FOR_STORED_KEYS
        .map(|(name, like)| CipherMethod::add_for_stored_keys(name, like)),
});

/// OpenSSL asks for the ciphers as it makes the engine a default. Of a generator it gives no sign.
static ASKED: AtomicBool = AtomicBool::new(false);
static CIPHERS_WITHHELD: AtomicBool = AtomicBool::new(false);

pub fn bind(engine: Engine<'_>) -> Result<()> {
    LazyLock::force(&METHODS);
    engine.offer_generator(offloads(Class::Random))
}

pub fn digest(nid: c_int) -> Option<DigestMethod> {
    in_tee(Class::Digest, &METHODS.digests, nid).or_else(|| DigestMethod::builtin(nid))
}

pub fn cipher(nid: c_int) -> Option<CipherMethod> {
    in_tee(Class::Cipher, &METHODS.ciphers, nid).or_else(|| CipherMethod::builtin(nid))
}

/// The ciphers to list when OpenSSL asks.
pub fn listed_ciphers() -> &'static [c_int] {
    let withheld = !offloads(Class::Cipher);
    ASKED.store(true, Relaxed);
    CIPHERS_WITHHELD.store(withheld, Relaxed);
    if withheld { &[] } else { &CipherMethod::NIDS }
}

/// Follows a change of what is local, as if it had come before OpenSSL asked.
pub fn catch_up(engine: Engine<'_>) -> Result<()> {
    if CIPHERS_WITHHELD.load(Relaxed) && offloads(Class::Cipher) {
        engine.become_default_for_ciphers()?;
    }
    let (offered, wanted) = (engine.offers_generator(), offloads(Class::Random));
    engine.offer_generator(wanted)?;
    if !wanted {
        engine.unregister_generator();
    } else if !offered && ASKED.load(Relaxed) {
        engine.become_default_generator()?;
    }
    Ok(())
}

fn in_tee<M: Copy>(class: Class, methods: &[(c_int, M)], nid: c_int) -> Option<M> {
    let (_, method) = offloads(class).then(|| methods.iter().find(|(own, _)| *own == nid))??;
    Some(*method)
}
