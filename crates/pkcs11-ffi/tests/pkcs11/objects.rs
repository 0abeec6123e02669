use cryptoki_sys::*;
use gp_transport::{Curve, KeyParts, KeyType, Origin, Scheme, Uses};
use teasel_conformance::{Pair, reference};

use crate::rig::*;

#[test]
fn a_generated_key_is_an_ordinary_stored_key() {
    let rig = Rig::new();
    for (mechanism, public, key_type) in [
        (
            CKM_RSA_PKCS_KEY_PAIR_GEN,
            template![CKA_MODULUS_BITS: 1024],
            KeyType::Rsa(1024),
        ),
        (
            CKM_EC_KEY_PAIR_GEN,
            template![CKA_EC_PARAMS: P256],
            KeyType::Ec(Curve::P256),
        ),
        (
            CKM_EC_EDWARDS_KEY_PAIR_GEN,
            template![CKA_EC_PARAMS: "\x13\x0cedwards25519"],
            KeyType::Ed25519,
        ),
        (
            CKM_EC_MONTGOMERY_KEY_PAIR_GEN,
            template![CKA_EC_PARAMS: b"\x06\x03\x2b\x65\x6e"],
            KeyType::X25519,
        ),
    ] {
        let name = key_type.to_string();
        let private = template![CKA_TOKEN: true, CKA_LABEL: &name];
        let [public, private] = rig.generate_pair(mechanism, public, private).unwrap();
        let key = rig.tee.open_key(&name).unwrap();
        let info = key.info();
        assert_eq!(
            (info.key_type, info.origin, info.uses),
            (key_type, Origin::Generated, key_type.uses())
        );
        assert_eq!(key.public_key(), Some(&rig.public_key(public)));
        rig.assert_has(private, template![
            CKA_ID: &info.id, CKA_LOCAL: true, CKA_KEY_GEN_MECHANISM: mechanism, CKA_SENSITIVE: true,
            CKA_EXTRACTABLE: false, CKA_NEVER_EXTRACTABLE: true, CKA_ALWAYS_SENSITIVE: true,
        ]);
    }
    for (mechanism, len, name) in [
        (CKM_AES_KEY_GEN, 24, "aes192"),
        (CKM_GENERIC_SECRET_KEY_GEN, 32, "hmac"),
    ] {
        let key = rig.generate(
            mechanism,
            template![CKA_TOKEN: true, CKA_LABEL: name, CKA_VALUE_LEN: len],
        );
        rig.assert_has(key.unwrap(), template![CKA_VALUE_LEN: len, CKA_LOCAL: true]);
        assert_eq!(
            rig.get(key.unwrap(), CKA_VALUE),
            Err(CKR_ATTRIBUTE_SENSITIVE)
        );
        assert_eq!(
            rig.tee.open_key(name).unwrap().info().key_type.to_string(),
            name
        );
    }
}

#[test]
fn an_imported_key_gets_its_public_half_and_does_not_claim_to_be_local() {
    let rig = Rig::new();
    for pair in [Pair::rsa("1024"), Pair::ec(Curve::P256), Pair::ed25519()] {
        let numbers = match pair.parts() {
            KeyParts::Rsa { n, e, d, .. } => template![
                CKA_KEY_TYPE: CKK_RSA, CKA_MODULUS: &[&[0], n].concat(), CKA_PUBLIC_EXPONENT: e, CKA_PRIVATE_EXPONENT: d,
            ],
            KeyParts::Ec { scalar, .. } => {
                template![CKA_KEY_TYPE: CKK_EC, CKA_EC_PARAMS: P256, CKA_VALUE: scalar]
            }
            KeyParts::Ed25519 { seed, .. } => {
                template![CKA_KEY_TYPE: CKK_EC_EDWARDS, CKA_EC_PARAMS: b"\x06\x03\x2b\x65\x70", CKA_VALUE: seed]
            }
            _ => unreachable!(),
        };
        let key = rig
            .create(
                [
                    template![CKA_CLASS: CKO_PRIVATE_KEY, CKA_TOKEN: true],
                    numbers,
                ]
                .concat(),
            )
            .unwrap();
        assert_eq!(rig.public_key(key), pair.public());
        rig.assert_has(
            key,
            template![CKA_LOCAL: false, CKA_NEVER_EXTRACTABLE: false, CKA_EXTRACTABLE: false],
        );
    }
}

