use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::DhP256HkdfSha256;
use hpke::{Deserializable, OpModeS, Serializable};
use teasel_descriptor::fleet::{Envelope, WRAPPED_MAGIC};

/// How the bit string that holds an uncompressed P-256 point begins.
const BEFORE_POINT: [u8; 4] = [0x03, 0x42, 0x00, 0x04];

/// Encrypts `delivery`, however malformed, to the key in a provisioning key's `statement`.
pub fn wrap(statement: &[u8], delivery: &[u8]) -> Vec<u8> {
    let at = statement.windows(4).position(|bytes| bytes == BEFORE_POINT);
    let point = &statement[at.expect("the statement holds a key") + 3..][..65];
    let (enc, ciphertext) = hpke::single_shot_seal::<AesGcm256, HkdfSha256, DhP256HkdfSha256>(
        &OpModeS::Base,
        &Deserializable::from_bytes(point).expect("the point is on the curve"),
        WRAPPED_MAGIC,
        delivery,
        &[],
    )
    .expect("anything can be wrapped");
    teasel_requests::wrapped_key(&Envelope {
        sender: None,
        enc: &enc.to_bytes(),
        ciphertext: &ciphertext,
    })
}
