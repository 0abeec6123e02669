//! How sessions and calls are laid out in the four GlobalPlatform parameters.
//!
//! # Opening a session
//!
//! | Parameter | Type | Holds |
//! |---|---|---|
//! | 0 | value in | `a`: the uid or gid that a user or group login stands for; `b`: zero |
//! | 1 | memref in | [`ENTROPY_LEN`] bytes from Linux, mixed in before the TA uses randomness |
//!
//! The TEE reports a login only as a hash, so the client names the number and the TA checks it
//! against the hash. A public login has no identity and can only use raw keys and tokens. This
//! layout is the same in every protocol version, so that a mismatch is reported by the first call.
//!
//! # Invoking a command
//!
//! The GP command identifier is [`CommandId`](crate::command::CommandId).
//!
//! | Parameter | Type | In | Out |
//! |---|---|---|---|
//! | 0 | value in/out | `a`: [`VERSION`]; `b`: request length, and [`CACHE_ONLY`] | `a`: the TA's version; `b`: reply length, or the [`Fault`] number on failure |
//! | 1 | memref in/out | The encoded request | The encoded reply; the rest of the request is zeroed |
//! | 2 | none, memref in or memref in/out | Bulk input; none if empty | Bulk output, if in/out |
//! | 3 | none or memref out | | Bulk output, exactly as long as the input |
//!
//! Parameter 1 is as long as the request or the command's `REPLY_CAPACITY`, whichever is more. A
//! command with bulk output works in place (2 is in/out, 3 is none) or from 2 to 3. The TA never
//! changes a memref's size. On failure it returns [`Fault::gp_code`].
//!
//! The leases TA also takes a request that is only a key's identifier as two input values, in
//! parameters 1 and 2: see [`id_to_values`]. A worker sends one for every signature, and mapping
//! memory for it would cost several times the call.

use serde::{Deserialize, Serialize};

use crate::{Fault, KeyId};

/// The protocol version. Both sides must have the same one.
pub const VERSION: u32 = 3;

/// Added to the request length, it has the TA fail with [`Fault::NotCached`] rather than use secure
/// storage. Such a call never waits for Linux, and can be repeated.
pub const CACHE_ONLY: u32 = 1 << 31;

/// Bytes of entropy that a client brings to each session.
pub const ENTROPY_LEN: usize = 32;

/// Encodes `value` at the start of `buffer` and returns its length.
pub fn encode<T: Serialize>(value: &T, buffer: &mut [u8]) -> Result<usize, Fault> {
    postcard::to_slice(value, buffer)
        .map(|used| used.len())
        .map_err(|_| Fault::TooLarge)
}

/// The length that [`encode`] needs for `value`.
pub fn encoded_len<T: Serialize>(value: &T) -> Result<usize, Fault> {
    postcard::serialize_with_flavor(value, postcard::ser_flavors::Size::default())
        .map_err(|_| Fault::TooLarge)
}

/// Decodes a value that fills `bytes` exactly.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Fault> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Fault::Malformed),
    }
}

/// A key's identifier as two GlobalPlatform values.
pub fn id_to_values(id: KeyId) -> [[u32; 2]; 2] {
    let word = |at: u32| (u128::from_le_bytes(id) >> (32 * at)) as u32;
    [[word(0), word(1)], [word(2), word(3)]]
}

/// Undoes [`id_to_values`].
pub fn id_from_values(values: [[u32; 2]; 2]) -> KeyId {
    let words = values.into_iter().flatten().rev();
    let id = words.fold(0, |id, word| id << 32 | u128::from(word));
    id.to_le_bytes()
}

/// A list inside a descriptor: its items, encoded one after another.
///
/// It borrows like every other field, so decoding allocates nothing that a client could size.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Packed<'a>(pub &'a [u8]);

impl<'a> Packed<'a> {
    /// Decodes the items in turn, ending after the first that is malformed.
    pub fn items<T: Deserialize<'a>>(self) -> impl Iterator<Item = Result<T, Fault>> {
        let mut rest = self.0;
        core::iter::from_fn(move || {
            if rest.is_empty() {
                return None;
            }
            let taken = postcard::take_from_bytes(rest).map_err(|_| Fault::Malformed);
            rest = taken.as_ref().map_or(&[], |(_, after)| after);
            Some(taken.map(|(item, _)| item))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trailing_bytes_are_malformed() {
        assert_eq!(decode::<u8>(&[7]), Ok(7));
        assert_eq!(decode::<u8>(&[7, 0]), Err(Fault::Malformed));
    }

    #[test]
    fn an_identifier_comes_back_from_its_values() {
        let id = core::array::from_fn(|at| 0xf0 + at as u8);
        assert_eq!(id_from_values(id_to_values(id)), id);
    }

    #[test]
    fn a_cut_list_ends_with_an_error() {
        let mut items = Packed(&[1, b'a', 5, b'b']).items::<&str>();
        assert_eq!(items.next(), Some(Ok("a")));
        assert_eq!(items.next(), Some(Err(Fault::Malformed)));
        assert_eq!(items.next(), None);
    }
}
