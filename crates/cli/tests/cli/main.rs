//! The real command on the software backend, checked with the system's `openssl`.

mod attestation;
mod certificates;
mod doctor;
mod doctor_key;
mod import;
mod interface;
mod keys;
mod output;
mod provisioning;
mod rig;
mod sign;
mod system;
mod vault;
