//! What is known of a stored key. A listing gives most of it, and the rest is fetched when asked for.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use cryptoki_sys::CKR_KEY_TYPE_INCONSISTENT;
use gp_transport::descriptor::tags::{Part, Tag};
use gp_transport::{KeyInfo, PublicKey, StoredKey, marker};
use teasel_frontend::tee;

use crate::error::Result;

/// Two threads may both fetch, so that neither cell is ever locked during a call or a `fork`.
pub struct Record {
    pub info: KeyInfo,
    pub(super) asked: Moment,
    key: OnceLock<StoredKey>,
    chain: OnceLock<Vec<Vec<u8>>>,
}

/// When the TEE was asked for a record. A slow search must not undo another thread's change.
pub type Moment = Instant;

impl Record {
    /// `earlier` is the same key as it was known before. A key that is open stays open.
    pub fn listed(info: KeyInfo, asked: Moment, earlier: Option<&Arc<Record>>) -> Arc<Record> {
        let key = earlier.map(|it| it.key.clone()).unwrap_or_default();
        let chain = OnceLock::new();
        Arc::new(Record {
            info,
            asked,
            key,
            chain,
        })
    }

    pub fn opened(key: StoredKey) -> Arc<Record> {
        Record::opened_at(key, Moment::now())
    }

    fn opened_at(key: StoredKey, asked: Moment) -> Arc<Record> {
        let (info, chain) = (key.info().clone(), OnceLock::new());
        Arc::new(Record {
            info,
            asked,
            key: key.into(),
            chain,
        })
    }

    /// The same key as it is now.
    pub fn refreshed(&self) -> Result<Arc<Record>> {
        let asked = Moment::now();
        Ok(Record::opened_at(self.open()?, asked))
    }

    pub fn key(&self) -> Result<&StoredKey> {
        fetch_once(&self.key, || self.open())
    }

    pub fn public_key(&self) -> Result<&PublicKey> {
        Ok(self.key()?.public_key().ok_or(CKR_KEY_TYPE_INCONSISTENT)?)
    }

    pub fn chain(&self) -> Result<&[Vec<u8>]> {
        if self.info.certificates == 0 {
            return Ok(&[]);
        }
        Ok(fetch_once(&self.chain, || {
            Ok(self.key()?.certificates()?)
        })?)
    }

    pub fn shows_public(&self) -> bool {
        let is_hidden = self.info.tags.get().has(Tag::PublicHidden(true));
        self.info.key_type.spec().public.is_some() && !is_hidden
    }

    pub fn label(&self, part: Part) -> &str {
        let own = self.info.tags.get().label(part);
        own.or(self.info.label.as_deref())
            .unwrap_or(&self.info.name)
    }

    pub fn id(&self, part: Part) -> &[u8] {
        let own = self.info.tags.get().object_id(part);
        own.or(self.info.object_id.as_deref())
            .unwrap_or(&self.info.id)
    }

    fn open(&self) -> Result<StoredKey> {
        Ok(tee()?.open_key_by_id(&marker::id_prefix(&self.info.id))?)
    }
}

fn fetch_once<T>(cell: &OnceLock<T>, fetch: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = fetch()?;
    crate::token::with(|_| Ok(cell.get_or_init(|| value)))
}
