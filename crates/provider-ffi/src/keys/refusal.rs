//! Stored keys that would load and then be of no use, with no word of the cause.

use std::ffi::CStr;

use crate::ffi::{Callback, Host, Offers, Params, Result, dispatch, invalid};

/// The property of our loader and decoders, as of OpenSSL's own, which likewise do no cryptography.
/// It lets them run, and say why a key is refused. No algorithm of ours may ever have it.
pub const SEEN_UNDER_FIPS: &str = "fips=yes";

/// A type of key that no program knows, and that has no operations.
const UNUSABLE: &CStr = c"TEASEL-UNUSABLE";

pub fn offer(offers: &mut Offers) {
    let management = dispatch::KeyManagement::<(), ()>::new()
        .keymgmt_load(Ok)
        .keymgmt_has(|_, _| Ok(true))
        .keymgmt_gettable_params(|| Ok(Params::NONE))
        .keymgmt_get_params(|(), _| Ok(()));
    offers.add(UNUSABLE, "", management);
}

/// Makes a program reject a key file. If the decoder failed instead, OpenSSL would read the file
/// by its legacy path, which takes a marker for a key.
pub fn offer_unusable_key(callback: Callback<'_>) -> Result<()> {
    callback.offer(UNUSABLE, ())
}

/// Checks that the default properties, with `query` on top, let OpenSSL use our algorithms.
pub fn check_properties(host: Host, query: Option<&CStr>) -> Result<()> {
    if host.finds_key_type(UNUSABLE, query) {
        return Ok(());
    }
    Err(invalid(
        "OpenSSL's default_properties exclude Teasel; fips=yes does, because Teasel is not \
         FIPS-validated, and ?fips=yes does not",
    ))
}
