//! Commands that one TA sends to another. They are refused to Linux.

use serde::{Deserialize, Serialize};

use super::{CreateKey, NewKey};
use crate::tags::Tags;
use crate::{KeyId, PrivateKey, Token, UseBits};

/// A worker asks the keys TA for a stored key that has a public half, and so starts its lease.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct LeaseKey(pub Token);

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct LeasedKey<'a> {
    #[serde(borrow)]
    pub key: PrivateKey<'a>,
    pub uses: UseBits,
}

/// A worker asks the keys TA whether the user `uid` may create a key, before it generates one.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct AdmitKey<'a> {
    pub uid: u32,
    #[serde(borrow)]
    pub request: CreateKey<'a>,
}

/// A worker has the keys TA store the key that it generated for the user `uid`.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct StoreKey<'a> {
    pub uid: u32,
    #[serde(borrow)]
    pub new: NewKey<'a>,
    #[serde(borrow)]
    pub key: PrivateKey<'a>,
    #[serde(borrow)]
    pub tags: Tags<'a>,
}

/// The keys TA tells the leases TA that workers may go on using a key. The lease lasts no longer
/// than the session.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct StartLease(pub KeyId);

/// The keys TA tells the leases TA that workers must ask for a key again.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct EndLease(pub KeyId);

/// A worker asks the leases TA whether it may go on using a key. If not, the fault is `KeyGone`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct CheckLease(pub KeyId);
