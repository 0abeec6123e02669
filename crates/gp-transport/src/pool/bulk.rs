use std::mem;

use crate::{Error, Param, Result};

/// The bulk data of a call.
pub(crate) enum Bulk<'a> {
    In(&'a [u8]),
    Out(&'a mut [u8]),
    Through(&'a [u8], &'a mut [u8]),
    InPlace(&'a mut [u8]),
}

impl<'a> Bulk<'a> {
    pub const NONE: Bulk<'static> = Bulk::In(&[]);

    /// Pairs `input` with as much of `output`, which must have the room.
    pub fn through(input: &'a [u8], output: &'a mut [u8]) -> Result<Bulk<'a>> {
        let room = output.len();
        match output.get_mut(..input.len()) {
            Some(output) => Ok(Bulk::Through(input, output)),
            None => Err(Error::invalid(format!(
                "the output has room for {room} bytes, and the input has {}",
                input.len()
            ))),
        }
    }

    pub fn input(&self) -> &[u8] {
        match self {
            Bulk::In(input) | Bulk::Through(input, _) => input,
            Bulk::InPlace(buffer) => buffer,
            Bulk::Out(_) => &[],
        }
    }

    pub fn output(&mut self) -> &mut [u8] {
        match self {
            Bulk::Out(output) | Bulk::Through(_, output) | Bulk::InPlace(output) => output,
            Bulk::In(_) => &mut [],
        }
    }

    pub fn len(&self) -> usize {
        self.input().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn reborrow(&mut self) -> Bulk<'_> {
        match self {
            Bulk::In(input) => Bulk::In(input),
            Bulk::Out(output) => Bulk::Out(output),
            Bulk::Through(input, output) => Bulk::Through(input, output),
            Bulk::InPlace(buffer) => Bulk::InPlace(buffer),
        }
    }

    /// Splits off the first `most` bytes of input, or all if there are fewer, with their output.
    pub fn take_front(&mut self, most: usize) -> Bulk<'a> {
        let at = most.min(self.len());
        let (front, rest) = match mem::replace(self, Bulk::NONE) {
            Bulk::In(input) => (Bulk::In(&input[..at]), Bulk::In(&input[at..])),
            Bulk::Through(input, output) => {
                let (front, rest) = output.split_at_mut(at);
                (
                    Bulk::Through(&input[..at], front),
                    Bulk::Through(&input[at..], rest),
                )
            }
            Bulk::InPlace(buffer) => {
                let (front, rest) = buffer.split_at_mut(at);
                (Bulk::InPlace(front), Bulk::InPlace(rest))
            }
            whole @ Bulk::Out(_) => (whole, Bulk::NONE),
        };
        *self = rest;
        front
    }

    /// The call's last two parameters.
    pub fn params(&mut self) -> [Param<'_>; 2] {
        match self {
            Bulk::In([]) | Bulk::Out([]) | Bulk::Through([], _) | Bulk::InPlace([]) => {
                [Param::None, Param::None]
            }
            Bulk::In(input) => [Param::Input(input), Param::None],
            Bulk::Out(output) => [Param::None, Param::Output(output, 0)],
            Bulk::Through(input, output) => [Param::Input(input), Param::Output(output, 0)],
            Bulk::InPlace(buffer) => [Param::InOut(buffer, 0), Param::None],
        }
    }
}
