//! `OSSL_CALLBACK`, in both directions.

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
use std::ptr;

use super::buffer::input;
use super::entry::{Handle, guard};
use super::sys::{self, Param, Raw, RawCallback};
use super::{ParamList, Params, names};
use crate::error::{Error, Result, check, invalid};

/// A function that takes parameters.
#[derive(Clone, Copy)]
pub struct Callback<'a> {
    pub(super) function: RawCallback,
    pub(super) argument: Raw,
    caller: PhantomData<&'a ()>,
}

type Receiver<'a> = &'a mut dyn FnMut(Params<'_>) -> Result<()>;

impl Callback<'_> {
    /// Lets `source` call `receiver`.
    pub fn serve<T>(mut receiver: Receiver<'_>, source: impl FnOnce(Callback<'_>) -> T) -> T {
        unsafe extern "C" fn receive(params: *const Param, receiver: Raw) -> c_int {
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
    pub fn offer<T: Handle>(self, key_type: &CStr, key: T) -> Result<()> {
        let mut place = Some(key);
        let reference = (&raw mut place).expose_provenance().to_ne_bytes();
        let object = ParamList::new()
            .integer(names::OBJECT_TYPE, &sys::OSSL_OBJECT_PKEY)
            .text(names::OBJECT_DATA_TYPE, key_type)
            .bytes(names::OBJECT_REFERENCE, &reference);
        self.call(object.params())
    }
}

/// # Safety
/// `function` may be called with `argument` during `'a`.
pub unsafe fn callback<'a>(function: RawCallback, argument: Raw) -> Result<Callback<'a>> {
    Ok(Callback {
        function,
        argument,
        caller: PhantomData,
    })
}

/// Takes the key on offer.
///
/// # Safety
/// The bytes are the reference of a running [`Callback::offer`] of a `T`.
pub unsafe fn offered<T: Handle>(data: *const u8, len: usize) -> Result<T> {
    // SAFETY: the caller's promise.
    let reference = unsafe { input(data, len) }?.try_into();
    let place = reference.map(usize::from_ne_bytes).unwrap_or(0);
    // SAFETY: `offer` does not touch the place until OpenSSL returns.
    let place = unsafe { ptr::with_exposed_provenance_mut::<Option<T>>(place).as_mut() };
    let key = place.and_then(Option::take);
    key.ok_or_else(|| invalid("the reference is not to a key on offer"))
}
