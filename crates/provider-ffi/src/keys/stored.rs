//! The link from an OpenSSL key to its secret in the TEE.

use std::sync::OnceLock;

use gp_transport::{Error, ErrorKind, PublicKey, StoredKey};
use teasel_frontend::Key;

use crate::error::Result;

/// A stored key, or a key file's claim to one.
///
/// A file whose key cannot be opened must still load: if a decoder fails, OpenSSL reads the file
/// by its legacy path, and takes the marker for a key. So the failure waits for the first use.
pub struct Stored {
    opened: OnceLock<Key>,
    source: Source,
}

enum Source {
    Uri,
    Generated,
    File {
        marker: Vec<u8>,
        public: Option<PublicKey>,
        name: Option<String>,
    },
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

    /// The key that a file refers to. It is opened now, before the process drops privileges.
    pub fn referred_to(marker: &[u8], public: Option<PublicKey>, name: Option<String>) -> Stored {
        let marker = marker.to_vec();
        let stored = Stored {
            opened: OnceLock::new(),
            source: Source::File {
                marker,
                public,
                name,
            },
        };
        // The first use tries again, and reports the cause.
        let _ = stored.open();
        stored
    }

    /// The key, to work with.
    pub fn open(&self) -> Result<&Key> {
        if let Some(key) = self.opened.get() {
            return Ok(key);
        }
        let key = self.find().map_err(|error| {
            let message = format!("the key file for {} cannot be used: {error}", self.label());
            Error::new(error.kind(), message)
        })?;
        Ok(self.opened.get_or_init(|| key))
    }

    /// The key, if this process made it.
    pub fn new_key(&self) -> Option<&StoredKey> {
        self.handle()
            .filter(|_| matches!(self.source, Source::Generated))
    }

    /// What messages call the key.
    pub fn label(&self) -> String {
        match (self.handle(), &self.source) {
            (Some(key), _) => format!("teasel:{}", key.info().name),
            (
                None,
                Source::File {
                    name: Some(name), ..
                },
            ) => format!("teasel:{name}"),
            (None, _) => "a stored key".to_owned(),
        }
    }

    /// The refusal to give out the private half.
    pub fn no_export(&self) -> crate::error::Error {
        crate::error::invalid(format!(
            "the private half of {} never leaves the TEE and cannot be exported; \
             `teasel key reference` writes a key file without it",
            self.label()
        ))
    }

    fn handle(&self) -> Option<&StoredKey> {
        self.opened.get()?.stored()
    }

    fn find(&self) -> gp_transport::Result<Key> {
        let key = match &self.source {
            Source::File {
                marker,
                public: Some(public),
                ..
            } => Key::from_marker(marker, public)?,
            _ => None,
        };
        key.ok_or_else(|| {
            Error::new(
                ErrorKind::InvalidInput,
                "no stored key has such a public half",
            )
        })
    }
}
