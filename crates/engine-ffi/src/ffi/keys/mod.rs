//! OpenSSL's keys, and the methods that it calls for them.
//!
//! Each method is OpenSSL's own with a few functions replaced. Those ask a trait, whose answer of
//! `None` leaves the work to the function that was replaced.

mod asn1;
mod ec;
mod ex_data;
mod hmac;
mod number;
mod pkey;
mod pkey_method;
mod rsa;
mod rsa_method;

pub use asn1::{Asn1Method, KeyFiles};
pub use ec::{EcKey, EcMethod, EcOperations, Point};
pub use hmac::HmacType;
pub use number::{Bytes, Number};
pub use pkey::{Inner, NewKey, Pkey, Unshared};
pub use pkey_method::{Curve25519Operations, PaddedOperations, PkeyMethod};
pub use rsa::Rsa;
pub use rsa_method::{Answer, Check, Operation, RsaMethod, RsaOperations};
