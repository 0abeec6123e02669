//! The key schedule and the table, used as the assembly uses them, against OpenSSL.

use openssl::symm::{Cipher, encrypt};
use teasel_accel::aes::{Schedule, Table, expand_key};

fn encrypt_block(key: &[u8], block: [u8; 16]) -> Vec<u8> {
    let (table, mut schedule) = (&Table::VALUES, Schedule::default());
    let rounds = expand_key(key, &mut schedule, table).unwrap();
    let columns = block.as_chunks().0;
    let mut state = [0, 1, 2, 3].map(|c| u32::from_le_bytes(columns[c]) ^ schedule[0][c]);
    for (round, key) in schedule.iter().enumerate().take(rounds + 1).skip(1) {
        state = [0, 1, 2, 3].map(|c| {
            (0..4).fold(key[c], |column, row| {
                let entry = table.0[usize::from(state[(c + row) % 4].to_le_bytes()[row])];
                let entry = if round == rounds {
                    entry >> 8 & 0xff
                } else {
                    entry
                };
                column ^ entry.rotate_left(8 * row as u32)
            })
        });
    }
    state.map(u32::to_le_bytes).concat()
}

#[test]
fn blocks_are_openssls_for_each_key_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    for cipher in [
        Cipher::aes_128_ecb(),
        Cipher::aes_192_ecb(),
        Cipher::aes_256_ecb(),
    ] {
        for _ in 0..500 {
            let (mut key, mut block) = (vec![0; cipher.key_len()], [0; 16]);
            rng.fill(&mut key);
            rng.fill(&mut block);
            assert_eq!(
                encrypt_block(&key, block),
                encrypt(cipher, &key, None, &block).unwrap()[..16]
            );
        }
    }
}

#[test]
fn other_key_sizes_are_refused() {
    for length in [0, 8, 17, 20, 28, 33, 64] {
        assert_eq!(
            expand_key(&vec![0; length], &mut Schedule::default(), &Table::VALUES),
            None
        );
    }
}
