//! Statements of each version, which every release must accept. OP-TEE on the emulated board made
//! those of versions 1 and 2, and the software backend that of version 3.

use std::time::{Duration, SystemTime};

use der::{DecodePem, Encode};
use teasel_descriptor::{Origin, Uses};
use teasel_fleet::{Error, Link, Protection, Subject, Verifier};
use x509_cert::Certificate;

const NONCE: &[u8] = b"\x00\x11\x22\x33\x44\x55\x66\x77";
const ROOT: &str = include_str!("fixtures/root.pem");
const DEVICE: &str = include_str!("fixtures/device.pem");
const STORED: &str = include_str!("fixtures/statement-v1.pem");
const PROVISIONING: &str = include_str!("fixtures/provisioning-v1.pem");

fn der(pem: &str) -> Vec<u8> {
    Certificate::from_pem(pem).unwrap().to_der().unwrap()
}

fn around(year: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs((year - 1970) * 31_556_952)
}

fn verifier(device: &[u8]) -> Result<Verifier, Error> {
    Ok(Verifier::new(&der(ROOT), &[], device)?.at(around(2030)))
}

#[test]
fn the_claims_are_read() -> Result<(), Error> {
    let verifier = verifier(&der(DEVICE))?;
    let stored = verifier.verify(&der(STORED), NONCE)?;
    assert!(matches!(stored.subject(), Subject::StoredKey { name, .. } if name == "identity"));
    assert_eq!(stored.origin(), Origin::Generated);
    assert_eq!(stored.uses(), Uses::SIGN | Uses::DERIVE);
    assert_eq!((stored.release(), stored.is_software()), ("0.1.0", false));
    assert_eq!(stored.measurement().map(<[u8]>::len), Some(32));
    assert_eq!(stored.sender(), None);
    assert_eq!(stored.protection(), Protection::default());

    let provisioning = verifier.verify(&der(PROVISIONING), NONCE)?;
    assert_eq!(provisioning.subject(), &Subject::ProvisioningKey);
    assert_eq!(provisioning.sender().map(<[u8]>::len), Some(65));
    Ok(())
}

/// From production firmware on the shim, whose device key is public.
#[test]
fn version_2_carries_the_state_and_a_development_one_is_refused() -> Result<(), Error> {
    let root = der(include_str!("fixtures/root-v2.pem"));
    let device = der(include_str!("fixtures/device-v2.pem"));
    let statement = der(include_str!("fixtures/statement-v2.pem"));
    let verifier = Verifier::new(&root, &[], &device)?.at(around(2030));
    let verdict = verifier.verify(&statement, NONCE);
    assert!(matches!(verdict, Err(Error::Unprotected(_))), "{verdict:?}");

    let accepted = verifier.allow_development(true).verify(&statement, NONCE)?;
    let it = accepted.protection();
    let facts = [
        it.closed,
        it.secure_ram,
        it.rollback_protected,
        it.development,
    ];
    assert_eq!(facts, [Some(true); 4]);
    Ok(())
}

/// Its issuer is not the subject of the device's certificate.
#[test]
fn version_3_carries_the_spare() -> Result<(), Error> {
    let root = der(include_str!("fixtures/root-v3.pem"));
    let device = der(include_str!("fixtures/device-v3.pem"));
    let statement = der(include_str!("fixtures/provisioning-v3.pem"));
    let verifier = Verifier::new(&root, &[], &device)?.at(around(2030));
    let verifier = verifier.allow_software(true);
    let accepted = verifier.verify(&statement, NONCE)?;
    assert_eq!(accepted.spare().map(<[u8]>::len), Some(65));
    assert_ne!(accepted.spare(), accepted.sender());

    let list = include_bytes!("fixtures/revoked-v3.crl");
    let verdict = verifier.revocation_list(list)?.verify(&statement, NONCE);
    assert!(matches!(verdict, Err(Error::Revoked(Link::Device, _))));
    Ok(())
}

#[test]
fn only_the_whole_nonce_will_do() -> Result<(), Error> {
    for nonce in [&[], &NONCE[..7], &[NONCE, &[0]].concat()] {
        let verdict = verifier(&der(DEVICE))?.verify(&der(STORED), nonce);
        assert_eq!(verdict, Err(Error::WrongNonce));
    }
    Ok(())
}

#[test]
fn certificates_are_valid_only_in_their_time() -> Result<(), Error> {
    for year in [2025, 2055] {
        let verdict = verifier(&der(DEVICE))?
            .at(around(year))
            .verify(&der(STORED), NONCE);
        assert!(
            matches!(
                verdict,
                Err(Error::OutsideValidity {
                    link: Link::Device,
                    ..
                })
            ),
            "{year}: {verdict:?}"
        );
    }
    Ok(())
}

#[test]
fn a_certificate_cannot_take_another_s_place() -> Result<(), Error> {
    assert!(verifier(&der(ROOT))?.verify(&der(DEVICE), NONCE).is_err());
    assert!(verifier(&der(ROOT))?.verify(&der(STORED), NONCE).is_err());
    assert!(verifier(&der(STORED))?.verify(&der(STORED), NONCE).is_err());
    Ok(())
}

#[test]
fn no_byte_of_a_statement_can_change() -> Result<(), Error> {
    let (verifier, statement) = (verifier(&der(DEVICE))?, der(STORED));
    for at in 0..statement.len() {
        let mut changed = statement.clone();
        changed[at] ^= 1;
        assert!(verifier.verify(&changed, NONCE).is_err(), "byte {at}");
        assert!(
            verifier.verify(&statement[..at], NONCE).is_err(),
            "cut at {at}"
        );
    }
    Ok(())
}
