//! A key's tags and certificates, which are all that can change in its record.

use teasel_descriptor::certificate::Certificate;
use teasel_descriptor::command::{GetCertificates, PutCertificates, SetTags, Which};
use teasel_descriptor::limits::{CERTIFICATES_LEN, HMAC_KEY_LEN, HMAC_KEY_MIN_LEN, TAGS_LEN};
use teasel_descriptor::tags::{Part, Tag, Tags};
use teasel_descriptor::{Fault, KeyType, Ownership, wire};

use super::keyring::{Keyring, Summary};
use super::quotas::Usage;
use crate::Result;
use crate::call::{Call, snapshot};
use crate::memory::{Bytes, zeroed};
use crate::platform::Platform;
use crate::session::{Caller, ROOT};
use crate::slices::Checked;
use crate::store::Entry;

impl Keyring {
    pub(super) fn serve_set_tags(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        let SetTags { key, tags } = call.plain_request()?;
        self.update(platform, caller, key, tags, None)
    }

    pub(super) fn serve_put_certificates<P: Platform>(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        let PutCertificates { key, tags } = call.request()?;
        let chain = snapshot::<P>(call.input()?, CERTIFICATES_LEN)?;
        self.update(platform, caller, key, tags, Some(&chain))
    }

    pub(super) fn serve_get_certificates<P: Platform>(
        &mut self,
        platform: &P,
        call: &mut Call,
    ) -> Result<()> {
        let GetCertificates(token) = call.request()?;
        let output = call.output()?;
        let chain = self.look_at(platform, &token)?.certificates;
        if let Some(room) = output.get(..chain.len()) {
            P::copy_out(chain, room);
        }
        call.reply::<GetCertificates>(&(chain.len() as u32))
    }

    /// Gives a key the tags `changes`, and `chain` in place of its certificates, in one write.
    pub fn update(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        which: Which,
        changes: Tags,
        chain: Option<&[u8]>,
    ) -> Result<()> {
        caller.uid()?;
        changes.check()?;
        if !changes.iter().all(|tag| tag.may_change()) {
            return Err(Fault::Malformed);
        }
        let key = self.fetch(platform, |entry| is_meant(entry, which))?;
        let (summary, ownership) = (Summary::of(&key.info), key.info.ownership);
        caller.require_owner(ownership.owner)?;

        let chain = chain.unwrap_or(key.certificates);
        let count = match key.body.key.public_half() {
            Some(public) => Certificate::check_chain(chain, &public)?,
            None if chain.is_empty() => 0,
            None => return Err(Fault::WrongKeyType),
        };
        let tags = merged(key.info.tags, changes, count, chain.len())?;
        let body_len = wire::encoded_len(&key.body)?;
        let mut body = zeroed(body_len + chain.len())?;
        wire::encode(&key.body, &mut body)?;
        body.at_mut(body_len..)?.set(chain)?;

        let (name, tags) = (which.name, Tags(&tags));
        let growth = Usage::of_key(tags).beyond(Usage::of_key(key.info.tags));
        growth.require_room(self.store.entries(platform)?, ownership.owner)?;
        (self.store).put_tagged(platform, name, ownership, summary, tags, &body)
    }
}

pub fn is_meant(entry: &Entry<Summary>, which: Which) -> bool {
    entry.is_named(which.name) && which.id.is_none_or(|id| id == entry.summary.id)
}

/// Checks the tags that a key of this type is to start with.
pub fn check_new(tags: Tags, key_type: KeyType) -> Result<()> {
    tags.check()?;
    if tags
        .iter()
        .any(|it| matches!(it, Tag::Certificates { .. } | Tag::Source(..)))
    {
        return Err(Fault::Malformed);
    }
    match tags.secret_len() {
        Some(_) if key_type != KeyType::Hmac => Err(Fault::WrongKeyType),
        _ => Ok(()),
    }
}

/// Checks that `caller` may store a key with these tags for `ownership`.
pub fn check_rights(tags: Tags, caller: Caller, ownership: Ownership) -> Result<()> {
    let is_for_ta = tags.owner_ta().is_some();
    if is_for_ta || tags.has(Tag::Permanent) {
        caller.require_owner(ROOT)?;
    }
    (!is_for_ta || ownership == Ownership::ROOT)
        .then_some(())
        .ok_or(Fault::Malformed)
}

/// Bytes in the secret of a key that is to be generated.
pub fn secret_len(tags: Tags, key_type: KeyType) -> Result<usize> {
    match tags.secret_len() {
        None => Ok(key_type.spec().secret_len),
        Some(len @ HMAC_KEY_MIN_LEN..=HMAC_KEY_LEN) => Ok(len),
        Some(_) => Err(Fault::BadLength),
    }
}

/// The tags of a record that has `count` certificates of `len` bytes in all.
fn merged(old: Tags, changes: Tags, count: usize, len: usize) -> Result<Bytes> {
    let chain = Tag::Certificates {
        count: count as u8,
        len: len as u32,
    };
    let is_kept = |tag: &Tag| !changes.iter().chain([chain]).any(|new| new.replaces(tag));
    let says_something = |tag: &Tag| {
        let is_about_chain = *tag == chain || tag.part() == Some(Part::Certificate);
        *tag != Tag::PublicHidden(false) && (count > 0 || !is_about_chain)
    };
    let all = old.iter().filter(is_kept).chain(changes.iter());
    let (mut encoded, mut end) = (zeroed(TAGS_LEN)?, 0);
    for tag in all.chain([chain]).filter(says_something) {
        end += wire::encode(&tag, encoded.at_mut(end..)?)?;
    }
    encoded.truncate(end);
    Ok(encoded)
}
