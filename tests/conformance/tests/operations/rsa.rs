use gp_transport::Hash::{Sha1, Sha256, Sha384, Sha512};
use gp_transport::{
    ErrorKind, Fault, Hash, KeyType, Padding, PrivateKey, PublicKey, Rules, Scheme, Tee, Uses,
    limits,
};
use teasel_conformance::{
    Data, MODES, Names, Pair, affordable, connect, failure, only, reference, refusal, tee,
};

const fn pss(hash: Hash, mgf: Hash, salt_len: Option<u16>) -> Scheme {
    Scheme::RsaPss {
        hash,
        mgf,
        salt_len,
    }
}

const fn oaep(hash: Hash, mgf: Hash, label: &[u8]) -> Padding<'_> {
    Padding::Oaep { hash, mgf, label }
}

fn input_for(scheme: Scheme, data: &mut Data) -> Vec<u8> {
    match scheme {
        Scheme::RsaPkcs1(hash) | Scheme::RsaPss { hash, .. } => data.bytes(hash.digest_len()),
        _ => data.bytes(36),
    }
}

/// The longest plaintext.
fn room(pair: &Pair, padding: Padding<'_>) -> usize {
    pair.openssl.size()
        - match padding {
            Padding::Pkcs1 => 11,
            Padding::Oaep { hash, .. } => 2 * hash.digest_len() + 2,
            _ => 0,
        }
}

fn signs_like_openssl(pair: &Pair, key: &PrivateKey, scheme: Scheme, data: &mut Data) {
    let (public, input) = (pair.public(), input_for(scheme, data));
    let case = format!("{} {scheme:?}", public.key_type());
    let (ours, theirs) = (
        key.sign(scheme, &input).expect(&case),
        reference::sign(pair, scheme, &input),
    );
    assert!(reference::verify(&public, scheme, &input, &ours), "{case}");
    assert!(
        public.verify(key.tee(), scheme, &input, &theirs).unwrap(),
        "{case}"
    );
    let is_salted = matches!(scheme, Scheme::RsaPss { salt_len, .. } if salt_len != Some(0));
    assert_eq!(ours != theirs, is_salted, "{case}");
}

fn encrypts_like_openssl(pair: &Pair, key: &PrivateKey, padding: Padding<'_>, plaintext: &[u8]) {
    let public = pair.public();
    let case = format!("{} {padding:?} {}", public.key_type(), plaintext.len());
    let ours = public.encrypt(key.tee(), padding, plaintext).expect(&case);
    assert_eq!(
        reference::decrypt(pair, padding, &ours),
        plaintext,
        "{case}"
    );
    let theirs = reference::encrypt(&public, padding, plaintext);
    assert_eq!(
        *key.decrypt(padding, &theirs).expect(&case),
        plaintext,
        "{case}"
    );
}

fn alternating(tees: &[Tee; 2]) -> impl Iterator<Item = &Tee> {
    tees.iter().cycle()
}

#[test]
fn every_signature_scheme_agrees_with_openssl() {
    let (tees, mut data) = (MODES.map(connect), Data::new(40));
    let pair = Pair::rsa("1025");
    let by_hash = Hash::ALL
        .iter()
        .flat_map(|&hash| [pss(hash, hash, Some(20)), Scheme::RsaPkcs1(hash)]);
    let schemes = by_hash.chain([
        Scheme::RsaPkcs1Bare,
        pss(Sha256, Sha1, Some(32)),
        pss(Sha384, Sha512, None),
        pss(Sha256, Sha256, Some(0)),
    ]);
    for (scheme, tee) in affordable(schemes).zip(alternating(&tees)) {
        signs_like_openssl(&pair, &pair.raw(tee), scheme, &mut data);
    }
}

