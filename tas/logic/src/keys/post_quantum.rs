//! Commands on ML-DSA and ML-KEM keys. They are checked here, and computed in the lattice TA.

use teasel_descriptor::command::{
    Decapsulate, DecapsulateWithSeed, Encapsulate, EncapsulateWith, Sign, SignWithSeed, Verify,
};
use teasel_descriptor::{Fault, KeyType, MlDsa, PrivateKey, Uses, wire};

use super::loaded::{Granted, Loaded, StoredKeys};
use super::validate::check_public;
use crate::call::Call;
use crate::lattice::Client;
use crate::memory::{Bytes, zeroed};
use crate::platform::Platform;
use crate::primitives::random;
use crate::{OwnedKey, Result, SessionId};

impl<P: Platform> Loaded<P> {
    /// Returns the encoded reply. The signature is hedged, so it is safe even if randomness repeats.
    pub(super) fn sign_ml_dsa(
        &mut self,
        platform: &P,
        (set, seed): (MlDsa, &[u8]),
        Sign { scheme, digest, .. }: Sign,
        message: &[u8],
        cache_only: bool,
    ) -> Result<Bytes> {
        let randomness = random(platform);
        let request = SignWithSeed {
            set,
            seed,
            scheme,
            digest,
            randomness,
        };
        self.lattice.call(platform, &request, message, cache_only)
    }

    pub(super) fn verify_ml_dsa(
        &mut self,
        platform: &P,
        request: &Verify,
        message: &[u8],
        cache_only: bool,
    ) -> Result<bool> {
        wire::decode(&self.lattice.call(platform, request, message, cache_only)?)
    }

    pub(super) fn encapsulate(&mut self, platform: &P, call: &mut Call) -> Result<()> {
        let request: Encapsulate = call.plain_request()?;
        check_public(&request.0)?;
        let randomness = random(platform);
        let request = EncapsulateWith {
            request,
            randomness,
        };
        let reply = self
            .lattice
            .call(platform, &request, &[], call.cache_only)?;
        call.reply::<Encapsulate>(&wire::decode(&reply)?)
    }

    pub(super) fn decapsulate(
        &mut self,
        platform: &P,
        stored: &mut impl StoredKeys<P>,
        session: SessionId,
        call: &mut Call,
    ) -> Result<()> {
        let Decapsulate { key, ciphertext } = call.plain_request()?;
        let granted = Granted::new(platform, stored, session, key, Uses::DERIVE)?;
        let PrivateKey::MlKem { set, seed, .. } = granted.key else {
            return Err(Fault::WrongKeyType);
        };
        let request = DecapsulateWithSeed {
            set,
            seed,
            ciphertext,
            combine_with: None,
        };
        let reply = self
            .lattice
            .call(platform, &request, &[], call.cache_only)?;
        call.reply::<Decapsulate>(&wire::decode(&reply)?)
    }
}

/// Generates a key of a type that is kept as a seed.
pub fn generate<P: Platform>(platform: &P, key_type: KeyType) -> Result<OwnedKey> {
    let mut seed = zeroed(key_type.spec().secret_len)?;
    platform.random(&mut seed);
    let public = Client::public_key(platform, key_type, &seed)?;
    OwnedKey::new(&PrivateKey::from_seed(key_type, &seed, &public).ok_or(Fault::WrongKeyType)?)
}
