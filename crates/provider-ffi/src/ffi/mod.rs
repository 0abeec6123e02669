//! The boundary with OpenSSL. All of the crate's `unsafe` is here, and none of it knows what the
//! provider offers.
//!
//! [`dispatch`] turns safe functions into the tables that OpenSSL calls. [`builtin`] and [`evp`]
//! are the calls in the other direction. The rest are the arguments of both.

pub mod builtin;
pub mod dispatch;
pub mod evp;
pub mod names;
pub mod slot;
pub mod sys;

mod buffer;
mod callback;
mod callers;
mod error;
mod guard;
mod host;
mod library;
mod params;
mod queue;

pub use buffer::{InOut, Output, Passed};
pub use callback::{Callback, Passphrase};
pub use dispatch::Offers;
pub(crate) use dispatch::provider::export;
pub use error::{Error, Result, invalid};
pub use host::{Bio, Host};
pub use library::Library;
pub use params::{Ask, Descriptions, ParamList, Params, Query};
pub use queue::forget_failed_attempt;
