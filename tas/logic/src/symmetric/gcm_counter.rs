//! GCM's counter wraps at 32 bits. OP-TEE's carries instead before 4.2, and up to 4.10 when it
//! decrypts with Armv8's instructions. Only a nonce of other than 12 bytes gets that far.

use teasel_descriptor::{Direction, Mode};
use zeroize::Zeroizing;

use crate::Result;
use crate::platform::{CipherOperation, Data, GcmOperation, Platform};

/// Under a key of zeroes, this nonce makes the counter wrap after three blocks.
const NONCE: u128 = 0x81c7d435b8151a6db380c4adb4b46f57;
const FIFTH_BLOCK: u128 = 0x58e2fccefa7e3061367f1d57a4e7455a;

/// Whether the core's counter wraps, for each direction that has been tried.
#[derive(Default)]
pub struct Counter([Option<bool>; 2]);

impl Counter {
    /// How much data the core gets right with this key and nonce, unless it is right throughout.
    pub fn room(
        &mut self,
        platform: &impl Platform,
        direction: Direction,
        key: &[u8],
        nonce: &[u8],
    ) -> Result<Option<u64>> {
        let known = &mut self.0[usize::from(direction == Direction::Decrypt)];
        let is_right = match *known {
            _ if nonce.len() == 12 => true,
            Some(wraps) => wraps,
            None => *known.insert(wraps(platform, direction)?),
        };
        if is_right {
            return Ok(None);
        }
        // Zeroes encrypt to the encrypted counter block.
        let mut block = Zeroizing::new([0; 16]);
        start(platform, Direction::Encrypt, key, nonce)?.update(Data::Private(&mut *block));
        let mut aes = platform.cipher(Mode::Ecb, Direction::Decrypt)?;
        aes.set_key(key)?;
        aes.run(&[], Data::Private(&mut *block));
        // If it is zero, it has wrapped already.
        let count = u128::from_be_bytes(*block) as u32;
        Ok(Some(16 * u64::from(count.wrapping_neg())))
    }
}

/// Tries part blocks and single ones, for which the core has separate code.
fn wraps(platform: &impl Platform, direction: Direction) -> Result<bool> {
    Ok(wraps_in_pieces::<8>(platform, direction)? & wraps_in_pieces::<16>(platform, direction)?)
}

fn wraps_in_pieces<const LEN: usize>(
    platform: &impl Platform,
    direction: Direction,
) -> Result<bool> {
    let mut gcm = start(platform, direction, &[0; 16], &NONCE.to_be_bytes())?;
    let mut text = [0; 5 * 16];
    for piece in text.as_chunks_mut::<LEN>().0 {
        gcm.update(Data::Private(piece));
    }
    Ok(text.ends_with(&FIFTH_BLOCK.to_be_bytes()))
}

fn start<P: Platform>(platform: &P, way: Direction, key: &[u8], nonce: &[u8]) -> Result<P::Gcm> {
    let mut gcm = platform.gcm(way)?;
    gcm.set_key(key)?;
    gcm.start(nonce, 16, Some(0))?;
    Ok(gcm)
}
