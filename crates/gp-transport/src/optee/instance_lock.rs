//! Bounds the instances of the digest and cipher TAs, across all processes.
//!
//! Each takes 2 KiB of a heap that may have 128, and that secure storage and every other TA need
//! too. No call tells how full it is. So an instance needs a lock on one of the device's first
//! bytes, which Linux releases when it closes the context's sessions.

use std::sync::Arc;

use super::{Connection, byte_lock};
use crate::os::fork::Process;

pub(super) struct InstanceLock {
    connection: Arc<Connection>,
    /// `None` on a backend that has no device, and so no bound.
    byte: Option<usize>,
    owner: Process,
}

impl InstanceLock {
    /// A free lock, if there is one.
    pub fn take(connection: &Arc<Connection>) -> Option<InstanceLock> {
        let byte = match &connection.device {
            None => None,
            Some(device) => {
                device.release_orphans();
                // Locks of one open file do not exclude each other, so its table has to.
                let try_lock = |byte| byte_lock::try_lock(device.fd.number(), byte);
                Some(device.fd.owners()?.add_lock(try_lock)?)
            }
        };
        Some(InstanceLock {
            connection: Arc::clone(connection),
            byte,
            owner: Process::current(),
        })
    }
}

impl Drop for InstanceLock {
    fn drop(&mut self) {
        if let Some((byte, device)) = self.byte.zip(self.connection.device.as_ref())
            && self.owner == Process::current()
            && device.fd.is_intact()
            && let Some(owners) = device.fd.owners()
        {
            byte_lock::unlock(device.fd.number(), byte);
            owners.remove_lock(byte);
        }
    }
}
