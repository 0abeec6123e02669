//! Digests and HMAC.

use hmac::digest::{FixedOutput, Update};
use hmac::{Hmac, KeyInit};
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512};
use teasel_descriptor::{Fault, Hash};
use teasel_ta_logic::Result;
use teasel_ta_logic::platform::{DigestOperation, Input, MacOperation};

use super::bulk;

/// Boxes `$state`, in which `$H` stands for the algorithm.
macro_rules! boxed_for {
    ($hash:expr, $H:ident => $state:expr) => {
        boxed_for!($hash, $H => $state, Sha1 Sha224 Sha256 Sha384 Sha512)
    };
    ($hash:expr, $H:ident => $state:expr, $($name:ident)*) => {
        match $hash {
            $(Hash::$name => {
                type $H = $name;
                Box::new($state) as Box<dyn State>
            })*
            _ => return Err(Fault::Unsupported),
        }
    };
}

pub struct Digest {
    fresh: Box<dyn State>,
    state: Box<dyn State>,
}

pub struct Mac {
    hash: Hash,
    keyed: Option<Box<dyn State>>,
    active: Option<Box<dyn State>>,
}

impl Digest {
    pub fn new(hash: Hash) -> Result<Digest> {
        let fresh = boxed_for!(hash, H => H::default());
        Ok(Digest {
            state: fresh.duplicate(),
            fresh,
        })
    }
}

impl DigestOperation for Digest {
    fn update(&mut self, input: Input) {
        self.state.feed(input);
    }

    fn finish(&mut self, last: Input, digest: &mut [u8]) {
        self.update(last);
        std::mem::replace(&mut self.state, self.fresh.duplicate()).finish(digest);
    }

    fn try_clone(&self) -> Result<Digest> {
        Ok(Digest {
            fresh: self.fresh.duplicate(),
            state: self.state.duplicate(),
        })
    }
}

impl Mac {
    pub fn new(hash: Hash) -> Mac {
        Mac {
            hash,
            keyed: None,
            active: None,
        }
    }
}

impl MacOperation for Mac {
    fn set_key(&mut self, key: &[u8]) -> Result<()> {
        assert!(self.active.is_none(), "the MAC is active");
        assert_eq!(key.len(), self.hash.block_len());
        self.keyed = Some(boxed_for!(self.hash, H => {
            Hmac::<H>::new_from_slice(key).map_err(|_| Fault::Internal)?
        }));
        Ok(())
    }

    fn start(&mut self) {
        assert!(self.active.is_none(), "the MAC is active");
        self.active = Some(self.keyed.as_ref().expect("no key").duplicate());
    }

    fn update(&mut self, input: Input) {
        self.active.as_mut().expect("not started").feed(input);
    }

    fn finish(&mut self, last: Input, mac: &mut [u8]) {
        self.update(last);
        self.active.take().expect("not started").finish(mac);
    }

    fn try_clone(&self) -> Result<Mac> {
        Ok(Mac {
            hash: self.hash,
            keyed: self.keyed.as_ref().map(|keyed| keyed.duplicate()),
            active: Some(self.active.as_ref().expect("not started").duplicate()),
        })
    }
}

/// A digest or HMAC of any algorithm, midway.
trait State: Send {
    fn feed(&mut self, input: Input);
    fn finish(self: Box<Self>, output: &mut [u8]);
    fn duplicate(&self) -> Box<dyn State>;
}

impl<T: Update + FixedOutput + Clone + Send + 'static> State for T {
    fn feed(&mut self, input: Input) {
        bulk::read(input, &mut |piece| self.update(piece));
    }

    fn finish(self: Box<Self>, output: &mut [u8]) {
        output.copy_from_slice(&self.finalize_fixed());
    }

    fn duplicate(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}
