//! What a wrapped file delivers. Here is refused what the device would refuse, perhaps long after.

use serde::Serialize;
use teasel_descriptor::certificate::Certificate;
use teasel_descriptor::fleet::{Item, KeyItem, Owner, SecretItem};
use teasel_descriptor::tags::{Tag, Tags};
use teasel_descriptor::wire::{self, Packed};
use teasel_descriptor::{Fault, Name, Ownership, PrivateKey, UseBits, Uses, limits};
use zeroize::Zeroizing;

use crate::{Error, Result};

/// All that one wrapped file delivers.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Contents<'a> {
    /// New keys.
    pub keys: Vec<Parcel<'a>>,
    /// Secrets.
    pub secrets: Vec<Secret<'a>>,
    /// The name of one of `keys` or of a stored key, and DER certificates with the key's own first.
    /// They take the place of any that the key has.
    pub certificates: Vec<(&'a str, &'a [Vec<u8>])>,
}

/// A key to deliver, with the name and rules that it will have on the device.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Parcel<'a> {
    /// Its name.
    pub name: &'a str,
    /// The key.
    pub key: PrivateKey<'a>,
    /// Its owner and group, by their numbers on the device. At first root and none.
    pub ownership: Ownership,
    /// The UUID of a TA that owns it instead, so that Linux can neither read nor use it. At first none.
    pub owner_ta: Option<u128>,
    /// Its uses. At first `None`, which is all that fit its type.
    pub uses: Option<Uses>,
    /// Stored keys from the same sender that it may re-encrypt messages for. At first none.
    pub destinations: &'a [String],
    /// Whether a reset keeps it. At first not.
    pub permanent: bool,
}

/// A secret to deliver.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Secret<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its value.
    pub value: &'a [u8],
    /// Its owner and group, by their numbers on the device. At first root and none.
    pub ownership: Ownership,
    /// The UUID of a TA that owns it instead, so that Linux can neither read nor use it. At first none.
    pub owner_ta: Option<u128>,
    /// Whether it may take the place of another value. At first not.
    pub replace: bool,
}

/// The parts of a key's item that are encoded in their turn.
pub(crate) struct Lists {
    destinations: Zeroizing<Vec<u8>>,
    tags: Zeroizing<Vec<u8>>,
}

impl<'a> Parcel<'a> {
    /// A parcel with the default rules.
    pub fn new(name: &'a str, key: PrivateKey<'a>) -> Self {
        Self {
            name,
            key,
            ownership: Ownership::ROOT,
            owner_ta: None,
            uses: None,
            destinations: &[],
            permanent: false,
        }
    }

    pub(crate) fn lists(&self) -> Result<Lists> {
        if self.destinations.len() > limits::DESTINATIONS {
            return Err(refused("key", self.name)(Fault::TooLarge));
        }
        let names = self.destinations.iter().map(|name| Name::new(name));
        let names: std::result::Result<Vec<_>, _> = names.collect();
        let owner = owner(self.ownership, self.owner_ta).ta().map(Tag::OwnerTa);
        let tags = Vec::from_iter(
            self.permanent
                .then_some(Tag::Permanent)
                .into_iter()
                .chain(owner),
        );
        Ok(Lists {
            destinations: encode(&names.map_err(refused("key", self.name))?)?,
            tags: encode(&tags)?,
        })
    }

    pub(crate) fn item(&self, lists: &'a Lists) -> Result<KeyItem<'a>> {
        let (key_type, refused) = (self.key.key_type(), refused("key", self.name));
        let uses = UseBits::new(self.uses.unwrap_or(key_type.uses()), key_type);
        let allowed = key_type.read_uses(uses).map_err(&refused)?;
        if !allowed.contains(Uses::REENCRYPT) && !self.destinations.is_empty() {
            return Err(refused(Fault::BadUses));
        }
        Ok(KeyItem {
            name: Name::new(self.name).map_err(refused)?,
            owner: owner(self.ownership, self.owner_ta),
            uses,
            destinations: Packed(&lists.destinations),
            tags: Tags(&lists.tags),
            key: self.key,
        })
    }
}

impl<'a> Secret<'a> {
    /// A secret with the default rules.
    pub fn new(name: &'a str, value: &'a [u8]) -> Self {
        Self {
            name,
            value,
            ownership: Ownership::ROOT,
            owner_ta: None,
            replace: false,
        }
    }

