//! The `Digest` command.

use teasel_descriptor::command::{Digest, Progress, Step};
use teasel_descriptor::{Fault, Hash};

use super::streams::State;
use super::{Secret, Secrets, Symmetric};
use crate::call::Call;
use crate::hmac::OuterKey;
use crate::platform::{DigestOperation, Input, Platform};
use crate::primitives::Output;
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
        let (place, state) = match step {
            Step::Start(start) => {
                let key = secrets.for_digest(platform, start.key)?;
                let stored = key.and_then(|key| key.stored);
                let place = (!finish)
                    .then(|| self.streams.admit(platform, session, stored))
                    .transpose()?;
                (place, self.start_digest(platform, start.hash, key)?)
            }
            Step::Continue(id) => {
                let (place, state) = self.streams.take(session, id)?;
                ((!finish).then_some(place), state)
            }
        };
        let State::Digest(hash, mut digest, hmac) = state else {
            return Err(Fault::NoStream);
        };
        let input = Input::Shared(call.input()?);
        if let Some(place) = place {
            digest.update(input);
            let id = self.streams.put(place, State::Digest(hash, digest, hmac))?;
            return call.reply::<Digest>(&Progress::Open(id));
        }
        let mut output = Output::for_hash(hash);
        match hmac {
            Some(outer) => output = outer.finish(&mut digest, hash, input),
            None => digest.finish(input, &mut output),
        }
        self.digests.keep(hash, digest);
        call.reply::<Digest>(&Progress::Finished(&output))
    }

    fn start_digest(&mut self, platform: &P, hash: Hash, key: Option<Secret>) -> Result<State<P>> {
        let mut digest = self.digests.take(hash, || platform.digest(hash))?;
        let hmac = key.map(|key| OuterKey::start(&mut digest, hash, key.bytes));
        Ok(State::Digest(hash, digest, hmac.transpose()?))
    }
}
