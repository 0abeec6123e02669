//! The URI scheme: `teasel:NAME` is a key and its certificates, and `teasel:` alone lists the keys.

use std::ffi::{CStr, CString, c_int};
use std::sync::LazyLock;

use gp_transport::{KeyInfo, KeyType, StoredKey, key_name};
use teasel_frontend::tee;

use super::hmac_key::{self, HmacKey};
use super::key::Key;
use super::refusal::{SEEN_UNDER_FIPS, check_properties};
use super::stored::Stored;
use crate::ffi::{
    Callback, Descriptions, Host, Offers, ParamList, Params, Result, dispatch,
    forget_failed_attempt, invalid, names, sys,
};

struct Loader {
    /// What is still to be loaded, last first.
    pending: Vec<Item>,
    /// The `OSSL_STORE_INFO` type that the program wants, or 0 for any.
    expected: c_int,
    host: Host,
    /// The program's property query.
    query: Option<CString>,
}

enum Item {
    Key(teasel_frontend::Key),
    /// All of a key's certificates, of which there were some when it was opened.
    Chain(StoredKey),
    Certificate(Vec<u8>),
    Listed(KeyInfo),
}

pub fn offer(offers: &mut Offers) {
    static SETTABLE: LazyLock<Descriptions> = LazyLock::new(|| {
        Descriptions::new(
            Params::NONE,
            &[
                (names::STORE_EXPECT, sys::OSSL_PARAM_INTEGER),
                (names::PROPERTIES, sys::OSSL_PARAM_UTF8_STRING),
            ],
        )
    });
    LazyLock::force(&SETTABLE);
    let table = dispatch::Store::<Loader>::new()
        .store_open(Loader::open)
        .store_settable_ctx_params(|| Ok(SETTABLE.params()))
        .store_set_ctx_params(|own, params| {
            own.expected = params.integer(names::STORE_EXPECT)?.unwrap_or(own.expected);
            if let Some(query) = params.text(names::PROPERTIES)? {
                own.query = CString::new(query).ok();
            }
            Ok(())
        })
        .store_load(Loader::load)
        .store_eof(|own| Ok(!own.pending.iter().any(|item| item.is(own.expected))));
    offers.add(c"teasel", SEEN_UNDER_FIPS, table);
}

impl Loader {
    fn open(host: Host, uri: &CStr) -> Result<Loader> {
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
            _ => {
                let key = teasel_frontend::Key::open(&uri)?;
                let certified = key.stored().filter(|key| key.info().certificates > 0);
                let chain = certified.cloned().map(Item::Chain);
                chain.into_iter().chain([Item::Key(key)]).collect()
            }
        };
        Ok(Loader {
            pending,
            expected: 0,
            host,
            query: None,
        })
    }

    fn load(&mut self, callback: Callback<'_>) -> Result<()> {
        self.pending.retain(|item| item.is(self.expected));
        let next = self.pending.pop();
        match next.ok_or_else(|| invalid("there is nothing more to load"))? {
            Item::Key(opened) => self.load_key(&opened, callback),
            Item::Chain(key) => {
                let chain = key.certificates()?.into_iter().rev();
                self.pending.extend(chain.map(Item::Certificate));
                self.load(callback)
            }
            Item::Certificate(der) => {
                let object = ParamList::new()
                    .integer(names::OBJECT_TYPE, &sys::OSSL_OBJECT_CERT)
                    .bytes(names::OBJECT_DATA, &der);
                callback.call(object.params())
            }
            Item::Listed(info) => list(&info, callback),
        }
    }

    fn load_key(&self, opened: &teasel_frontend::Key, callback: Callback<'_>) -> Result<()> {
        check_properties(self.host, self.query.as_deref())?;
        let private = self.expected != sys::OSSL_STORE_INFO_PUBKEY;
        match (opened.public_key(), opened.stored()) {
            (Some(_), _) => {
                let key = Key::opened(opened, private.then(|| Stored::opened(opened.clone())))?;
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

impl Item {
    /// Whether a program that expects this `OSSL_STORE_INFO` type wants it.
    fn is(&self, expected: c_int) -> bool {
        match self {
            Item::Chain(_) | Item::Certificate(_) => {
                matches!(expected, 0 | sys::OSSL_STORE_INFO_CERT)
            }
            Item::Key(_) | Item::Listed(_) => matches!(
                expected,
                0 | sys::OSSL_OBJECT_NAME | sys::OSSL_STORE_INFO_PUBKEY | sys::OSSL_STORE_INFO_PKEY
            ),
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
