//! The token's objects. One stored key shows as a private key, a public key and its certificates.

mod attributes;
mod certificates;
mod change;
mod create;
mod handles;
mod record;
mod search;

use std::sync::Arc;

use cryptoki_sys::*;
use gp_transport::{KeyType, PublicKey};

pub use self::change::{change, destroy};
pub use self::create::{create, generate_pair, generate_secret, keep_secret};
pub use self::handles::{Handles, resolve};
use self::record::Record;
pub use self::search::search;
use crate::Bytes;

#[derive(Clone)]
pub enum Object {
    /// A stored private or secret key.
    Key(Arc<Record>),
    Public(Arc<Record>),
    /// By its place in the key's chain.
    Certificate(Arc<Record>, usize),
    /// A secret in the vault, by name.
    Data(String),
    Temporary(Arc<Temporary>),
}

/// A session object, which lives in this process.
#[derive(Clone)]
pub struct Temporary {
    session: CK_SESSION_HANDLE,
    label: String,
    id: Vec<u8>,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    Public(PublicKey),
    Secret {
        key_type: KeyType,
        bytes: Bytes,
        uses: gp_transport::Uses,
        sensitive: bool,
        extractable: bool,
    },
}