#[test]
fn what_the_store_cannot_honour_is_refused_and_stores_nothing() {
    let rig = Rig::new();
    for (private, code) in [
        (template![CKA_TOKEN: false], CKR_TEMPLATE_INCONSISTENT),
        (
            template![CKA_EXTRACTABLE: true],
            CKR_ATTRIBUTE_VALUE_INVALID,
        ),
        (
            template![CKA_ALWAYS_AUTHENTICATE: true],
            CKR_ATTRIBUTE_VALUE_INVALID,
        ),
        (
            template![CKA_ALLOWED_MECHANISMS: CKM_ECDSA],
            CKR_ATTRIBUTE_VALUE_INVALID,
        ),
        (
            template![CKA_SIGN: false, CKA_DERIVE: false],
            CKR_TEMPLATE_INCONSISTENT,
        ),
        (template![CKA_KEY_TYPE: CKK_RSA], CKR_TEMPLATE_INCONSISTENT),
        (
            template![CKA_LABEL: &[b'a'; 129]],
            CKR_ATTRIBUTE_VALUE_INVALID,
        ),
        (template![CKA_LABEL: b"\xff"], CKR_ATTRIBUTE_VALUE_INVALID),
        (template![CKA_ID: &[1; 65]], CKR_ATTRIBUTE_VALUE_INVALID),
    ] {
        assert_eq!(rig.generate_p256(private), Err(code));
    }
    assert_eq!(rig.tee.list_keys().unwrap(), []);
    rig.generate_p256(template![CKA_LABEL: "k", CKA_SIGN: true, CKA_DECRYPT: true])
        .unwrap();
    assert_eq!(rig.tee.open_key("k").unwrap().info().uses, Uses::SIGN);
}

#[test]
fn labels_may_be_shared_and_each_object_is_renamed_by_itself() {
    let rig = Rig::new();
    let named = |label: &str, id: u8| {
        rig.generate_p256(template![CKA_LABEL: label, CKA_ID: &[id]])
            .unwrap()
    };
    let (first, second, odd) = (named("tls", 1), named("tls", 2), named("é/ $x", 3));
    assert_eq!(rig.find(template![CKA_LABEL: "tls"]).len(), 4);
    assert_eq!(
        rig.find(template![CKA_ID: &[2], CKA_CLASS: CKO_PRIVATE_KEY]),
        [second[1]]
    );
    assert_eq!(rig.one(CKO_PUBLIC_KEY, "é/ $x"), odd[0]);

    assert_eq!(rig.set(first[1], template![CKA_LABEL: "old"]), CKR_OK);
    rig.assert_has(first[0], template![CKA_LABEL: "tls", CKA_ID: &[1]]);
    assert_eq!(rig.set(first[0], template![CKA_LABEL: "old"]), CKR_OK);
    assert_eq!(rig.find(template![CKA_LABEL: "old"]), [first[1], first[0]]);
    assert_eq!(
        rig.tee.open_key("tls").unwrap().info().label.as_deref(),
        Some("old")
    );
    for change in [
        template![CKA_LABEL: "x", CKA_EXTRACTABLE: true],
        template![CKA_VALUE: "x"],
    ] {
        assert_eq!(rig.set(first[1], change), CKR_ATTRIBUTE_READ_ONLY);
    }
    rig.assert_has(first[1], template![CKA_LABEL: "old"]);
}

#[test]
fn only_destroying_the_private_key_loses_it() {
    let (rig, pair) = (Rig::new(), Pair::ec(Curve::P256));
    let [public, private] = rig.store("k", &pair);
    let point = rig.get(public, CKA_EC_POINT).unwrap();
    assert_eq!(rig.destroy(public), CKR_OK);
    assert_eq!(rig.find(vec![]), [private]);
    let signature = sign(rig.session, plain(CKM_ECDSA), private, &[1; 32]).unwrap();
    assert!(reference::verify(
        &pair.public(),
        Scheme::Ecdsa,
        &[1; 32],
        &signature
    ));

    let shown = template![CKA_CLASS: CKO_PUBLIC_KEY, CKA_TOKEN: true, CKA_KEY_TYPE: CKK_EC, CKA_EC_PARAMS: P256, CKA_EC_POINT: &point];
    let public = rig.create(shown.clone()).unwrap();
    assert_eq!(
        [private, public, public].map(|it| rig.destroy(it)),
        [CKR_OK, CKR_OK, CKR_OBJECT_HANDLE_INVALID]
    );
    assert_eq!(rig.tee.list_keys().unwrap(), []);
    assert_eq!(rig.create(shown), Err(CKR_TEMPLATE_INCONSISTENT));
}

