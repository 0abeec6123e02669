//! The `Digest` command.

use teasel_descriptor::command::{Digest, Progress, Step};
use teasel_descriptor::{Fault, Hash};

use super::spares::Keyed;
use super::streams::State;
use super::{Secret, Secrets, Symmetric};
use crate::call::Call;
use crate::platform::{DigestOperation, Input, MacOperation, Platform};
use crate::primitives::{Output, hmac_key_block};
use crate::{Result, SessionId};

impl<P: Platform> Symmetric<P> {
    pub fn digest(
        &mut self,
        platform: &P,
        secrets: &mut impl Secrets,
        session: SessionId,
        call: &mut Call,
    ) -> Result<()> {
        let Digest { step, finish } = call.request()?;
        let (place, mut state) = match step {
            Step::Start(start) => {
                let key = secrets.for_digest(platform, start.key)?;
                let stored = key.and_then(|key| key.stored);
                let place = (!finish)
                    .then(|| self.streams.admit(session, stored))
                    .transpose()?;
                (place, self.start_digest(platform, start.hash, key)?)
            }
            Step::Continue(id) => {
                let (place, state) = self.streams.take(session, id)?;
                ((!finish).then_some(place), state)
            }
        };
        let input = Input::Shared(call.input()?);
        let Some(place) = place else {
            let digest = self.finish_digest(state, input)?;
            return call.reply::<Digest>(&Progress::Finished(&digest));
        };
        match &mut state {
            State::Digest(_, digest) => digest.update(input),
            State::Mac(_, mac) => mac.operation.update(input),
            State::Gcm(..) => return Err(Fault::NoStream),
        }
        call.reply::<Digest>(&Progress::Open(self.streams.put(place, state)))
    }

    fn start_digest(&mut self, platform: &P, hash: Hash, key: Option<Secret>) -> Result<State<P>> {
        let Some(Secret { bytes: key, .. }) = key else {
            return Ok(State::Digest(
                hash,
                self.digests.take(hash, || platform.digest(hash))?,
            ));
        };
        let mut mac = self
            .macs
            .take(hash, || platform.mac(hash).map(Keyed::new))?;
        mac.ensure_key(key, |mac| {
            mac.set_key(&hmac_key_block(platform, hash, key)?)
        })?;
        mac.operation.start();
        Ok(State::Mac(hash, mac))
    }

    fn finish_digest(&mut self, state: State<P>, last: Input) -> Result<Output> {
        let (State::Digest(hash, _) | State::Mac(hash, _)) = state else {
            return Err(Fault::NoStream);
        };
        let mut output = Output::for_hash(hash);
        if let State::Digest(_, mut digest) = state {
            digest.finish(last, &mut output);
            self.digests.keep(hash, digest);
        } else if let State::Mac(_, mut mac) = state {
            mac.operation.finish(last, &mut output);
            self.macs.keep(hash, mac);
        }
        Ok(output)
    }
}
