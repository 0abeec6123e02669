use gp_transport::Direction::{Decrypt, Encrypt};
use gp_transport::{ErrorKind, Fault, Gcm, KeyParts, Rules, Secret, Ta, limits};
use hex_literal::hex;
use teasel_conformance::{
    Data, MODES, Names, calls, connect, failure, is_caam, reference, refusal, tee,
};

use crate::{BOUNDARIES, LONG};

fn in_pieces(gcm: &mut Gcm, aad: &[u8], input: &[u8], data: &mut Data) -> Vec<u8> {
    for piece in data.pieces(aad.len(), 1) {
        gcm.aad(&aad[piece]).unwrap();
    }
    let mut output = input.to_vec();
    for piece in data.pieces(input.len(), 1) {
        match data.coin() {
            true => gcm.update_in_place(&mut output[piece]).unwrap(),
            false => gcm
                .update(&input[piece.clone()], &mut output[piece])
                .unwrap(),
        }
    }
    output
}

/// Test case 4 of McGrew and Viega's specification.
#[test]
fn known_answer() {
    let key = Secret::raw(&hex!("feffe9928665731c6d6a8f9467308308"));
    let mut gcm = Gcm::new(&tee(), key, Encrypt, &hex!("cafebabefacedbaddecaf888")).unwrap();
    let mut text = hex!(
        "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
        "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39"
    );
    gcm.aad(&hex!("feedfacedeadbeeffeedfacedeadbeefabaddad2"))
        .unwrap();
    gcm.update_in_place(&mut text).unwrap();
    assert_eq!(text[..16], hex!("42831ec2217774244b7221b784d0d49c"));
    assert_eq!(gcm.tag().unwrap(), hex!("5bc94fbc3221a5db94fae95ae7121a47"));
}

#[test]
fn both_directions_in_any_pieces_equal_openssl() {
    let mut data = Data::new(20);
    let longest = if is_caam() {
        limits::CAAM_AAD_LEN
    } else {
        LONG
    };
    for (tee, key_len) in MODES
        .map(connect)
        .iter()
        .flat_map(|tee| [16, 24, 32].map(|len| (tee, len)))
    {
        let (names, key) = (Names::new(tee), data.bytes(key_len));
        let stored = names.import(KeyParts::Aes(&key), &Rules::default());
        for len in [(); 8]
            .map(|()| data.length(14))
            .into_iter()
            .chain(BOUNDARIES)
        {
            let secret = if data.coin() {
                Secret::raw(&key)
            } else {
                Secret::from(&stored)
            };
            let nonce_len = data.pick(&[12, 12, 12, 1, 8, 16, 17, 128]);
            let aad_len = data.pick(&[0, 13, 100, limits::AAD_LEN, limits::AAD_LEN + 1, longest]);
            let (nonce, aad, plaintext) =
                (data.bytes(nonce_len), data.bytes(aad_len), data.bytes(len));
            let (ciphertext, tag) = reference::gcm(&key, &nonce, &aad, &plaintext);
            let case = format!("key {key_len}, nonce {nonce_len}, aad {aad_len}, text {len}");

            let mut gcm = Gcm::new(tee, secret.clone(), Encrypt, &nonce).unwrap();
            assert!(
                in_pieces(&mut gcm, &aad, &plaintext, &mut data) == ciphertext,
                "{case}"
            );
            assert_eq!(gcm.tag().unwrap(), tag, "{case}");

            let mut gcm = Gcm::new(tee, secret, Decrypt, &nonce).unwrap();
            let tag_len = data.pick(&[16, 16, 13, 12]);
            if tag_len < 16 {
                gcm.expect_tag(&tag[..tag_len]).unwrap();
            }
            assert!(
                in_pieces(&mut gcm, &aad, &ciphertext, &mut data) == plaintext,
                "{case}"
            );
            gcm.expect_tag(&tag[..tag_len]).unwrap();
            gcm.verify().expect(&case);
        }
    }
}

#[test]
fn any_change_fails_verification() {
    let (tee, mut data) = (tee(), Data::new(21));
    for (len, tag_len) in [(1, 16), (300, 12), (300, 8), (LONG, 16)] {
        let (key, nonce, aad) = (data.bytes(32), data.bytes(12), data.bytes(20));
        let (ciphertext, tag) = reference::gcm(&key, &nonce, &aad, &data.bytes(len));
        let right = [key, nonce, aad, ciphertext, tag[..tag_len].to_vec()];
        for changed in 0..=right.len() {
            let mut parts = right.clone();
            if let Some(part) = parts.get_mut(changed) {
                *part = data.flipped(part);
            }
            let [key, nonce, aad, ciphertext, tag] = parts;
            let mut gcm = Gcm::new(&tee, Secret::raw(&key), Decrypt, &nonce).unwrap();
            in_pieces(&mut gcm, &aad, &ciphertext, &mut data);
            gcm.expect_tag(&tag).unwrap();
            match changed < right.len() {
                true => assert_eq!(refusal(gcm.verify()), Fault::NotAuthentic),
                false => gcm.verify().unwrap(),
            }
        }
    }
}

