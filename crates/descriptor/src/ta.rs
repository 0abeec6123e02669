/// One of Teasel's Trusted Applications.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Ta {
    /// Digests, and HMAC with raw keys. An instance per session.
    Digest,
    /// AES with raw keys, and random bytes. An instance per session.
    Cipher,
    /// Stored keys, and whatever work on them no worker does. One instance, kept alive.
    Keys,
    /// Sealing and secrets. One instance, kept alive.
    Vault,
    /// Public-key operations, with raw keys and with keys that it leases from the keys TA. An
    /// instance per session.
    Worker,
    /// The list of the keys that workers may go on using. One instance, kept alive.
    Leases,
    /// The arithmetic of ML-DSA and ML-KEM, for the keys TA and the workers. One instance, kept alive.
    Lattice,
}

impl Ta {
    /// Every TA, in the order of their discriminants.
    pub const ALL: &'static [Ta] = &[
        Ta::Digest,
        Ta::Cipher,
        Ta::Keys,
        Ta::Vault,
        Ta::Worker,
        Ta::Leases,
        Ta::Lattice,
    ];

    /// The TA's name in messages and builds.
    pub const fn name(self) -> &'static str {
        match self {
            Ta::Digest => "digest",
            Ta::Cipher => "cipher",
            Ta::Keys => "keys",
            Ta::Vault => "vault",
            Ta::Worker => "worker",
            Ta::Leases => "leases",
            Ta::Lattice => "lattice",
        }
    }

    /// The TA's UUID as text. Secure storage belongs to it, so it never changes.
    pub const fn uuid(self) -> &'static str {
        match self {
            Ta::Digest => "7ea5e101-3c52-4f0b-9a6d-51c8e0b47d23",
            Ta::Cipher => "7ea5e102-8e17-4a94-b3f0-2d69c5a1e84f",
            Ta::Keys => "7ea5e103-d4a9-46c1-8b72-f03e9a5c1b66",
            Ta::Vault => "7ea5e104-61fd-4d38-a4c5-97b20e7f3ad1",
            Ta::Worker => "7ea5e105-b238-4e7a-9d41-6c0f85a3e297",
            Ta::Leases => "7ea5e106-09c4-45b6-87de-31fa62d9c058",
            Ta::Lattice => "7ea5e107-5a83-4c1e-b6f2-8d047e39ac15",
        }
    }

    /// The TA's UUID as a big-endian number.
    pub const fn uuid_bits(self) -> u128 {
        let text = self.uuid().as_bytes();
        let (mut bits, mut at) = (0, 0);
        while at < text.len() {
            if let Some(digit) = (text[at] as char).to_digit(16) {
                bits = bits << 4 | digit as u128;
            }
            at += 1;
        }
        bits
    }

    /// Whether all clients share one long-lived instance.
    pub const fn is_single_instance(self) -> bool {
        matches!(self, Ta::Keys | Ta::Vault | Ta::Leases | Ta::Lattice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uuids_that_own_storage_never_change() {
        assert_eq!(Ta::Keys.uuid_bits(), 0x7ea5e103_d4a9_46c1_8b72_f03e9a5c1b66);
        assert_eq!(
            Ta::Vault.uuid_bits(),
            0x7ea5e104_61fd_4d38_a4c5_97b20e7f3ad1
        );
    }
}