#[test]
fn every_encryption_padding_agrees_with_openssl() {
    let (tees, mut data) = (MODES.map(connect), Data::new(41));
    let (pair, label) = (Pair::rsa("1536-e3"), data.bytes(limits::LABEL_LEN));
    let paddings = [oaep(Sha256, Sha1, &label), Padding::Pkcs1].into_iter();
    let paddings = paddings.chain(Hash::ALL.iter().map(|&hash| oaep(hash, hash, b"")));
    let cases =
        paddings.flat_map(|padding| [11, 0, room(&pair, padding)].map(|len| (padding, len)));
    let mut cases: Vec<_> = cases
        .map(|(padding, len)| (padding, data.bytes(len)))
        .collect();
    let leading_zeroes = [vec![0; 3], data.bytes(pair.openssl.size() - 3)].concat();
    cases.extend([
        (Padding::Raw, leading_zeroes),
        (Padding::Raw, vec![0; pair.openssl.size()]),
    ]);
    for ((padding, plaintext), tee) in affordable(cases).zip(alternating(&tees)) {
        encrypts_like_openssl(&pair, &pair.raw(tee), padding, &plaintext);
    }
}

#[test]
fn every_size_and_shape_of_key_works_raw_and_stored() {
    let (tee, mut data) = (tee(), Data::new(42));
    let names = Names::new(&tee);
    for pair in affordable(Pair::rsa_names()).map(Pair::rsa) {
        let stored = names.import(pair.parts(), &Rules::default());
        assert_eq!(stored.public_key(), Some(&pair.public()));
        signs_like_openssl(&pair, &stored, pss(Sha256, Sha256, None), &mut data);
        encrypts_like_openssl(&pair, &pair.raw(&tee), Padding::Pkcs1, &data.bytes(48));
    }
}

#[test]
fn leading_zeroes_in_a_key_change_nothing() {
    let mut pair = Pair::rsa("1024");
    pair.numbers_mut()
        .iter_mut()
        .for_each(|number| drop(number.splice(..0, [0; 9])));
    signs_like_openssl(
        &pair,
        &pair.raw(&tee()),
        Scheme::RsaPkcs1(Sha256),
        &mut Data::new(43),
    );
}

#[test]
fn wrong_signatures_are_invalid_rather_than_errors() {
    let (tee, mut data) = (tee(), Data::new(44));
    let (pair, digest) = (Pair::rsa("1024"), [7; 32]);
    for scheme in affordable([Scheme::RsaPkcs1(Sha256), pss(Sha256, Sha256, Some(32))]) {
        let right = reference::sign(&pair, scheme, &digest);
        let other_salt = reference::sign(&pair, pss(Sha256, Sha256, Some(31)), &digest);
        let padded = [&[0], &right[..]].concat();
        let wrong = [
            data.flipped(&right),
            other_salt,
            padded,
            right[1..].into(),
            vec![],
            vec![0xff; 128],
        ];
        for signature in wrong {
            assert!(
                !pair
                    .public()
                    .verify(&tee, scheme, &digest, &signature)
                    .unwrap()
            );
        }
    }
}

#[test]
fn bad_padding_fails_under_oaep_and_gives_no_verdict_under_pkcs1() {
    let (tee, pair) = (tee(), Pair::rsa("1024"));
    let key = pair.raw(&tee);
    let labelled = reference::encrypt(&pair.public(), oaep(Sha1, Sha1, b"label"), b"text");
    for padding in affordable([
        Padding::Pkcs1,
        oaep(Sha1, Sha1, b""),
        oaep(Sha256, Sha1, b"label"),
    ]) {
        if padding == Padding::Pkcs1 {
            let badly_padded = reference::encrypt(&pair.public(), Padding::Raw, &[1; 128]);
            let [first, second] = [(); 2].map(|()| key.decrypt(padding, &badly_padded).unwrap());
            assert_eq!(first, second);
            assert!(first.len() <= room(&pair, padding) && !first.ends_with(&[1; 8]));
        } else {
            assert_eq!(
                refusal(key.decrypt(padding, &labelled)),
                Fault::DecryptionFailed
            );
        }
    }
}

