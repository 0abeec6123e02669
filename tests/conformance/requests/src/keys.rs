//! One valid key of each type, whose secrets are easy to search for.

use hex_literal::hex;
use teasel_descriptor::{Curve, MlDsa, MlKem, PrivateKey, PublicKey, RsaCrt};

/// RSA comes last, so that it can be left out.
pub const PRIVATE: [PrivateKey; 8] = [
    PrivateKey::Aes(AES),
    PrivateKey::Hmac(HMAC),
    PrivateKey::Ec {
        curve: Curve::P256,
        scalar: EC_SCALAR,
        point: EC_POINT,
    },
    PrivateKey::Ed25519 {
        seed: ED25519_SEED,
        public: ED25519_PUBLIC,
    },
    PrivateKey::X25519 {
        scalar: X25519_SCALAR,
        public: X25519_PUBLIC,
    },
    // Their public halves are not theirs, so they can be used but not imported.
    PrivateKey::MlDsa {
        set: MlDsa::MlDsa44,
        seed: ED25519_SEED,
        public: &[1; 1312],
    },
    PrivateKey::MlKem {
        set: MlKem::MlKem768,
        seed: P,
        public: &[1; 1184],
    },
    PrivateKey::Rsa {
        n: N,
        e: E,
        d: D,
        crt: Some(RsaCrt {
            p: P,
            q: Q,
            dp: DP,
            dq: DQ,
            qinv: QINV,
        }),
    },
];

/// RSA comes last here too.
pub const PUBLIC: [PublicKey; 6] = [
    PublicKey::Ec {
        curve: Curve::P256,
        point: EC_POINT,
    },
    PublicKey::Ed25519(ED25519_PUBLIC),
    PublicKey::X25519(X25519_PUBLIC),
    PublicKey::MlDsa {
        set: MlDsa::MlDsa44,
        bytes: &[1; 1312],
    },
    PublicKey::MlKem {
        set: MlKem::MlKem768,
        bytes: &[1; 1184],
    },
    PublicKey::Rsa { n: N, e: E },
];

/// Whether `bytes` hold the middle of any of these keys' secrets.
pub fn shows_secret(bytes: &[u8]) -> bool {
    let secrets = [
        AES,
        HMAC,
        EC_SCALAR,
        ED25519_SEED,
        X25519_SCALAR,
        D,
        P,
        Q,
        DP,
        DQ,
        QINV,
    ];
    let middles = secrets.map(|secret| &secret[8..20]);
    let mut starts_one = [false; 256];
    for middle in middles {
        starts_one[usize::from(middle[0])] = true;
    }
    bytes
        .windows(12)
        .any(|window| starts_one[usize::from(window[0])] && middles.contains(&window))
}

const AES: &[u8] = &hex!("ecac4fc481e0566648808d9beed357f35b8ba28d0920eeebe04349b4a7460823");
const HMAC: &[u8] = &hex!("7e503bbcb6a712f89ea412cb3a30fb32d821f6f0ff71d06d6d2cde392b8c992b");
const EC_SCALAR: &[u8] = &hex!("c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721");
pub const EC_POINT: &[u8] = &hex!(
    "0460fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29f"
    "b67903fe1008b8bc99a41ae9e95628bc64f2f1b20c2d7e9f5177a3c294d44622"
    "99"
);
const ED25519_SEED: &[u8] =
    &hex!("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60");
const ED25519_PUBLIC: &[u8] =
    &hex!("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
const X25519_SCALAR: &[u8] =
    &hex!("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
const X25519_PUBLIC: &[u8] =
    &hex!("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
const N: &[u8] = &hex!(
    "c9f04293eaf31f9951be5a8f424dc34ef4cb21ddb7245e0d395ff802abf0108f"
    "a37a658ea11b6a1d0220247eb391003143e7354c1bda3745942ab4892f3e69c6"
    "13e78c536284de4bad92e501dc392bf39cbf59b0b264b1c362e0c17b4c9982ae"
    "a16203ec09c9ef40101ff4eb60b40b072993d40541e035b97f1ba8b3dc9d4549"
);
const E: &[u8] = &hex!("010001");
const D: &[u8] = &hex!(
    "b3b9ba079c1c360b66cd5c1c148ed13cfc71adfa7e7d4797cd70b472ec4404f9"
    "522e2525040e3a2b07314449dfd735aca31aac3cc8ad36741ea2c37b3528ff49"
    "4d24e09b771a3df80dfabdb64025cae5fb3bd42d530cd90f2e655acc16eeaa92"
    "c6ba52d83bc83e3ce339d7ba103423ecf1e884135531eaddd185a2b2ae1b5c01"
);
const P: &[u8] = &hex!(
    "f8adfa433c52f95249e3ecaa3faa73241c730910f78da083a4b5dc9d5687a3ee"
    "ac30bf80d201742a04d19c8badafaf702fdc8343b41075d22bd5c30e2dba72f1"
);
const Q: &[u8] = &hex!(
    "cfe20bf83d45fdc0c59914496f8fc30befce203321eb3418e95ec8b377e6ad0f"
    "71f51429fc7a2c33d8ff15bfe7e73b6331f0f15728e09161b4a86ff37cc147d9"
);
const DP: &[u8] = &hex!(
    "a70a864edf9884ad07c13859ebc61ceda6c686d284d6f779360c8b128ceb33ec"
    "c0714651cbbefa3eb759eda3cd997369125d3737251ee165b9d82edbb94fc2a1"
);
const DQ: &[u8] = &hex!(
    "3d785717c16e97d94fd4b325ffe21fc7c0d24fbd2ef370c54904a90e408f2a6f"
    "5dc01d8548ce0b920d41687a05a5df6eb68ecb9e7d4ce25064ee45a457288409"
);
const QINV: &[u8] = &hex!(
    "a74eecd773bbc82ac95cc680422fefa18a3139aa633a114f10414adf2c4217a9"
    "25733fadfa54456670ebec5c3d1a61e8c855a6326bf69a8c9568328822c5a144"
);
