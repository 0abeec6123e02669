//! Sends public-key arithmetic to the worker TA, where the firmware allows it, and else to the keys TA.

use std::thread;
use std::time::{Duration, Instant};

use teasel_descriptor::command::{Command, Status};

use super::channel::{Channel, Via};
use super::{Bulk, Tee};
use crate::os::fork;
use crate::{Error, ErrorKind, Login, Result, Ta};

/// A process that is stopped keeps its turn, so a client that has waited this long may take a spare one.
const WAIT_FOR_SPARE: Duration = Duration::from_secs(2 * 60);
const LONGEST_WAIT: Duration = Duration::from_secs(20 * 60);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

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
            (true, _) => self.in_turn(|| {
                let mut channel = Channel::new(self.backend_handle(), Ta::Worker);
                self.past_reset::<C, T>(read, |read| {
                    channel.call(Via::Login(login), command, &mut bulk, read)
                })
            }),
            (false, Login::Public) => self.call(Ta::Keys, command, bulk, read),
            (false, _) => self.call_as(login, Ta::Keys, command, bulk, read),
        }
    }

    /// Waiting for the turn takes none of OP-TEE's few threads, and does not hold up a `fork`.
    fn in_turn<T>(&self, generate: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        while start.elapsed() < LONGEST_WAIT {
            let (guard, spare) = (fork::block(), start.elapsed() > WAIT_FOR_SPARE);
            if let Some(_turn) = self.backend_handle().turn_to_generate(spare)? {
                return generate();
            }
            drop(guard);
            thread::sleep(POLL_INTERVAL);
        }
        Err(Error::new(
            ErrorKind::NoRoom,
            "other processes have been generating RSA keys for twenty minutes; end any that is stopped, and try again",
        ))
    }
}
