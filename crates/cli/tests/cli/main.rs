//! The real command on the software backend, checked with the system's `openssl`.

mod attestation;
mod doctor;
mod import;
mod interface;
mod keys;
mod output;
mod provisioning;
mod rig;
mod vault;
