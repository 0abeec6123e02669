//! RSA encryption and decryption.

use gp_transport::{KeyType, Padding, PublicKey, limits};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use super::key::{Key, Route, widened};
use super::kind::Kind;
use super::scheme::digest_type;
use crate::ffi::builtin::{Builtin, Object};
use crate::ffi::evp::{local_random, unpad_pkcs1};
use crate::ffi::{Ask, Offers, Output, Params, Query, Result, dispatch, invalid, names, slot, sys};

struct RsaCipher {
    builtin: Object,
    route: Route,
}

const PREMASTER_LEN: usize = 48;

pub fn offer(offers: &mut Offers) -> Result<()> {
    let table = dispatch::AsymmetricCipher::<RsaCipher, Key>::new()
        .asym_cipher_newctx(|| {
            let (builtin, route) = (builtin()?.create()?, Route::Local);
            Ok(RsaCipher { builtin, route })
        })
        .asym_cipher_dupctx(|own| {
            let (builtin, route) = (own.builtin.duplicate()?, own.route.clone());
            Ok(RsaCipher { builtin, route })
        })
        .asym_cipher_encrypt_init(|own, key, params| {
            own.route = key.public_route()?;
            own.builtin
                .start::<slot::asym_cipher_encrypt_init>(Some(&key.builtin))?;
            own.set_params(params)
        })
        .asym_cipher_decrypt_init(|own, key, params| {
            own.route = key.private_route()?;
            own.builtin
                .start::<slot::asym_cipher_decrypt_init>(Some(&key.builtin))?;
            own.set_params(params)
        })
        .asym_cipher_encrypt(RsaCipher::encrypt)
        .asym_cipher_decrypt(RsaCipher::decrypt)
        .asym_cipher_get_ctx_params(RsaCipher::get_params)
        .asym_cipher_set_ctx_params(RsaCipher::set_params)
        .asym_cipher_gettable_ctx_params(|| {
            builtin()?.describe_context::<slot::asym_cipher_gettable_ctx_params>()
        })
        .asym_cipher_settable_ctx_params(|| {
            builtin()?.describe_context::<slot::asym_cipher_settable_ctx_params>()
        });
    Kind::Rsa.offer(sys::OSSL_OP_ASYM_CIPHER, table, offers)
}

fn builtin() -> Result<Builtin> {
    Kind::Rsa.builtin(sys::OSSL_OP_ASYM_CIPHER)
}

impl RsaCipher {
    fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        self.builtin.set::<slot::asym_cipher_set_ctx_params>(params)
    }

    fn encrypt(&mut self, mut output: Output<'_>, plaintext: &[u8]) -> Result<()> {
        if let Route::Public(key) = &self.route
            && !output.is_absent()
            && let Some(padding) = self.padding(&self.ask_bytes(names::OAEP_LABEL)?)?
        {
            return output.write(&teasel_frontend::encrypt(key, padding, plaintext)?);
        }
        self.builtin
            .transform::<slot::asym_cipher_encrypt>(output, plaintext)
    }

    fn decrypt(&mut self, mut output: Output<'_>, ciphertext: &[u8]) -> Result<()> {
        if let Route::Private(key) = &self.route
            && let Some(KeyType::Rsa(bits)) = key.public_key().map(PublicKey::key_type)
            && !output.is_absent()
        {
            // OpenSSL takes a ciphertext that has lost its leading zeroes.
            let ciphertext = widened(ciphertext, usize::from(bits).div_ceil(8));
            let ciphertext =
                ciphertext.ok_or_else(|| invalid("the ciphertext is longer than the key"))?;
            if self.ask_integer(names::PAD_MODE)? == Some(sys::RSA_PKCS1_WITH_TLS_PADDING) {
                return output.write(&*self.premaster(&key.decrypt(Padding::Pkcs1, &ciphertext)?)?);
            }
            match self.padding(&self.ask_bytes(names::OAEP_LABEL)?)? {
                Some(Padding::Pkcs1) if !self.rejects_implicitly()? => {
                    let block = key.decrypt(Padding::Pkcs1Block, &ciphertext)?;
                    return unpad_pkcs1(&block, &mut output);
                }
                Some(padding) => return output.write(&key.decrypt(padding, &ciphertext)?),
                None => self.route.check_local()?,
            }
        }
        self.builtin
            .transform::<slot::asym_cipher_decrypt>(output, ciphertext)
    }

    /// The padding that the parameters ask for, unless the TEE does not offer it.
    fn padding<'a>(&self, label: &'a [u8]) -> Result<Option<Padding<'a>>> {
        let hash = |name| digest_type(self, name).map(|given| given.map(|digest| digest.hash()));
        Ok(match self.ask_integer(names::PAD_MODE)? {
            Some(sys::RSA_PKCS1_PADDING) => Some(Padding::Pkcs1),
            Some(sys::RSA_NO_PADDING) => Some(Padding::Raw),
            Some(sys::RSA_PKCS1_OAEP_PADDING) if label.len() <= limits::LABEL_LEN => {
                let main = hash(names::DIGEST)?.unwrap_or(Some(gp_transport::Hash::Sha1));
                let both = main.zip(hash(names::MGF1_DIGEST)?.unwrap_or(main));
                both.map(|(hash, mgf)| Padding::Oaep { hash, mgf, label })
            }
            _ => None,
        })
    }

    /// An OpenSSL that does not know the parameter reports bad PKCS#1 v1.5 padding.
    fn rejects_implicitly(&self) -> Result<bool> {
        Ok(self.ask_integer(names::IMPLICIT_REJECTION)?.unwrap_or(0) != 0)
    }

    /// RFC 5246, 7.4.7.1: a message that is no premaster secret is replaced without a sign.
    ///
    /// The TEE has already hidden bad padding behind a message of unpredictable length.
    fn premaster(&self, message: &[u8]) -> Result<Zeroizing<[u8; PREMASTER_LEN]>> {
        let mut secret = Zeroizing::new([0; PREMASTER_LEN]);
        local_random(&mut *secret)?;
        let mut candidate = Zeroizing::new([0; PREMASTER_LEN]);
        candidate
            .iter_mut()
            .zip(message)
            .for_each(|(to, from)| *to = *from);
        let version = i32::from(u16::from_be_bytes([candidate[0], candidate[1]]));
        let mut expected = Choice::from(0);
        for name in [names::TLS_CLIENT_VERSION, names::TLS_OTHER_VERSION] {
            if let Some(allowed @ 1..) = self.ask_integer(name)? {
                expected |= version.ct_eq(&allowed);
            }
        }
        let good = expected & message.len().ct_eq(&PREMASTER_LEN);
        for (to, from) in secret.iter_mut().zip(candidate.iter()) {
            to.conditional_assign(from, good);
        }
        Ok(secret)
    }
}

impl Ask for RsaCipher {
    fn get_params(&self, query: Query<'_>) -> Result<()> {
        self.builtin.get::<slot::asym_cipher_get_ctx_params>(query)
    }
}
