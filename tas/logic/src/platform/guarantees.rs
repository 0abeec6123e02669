//! Where a core is known to do better than OP-TEE's own code.

/// Without one of these, the logic makes up for it or refuses what the core would get wrong.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guarantees {
    /// GCM is right at every length that its standard allows, and not only below 512 MiB.
    pub long_gcm: bool,
    /// The time of a private RSA operation does not depend on its result.
    pub constant_time_rsa: bool,
    /// Two digests never share an ECDSA nonce, even if the random generator repeats itself.
    pub hedged_ecdsa: bool,
}
