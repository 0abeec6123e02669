//! The independent implementation: OpenSSL, with no engine or provider of ours.

use gp_transport::{Curve, Direction, Hash, Mode, Padding, PublicKey, Scheme};
use openssl::bn::{BigNum, BigNumContext};
use openssl::cipher::Cipher;
use openssl::cipher_ctx::CipherCtx;
use openssl::ecdsa::EcdsaSig;
use openssl::md::{Md, MdRef};
use openssl::md_ctx::MdCtx;
use openssl::pkey::{PKey, Private, Public};
use openssl::pkey_ctx::PkeyCtx;
use openssl::rsa;
use openssl::sign::{RsaPssSaltlen, Signer, Verifier};

use crate::{Pair, pair};

pub fn digest(hash: Hash, message: &[u8]) -> Vec<u8> {
    let mut context = MdCtx::new().unwrap();
    context.digest_init(md(hash)).unwrap();
    context.digest_update(message).unwrap();
    let mut digest = vec![0; md(hash).size()];
    context.digest_final(&mut digest).unwrap();
    digest
}

pub fn hmac(hash: Hash, key: &[u8], message: &[u8]) -> Vec<u8> {
    // OpenSSL takes no empty key, and HMAC pads with zeroes.
    let key = PKey::hmac(if key.is_empty() { &[0] } else { key }).unwrap();
    let mut context = MdCtx::new().unwrap();
    context.digest_sign_init(Some(md(hash)), &key).unwrap();
    let mut mac = Vec::new();
    context.digest_sign_to_vec(message, &mut mac).unwrap();
    mac
}

pub fn aes(key: &[u8], mode: Mode, direction: Direction, iv: &[u8; 16], input: &[u8]) -> Vec<u8> {
    let cipher = aes_in(&format!("{mode:?}"), key);
    let mut context = CipherCtx::new().unwrap();
    match direction {
        Direction::Encrypt => context.encrypt_init(Some(&cipher), Some(key), Some(iv)),
        Direction::Decrypt => context.decrypt_init(Some(&cipher), Some(key), Some(iv)),
    }
    .unwrap();
    context.set_padding(false);
    run(&mut context, input)
}

