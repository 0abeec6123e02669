use gp_transport::{
    Cipher, Curve, Digest, Direction, Fault, Gcm, Hash, KeyParts, KeyType, Mode, Origin, Ownership,
    Result, Rules, Scheme, Secret, StoredKey, Uses, limits, marker,
};
use teasel_conformance::{Names, Pair, only, reference, refusal, tee, uid};

use crate::LONG;

const P256: KeyType = KeyType::Ec(Curve::P256);

fn hmac(key: &StoredKey, message: &[u8]) -> Result<Vec<u8>> {
    let mut hmac = Digest::hmac(key.tee(), Hash::Sha256, key.into());
    hmac.update(message)?;
    Ok(hmac.finish()?.to_vec())
}

fn cbc(key: &StoredKey, direction: Direction) -> Result<()> {
    Cipher::new(key.tee(), key.into(), Mode::Cbc, direction)?.update_in_place(&mut [0; 16])
}

/// Checks that two handles name one working key.
fn assert_same_key(made: &StoredKey, opened: &StoredKey) {
    let signs = |scheme| {
        let signature = opened.sign(scheme, &[1; 32]).unwrap();
        reference::verify(made.public_key().unwrap(), scheme, &[1; 32], &signature)
    };
    let agrees = |peer: Pair| {
        *opened.derive(&peer.public()).unwrap()
            == reference::derive(&peer, made.public_key().unwrap())
    };
    let works = match made.info().key_type {
        KeyType::Rsa(_) => signs(Scheme::RsaPkcs1(Hash::Sha256)),
        KeyType::Ec(curve) => signs(Scheme::Ecdsa) && agrees(Pair::ec(curve)),
        KeyType::Ed25519 => signs(Scheme::Ed25519),
        KeyType::X25519 => agrees(Pair::x25519()),
        KeyType::Hmac => hmac(made, b"text").unwrap() == hmac(opened, b"text").unwrap(),
        _ => {
            let message = made.encrypt_message(b"", b"text").unwrap();
            *opened.decrypt_message(b"", &message).unwrap() == b"text"
        }
    };
    assert!(works, "{made:?}");
}

#[test]
fn a_generated_key_of_every_type_works_from_another_connection() {
    let (tee, other) = (tee(), tee());
    let names = Names::new(&tee);
    let types = [
        KeyType::Rsa(1024),
        KeyType::Ed25519,
        KeyType::X25519,
        KeyType::Hmac,
    ]
    .into_iter();
    let types = types.chain([128, 192, 256].map(KeyType::Aes));
    for key_type in types.chain(Curve::ALL.iter().map(|&curve| KeyType::Ec(curve))) {
        let made = names.create(key_type, &Rules::default());
        let info = made.info();
        let mine = Ownership {
            owner: uid(),
            group: None,
        };
        assert_eq!((info.key_type, info.origin), (key_type, Origin::Generated));
        assert_eq!((info.ownership, info.uses), (mine, key_type.uses()));
        assert!(
            made.public_key()
                .is_none_or(|key| key.key_type() == key_type)
        );
        assert!(made.parts().is_none());

        let opened = other.open_key(&info.name).unwrap();
        assert_eq!(
            (opened.info(), opened.public_key()),
            (info, made.public_key())
        );
        assert_same_key(&made, &opened);
    }
}

#[test]
fn generated_keys_differ() {
    let names = Names::new(&tee());
    let [first, second] = [(); 2].map(|()| names.create(KeyType::Hmac, &Rules::default()));
    assert_ne!(first.info().id, second.info().id);
    assert_ne!(hmac(&first, b"").unwrap(), hmac(&second, b"").unwrap());
}

#[test]
fn a_name_in_use_is_never_overwritten() {
    let tee = tee();
    let names = Names::new(&tee);
    let key = names.import(KeyParts::Hmac(b"first"), &Rules::default());
    let name = &key.info().name;
    assert_eq!(key.info().origin, Origin::Imported);
    assert_eq!(
        refusal(tee.create_key(name, P256, &Rules::default())),
        Fault::Exists
    );
    assert_eq!(
        refusal(tee.import_key(name, KeyParts::Hmac(b"second"), &Rules::default())),
        Fault::Exists
    );
    let mac = hmac(&tee.open_key(name).unwrap(), b"text").unwrap();
    assert_eq!(mac, reference::hmac(Hash::Sha256, b"first", b"text"));
}

#[test]
fn a_handle_never_comes_to_name_another_key() {
    let (tee, other) = (tee(), tee());
    let names = Names::new(&tee);
    let old = names.import(KeyParts::Hmac(b"old"), &Rules::default());
    let (name, id) = (&old.info().name, marker::id_prefix(&old.info().id));
    assert_eq!(other.open_key_by_id(&id).unwrap().info(), old.info());
    hmac(&old, b"").unwrap();

    other.delete_key(name).unwrap();
    assert_eq!(refusal(hmac(&old, b"")), Fault::KeyGone);
    assert_eq!(refusal(tee.delete_key(name)), Fault::NotFound);
    let missing = tee.open_key(name).unwrap_err();
    assert!(missing.to_string().contains(name), "{missing}");

    other
        .import_key(name, KeyParts::Hmac(b"new"), &Rules::default())
        .unwrap();
    assert_eq!(refusal(hmac(&old, b"")), Fault::KeyGone);
    assert_eq!(refusal(tee.open_key_by_id(&id)), Fault::NotFound);
    let mac = hmac(&tee.open_key(name).unwrap(), b"").unwrap();
    assert_eq!(mac, reference::hmac(Hash::Sha256, b"new", b""));
}

