//! Digests in the TEE, behind RustCrypto's [`digest`] traits.
//!
//! ```no_run
//! use digest::Digest;
//!
//! let sum = gp_transport::hashers::Sha256::digest(b"hello");
//! ```
//!
//! Those traits cannot report a failure, so **finalising panics if the TEE failed** rather than
//! give a wrong digest. `try_finalize` and [`crate::Digest`] return the error instead.

use std::io;
use std::sync::OnceLock;

use digest::common::BlockSizeUser;
use digest::consts::{U20, U28, U32, U48, U64, U128};
use digest::{FixedOutput, FixedOutputReset, HashMarker, OutputSizeUser, Reset, Update};

use crate::os::fork;
use crate::{Config, Digest, Hash, Result, Tee};

macro_rules! hashers {
    ($($name:ident $title:literal $output:ty, $block:ty;)*) => {$(
        #[doc = concat!($title, " in the TEE. By default it uses a process-wide [`Tee`], set up from the environment.")]
        #[derive(Debug)]
        pub struct $name(Result<Digest>);

        impl $name {
            /// A hasher that works through `tee`.
            pub fn with_tee(tee: &Tee) -> Self {
                Self(Ok(Digest::new(tee, Hash::$name)))
            }

            /// The digest, after which the hasher starts afresh. A failure stays until a reset.
            pub fn try_finalize(&mut self) -> Result<digest::Output<Self>> {
                let digest = self.digest_mut()?.finish()?;
                Ok(digest::Output::<Self>::from_fn(|at| digest[at]))
            }

            fn digest_mut(&mut self) -> Result<&mut Digest> {
                self.0.as_mut().map_err(|error| error.clone())
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self(shared_tee().map(|tee| Digest::new(&tee, Hash::$name)))
            }
        }

        impl Clone for $name {
            fn clone(&self) -> Self {
                Self(self.0.as_ref().map_err(Clone::clone).and_then(Digest::try_clone))
            }
        }

        impl HashMarker for $name {}

        impl OutputSizeUser for $name {
            type OutputSize = $output;
        }

        impl BlockSizeUser for $name {
            type BlockSize = $block;
        }

        impl Update for $name {
            fn update(&mut self, input: &[u8]) {
                // The digest remembers a failure, and reports it when finalised.
                let _ = self.digest_mut().and_then(|digest| digest.update(input));
            }
        }

        impl Reset for $name {
            fn reset(&mut self) {
                self.0.iter_mut().for_each(Digest::reset);
            }
        }

        impl FixedOutputReset for $name {
            fn finalize_into_reset(&mut self, output: &mut digest::Output<Self>) {
                *output = self.try_finalize().unwrap_or_else(|error| panic!("{}: {error}", $title));
            }
        }

        impl FixedOutput for $name {
            fn finalize_into(mut self, output: &mut digest::Output<Self>) {
                self.finalize_into_reset(output);
            }
        }

        impl io::Write for $name {
            fn write(&mut self, input: &[u8]) -> io::Result<usize> {
                self.digest_mut()?.write(input)
            }

            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
    )*};
}

hashers! {
    Sha1 "SHA-1" U20, U64;
    Sha224 "SHA-224" U28, U64;
    Sha256 "SHA-256" U32, U64;
    Sha384 "SHA-384" U48, U128;
    Sha512 "SHA-512" U64, U128;
}

fn shared_tee() -> Result<Tee> {
    static TEE: OnceLock<Result<Tee>> = OnceLock::new();
    let _guard = fork::block();
    TEE.get_or_init(|| Config::from_env().map(Tee::new)).clone()
}
