//! How the keys TA and the workers use the lattice TA.

use teasel_descriptor::command::{Command, ExpandSeed};
use teasel_descriptor::{Fault, KeyType, Ta, wire};

use crate::Result;
use crate::memory::{Bytes, copied};
use crate::peer::Peer;
use crate::platform::Platform;

/// A session with it, opened when first needed. The keys that it was sent go when that closes.
pub struct Client<P: Platform>(Peer<P>);

impl<P: Platform> Client<P> {
    /// The public key of `seed`. It may load the TA, and so need storage.
    pub fn public_key(platform: &P, key_type: KeyType, seed: &[u8]) -> Result<Bytes> {
        let request = ExpandSeed { key_type, seed };
        copied(wire::decode(&Self::default().call(
            platform,
            &request,
            &[],
            false,
        )?)?)
    }

    /// Sends `request` with `input`, and returns the encoded reply.
    pub fn call<C: Command>(
        &mut self,
        platform: &P,
        request: &C,
        input: &[u8],
        cache_only: bool,
    ) -> Result<Bytes> {
        // The TA may have died since the last call.
        for _ in 0..2 {
            let connected = self.0.connect(platform, cache_only);
            match connected.and_then(|()| self.0.call_with(request, input, cache_only)) {
                Err(Fault::Unreachable) => {}
                outcome => return outcome,
            }
        }
        Err(Fault::NoLattice)
    }

    pub fn disconnect(&mut self) {
        self.0.disconnect();
    }
}

impl<P: Platform> Default for Client<P> {
    fn default() -> Self {
        Client(Peer::new(Ta::Lattice))
    }
}
