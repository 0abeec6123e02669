//! The module's C interface on the software backend, checked with OpenSSL.

mod certificates;
mod mechanisms;
mod objects;
mod post_quantum;
mod rig;
mod rules;
