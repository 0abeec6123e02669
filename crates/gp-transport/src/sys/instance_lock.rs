//! Bounds the instances of the digest and cipher TAs, across all processes.
//!
//! Each takes 2 KiB of a heap that may have 128, and that secure storage and every other TA need
//! too. No call tells how full it is. So an instance needs a lock on one of the device's first
//! bytes, which Linux releases when it closes the context's sessions.

use std::sync::Arc;

use super::fork::Process;
use super::{Context, byte_lock};

pub(crate) struct InstanceLock {
    context: Arc<Context>,
    /// `None` on a backend that has no device, and so no bound.
    byte: Option<usize>,
    taker: Process,
}

impl InstanceLock {
    /// A free lock, if there is one.
    pub fn take(context: &Arc<Context>) -> Option<InstanceLock> {
        context.release_orphans();
        let byte = match &context.device {
            None => None,
            Some(device) => {
                // Locks of one open file do not exclude each other, so its table has to.
                let try_lock = |byte| byte_lock::try_lock(device.fd(), byte);
                Some(context.holders()?.add_lock(try_lock)?)
            }
        };
        Some(InstanceLock {
            context: Arc::clone(context),
            byte,
            taker: Process::current(),
        })
    }
}

impl Drop for InstanceLock {
    fn drop(&mut self) {
        if let Some(byte) = self.byte
            && self.taker == Process::current()
            && self.context.is_intact()
            && let Some((device, holders)) =
                self.context.device.as_ref().zip(self.context.holders())
        {
            byte_lock::unlock(device.fd(), byte);
            holders.remove_lock(byte);
        }
    }
}
