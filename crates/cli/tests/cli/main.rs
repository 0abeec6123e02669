//! The real command on the software backend, checked with the system's `openssl`.

mod attestation;
mod backup;
mod certificates;
mod deliveries;
mod doctor;
mod doctor_key;
mod import;
mod interface;
mod keys;
mod output;
mod own_ta;
mod power_cuts;
mod provisioning;
mod reset;
mod revocation;
mod rig;
mod senders;
mod sign;
mod system;
mod vault;
