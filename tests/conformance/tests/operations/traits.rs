//! gp-transport behind RustCrypto's traits.

use std::io::Write;

use digest::{Digest, FixedOutputReset};
use gp_transport::signing::{Algorithm, Signature, SigningKey};
use gp_transport::{Curve, Fault, Hash, Scheme, Ta, ecdsa, hashers};
use signature::hazmat::{PrehashSigner, PrehashVerifier};
use signature::{Keypair, Signer, Verifier};
use teasel_conformance::{Data, Pair, affordable, reference, refusal, tee};

use crate::LONG;

#[test]
fn hashers_match_openssl_through_clone_write_and_reset() {
    fn check<D: Digest + FixedOutputReset + Clone + Write>(mut hasher: D, hash: Hash) {
        let message = Data::new(hash as u64).bytes(LONG + 100);
        hasher.write_all(&message[..LONG]).unwrap();
        let copy = hasher.clone().chain_update(&message[LONG..]);
        assert_eq!(copy.finalize()[..], reference::digest(hash, &message));
        assert_eq!(
            hasher.finalize_reset()[..],
            reference::digest(hash, &message[..LONG])
        );
        assert_eq!(hasher.finalize()[..], reference::digest(hash, b""));
    }
    let tee = tee();
    check(hashers::Sha1::with_tee(&tee), Hash::Sha1);
    check(hashers::Sha224::with_tee(&tee), Hash::Sha224);
    check(hashers::Sha256::with_tee(&tee), Hash::Sha256);
    check(hashers::Sha384::with_tee(&tee), Hash::Sha384);
    check(hashers::Sha512::with_tee(&tee), Hash::Sha512);
    assert!(tee.counters().calls_to(Ta::Digest) >= 15);
}

#[test]
fn signers_agree_with_openssl_both_ways() {
    let (tee, hash, message) = (tee(), Hash::Sha384, b"reading: 21.5");
    let digest = reference::digest(hash, message);
    let pss = Scheme::RsaPss {
        hash,
        mgf: hash,
        salt_len: Some(48),
    };
    let cases = [
        (
            Pair::ec(Curve::P256),
            Algorithm::Ecdsa(hash),
            Scheme::Ecdsa,
            &digest[..],
        ),
        (
            Pair::ed25519(),
            Algorithm::Ed25519,
            Scheme::Ed25519,
            message,
        ),
        (Pair::rsa("2048"), Algorithm::RsaPss(hash), pss, &digest),
        (
            Pair::rsa("2048"),
            Algorithm::RsaPkcs1(hash),
            Scheme::RsaPkcs1(hash),
            &digest,
        ),
    ];
    for (pair, algorithm, scheme, input) in affordable(cases) {
        let signer = SigningKey::new(&pair.raw(&tee), algorithm).unwrap();
        let ours: Signature = signer.sign(message);
        assert!(reference::verify(
            &pair.public(),
            scheme,
            input,
            ours.as_ref()
        ));

        let theirs = reference::sign(&pair, scheme, input);
        let verifier = signer.verifying_key();
        verifier
            .verify(message, &Signature::from(&theirs[..]))
            .unwrap();
        assert!(verifier.verify(b"reading: 21.6", &ours).is_err());
        if scheme == Scheme::Ecdsa {
            let der = ecdsa::to_der(&theirs).unwrap();
            verifier
                .verify_prehash(input, &Signature::from(&der[..]))
                .unwrap();
        }
        let prehashed: signature::Result<Signature> = signer.sign_prehash(&digest);
        assert_eq!(prehashed.is_ok(), scheme != Scheme::Ed25519);
    }
    let mismatch = SigningKey::new(&Pair::x25519().raw(&tee), Algorithm::Ed25519);
    assert_eq!(refusal(mismatch), Fault::WrongKeyType);
}