#[test]
fn sizes_that_do_not_fit_are_refused() {
    let (tee, pair) = (tee(), Pair::rsa("1024"));
    let (key, public) = (pair.raw(&tee), pair.public());
    for (scheme, len) in [
        (Scheme::RsaPkcs1(Sha256), 31),
        (Scheme::RsaPkcs1Bare, 118),
        (pss(Sha256, Sha256, Some(32)), 33),
        (pss(Sha512, Sha512, Some(64)), 64),
    ] {
        assert_eq!(
            refusal(key.sign(scheme, &vec![1; len])),
            Fault::BadLength,
            "{scheme:?}"
        );
    }
    for padding in [Padding::Pkcs1, oaep(Sha256, Sha256, b""), Padding::Raw] {
        let too_long = vec![1; room(&pair, padding) + 1];
        assert_eq!(
            refusal(public.encrypt(&tee, padding, &too_long)),
            Fault::BadLength
        );
        assert_eq!(refusal(key.decrypt(padding, &[1; 129])), Fault::BadLength);
    }
    assert_eq!(
        refusal(public.encrypt(&tee, oaep(Sha512, Sha512, b""), b"")),
        Fault::BadLength
    );
    let long_label = oaep(Sha1, Sha1, &[0; limits::LABEL_LEN + 1]);
    assert_eq!(
        refusal(public.encrypt(&tee, long_label, b"")),
        Fault::TooLarge
    );
    assert_eq!(
        refusal(public.encrypt(&tee, Padding::Raw, &[0xff; 128])),
        Fault::OutOfRange
    );
    assert_eq!(
        refusal(key.decrypt(Padding::Raw, &[0xff; 128])),
        Fault::OutOfRange
    );
    assert_eq!(
        refusal(key.sign(Scheme::Ecdsa, &[1; 32])),
        Fault::WrongKeyType
    );

    let names = Names::new(&tee);
    for bits in [0, 896, 4224] {
        assert_eq!(refusal(PrivateKey::generate_rsa(&tee, bits)), Fault::BadKey);
        let created = tee.create_key(&names.key(), KeyType::Rsa(bits), &Rules::default());
        assert_eq!(refusal(created), Fault::BadKey);
    }
    assert_eq!(
        failure(PublicKey::rsa(&[0xff; 513], &[3])),
        ErrorKind::InvalidInput
    );
}

#[test]
fn a_key_with_a_wrong_number_is_not_imported() {
    let tee = tee();
    let names = Names::new(&tee);
    // With the CRT values present nothing uses `d`, the third number.
    for (len, wrong) in affordable([
        (8, 3),
        (8, 0),
        (8, 1),
        (8, 4),
        (8, 5),
        (8, 6),
        (8, 7),
        (3, 2),
    ]) {
        let mut pair = Pair::rsa("1024");
        pair.numbers_mut().truncate(len);
        *pair.numbers_mut()[wrong].last_mut().unwrap() ^= 4;
        let imported = tee.import_key(&names.key(), pair.parts(), &Rules::default());
        assert_eq!(refusal(imported), Fault::BadKey, "number {wrong}");
    }
}

