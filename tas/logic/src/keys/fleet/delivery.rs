//! Stores what a wrapped file holds.
//!
//! All of it is checked before any of it is stored. Each key gets a receipt of its own and the last
//! item gets the file's, so a delivery that was cut short goes on where it stopped.

use teasel_descriptor::certificate::Certificate;
use teasel_descriptor::command::{
    DeliverSecret, Delivered, NewKey, Provision, ReleaseSecrets, SecretInfo,
};
use teasel_descriptor::fleet::{Item, KeyItem, Owner, SecretItem, Wrapped};
use teasel_descriptor::limits::{
    DELIVERED_TAGS_LEN, DELIVERY_ITEMS, MESSAGE_LEN, SECRET_LEN, WRAPPED_LEN,
};
use teasel_descriptor::tags::Tags;
use teasel_descriptor::wire::{self, Packed};
use teasel_descriptor::{Fault, Name, Origin};

use super::identity::Identity;
use super::ledger::{Ledger, Receipt, receipt};
use super::wrapped;
use crate::Result;
use crate::call::{Call, snapshot};
use crate::keys::keyring::Admission;
use crate::keys::quotas::Usage;
use crate::keys::{Keys, owned, validate};
use crate::memory::{Bytes, zeroed};
use crate::platform::Platform;
use crate::relay::End;
use crate::session::{Caller, ROOT};
use crate::slices::Checked;

/// A wrapped file that is authentic, and the one who brought it.
struct Delivery<'a> {
    file: Wrapped<'a>,
    plaintext: Bytes,
    count: usize,
    caller: Caller,
}

impl<P: Platform> Keys<P> {
    pub(in crate::keys) fn release_secrets(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let ReleaseSecrets(vault) = call.request()?;
        let data = call.transform()?;
        let file = snapshot::<P>(data.input, WRAPPED_LEN)?;
        let (delivery, _) = self.accept(platform, caller, &file)?;

        let (mut secrets, mut len) = (zeroed(delivery.plaintext.len())?, 0);
        for (_, item) in delivery.items() {
            if let Item::Secret(
                secret @ SecretItem {
                    owner: Owner::User(_),
                    ..
                },
            ) = item
            {
                len += wire::encode(&secret, secrets.at_mut(len..)?)?;
            }
        }
        let secrets = secrets.at_mut(..len)?;
        let relay = End::new(platform)?.seal(platform, &vault, secrets)?;
        P::copy_out(secrets, data.output.at(..secrets.len())?);
        call.reply::<ReleaseSecrets>(&relay)
    }

    pub(in crate::keys) fn provision(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let Provision = call.request()?;
        let file = snapshot::<P>(call.input()?, WRAPPED_LEN)?;
        let (delivery, mut ledger) = self.accept(platform, caller, &file)?;

        let (mut report, mut len) = (zeroed(MESSAGE_LEN)?, 0);
        for (at, item) in delivery.items() {
            let receipt = delivery.receipt(platform, at)?;
            let is_last = at + 1 == delivery.count;
            let delivered = match item {
                Item::Key(_) if ledger.has(&receipt) => continue,
                Item::Key(item) => {
                    let admission = self.admit(platform, &delivery, &item)?;
                    ledger.write(platform, &mut self.keyring, Some((receipt, item.name)))?;
                    // Only in memory, and before the key, so that nothing can fail after that.
                    ledger.add(&receipt)?;
                    let key = validate::normalised(item.key);
                    Delivered::Key(self.keyring.insert(platform, &admission, key)?.info)
                }
                Item::Certificates { name, chain } => {
                    let (keyring, which) = (&mut self.keyring, name.into());
                    let count =
                        match keyring.update(platform, caller, which, Tags::NONE, Some(chain)) {
                            Ok(()) => Certificate::chain(chain).count() as u8,
                            // An attempt that was cut short brought the key, and it has been deleted since.
                            Err(Fault::NotFound | Fault::WrongCertificate)
                                if delivery.key_before(at, name).is_some() =>
                            {
                                0
                            }
                            Err(fault) => return Err(fault),
                        };
                    Delivered::Certificates { name, count }
                }
                Item::Secret(secret) => {
                    delivery.pass_on_if_owned(platform, &secret, false)?;
                    Delivered::Secret(SecretInfo {
                        name: secret.name,
                        ownership: secret.owner.ownership(),
                        len: secret.value.len() as u32,
                        owner_ta: secret.owner.ta(),
                    })
                }
            };
            len += wire::encode(&delivered, report.at_mut(len..)?)?;
            if is_last && !matches!(item, Item::Key(_)) {
                ledger.add(&receipt)?;
                ledger.write(platform, &mut self.keyring, None)?;
            }
        }
        call.reply::<Provision>(&Packed(report.at(..len)?))
    }

