//! The URI scheme: `teasel:NAME` is a key, and `teasel:` alone lists them.

use std::ffi::{CStr, CString, c_int};
use std::sync::LazyLock;

use gp_transport::{KeyInfo, KeyType, key_name};
use teasel_frontend::tee;

use super::hmac_key::{self, HmacKey};
use super::key::Key;
use super::stored::Stored;
use crate::ffi::{
    Callback, Descriptions, Offers, ParamList, Params, Result, dispatch, forget_failed_attempt,
    invalid, names, sys,
};

struct Loader {
    /// What is still to be loaded, last first.
    pending: Vec<Item>,
    /// The `OSSL_STORE_INFO` type that the program wants, or 0 for any.
    expected: c_int,
}

enum Item {
    Key(teasel_frontend::Key),
    Listed(KeyInfo),
}

pub fn offer(offers: &mut Offers) {
    static SETTABLE: LazyLock<Descriptions> = LazyLock::new(|| {
        Descriptions::new(
            Params::NONE,
            &[(names::STORE_EXPECT, sys::OSSL_PARAM_INTEGER)],
        )
    });
    LazyLock::force(&SETTABLE);
    let table = dispatch::Store::<Loader>::new()
        .store_open(Loader::open)
        .store_settable_ctx_params(|| Ok(SETTABLE.params()))
        .store_set_ctx_params(|own, params| {
            own.expected = params.integer(names::STORE_EXPECT)?.unwrap_or(own.expected);
            Ok(())
        })
        .store_load(Loader::load)
        .store_eof(|own| Ok(own.pending.is_empty() || !own.wants_keys()));
    offers.add(c"teasel", "", table);
}

impl Loader {
    fn open(uri: &CStr) -> Result<Loader> {
        // OpenSSL has just tried the URI as a file's name, and many programs show only one error.
        forget_failed_attempt();
        let uri = uri.to_string_lossy();
        let pending = match key_name(&uri).ok_or_else(|| invalid("the URI must be teasel:NAME"))? {
            "" => tee()?
                .list_keys()?
                .into_iter()
                .rev()
                .map(Item::Listed)
                .collect(),
            _ => vec![Item::Key(teasel_frontend::Key::open(&uri)?)],
        };
        Ok(Loader {
            pending,
            expected: 0,
        })
    }

    fn wants_keys(&self) -> bool {
        matches!(
            self.expected,
            0 | sys::OSSL_OBJECT_NAME | sys::OSSL_STORE_INFO_PUBKEY | sys::OSSL_STORE_INFO_PKEY
        )
    }

    fn load(&mut self, callback: Callback<'_>) -> Result<()> {
        match self
            .pending
            .pop()
            .ok_or_else(|| invalid("there is nothing more to load"))?
        {
            Item::Key(opened) => self.load_key(&opened, callback),
            Item::Listed(info) => list(&info, callback),
        }
    }

    fn load_key(&self, opened: &teasel_frontend::Key, callback: Callback<'_>) -> Result<()> {
        let private = self.expected != sys::OSSL_STORE_INFO_PUBKEY;
        match (opened.public_key(), opened.stored()) {
            (Some(public), _) => {
                let key = Key::new(public, private.then(|| Stored::opened(opened.clone())))?;
                callback.offer(key.kind.name(), key)
            }
            (None, Some(key)) if private && key.info().key_type == KeyType::Hmac => {
                callback.offer(hmac_key::NAME, HmacKey(key.clone()))
            }
            (None, _) => Err(invalid(
                "this is a symmetric key: an HMAC key loads as a private key, \
                 and an AES key's name is the key of the teasel-aes ciphers",
            )),
        }
    }
}

fn list(info: &KeyInfo, callback: Callback<'_>) -> Result<()> {
    let [uri, description] = [format!("teasel:{}", info.name), info.key_type.to_string()]
        .map(|text| CString::new(text).unwrap_or_default());
    let object = ParamList::new()
        .integer(names::OBJECT_TYPE, &sys::OSSL_OBJECT_NAME)
        .text(names::OBJECT_DATA, &uri)
        .text(names::OBJECT_DESCRIPTION, &description);
    callback.call(object.params())
}
