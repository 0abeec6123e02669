//! Passes bulk data, which the client may be changing, through a private buffer.

use teasel_ta_logic::platform::{Data, Input, Platform};
use zeroize::Zeroize;

use super::Software;

/// Whole AES blocks, so that only the last piece can end in a partial one.
const PIECE_LEN: usize = 4096;

/// Shows `consume` the input, piece by piece.
pub fn read(input: Input, consume: &mut dyn FnMut(&[u8])) {
    match input {
        Input::Private(bytes) => consume(bytes),
        Input::Shared(bytes) => with_buffer(bytes.len(), |buffer| {
            for from in bytes.chunks(PIECE_LEN) {
                let piece = &mut buffer[..from.len()];
                Software::copy_in(from, piece);
                consume(piece);
            }
        }),
    }
}

/// Has `change` work on the data in place, piece by piece.
pub fn transform(data: Data, change: &mut dyn FnMut(&mut [u8])) {
    match data {
        Data::Private(bytes) => change(bytes),
        Data::Shared { input, output } => with_buffer(input.len(), |buffer| {
            assert_eq!(input.len(), output.len());
            for (from, to) in input.chunks(PIECE_LEN).zip(output.chunks(PIECE_LEN)) {
                let piece = &mut buffer[..from.len()];
                Software::copy_in(from, piece);
                change(piece);
                Software::copy_out(piece, to);
            }
        }),
    }
}

fn with_buffer(data_len: usize, work: impl FnOnce(&mut [u8])) {
    let buffer = &mut [0; PIECE_LEN][..data_len.min(PIECE_LEN)];
    work(buffer);
    buffer.zeroize();
}
