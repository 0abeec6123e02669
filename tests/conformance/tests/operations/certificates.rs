use gp_transport::descriptor::tags::{Part, Tag};
use gp_transport::{Curve, Fault, KeyType, PublicKey, Rules, Scheme, TagList, limits};
use openssl::asn1::Asn1Time;
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::x509::X509;
use openssl::x509::extension::SubjectAlternativeName;
use teasel_conformance::{Names, Pair, reference, refusal, rules, tee};

const P256: KeyType = KeyType::Ec(Curve::P256);

/// A certificate from OpenSSL, lengthened by a name of `filler` bytes.
fn certificate(key: &PublicKey, filler: usize) -> Vec<u8> {
    let mut builder = X509::builder().unwrap();
    builder.set_version(2).unwrap();
    let time = Asn1Time::from_unix(0).unwrap();
    builder.set_not_before(&time).unwrap();
    builder.set_not_after(&time).unwrap();
    let key = PKey::public_key_from_der(&key.to_der()).unwrap();
    builder.set_pubkey(&key).unwrap();
    let mut names = SubjectAlternativeName::new();
    let names = names.dns(&"a".repeat(filler + 1));
    let names = names.build(&builder.x509v3_context(None, None)).unwrap();
    builder.append_extension(names).unwrap();
    let issuer = PKey::generate_ed25519().unwrap();
    builder.sign(&issuer, MessageDigest::null()).unwrap();
    builder.build().to_der().unwrap()
}

#[test]
fn a_chain_is_stored_renewed_and_deleted_while_its_key_stays() {
    let (tee, other) = (tee(), tee());
    let names = Names::new(&tee);
    let key = names.create(P256, &Rules::default());
    let (name, public) = (&key.info().name, key.public_key().unwrap());
    assert_eq!(key.certificates().unwrap().len(), 0);
    let issuer = certificate(&Pair::ed25519().public(), 0);
    for chain in [
        vec![certificate(public, 0), issuer.clone()],
        vec![certificate(public, 30_000)],
    ] {
        other.put_certificates(name, &chain).unwrap();
        assert_eq!(key.certificates().unwrap(), chain);
        let opened = other.open_key(name).unwrap();
        assert_eq!(opened.info().certificates, chain.len());
    }
    tee.delete_certificates(name).unwrap();
    assert_eq!(key.certificates().unwrap().len(), 0);
    assert_eq!(tee.open_key(name).unwrap().info(), key.info());
    let signature = key.sign(Scheme::Ecdsa, &[1; 32]).unwrap();
    assert!(reference::verify(
        public,
        Scheme::Ecdsa,
        &[1; 32],
        &signature
    ));
}

#[test]
fn only_a_keys_own_certificate_is_taken_and_a_refusal_loses_nothing() {
    let tee = tee();
    let names = Names::new(&tee);
    let pairs = [
        Pair::rsa("1024"),
        Pair::ec(Curve::P256),
        Pair::ec(Curve::P256),
        Pair::ed25519(),
        Pair::x25519(),
    ];
    let all = pairs.each_ref().map(|pair| certificate(&pair.public(), 0));
    for (pair, own) in pairs.iter().zip(&all) {
        let key = names.import(pair.parts(), &Rules::default());
        let put = |chain: &[Vec<u8>]| tee.put_certificates(&key.info().name, chain);
        let chain = [own.clone()];
        put(&chain).unwrap();
        for foreign in all.iter().filter(|one| *one != own) {
            let chain = [foreign.clone(), own.clone()];
            assert_eq!(refusal(put(&chain)), Fault::WrongCertificate);
        }
        assert_eq!(refusal(put(&[own[1..].to_vec()])), Fault::BadCertificate);
        let long = vec![own.clone(); limits::CERTIFICATES + 1];
        assert_eq!(refusal(put(&long)), Fault::TooLarge);
        assert_eq!(key.certificates().unwrap(), chain);
    }
    let aes = names.create(KeyType::Aes(128), &Rules::default());
    let outcome = tee.put_certificates(&aes.info().name, &all[..1]);
    assert_eq!(refusal(outcome), Fault::WrongKeyType);
}

#[test]
fn labels_are_listed_and_changed_one_at_a_time() {
    let tee = tee();
    let names = Names::new(&tee);
    let tags = [Tag::Label(Part::Key, "é 1"), Tag::ObjectId(Part::Key, &[1])];
    let rules = rules(|rules| rules.tags = TagList::new(tags).unwrap());
    let key = names.create(P256, &rules);
    let set = |tag| key.set_tags(&TagList::new([tag]).unwrap());
    set(Tag::Label(Part::Key, "renamed")).unwrap();
    let mut listed = tee.list_keys().unwrap().into_iter();
    let listed = listed.find(|one| one.id == key.info().id).unwrap();
    assert_eq!(listed.label.as_deref(), Some("renamed"));
    assert_eq!(listed.object_id, Some(vec![1]));
    // That would show the end of the secret as a certificate.
    let forged = Tag::Certificates { count: 1, len: 40 };
    assert_eq!(refusal(set(forged)), Fault::Malformed);

    key.delete().unwrap();
    tee.create_key(&listed.name, P256, &rules).unwrap();
    assert_eq!(refusal(set(tags[0])), Fault::NotFound);
    assert_eq!(refusal(key.delete()), Fault::NotFound);
}

#[test]
fn a_key_cannot_start_with_forged_tags() {
    let tee = tee();
    let names = Names::new(&tee);
    for (key_type, tag, fault) in [
        (
            P256,
            Tag::Certificates { count: 1, len: 9 },
            Fault::Malformed,
        ),
        (P256, Tag::SecretLen(32), Fault::WrongKeyType),
        (KeyType::Hmac, Tag::SecretLen(1), Fault::BadLength),
    ] {
        let rules = rules(|rules| rules.tags = TagList::new([tag]).unwrap());
        let outcome = tee.create_key(&names.key(), key_type, &rules);
        assert_eq!(refusal(outcome), fault);
    }
}
