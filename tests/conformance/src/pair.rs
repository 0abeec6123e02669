use gp_transport::{Curve, KeyParts, PrivateKey, PublicKey, RsaCrt, Tee};
use openssl::bn::{BigNum, BigNumContext, BigNumRef};
use openssl::ec::{EcGroup, EcKey, EcPoint, PointConversionForm};
use openssl::nid::Nid;
use openssl::pkey::{Id, PKey, Private};
use openssl::rsa::Rsa;

/// Generating these would take the emulated board minutes.
const RSA_KEYS: [(&str, &[u8]); 7] = [
    ("1024", include_bytes!("../keys/rsa1024.pem")),
    ("1025", include_bytes!("../keys/rsa1025.pem")),
    ("1536-e3", include_bytes!("../keys/rsa1536-e3.pem")),
    ("2048", include_bytes!("../keys/rsa2048.pem")),
    (
        "2048-3primes",
        include_bytes!("../keys/rsa2048-3primes.pem"),
    ),
    ("3072", include_bytes!("../keys/rsa3072.pem")),
    ("4096", include_bytes!("../keys/rsa4096.pem")),
];

/// A key pair that OpenSSL made, in both libraries' forms.
pub struct Pair {
    pub openssl: PKey<Private>,
    curve: Option<Curve>,
    numbers: Vec<Vec<u8>>,
}

impl Pair {
    /// The names that [`Pair::rsa`] takes.
    pub fn rsa_names() -> impl Iterator<Item = &'static str> {
        RSA_KEYS.iter().map(|(name, _)| *name)
    }

    pub fn rsa(name: &str) -> Pair {
        let (_, pem) = RSA_KEYS.iter().find(|(known, _)| *known == name).unwrap();
        let openssl = PKey::private_key_from_pem(pem).unwrap();
        Pair::of_rsa(openssl, !name.ends_with("primes"))
    }

    /// The key with these primes and the exponent 65537.
    pub fn rsa_from_primes(p: &BigNum, q: &BigNum) -> Pair {
        let inverse = |x: &BigNum, modulus: &BigNum| {
            let (mut result, mut context) = (BigNum::new().unwrap(), BigNumContext::new().unwrap());
            result.mod_inverse(x, modulus, &mut context).unwrap();
            result
        };
        let [one, e] = [1, 65537].map(|value| BigNum::from_u32(value).unwrap());
        let (p1, q1) = (p - &one, q - &one);
        let (d, qinv) = (inverse(&e, &(&p1 * &q1)), inverse(q, p));
        let (n, dp, dq) = (p * q, &d % &p1, &d % &q1);
        let rsa = Rsa::from_private_components(n, e, d, &p1 + &one, &q1 + &one, dp, dq, qinv);
        Pair::of_rsa(PKey::from_rsa(rsa.unwrap()).unwrap(), true)
    }

    fn of_rsa(openssl: PKey<Private>, with_primes: bool) -> Pair {
        let rsa = openssl.rsa().unwrap();
        let mut numbers = vec![rsa.n(), rsa.e(), rsa.d()];
        if with_primes {
            numbers.extend(
                [rsa.p(), rsa.q(), rsa.dmp1(), rsa.dmq1(), rsa.iqmp()]
                    .iter()
                    .flatten(),
            );
        }
        let numbers = numbers.into_iter().map(BigNumRef::to_vec).collect();
        Pair {
            openssl,
            curve: None,
            numbers,
        }
    }

    pub fn ec(curve: Curve) -> Pair {
        Pair::of_ec(curve, EcKey::generate(&group(curve)).unwrap())
    }

    pub fn ec_from_scalar(curve: Curve, scalar: &BigNum) -> Pair {
        let (group, mut context) = (group(curve), BigNumContext::new().unwrap());
        let mut point = EcPoint::new(&group).unwrap();
        point.mul_generator2(&group, scalar, &mut context).unwrap();
        Pair::of_ec(
            curve,
            EcKey::from_private_components(&group, scalar, &point).unwrap(),
        )
    }

    fn of_ec(curve: Curve, key: EcKey<Private>) -> Pair {
        let group = group(curve);
        let scalar = key.private_key().to_vec_padded(curve.field_len() as i32);
        let mut context = BigNumContext::new().unwrap();
        let point =
            (key.public_key()).to_bytes(&group, PointConversionForm::UNCOMPRESSED, &mut context);
        Pair {
            numbers: vec![scalar.unwrap(), point.unwrap()],
            curve: Some(curve),
            openssl: PKey::from_ec_key(key).unwrap(),
        }
    }

    pub fn ed25519() -> Pair {
        Pair::of_32_bytes(PKey::generate_ed25519().unwrap())
    }

    pub fn x25519() -> Pair {
        Pair::of_32_bytes(PKey::generate_x25519().unwrap())
    }

    pub fn ed25519_from(seed: &[u8]) -> Pair {
        Pair::of_32_bytes(PKey::private_key_from_raw_bytes(seed, Id::ED25519).unwrap())
    }

    pub fn x25519_from(scalar: &[u8]) -> Pair {
        Pair::of_32_bytes(PKey::private_key_from_raw_bytes(scalar, Id::X25519).unwrap())
    }

    fn of_32_bytes(openssl: PKey<Private>) -> Pair {
        let numbers = vec![
            openssl.raw_private_key().unwrap(),
            openssl.raw_public_key().unwrap(),
        ];
        Pair {
            openssl,
            curve: None,
            numbers,
        }
    }

    /// The numbers, in the order of the fields of [`KeyParts`], for a test to spoil.
    pub fn numbers_mut(&mut self) -> &mut Vec<Vec<u8>> {
        &mut self.numbers
    }

    pub fn parts(&self) -> KeyParts<'_> {
        match (&self.numbers[..], self.curve) {
            ([scalar, point], Some(curve)) => KeyParts::Ec {
                curve,
                scalar,
                point,
            },
            ([seed, public], _) if self.openssl.id() == Id::ED25519 => {
                KeyParts::Ed25519 { seed, public }
            }
            ([scalar, public], _) => KeyParts::X25519 { scalar, public },
            ([n, e, d, crt @ ..], _) => {
                let crt = <&[_; 5]>::try_from(crt)
                    .ok()
                    .map(|[p, q, dp, dq, qinv]| RsaCrt { p, q, dp, dq, qinv });
                KeyParts::Rsa { n, e, d, crt }
            }
            _ => panic!("too few numbers"),
        }
    }

    /// The pair as an ordinary key, sent with each call.
    pub fn raw(&self, tee: &Tee) -> PrivateKey {
        PrivateKey::raw(tee, self.parts()).unwrap()
    }

    pub fn public(&self) -> PublicKey {
        PublicKey::from_der(&self.openssl.public_key_to_der().unwrap()).unwrap()
    }
}

pub(crate) fn group(curve: Curve) -> EcGroup {
    let name = match curve {
        Curve::P256 => Nid::X9_62_PRIME256V1,
        Curve::P384 => Nid::SECP384R1,
        Curve::P521 => Nid::SECP521R1,
    };
    EcGroup::from_curve_name(name).unwrap()
}
