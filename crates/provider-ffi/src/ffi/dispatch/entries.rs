//! The entries of a dispatch table: C functions that run closures.

use std::mem;

use crate::ffi::slot::Slot;
use crate::ffi::sys::OSSL_DISPATCH;

/// A function, or a closure that captures nothing. One that captures fails to compile.
pub trait Stateless: Copy + Send + Sync + 'static {}

impl<F: Copy + Send + Sync + 'static> Stateless for F {}

/// A terminated table.
#[derive(Clone)]
pub struct Entries(Vec<OSSL_DISPATCH>);

impl Entries {
    pub fn new() -> Entries {
        Entries(vec![OSSL_DISPATCH {
            function_id: 0,
            function: None,
        }])
    }

    /// Fills the slot `S` with a function that passes its arguments to `body`.
    pub fn with<S, B>(mut self, body: B) -> Entries
    where
        S: Slot<Function: Function>,
        B: Fn(<S::Function as Function>::Arguments) -> <S::Function as Function>::Returns,
        B: Stateless,
    {
        let entry = OSSL_DISPATCH {
            function_id: S::ID,
            // SAFETY: both are function pointers, and OpenSSL casts this one back by its number.
            function: Some(unsafe { mem::transmute_copy(&S::Function::running(body)) }),
        };
        self.0.insert(self.0.len() - 1, entry);
        self
    }

    pub fn as_ptr(&self) -> *const OSSL_DISPATCH {
        self.0.as_ptr()
    }
}

/// A pointer to a C function.
pub trait Function {
    /// Its arguments, as a tuple.
    type Arguments;
    type Returns;

    /// The function that runs `body`.
    fn running<B: Fn(Self::Arguments) -> Self::Returns + Stateless>(body: B) -> Self;
}

macro_rules! functions {
    () => {};
    ($first:ident: $First:ident $(, $name:ident: $Type:ident)*) => {
        functions!(@ $first: $First $(, $name: $Type)*);
        functions!($($name: $Type),*);
    };
    (@ $($name:ident: $Type:ident),*) => {
        impl<$($Type,)* R> Function for unsafe extern "C" fn($($Type),*) -> R {
            type Arguments = ($($Type,)*);
            type Returns = R;

            fn running<Body: Fn(($($Type,)*)) -> R + Stateless>(_: Body) -> Self {
                unsafe extern "C" fn run<Body, $($Type,)* R>($($name: $Type),*) -> R
                where
                    Body: Fn(($($Type,)*)) -> R,
                {
                    const { assert!(size_of::<Body>() == 0, "an entry point cannot capture") };
                    // SAFETY: `running` was given a `Body`, which is `Copy` and has no bytes.
                    let body: Body = unsafe { mem::zeroed() };
                    body(($($name,)*))
                }
                run::<Body, $($Type,)* R>
            }
        }
    };
}

functions!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);
