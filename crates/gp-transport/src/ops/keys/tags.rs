//! What can change in a stored key's record: its certificates, and its labels in PKCS#11.

use teasel_descriptor::certificate::Certificate;
use teasel_descriptor::command::{GetCertificates, PutCertificates, SetTags, Which};
use teasel_descriptor::tags::{Tag, Tags};
use teasel_descriptor::{Name, wire};

use crate::pool::Bulk;
use crate::{Error, ErrorKind, Fault, KeyId, Login, Result, StoredKey, Ta, Tee, limits};

/// Most chains fit, and mapping room for the longest would cost more than reading one.
const USUAL_LEN: usize = 4096;

/// A key's [`Tag`]s.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct TagList(pub(super) Vec<u8>);

impl TagList {
    /// A list of `tags`, if each is within its limit and the only one of its kind.
    pub fn new<'a>(tags: impl IntoIterator<Item = Tag<'a>>) -> Result<TagList> {
        let mut list = Vec::new();
        for tag in tags {
            let start = list.len();
            list.resize(start + wire::encoded_len(&tag)?, 0);
            wire::encode(&tag, &mut list[start..])?;
        }
        Tags(&list).check()?;
        Ok(TagList(list))
    }

    /// The tags, to be searched.
    pub fn get(&self) -> Tags<'_> {
        Tags(&self.0)
    }
}

impl Tee {
    /// Stores DER certificates with a key, in place of any that it has, as its owner or root. The
    /// first must be the key's own, and the others are its issuers.
    pub fn put_certificates(&self, name: &str, chain: &[Vec<u8>]) -> Result<()> {
        if chain.is_empty() {
            return Err(Error::invalid("there is no certificate").about("key", name));
        }
        self.replace_certificates(name, None, chain, &TagList::default())
    }

    /// Removes a key's certificates, if it has any, as its owner or root.
    pub fn delete_certificates(&self, name: &str) -> Result<()> {
        self.replace_certificates(name, None, &[], &TagList::default())
    }

    fn replace_certificates(
        &self,
        name: &str,
        id: Option<KeyId>,
        chain: &[Vec<u8>],
        tags: &TagList,
    ) -> Result<()> {
        with_key(name, id, |key| {
            let (input, tags) = (joined(chain)?, tags.get());
            let request = PutCertificates { key, tags };
            self.call_as(Login::User, Ta::Keys, &request, Bulk::In(&input), Ok)
        })
    }
}

impl StoredKey {
    /// The certificates that are stored with the key now, as DER, its own first. There may be none.
    pub fn certificates(&self) -> Result<Vec<Vec<u8>>> {
        let request = GetCertificates(self.token());
        for room in [USUAL_LEN, limits::CERTIFICATES_LEN] {
            let mut output = vec![0; room];
            let len = self.call(&request, Bulk::Out(&mut output), Ok)?;
            if let Some(chain) = output.get(..len as usize) {
                let each = Certificate::chain(chain).map(|one| one.map(|one| one.der.to_vec()));
                return each
                    .map(|one| one.map_err(|_| Error::bad_reply()))
                    .collect();
            }
        }
        Err(Error::bad_reply())
    }

    /// Replaces the key's certificates with `chain`, which may be empty, and sets `tags` in the same
    /// step. It is for the owner or root.
    pub fn set_certificates(&self, chain: &[Vec<u8>], tags: &TagList) -> Result<()> {
        let info = self.info();
        (self.tee()).replace_certificates(&info.name, Some(info.id), chain, tags)
    }

    /// Sets `tags`, each in place of any of its kind, as the owner or root. [`info`](Self::info)
    /// goes on telling how the key was when it was opened.
    pub fn set_tags(&self, tags: &TagList) -> Result<()> {
        with_key(&self.info().name, Some(self.info().id), |key| {
            let tags = tags.get();
            let request = SetTags { key, tags };
            (self.tee()).call_as(Login::User, Ta::Keys, &request, Bulk::NONE, Ok)
        })
    }
}

/// Hands `work` the wire form of a key's name; a failure names the key.
pub(super) fn with_key<T>(
    name: &str,
    id: Option<KeyId>,
    work: impl FnOnce(Which<'_>) -> Result<T>,
) -> Result<T> {
    let which = Name::new(name).map(|name| Which { name, id });
    let outcome = which.map_err(Error::from).and_then(work);
    outcome.map_err(|error| error.about("key", name))
}

fn joined(chain: &[Vec<u8>]) -> Result<Vec<u8>> {
    let (most, longest) = (limits::CERTIFICATES, limits::CERTIFICATES_LEN);
    if chain.len() > most || chain.iter().map(Vec::len).sum::<usize>() > longest {
        let message = format!("a key has up to {most} certificates, of {longest} bytes in all");
        return Err(Error::new(ErrorKind::Refused(Fault::TooLarge), message));
    }
    for certificate in chain {
        Certificate::parse(certificate)?;
    }
    Ok(chain.concat())
}