/// The ciphertext and the tag. OpenSSL takes nonces of up to 128 bytes.
pub fn gcm(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> (Vec<u8>, [u8; 16]) {
    let mut context = CipherCtx::new().unwrap();
    context
        .encrypt_init(Some(&aes_in("GCM", key)), None, None)
        .unwrap();
    context.set_iv_length(nonce.len()).unwrap();
    context.encrypt_init(None, Some(key), Some(nonce)).unwrap();
    context.cipher_update(aad, None).unwrap();
    let ciphertext = run(&mut context, plaintext);
    let mut tag = [0; 16];
    context.tag(&mut tag).unwrap();
    (ciphertext, tag)
}

/// A whole message: the nonce, the ciphertext and the tag.
pub fn gcm_message(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
    let (ciphertext, tag) = gcm(key, nonce, aad, plaintext);
    [nonce, &ciphertext, &tag].concat()
}

pub fn sign(pair: &Pair, scheme: Scheme, input: &[u8]) -> Vec<u8> {
    let key = &pair.openssl;
    match scheme {
        Scheme::Ed25519 => Signer::new_without_digest(key)
            .unwrap()
            .sign_oneshot_to_vec(input)
            .unwrap(),
        Scheme::Ecdsa => {
            let signature = EcdsaSig::sign(input, &key.ec_key().unwrap()).unwrap();
            let width = key.bits().div_ceil(8) as i32;
            [signature.r(), signature.s()]
                .map(|half| half.to_vec_padded(width).unwrap())
                .concat()
        }
        _ => {
            let mut context = PkeyCtx::new(key).unwrap();
            context.sign_init().unwrap();
            set_scheme(&mut context, scheme);
            let mut signature = Vec::new();
            context.sign_to_vec(input, &mut signature).unwrap();
            signature
        }
    }
}

pub fn verify(key: &PublicKey, scheme: Scheme, input: &[u8], signature: &[u8]) -> bool {
    let key = public(key);
    match scheme {
        Scheme::Ed25519 => Verifier::new_without_digest(&key)
            .unwrap()
            .verify_oneshot(signature, input),
        Scheme::Ecdsa => {
            assert_eq!(signature.len(), 2 * key.bits().div_ceil(8) as usize);
            let (r, s) = signature.split_at(signature.len() / 2);
            let [r, s] = [r, s].map(|half| BigNum::from_slice(half).unwrap());
            EcdsaSig::from_private_components(r, s)
                .unwrap()
                .verify(input, &key.ec_key().unwrap())
        }
        _ => {
            let mut context = PkeyCtx::new(&key).unwrap();
            context.verify_init().unwrap();
            set_scheme(&mut context, scheme);
            context.verify(input, signature)
        }
    }
    .unwrap_or(false)
}

pub fn encrypt(key: &PublicKey, padding: Padding<'_>, plaintext: &[u8]) -> Vec<u8> {
    let mut context = PkeyCtx::new(&public(key)).unwrap();
    context.encrypt_init().unwrap();
    set_padding(&mut context, padding);
    let mut ciphertext = Vec::new();
    context.encrypt_to_vec(plaintext, &mut ciphertext).unwrap();
    ciphertext
}

pub fn decrypt(pair: &Pair, padding: Padding<'_>, ciphertext: &[u8]) -> Vec<u8> {
    let mut context = PkeyCtx::<Private>::new(&pair.openssl).unwrap();
    context.decrypt_init().unwrap();
    set_padding(&mut context, padding);
    let mut plaintext = Vec::new();
    context.decrypt_to_vec(ciphertext, &mut plaintext).unwrap();
    plaintext
}

pub fn derive(pair: &Pair, peer: &PublicKey) -> Vec<u8> {
    let mut context = PkeyCtx::new(&pair.openssl).unwrap();
    context.derive_init().unwrap();
    context.derive_set_peer(&public(peer)).unwrap();
    let mut secret = Vec::new();
    context.derive_to_vec(&mut secret).unwrap();
    secret
}

/// The curve's prime and its order.
pub fn prime_and_order(curve: Curve) -> (BigNum, BigNum) {
    let [mut p, mut a, mut b, mut order] = [(); 4].map(|()| BigNum::new().unwrap());
    let (group, mut context) = (pair::group(curve), BigNumContext::new().unwrap());
    group
        .components_gfp(&mut p, &mut a, &mut b, &mut context)
        .unwrap();
    group.order(&mut order, &mut context).unwrap();
    (p, order)
}

fn public(key: &PublicKey) -> PKey<Public> {
    PKey::public_key_from_der(&key.to_der()).unwrap()
}

fn md(hash: Hash) -> &'static MdRef {
    match hash {
        Hash::Sha1 => Md::sha1(),
        Hash::Sha224 => Md::sha224(),
        Hash::Sha256 => Md::sha256(),
        Hash::Sha384 => Md::sha384(),
        Hash::Sha512 => Md::sha512(),
        _ => panic!("{hash:?} has no reference"),
    }
}

fn aes_in(mode: &str, key: &[u8]) -> Cipher {
    Cipher::fetch(None, &format!("AES-{}-{mode}", key.len() * 8), None).unwrap()
}

fn run(context: &mut CipherCtx, input: &[u8]) -> Vec<u8> {
    let mut output = Vec::new();
    context.cipher_update_vec(input, &mut output).unwrap();
    context.cipher_final_vec(&mut output).unwrap();
    output
}

fn set_scheme<T>(context: &mut PkeyCtx<T>, scheme: Scheme) {
    match scheme {
        Scheme::RsaPkcs1(hash) => context.set_signature_md(md(hash)).unwrap(),
        Scheme::RsaPkcs1Bare => {}
        Scheme::RsaPss {
            hash,
            mgf,
            salt_len,
        } => {
            context.set_rsa_padding(rsa::Padding::PKCS1_PSS).unwrap();
            context.set_signature_md(md(hash)).unwrap();
            context.set_rsa_mgf1_md(md(mgf)).unwrap();
            let salt_len = salt_len.map_or(RsaPssSaltlen::MAXIMUM_LENGTH, |len| {
                RsaPssSaltlen::custom(len.into())
            });
            context.set_rsa_pss_saltlen(salt_len).unwrap();
        }
        _ => panic!("{scheme:?} has no reference"),
    }
}

fn set_padding<T>(context: &mut PkeyCtx<T>, padding: Padding<'_>) {
    match padding {
        Padding::Pkcs1 => {}
        Padding::Raw => context.set_rsa_padding(rsa::Padding::NONE).unwrap(),
        Padding::Oaep { hash, mgf, label } => {
            context.set_rsa_padding(rsa::Padding::PKCS1_OAEP).unwrap();
            context.set_rsa_oaep_md(md(hash)).unwrap();
            context.set_rsa_mgf1_md(md(mgf)).unwrap();
            if !label.is_empty() {
                context.set_rsa_oaep_label(label).unwrap();
            }
        }
        _ => panic!("{padding:?} has no reference"),
    }
}