#[test]
fn a_copy_outlives_its_source() {
    let (tee, mut data) = (tee(), Data::new(22));
    for cut in [5, LONG + 5] {
        let (key, plaintext) = (data.bytes(16), data.bytes(cut + 40));
        let mut source = Gcm::new(&tee, Secret::raw(&key), Encrypt, &[1; 12]).unwrap();
        let mut text = plaintext.clone();
        source.update_in_place(&mut text[..cut]).unwrap();
        let mut copy = source.try_clone().unwrap();
        assert_eq!(
            source.tag().unwrap(),
            reference::gcm(&key, &[1; 12], &[], &plaintext[..cut]).1
        );
        drop(source);
        Gcm::new(&tee, Secret::raw(&[9; 16]), Encrypt, &[2; 12])
            .unwrap()
            .tag()
            .unwrap();
        copy.update_in_place(&mut text[cut..]).unwrap();
        assert!((text, copy.tag().unwrap()) == reference::gcm(&key, &[1; 12], &[], &plaintext));
    }
    assert_eq!(tee.status(Ta::Cipher).unwrap().streams, 0);
}

#[test]
fn short_messages_in_pieces_hold_no_stream() {
    let (tee, key, plaintext) = (tee(), [8; 16], [9; 32]);
    let start = |number: usize| {
        let nonce = vec![number as u8; [12, 16][number % 2]];
        let aad = vec![1; if number < 2 { limits::AAD_LEN + 1 } else { 13 }];
        let mut gcm = Gcm::new(&tee, Secret::raw(&key), Encrypt, &nonce).unwrap();
        gcm.aad(&aad).unwrap();
        let mut text = plaintext.to_vec();
        for piece in text.chunks_mut(20) {
            gcm.update_in_place(piece).unwrap();
        }
        (gcm, text, reference::gcm(&key, &nonce, &aad, &plaintext))
    };
    let open: Vec<_> = (0..=limits::STREAMS).map(start).collect();
    assert_eq!(tee.status(Ta::Cipher).unwrap().streams, 0);
    for (mut gcm, text, expected) in open {
        assert_eq!((text, gcm.tag().unwrap()), expected);
    }
}

#[test]
fn the_counter_wraps_at_32_bits_in_a_later_piece() {
    // Under this key, the nonce hashes to 0102030405060708090a0b0cfffffffc.
    let (key, nonce) = ([7; 16], hex!("5d2a6cd3327c67e46c1c1bf3c41da2d3"));
    let (tee, plaintext) = (tee(), Data::new(23).bytes(100));
    for piece_len in [16, 35] {
        let mut gcm = Gcm::new(&tee, Secret::raw(&key), Encrypt, &nonce).unwrap();
        let mut text = plaintext.clone();
        for piece in text.chunks_mut(piece_len) {
            gcm.update_in_place(piece).unwrap();
        }
        let expected = reference::gcm(&key, &nonce, &[], &plaintext);
        assert_eq!((text, gcm.tag().unwrap()), expected);
    }
}

#[test]
fn a_tls_record_is_one_call_each_way_even_with_the_longest_nonce() {
    let (tee, key) = (tee(), Secret::raw(&[3; 32]));
    let start = |direction, nonce: &[u8]| Gcm::new(&tee, key.clone(), direction, nonce);
    for nonce in [&[4; 12][..], &[4; limits::GCM_NONCE_LEN]] {
        let mut record = vec![5; 16 * 1024];
        let (mut writer, mut reader) = (
            start(Encrypt, nonce).unwrap(),
            start(Decrypt, nonce).unwrap(),
        );
        let both_ways = calls(&tee, || {
            writer.aad(&[6; 13]).unwrap();
            writer.update_in_place(&mut record).unwrap();
            reader.expect_tag(&writer.tag().unwrap()).unwrap();
            reader.aad(&[6; 13]).unwrap();
            reader.update_in_place(&mut record).unwrap();
            reader.verify().unwrap();
        });
        assert_eq!((both_ways, record), (2, vec![5; 16 * 1024]));
    }
    for len in [0, limits::GCM_NONCE_LEN + 1] {
        assert_eq!(
            failure(start(Encrypt, &vec![0; len])),
            ErrorKind::InvalidInput
        );
    }
}
