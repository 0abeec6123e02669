//! The mistakes in Teasel's section of OpenSSL's default configuration.
//!
//! If the engine refused one, OpenSSL would skip the rest of the file without a word, and the
//! program would carry on in software. So the engine takes it, and fails the TEE's work instead.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

use teasel_frontend::configuration::{ENGINE, without_prefix};
use teasel_frontend::settings;

use crate::sys::*;

/// The keys that name no setting.
pub static UNKNOWN_KEYS: LazyLock<Vec<CString>> = LazyLock::new(|| {
    let keys = ENTRIES.iter().map(|(key, _)| without_prefix(key));
    let unknown = keys.filter(|key| !settings::is_known(key));
    unknown.flat_map(CString::new).collect()
});

/// Whether the configuration has this key and value.
pub fn has(name: &str, value: &str) -> bool {
    let is_it = |(key, given): &(String, String)| without_prefix(key) == name && given == value;
    ENTRIES.iter().any(is_it)
}

// SAFETY: the path is null, or a string that is ours to free.
static ENTRIES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| unsafe {
    let text = CONF_get1_default_config_file();
    if text.is_null() {
        return Vec::new();
    }
    let entries = ENGINE.settings_in(Path::new(OsStr::from_bytes(
        CStr::from_ptr(text).to_bytes(),
    )));
    CRYPTO_free(text.cast(), c"teasel".as_ptr(), 0);
    entries.unwrap_or_default()
});
