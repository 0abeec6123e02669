//! The URI scheme: `teasel:NAME` is a key and its certificates, and `teasel:` alone lists the keys.

use std::ffi::CString;

use gp_transport::{StoredKey, key_name};
use teasel_frontend::{Key, Result, invalid, tee};

use crate::ffi::{Object, Store, Wanted};
use crate::keys;

/// What is still to be loaded, last first.
pub struct Uri(Vec<Item>);

enum Item {
    Key(Key),
    /// All of a key's certificates, of which there were some when it was opened.
    Chain(StoredKey),
    Certificate(Vec<u8>),
    Listed(String),
}

impl Store for Uri {
    fn open(uri: &str) -> Result<Uri> {
        if key_name(uri) == Some("") {
            let keys = tee()?.list_keys()?.into_iter().rev();
            return Ok(Uri(keys.map(|info| Item::Listed(info.name)).collect()));
        }
        let key = Key::open(uri)?;
        let certified = key.stored().filter(|key| key.info().certificates > 0);
        let chain = certified.cloned().map(Item::Chain);
        Ok(Uri(chain.into_iter().chain([Item::Key(key)]).collect()))
    }

    fn is_finished(&self, wanted: Wanted) -> bool {
        !self.0.iter().any(|item| item.is(wanted))
    }

    fn next(&mut self, wanted: Wanted) -> Result<Object> {
        self.0.retain(|item| item.is(wanted));
        match self
            .0
            .pop()
            .ok_or_else(|| invalid("there is nothing more to load"))?
        {
            Item::Key(key) => keys::private_key(key).map(Object::Key),
            Item::Chain(key) => {
                let chain = key.certificates()?.into_iter().rev();
                self.0.extend(chain.map(Item::Certificate));
                self.next(wanted)
            }
            Item::Certificate(der) => Ok(Object::Certificate(der)),
            Item::Listed(name) => Ok(Object::Name(
                CString::new(format!("teasel:{name}")).unwrap_or_default(),
            )),
        }
    }
}

impl Item {
    fn is(&self, wanted: Wanted) -> bool {
        let own = match self {
            Item::Key(_) | Item::Listed(_) => Wanted::Keys,
            Item::Chain(_) | Item::Certificate(_) => Wanted::Certificates,
        };
        wanted == own || wanted == Wanted::All
    }
}

/// The first certificate of the key `name`.
pub fn own_certificate(name: &str) -> Result<Vec<u8>> {
    let key = Key::open(name)?;
    let chain = key.stored().map(StoredKey::certificates).transpose()?;
    chain.into_iter().flatten().next().ok_or_else(|| {
        invalid(format!(
            "{name} has no certificate; `teasel cert put` stores one"
        ))
    })
}
