//! The module's C interface on the software backend, checked with OpenSSL.

mod certificates;
mod mechanisms;
mod objects;
mod rig;
mod rules;
