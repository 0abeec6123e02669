use std::fmt;
use std::sync::Arc;

use super::{Backend, Target};
use crate::os::fork;
use crate::{Error, ErrorKind, Login, Param, Result, optee};

/// A session with a TA, for use with a [`Transfer`](crate::Transfer). It closes when dropped.
///
/// A session belongs to the process that opened it; a child opens its own.
pub struct Session {
    pub(super) backend: Arc<Backend>,
    pub(super) inner: optee::Session,
}

impl Session {
    pub(crate) fn open(
        backend: &Arc<Backend>,
        target: Target,
        login: Login,
        params: &mut [Param<'_>; 4],
    ) -> Result<Session> {
        let _guard = fork::block();
        let inner = optee::Session::open(&backend.connection()?, target, login, params)?;
        backend.counters.sessions.add_one();
        Ok(Session {
            backend: Arc::clone(backend),
            inner,
        })
    }

    /// False in a forked child, and after the program has closed the TEE's descriptor.
    pub fn is_usable(&self) -> bool {
        self.inner.is_usable()
    }

    /// Makes a `call` that may use the TEE's storage. If it is `repeatable`, it is made again when
    /// storage goes away under it.
    pub(crate) fn with_storage<T>(
        &mut self,
        repeatable: bool,
        mut call: impl FnMut(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let _guard = fork::block();
        self.require_usable()?;
        Arc::clone(self.inner.connection()).with_storage(repeatable, || call(self))
    }

    pub(super) fn require_usable(&self) -> Result<()> {
        if self.is_usable() {
            return Ok(());
        }
        let message = "the session stayed with the parent process, or its descriptor was closed";
        Err(Error::new(ErrorKind::StreamLost, message))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}
