//! The key behind an `EVP_SKEY`, which OpenSSL has from 3.5 on.

use std::ffi::{CStr, CString, c_int};
use std::sync::LazyLock;

use gp_transport::{KeyType, Rules, StoredKey, key_name};
use teasel_frontend::{Key, tee};
use zeroize::Zeroizing;

use crate::ffi::{
    Callback, Descriptions, Offers, ParamList, Params, Result, dispatch, invalid, names, sys,
};

/// The parameter that names a stored key.
const NAME: &CStr = c"name";

pub enum SecretKey {
    /// OpenSSL lets our ciphers take only our keys, so an ordinary one must be able to come here.
    Raw(Zeroizing<Vec<u8>>),
    /// With its URI.
    Stored(StoredKey, CString),
}

static IMPORTABLE: LazyLock<Descriptions> =
    LazyLock::new(|| name_and(names::RAW_BYTES, sys::OSSL_PARAM_OCTET_STRING));
static GENERABLE: LazyLock<Descriptions> =
    LazyLock::new(|| name_and(names::SECRET_LEN, sys::OSSL_PARAM_UNSIGNED_INTEGER));

fn name_and(other: &'static CStr, data_type: c_int) -> Descriptions {
    let name = (NAME, sys::OSSL_PARAM_UTF8_STRING);
    Descriptions::new(Params::NONE, &[name, (other, data_type)])
}

pub fn offer(offers: &mut Offers) {
    LazyLock::force(&IMPORTABLE);
    LazyLock::force(&GENERABLE);
    let generic = dispatch::SecretKeys::<SecretKey>::new()
        .skeymgmt_import(SecretKey::import)
        .skeymgmt_export(SecretKey::export)
        .skeymgmt_get_key_id(|key| Ok(key.uri()))
        .skeymgmt_imp_settable_params(|| Ok(IMPORTABLE.params()));
    offers.add(c"GENERIC-SECRET", "", generic.clone());
    let aes = generic
        .skeymgmt_generate(SecretKey::generate_aes)
        .skeymgmt_gen_settable_params(|| Ok(GENERABLE.params()));
    offers.add(c"AES:2.16.840.1.101.3.4.1", "", aes.clone());
    // This one is found without a property query.
    offers.add(c"TEASEL-AES", "", aes);
}

impl SecretKey {
    fn import(params: Params<'_>) -> Result<SecretKey> {
        match (params.text(NAME)?, params.bytes(names::RAW_BYTES)?) {
            (None, Some(bytes)) => Ok(SecretKey::Raw(bytes.to_vec().into())),
            (Some(name), None) => match Key::open(name)?.stored() {
                Some(key) if key.public_key().is_none() => Ok(SecretKey::stored(key.clone())),
                _ => Err(invalid(format!("{name} is not an AES or HMAC key"))),
            },
            _ => Err(invalid("a symmetric key needs either a name or raw-bytes")),
        }
    }

    fn generate_aes(params: Params<'_>) -> Result<SecretKey> {
        let name = params.text(NAME)?;
        let name = name.ok_or_else(|| invalid("a key that the TEE generates needs a name"))?;
        let key_type = match params.integer::<u16>(names::SECRET_LEN)?.unwrap_or(32) {
            len @ (16 | 24 | 32) => KeyType::Aes(len * 8),
            _ => return Err(invalid("an AES key has 16, 24 or 32 bytes")),
        };
        let name = key_name(name).unwrap_or(name);
        Ok(SecretKey::stored(tee()?.create_key(
            name,
            key_type,
            &Rules::default(),
        )?))
    }

    fn stored(key: StoredKey) -> SecretKey {
        let uri = CString::new(format!("teasel:{}", key.info().name)).unwrap_or_default();
        SecretKey::Stored(key, uri)
    }

    fn uri(&self) -> Option<&CStr> {
        match self {
            SecretKey::Raw(_) => None,
            SecretKey::Stored(_, uri) => Some(uri),
        }
    }

    fn export(&self, selection: c_int, callback: Callback<'_>) -> Result<()> {
        let parts = match self {
            _ if selection & sys::OSSL_SKEYMGMT_SELECT_SECRET_KEY == 0 => ParamList::new(),
            SecretKey::Raw(bytes) => ParamList::new().bytes(names::RAW_BYTES, bytes),
            SecretKey::Stored(_, uri) => {
                return Err(invalid(format!(
                    "the key {} never leaves the TEE",
                    uri.to_string_lossy()
                )));
            }
        };
        callback.call(parts.params())
    }
}