#[test]
fn a_handle_never_comes_to_stand_for_a_later_key_of_its_name() {
    let rig = Rig::new();
    let [_, old] = rig.generate_p256(template![CKA_LABEL: "k"]).unwrap();
    rig.tee.delete_key("k").unwrap();
    let [_, new] = rig.store("k", &Pair::ec(Curve::P256));
    assert_eq!(
        sign(rig.session, plain(CKM_ECDSA), old, &[1; 32]),
        Err(CKR_KEY_HANDLE_INVALID)
    );
    assert_eq!(rig.destroy(old), CKR_OBJECT_HANDLE_INVALID);
    assert_eq!(rig.one(CKO_PRIVATE_KEY, "k"), new);
}

#[test]
fn secrets_are_data_objects() {
    let rig = Rig::new();
    let template =
        template![CKA_CLASS: CKO_DATA, CKA_TOKEN: true, CKA_LABEL: "s", CKA_VALUE: "one"];
    let object = rig.create(template.clone()).unwrap();
    assert_eq!(rig.create(template), Err(CKR_ATTRIBUTE_VALUE_INVALID));
    assert_eq!(**rig.tee.get_secret("s").unwrap(), *b"one");
    rig.tee.put_secret("s", b"two", None).unwrap();
    rig.assert_has(rig.one(CKO_DATA, "s"), template![CKA_VALUE: "two"]);
    assert_eq!(rig.set(object, template![CKA_VALUE: "three"]), CKR_OK);
    assert_eq!(**rig.tee.get_secret("s").unwrap(), *b"three");
    assert_eq!(rig.destroy(object), CKR_OK);
    assert_eq!(rig.tee.list_secrets().unwrap(), []);

    rig.tee.put_secret("s", b"four", None).unwrap();
    let object = rig.one(CKO_DATA, "s");
    rig.tee.delete_secret("s").unwrap();
    let outcome = rig.set(object, template![CKA_VALUE: "five"]);
    assert_eq!(outcome, CKR_OBJECT_HANDLE_INVALID);
}

#[test]
fn a_key_that_is_found_by_its_label_is_opened_at_once() {
    let rig = Rig::new();
    let rules = Default::default();
    rig.tee.create_key("k", KeyType::Ed25519, &rules).unwrap();
    let key = rig.one(CKO_PRIVATE_KEY, "k");
    assert_eq!(calls(|| drop(rig.public_key(key))), 0);
}

#[test]
fn no_key_is_made_that_would_break_its_template() {
    let rig = Rig::new();
    for (template, refusal) in [
        (
            template![CKA_TOKEN: true, CKA_ENCRYPT: true],
            CKR_TEMPLATE_INCONSISTENT,
        ),
        (
            template![CKA_DESTROYABLE: false],
            CKR_ATTRIBUTE_VALUE_INVALID,
        ),
    ] {
        let template = [template, template![CKA_VALUE_LEN: 16 as CK_ULONG]].concat();
        assert_eq!(rig.generate(CKM_AES_KEY_GEN, template), Err(refusal));
    }
}

#[test]
fn finding_one_key_among_a_thousand_opens_no_other_and_a_signature_is_one_call() {
    let rig = Rig::new();
    for number in 0..999 {
        rig.tee
            .create_key(&format!("k{number}"), KeyType::Ed25519, &Default::default())
            .unwrap();
    }
    rig.generate_p256(template![CKA_LABEL: "the one", CKA_ID: "id"])
        .unwrap();
    let pages = calls(|| drop(teasel_frontend::tee().unwrap().list_keys()));
    assert!(pages < 40);
    for template in [
        template![CKA_LABEL: "the one"],
        template![CKA_EC_PARAMS: P256, CKA_ID: "id"],
    ] {
        let template = [template, template![CKA_CLASS: CKO_PRIVATE_KEY]].concat();
        assert_eq!(calls(|| assert_eq!(rig.find(template).len(), 1)), pages);
    }
    let key = rig.one(CKO_PRIVATE_KEY, "the one");
    for mechanism in [CKM_ECDSA, CKM_ECDSA_SHA256] {
        assert_eq!(
            calls(|| drop(sign(rig.session, plain(mechanism), key, &[1; 32]).unwrap())),
            1
        );
    }
}
