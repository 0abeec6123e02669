//! TAs that do their own public-key arithmetic, beside those that leave it to the core.

use anyhow::{Result, ensure};
use openssl::derive::Deriver;
use openssl::pkey::{Id, PKey, Public};
use openssl::x509::X509Req;
use store::{Device, ENGINE};
use teasel_descriptor::Ta;
use xtask::{Board, Firmware, Options};

const TYPES: [&str; 6] = ["rsa2048", "p256", "p384", "p521", "ed25519", "x25519"];
/// The first limbs of P-256's generator, as the tuned arithmetic's table holds them.
const TABLE_BYTES: &str = r"\x3c\x14\xa9\x18\xd4\x30\xe7\x79\x01\xb6\xed\x5f";

#[test]
#[ignore = "it builds the TAs twice"]
fn keys_move_both_ways_between_the_two_builds() -> Result<()> {
    let (device, mut keys) = (Device::new()?, Vec::<(String, _)>::new());
    for (round, ta_arithmetic) in [true, false, true].into_iter().enumerate() {
        let mut board = Board::boot(&Options {
            // Its own arithmetic shares no code with the TAs'.
            firmware: Firmware::Stock,
            ta_arithmetic,
            cpus: Some(1),
            ..device.options()
        })?;
        let file = format!("/usr/lib/optee_armtz/{}.ta", Ta::Keys.uuid());
        let search = board.run(&format!("LC_ALL=C grep -qaP '{TABLE_BYTES}' {file}"))?;
        assert_eq!(search.status, u8::from(!ta_arithmetic));

        for (name, public) in keys.drain(..) {
            check_key(&mut board, &name, &public)?;
        }
        for key_type in TYPES.iter().filter(|_| round < 2) {
            let name = format!("{key_type}-{round}");
            let public = store::create(&mut board, &name, key_type)?;
            keys.push((name, public));
        }
        board.shut_down()?;
    }
    Ok(())
}

/// Uses a stored key, and checks the result on the host.
fn check_key(board: &mut Board, name: &str, public: &PKey<Public>) -> Result<()> {
    if public.id() != Id::X25519 {
        let command = format!("openssl req -new {ENGINE} -key teasel:{name} -subj /CN=test");
        let request = X509Req::from_pem(board.check(&command)?.as_bytes())?;
        ensure!(request.verify(public)?, "{name} is another key");
        return Ok(());
    }
    let peer = PKey::generate_x25519()?;
    let pem = String::from_utf8(peer.public_key_to_pem()?)?;
    let derived = board.run(&format!(
        "echo '{pem}' >/tmp/peer
        openssl pkeyutl -derive {ENGINE} -inkey teasel:{name} -peerkey /tmp/peer"
    ))?;
    let mut deriver = Deriver::new(&peer)?;
    deriver.set_peer(public)?;
    assert_eq!(derived.stdout, deriver.derive_to_vec()?, "{derived:?}");
    Ok(())
}
