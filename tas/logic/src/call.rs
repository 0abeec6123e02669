//! One command: a private copy of its request, its bulk data, and room for its reply.

use serde::Deserialize;
use teasel_descriptor::command::{Command, CommandId};
use teasel_descriptor::limits::CHUNK_LEN;
use teasel_descriptor::{Fault, wire};

use crate::memory::{Bytes, zeroed};
use crate::platform::{Data, Platform, Shared};
use crate::{Flow, Param, Result};

pub struct Call<'a> {
    pub id: CommandId,
    /// Whether the client has ruled out secure storage.
    pub cache_only: bool,
    request: &'a [u8],
    bulk: [Param<'a>; 2],
    reply: &'a mut [u8],
    reply_len: usize,
}

/// Bulk input and an equally long output, which are either the same memory or apart.
#[derive(Clone, Copy)]
pub struct Transform<'a> {
    pub input: Shared<'a>,
    pub output: Shared<'a>,
}

impl<'a> Call<'a> {
    /// `reply` is as long as the room that the client left.
    pub fn new(
        id: CommandId,
        request: &'a [u8],
        bulk: [Param<'a>; 2],
        reply: &'a mut [u8],
    ) -> Self {
        Call {
            id,
            cache_only: false,
            request,
            bulk,
            reply,
            reply_len: 0,
        }
    }

    /// Decodes the request of a command that has bulk data.
    pub fn request<C: Command + Deserialize<'a>>(&self) -> Result<C> {
        // Checked before the command has any effect, so that it cannot be done but unanswered.
        if self.reply.len() < C::REPLY_CAPACITY {
            return Err(Fault::Malformed);
        }
        wire::decode(self.request)
    }

    /// Decodes the request of a command that has no bulk data.
    pub fn plain_request<C: Command + Deserialize<'a>>(&self) -> Result<C> {
        match self.bulk {
            [Param::None, Param::None] => self.request(),
            _ => Err(Fault::Malformed),
        }
    }

    /// The bulk data of a command that has only input.
    pub fn input(&self) -> Result<Shared<'a>> {
        match self.bulk {
            [Param::None, Param::None] => Ok(&[]),
            [Param::Memref(Flow::In, input), Param::None] => bounded(input),
            _ => Err(Fault::Malformed),
        }
    }

    /// The bulk data of a command that has only output.
    pub fn output(&self) -> Result<Shared<'a>> {
        match self.bulk {
            [Param::None, Param::None] => Ok(&[]),
            [Param::None, Param::Memref(Flow::Out, output)] => bounded(output),
            _ => Err(Fault::Malformed),
        }
    }

    /// The bulk data of a command that has both.
    pub fn transform(&self) -> Result<Transform<'a>> {
        let (input, output): (Shared, Shared) = match self.bulk {
            [Param::None, Param::None | Param::Memref(Flow::Out, [])] => (&[], &[]),
            [Param::Memref(Flow::InOut, both), Param::None] => (both, both),
            // libutee panics when asked to write to what is also an input parameter.
            [
                Param::Memref(Flow::In, input),
                Param::Memref(Flow::Out, output),
            ] if input.len() == output.len() && !overlap(input, output) => (input, output),
            _ => return Err(Fault::Malformed),
        };
        Ok(Transform {
            input: bounded(input)?,
            output,
        })
    }

    pub fn reply<C: Command>(&mut self, reply: &C::Reply<'_>) -> Result<()> {
        // A reply that does not fit has left a part of itself, to be wiped like any other.
        self.reply_len = self.reply.len();
        self.reply_len = wire::encode(reply, self.reply)?;
        Ok(())
    }

    /// Bytes of the reply buffer that have been written.
    pub fn reply_len(&self) -> usize {
        self.reply_len
    }
}

impl<'a> From<Transform<'a>> for Data<'a> {
    fn from(Transform { input, output }: Transform<'a>) -> Self {
        Data::Shared { input, output }
    }
}

/// Copies input that must not change while it is used, of at most `limit` bytes.
pub fn snapshot<P: Platform>(input: Shared, limit: usize) -> Result<Bytes> {
    if input.len() > limit {
        return Err(Fault::TooLarge);
    }
    let mut copy = zeroed(input.len())?;
    P::copy_in(input, &mut copy);
    Ok(copy)
}

fn bounded(data: Shared) -> Result<Shared> {
    if data.len() <= CHUNK_LEN {
        Ok(data)
    } else {
        Err(Fault::TooLarge)
    }
}

fn overlap(left: Shared, right: Shared) -> bool {
    let (left, right) = (left.as_ptr_range(), right.as_ptr_range());
    left.start < right.end && right.start < left.end
}

#[cfg(test)]
mod tests {
    use core::sync::atomic::AtomicU8;

    use super::*;

    #[test]
    fn input_and_output_are_equally_long_and_apart() {
        let memory = [const { AtomicU8::new(0) }; 32];
        let fault = |input, output| {
            let bulk = [
                Param::Memref(Flow::In, input),
                Param::Memref(Flow::Out, output),
            ];
            Call::new(CommandId::Cipher, &[], bulk, &mut [])
                .transform()
                .err()
        };
        assert_eq!(fault(&memory[..16], &memory[16..]), None);
        assert_eq!(
            fault(&memory[..16], &memory[15..31]),
            Some(Fault::Malformed)
        );
        assert_eq!(fault(&memory[..15], &memory[16..]), Some(Fault::Malformed));
    }
}
