//! The AES key schedule, and the table that CBC encryption looks up.
//!
//! Like OP-TEE's own AES, both index memory by secret bytes, but in one table of 1 KiB instead of
//! several. A word is one column, with its first byte lowest.

/// Room for the round keys of AES-256.
pub type Schedule = [[u32; 4]; 15];

/// The S-box times the column (2, 1, 1, 3), aligned to cover as few cache lines as it can.
#[repr(C, align(64))]
pub struct Table(pub [u32; 256]);

impl Table {
    /// The one table there is.
    pub const VALUES: Self = Self(build_table());
}

/// Expands a key of 16, 24 or 32 bytes. Returns the number of rounds.
pub fn expand_key(key: &[u8], schedule: &mut Schedule, table: &Table) -> Option<usize> {
    let (key @ ([_, _, _, _] | [_, _, _, _, _, _] | [_, _, _, _, _, _, _, _]), []) =
        key.as_chunks()
    else {
        return None;
    };
    let rounds = key.len() + 6;
    let words = schedule[..=rounds].as_flattened_mut();
    for (word, bytes) in words.iter_mut().zip(key) {
        *word = u32::from_le_bytes(*bytes);
    }
    let (mut constant, mut phase) = (1, 0);
    for i in key.len()..words.len() {
        let mut word = words[i - 1];
        if phase == 0 {
            word = substitute(word.rotate_right(8), table) ^ u32::from(constant);
            constant = double(constant);
        } else if phase == 4 && key.len() == 8 {
            word = substitute(word, table);
        }
        words[i] = words[i - key.len()] ^ word;
        phase = if phase + 1 == key.len() { 0 } else { phase + 1 };
    }
    Some(rounds)
}

fn substitute(word: u32, table: &Table) -> u32 {
    u32::from_le_bytes(
        word.to_le_bytes()
            .map(|byte| (table.0[usize::from(byte)] >> 8) as u8),
    )
}

const fn double(x: u8) -> u8 {
    (x << 1) ^ ((x >> 7) * 0x1b)
}

const fn build_table() -> [u32; 256] {
    // 3 generates the field, so its powers pair each element with its inverse.
    let mut powers = [1; 256];
    let mut i = 1;
    while i < 256 {
        powers[i] = powers[i - 1] ^ double(powers[i - 1]);
        i += 1;
    }
    let mut table = [entry(0); 256];
    while i > 0 {
        i -= 1;
        table[powers[i] as usize] = entry(powers[255 - i]);
    }
    table
}

const fn entry(inverse: u8) -> u32 {
    let pair = inverse ^ inverse.rotate_left(1);
    let s = pair ^ pair.rotate_left(2) ^ inverse.rotate_left(4) ^ 0x63;
    u32::from_le_bytes([double(s), s, s, double(s) ^ s])
}
