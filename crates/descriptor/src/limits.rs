//! Sizes and counts past which a request is refused.

use crate::KeyType;

/// Longest encoded request or reply.
pub const MESSAGE_LEN: usize = 8 * 1024;
/// Most bulk data in one call. OP-TEE has few page tables for all TAs together.
pub const CHUNK_LEN: usize = 128 * 1024;
/// Longest name of a key or secret.
pub const NAME_LEN: usize = 64;
/// Smallest RSA modulus, in bits.
pub const RSA_MIN_BITS: usize = 1024;
/// Largest RSA modulus, in bits.
pub const RSA_MAX_BITS: usize = 4096;
/// Smallest modulus of a key that may sign and lacks `decrypt-pkcs1`. A caller chooses up to 512
/// bits of a signed block, and from a third of the modulus on can combine signatures into a
/// decryption.
pub const RSA_SIGN_ONLY_MIN_BITS: usize = 2048;
/// OP-TEE generates only RSA sizes that are multiples of this.
pub const RSA_BITS_STEP: usize = 128;
/// Longest public key of any type.
pub const PUBLIC_KEY_LEN: usize = LONGEST.public_key;
/// Longest signature of any type of key.
pub const SIGNATURE_LEN: usize = LONGEST.signature;
/// Longest secret that two parties agree on.
pub const SHARED_SECRET_LEN: usize = LONGEST.shared_secret;
/// Longest ciphertext that carries such a secret.
pub const CIPHERTEXT_LEN: usize = LONGEST.ciphertext;
/// Longest input of ECDSA.
pub const ECDSA_DIGEST_LEN: usize = 128;
/// Longest OAEP label.
pub const LABEL_LEN: usize = 1024;
/// Longest message for Ed25519, which OP-TEE copies whole into its own small heap.
pub const ED25519_MESSAGE_LEN: usize = 32 * 1024;
/// Longest ML-DSA message that goes to the TEE whole. Of a longer one, its representative goes.
pub const ML_DSA_WHOLE_LEN: usize = 32 * 1024;
/// Bytes in that representative.
pub const ML_DSA_MU_LEN: usize = 64;
/// Longest ML-DSA context.
pub const ML_DSA_CONTEXT_LEN: usize = 255;
/// Longest stored HMAC key, and longest raw one in a request; clients hash longer ones first.
pub const HMAC_KEY_LEN: usize = 1024;
/// Shortest HMAC key that the TEE generates.
pub const HMAC_KEY_MIN_LEN: usize = 16;
/// Longest GCM nonce.
pub const GCM_NONCE_LEN: usize = 1024;
/// Most data in a GCM message on tuned firmware, as in the standard, and most associated data.
pub const GCM_LEN: u64 = (1 << 36) - 32;
/// The same on any other firmware, which may count the bits of each in 32 bits.
pub const STOCK_GCM_LEN: u64 = (1 << 29) - 1;
/// Most associated data in a GCM message where the CAAM's driver does the work.
pub const CAAM_AAD_LEN: usize = 0xfeff;
/// Most associated data in one request; more goes in further steps of a stream.
pub const AAD_LEN: usize = 4096;
/// Most random bytes in one reply.
pub const RANDOM_LEN: usize = 4096;
/// Most open streams in one session, and in the keys TA for one owner or one group.
pub const STREAMS: usize = 64;
/// Most instances of the digest and cipher TAs on a device. Further clients share the keys TA.
pub const INSTANCES: usize = 16;
/// Most instances of the worker TA that clients keep on a device. Further clients share the keys TA.
pub const WORKERS: usize = 24;
/// Most RSA keys that workers generate at once. Further clients wait their turn.
pub const GENERATIONS: usize = 2;
/// Most stored keys on a device.
pub const KEYS: usize = 4096;
/// Most stored keys of one owner other than root.
pub const KEYS_PER_OWNER: usize = 1024;
/// Most certificates that are stored with one key.
pub const CERTIFICATES: usize = 8;
/// Most bytes in all of them.
pub const CERTIFICATES_LEN: usize = 32 * 1024;
/// Most bytes of certificates on a device.
pub const CERTIFICATE_BYTES: usize = 8 * 1024 * 1024;
/// Most bytes of certificates of one owner other than root.
pub const CERTIFICATE_BYTES_PER_OWNER: usize = 4 * 1024 * 1024;
/// Longest label of a PKCS#11 object, in bytes.
pub const OBJECT_LABEL_LEN: usize = 128;
/// Longest identifier of a PKCS#11 object.
pub const OBJECT_ID_LEN: usize = 64;
/// Room for a tag of every kind.
pub const TAGS_LEN: usize = 3 * (OBJECT_LABEL_LEN + OBJECT_ID_LEN + 8) + 64;
/// Most bytes of keys' tags on a device. The keys TA keeps them all in memory.
pub const TAG_BYTES: usize = 256 * 1024;
/// Most bytes of keys' tags of one owner other than root.
pub const TAG_BYTES_PER_OWNER: usize = 128 * 1024;
/// Most secrets on a device.
pub const SECRETS: usize = 8192;
/// Most secrets of one owner other than root.
pub const SECRETS_PER_OWNER: usize = 2048;
/// Most secrets on a device that belong to other TAs. The vault keeps their tags in memory.
pub const TA_SECRETS: usize = 256;
/// Longest secret value.
pub const SECRET_LEN: usize = 64 * 1024;
/// Most bytes of secret values on a device.
pub const SECRET_BYTES: usize = 16 * 1024 * 1024;
/// Most bytes of secret values of one owner other than root.
pub const SECRET_BYTES_PER_OWNER: usize = 8 * 1024 * 1024;
/// Longest plaintext of a message that is encrypted, decrypted or re-encrypted whole.
pub const WHOLE_MESSAGE_LEN: usize = 64 * 1024;
/// Most destinations that a key may name for re-encryption.
pub const DESTINATIONS: usize = 16;
/// Shortest attestation nonce.
pub const NONCE_MIN_LEN: usize = 8;
/// Longest attestation nonce.
pub const NONCE_MAX_LEN: usize = 64;
/// Longest name of a device in its certificate request, as DER.
pub const SUBJECT_LEN: usize = 512;
/// Longest wrapped file.
pub const WRAPPED_LEN: usize = CHUNK_LEN;
/// Most keys, secrets and chains of certificates in one wrapped file.
pub const DELIVERY_ITEMS: usize = 32;
/// Most bytes of tags that a wrapped key comes with.
pub const DELIVERED_TAGS_LEN: usize = 64;
/// Most receipts that a device keeps in its life, to refuse replays. Each wrapped key takes one, and
/// so does a file that has certificates or has no key.
pub const DELIVERIES: usize = 4096;
/// Most receipts of one user other than root.
pub const DELIVERIES_PER_USER: usize = 256;

struct Longest {
    public_key: usize,
    signature: usize,
    shared_secret: usize,
    ciphertext: usize,
}

const LONGEST: Longest = {
    const fn raise(longest: &mut usize, len: usize) {
        if len > *longest {
            *longest = len;
        }
    }
    let mut longest = Longest {
        public_key: 0,
        signature: 0,
        shared_secret: 0,
        ciphertext: 0,
    };
    let mut types = KeyType::ALL;
    while let [key_type, rest @ ..] = types {
        let spec = key_type.spec();
        if let Some(public) = spec.public {
            raise(&mut longest.public_key, public.len);
        }
        if let Some(signature) = spec.signature {
            raise(&mut longest.signature, signature.len);
        }
        if let Some(len) = spec.shared_secret_len {
            raise(&mut longest.shared_secret, len);
        }
        if let Some(len) = spec.ciphertext_len {
            raise(&mut longest.ciphertext, len);
        }
        types = rest;
    }
    longest
};
/// Fewest bytes in a secret that is generated for another TA, which trusts root not to guess it.
pub const TA_SECRET_MIN_LEN: usize = 16;
/// Fewest bits in an RSA key that is generated for another TA, likewise.
pub const TA_RSA_MIN_BITS: u16 = 2048;
