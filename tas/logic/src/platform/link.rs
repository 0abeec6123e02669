//! Calls from one TA to another.

use teasel_descriptor::KeyId;

use crate::Result;

/// A session with another of Teasel's TAs. Dropping it closes it.
pub trait Link {
    /// Makes a call with `header` as parameter 0, and returns whether the TA carried it out.
    ///
    /// Fails if the TA gave no answer: with `NoMemory` if the call can be made again, and with
    /// `Unreachable` if the session is of no more use.
    fn invoke(&self, command: u32, header: &mut [u32; 2], payload: Payload) -> Result<bool>;
}

/// The other parameters of a call, as `teasel_descriptor::wire` lays them out.
pub enum Payload<'a> {
    /// The request, with room for the reply, and any bulk input. Both must stay in secure memory.
    Message(&'a mut [u8], &'a [u8]),
    /// A request that is only this, and goes as two values.
    Id(KeyId),
}
