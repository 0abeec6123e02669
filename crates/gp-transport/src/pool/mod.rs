//! Keeps sessions open for reuse, binds streams to them, and retries calls whose session is gone.

mod bulk;
mod channel;
mod reset;
mod stream;
mod tee;
mod workers;

pub(crate) use bulk::Bulk;
pub(crate) use stream::Stream;
pub use tee::Tee;