    /// Opens `file`, and checks that all of it can be stored.
    fn accept<'a>(
        &mut self,
        platform: &P,
        caller: Caller,
        file: &'a [u8],
    ) -> Result<(Delivery<'a>, Ledger)> {
        let uid = caller.uid()?;
        let file = Wrapped::parse(file)?;
        let ledger = Ledger::read(platform, &mut self.keyring)?;
        if !ledger.pin.admits(file.sender()) {
            return Err(Fault::WrongSender);
        }
        let identity = Identity::load(platform, &mut self.keyring)?.ok_or(Fault::NotAuthentic)?;
        (self.loaded.drivers).check(platform, &identity.provisioning.parts()?)?;
        let plaintext = wrapped::open(platform, &mut self.keyring, &identity, &file)?;
        let delivery = Delivery {
            count: count_items(&plaintext, file.has_secrets())?,
            file,
            plaintext,
            caller,
        };
        if ledger.has(&delivery.receipt(platform, delivery.count - 1)?) {
            return Err(Fault::Replayed);
        }

        let (mut receipts, mut needed) = (0, Usage::default());
        for (at, item) in delivery.items() {
            let (owner, usage) = match item {
                Item::Key(_) if ledger.has(&delivery.receipt(platform, at)?) => continue,
                Item::Key(item) => {
                    self.check_key(platform, &delivery, &item)?;
                    (item.owner.ownership().owner, Usage::of_key(item.tags))
                }
                Item::Secret(secret) => {
                    check_secret(caller, &secret)?;
                    delivery.pass_on_if_owned(platform, &secret, true)?;
                    (ROOT, Usage::default())
                }
                Item::Certificates { name, chain } => {
                    self.check_certificates(platform, &delivery, (at, name), chain)?
                }
            };
            needed = needed.plus(usage);
            needed.require_room(self.keyring.store.entries(platform)?, owner)?;
            receipts += usize::from(matches!(item, Item::Key(_)) || at + 1 == delivery.count);
        }
        ledger.require_room(uid, receipts)?;
        Ok((delivery, ledger))
    }

    fn check_key(&mut self, platform: &P, delivery: &Delivery, item: &KeyItem) -> Result<()> {
        // So that the report has room for every item.
        if item.tags.0.len() > DELIVERED_TAGS_LEN {
            return Err(Fault::TooLarge);
        }
        let key = validate::normalised(item.key);
        validate::check_private(&key)?;
        self.admit(platform, delivery, item)?;
        validate::check_halves(platform, &key)
    }

    /// Returns the key's owner, and the room that the chain needs.
    fn check_certificates(
        &mut self,
        platform: &P,
        delivery: &Delivery,
        (at, name): (usize, Name),
        chain: &[u8],
    ) -> Result<(u32, Usage)> {
        let (key, ownership, old_len) = match delivery.key_before(at, name) {
            Some(item) => (validate::normalised(item.key), item.owner.ownership(), 0),
            None => {
                let stored = self.keyring.fetch(platform, |entry| entry.is_named(name))?;
                delivery.caller.require_owner(stored.info.ownership.owner)?;
                (
                    stored.body.key,
                    stored.info.ownership,
                    stored.certificates.len(),
                )
            }
        };
        let usage = Usage::of_chain(chain.len()).beyond(Usage::of_chain(old_len));
        let public = key.public_half().ok_or(Fault::WrongKeyType)?;
        match Certificate::check_chain(chain, &public)? {
            0 => Err(Fault::BadCertificate),
            _ => Ok((ownership.owner, usage)),
        }
    }

    fn admit<'a>(
        &mut self,
        platform: &P,
        delivery: &Delivery<'a>,
        item: &KeyItem<'a>,
    ) -> Result<Admission<'a>> {
        if item.owner.ta() != item.tags.owner_ta() {
            return Err(Fault::Malformed);
        }
        let new = NewKey {
            name: item.name,
            ownership: item.owner.ownership(),
            uses: item.uses,
            destinations: item.destinations,
        };
        let provenance = (Origin::Provisioned, delivery.file.sender());
        let (caller, key_type) = (delivery.caller, item.key.key_type());
        (self.keyring).admit(platform, caller, (new, item.tags), key_type, provenance)
    }
}

impl Delivery<'_> {
    fn items(&self) -> impl Iterator<Item = (usize, Item<'_>)> {
        Packed(&self.plaintext).items().flatten().enumerate()
    }

    /// The key of this name among the items before `at`.
    fn key_before(&self, at: usize, name: Name) -> Option<KeyItem<'_>> {
        self.items().take(at).find_map(|(_, item)| match item {
            Item::Key(key) if key.name == name => Some(key),
            Item::Key(_) | Item::Secret(_) | Item::Certificates { .. } => None,
        })
    }

    /// Has the vault store or check a TA's secret. Any other has gone there by way of the relay.
    fn pass_on_if_owned(
        &self,
        platform: &impl Platform,
        secret: &SecretItem,
        check_only: bool,
    ) -> Result<()> {
        let Owner::Ta(ta) = secret.owner else {
            return Ok(());
        };
        let receipt = self.receipt(platform, self.count - 1)?;
        let request = DeliverSecret {
            name: secret.name,
            ta,
            sender: self.file.sender(),
            file: *receipt.first_chunk().ok_or(Fault::Internal)?,
            replace: secret.replace,
            check_only,
        };
        owned::deliver_secret(platform, &request, secret.value)
    }

    fn receipt(&self, platform: &impl Platform, at: usize) -> Result<Receipt> {
        let place = (at + 1 < self.count).then_some(at as u8);
        receipt(platform, self.file.enc(), place, self.caller.uid()?)
    }
}

/// Checks that the items are within the limit, can all be read and do not clash. There is at least one.
fn count_items(plaintext: &[u8], has_secrets: bool) -> Result<usize> {
    let items = || Packed(plaintext).items::<Item>();
    let mut count = 0;
    for item in items() {
        // They are authentic, so one that cannot be read was written by a later release.
        let item = item.map_err(|_| Fault::StoreVersion)?;
        if count == DELIVERY_ITEMS {
            return Err(Fault::TooLarge);
        }
        let clashes = (items().take(count).flatten()).any(|earlier| item.clashes_with(&earlier));
        if clashes || (matches!(item, Item::Secret(_)) && !has_secrets) {
            return Err(Fault::Malformed);
        }
        count += 1;
    }
    (count > 0).then_some(count).ok_or(Fault::Malformed)
}

fn check_secret(caller: Caller, secret: &SecretItem) -> Result<()> {
    caller.require_owner(secret.owner.ownership().owner)?;
    (secret.value.len() <= SECRET_LEN)
        .then_some(())
        .ok_or(Fault::TooLarge)
}
