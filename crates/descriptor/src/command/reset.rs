//! A reset of both stores, as a commit in two phases that the vault decides.
//!
//! The TAs cannot call each other, so a client carries the messages: [`OfferReset`] to the vault,
//! [`PrepareReset`] to the keys TA, [`DecideReset`] to the vault and [`FinishReset`] to the keys TA.
//! The first two need root. The others need no login, so that whoever finds the keys TA locked after
//! a power cut can settle the matter, and a verdict is a secret that the keys TA can check, so that
//! nobody can settle it falsely.

use serde::{Deserialize, Serialize};

/// Names one reset. Only root knows it until the keys TA is prepared.
pub type ResetId = [u8; 16];

/// Has the vault agree to a reset. It forgets that when it restarts, or makes another offer.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct OfferReset;

/// Stored: see docs/internals/formats.md.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct ResetOffer {
    pub id: ResetId,
    /// The SHA-256 of the verdict that the reset has happened.
    pub commit: [u8; 32],
    /// The SHA-256 of the verdict that it never will.
    pub abort: [u8; 32],
}

/// Locks the keys TA's store, which gives `ResetPending` until it has the verdict.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct PrepareReset(pub ResetOffer);

/// Asks the keys TA about its latest reset, if it has had one.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct LatestReset;

/// Stored: see docs/internals/formats.md.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum ResetState {
    Prepared(ResetOffer),
    Committed(ResetId),
    Aborted,
}

/// Asks the vault for its verdict. If its offer still stands, it empties its store first.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct DecideReset(pub ResetId);

/// Gives the keys TA the verdict, which it carries out. Without a prepared reset it does nothing.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct FinishReset(pub [u8; 32]);
