//! What the CAAM's drivers would get wrong if a TA let them. Every backend must pass these.

use gp_transport::Direction::{Decrypt, Encrypt};
use gp_transport::{
    Cipher, Curve, Fault, Gcm, Hash, KeyParts, Mode, Padding, PrivateKey, Rules, Scheme, Secret,
    limits,
};
use openssl::bn::BigNum;
use openssl::rsa::Rsa;
use teasel_conformance::{Data, Names, Pair, is_caam, is_stock, reference, refusal, tee};

use crate::LONG;

const MARK: [u8; 4] = [0xfb, 0xbf, 0xaf, 0xca];

#[cfg(not(feature = "board"))]
#[test]
fn all_of_this_passes_on_an_imitation_of_the_caam() {
    teasel_conformance::repeat_imitating("caam", "");
}

#[test]
fn a_key_is_used_whole_whatever_length_came_before() {
    let (tee, mut data) = (tee(), Data::new(70));
    for key_len in [16, 32, 24, 16, 24, 32, 16] {
        let (key, iv, plaintext) = (data.bytes(key_len), [1; 16], data.bytes(32));
        let mut text = plaintext.clone();
        let mut cipher = Cipher::new(&tee, Secret::raw(&key), Mode::Cbc, Encrypt).unwrap();
        cipher.set_iv(&iv);
        cipher.update_in_place(&mut text).unwrap();
        let right = reference::aes(&key, Mode::Cbc, Encrypt, &iv, &plaintext);
        assert_eq!(text, right, "{key_len}");

        let mut gcm = Gcm::new(&tee, Secret::raw(&key), Encrypt, &iv).unwrap();
        let (_, right) = reference::gcm(&key, &iv, &[], &[]);
        assert_eq!(gcm.tag().unwrap(), right, "{key_len}");
    }
}

#[test]
fn the_last_byte_of_associated_data_counts_or_the_message_is_refused() {
    let (tee, mut data, key) = (tee(), Data::new(71), [2; 16]);
    let longest = limits::CAAM_AAD_LEN;
    for len in [limits::AAD_LEN + 1, longest, longest + 1, LONG] {
        let mut aad = data.bytes(len);
        let (_, tag) = reference::gcm(&key, &[3; 12], &aad, &[]);
        let verdict = |aad: &[u8]| {
            let mut gcm = Gcm::new(&tee, Secret::raw(&key), Decrypt, &[3; 12])?;
            gcm.aad(aad)?;
            gcm.expect_tag(&tag)?;
            gcm.verify()
        };
        if is_caam() && len > longest {
            assert_eq!(refusal(verdict(&aad)), Fault::GcmTooLong, "{len}");
            continue;
        }
        verdict(&aad).unwrap();
        aad[len - 1] ^= 1;
        assert_eq!(refusal(verdict(&aad)), Fault::NotAuthentic, "{len}");
    }
}

#[test]
fn a_private_number_that_starts_like_a_blob_is_refused() {
    let tee = tee();
    let names = Names::new(&tee);
    let refuse = |key: KeyParts, scheme| {
        let raw = PrivateKey::raw(&tee, key).unwrap();
        assert_eq!(refusal(raw.sign(scheme, &[1; 32])), Fault::LooksLikeBlob);
        let imported = tee.import_key(&names.key(), key, &Rules::default());
        assert_eq!(refusal(imported), Fault::LooksLikeBlob);
    };
    let marked = |len: usize| {
        MARK.into_iter()
            .chain([1; 128])
            .take(len)
            .collect::<Vec<_>>()
    };
    for (curve, len) in [(Curve::P256, 32), (Curve::P384, 3), (Curve::P521, 65)] {
        let scalar = BigNum::from_slice(&marked(len)).unwrap();
        refuse(Pair::ec_from_scalar(curve, &scalar).parts(), Scheme::Ecdsa);
    }
    // All but `n` and `e`.
    for number in 2..8 {
        let mut pair = Pair::rsa("1024");
        pair.numbers_mut()[number] = [&[0], &marked(63)[..]].concat();
        refuse(pair.parts(), Scheme::RsaPkcs1(Hash::Sha256));
    }
}

#[test]
fn plaintexts_with_leading_zeroes_come_back_whole_time_after_time() {
    let (tee, mut data, pair) = (tee(), Data::new(46), Pair::rsa("1025"));
    let key = pair.raw(&tee);
    // More of them than one blinding factor serves.
    for zeroes in (8..48).take(if is_stock() { 2 } else { usize::MAX }) {
        let plaintext = [vec![0; zeroes], data.bytes(129 - zeroes)].concat();
        let ciphertext = reference::encrypt(&pair.public(), Padding::Raw, &plaintext);
        assert_eq!(*key.decrypt(Padding::Raw, &ciphertext).unwrap(), plaintext);
    }
}

#[test]
fn a_generated_rsa_key_passes_openssls_check() {
    // Where the TA finds the primes itself, those of over 1,024 bits take another path.
    for bits in [1024, 2176].into_iter().take(if is_caam() { 2 } else { 1 }) {
        let key = PrivateKey::generate_rsa(&tee(), bits).unwrap();
        let Some(KeyParts::Rsa {
            n,
            e,
            d,
            crt: Some(crt),
        }) = key.parts()
        else {
            panic!("no whole RSA key");
        };
        assert_eq!(e, [1, 0, 1]);
        let [n, e, d, p, q, dp, dq, qinv] = [n, e, d, crt.p, crt.q, crt.dp, crt.dq, crt.qinv]
            .map(|number| BigNum::from_slice(number).unwrap());
        let rsa = Rsa::from_private_components(n, e, d, p, q, dp, dq, qinv).unwrap();
        assert_eq!(rsa.n().num_bits(), i32::from(bits));
        assert!(rsa.check_key().unwrap());
    }
}
