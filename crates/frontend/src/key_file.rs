//! Goes from key files to stored keys, and back.

use gp_transport::marker::{self, IdPrefix};
use gp_transport::{Error, ErrorKind, Fault, PublicKey};
pub use teasel_keyfile::KeyFile;

use crate::usage::record;
use crate::{Class, Key, Result, invalid, tee};

/// Opens the key that `file` stands for. This is the access check.
pub fn open(file: &KeyFile) -> Result<Key> {
    let public = PublicKey::from_der(&file.public_key);
    let key = public.and_then(|public| open_by_id(&marker::id_prefix(&file.id), &public));
    key.map_err(|error| {
        let name = &file.name;
        let message = format!("the key file for teasel:{name} cannot be used: {error}");
        Error::new(error.kind(), message)
    })
}

/// Opens the key that an engine's file of version 1 stands for, if `secret`, the file's private
/// number in big-endian form, is a marker.
pub fn open_marker(secret: &[u8], public: &PublicKey) -> Result<Option<Key>> {
    let id = marker::parse(secret).transpose()?;
    id.map(|id| open_by_id(&id, public)).transpose()
}

/// The file for a stored key that has a public half.
pub fn of(key: &Key) -> Result<KeyFile> {
    let both = key.stored().zip(key.public_key());
    let (stored, public) = both.ok_or_else(|| invalid("such a key has no key file"))?;
    let info = stored.info();
    Ok(KeyFile::new(&info.name, info.id, public.to_der()))
}

/// The refusal to give out the private half of the key that messages call `label`.
pub fn no_export(label: &str) -> Error {
    invalid(format!(
        "the private half of {label} never leaves the TEE and cannot be exported; \
         `teasel key reference` writes a key file without it"
    ))
}

/// The error for a key file that cannot be read or written.
pub fn unusable(error: teasel_keyfile::Error) -> Error {
    invalid(format!("in a Teasel key file: {error}"))
}

fn open_by_id(id: &IdPrefix, public: &PublicKey) -> Result<Key> {
    let key = tee()?.open_key_by_id(id)?;
    record(Class::Stored, "open");
    if key.public_key() != Some(public) {
        let name = &key.info().name;
        return Err(Error::new(
            ErrorKind::Refused(Fault::BadKey),
            format!(
                "the key file's public half is not that of the stored key {name}; \
                 write the file again with `teasel key reference {name}`"
            ),
        ));
    }
    Ok(key.into())
}
