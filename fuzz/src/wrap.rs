use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::{DhP256HkdfSha256, MlKem768P256};
use hpke::{Deserializable, Kem, OpModeS, Serializable};
use teasel_descriptor::fleet::{Envelope, Header, WRAPPED_MAGIC, Wrapped, v1};
use teasel_requests::encoded;

/// How the bit string that holds an uncompressed P-256 point begins.
const BEFORE_POINT: [u8; 4] = [0x03, 0x42, 0x00, 0x04];
/// The same for the octet string that holds an ML-KEM-768 key.
const BEFORE_KEM_KEY: [u8; 4] = [0x04, 0x82, 0x04, 0xa0];

/// Encrypts what `forged` has in place of a ciphertext, however malformed, to the key in a
/// provisioning key's `statement`. The new file names no sender.
pub fn seal(statement: &[u8], forged: &[u8]) -> Vec<u8> {
    let after = |start: [u8; 4]| {
        let at = statement.windows(4).position(|bytes| bytes == start);
        &statement[at.expect("the statement holds both halves") + 4..]
    };
    let point = &[&[4], &after(BEFORE_POINT)[..64]].concat();
    let hybrid = &[&after(BEFORE_KEM_KEY)[..1184], point].concat();
    let sender = None;
    match Wrapped::parse(forged) {
        Ok(Wrapped::V1(envelope)) => {
            let (enc, ciphertext) =
                &seal_to::<DhP256HkdfSha256>(point, v1::MAGIC, envelope.ciphertext, &[]);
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
            let (enc, ciphertext) = &seal_to::<MlKem768P256>(
                hybrid,
                WRAPPED_MAGIC,
                signed.content.ciphertext,
                &encoded(&header),
            );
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

fn seal_to<K: Kem>(key: &[u8], info: &[u8], plaintext: &[u8], aad: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let (enc, ciphertext) = hpke::single_shot_seal::<AesGcm256, HkdfSha256, K>(
        &OpModeS::Base,
        &Deserializable::from_bytes(key).expect("the key is sound"),
        info,
        plaintext,
        aad,
    )
    .expect("anything can be wrapped");
    (enc.to_bytes().to_vec(), ciphertext)
}
