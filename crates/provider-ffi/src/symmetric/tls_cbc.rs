//! TLS records in CBC mode. libssl leaves their padding, and finding their MAC, to the provider.

use std::ffi::c_int;

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq, ConstantTimeGreater};
use teasel_frontend::{Cipher, Data};

use crate::ffi::evp::{MAX_DIGEST_LEN, local_random};
use crate::ffi::{InOut, Params, Result, invalid, names, sys};

/// Bytes in an AES block.
pub const BLOCK_LEN: usize = 16;

/// What libssl has told a cipher, and the MAC of the last record.
#[derive(Clone, Default)]
pub struct Records {
    version: c_int,
    /// Empty with encrypt-then-MAC, where libssl has checked the record already.
    mac: Vec<u8>,
}

/// Pads and encrypts a record.
pub fn seal(cipher: &mut Cipher, mut data: InOut<'_>) -> Result<()> {
    let len = data.input().map_or(0, <[u8]>::len);
    let count = BLOCK_LEN - len % BLOCK_LEN;
    let padding = [(count - 1) as u8; BLOCK_LEN];
    cipher.update(Data::InPlace(data.gather(&[], len, &padding[..count])?))?;
    data.output.set_len(len + count);
    Ok(())
}

impl Records {
    pub fn in_use(&self) -> bool {
        self.version != 0
    }

    pub fn mac(&self) -> &[u8] {
        &self.mac
    }

    pub fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        match params.integer(names::TLS_VERSION)? {
            Some(sys::SSL3_VERSION) => return Err(invalid("SSL 3 is not supported")),
            version => self.version = version.unwrap_or(self.version),
        }
        match params.integer(names::TLS_MAC_SIZE)? {
            Some(len @ ..=MAX_DIGEST_LEN) => self.mac.resize(len, 0),
            Some(_) => return Err(invalid("the record's MAC is too long")),
            None => {}
        }
        Ok(())
    }

    /// Decrypts a record and reports the length of its payload, which follows the explicit IV.
    ///
    /// Bad padding gives a random MAC, so that it looks like any other forgery.
    pub fn open(&mut self, cipher: &mut Cipher, mut data: InOut<'_>) -> Result<bool> {
        let len = data.input().map_or(0, <[u8]>::len);
        let explicit_iv = if self.version == sys::TLS1_VERSION {
            0
        } else {
            BLOCK_LEN
        };
        if !len.is_multiple_of(BLOCK_LEN) || len <= explicit_iv + self.mac.len() {
            return Ok(false);
        }
        let record = data.gather(&[], len, &[])?;
        cipher.update(Data::InPlace(record))?;
        if !self.mac.is_empty() {
            local_random(&mut self.mac)?;
        }
        let (payload_len, good) = split(&record[explicit_iv..], &mut self.mac);
        data.output.set_len(payload_len);
        Ok(!self.mac.is_empty() || good.into())
    }
}

/// Finds the payload's length and, if the padding is good, copies out the MAC. What is read and
/// done depends only on the lengths of `record` and `mac`. The record is the longer.
fn split(record: &[u8], mac: &mut [u8]) -> (usize, Choice) {
    let count = record[record.len() - 1];
    let longest_payload = record.len() - mac.len() - 1;
    let most = u8::try_from(longest_payload).unwrap_or(u8::MAX);
    let mut good = !count.ct_gt(&most);
    for (back, byte) in (0..=most).zip(record.iter().rev()) {
        good &= back.ct_gt(&count) | byte.ct_eq(&count);
    }
    for guess in 0..=most {
        let here = good & guess.ct_eq(&count);
        let candidate = &record[longest_payload - usize::from(guess)..];
        for (to, from) in mac.iter_mut().zip(candidate) {
            to.conditional_assign(from, here);
        }
    }
    let removed = u32::conditional_select(&0, &(u32::from(count) + 1), good);
    (record.len() - mac.len() - removed as usize, good)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opened(record: &[u8]) -> (usize, bool, [u8; 3]) {
        let mut mac = *b"???";
        let (len, good) = split(record, &mut mac);
        (len, good.into(), mac)
    }

    #[test]
    fn padding_of_every_length_is_removed_and_the_mac_found() {
        for payload in [&b""[..], b"hello", &[9; 300]] {
            for count in 0..=u8::MAX {
                let record = [payload, b"MAC", &vec![count; usize::from(count) + 1]].concat();
                assert_eq!(opened(&record), (payload.len(), true, *b"MAC"));
            }
        }
    }

    #[test]
    fn bad_padding_removes_nothing_and_leaves_the_random_mac() {
        assert_eq!(opened(b"dataMAC\x01\x02\x02"), (7, false, *b"???"));
        assert_eq!(opened(b"dataMAC\x02\x01\x02"), (7, false, *b"???"));
        assert_eq!(opened(b"\x03\x03\x03\x03\x03\x03"), (3, false, *b"???"));
    }
}
