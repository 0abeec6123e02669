//! ML-KEM.

use libcrux_ml_kem::mlkem768::portable::{self as small, unpacked as small_unpacked};
use libcrux_ml_kem::mlkem1024::portable::{self as large, unpacked as large_unpacked};
use teasel_descriptor::{Fault, MlKem};
use zeroize::Zeroizing;

use crate::{Randomness, Result, apart, exactly, write};

/// The secret that both parties come to have.
pub type SharedSecret = Zeroizing<[u8; 32]>;

/// A private key with its matrix, which is half the work of using it. It is wiped when dropped.
pub struct DecapsulationKey(Unpacked);

#[expect(clippy::large_enum_variant, reason = "there may be no heap")]
enum Unpacked {
    Small(small_unpacked::MlKem768KeyPairUnpacked),
    Large(large_unpacked::MlKem1024KeyPairUnpacked),
}

/// Evaluates `$body` with `$pair` as what `$key` holds, and `$functions` as libcrux's module for it.
macro_rules! with_pair {
    ($key:expr, $pair:ident, $functions:ident => $body:expr) => {
        match $key {
            Unpacked::Small($pair) => {
                use small_unpacked as $functions;
                apart(|| $body)
            }
            Unpacked::Large($pair) => {
                use large_unpacked as $functions;
                apart(|| $body)
            }
        }
    };
}

impl DecapsulationKey {
    /// Expands `seed`, which is d and then z, and writes the public key.
    pub fn new(set: MlKem, seed: &[u8], public: &mut [u8]) -> Result<DecapsulationKey> {
        let mut key = DecapsulationKey(match set {
            MlKem::MlKem768 => Unpacked::Small(small_unpacked::init_key_pair()),
            MlKem::MlKem1024 => Unpacked::Large(large_unpacked::init_key_pair()),
        });
        with_pair!(&mut key.0, pair, functions => {
            functions::generate_key_pair_mut(exactly(seed)?, pair);
            write(functions::key_pair_serialized_public_key(pair).as_slice(), public)
        })?;
        Ok(key)
    }

    /// Hands `read` the expanded form of FIPS 203.
    pub fn with_expanded<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        with_pair!(&self.0, pair, functions => {
            let bytes = functions::key_pair_serialized_private_key(pair);
            read(&*Zeroizing::new(*bytes.as_slice()))
        })
    }

    /// The secret in `ciphertext`. One that was changed gives an unrelated secret, and no error.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret> {
        with_pair!(&self.0, pair, functions => {
            Ok(functions::decapsulate(pair, &exactly(ciphertext)?).into())
        })
    }
}

impl Drop for DecapsulationKey {
    fn drop(&mut self) {
        with_pair!(&mut self.0, pair, functions => {
            *pair = functions::init_key_pair();
            zeroize::optimization_barrier(pair);
        });
    }
}

/// The secret of a hybrid KEM: the SHA3-256 of ML-KEM's `secret` and the `rest` of its inputs.
pub fn combine(secret: &SharedSecret, rest: &[u8]) -> Result<SharedSecret> {
    let mut buffer = Zeroizing::new([0; 256]);
    let (first, second) = buffer.split_at_mut(secret.len());
    write(&**secret, first)?;
    write(rest, second.get_mut(..rest.len()).ok_or(Fault::TooLarge)?)?;
    let input = buffer.get(..secret.len() + rest.len());
    Ok(libcrux_sha3::sha256(input.ok_or(Fault::TooLarge)?).into())
}

/// Checks `public` as FIPS 203 requires, writes a ciphertext for it, and returns the secret in that.
pub fn encapsulate(
    set: MlKem,
    public: &[u8],
    randomness: &Randomness,
    ciphertext: &mut [u8],
) -> Result<SharedSecret> {
    macro_rules! with {
        ($functions:ident) => {
            apart(|| {
                let public = exactly(public)?;
                if !$functions::validate_public_key(&public) {
                    return Err(Fault::BadKey);
                }
                let (made, secret) = $functions::encapsulate(&public, *randomness);
                write(made.as_slice(), ciphertext).map(|()| secret.into())
            })
        };
    }
    match set {
        MlKem::MlKem768 => with!(small),
        MlKem::MlKem1024 => with!(large),
    }
}
