//! X25519 and Ed25519 against OpenSSL.

use openssl::derive::Deriver;
use openssl::pkey::{Id, PKey};
use openssl::sign::Signer;
use teasel_accel::curve25519::{X25519_BASE, ed25519_public, ed25519_sign, x25519};

/// Repeated bytes, and random ones.
fn secrets() -> Vec<[u8; 32]> {
    let mut rng = fastrand::Rng::with_seed(1);
    let random = (0..100).map(|_| [(); 32].map(|()| rng.u8(..)));
    let repeated = [0, 1, 0x55, 0x80, 0xaa, 0xff].map(|byte| [byte; 32]);
    repeated.into_iter().chain(random).collect()
}

#[test]
fn x25519_is_openssls_on_the_curve_its_twist_and_unreduced_points() {
    let near = |low: u8, middle: u8, high: u8| {
        let mut point = [middle; 32];
        (point[0], point[31]) = (low, high);
        point
    };
    let mut points = secrets();
    for high in [0, 0x80] {
        points.extend((0..12).map(|low| near(low, 0, high)));
        points.extend((0xe8..=0xff).map(|low| near(low, 0xff, 0x7f | high)));
    }
    for (point, scalar) in points.iter().rev().zip(secrets().iter().cycle()) {
        let key = PKey::private_key_from_raw_bytes(scalar, Id::X25519).unwrap();
        assert_eq!(
            x25519(scalar, &X25519_BASE)[..],
            key.raw_public_key().unwrap()
        );
        let peer = PKey::public_key_from_raw_bytes(point, Id::X25519).unwrap();
        let mut deriver = Deriver::new(&key).unwrap();
        deriver.set_peer(&peer).unwrap();
        // OpenSSL refuses a secret of zero.
        let expected = deriver.derive_to_vec().unwrap_or(vec![0; 32]);
        assert_eq!(x25519(scalar, point)[..], expected, "{point:?}");
    }
}

#[test]
fn ed25519_is_openssls_for_messages_of_many_lengths() {
    for (index, seed) in secrets().iter().enumerate() {
        let key = PKey::private_key_from_raw_bytes(seed, Id::ED25519).unwrap();
        assert_eq!(ed25519_public(seed)[..], key.raw_public_key().unwrap());
        let message = vec![index as u8; 3 * index];
        let mut signer = Signer::new_without_digest(&key).unwrap();
        let expected = signer.sign_oneshot_to_vec(&message).unwrap();
        assert_eq!(ed25519_sign(seed, &message)[..], expected, "{seed:?}");
    }
}
