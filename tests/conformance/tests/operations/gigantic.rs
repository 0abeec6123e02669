//! GCM messages whose length in bits does not fit in 32. They take the board minutes each.
//!
//! The key is 16 bytes of 1, the nonce 12 bytes of 2, and all else is zeroes. The tags are those of
//! OpenSSL 3.0, which would double the time if it ran here.

use gp_transport::Direction::Encrypt;
use gp_transport::{Fault, Gcm, Result, Secret};
use hex_literal::hex;
use teasel_conformance::{is_caam, is_stock, refusal, tee};

const EDGE: usize = 512 << 20;

/// Feeds one byte less than 512 MiB, and checks the tags of that and of one byte more.
fn check_edge(feed: fn(&mut Gcm, &mut [u8]) -> Result<()>, tags: [[u8; 16]; 2]) {
    let mut gcm = Gcm::new(&tee(), Secret::raw(&[1; 16]), Encrypt, &[2; 12]).unwrap();
    let piece = 1 << 20;
    for left in (1..EDGE).rev().step_by(piece) {
        feed(&mut gcm, &mut vec![0; left.min(piece)]).unwrap();
    }
    assert_eq!(gcm.try_clone().unwrap().tag().unwrap(), tags[0]);
    let longer = feed(&mut gcm, &mut [0]).and_then(|()| gcm.tag());
    if is_stock() || is_caam() {
        assert_eq!(refusal(longer), Fault::GcmTooLong);
    } else {
        assert_eq!(longer.unwrap(), tags[1]);
    }
}

#[test]
#[ignore = "for cargo xtask soak"]
fn data_of_512_mib_gets_the_right_tag_or_none() {
    check_edge(
        Gcm::update_in_place,
        [
            hex!("f3cd1caa07deffe58b856ddf1d971d49"),
            hex!("1511c3c5de4d7b54aa7793af48453b0c"),
        ],
    );
}

#[test]
#[ignore = "for cargo xtask soak"]
fn associated_data_of_512_mib_gets_the_right_tag_or_none() {
    check_edge(
        |gcm, aad| gcm.aad(aad),
        [
            hex!("566dfdd3999816610b5a54a361e085d8"),
            hex!("20bc9260cd414c5f616effda932eb608"),
        ],
    );
}
