use std::collections::HashSet;

use gp_transport::Direction::{Decrypt, Encrypt};
use gp_transport::{Cipher, ErrorKind, KeyParts, Mode, Rules, Secret, limits};
use hex_literal::hex;
use teasel_conformance::{Data, MODES, Names, connect, failure, reference, tee};

use crate::BOUNDARIES;

const AES_MODES: [Mode; 3] = [Mode::Ecb, Mode::Cbc, Mode::Ctr];

/// Each piece goes in place or into another buffer, by chance.
fn in_pieces(cipher: &mut Cipher, input: &[u8], unit: usize, data: &mut Data) -> Vec<u8> {
    let mut output = vec![0; input.len()];
    for piece in data.pieces(input.len(), unit) {
        let (from, to) = (&input[piece.clone()], &mut output[piece]);
        if data.coin() {
            to.copy_from_slice(from);
            cipher.update_in_place(to).unwrap();
        } else {
            cipher.update(from, to).unwrap();
        }
    }
    output
}

#[test]
fn known_answers_of_sp_800_38a() {
    let tee = tee();
    let key = hex!("603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4");
    let plaintext = hex!("6bc1bee22e409f96e93d7e117393172a ae2d8a571e03ac9c9eb76fac45af8e51");
    let answers = [
        (
            0,
            hex!("f3eed1bdb5d2a03c064b5a7e3db181f8 591ccb10d410ed26dc5ba74a31362870"),
        ),
        (
            0x00,
            hex!("f58c4c04d6e5f1ba779eabfb5f7bfbd6 9cfc4e967edb808d679f777bc6702c7d"),
        ),
        (
            0xf0,
            hex!("601ec313775789a5b7a7f504bbf3d228 f443e3ca4d62b59aca84e990cacaf5c5"),
        ),
    ];
    for (mode, (iv_start, ciphertext)) in AES_MODES.into_iter().zip(answers) {
        for (direction, mut buffer, right) in [
            (Encrypt, plaintext, ciphertext),
            (Decrypt, ciphertext, plaintext),
        ] {
            let mut cipher = Cipher::new(&tee, Secret::raw(&key), mode, direction).unwrap();
            cipher.set_iv(&std::array::from_fn(|at| iv_start + at as u8));
            cipher.update_in_place(&mut buffer).unwrap();
            assert_eq!(buffer, right, "{mode:?} {direction:?}");
        }
    }
}

#[test]
fn every_mode_key_and_direction_in_any_pieces_equals_openssl() {
    let mut data = Data::new(10);
    let mut boundaries = BOUNDARIES.into_iter().cycle();
    for (tee, key_len) in MODES
        .map(connect)
        .iter()
        .flat_map(|tee| [16, 24, 32].map(|len| (tee, len)))
    {
        let (names, key) = (Names::new(tee), data.bytes(key_len));
        let stored = names.import(KeyParts::Aes(&key), &Rules::default());
        for (mode, direction) in AES_MODES
            .into_iter()
            .flat_map(|mode| [(mode, Encrypt), (mode, Decrypt)])
        {
            let unit = if mode == Mode::Ctr { 1 } else { 16 };
            for secret in [Secret::raw(&key), Secret::from(&stored)] {
                let mut cipher = Cipher::new(tee, secret, mode, direction).unwrap();
                for len in [boundaries.next().unwrap(), data.length(14)] {
                    let (iv, input) = (data.array(), data.bytes(len.next_multiple_of(unit)));
                    cipher.set_iv(&iv);
                    let output = in_pieces(&mut cipher, &input, unit, &mut data);
                    let right = reference::aes(&key, mode, direction, &iv, &input);
                    assert!(output == right, "{key_len} {mode:?} {direction:?} {len}");
                }
            }
        }
    }
}

#[test]
fn the_counter_carries_through_all_128_bits() {
    let (tee, key) = (tee(), [7; 16]);
    let input = Data::new(11).bytes(limits::CHUNK_LEN + 100);
    let blocks_in_a_chunk = limits::CHUNK_LEN as u128 / 16;
    for counter in [u32::MAX.into(), u64::MAX.into(), u128::MAX]
        .map(|top: u128| top - 2)
        .into_iter()
        .chain([u128::MAX - blocks_in_a_chunk])
    {
        let iv = counter.to_be_bytes();
        let mut cipher = Cipher::new(&tee, Secret::raw(&key), Mode::Ctr, Encrypt).unwrap();
        cipher.set_iv(&iv);
        let mut output = input.clone();
        cipher.update_in_place(&mut output).unwrap();
        assert!(
            output == reference::aes(&key, Mode::Ctr, Encrypt, &iv, &input),
            "{counter:x}"
        );
    }
}

#[test]
fn copies_and_other_keys_do_not_disturb_a_cipher() {
    let (tee, mut data) = (tee(), Data::new(12));
    for (mode, cut) in [(Mode::Cbc, 32), (Mode::Ctr, 21)] {
        let (key, input) = (data.bytes(32), data.bytes(96));
        let mut source = Cipher::new(&tee, Secret::raw(&key), mode, Encrypt).unwrap();
        let mut other = Cipher::new(&tee, Secret::raw(&key[..16]), mode, Encrypt).unwrap();
        let mut output = input.clone();
        source.update_in_place(&mut output[..cut]).unwrap();
        let mut copy = source.clone();
        drop(source);
        other.update_in_place(&mut [0; 16]).unwrap();
        copy.update_in_place(&mut output[cut..]).unwrap();
        assert_eq!(
            output,
            reference::aes(&key, mode, Encrypt, &[0; 16], &input)
        );
    }
}

#[test]
fn bad_lengths_are_refused() {
    let tee = tee();
    let cbc = |key: &[u8]| Cipher::new(&tee, Secret::raw(key), Mode::Cbc, Encrypt);
    assert_eq!(failure(cbc(&[0; 20])), ErrorKind::InvalidInput);
    let mut cipher = cbc(&[0; 16]).unwrap();
    assert_eq!(
        failure(cipher.update_in_place(&mut [0; 17])),
        ErrorKind::InvalidInput
    );
    assert_eq!(
        failure(cipher.update(&[0; 32], &mut [0; 16])),
        ErrorKind::InvalidInput
    );
}

#[test]
fn random_bytes_fill_any_length_and_never_repeat() {
    let mut seen = HashSet::new();
    for tee in MODES.map(connect) {
        for len in [0, 16, limits::RANDOM_LEN, 3 * limits::RANDOM_LEN + 16] {
            let mut bytes = vec![0; len];
            tee.random(&mut bytes).unwrap();
            assert!(bytes.chunks(16).all(|block| seen.insert(block.to_vec())));
        }
    }
    let ones: u32 = seen.iter().flatten().map(|byte| byte.count_ones()).sum();
    let share = f64::from(ones) / (seen.len() * 128) as f64;
    assert!((0.49..0.51).contains(&share), "{share} of the bits are set");
}
