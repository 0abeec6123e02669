//! Questions about the TEE itself.

use std::path::PathBuf;

use teasel_descriptor::command;

use crate::pool::Bulk;
use crate::{Login, Result, StoreReport, Supplicant, Ta, Tee};

/// What a TA says of itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The release that it was built from.
    pub release: String,
    /// True on the software backend, which protects nothing.
    pub software: bool,
    /// Commands that this instance has carried out, not counting requests for its status.
    pub served: u64,
    /// Open sessions, of all clients.
    pub sessions: u32,
    /// Open streams, of all clients.
    pub streams: u32,
    /// Bytes of its heap that its own code holds.
    pub heap_used: u32,
    /// How far the device protects its keys.
    pub device: crate::DeviceState,
    /// Whether the firmware lets instances of the worker TA do public-key arithmetic in parallel.
    pub workers: bool,
}

/// What a [`Tee`] is connected to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BackendInfo {
    /// The client library's name or path.
    pub library: String,
    /// The device node, if the library uses the Linux TEE driver.
    pub device: Option<PathBuf>,
    /// Whether ordinary pages can be shared, as zero-copy work needs.
    pub dynamic_shared_memory: bool,
}

impl Tee {
    /// Describes the client library and device.
    pub fn backend(&self) -> Result<BackendInfo> {
        let connection = self.backend_handle().connection()?;
        Ok(BackendInfo {
            library: connection.library().name.clone(),
            device: connection.device_path().map(PathBuf::from),
            dynamic_shared_memory: connection.has_dynamic_memory(),
        })
    }

    /// Looks for tee-supplicant, without calling the TEE. It is an error if none is running.
    pub fn supplicant(&self) -> Result<Supplicant> {
        self.backend_handle().connection()?.supplicant()
    }

    /// Loads `ta` if need be, and asks it about itself.
    pub fn status(&self, ta: Ta) -> Result<Status> {
        self.call(ta, &command::Status, Bulk::NONE, |reply| {
            Ok(Status {
                release: reply.release.into(),
                software: reply.software,
                served: reply.served,
                sessions: reply.sessions,
                streams: reply.streams,
                heap_used: reply.heap_used,
                device: reply.device,
                workers: reply.workers,
            })
        })
    }

    /// Checks that the keys TA can confirm which user is calling. It reads no storage.
    pub fn check_login(&self) -> Result<()> {
        self.call_as(Login::User, Ta::Keys, &command::Status, Bulk::NONE, |_| {
            Ok(())
        })
    }

    /// A value that differs with the device key, and so says whose backup this device can read. Root only.
    pub fn device_id(&self) -> Result<[u8; 32]> {
        self.call_as(Login::User, Ta::Vault, &command::DeviceId, Bulk::NONE, Ok)
    }

    /// Has the keys or vault TA read its store afresh. An unreadable store is an error.
    pub fn check_store(&self, ta: Ta) -> Result<StoreReport> {
        self.call_as(Login::User, ta, &command::CheckStore, Bulk::NONE, Ok)
    }
}