#[test]
fn a_sign_only_key_cannot_be_made_to_decrypt() {
    let (tee, mut data) = (tee(), Data::new(45));
    let (names, pair) = (Names::new(&tee), Pair::rsa("2048"));
    let key = names.import(pair.parts(), &only(Uses::SIGN));
    let ciphertext = reference::encrypt(&pair.public(), Padding::Pkcs1, b"premaster");
    for padding in [Padding::Pkcs1, oaep(Sha1, Sha1, b""), Padding::Raw] {
        assert_eq!(refusal(key.decrypt(padding, &ciphertext)), Fault::UseDenied);
    }
    // Room for this much chosen data would let a caller build a multiple of a ciphertext.
    assert_eq!(
        refusal(key.sign(Scheme::RsaPkcs1Bare, &ciphertext[..117])),
        Fault::UseDenied
    );

    // OpenSSL pads these itself and asks for the raw operation.
    let block_of = |scheme, data: &mut Data| {
        let signature = reference::sign(&pair, scheme, &input_for(scheme, data));
        (
            reference::encrypt(&pair.public(), Padding::Raw, &signature),
            signature,
        )
    };
    for scheme in affordable([
        pss(Sha256, Sha256, Some(32)),
        Scheme::RsaPkcs1(Sha384),
        Scheme::RsaPkcs1Bare,
    ]) {
        let (mut block, signature) = block_of(scheme, &mut data);
        assert_eq!(*key.decrypt(Padding::Raw, &block).unwrap(), signature);
        block[5] ^= 0x10;
        assert_eq!(refusal(key.decrypt(Padding::Raw, &block)), Fault::UseDenied);
    }
    let (long_salt, _) = block_of(pss(Sha1, Sha1, None), &mut data);
    assert_eq!(
        refusal(key.decrypt(Padding::Raw, &long_salt)),
        Fault::UseDenied
    );
}

#[test]
fn a_decrypt_only_key_cannot_be_made_to_sign() {
    let tee = tee();
    let (names, pair) = (Names::new(&tee), Pair::rsa("1024"));
    let key = names.import(pair.parts(), &only(Uses::DECRYPT));
    let signature = reference::sign(&pair, Scheme::RsaPkcs1(Sha256), &[1; 32]);
    let block = reference::encrypt(&pair.public(), Padding::Raw, &signature);
    assert_eq!(
        refusal(key.sign(Scheme::RsaPkcs1(Sha256), &[1; 32])),
        Fault::UseDenied
    );
    for padding in [Padding::Raw, Padding::Pkcs1, Padding::Pkcs1Block] {
        assert_eq!(refusal(key.decrypt(padding, &block)), Fault::UseDenied);
    }
}

#[test]
fn each_way_of_decrypting_needs_its_own_use() {
    let tee = tee();
    let (names, pair) = (Names::new(&tee), Pair::rsa("2048"));
    let (sign, plain, pkcs1) = (Uses::SIGN, Uses::DECRYPT, Uses::DECRYPT_PKCS1);
    let labelled = oaep(Sha256, Sha256, b"label");
    for uses in affordable([plain, pkcs1, sign | plain, sign | pkcs1, plain | pkcs1]) {
        let key = names.import(pair.parts(), &only(uses));
        assert_eq!(key.info().uses, uses);
        for (made, asked, needed) in [
            (labelled, labelled, plain),
            (Padding::Pkcs1, Padding::Pkcs1, pkcs1),
            (Padding::Pkcs1, Padding::Pkcs1Block, pkcs1),
            (Padding::Pkcs1, Padding::Raw, Uses::RAW_RSA),
        ] {
            let opened = key.decrypt(asked, &reference::encrypt(&pair.public(), made, b"text"));
            if uses.contains(needed) {
                assert!(opened.unwrap().ends_with(b"text"), "{uses} {asked:?}");
            } else {
                assert_eq!(refusal(opened), Fault::UseDenied, "{uses} {asked:?}");
            }
        }
        let chosen = key.sign(Scheme::RsaPkcs1Bare, &[1; 200]);
        assert_eq!(refusal(chosen), Fault::UseDenied, "{uses}");
    }
}

#[test]
fn a_key_too_small_to_resist_that_cannot_be_sign_only() {
    let tee = tee();
    let (name, pair) = (Names::new(&tee).key(), Pair::rsa("1536-e3"));
    for uses in [Uses::SIGN, Uses::SIGN | Uses::DECRYPT] {
        let imported = tee.import_key(&name, pair.parts(), &only(uses));
        assert_eq!(refusal(imported), Fault::TooSmallToOnlySign);
    }
}
