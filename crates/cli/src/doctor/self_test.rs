//! Has each TA compute something, and compares it with this program's own answer.

use gp_transport::{
    Cipher, Curve, Direction, Hash, KeyParts, Mode, PrivateKey, Result, Scheme, Secret, Ta, Tee,
};
use p256::ecdsa::signature::Verifier;
use p256::ecdsa::{Signature, SigningKey};
use sha2::{Digest, Sha256};

use super::chain::Backend;
use super::report::{Finding, Report};

const MESSAGE: &[u8] = b"teasel doctor";

type Test = (&'static str, Ta, fn(&Tee) -> Result<bool>);

/// Sealing is left out: its first use writes the vault's master key.
const TESTS: [Test; 4] = [
    ("SHA-256", Ta::Digest, digest),
    ("AES", Ta::Cipher, cipher),
    ("random bytes", Ta::Cipher, random),
    ("ECDSA", Ta::Keys, signature),
];

pub fn run(report: &mut Report, backend: Option<&Backend>) {
    let ready = |backend: &&Backend| TESTS.iter().all(|(_, ta, _)| backend.has(*ta));
    let Some(backend) = backend.filter(ready) else {
        return report.skip(&["self-test"]);
    };
    let problem = TESTS
        .iter()
        .find_map(|(name, _, test)| match test(&backend.tee) {
            Ok(true) => None,
            Ok(false) => Some(format!("{name}: the TEE's answer is wrong")),
            Err(error) => Some(format!("{name}: {error}")),
        });
    let finding = match problem {
        Some(problem) => Finding::failed(problem, "do not use this firmware; see OP-TEE's console"),
        None => Finding::ok(TESTS.map(|(name, ..)| name).join(", ")),
    };
    report.add("self-test", finding);
}

fn digest(tee: &Tee) -> Result<bool> {
    Ok(tee.digest(Hash::Sha256, MESSAGE)?[..] == Sha256::digest(MESSAGE)[..])
}

/// FIPS 197, appendix C.1.
fn cipher(tee: &Tee) -> Result<bool> {
    let key = 0x000102030405060708090a0b0c0d0e0f_u128.to_be_bytes();
    let mut block = 0x00112233445566778899aabbccddeeff_u128.to_be_bytes();
    Cipher::new(tee, Secret::raw(&key), Mode::Ecb, Direction::Encrypt)?
        .update_in_place(&mut block)?;
    Ok(u128::from_be_bytes(block) == 0x69c4e0d86a7b0430d8cdb78070b4c55a)
}

fn random(tee: &Tee) -> Result<bool> {
    let mut draws = [[0; 32]; 2];
    draws.iter_mut().try_for_each(|draw| tee.random(draw))?;
    Ok(draws[0] != draws[1])
}

fn signature(tee: &Tee) -> Result<bool> {
    let scalar = &[0x42; 32];
    let known = SigningKey::from_slice(scalar).expect("the scalar is below the order");
    let point = known.verifying_key().to_sec1_point(false);
    let parts = KeyParts::Ec {
        curve: Curve::P256,
        scalar,
        point: point.as_bytes(),
    };
    let signature = PrivateKey::raw(tee, parts)?.sign(Scheme::Ecdsa, &Sha256::digest(MESSAGE))?;
    let verdict = Signature::from_slice(&signature)
        .and_then(|signature| known.verifying_key().verify(MESSAGE, &signature));
    Ok(verdict.is_ok())
}
