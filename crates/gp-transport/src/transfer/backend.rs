use std::sync::{Arc, OnceLock};

use super::regions::Regions;
use crate::counters::LiveCounters;
use crate::gp::Library;
use crate::optee::{Connection, InstanceLock};
use crate::os::fork::{self, ForkSafeMutex};
use crate::{Config, Result};

/// What all the sessions of one [`Tee`](crate::Tee) share.
#[derive(Default)]
pub(crate) struct Backend {
    pub config: Config,
    pub counters: LiveCounters,
    pub has_workers: OnceLock<bool>,
    pub(super) regions: Arc<Regions>,
    connection: ForkSafeMutex<Option<Arc<Connection>>>,
    chunk_len: OnceLock<usize>,
}

impl Backend {
    pub fn new(config: Config) -> Backend {
        Backend {
            config,
            ..Backend::default()
        }
    }

    /// The connection, made on first use and again if the program has closed its descriptor.
    pub fn connection(&self) -> Result<Arc<Connection>> {
        self.connection.with(|slot| {
            let configured = self.config.library.as_deref();
            let library = match slot {
                Some(connection) if connection.is_intact() => return Ok(Arc::clone(connection)),
                Some(connection) => connection.library().clone(),
                None => Library::load(configured)?,
            };
            let connection = Connection::open(library, configured)?;
            Ok(Arc::clone(slot.insert(Arc::new(connection))))
        })
    }

    /// Whether a TA could be loaded now. It does not wait.
    pub fn can_load_tas(&self) -> bool {
        self.connection().is_ok_and(|it| it.has_supplicant())
    }

    /// A turn to generate a key, which lasts until it is dropped. `None` if all are taken.
    pub fn turn_to_generate(&self, spare: bool) -> Result<Option<impl Drop + use<>>> {
        Ok(InstanceLock::to_generate(&self.connection()?, spare))
    }

    /// The most bulk data to put in one call.
    pub fn chunk_len(&self) -> Result<usize> {
        if let Some(&len) = self.chunk_len.get() {
            return Ok(len);
        }
        let _guard = fork::block();
        let len = self.connection()?.chunk_len();
        Ok(*self.chunk_len.get_or_init(|| len))
    }
}
