//! The engine as a whole.

use std::ffi::{CStr, c_int};

use teasel_frontend::{Result, settings};

use crate::ffi::keys::{Asn1Method, NewKey, PkeyMethod};
use crate::ffi::{CipherMethod, Command, DigestMethod, Engine, Module, TextCommand};
use crate::{control, keys, offer, store};

pub struct Teasel;

impl Module for Teasel {
    const ID: &CStr = c"teasel";
    const NAME: &CStr = c"Teasel: cryptography and keys in OP-TEE";
    type Store = store::Uri;

    /// Every method is built here, so that no `fork` can catch another thread building one.
    fn bind(engine: Engine<'_>) -> Result<()> {
        settings::read_environment();
        offer::bind(engine)?;
        keys::bind(engine)
    }

    fn init() {
        settings::connect_early();
    }

    fn destroy() {
        control::unregister_all_buffers();
        settings::close_sessions();
    }

    fn text_commands() -> impl Iterator<Item = TextCommand> {
        control::text_commands()
    }

    fn control(engine: Engine<'_>, command: Command<'_>) -> Result<()> {
        control::run(engine, command)
    }

    fn digest(nid: c_int) -> Option<DigestMethod> {
        offer::digest(nid)
    }

    fn listed_ciphers() -> &'static [c_int] {
        offer::listed_ciphers()
    }

    fn cipher(nid: c_int) -> Option<CipherMethod> {
        offer::cipher(nid)
    }

    fn pkey_method(id: c_int) -> Option<PkeyMethod> {
        keys::pkey_method(id)
    }

    fn asn1_method(id: c_int) -> Option<Asn1Method> {
        keys::asn1_method(id)
    }

    fn load_private_key(name: &str) -> Result<NewKey> {
        keys::load_private(name)
    }

    fn load_public_key(name: &str) -> Result<NewKey> {
        keys::load_public(name)
    }
}
