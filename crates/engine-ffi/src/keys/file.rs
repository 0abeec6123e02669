//! Key files, and the tie between an `EVP_PKEY` and its stored key.
//!
//! The stored key is opened as its file is read. A server reads its key as root and signs as
//! another user, so first use would be too late.

use teasel_frontend::key_file::{self, KeyFile};
use teasel_frontend::{Key, Result, openssh};

use super::{ec, link, rsa};
use crate::ffi::keys::{Inner, KeyFiles, Pkey, Unshared};

pub struct Files;

impl KeyFiles for Files {
    fn open(private_key: &[u8]) -> Result<Option<Key>> {
        let file = KeyFile::from_private_key(private_key).map_err(key_file::unusable)?;
        let open = |file| openssh::check_program().and_then(|()| key_file::open(file));
        file.as_ref().map(open).transpose()
    }

    /// OpenSSH needs a private number, and an sshd that lost its host key would let nobody in.
    fn keeps_markers() -> bool {
        openssh::is_running()
    }

    fn stored_key(pkey: Pkey<'_>) -> Result<Option<Key>> {
        match pkey.inner() {
            Inner::Rsa(key) => rsa::stored_key(key),
            Inner::Ec(key) => ec::stored_key(key),
            Inner::Other => pkey.tag().as_ref().map(link::tagged).transpose(),
        }
    }

    fn adopt(pkey: Unshared<'_>, key: Key) -> Result<()> {
        adopt(pkey, key)
    }

    fn save(key: &Key, is_from_file: bool) -> Result<Vec<u8>> {
        let file = key_file::of(key)?;
        // A backup of a key that was opened by name must not seem to succeed.
        if !is_from_file {
            return Err(key_file::no_export(&format!("teasel:{}", file.name)));
        }
        file.to_private_key().map_err(key_file::unusable)
    }
}

/// Makes the private operations of `pkey` go to the stored `key`.
pub fn adopt(pkey: Unshared<'_>, key: Key) -> Result<()> {
    match pkey.get().inner() {
        Inner::Rsa(_) => {
            // `i2d_RSAPrivateKey` writes whichever numbers there are. It asks no method and cannot
            // be made to fail, so the numbers that it finds must make a key file.
            let file = key_file::of(&key)?.to_private_key();
            pkey.attach_rsa(*rsa::METHOD, key, &file.map_err(key_file::unusable)?)
        }
        Inner::Ec(_) => pkey.attach_ec(*ec::METHOD, key),
        Inner::Other => pkey.set_tag(&link::keep(key)?),
    }
}
