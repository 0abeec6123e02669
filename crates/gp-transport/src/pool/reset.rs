//! Carries the verdict of a reset from the vault to the keys TA.
//!
//! Any call that finds the keys locked does so and tries again, so that after a power cut the first
//! program to need a key finds the reset either complete or never begun.

use teasel_descriptor::command::{Command, DecideReset, FinishReset, LatestReset, ResetState};

use super::channel::Via;
use super::{Bulk, Tee};
use crate::{ErrorKind, Fault, Login, Result, Ta};

impl Tee {
    /// Completes or abandons the reset that the keys TA is prepared for, if there is one.
    pub(crate) fn settle_reset(&self) -> Result<()> {
        let latest = self.step(Ta::Keys, &LatestReset, Ok)?;
        let Some(ResetState::Prepared(offer)) = latest else {
            return Ok(());
        };
        let verdict = self.step(Ta::Vault, &DecideReset(offer.id), Ok)?;
        self.step(Ta::Keys, &FinishReset(verdict), Ok)
    }

    /// Makes a call, and makes it again if it had no effect because a reset was unsettled.
    pub(super) fn call_via<C: Command, T>(
        &self,
        via: Via,
        ta: Ta,
        command: &C,
        mut bulk: Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        self.past_reset::<C, T>(read, |read| {
            self.with_channel(ta, |channel| channel.call(via, command, &mut bulk, read))
        })
    }

    /// The same for any `call`, which hands its reply to the reader that it is given.
    pub(super) fn past_reset<C: Command, T>(
        &self,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
        mut call: impl FnMut(&mut dyn FnMut(C::Reply<'_>) -> Result<T>) -> Result<T>,
    ) -> Result<T> {
        let mut read = Some(read);
        let mut attempt = || call(&mut |reply| read.take().ok_or(Fault::Internal)?(reply));
        match attempt() {
            Err(error) if error.kind() == ErrorKind::Refused(Fault::ResetPending) => {
                self.settle_reset().and_then(|()| attempt())
            }
            settled => settled,
        }
    }

    fn step<C: Command, T>(
        &self,
        ta: Ta,
        command: &C,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        let (via, mut bulk) = (Via::Login(Login::Public), Bulk::NONE);
        self.with_channel(ta, |channel| channel.call(via, command, &mut bulk, read))
    }
}
