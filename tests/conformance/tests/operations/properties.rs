//! Property tests, under a fixed seed.

use std::collections::BTreeMap;

use gp_transport::{Curve, Digest, Fault, Hash, KeyParts, PublicKey, Rules, StoredKey, Tee, ecdsa};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use teasel_conformance::{MODES, Names, ON_BOARD, connect, reference, refusal, seed};

#[derive(Clone, Debug)]
enum Change {
    Put(Vec<u8>),
    Delete,
}

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(seed()),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

/// Changes to one of three names, each through one of two connections.
fn histories() -> impl Strategy<Value = Vec<(usize, usize, Change)>> {
    let change = prop_oneof![
        vec(any::<u8>(), 1..200).prop_map(Change::Put),
        Just(Change::Delete)
    ];
    vec((0..2usize, 0..3usize, change), 1..12)
}

fn mac(tee: &Tee, key: &StoredKey) -> gp_transport::Result<Vec<u8>> {
    Ok(Digest::hmac(tee, Hash::Sha1, key.into()).finish()?.to_vec())
}

proptest! {
    #![proptest_config(config(if ON_BOARD { 4 } else { 24 }))]

    #[test]
    fn the_key_store_behaves_as_a_map_that_never_overwrites(history in histories()) {
        let tees = MODES.map(connect);
        let names = Names::new(&tees[0]);
        let slots = [(); 3].map(|()| names.key());
        let (mut model, mut deleted) = (BTreeMap::new(), Vec::new());
        for (via, slot, change) in history {
            let (tee, other, name) = (&tees[via], &tees[1 - via], &slots[slot]);
            match (change, model.contains_key(name)) {
                (Change::Put(key), exists) => {
                    let imported = tee.import_key(name, KeyParts::Hmac(&key), &Rules::default());
                    if exists {
                        prop_assert_eq!(refusal(imported), Fault::Exists);
                    } else {
                        model.insert(name, (key, imported?));
                    }
                }
                (Change::Delete, true) => {
                    tee.delete_key(name)?;
                    deleted.extend(model.remove(name));
                }
                (Change::Delete, false) => prop_assert_eq!(refusal(tee.delete_key(name)), Fault::NotFound),
            }
            let listed = other.list_keys()?.into_iter().filter(|info| names.gave(&info.name));
            prop_assert!(listed.eq(model.values().map(|(_, handle)| handle.info().clone())));
            for (key, handle) in model.values() {
                prop_assert_eq!(mac(other, handle)?, reference::hmac(Hash::Sha1, key, b""));
            }
            for (_, handle) in &deleted {
                prop_assert_eq!(refusal(mac(other, handle)), Fault::KeyGone);
            }
        }
    }

    #[test]
    fn the_vault_behaves_as_a_map(history in histories()) {
        let tees = MODES.map(connect);
        let names = Names::new(&tees[0]);
        let slots = [(); 3].map(|()| names.secret());
        let mut model = BTreeMap::new();
        for (via, slot, change) in history {
            let (tee, other, name) = (&tees[via], &tees[1 - via], &slots[slot]);
            match change {
                Change::Put(value) => {
                    tee.put_secret(name, &value, None)?;
                    model.insert(name, value);
                }
                Change::Delete => prop_assert_eq!(tee.delete_secret(name).is_ok(), model.remove(name).is_some()),
            }
            for name in &slots {
                match model.get(name) {
                    Some(value) => prop_assert_eq!(&*other.get_secret(name)?, value),
                    None => prop_assert_eq!(refusal(other.get_secret(name)), Fault::NotFound),
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn ecdsa_signatures_convert_as_openssl_converts_them(
        halves in vec((vec(any::<u8>(), 48), 0..47usize), 2),
    ) {
        let halves = halves.into_iter().map(|(mut half, zeroes)| {
            half[..zeroes].fill(0);
            half[47] |= 1;
            half
        });
        let fixed = halves.collect::<Vec<_>>().concat();
        let der = ecdsa::to_der(&fixed)?;
        let parsed = openssl::ecdsa::EcdsaSig::from_der(&der)?;
        prop_assert_eq!(&[parsed.r().to_vec_padded(48)?, parsed.s().to_vec_padded(48)?].concat(), &fixed);
        prop_assert_eq!(&parsed.to_der()?, &der);
        prop_assert_eq!(ecdsa::from_der(Curve::P384, &der)?, fixed);
    }

    #[test]
    fn an_rsa_public_key_of_any_size_survives_openssl(
        top in 1..=255u8,
        rest in vec(any::<u8>(), 128..512),
        e in 3..u32::MAX,
    ) {
        let key = PublicKey::rsa(&[&[0, top], &rest[..]].concat(), &e.to_be_bytes())?;
        let parsed = openssl::rsa::Rsa::public_key_from_pem(key.to_pem().as_bytes())?;
        prop_assert_eq!(PublicKey::from_der(&parsed.public_key_to_der()?)?, key);
    }
}
