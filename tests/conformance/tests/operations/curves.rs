use gp_transport::Scheme::{Ecdsa, Ed25519};
use gp_transport::{
    Curve, Fault, Hash, KeyParts, PrivateKey, PublicKey, PublicParts, Rules, limits,
};
use hex_literal::hex;
use openssl::bn::BigNum;
use teasel_conformance::{Data, MODES, Names, Pair, affordable, connect, reference, refusal, tee};
use teasel_requests::keys;

fn point_of(pair: &Pair) -> Vec<u8> {
    match pair.public().parts() {
        PublicParts::Ec { point, .. } => point.to_vec(),
        _ => panic!("not an EC key"),
    }
}

#[test]
fn known_answers_of_rfc_6979_8032_and_7748() {
    let tee = tee();
    let [_, _, p256, ed25519, x25519, ..] = keys::PRIVATE.map(|key| PrivateKey::raw(&tee, key));

    let signature = hex!(
        "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716"
        "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8"
    );
    let digest = reference::digest(Hash::Sha256, b"sample");
    assert!(
        p256.unwrap()
            .public_key()
            .unwrap()
            .verify(&tee, Ecdsa, &digest, &signature)
            .unwrap()
    );

    let signature = hex!(
        "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
        "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b"
    );
    assert_eq!(ed25519.unwrap().sign(Ed25519, b"").unwrap(), signature);

    let bob = hex!("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f");
    assert_eq!(
        *x25519
            .unwrap()
            .derive(&PublicKey::x25519(&bob).unwrap())
            .unwrap(),
        hex!("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742")
    );
}

#[test]
fn ecdsa_agrees_with_openssl_for_digests_of_any_length() {
    let (tees, mut data) = (MODES.map(connect), Data::new(50));
    for &curve in Curve::ALL {
        let pair = Pair::ec(curve);
        let mut digests = [32, 1, 20, 48, 64, 66, 67, 128]
            .map(|len| data.bytes(len))
            .to_vec();
        digests.extend([vec![0; 32], vec![0xff; 66]]);
        for (digest, tee) in affordable(digests).zip(tees.iter().cycle()) {
            let case = format!("{curve:?} {digest:02x?}");
            let ours = pair.raw(tee).sign(Ecdsa, &digest).expect(&case);
            assert!(
                reference::verify(&pair.public(), Ecdsa, &digest, &ours),
                "{case}"
            );
            let theirs = reference::sign(&pair, Ecdsa, &digest);
            assert!(
                pair.public()
                    .verify(tee, Ecdsa, &digest, &theirs)
                    .expect(&case),
                "{case}"
            );
        }
        for len in [0, 129] {
            assert_eq!(
                refusal(pair.raw(&tees[0]).sign(Ecdsa, &vec![1; len])),
                Fault::BadLength
            );
        }
    }
}

#[test]
fn ecdsa_never_repeats_a_nonce() {
    let key = Pair::ec(Curve::P256).raw(&tee());
    let [first, second] = [[1; 32], [2; 32]].map(|digest| key.sign(Ecdsa, &digest).unwrap());
    assert_ne!(first[..32], second[..32]);
}

#[test]
fn wrong_ecdsa_signatures_are_invalid_rather_than_errors() {
    let (tee, mut data) = (tee(), Data::new(51));
    for &curve in affordable(Curve::ALL) {
        let (pair, digest, width) = (Pair::ec(curve), data.bytes(32), curve.field_len());
        let right = reference::sign(&pair, Ecdsa, &digest);
        let (r, s) = right.split_at(width);
        let order = reference::prime_and_order(curve).1.to_vec();
        let mut wrong = vec![
            data.flipped(&right),
            right[1..].into(),
            [&right, &[0][..]].concat(),
            vec![],
        ];
        for bad in [&vec![0; width][..], &order, &vec![0xff; width]] {
            wrong.extend([[r, bad].concat(), [bad, s].concat()]);
        }
        for signature in wrong {
            let verdict = pair.public().verify(&tee, Ecdsa, &digest, &signature);
            assert!(!verdict.unwrap(), "{curve:?} {signature:02x?}");
        }
    }
}

#[test]
fn key_agreement_equals_openssl_raw_and_stored() {
    for tee in affordable(MODES).map(connect) {
        let names = Names::new(&tee);
        let ec = Curve::ALL
            .iter()
            .map(|&curve| [(); 2].map(|()| Pair::ec(curve)));
        for [ours, theirs] in ec.chain([[(); 2].map(|()| Pair::x25519())]) {
            let right = reference::derive(&theirs, &ours.public());
            let stored = names.import(ours.parts(), &Rules::default());
            assert_eq!(*stored.derive(&theirs.public()).unwrap(), right);
            assert_eq!(*ours.raw(&tee).derive(&theirs.public()).unwrap(), right);
        }
    }
}

#[test]
fn a_shared_secret_keeps_its_leading_zeroes() {
    // The top byte of a P-521 coordinate has one bit, so this takes two tries or so.
    let ours = Pair::ec(Curve::P521);
    let mut peers = std::iter::repeat_with(|| Pair::ec(Curve::P521).public());
    let peer = peers
        .find(|peer| reference::derive(&ours, peer)[0] == 0)
        .unwrap();
    assert_eq!(
        *ours.raw(&tee()).derive(&peer).unwrap(),
        reference::derive(&ours, &peer)
    );
}

