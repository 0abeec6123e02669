//! Key generation. With a name it makes a stored key, and without one never does.

use std::ffi::{CStr, c_int};

use gp_transport::{KeyType, Rules, key_name, limits};
use teasel_frontend::{Class, generate_rsa, offloads, tee};

use super::key::Key;
use super::kind::{Kind, rsa_params};
use super::stored::Stored;
use crate::ffi::builtin::Object;
use crate::ffi::sys::{self, OSSL_OP_KEYMGMT};
use crate::ffi::{Callback, Descriptions, Params, Result, invalid, names, slot};

/// The parameter that names the key to store.
const NAME: &CStr = c"name";

pub struct Generator {
    kind: Kind,
    builtin: Object,
    wants_key: bool,
    by_query: bool,
    name: Option<String>,
    is_seeded: bool,
    rsa: RsaShape,
}

struct RsaShape {
    bits: usize,
    primes: usize,
    usual_exponent: bool,
}

/// The default provider's parameters, and ours.
pub fn settable(kind: Kind) -> Result<Descriptions> {
    let management = kind.builtin(OSSL_OP_KEYMGMT)?;
    let usual = management.describe_context::<slot::keymgmt_gen_settable_params>()?;
    Ok(Descriptions::new(
        usual,
        &[(NAME, sys::OSSL_PARAM_UTF8_STRING)],
    ))
}

impl Generator {
    pub fn new(kind: Kind, selection: c_int, params: Params<'_>) -> Result<Generator> {
        let mut generator = Generator {
            kind,
            builtin: kind.builtin(OSSL_OP_KEYMGMT)?.create_generator(selection)?,
            wants_key: selection & sys::OSSL_KEYMGMT_SELECT_KEYPAIR != 0,
            by_query: true,
            name: None,
            is_seeded: false,
            rsa: RsaShape {
                bits: 2048,
                primes: 2,
                usual_exponent: true,
            },
        };
        generator.set_params(params)?;
        Ok(generator)
    }

    /// Takes the curve of `key`. The other kinds have nothing to inherit.
    pub fn set_template(&mut self, key: &Key) -> Result<()> {
        self.by_query = key.by_query;
        match self.kind {
            Kind::Ec => self
                .builtin
                .link::<slot::keymgmt_gen_set_template>(&key.builtin),
            Kind::Rsa
            | Kind::RsaPss
            | Kind::Ed25519
            | Kind::X25519
            | Kind::MlDsa(_)
            | Kind::MlKem(_) => Ok(()),
        }
    }

    pub fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        self.builtin.set::<slot::keymgmt_gen_set_params>(params)?;
        if let Some(name) = params.text(NAME)? {
            self.name = Some(key_name(name).unwrap_or(name).to_owned());
        }
        self.is_seeded |= params.has(names::SEED);
        if self.kind == Kind::Rsa {
            let rsa = &mut self.rsa;
            rsa.bits = params.integer(names::BITS)?.unwrap_or(rsa.bits);
            rsa.primes = params.integer(names::RSA_PRIMES)?.unwrap_or(rsa.primes);
            if let Some(exponent) = params.number(names::RSA_E)? {
                rsa.usual_exponent = exponent
                    .iter()
                    .skip_while(|&&byte| byte == 0)
                    .eq(&[1, 0, 1]);
            }
        }
        Ok(())
    }

    pub fn generate(&mut self, progress: Callback<'_>) -> Result<Key> {
        if let Some(name) = self.name.clone().filter(|_| self.wants_key) {
            let key = tee()?.create_key(&name, self.stored_type(progress)?, &Rules::default())?;
            let public = key.public_key().cloned();
            let public = public.ok_or_else(|| invalid("the new key has no public half"))?;
            return Key::new(&public, Some(Stored::generated(key)));
        }
        match self.rsa.bits_for_tee() {
            Some(bits) if self.kind == Kind::Rsa && self.by_query && offloads(Class::Rsa) => {
                ordinary_rsa(bits)
            }
            _ => self.generate_locally(progress),
        }
    }

    fn generate_locally(&mut self, progress: Callback<'_>) -> Result<Key> {
        Ok(Key {
            kind: self.kind,
            builtin: self.builtin.generate(progress)?,
            stored: None,
            by_query: self.by_query,
        })
    }

    fn stored_type(&mut self, progress: Callback<'_>) -> Result<KeyType> {
        let key_type = match self.kind {
            Kind::Rsa => self.rsa.bits_for_tee().map(KeyType::Rsa),
            Kind::RsaPss => {
                return Err(invalid(
                    "store the key as RSA, and load it as teasel:NAME?type=rsa-pss",
                ));
            }
            // A curve can be given in many ways, and a throwaway key shows which it came to.
            Kind::Ec => self.generate_locally(progress)?.curve()?.map(KeyType::Ec),
            Kind::Ed25519 => Some(KeyType::Ed25519),
            Kind::X25519 => Some(KeyType::X25519),
            Kind::MlDsa(_) | Kind::MlKem(_) if self.is_seeded => {
                return Err(invalid(
                    "the TEE chooses a stored key's seed; bring your own with teasel key import",
                ));
            }
            Kind::MlDsa(set) => Some(KeyType::MlDsa(set)),
            Kind::MlKem(set) => Some(KeyType::MlKem(set)),
        };
        let (least, most) = (limits::RSA_MIN_BITS, limits::RSA_MAX_BITS);
        let step = limits::RSA_BITS_STEP;
        key_type.ok_or_else(|| {
            invalid(format!(
                "a stored key is on P-256, P-384 or P-521, or is RSA of {least} to {most} bits \
                 in steps of {step}, with two primes and the exponent 65537"
            ))
        })
    }
}

impl RsaShape {
    /// The size, if the TEE makes keys of this shape.
    fn bits_for_tee(&self) -> Option<u16> {
        let bits = u16::try_from(self.bits).ok()?;
        let fits = KeyType::Rsa(bits).spec().can_generate;
        (fits && self.primes == 2 && self.usual_exponent).then_some(bits)
    }
}

fn ordinary_rsa(bits: u16) -> Result<Key> {
    let generated = generate_rsa(bits)?;
    let parts = generated.parts().and_then(rsa_params);
    let parts = parts.ok_or_else(|| invalid("the TEE gave no RSA key"))?;
    let mut key = Key::empty(Kind::Rsa)?;
    key.builtin
        .import(sys::OSSL_KEYMGMT_SELECT_ALL, parts.params())?;
    Ok(key)
}
