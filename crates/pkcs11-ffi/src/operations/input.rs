//! What becomes of an operation's input as it arrives.

use cryptoki_sys::CKR_DATA_LEN_RANGE;
use gp_transport::{Digest, Hash, Wiped};
use sha2::digest::DynDigest;

use crate::Bytes;
use crate::error::{Error, Result};

/// Most input of a mechanism that needs all of it at once.
const WHOLE_LEN: usize = 64 * 1024 * 1024;

pub enum Input {
    Whole(Wiped),
    /// What is to be signed is hashed here, so that a signature is one call to the TEE.
    Hashed(Box<dyn DynDigest + Send>),
    Tee(Digest),
}

impl Input {
    pub fn whole() -> Input {
        Input::Whole(Wiped::default())
    }

    pub fn hashed(hash: Option<Hash>) -> Result<Input> {
        Ok(Input::Hashed(match hash {
            None => return Ok(Input::whole()),
            Some(Hash::Sha1) => Box::new(sha1::Sha1::default()),
            Some(Hash::Sha224) => Box::new(sha2::Sha224::default()),
            Some(Hash::Sha256) => Box::new(sha2::Sha256::default()),
            Some(Hash::Sha384) => Box::new(sha2::Sha384::default()),
            Some(Hash::Sha512) => Box::new(sha2::Sha512::default()),
            Some(_) => return Err(cryptoki_sys::CKR_MECHANISM_INVALID.into()),
        }))
    }

    pub fn update(&mut self, part: &[u8]) -> Result {
        match self {
            Input::Whole(kept) => {
                check_len(kept, part)?;
                kept.append(part);
            }
            Input::Hashed(hasher) => hasher.update(part),
            Input::Tee(digest) => digest.update(part)?,
        }
        Ok(())
    }

    /// Bytes of whole input so far.
    pub fn kept_len(&self) -> usize {
        match self {
            Input::Whole(kept) => kept.len(),
            Input::Hashed(_) | Input::Tee(_) => 0,
        }
    }

    /// The input or its digest. Whole input stays as it was, so the caller may try again.
    pub fn finish(&mut self, last: &[u8]) -> Result<Bytes> {
        Ok(Bytes::new(match self {
            Input::Whole(kept) => check_len(kept, last).map(|()| [kept, last].concat())?,
            Input::Hashed(hasher) => {
                hasher.update(last);
                hasher.finalize_reset().into()
            }
            Input::Tee(digest) => digest.update(last).and_then(|()| digest.finish())?.to_vec(),
        }))
    }
}

fn check_len(kept: &[u8], more: &[u8]) -> Result {
    if more.len() > WHOLE_LEN - kept.len() {
        return Err(Error::new(
            CKR_DATA_LEN_RANGE,
            "a message has at most 64 MiB",
        ));
    }
    Ok(())
}
