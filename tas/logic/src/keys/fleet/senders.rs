//! The pinned sender and its spare, and how they hand over to others.

use serde::{Deserialize, Serialize};
use teasel_descriptor::command::{HandOver, PinSender, Senders};
use teasel_descriptor::fleet::Handover;
use teasel_descriptor::{Curve, Fault, Hash, PublicKey};

use super::Ledger;
use crate::Result;
use crate::call::Call;
use crate::keys::Keys;
use crate::keys::curves::{is_point, is_scalar};
use crate::memory::{Bytes, copied};
use crate::platform::{AsymmetricOperation, Platform};
use crate::primitives::hash;
use crate::session::{Caller, ROOT};

/// Whom the device is pinned to.
#[derive(Default)]
pub struct Pin {
    /// Empty until the device is pinned.
    pub sender: Bytes,
    /// Empty if there is none.
    pub spare: Bytes,
    pub serials: Serials,
}

/// What the serial number of each one's next handover must exceed. They are kept apart so that a
/// stolen sender cannot use up the spare's numbers. Stored: see docs/internals/formats.md.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub struct Serials {
    sender: u64,
    spare: u64,
}

impl<P: Platform> Keys<P> {
    pub(in crate::keys) fn pin_sender(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        let PinSender {
            senders,
            spare_serial,
        } = call.plain_request()?;
        caller.require_owner(ROOT)?;
        check(senders)?;
        let mut ledger = Ledger::read(platform, &mut self.keyring)?;
        // Asking again for the same senders is how a script recovers from a power cut.
        if !ledger.pin.sender.is_empty() && ledger.pin.senders() != senders {
            return Err(Fault::AlreadyPinned);
        }
        let mut serials = ledger.pin.serials;
        if ledger.pin.sender.is_empty() && senders.spare.is_some() {
            serials.spare = spare_serial;
        }
        ledger.pin = Pin::new(senders, serials)?;
        ledger.write(platform, &mut self.keyring, None)
    }

    pub(in crate::keys) fn hand_over(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let HandOver(file) = call.plain_request()?;
        caller.require_owner(ROOT)?;
        let signed = Handover::parse(file)?;
        let handover = signed.content;
        verify(platform, handover.signer, &[signed.bytes], signed.signature)?;
        let (sender, spare) = (handover.sender, handover.spare);
        check(Senders { sender, spare })?;
        let mut ledger = Ledger::read(platform, &mut self.keyring)?;
        ledger.pin = ledger.pin.after(&handover)?;
        ledger.write(platform, &mut self.keyring, None)?;
        call.reply::<HandOver>(&ledger.pin.senders())
    }
}

impl Pin {
    pub fn new(senders: Senders, serials: Serials) -> Result<Pin> {
        Ok(Pin {
            sender: copied(senders.sender)?,
            spare: copied(senders.spare.unwrap_or_default())?,
            serials,
        })
    }

    /// Whether a wrapped file may come from `sender`.
    pub fn admits(&self, sender: Option<&[u8]>) -> bool {
        let pinned = self.senders();
        self.sender.is_empty()
            || sender.is_some_and(|it| it == pinned.sender || Some(it) == pinned.spare)
    }

    fn senders(&self) -> Senders<'_> {
        Senders {
            sender: &self.sender,
            spare: (!self.spare.is_empty()).then_some(&self.spare),
        }
    }

    /// The pin after a handover whose signature is good.
    fn after(&self, handover: &Handover) -> Result<Pin> {
        if self.sender.is_empty() {
            return Err(Fault::NotPinned);
        }
        let (old, serial) = (self.senders(), handover.serial);
        let new = Senders {
            sender: handover.sender,
            spare: (handover.spare).or(old.spare.filter(|spare| *spare != handover.sender)),
        };
        // Its signer may be pinned no more, yet a script must be able to repeat it after a power cut.
        if new == old && serial == self.serials.sender {
            return Pin::new(old, self.serials);
        }
        let by_spare = old.spare == Some(handover.signer);
        if !by_spare && handover.signer != old.sender {
            return Err(Fault::WrongSender);
        }
        let last = if by_spare {
            self.serials.spare
        } else {
            self.serials.sender
        };
        if serial <= last {
            return Err(Fault::StaleHandover);
        }
        // Or whoever stole the sender's key could shut the spare out.
        let names_spare = handover.spare.is_some() && handover.spare != old.spare;
        if new.spare != old.spare && old.spare.is_some() && !by_spare {
            return Err(Fault::OnlySpare);
        }
        let spare = if by_spare || names_spare {
            serial
        } else {
            self.serials.spare
        };
        let sender = serial;
        Pin::new(new, Serials { sender, spare })
    }
}

