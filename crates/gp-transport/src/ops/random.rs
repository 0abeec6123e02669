use teasel_descriptor::command;

use crate::pool::Bulk;
use crate::{Error, Result, Ta, Tee, limits};

impl Tee {
    /// Fills `output` from the TEE's random generator.
    pub fn random(&self, output: &mut [u8]) -> Result<()> {
        output.chunks_mut(limits::RANDOM_LEN).try_for_each(|chunk| {
            let request = command::Random(chunk.len() as u32);
            self.call(Ta::Cipher, &request, Bulk::NONE, |bytes| {
                if bytes.len() != chunk.len() {
                    return Err(Error::bad_reply());
                }
                chunk.copy_from_slice(bytes);
                Ok(())
            })
        })
    }
}
