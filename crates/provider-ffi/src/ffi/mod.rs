//! The boundary with OpenSSL. All of the crate's `unsafe` is written here.
//!
//! # Pointers
//!
//! | An entry point's argument | Means |
//! |---|---|
//! | `&T`, `&mut T` | One of our objects, lent for the call. Null is refused. |
//! | `Option<&T>` | The same, where null has a meaning |
//! | `Option<Box<T>>` | One of our objects, handed back for good |
//! | [`Params`], [`Query`] | Parameters to read, or to answer. Null is an empty list. |
//! | `Input`, `Fill` | A pointer and a length, seen as a slice to read or to fill |
//! | [`Passed`] | The same, where null means that nothing is given |
//! | `Offered`, `Repaid` | What [`Callback::offer`] or a [`Loan`] gave out, now ours again |
//! | [`Output`] | A buffer, its capacity and a place for the length. A null buffer asks for the size. |

pub mod builtin;
pub mod entry;
pub mod evp;
pub mod names;
pub mod slot;
pub mod sys;

mod buffer;
mod callback;
mod host;
mod params;
mod queue;
mod table;

#[cfg(test)]
mod header_check;

pub use buffer::{InOut, Loan, Output, Passed};
pub use callback::Callback;
pub use host::{Bio, Host};
pub use params::{Ask, Descriptions, ParamList, Params, Query};
pub use queue::forget_failed_attempt;
pub use table::{Algorithms, Functions};
