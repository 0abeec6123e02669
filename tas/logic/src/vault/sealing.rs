//! Sealed data, in the format that [`teasel_descriptor::sealed`] describes.

use teasel_descriptor::command::{SealSegment, Segment, StartSeal, UnsealSegment};
use teasel_descriptor::sealed::{HEADER_LEN, MAGIC, SEGMENT_LEN, VERSION};
use teasel_descriptor::{Fault, Hash};
use zeroize::Zeroizing;

use super::Vault;
use crate::Result;
use crate::call::{Call, snapshot};
use crate::platform::Platform;
use crate::primitives::{Aead, Output, hmac, random};
use crate::session::Caller;
use crate::store::{Single, Store};

pub type MasterKey = Zeroizing<[u8; 32]>;

const MASTER_KEY: Single = Single(0);

impl Vault {
    pub(super) fn start_seal(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let StartSeal = call.plain_request()?;
        let owner = caller.uid()?;
        if self.master_key(platform)?.is_none() {
            self.master_key = Some(new_master_key(platform, &mut self.store)?);
        }
        let mut header = [0; HEADER_LEN];
        header[..8].copy_from_slice(MAGIC);
        header[8..12].copy_from_slice(&VERSION.to_be_bytes());
        header[12..16].copy_from_slice(&owner.to_be_bytes());
        platform.random(&mut header[16..]);
        call.reply::<StartSeal>(&&header[..])
    }

    pub(super) fn seal_segment<P: Platform>(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let SealSegment(segment) = call.request()?;
        let data = call.transform()?;
        let key = self.stream_key(platform, caller, segment.header)?;
        let mut text = snapshot::<P>(data.input, SEGMENT_LEN)?;
        let nonce = &nonce(segment, text.len());
        let tag = Aead {
            key: &key,
            nonce,
            aad: &[],
        }
        .seal(platform, &mut text)?;
        P::copy_out(&text, data.output);
        call.reply::<SealSegment>(&tag)
    }

    pub(super) fn unseal_segment<P: Platform>(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        let UnsealSegment { segment, tag } = call.request()?;
        let data = call.transform()?;
        let key = self.stream_key(platform, caller, segment.header)?;
        let mut text = snapshot::<P>(data.input, SEGMENT_LEN)?;
        let nonce = &nonce(segment, text.len());
        Aead {
            key: &key,
            nonce,
            aad: &[],
        }
        .open(platform, &mut text, &tag)?;
        P::copy_out(&text, data.output);
        Ok(())
    }

    /// The master key, unless this device has never sealed anything.
    fn master_key(&mut self, platform: &impl Platform) -> Result<Option<&MasterKey>> {
        if self.master_key.is_none()
            && let Some(stored) = self.store.read_single(platform, MASTER_KEY)?
        {
            self.master_key = Some(MasterKey::new(stored.decode()?));
        }
        Ok(self.master_key.as_ref())
    }

    fn stream_key(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        header: &[u8],
    ) -> Result<Output> {
        caller.require_owner(owner(header)?)?;
        let master_key = self.master_key(platform)?.ok_or(Fault::NotAuthentic)?;
        // HKDF with no salt: extract, then expand to one block.
        let pseudorandom_key = hmac(platform, Hash::Sha256, &[], &[&**master_key])?;
        hmac(platform, Hash::Sha256, &pseudorandom_key, &[header, &[1]])
    }
}

/// Makes all that was ever sealed unreadable.
pub fn replace_master_key(platform: &impl Platform, store: &mut Store<()>) -> Result<()> {
    match store.read_single(platform, MASTER_KEY) {
        Ok(None) => Ok(()),
        Ok(Some(_)) | Err(Fault::StoreDamaged) => new_master_key(platform, store).map(drop),
        Err(fault) => Err(fault),
    }
}

fn new_master_key(platform: &impl Platform, store: &mut Store<()>) -> Result<MasterKey> {
    store.refresh_randomness(platform)?;
    let key = MasterKey::new(random(platform));
    store.write_single(platform, MASTER_KEY, &*key)?;
    Ok(key)
}

fn owner(header: &[u8]) -> Result<u32> {
    if header.len() != HEADER_LEN || !header.starts_with(MAGIC) {
        return Err(Fault::Malformed);
    }
    let word = |at: usize| u32::from_be_bytes(core::array::from_fn(|byte| header[at + byte]));
    if word(8) == VERSION {
        Ok(word(12))
    } else {
        Err(Fault::StoreVersion)
    }
}

fn nonce(segment: Segment, len: usize) -> [u8; 12] {
    let mut nonce = [0; 12];
    nonce[3..11].copy_from_slice(&segment.index.to_be_bytes());
    nonce[11] = (len < SEGMENT_LEN).into();
    nonce
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nonce_holds_the_index_and_marks_the_end() {
        let segment = Segment {
            header: &[],
            index: 0x0102,
        };
        assert_eq!(
            nonce(segment, SEGMENT_LEN),
            [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0]
        );
        assert_eq!(
            nonce(segment, SEGMENT_LEN - 1),
            [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 1]
        );
    }

    #[test]
    fn a_header_names_its_owner_and_version() {
        let mut header = [0; HEADER_LEN];
        header[..16].copy_from_slice(b"TEASELSD\0\0\0\x01\0\0\x03\xe8");
        assert_eq!(owner(&header), Ok(1000));
        assert_eq!(owner(&header[..47]), Err(Fault::Malformed));
        header[11] = 2;
        assert_eq!(owner(&header), Err(Fault::StoreVersion));
    }
}
