//! Dispatch tables, made of safe functions.
//!
//! Each operation has a table type, with a method for each of OpenSSL's slots. The table's type
//! parameter is its context: the slot that makes a context returns that type, every other slot
//! takes it, and the table frees it. The functions must take their arguments with any lifetime, so
//! they cannot keep one past the call. They cannot capture anything either. OpenSSL passes contexts
//! between threads, and may copy one in several at once.
//!
//! OpenSSL promises an operation only that a key is of the same provider. So a key carries its
//! type, and one of another type is refused.

/// Declares a table type.
///
/// A slot's line has its C arguments, what the safe function returns, and the type and value of each
/// of that function's arguments. The types of the C arguments are those of OpenSSL's header.
macro_rules! table {
    (
        $(#[$doc:meta])*
        $table:ident<$($type:ident),*> for $operation:expr, $($free:ident frees $owned:ty),*;
        $($slot:ident($($raw:pat_param),*) -> $returns:ty $(as $keep:path)? {
            $($argument:ty = $value:expr),*
        })*
    ) => {
        $(#[$doc])*
        pub struct $table<$($type),*>(Entries, PhantomData<fn($($type),*) -> ($($type,)*)>);

        impl<$($type: Send + Sync + 'static),*> $table<$($type),*> {
            /// A table that only frees its objects.
            pub fn new() -> Self {
                let entries = Entries::new();
                $(let entries = entries.with::<slot::$free, _>(|(object,)| {
                    // SAFETY: OpenSSL hands back what this table made, for good.
                    guard(stringify!($free), || Ok(drop(unsafe { take::<$owned>(object) })))
                });)*
                Self(entries, PhantomData)
            }

            $(pub fn $slot<F>(self, function: F) -> Self
            where
                F: for<'a> Fn($($argument),*) -> Result<$returns> + Stateless,
            {
                let entries = self.0.with::<slot::$slot, _>(move |($($raw,)*)| {
                    guard(stringify!($slot), || {
                        #[allow(unused_unsafe, reason = "plain values need none")]
                        // SAFETY: OpenSSL passes what the slot's contract says, and its contexts
                        // are those that this table made.
                        let result = unsafe { function($($value),*) };
                        result$(.map($keep))?
                    })
                });
                Self(entries, PhantomData)
            })*
        }

        impl<$($type),*> Clone for $table<$($type),*> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<$($type),*> From<$table<$($type),*>> for Implementation {
            fn from(table: $table<$($type),*>) -> Implementation {
                Implementation::new($operation, table.0)
            }
        }
    };
}

pub mod provider;

mod arguments;
mod entries;
mod files;
mod keys;
mod offers;
mod symmetric;

pub use files::{Decoder, Encoder, Store};
pub use keys::{AsymmetricCipher, Exchange, Kem, KeyManagement, Signature};
pub use offers::{Implementation, Offers};
pub use provider::Provider;
pub use symmetric::{Cipher, Digest, Mac, Random, SecretKeys};

/// What every file of tables needs.
mod prelude {
    pub(super) use std::ffi::{CStr, c_int};
    pub(super) use std::marker::PhantomData;

    pub(super) use super::arguments::*;
    pub(super) use super::entries::{Entries, Stateless};
    pub(super) use super::offers::Implementation;
    pub(super) use crate::ffi::buffer::{InOut, Output, Passed};
    pub(super) use crate::ffi::callback::Callback;
    pub(super) use crate::ffi::error::Result;
    pub(super) use crate::ffi::guard::guard;
    pub(super) use crate::ffi::params::{Params, Query};
    pub(super) use crate::ffi::{slot, sys};
}
