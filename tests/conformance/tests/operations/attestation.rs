//! The certificates that the keys TA builds, as OpenSSL reads them.

use gp_transport::{Curve, ErrorKind, Fault, KeyType, Rules};
use openssl::x509::{X509, X509Req};
use teasel_conformance::{Data, Names, Pair, affordable, failure, refusal, tee};

#[test]
fn the_enrolled_key_signs_its_request_and_statements() {
    let tee = tee();
    let names = Names::new(&tee);
    let request = X509Req::from_der(&tee.enrolment_request().unwrap()).unwrap();
    let device = request.public_key().unwrap();
    assert!(request.verify(&device).unwrap());
    let again = X509Req::from_der(&tee.enrolment_request().unwrap()).unwrap();
    assert!(again.public_key().unwrap().public_eq(&device));

    let aes = names.create(KeyType::Aes(256), &Rules::default());
    assert_eq!(refusal(aes.attest(&[0; 8])), Fault::WrongKeyType);
    for len in [7, 65] {
        assert_eq!(
            failure(tee.attest_provisioning_key(&vec![0; len])),
            ErrorKind::InvalidInput
        );
    }

    // The first statement has OP-TEE generate an RSA-3072 key, for minutes on stock firmware.
    let pairs = [
        Pair::ed25519(),
        Pair::rsa("4096"),
        Pair::ec(Curve::P521),
        Pair::x25519(),
    ];
    for (pair, nonce_len) in affordable(&pairs).zip([9, 64, 8, 32]) {
        let nonce = Data::new(nonce_len as u64).bytes(nonce_len);
        let der = names
            .import(pair.parts(), &Rules::default())
            .attest(&nonce)
            .unwrap();
        let statement = X509::from_der(&der).unwrap();
        assert!(statement.verify(&device).unwrap());
        assert!(der.windows(nonce_len).any(|window| window == nonce));
        let subject = statement.public_key().unwrap().public_key_to_der().unwrap();
        assert_eq!(subject, pair.public().to_der());
        let issuer = statement.issuer_name().to_der().unwrap();
        assert_eq!(issuer, request.subject_name().to_der().unwrap());
    }
}
