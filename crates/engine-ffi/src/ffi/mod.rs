//! The boundary with OpenSSL. All of the crate's `unsafe` is here, and it knows the rest of the
//! crate only through traits.
//!
//! Every callback converts its arguments and calls safe code inside `error::guard`. Unless a
//! comment says more, callbacks rely on OpenSSL's contract for them: objects are live, buffers have
//! the stated lengths, and a context is used by one thread at a time.
//!
//! Methods are never freed. The library is never unloaded either, so keys and contexts may outlive
//! the `ENGINE` that made them.

pub mod api;
pub mod keys;
pub mod module;
pub mod sys;

mod arguments;
mod cipher;
mod command;
mod digest;
mod engine;
mod error;
mod library;
mod rand;
mod slot;
mod store;

pub use cipher::CipherMethod;
pub use command::{Command, TextCommand};
pub use digest::DigestMethod;
pub use engine::Engine;
pub use library::default_configuration;
pub use module::Module;
pub(crate) use module::export;
pub use store::{Object, Store, Wanted};
