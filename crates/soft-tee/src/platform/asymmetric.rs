//! Loaded keys of every public-key algorithm.

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};
use teasel_descriptor::{KeyType, PrivateKey, PublicKey};
use teasel_ta_logic::platform::{AsymmetricOperation, Purpose};
use teasel_ta_logic::{Bytes, OwnedKey, Result};
use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};
use zeroize::Zeroizing;

use super::caam;
use super::ec::{self, Arithmetic};
use super::entropy::{Entropy, fill_random};
use super::rsa::{self, Rsa};

pub struct Asymmetric {
    key: Key,
    entropy: Entropy,
    leaks_zeroes: bool,
}

enum Key {
    Rsa(Rsa),
    EcSign(&'static dyn Arithmetic, Bytes),
    EcVerify(&'static dyn Arithmetic, Vec<u8>),
    EcDerive(&'static dyn Arithmetic, Bytes),
    Ed25519Sign(Box<SigningKey>),
    Ed25519Verify([u8; 32]),
    X25519(Zeroizing<[u8; 32]>),
}

impl Asymmetric {
    pub(super) fn private(key: &PrivateKey, purpose: Purpose, entropy: Entropy) -> Result<Self> {
        let require = |wanted| assert_eq!(purpose, wanted, "the key does not fit its purpose");
        let key = match *key {
            PrivateKey::Rsa { n, e, d, crt } => {
                require(Purpose::Rsa);
                Key::Rsa(Rsa::private(n, e, d, crt)?)
            }
            PrivateKey::Ec {
                curve,
                scalar,
                point,
            } => {
                let arithmetic = ec::arithmetic(curve);
                arithmetic.check(Some(scalar), point);
                let scalar = Bytes::new(scalar.to_vec());
                match purpose {
                    Purpose::Sign => Key::EcSign(arithmetic, scalar),
                    Purpose::Derive => Key::EcDerive(arithmetic, scalar),
                    Purpose::Rsa => panic!("the key does not fit its purpose"),
                }
            }
            PrivateKey::Ed25519 { seed, public } => {
                require(Purpose::Sign);
                assert_eq!(public.len(), 32);
                Key::Ed25519Sign(SigningKey::from_bytes(exactly(seed)).into())
            }
            PrivateKey::X25519 { scalar, public } => {
                require(Purpose::Derive);
                assert_eq!(public.len(), 32);
                Key::X25519(Zeroizing::new(*exactly(scalar)))
            }
            PrivateKey::Aes(_)
            | PrivateKey::Hmac(_)
            | PrivateKey::MlDsa { .. }
            | PrivateKey::MlKem { .. } => panic!("the core has no such private key"),
        };
        Ok(Asymmetric::new(key, entropy))
    }

    pub(super) fn public(key: &PublicKey, entropy: Entropy) -> Result<Self> {
        let key = match *key {
            PublicKey::Rsa { n, e } => Key::Rsa(Rsa::public(n, e)),
            PublicKey::Ec { curve, point } => {
                let arithmetic = ec::arithmetic(curve);
                arithmetic.check(None, point);
                Key::EcVerify(arithmetic, point.to_vec())
            }
            PublicKey::Ed25519(public) => Key::Ed25519Verify(*exactly(public)),
            PublicKey::X25519(_) | PublicKey::MlDsa { .. } | PublicKey::MlKem { .. } => {
                panic!("the core has no operation for the key")
            }
        };
        Ok(Asymmetric::new(key, entropy))
    }

    /// The same key, on a core whose time shows the leading zeroes of an RSA result.
    pub(super) fn leaking_zeroes(self) -> Self {
        Asymmetric {
            leaks_zeroes: true,
            ..self
        }
    }

    fn new(key: Key, entropy: Entropy) -> Self {
        Asymmetric {
            key,
            entropy,
            leaks_zeroes: false,
        }
    }
}

#[expect(
    clippy::wildcard_enum_match_arm,
    reason = "each panics unless the key was loaded for it"
)]
impl AsymmetricOperation for Asymmetric {
    fn rsa(&mut self, block: &mut [u8]) -> Result<()> {
        let Key::Rsa(key) = &self.key else {
            panic!("the key was not loaded for RSA");
        };
        if key.is_private() {
            self.entropy.require();
        }
        key.apply(block)?;
        if self.leaks_zeroes {
            caam::check_blinded(block);
        }
        Ok(())
    }

    fn sign(&mut self, message: &[u8], signature: &mut [u8]) -> Result<()> {
        self.entropy.require();
        match &self.key {
            Key::EcSign(arithmetic, scalar) => arithmetic.sign(scalar, message, signature)?,
            Key::Ed25519Sign(key) => signature.copy_from_slice(&key.sign(message).to_bytes()),
            _ => panic!("the key was not loaded for signing"),
        }
        Ok(())
    }

    fn verify(&mut self, message: &[u8], signature: &[u8]) -> Result<bool> {
        Ok(match &self.key {
            Key::EcVerify(arithmetic, point) => arithmetic.verify(point, message, signature),
            Key::Ed25519Verify(public) => {
                let signature = Signature::from_bytes(exactly(signature));
                VerifyingKey::from_bytes(public)
                    .and_then(|key| key.verify(message, &signature))
                    .is_ok()
            }
            _ => panic!("the key was not loaded for verifying"),
        })
    }

    fn derive(&mut self, peer: &[u8], secret: &mut [u8]) -> Result<()> {
        self.entropy.require();
        match &self.key {
            Key::EcDerive(arithmetic, scalar) => arithmetic.derive(scalar, peer, secret),
            Key::X25519(scalar) => {
                secret.copy_from_slice(&x25519(**scalar, *exactly(peer)));
                assert!(secret != [0; 32], "the peer is of low order");
            }
            _ => panic!("the key was not loaded for deriving"),
        }
        Ok(())
    }
}

pub fn generate(key_type: KeyType) -> Result<OwnedKey> {
    let mut secret = Zeroizing::new([0; 32]);
    fill_random(secret.as_mut());
    match key_type {
        KeyType::Rsa(bits) => rsa::generate(bits.into()),
        KeyType::Ec(curve) => ec::arithmetic(curve).generate(curve),
        KeyType::Ed25519 => OwnedKey::new(&PrivateKey::Ed25519 {
            seed: secret.as_ref(),
            public: SigningKey::from_bytes(&secret).verifying_key().as_bytes(),
        }),
        KeyType::X25519 => OwnedKey::new(&PrivateKey::X25519 {
            scalar: secret.as_ref(),
            public: &x25519(*secret, X25519_BASEPOINT_BYTES),
        }),
        KeyType::Aes(_) | KeyType::Hmac | KeyType::MlDsa(_) | KeyType::MlKem(_) => {
            panic!("the core generates no pairs of {key_type}")
        }
    }
}

fn exactly<const N: usize>(bytes: &[u8]) -> &[u8; N] {
    bytes.try_into().expect("wrong length")
}
