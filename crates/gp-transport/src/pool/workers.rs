//! Sends public-key arithmetic to the worker TA, where the firmware allows it, and else to the keys TA.

use teasel_descriptor::command::{Command, Status};

use super::channel::{Channel, Via};
use super::{Bulk, Tee};
use crate::os::fork;
use crate::{Login, Result, Ta};

impl Tee {
    /// Whether the firmware allows workers. The keys TA is asked once.
    pub(crate) fn has_workers(&self) -> Result<bool> {
        let known = &self.backend_handle().has_workers;
        if let Some(&answer) = known.get() {
            return Ok(answer);
        }
        let _guard = fork::block();
        let answer = self.call(Ta::Keys, &Status, Bulk::NONE, |status| Ok(status.workers))?;
        Ok(*known.get_or_init(|| answer))
    }

    /// Makes a call that uses a public or private key.
    pub(crate) fn compute<C: Command, T>(
        &self,
        command: &C,
        bulk: Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        let ta = if self.has_workers()? {
            Ta::Worker
        } else {
            Ta::Keys
        };
        self.call(ta, command, bulk, read)
    }

    /// Makes a call that searches for primes. That takes seconds, so it gets a worker of its own,
    /// and holds up no other thread.
    pub(crate) fn generate<C: Command, T>(
        &self,
        login: Login,
        command: &C,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut bulk = Bulk::NONE;
        match (self.has_workers()?, login) {
            (true, _) => {
                let _guard = fork::block();
                let mut channel = Channel::new(self.backend_handle(), Ta::Worker);
                channel.call(Via::Login(login), command, &mut bulk, read)
            }
            (false, Login::Public) => self.call(Ta::Keys, command, bulk, read),
            (false, _) => self.call_as(login, Ta::Keys, command, bulk, read),
        }
    }
}
