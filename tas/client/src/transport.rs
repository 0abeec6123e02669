use teasel_descriptor::Ta;

use crate::Result;

/// Carries calls to Teasel's TAs, as `teasel_descriptor::wire` lays them out.
pub trait Transport {
    /// Calls `ta` with `header` as parameter 0 and `message` as parameter 1, and returns whether it
    /// carried the command out. It fails only if the TA gave no answer.
    fn invoke(
        &mut self,
        ta: Ta,
        command: u32,
        header: &mut [u32; 2],
        message: &mut [u8],
        bulk: Bulk,
    ) -> Result<bool>;
}

/// A call's bulk data. An empty buffer is left out of the call.
pub enum Bulk<'a> {
    /// There is none.
    None,
    /// Parameter 2, as input.
    In(&'a [u8]),
    /// Parameter 2, as input and output.
    InPlace(&'a mut [u8]),
    /// Parameter 3, as output.
    Out(&'a mut [u8]),
}

impl Bulk<'_> {
    pub(crate) fn reborrow(&mut self) -> Bulk<'_> {
        match self {
            Bulk::None => Bulk::None,
            Bulk::In(bytes) => Bulk::In(bytes),
            Bulk::InPlace(bytes) => Bulk::InPlace(bytes),
            Bulk::Out(bytes) => Bulk::Out(bytes),
        }
    }
}
