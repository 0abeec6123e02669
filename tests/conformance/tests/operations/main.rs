//! What every backend must compute, and refuse. These tests run side by side in one process.

mod attestation;
mod caam;
mod certificates;
mod cipher;
mod curves;
mod digest;
mod gcm;
mod gigantic;
mod lattice;
mod message;
#[cfg(feature = "board")]
mod openssl35;
mod properties;
mod protocol;
mod rsa;
mod store;
mod traits;
mod transfer;
mod vault;

use gp_transport::limits::CHUNK_LEN;

/// Lengths either side of where gp-transport stops buffering, and of where it cuts chunks.
const BOUNDARIES: [usize; 8] = [
    0,
    1,
    CHUNK_LEN / 2,
    CHUNK_LEN / 2 + 1,
    CHUNK_LEN - 1,
    CHUNK_LEN,
    CHUNK_LEN + 1,
    2 * CHUNK_LEN + 17,
];

/// More than gp-transport keeps for itself, so that a stream opens in the TA.
const LONG: usize = 64 * 1024 + 16;
