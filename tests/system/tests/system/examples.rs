//! gp-transport's examples, on the board.

use std::fs;

use anyhow::Result;
use xtask::{Target, cross, step};

use store::Device;

#[test]
#[ignore = "soak"]
fn the_rust_examples_work_in_the_tee() -> Result<()> {
    let device = Device::new()?;
    let mut cargo = cross::linux_cargo(&Target::ARMHF)?;
    cargo.args("build --release --package gp-transport --features rustls --examples".split(' '));
    step::routine("Building the examples", "mend the errors above", |step| {
        let (examples, outcome) = cross::build(step, &mut cargo)?;
        for example in examples {
            fs::copy(&example.path, device.path("share").join(&example.name))?;
        }
        outcome
    })?;
    let mut board = device.boot()?;

    let tour = board.check("/share/tour")?;
    let sum = board.check("printf 'thirty-two bytes, or two blocks.' | sha256sum")?;
    assert!(
        tour.contains(&sum[..64]) && tour.contains("RSA-2048: signed"),
        "{tour}"
    );

    let sum = board.check("head -c 3145728 /dev/urandom >/tmp/data; sha256sum /tmp/data")?;
    let printed = board.check("/share/zero_copy </tmp/data 2>&1")?;
    assert_eq!(
        printed,
        format!("{}\n24 of 25 calls were zero-copy\n", &sum[..64])
    );

    let printed = board.check("/share/own_ta")?;
    assert_eq!(
        printed,
        "shared: version [1, 0, 0]\ncopy: version [1, 0, 0]\n"
    );

    board.check(
        "cd /tmp
         openssl3 req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ca.key \
             -subj /CN=ca -out ca.pem
         for type in p256 p384 rsa2048 ed25519; do
             teasel key create $type --type $type
             teasel key csr $type --san DNS:localhost |
                 openssl3 x509 -req -copy_extensions copy -CA ca.pem -CAkey ca.key -out $type.pem
         done",
    )?;
    for (server, client) in [("p256", "rsa2048"), ("ed25519", "p384")] {
        let command = format!(
            "cd /tmp; /share/mutual_tls ca.pem {server} {server}.pem {client} {client}.pem"
        );
        assert_eq!(
            board.check(&command)?,
            "hello from the server, after 2 signatures in the TEE\n"
        );
    }
    Ok(())
}