/// Checks that the P-256 key `signer` signed `parts`, one after another.
pub fn verify(
    platform: &impl Platform,
    signer: &[u8],
    parts: &[&[u8]],
    signature: &[u8],
) -> Result<()> {
    let curve = Curve::P256;
    let (r, s) = signature.split_at(signature.len() / 2);
    let key = PublicKey::Ec {
        curve,
        point: signer,
    };
    let digest = hash(platform, Hash::Sha256, parts)?;
    let is_valid = is_point(curve, signer)?
        && is_scalar(curve, r)?
        && is_scalar(curve, s)?
        && platform.load_public(&key)?.verify(&digest, signature)?;
    is_valid.then_some(()).ok_or(Fault::NotAuthentic)
}

fn check(Senders { sender, spare }: Senders) -> Result<()> {
    for point in [Some(sender), spare].into_iter().flatten() {
        if !is_point(Curve::P256, point)? {
            return Err(Fault::BadKey);
        }
    }
    (spare != Some(sender)).then_some(()).ok_or(Fault::BadKey)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keys are letters here, and `-` is none.
    fn letters(text: &'static str) -> Senders<'static> {
        let (sender, spare) = text.as_bytes().split_at(1);
        let spare = Some(spare).filter(|spare| *spare != b"-");
        Senders { sender, spare }
    }

    /// Takes a device that is pinned to `start` through handovers: signer, serial and new keys.
    fn follow(start: &'static str, steps: &[(&str, u64, &'static str)], end: Result<&'static str>) {
        let mut pin = Pin::new(letters(start), Serials::default());
        for &(signer, serial, new) in steps {
            let (signer, Senders { sender, spare }) = (signer.as_bytes(), letters(new));
            pin = pin.unwrap().after(&Handover {
                signer,
                serial,
                sender,
                spare,
            });
        }
        let senders = pin.as_ref().map(Pin::senders).map_err(|fault| *fault);
        assert_eq!(senders, end.map(letters), "{steps:?}");
    }

    #[test]
    fn the_sender_or_the_spare_hands_over_and_nobody_else() {
        follow("as", &[("a", 1, "b-")], Ok("bs"));
        follow("as", &[("a", 1, "bs"), ("a", 1, "bs")], Ok("bs"));
        follow("as", &[("s", 1, "s-")], Ok("s-"));
        follow("as", &[("s", 1, "bt")], Ok("bt"));
        follow("a-", &[("a", 1, "as")], Ok("as"));
        follow("as", &[("x", 1, "x-")], Err(Fault::WrongSender));
        follow(
            "as",
            &[("a", 1, "b-"), ("a", 2, "c-")],
            Err(Fault::WrongSender),
        );
    }

    #[test]
    fn the_spare_takes_a_device_back_from_a_stolen_sender() {
        follow("as", &[("a", 1, "xy")], Err(Fault::OnlySpare));
        follow("as", &[("a", u64::MAX, "s-")], Err(Fault::OnlySpare));
        let steps = [("a", u64::MAX, "x-"), ("s", 5, "b-"), ("b", 6, "c-")];
        follow("as", &steps, Ok("cs"));
    }

    #[test]
    fn no_handover_can_be_played_again() {
        let stale = Err(Fault::StaleHandover);
        follow(
            "a-",
            &[("a", 1, "b-"), ("b", 2, "a-"), ("a", 1, "b-")],
            stale,
        );
        follow(
            "as",
            &[("s", 1, "b-"), ("b", 2, "c-"), ("s", 1, "b-")],
            stale,
        );
        follow(
            "a-",
            &[("a", 1, "ba"), ("b", 2, "c-"), ("a", 1, "ba")],
            stale,
        );
    }
}
