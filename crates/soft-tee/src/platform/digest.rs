//! Digests.

use sha1::Sha1;
use sha2::digest::{FixedOutputReset, Update};
use sha2::{Sha224, Sha256, Sha384, Sha512};
use teasel_descriptor::{Fault, Hash};
use teasel_ta_logic::Result;
use teasel_ta_logic::platform::{DigestOperation, Input};

use super::bulk;

pub struct Digest(Box<dyn State>);

impl Digest {
    pub fn new(hash: Hash) -> Result<Digest> {
        Ok(Digest(match hash {
            Hash::Sha1 => Box::new(Sha1::default()),
            Hash::Sha224 => Box::new(Sha224::default()),
            Hash::Sha256 => Box::new(Sha256::default()),
            Hash::Sha384 => Box::new(Sha384::default()),
            Hash::Sha512 => Box::new(Sha512::default()),
            _ => return Err(Fault::Unsupported),
        }))
    }
}

impl DigestOperation for Digest {
    fn update(&mut self, input: Input) {
        self.0.feed(input);
    }

    fn finish(&mut self, last: Input, digest: &mut [u8]) {
        self.0.feed(last);
        self.0.finish(digest);
    }

    fn try_clone(&self) -> Result<Digest> {
        Ok(Digest(self.0.duplicate()))
    }
}

/// A digest of any algorithm, midway.
trait State: Send {
    fn feed(&mut self, input: Input);
    fn finish(&mut self, output: &mut [u8]);
    fn duplicate(&self) -> Box<dyn State>;
}

impl<T: Update + FixedOutputReset + Clone + Send + 'static> State for T {
    fn feed(&mut self, input: Input) {
        bulk::read(input, &mut |piece| self.update(piece));
    }

    fn finish(&mut self, output: &mut [u8]) {
        output.copy_from_slice(&self.finalize_fixed_reset());
    }

    fn duplicate(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}
