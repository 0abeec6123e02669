//! RSA without padding.
//!
//! The rsa crate's keys insist on being valid and on knowing their primes. OP-TEE's do neither, so
//! the exponentiations use crypto-bigint directly, and the TA's own checks get exercised.

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, ConcatenatingMul, Odd, Resize};
use getrandom::SysRng;
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use teasel_descriptor::limits::{RSA_MAX_BITS, RSA_MIN_BITS};
use teasel_descriptor::{Fault, PrivateKey, RsaCrt};
use teasel_ta_logic::{Bytes, OwnedKey, Result};
use zeroize::Zeroizing;

type Number = Zeroizing<BoxedUint>;

pub struct Rsa {
    n: BoxedMontyParams,
    width: usize,
    e: Number,
    private: Option<Private>,
}

enum Private {
    Exponent(Number),
    Crt {
        p: BoxedMontyParams,
        q: BoxedMontyParams,
        dp: Number,
        dq: Number,
        qinv: Number,
    },
}

impl Rsa {
    pub fn public(n: &[u8], e: &[u8]) -> Rsa {
        assert_ne!(n[0], 0, "leading zero in the modulus");
        let params = modulus(n).expect("even modulus");
        let bits = params.modulus().bit_width() as usize;
        assert!((RSA_MIN_BITS..=RSA_MAX_BITS).contains(&bits));
        assert!(e[e.len() - 1] & 1 == 1, "even exponent");
        let e = number(e);
        assert!(e.bit_width() > 1, "exponent 1");
        Rsa {
            n: params,
            width: n.len(),
            e,
            private: None,
        }
    }

    pub fn private(n: &[u8], e: &[u8], d: &[u8], crt: Option<RsaCrt>) -> Result<Rsa> {
        let d = number(d);
        let private = match crt {
            None => Private::Exponent(d),
            Some(crt) => Private::Crt {
                dp: number(crt.dp),
                dq: number(crt.dq),
                qinv: number(crt.qinv),
                p: modulus(crt.p)?,
                q: modulus(crt.q)?,
            },
        };
        Ok(Rsa {
            private: Some(private),
            ..Rsa::public(n, e)
        })
    }

    pub fn is_private(&self) -> bool {
        self.private.is_some()
    }

    pub fn apply(&self, block: &mut [u8]) -> Result<()> {
        assert_eq!(block.len(), self.width);
        let input = number(block);
        assert!(*input < **self.n.modulus(), "block out of range");
        let output = Zeroizing::new(match &self.private {
            None => self.encrypt(&input),
            Some(Private::Exponent(d)) => residue(&input, &self.n).pow(d).retrieve(),
            Some(Private::Crt { p, q, dp, dq, qinv }) => {
                let mod_p = residue(&input, p).pow(dp);
                let mod_q = residue(&input, q).pow(dq).retrieve();
                let lift = ((mod_p - residue(&mod_q, p)) * residue(qinv, p)).retrieve();
                let product = lift.concatenating_mul(q.modulus().as_ref());
                let output = (residue(&product, &self.n) + residue(&mod_q, &self.n)).retrieve();
                // A wrong result would give away a factor.
                if self.encrypt(&output) != *input {
                    return Err(Fault::BadKey);
                }
                output
            }
        });
        let bytes = Zeroizing::new(output.to_be_bytes());
        block.copy_from_slice(&bytes[bytes.len() - self.width..]);
        Ok(())
    }

    fn encrypt(&self, input: &BoxedUint) -> BoxedUint {
        residue(input, &self.n)
            .pow_bounded_exp(&self.e, self.e.bit_width())
            .retrieve()
    }
}

pub fn generate(bits: usize) -> Result<OwnedKey> {
    assert!((RSA_MIN_BITS..=RSA_MAX_BITS).contains(&bits) && bits.is_multiple_of(128));
    let key = rsa::PrivateKey::new_unchecked(&mut SysRng, bits).map_err(|_| Fault::Internal)?;
    let (Some(dp), Some(dq), Some(qinv), [p, q]) = (key.dp(), key.dq(), key.qinv(), key.primes())
    else {
        return Err(Fault::Internal);
    };
    let bytes = |number: &BoxedUint| Bytes::new(number.to_be_bytes_trimmed_vartime().into());
    OwnedKey::new(&PrivateKey::Rsa {
        n: &bytes(key.n()),
        e: &bytes(key.e()),
        d: &bytes(key.d()),
        crt: Some(RsaCrt {
            p: &bytes(p),
            q: &bytes(q),
            dp: &bytes(dp),
            dq: &bytes(dq),
            qinv: &bytes(&qinv.retrieve()),
        }),
    })
}

fn number(bytes: &[u8]) -> Number {
    assert!(!bytes.is_empty(), "empty number");
    Zeroizing::new(BoxedUint::from_be_slice_vartime(bytes))
}

fn modulus(bytes: &[u8]) -> Result<BoxedMontyParams> {
    let value = number(bytes);
    if value.bit_width() < 2 {
        return Err(Fault::BadKey);
    }
    let odd = Odd::new((&*value).resize(value.bit_width())).into_option();
    odd.map(BoxedMontyParams::new).ok_or(Fault::BadKey)
}

fn residue(value: &BoxedUint, modulus: &BoxedMontyParams) -> BoxedMontyForm {
    let reduced = value.rem(modulus.modulus().as_nz_ref());
    BoxedMontyForm::new(reduced.resize(modulus.bits_precision()), modulus)
}