#[test]
fn an_open_stream_ends_with_its_key_but_outlives_other_changes() {
    let (tee, other) = (tee(), tee());
    let (names, others, message) = (Names::new(&tee), Names::new(&other), vec![1; LONG]);
    let key = names.import(KeyParts::Hmac(b"key"), &Rules::default());
    let mut stream = Digest::hmac(&tee, Hash::Sha256, Secret::from(&key));
    stream.update(&message).unwrap();
    others.create(KeyType::Hmac, &Rules::default());
    assert_eq!(
        stream.finish().unwrap(),
        reference::hmac(Hash::Sha256, b"key", &message)
    );

    stream.update(&message).unwrap();
    tee.delete_key(&key.info().name).unwrap();
    assert!(matches!(
        refusal(stream.finish()),
        Fault::KeyGone | Fault::NoStream
    ));
}

#[test]
fn each_use_is_enforced() {
    let tee = tee();
    let names = Names::new(&tee);
    let peer = Pair::ec(Curve::P256).public();
    let signer = names.create(P256, &only(Uses::SIGN));
    signer.sign(Scheme::Ecdsa, &[1; 32]).unwrap();
    assert_eq!(refusal(signer.derive(&peer)), Fault::UseDenied);
    let deriver = names.create(P256, &only(Uses::DERIVE));
    deriver.derive(&peer).unwrap();
    assert_eq!(
        refusal(deriver.sign(Scheme::Ecdsa, &[1; 32])),
        Fault::UseDenied
    );

    let [writer, reader] = [Uses::ENCRYPT, Uses::DECRYPT]
        .map(|uses| names.import(KeyParts::Aes(&[2; 16]), &only(uses)));
    let message = writer.encrypt_message(b"", b"text").unwrap();
    assert_eq!(*reader.decrypt_message(b"", &message).unwrap(), b"text");
    assert_eq!(
        refusal(writer.decrypt_message(b"", &message)),
        Fault::UseDenied
    );
    assert_eq!(
        refusal(reader.encrypt_message(b"", b"text")),
        Fault::UseDenied
    );
    // With a nonce or IV of the caller's choosing, either direction does the work of the other.
    for (key, direction) in [(&writer, Direction::Encrypt), (&reader, Direction::Decrypt)] {
        assert_eq!(refusal(cbc(key, direction)), Fault::UseDenied);
        let mut gcm = Gcm::new(&tee, key.into(), direction, &message[..12]).unwrap();
        assert_eq!(refusal(gcm.update_in_place(&mut [0; 4])), Fault::UseDenied);
    }
}

#[test]
fn a_key_serves_only_its_own_algorithm() {
    let names = Names::new(&tee());
    let [aes, mac, ec] = [KeyType::Aes(256), KeyType::Hmac, P256]
        .map(|key_type| names.create(key_type, &Rules::default()));
    let refusals = [
        refusal(hmac(&aes, b"")),
        refusal(hmac(&ec, b"")),
        refusal(mac.encrypt_message(b"", b"")),
        refusal(mac.sign(Scheme::Ed25519, b"")),
        refusal(ec.sign(Scheme::Ed25519, b"")),
    ];
    for fault in refusals {
        assert!(
            matches!(fault, Fault::WrongKeyType | Fault::UseDenied),
            "{refusals:?}"
        );
    }
}

#[test]
fn bad_names_uses_and_sizes_store_nothing() {
    let tee = tee();
    let (names, any) = (Names::new(&tee), Rules::default());
    for name in ["", "../key", "a b", &names.long_key(limits::NAME_LEN + 1)] {
        assert_eq!(
            refusal(tee.create_key(name, KeyType::Hmac, &any)),
            Fault::BadName
        );
    }
    for uses in [Uses::NONE, Uses::DECRYPT, Uses::from_bits(1 << 20 | 1)] {
        assert_eq!(
            refusal(tee.create_key(&names.key(), P256, &only(uses))),
            Fault::BadUses
        );
    }
    assert_eq!(
        refusal(tee.create_key(&names.key(), KeyType::Aes(512), &any)),
        Fault::BadKey
    );
    for key in [
        KeyParts::Aes(&[1; 20]),
        KeyParts::Hmac(&[]),
        KeyParts::Hmac(&[1; limits::HMAC_KEY_LEN + 1]),
    ] {
        assert!(matches!(
            refusal(tee.import_key(&names.key(), key, &any)),
            Fault::BadKey | Fault::TooLarge
        ));
    }

    let longest = tee
        .create_key(&names.long_key(limits::NAME_LEN), KeyType::Hmac, &any)
        .unwrap();
    let mut listed = tee.list_keys().unwrap();
    listed.retain(|info| names.gave(&info.name));
    assert_eq!(listed, [longest.info().clone()]);
}

#[test]
fn a_key_opens_alike_every_time_until_it_is_deleted() {
    let tee = tee();
    let names = Names::new(&tee);
    let made = names.create(P256, &Rules::default());
    let (name, prefix) = (&made.info().name, marker::id_prefix(&made.info().id));
    // The check drops what the TA keeps of opened keys, so each way is tried cold and warm.
    for by_name in [true, false] {
        tee.check_store(gp_transport::Ta::Keys).unwrap();
        for _ in 0..2 {
            let opened = match by_name {
                true => tee.open_key(name).unwrap(),
                false => tee.open_key_by_id(&prefix).unwrap(),
            };
            assert_eq!(opened.info(), made.info());
            assert_eq!(opened.public_key(), made.public_key());
            opened.sign(Scheme::Ecdsa, &[1; 32]).unwrap();
        }
    }
    tee.delete_key(name).unwrap();
    assert_eq!(refusal(tee.open_key(name)), Fault::NotFound);
    assert_eq!(refusal(tee.open_key_by_id(&prefix)), Fault::NotFound);
}
