use crate::os::fork;
use crate::{Param, Result, Session, Transfer};

/// Passes each buffer as a temporary memory reference, and keeps nothing between calls.
///
/// libteec registers and releases each buffer around the call. It really copies only on firmware
/// without dynamic shared memory, and for read-only pages.
#[derive(Clone, Copy, Debug, Default)]
pub struct CopyTransfer;

impl Transfer for CopyTransfer {
    fn invoke(
        &mut self,
        session: &mut Session,
        command: u32,
        params: &mut [Param<'_>; 4],
    ) -> Result<()> {
        let _guard = fork::block();
        session.require_usable()?;
        session.inner.invoke(command, params, &[None; 4])?;
        session.backend.counters.copy_calls.add_one();
        Ok(())
    }
}
