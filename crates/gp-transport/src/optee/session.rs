use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::instance_lock::InstanceLock;
use super::owners::Owners;
use super::{Connection, errors, libteec};
use crate::gp::{self, Login, Param, Parents, code};
use crate::os::fork::Process;
use crate::{Error, ErrorKind, Result, Ta};

/// What to open a session with.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// Any TA.
    Uuid(u128),
    /// One of ours.
    Ta(Ta),
    /// An instance of one of ours that counts against the limit for all processes. Past the limit,
    /// opening fails with [`ErrorKind::NoRoom`].
    CountedInstance(Ta),
}

/// A session that is used and closed only by the process that opened it, on an intact connection.
pub(crate) struct Session {
    // In the order in which they are released.
    session: gp::Session,
    _instance_lock: Option<InstanceLock>,
    connection: Arc<Connection>,
    owner: Process,
    /// Its entry in the device's table of owners.
    index: Option<usize>,
}

impl Session {
    pub fn open(
        connection: &Arc<Connection>,
        target: Target,
        login: Login,
        params: &mut [Param<'_>; 4],
    ) -> Result<Session> {
        let (uuid, instance_lock) = match target {
            Target::Uuid(uuid) => (uuid, None),
            Target::Ta(ta) => (ta.uuid_bits(), None),
            Target::CountedInstance(ta) => {
                let at_limit = || Error::new(ErrorKind::NoRoom, "every instance is in use");
                let lock = InstanceLock::take(connection, ta).ok_or_else(at_limit)?;
                (ta.uuid_bits(), Some(lock))
            }
        };
        // Only sessions without a login stay open between calls, and so can be left behind.
        let device = (connection.device.as_ref()).filter(|_| login == Login::Public);
        let context = &connection.context;
        let mut open = || {
            device.inspect(|device| device.release_orphans());
            gp::Session::open(context, uuid, login, params)
        };
        // Any session may need its TA loaded.
        let opened = connection.with_storage(true, || {
            wait_for_room(&mut open).map_err(|error| errors::explain_load(error, uuid, context))
        });
        let mut session = opened.map_err(|error| match target {
            Target::Uuid(_) => error,
            _ => errors::explain_login(error, login),
        })?;
        let index = device.and_then(|device| {
            let id = libteec::session_id(session.as_bytes(), context.address())?;
            device.fd.owners()?.add_session(id)
        });
        Ok(Session {
            session,
            _instance_lock: instance_lock,
            connection: Arc::clone(connection),
            owner: Process::current(),
            index,
        })
    }

    pub fn connection(&self) -> &Arc<Connection> {
        &self.connection
    }

    /// False in a child, where using or closing the session would disturb the parent.
    pub fn is_usable(&self) -> bool {
        self.owner == Process::current() && self.connection.is_intact()
    }

    pub fn invoke(
        &mut self,
        command: u32,
        params: &mut [Param<'_>; 4],
        parents: &Parents,
    ) -> Result<()> {
        wait_for_room(|| self.session.invoke(command, params, parents))
    }

    fn owners(&self) -> Option<&Owners> {
        self.connection.device.as_ref()?.fd.owners()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.is_usable() {
            self.session.abandon();
        } else if let Some((owners, index)) = self.owners().zip(self.index) {
            owners.remove_session(index);
        }
    }
}

/// Retries for about a second while other clients hold the TEE's memory. The TA has not run.
fn wait_for_room<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for doubling in 0..7 {
        match attempt() {
            Err(error) if error.code_below_ta() == Some(code::OUT_OF_MEMORY) => {
                thread::sleep(Duration::from_millis(8 << doubling));
            }
            settled => return settled,
        }
    }
    attempt()
}
