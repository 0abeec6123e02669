//! `OSSL_CALLBACK`, in both directions.

use std::any::Any;
use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
use std::ptr;

use super::error::{Error, Result, check, invalid};
use super::guard::guard;
use super::names;
use super::params::{ParamList, Params};
use super::sys::{self, OSSL_CALLBACK, OSSL_PARAM, OSSL_PASSPHRASE_CALLBACK, Raw};

/// A function that takes parameters.
#[derive(Clone, Copy)]
pub struct Callback<'a> {
    pub(super) function: OSSL_CALLBACK,
    pub(super) argument: Raw,
    caller: PhantomData<&'a ()>,
}

/// The program's way to ask for a passphrase, which we only pass on.
pub struct Passphrase<'a> {
    pub(super) function: OSSL_PASSPHRASE_CALLBACK,
    pub(super) argument: Raw,
    caller: PhantomData<&'a ()>,
}

/// The key that a reference points at, until key management takes it.
type Offer = Option<Box<dyn Any>>;

type Receiver<'a> = &'a mut dyn FnMut(Params<'_>) -> Result<()>;

impl Callback<'_> {
    /// # Safety
    /// `function` may be called with `argument` while the result lives.
    pub(super) unsafe fn new(function: OSSL_CALLBACK, argument: Raw) -> Self {
        Callback {
            function,
            argument,
            caller: PhantomData,
        }
    }

    /// Lets `source` call `receiver`.
    pub fn serve<T>(mut receiver: Receiver<'_>, source: impl FnOnce(Callback<'_>) -> T) -> T {
        unsafe extern "C" fn receive(params: *const OSSL_PARAM, receiver: Raw) -> c_int {
            // SAFETY: the argument is the one below, and the list lasts for the call.
            let (receiver, params) =
                unsafe { (&mut *receiver.cast::<Receiver>(), Params::new(params)) };
            guard("callback", || receiver(params))
        }
        source(Callback {
            function: Some(receive),
            argument: (&raw mut receiver).cast(),
            caller: PhantomData,
        })
    }

    /// What `read` makes of the parameters that `source` passes to its callback.
    pub fn collect<T>(
        source: impl FnOnce(Callback<'_>) -> Result<()>,
        mut read: impl FnMut(Params<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut result = Err(Error::Reported);
        let mut receiver = |params: Params<'_>| {
            result = read(params);
            Ok(())
        };
        Callback::serve(&mut receiver, source)?;
        result
    }

    /// Calls the function.
    pub fn call(self, params: Params<'_>) -> Result<()> {
        let function = self
            .function
            .ok_or_else(|| invalid("the callback is null"))?;
        // SAFETY: the function gets the argument that came with it.
        check(unsafe { function(params.as_ptr(), self.argument) })
    }

    /// Offers a key to OpenSSL, which hands it to our key management of the name `key_type`.
    pub fn offer(self, key_type: &CStr, key: impl Any) -> Result<()> {
        let mut place: Offer = Some(Box::new(key));
        let reference = (&raw mut place).expose_provenance().to_ne_bytes();
        let object = ParamList::new()
            .integer(names::OBJECT_TYPE, &sys::OSSL_OBJECT_PKEY)
            .text(names::OBJECT_DATA_TYPE, key_type)
            .bytes(names::OBJECT_REFERENCE, &reference);
        self.call(object.params())
    }
}

impl Passphrase<'_> {
    /// # Safety
    /// As for [`Callback::new`].
    pub(super) unsafe fn new(function: OSSL_PASSPHRASE_CALLBACK, argument: Raw) -> Self {
        Passphrase {
            function,
            argument,
            caller: PhantomData,
        }
    }
}

/// Takes the key on offer.
///
/// # Safety
/// `reference` is that of a running [`Callback::offer`].
pub(super) unsafe fn take_offered(reference: &[u8]) -> Result<Box<dyn Any>> {
    let place = reference.try_into().map_or(0, usize::from_ne_bytes);
    // SAFETY: `offer` does not touch the place until OpenSSL returns.
    let place = unsafe { ptr::with_exposed_provenance_mut::<Offer>(place).as_mut() };
    let key = place.and_then(Option::take);
    key.ok_or_else(|| invalid("the reference is not to a key on offer"))
}
