//! Bounds the instances of the digest, cipher and worker TAs, across all processes.
//!
//! Each takes 2 KiB of a heap that may have 128, and that secure storage and every other TA need
//! too. No call tells how full it is. So an instance needs a lock on one of the device's first
//! bytes, which Linux releases when it closes the context's sessions.

use std::ops::Range;
use std::sync::Arc;

use super::{Connection, byte_lock};
use crate::Ta;
use crate::limits::{GENERATIONS, INSTANCES, WORKERS};
use crate::os::fork::Process;

const SYMMETRIC: Range<usize> = 0..INSTANCES;
const WORKING: Range<usize> = SYMMETRIC.end..SYMMETRIC.end + WORKERS;
const GENERATING: Range<usize> = WORKING.end..WORKING.end + GENERATIONS;
const SPARE: Range<usize> = GENERATING.end..GENERATING.end + GENERATIONS;
/// How many bytes are locked at most.
pub(super) const LOCKS: usize = SPARE.end;

pub(crate) struct InstanceLock {
    connection: Arc<Connection>,
    /// `None` on a backend that has no device, and so no bound.
    byte: Option<usize>,
    owner: Process,
}

impl InstanceLock {
    /// A free lock for an instance of `ta`, if there is one.
    pub fn take(connection: &Arc<Connection>, ta: Ta) -> Option<InstanceLock> {
        let bytes = if ta == Ta::Worker { WORKING } else { SYMMETRIC };
        Self::take_one_of(connection, bytes)
    }

    /// A turn to generate a key, if one is free. There are as many again that are `spare`.
    pub fn to_generate(connection: &Arc<Connection>, spare: bool) -> Option<InstanceLock> {
        let end = if spare { SPARE.end } else { GENERATING.end };
        Self::take_one_of(connection, GENERATING.start..end)
    }

    fn take_one_of(connection: &Arc<Connection>, bytes: Range<usize>) -> Option<InstanceLock> {
        let byte = match &connection.device {
            None => None,
            Some(device) => {
                device.release_orphans();
                // Locks of one open file do not exclude each other, so its table has to.
                let try_lock = |byte| byte_lock::try_lock(device.fd.number(), byte);
                Some(device.fd.owners()?.add_lock(bytes, try_lock)?)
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
