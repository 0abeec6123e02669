use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::DhP256HkdfSha256;
use hpke::{Deserializable, OpModeS, Serializable};
use teasel_descriptor::fleet::{Envelope, Header, WRAPPED_MAGIC, Wrapped, v1};
use teasel_requests::encoded;

/// How the bit string that holds an uncompressed P-256 point begins.
const BEFORE_POINT: [u8; 4] = [0x03, 0x42, 0x00, 0x04];

/// Encrypts what `forged` has in place of a ciphertext, however malformed, to the key in a
/// provisioning key's `statement`. The new file names no sender.
pub fn seal(statement: &[u8], forged: &[u8]) -> Vec<u8> {
    let at = statement.windows(4).position(|bytes| bytes == BEFORE_POINT);
    let point = &statement[at.expect("the statement holds a key") + 3..][..65];
    let seal = |info: &[u8], plaintext: &[u8], aad: &[u8]| {
        let (enc, ciphertext) = hpke::single_shot_seal::<AesGcm256, HkdfSha256, DhP256HkdfSha256>(
            &OpModeS::Base,
            &Deserializable::from_bytes(point).expect("the point is on the curve"),
            info,
            plaintext,
            aad,
        )
        .expect("anything can be wrapped");
        (enc.to_bytes(), ciphertext)
    };
    let sender = None;
    match Wrapped::parse(forged) {
        Ok(Wrapped::V1(envelope)) => {
            let (enc, ciphertext) = &seal(v1::MAGIC, envelope.ciphertext, &[]);
            let envelope = v1::Envelope {
                sender,
                enc,
                ciphertext,
            };
            [&v1::MAGIC[..], &encoded(&envelope)].concat()
        }
        Ok(Wrapped::V2(signed)) => {
            let header = Header {
                sender,
                ..signed.content.header
            };
            let (enc, ciphertext) =
                &seal(WRAPPED_MAGIC, signed.content.ciphertext, &encoded(&header));
            let envelope = Envelope {
                header,
                enc,
                ciphertext,
            };
            [&WRAPPED_MAGIC[..], &encoded(&envelope)].concat()
        }
        Err(_) => forged.to_vec(),
    }
}
