use gp_transport::{Hash, KeyType, Secret, StoredKey, Wiped};

use crate::key::wrong_type;
use crate::usage::record;
use crate::{Class, Result, local, settings, tee};

/// A digest or HMAC.
pub struct Digest {
    remote: gp_transport::Digest,
    hash: Hash,
    class: Class,
    operation: &'static str,
    local_below: usize,
    /// The whole input, for as long as it is short enough to stay local.
    buffered: Option<Wiped>,
}

impl Digest {
    /// A plain digest. It costs no TEE call yet.
    pub fn new(hash: Hash) -> Result<Digest> {
        let remote = gp_transport::Digest::new(tee()?, hash);
        let local_below = settings::local_below();
        Ok(Digest::wrap(
            remote,
            hash,
            Class::Digest,
            "digest",
            local_below,
        ))
    }

    /// An HMAC with an ordinary key, in the TEE at every size.
    pub fn hmac(hash: Hash, key: &[u8]) -> Result<Digest> {
        let remote = gp_transport::Digest::hmac(tee()?, hash, Secret::raw(key));
        Ok(Digest::wrap(remote, hash, Class::Digest, "hmac", 0))
    }

    /// An HMAC with a stored key.
    pub fn stored_hmac(hash: Hash, key: &StoredKey) -> Result<Digest> {
        if key.info().key_type != KeyType::Hmac {
            return Err(wrong_type(key, "hmac"));
        }
        let remote = gp_transport::Digest::hmac(tee()?, hash, Secret::from(key));
        Ok(Digest::wrap(remote, hash, Class::Stored, "hmac", 0))
    }

    /// Bytes in the result.
    pub fn output_len(&self) -> usize {
        self.hash.digest_len()
    }

    /// Feeds more input.
    pub fn update(&mut self, data: &[u8]) -> Result<()> {
        if let Some(mut buffered) = self.buffered.take() {
            if buffered.len() + data.len() < self.local_below {
                buffered.append(data);
                self.buffered = Some(buffered);
                return Ok(());
            }
            self.remote.update(&buffered)?;
        }
        self.remote.update(data)
    }

    /// Writes the result to the start of `output`, and starts afresh.
    ///
    /// # Panics
    /// If `output` is shorter than [`Digest::output_len`].
    pub fn finish(&mut self, output: &mut [u8]) -> Result<()> {
        let output = &mut output[..self.hash.digest_len()];
        match &self.buffered {
            Some(buffered) => local::digest(self.hash, buffered, output)?,
            None => {
                output.copy_from_slice(&self.remote.finish()?);
                record(self.class, self.operation);
            }
        }
        self.buffered = (self.local_below > 0).then(Wiped::default);
        Ok(())
    }

    /// Forgets the input so far.
    pub fn reset(&mut self) {
        self.remote.reset();
        self.buffered = (self.local_below > 0).then(Wiped::default);
    }

    /// An independent digest in the same state.
    pub fn try_clone(&self) -> Result<Digest> {
        Ok(Digest {
            remote: self.remote.try_clone()?,
            buffered: self.buffered.clone(),
            ..*self
        })
    }

    fn wrap(
        remote: gp_transport::Digest,
        hash: Hash,
        class: Class,
        operation: &'static str,
        local_below: usize,
    ) -> Digest {
        Digest {
            remote,
            hash,
            class,
            operation,
            local_below,
            buffered: (local_below > 0).then(Wiped::default),
        }
    }
}
