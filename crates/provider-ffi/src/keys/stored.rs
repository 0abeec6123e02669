//! The link from an OpenSSL key to its secret in the TEE.

use std::sync::OnceLock;

use gp_transport::{PublicKey, StoredKey};
use teasel_frontend::Key;
use teasel_frontend::key_file::{self, KeyFile};

use crate::ffi::{Error, Result, invalid};

/// A stored key, or a key file's claim to one.
///
/// A file whose key cannot be opened must still load: if a decoder fails, OpenSSL reads the file
/// by its legacy path, which hides the cause and takes a marker for a key. So the failure waits for
/// the first use.
pub struct Stored {
    opened: OnceLock<Key>,
    source: Source,
}

enum Source {
    Uri,
    Generated,
    File(KeyFile),
    Marker(Vec<u8>, Option<PublicKey>),
}

impl Stored {
    /// A key that was opened by name.
    pub fn opened(key: Key) -> Stored {
        Stored {
            opened: key.into(),
            source: Source::Uri,
        }
    }

    /// A key that this process has just made.
    pub fn generated(key: StoredKey) -> Stored {
        Stored {
            opened: Key::from(key).into(),
            source: Source::Generated,
        }
    }

    /// The key that a file stands for.
    pub fn from_file(file: KeyFile) -> Stored {
        Stored::open_early(Source::File(file))
    }

    /// The key that a marker stands for.
    pub fn from_marker(marker: &[u8], public: Option<PublicKey>) -> Stored {
        Stored::open_early(Source::Marker(marker.to_vec(), public))
    }

    /// The key, to work with.
    pub fn open(&self) -> Result<&Key> {
        if let Some(key) = self.opened.get() {
            return Ok(key);
        }
        let key = match &self.source {
            Source::File(file) => Some(key_file::open(file)?),
            Source::Marker(marker, Some(public)) => key_file::open_marker(marker, public)?,
            Source::Marker(_, None) | Source::Uri | Source::Generated => None,
        };
        let key = key.ok_or_else(|| invalid("no stored key has the key file's public half"))?;
        Ok(self.opened.get_or_init(|| key))
    }

    /// The key, if it has been opened.
    pub fn if_open(&self) -> Option<&Key> {
        self.opened.get()
    }

    /// What saving the key writes. For a key opened by name that fails, because a backup must not
    /// seem to succeed.
    pub fn key_file(&self) -> Result<KeyFile> {
        match self.source {
            Source::Uri => Err(self.no_export()),
            Source::Generated | Source::File(_) | Source::Marker(..) => {
                Ok(key_file::of(self.open()?)?)
            }
        }
    }

    /// What messages call the key.
    pub fn label(&self) -> String {
        match (self.opened.get().and_then(Key::stored), &self.source) {
            (Some(key), _) => format!("teasel:{}", key.info().name),
            (None, Source::File(file)) => format!("teasel:{}", file.name),
            (None, _) => "a stored key".to_owned(),
        }
    }

    /// The refusal to give out the private half.
    pub fn no_export(&self) -> Error {
        key_file::no_export(&self.label()).into()
    }

    /// Opens the key now, before the process drops privileges.
    fn open_early(source: Source) -> Stored {
        let stored = Stored {
            opened: OnceLock::new(),
            source,
        };
        // The first use tries again, and reports the cause.
        let _ = stored.open();
        stored
    }
}
