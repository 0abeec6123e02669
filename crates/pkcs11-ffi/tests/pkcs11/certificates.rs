use cryptoki_sys::*;
use gp_transport::Curve;
use openssl::asn1::Asn1Time;
use openssl::bn::BigNum;
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::x509::{X509, X509Name};
use teasel_conformance::Pair;

use crate::rig::*;

fn name(common_name: &str) -> X509Name {
    let mut name = X509Name::builder().unwrap();
    name.append_entry_by_text("CN", common_name).unwrap();
    name.build()
}

fn certificate(pair: &Pair, subject: &str, issuer: &str, serial: u32) -> Vec<u8> {
    let (mut builder, time) = (X509::builder().unwrap(), Asn1Time::from_unix(0).unwrap());
    let serial = BigNum::from_u32(serial).unwrap().to_asn1_integer().unwrap();
    builder.set_serial_number(&serial).unwrap();
    builder.set_subject_name(&name(subject)).unwrap();
    builder.set_issuer_name(&name(issuer)).unwrap();
    builder.set_not_before(&time).unwrap();
    builder.set_not_after(&time).unwrap();
    builder
        .set_pubkey(&PKey::public_key_from_der(&pair.public().to_der()).unwrap())
        .unwrap();
    builder
        .sign(&PKey::generate_ed25519().unwrap(), MessageDigest::null())
        .unwrap();
    builder.build().to_der().unwrap()
}

fn add(rig: &Rig, der: &[u8], more: Attributes) -> Outcome<Handle> {
    rig.create(
        [
            template![CKA_CLASS: CKO_CERTIFICATE, CKA_TOKEN: true, CKA_VALUE: der],
            more,
        ]
        .concat(),
    )
}

#[test]
fn a_stored_chain_shows_with_only_its_first_under_the_keys_id() {
    let (rig, pair) = (Rig::new(), Pair::ec(Curve::P256));
    let [_, private] = rig.store("k", &pair);
    let chain = [
        certificate(&pair, "gw", "ca", 0x80),
        certificate(&Pair::ed25519(), "ca", "root", 1),
    ];
    rig.tee.put_certificates("k", &chain).unwrap();
    let (id, issuer) = (
        rig.get(private, CKA_ID).unwrap(),
        name("ca").to_der().unwrap(),
    );
    let own = rig.one(CKO_CERTIFICATE, "k");
    assert_eq!(
        rig.find(template![CKA_CLASS: CKO_CERTIFICATE, CKA_ID: &id]),
        [own]
    );
    rig.assert_has(own, template![
        CKA_VALUE: &chain[0], CKA_SUBJECT: &name("gw").to_der().unwrap(), CKA_ISSUER: &issuer, CKA_SERIAL_NUMBER: &[2, 2, 0, 0x80],
    ]);
    let [authority] = rig.find(template![CKA_SUBJECT: &issuer])[..] else {
        panic!()
    };
    rig.assert_has(authority, template![CKA_VALUE: &chain[1], CKA_ID: ""]);
}

#[test]
fn a_chain_is_written_one_certificate_at_a_time_and_renewed() {
    let (rig, pair) = (Rig::new(), Pair::ec(Curve::P256));
    rig.store("another", &Pair::ec(Curve::P256));
    rig.store("k", &pair);
    let stored = || rig.tee.open_key("k").unwrap().certificates().unwrap();
    let [old, new] = [1, 2].map(|serial| certificate(&pair, "gw", "ca", serial));
    let authority = certificate(&Pair::ed25519(), "ca", "root", 1);
    assert_eq!(
        add(&rig, &authority, vec![]),
        Err(CKR_TEMPLATE_INCONSISTENT)
    );
    assert_eq!(
        add(&rig, &old[1..], vec![]),
        Err(CKR_ATTRIBUTE_VALUE_INVALID)
    );

    let first = add(&rig, &old, template![CKA_ID: &[3], CKA_LABEL: "client"]).unwrap();
    add(&rig, &authority, vec![]).unwrap();
    assert_eq!(rig.find(template![CKA_ID: &[3]]), [first]);
    let second = add(&rig, &new, vec![]).unwrap();
    assert_eq!(rig.destroy(first), CKR_OK);
    assert_eq!(stored(), [new, authority]);
    assert_eq!(rig.one(CKO_CERTIFICATE, "client"), second);
    assert_eq!(rig.destroy(second), CKR_OK);
    assert_eq!(stored().len(), 0);
}