    fn item(&self) -> std::result::Result<Item<'a>, Fault> {
        if self.value.len() > limits::SECRET_LEN {
            return Err(Fault::TooLarge);
        }
        Ok(Item::Secret(SecretItem {
            name: Name::new(self.name)?,
            owner: owner(self.ownership, self.owner_ta),
            replace: self.replace,
            value: self.value,
        }))
    }
}

impl<'a> From<Parcel<'a>> for Contents<'a> {
    fn from(parcel: Parcel<'a>) -> Self {
        Contents {
            keys: vec![parcel],
            ..Contents::default()
        }
    }
}

impl Contents<'_> {
    /// The items, one after another.
    pub(crate) fn encode(&self) -> Result<Zeroizing<Vec<u8>>> {
        let count = self.keys.len() + self.secrets.len() + self.certificates.len();
        if !(1..=limits::DELIVERY_ITEMS).contains(&count) {
            return Err(Error::ItemCount(count));
        }
        let lists: Vec<_> = self.keys.iter().map(Parcel::lists).collect::<Result<_>>()?;
        let chains: Vec<_> = self.certificates.iter().map(|it| it.1.concat()).collect();

        let mut items = Vec::new();
        for secret in &self.secrets {
            items.push(secret.item().map_err(refused("secret", secret.name))?);
        }
        for (parcel, lists) in self.keys.iter().zip(&lists) {
            items.push(Item::Key(parcel.item(lists)?));
        }
        for (&(name, _), chain) in self.certificates.iter().zip(&chains) {
            let item = self.certificates_item(name, chain);
            items.push(item.map_err(refused("certificates of", name))?);
        }
        for (at, item) in items.iter().enumerate() {
            if items[..at].iter().any(|earlier| item.clashes_with(earlier)) {
                return Err(Error::Twice(item.name().to_string()));
            }
        }
        encode(&items)
    }

    fn certificates_item<'b>(
        &self,
        name: &'b str,
        chain: &'b [u8],
    ) -> std::result::Result<Item<'b>, Fault> {
        let count = Certificate::chain(chain).try_fold(0, |count, one| one.map(|_| count + 1))?;
        if count == 0 {
            return Err(Fault::BadCertificate);
        }
        if count > limits::CERTIFICATES || chain.len() > limits::CERTIFICATES_LEN {
            return Err(Fault::TooLarge);
        }
        if let Some(parcel) = self.keys.iter().find(|parcel| parcel.name == name) {
            let public = parcel.key.public_half().ok_or(Fault::WrongKeyType)?;
            Certificate::check_chain(chain, &public)?;
        }
        let name = Name::new(name)?;
        Ok(Item::Certificates { name, chain })
    }
}

/// Encodes `values` one after another, in a buffer that never moves.
pub(crate) fn encode(values: &[impl Serialize]) -> Result<Zeroizing<Vec<u8>>> {
    let encode = || {
        let len: std::result::Result<usize, _> = values.iter().map(wire::encoded_len).sum();
        let (mut buffer, mut end) = (Zeroizing::new(vec![0; len?]), 0);
        for value in values {
            end += wire::encode(value, &mut buffer[end..])?;
        }
        Ok(buffer)
    };
    encode().map_err(|_: Fault| Error::TooLarge)
}

fn owner(ownership: Ownership, ta: Option<u128>) -> Owner {
    ta.map_or(Owner::User(ownership), |uuid| Owner::Ta(uuid.to_be_bytes()))
}

fn refused(what: &str, name: &str) -> impl Fn(Fault) -> Error + use<> {
    let what = format!("{what} '{}'", name.escape_default());
    move |fault| Error::Unacceptable(what.clone(), fault)
}
