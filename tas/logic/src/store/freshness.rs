//! A number that never repeats across boots, for the random generator.

use super::Store;
use super::format::Summary;
use crate::Result;
use crate::entropy::{self, Source};
use crate::platform::Platform;

impl<S: Summary> Store<S> {
    /// Gives the generator a state that no earlier boot has made a secret from. Call it before
    /// drawing anything that will be stored.
    ///
    /// The number is how often shards have been written, and writing one uses it up. That happens
    /// once in an instance's life, and only for a command that would write anyway, so reading and
    /// signing neither need a writable disk nor outdate a backup.
    pub fn refresh_randomness(&mut self, platform: &impl Platform) -> Result<()> {
        if self.refreshed {
            return Ok(());
        }
        self.require_disk()?;
        let index = self.index(platform)?;
        let shards = index.shards.iter();
        let writes: u64 = shards.map(|shard| u64::from(shard.serial) + 1).sum();
        let shard = index.place(0)?;
        entropy::mix(platform, Source::Store, &writes.to_be_bytes())?;
        platform.await_reseed();
        self.rewrite(platform, shard, &|_| false, None)?;
        self.index(platform)?.update_catalog(platform)?;
        self.refreshed = true;
        Ok(())
    }
}
