//! The `ENGINE` object.

use std::marker::PhantomData;
use std::ptr;

use teasel_frontend::Result;

use super::error::check;
use super::keys::{EcMethod, RsaMethod};
use super::rand;
use super::sys::*;

/// Our engine, lent for one callback.
#[derive(Clone, Copy)]
pub struct Engine<'a>(*mut ENGINE, PhantomData<&'a ()>);

impl Engine<'_> {
    /// # Safety
    /// `engine` outlives the result.
    pub(super) unsafe fn new(engine: *mut ENGINE) -> Self {
        Engine(engine, PhantomData)
    }

    pub fn set_key_methods(self, rsa: RsaMethod, ec: EcMethod) -> Result<()> {
        // SAFETY: the engine is live, and the methods last for ever.
        unsafe {
            check(ENGINE_set_RSA(self.0, rsa.0.get()))?;
            check(ENGINE_set_EC(self.0, ec.0.get()))
        }
    }

    pub fn become_default_for_ciphers(self) -> Result<()> {
        // SAFETY: the engine is live.
        check(unsafe { ENGINE_set_default_ciphers(self.0) })
    }

    pub fn offers_generator(self) -> bool {
        // SAFETY: the engine is live.
        !unsafe { ENGINE_get_RAND(self.0) }.is_null()
    }

    /// Gives the engine the TEE's generator, or none.
    pub fn offer_generator(self, offered: bool) -> Result<()> {
        let method = if offered { &rand::METHOD } else { ptr::null() };
        // SAFETY: the engine is live, and the generator is a static.
        check(unsafe { ENGINE_set_RAND(self.0, method) })
    }

    pub fn become_default_generator(self) -> Result<()> {
        // SAFETY: the engine is live. A null method makes OpenSSL choose again.
        unsafe {
            check(ENGINE_set_default_RAND(self.0))?;
            check(RAND_set_rand_method(ptr::null()))
        }
    }

    pub fn unregister_generator(self) {
        // SAFETY: the engine is live.
        unsafe { ENGINE_unregister_RAND(self.0) }
    }
}
