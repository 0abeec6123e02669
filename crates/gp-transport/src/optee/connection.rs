use std::path::Path;
use std::sync::Arc;

use super::device::Device;
use super::errors;
use crate::gp::{Context, Library};
use crate::{Result, limits};

/// Without dynamic shared memory, all processes share a pool of about 2 MiB.
const POOL_CHUNK_LEN: usize = 32 * 1024;

/// A context and, when its library is libteec on the Linux TEE driver, the device behind it.
pub(crate) struct Connection {
    pub(super) context: Arc<Context>,
    pub(super) device: Option<Device>,
}

impl Connection {
    /// `configured` is the path that the library was asked for by, if any.
    pub fn open(library: Library, configured: Option<&Path>) -> Result<Connection> {
        let mut context =
            Context::open(library).map_err(|error| errors::explain_connect(error, configured))?;
        Ok(Connection {
            device: Device::behind(&mut context),
            context: Arc::new(context),
        })
    }

    pub fn library(&self) -> &Library {
        &self.context.library
    }

    pub fn device_path(&self) -> Option<&str> {
        self.device.as_ref().map(|device| device.path.as_str())
    }

    /// False once the program has closed our descriptor.
    pub fn is_intact(&self) -> bool {
        self.device.as_ref().is_none_or(|dev| dev.fd.is_intact())
    }

    /// Whether the TEE can reach ordinary pages, rather than only a small fixed pool.
    pub fn has_dynamic_memory(&self) -> bool {
        self.device.as_ref().is_none_or(|dev| dev.dynamic_memory)
    }

    /// The most bulk data to put in one call.
    pub fn chunk_len(&self) -> usize {
        if self.has_dynamic_memory() {
            limits::CHUNK_LEN
        } else {
            POOL_CHUNK_LEN
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if !self.is_intact() {
            // libteec would close whatever has the number now.
            self.context.abandon();
        }
    }
}