#[test]
fn points_off_the_curve_are_refused() {
    let (tee, mut data) = (tee(), Data::new(52));
    for &curve in Curve::ALL {
        let (pair, width) = (Pair::ec(curve), curve.field_len());
        let (key, good) = (pair.raw(&tee), point_of(&Pair::ec(curve)));
        let (x, y) = good[1..].split_at(width);
        let prime = reference::prime_and_order(curve).0;
        let mut bad = vec![
            [x, &data.flipped(y)].concat(),
            [y, x].concat(),
            [&prime.to_vec(), y].concat(),
            vec![0; 2 * width],
            vec![0xff; 2 * width],
        ];
        // On the curve only once it is reduced.
        let unreduced = &BigNum::from_slice(x).unwrap() + &prime;
        bad.extend(
            unreduced
                .to_vec_padded(width as i32)
                .map(|x| [&x, y].concat()),
        );
        for coordinates in bad {
            let peer = PublicKey::ec(curve, &[&[4], &coordinates[..]].concat()).unwrap();
            assert_eq!(refusal(key.derive(&peer)), Fault::BadPeer, "{peer:02x?}");
            assert_eq!(
                refusal(peer.verify(&tee, Ecdsa, &[1; 32], &good[1..])),
                Fault::BadKey
            );
        }
        let other = Curve::ALL.iter().find(|other| **other != curve).unwrap();
        assert_eq!(
            refusal(key.derive(&Pair::ec(*other).public())),
            Fault::BadPeer
        );
    }
}

#[test]
fn x25519_peers_of_low_order_are_refused() {
    let key = Pair::x25519().raw(&tee());
    let near_prime =
        |low_byte| std::array::from_fn(|at| [low_byte, 0xff, 0x7f][at.min(1) + at / 31]);
    let low_order: [[u8; 32]; 7] = [
        [0; 32],
        std::array::from_fn(|at| u8::from(at == 0)),
        hex!("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800"),
        hex!("5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157"),
        near_prime(0xec),
        near_prime(0xed),
        near_prime(0xee),
    ];
    for (mut peer, top_bit) in low_order
        .into_iter()
        .flat_map(|peer| [(peer, 0), (peer, 0x80)])
    {
        peer[31] |= top_bit;
        let derived = key.derive(&PublicKey::x25519(&peer).unwrap());
        assert_eq!(refusal(derived), Fault::BadPeer, "{peer:02x?}");
    }
}

#[test]
fn x25519_ignores_the_top_bit_of_a_peer() {
    let (pair, mut peer) = (Pair::x25519(), Data::new(53).array::<32>());
    peer[31] |= 0x80;
    let peer = PublicKey::x25519(&peer).unwrap();
    assert_eq!(
        *pair.raw(&tee()).derive(&peer).unwrap(),
        reference::derive(&pair, &peer)
    );
}

#[test]
fn ed25519_equals_openssl_up_to_the_longest_message() {
    let (tees, mut data) = (MODES.map(connect), Data::new(54));
    let pair = Pair::ed25519();
    let lengths = [limits::ED25519_MESSAGE_LEN, 0, 1, data.length(14)];
    for (len, tee) in affordable(lengths).zip(tees.iter().cycle()) {
        let message = data.bytes(len);
        let right = reference::sign(&pair, Ed25519, &message);
        assert_eq!(pair.raw(tee).sign(Ed25519, &message).unwrap(), right);
        let verify = |signature: &[u8]| {
            pair.public()
                .verify(tee, Ed25519, &message, signature)
                .unwrap()
        };
        assert!(verify(&right));
        assert!(!verify(&data.flipped(&right)) && !verify(&right[1..]));
    }
    let too_long = vec![0; limits::ED25519_MESSAGE_LEN + 1];
    assert_eq!(
        refusal(pair.raw(&tees[0]).sign(Ed25519, &too_long)),
        Fault::TooLarge
    );
}

#[test]
fn ed25519_refuses_a_malleated_signature_and_a_key_that_is_no_point() {
    let (tee, pair) = (tee(), Pair::ed25519());
    let mut signature = reference::sign(&pair, Ed25519, b"text");
    let no_point = PublicKey::ed25519(&std::array::from_fn::<_, 32, _>(|at| 2 * u8::from(at == 0)));
    assert!(
        !no_point
            .unwrap()
            .verify(&tee, Ed25519, b"text", &signature)
            .unwrap()
    );

    let order = hex!("edd3f55c1a631258d69cf7a2def9de14 00000000000000000000000000000010");
    let mut carry = 0;
    for (byte, addend) in signature[32..].iter_mut().zip(order) {
        [*byte, carry] = (u16::from(*byte) + u16::from(addend) + u16::from(carry)).to_le_bytes();
    }
    assert!(!reference::verify(
        &pair.public(),
        Ed25519,
        b"text",
        &signature
    ));
    assert!(
        !pair
            .public()
            .verify(&tee, Ed25519, b"text", &signature)
            .unwrap()
    );
}

#[test]
fn keys_whose_halves_disagree_are_not_imported() {
    let tee = tee();
    let names = Names::new(&tee);
    let import = |key: KeyParts<'_>| refusal(tee.import_key(&names.key(), key, &Rules::default()));
    for make in [|| Pair::ec(Curve::P256), Pair::ed25519, Pair::x25519] {
        let (mut pair, mut other) = (make(), make());
        pair.numbers_mut()[1] = other.numbers_mut()[1].clone();
        assert_eq!(import(pair.parts()), Fault::BadKey);
    }
    let mut pair = Pair::ec(Curve::P256);
    for scalar in [
        vec![0; 32],
        reference::prime_and_order(Curve::P256).1.to_vec(),
        vec![1; 33],
        vec![],
    ] {
        pair.numbers_mut()[0] = scalar;
        assert_eq!(import(pair.parts()), Fault::BadKey);
        assert_eq!(refusal(pair.raw(&tee).sign(Ecdsa, &[1; 32])), Fault::BadKey);
    }
}
