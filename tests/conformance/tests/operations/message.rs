use gp_transport::{Fault, KeyParts, KeyType, Rules, StoredKey, Uses, limits};
use teasel_conformance::{Data, MODES, Names, connect, only, reference, refusal, rules, tee};

fn forwarding_to(destinations: &[&StoredKey]) -> Rules {
    rules(|rules| {
        rules.uses = Some(Uses::REENCRYPT);
        rules.destinations = destinations
            .iter()
            .map(|key| key.info().name.clone())
            .collect();
    })
}

#[test]
fn messages_agree_with_openssl_up_to_the_longest() {
    let mut data = Data::new(60);
    for tee in MODES.map(connect) {
        let (names, secret) = (Names::new(&tee), data.bytes(24));
        let key = names.import(KeyParts::Aes(&secret), &Rules::default());
        for (aad_len, len) in [
            (0, 0),
            (7, data.length(14)),
            (limits::AAD_LEN, limits::WHOLE_MESSAGE_LEN),
        ] {
            let (aad, plaintext) = (data.bytes(aad_len), data.bytes(len));
            let ours = key.encrypt_message(&aad, &plaintext).unwrap();
            assert!(ours == reference::gcm_message(&secret, &ours[..12], &aad, &plaintext));
            assert_ne!(
                ours[..12],
                key.encrypt_message(&aad, &plaintext).unwrap()[..12]
            );

            let theirs = reference::gcm_message(&secret, &data.bytes(12), &aad, &plaintext);
            assert!(*key.decrypt_message(&aad, &theirs).unwrap() == plaintext);
            assert_eq!(
                refusal(key.decrypt_message(&aad, &data.flipped(&theirs))),
                Fault::NotAuthentic
            );
            assert_eq!(
                refusal(key.decrypt_message(b"other", &theirs)),
                Fault::NotAuthentic
            );
        }
        let too_long = vec![0; limits::WHOLE_MESSAGE_LEN + 1];
        assert_eq!(
            refusal(key.encrypt_message(b"", &too_long)),
            Fault::TooLarge
        );
        assert_eq!(
            refusal(key.encrypt_message(&too_long[..=limits::AAD_LEN], b"")),
            Fault::TooLarge
        );
    }
}

#[test]
fn a_broker_reencrypts_what_it_cannot_read() {
    let mut data = Data::new(61);
    for tee in MODES.map(connect) {
        let (names, from, to) = (Names::new(&tee), data.bytes(16), data.bytes(32));
        let destination = names.import(KeyParts::Aes(&to), &only(Uses::ENCRYPT));
        let source = names.import(KeyParts::Aes(&from), &forwarding_to(&[&destination]));
        for len in [0, data.length(12), limits::WHOLE_MESSAGE_LEN] {
            let plaintext = data.bytes(len);
            let message = reference::gcm_message(&from, &data.bytes(12), b"topic", &plaintext);
            let moved = source
                .reencrypt_message(&destination, b"topic", &message)
                .unwrap();
            assert!(moved == reference::gcm_message(&to, &moved[..12], b"topic", &plaintext));
            assert_eq!(
                refusal(source.decrypt_message(b"topic", &message)),
                Fault::UseDenied
            );
            let changed = source.reencrypt_message(&destination, b"topic", &data.flipped(&message));
            assert_eq!(refusal(changed), Fault::NotAuthentic);
        }
    }
}

#[test]
fn only_the_very_keys_that_the_source_names_are_destinations() {
    let tee = tee();
    let names = Names::new(&tee);
    let [named, other] = [(); 2].map(|()| names.create(KeyType::Aes(128), &Rules::default()));
    let reader = names.create(KeyType::Aes(128), &only(Uses::DECRYPT));
    let source = names.import(KeyParts::Aes(&[1; 16]), &forwarding_to(&[&named]));
    let message = reference::gcm_message(&[1; 16], &[2; 12], b"", b"text");
    let forward = |from: &StoredKey, to| from.reencrypt_message(to, b"", &message);
    forward(&source, &named).unwrap();
    assert_eq!(refusal(forward(&source, &other)), Fault::BadDestination);
    assert_eq!(refusal(forward(&source, &source)), Fault::BadDestination);
    assert_eq!(refusal(forward(&reader, &named)), Fault::UseDenied);

    let name = &named.info().name;
    tee.delete_key(name).unwrap();
    let impostor = tee
        .import_key(name, KeyParts::Aes(&[3; 16]), &Rules::default())
        .unwrap();
    assert_eq!(refusal(forward(&source, &impostor)), Fault::BadDestination);

    let create = |rules: Rules| tee.create_key(&names.key(), KeyType::Aes(128), &rules);
    let not_aes = names.create(KeyType::Hmac, &Rules::default());
    assert_eq!(
        refusal(create(forwarding_to(&[&not_aes]))),
        Fault::BadDestination
    );
    create(forwarding_to(&[&other; limits::DESTINATIONS])).unwrap();
    assert_eq!(
        refusal(create(forwarding_to(&[&other; limits::DESTINATIONS + 1]))),
        Fault::TooLarge
    );
}
