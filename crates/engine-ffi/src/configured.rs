//! The mistakes in Teasel's section of OpenSSL's default configuration.
//!
//! If the engine refused one, OpenSSL would skip the rest of the file without a word, and the
//! program would carry on in software. So the engine takes it, and fails the TEE's work instead.

use std::ffi::CString;
use std::sync::LazyLock;

use teasel_frontend::configuration::{ENGINE, without_prefix};
use teasel_frontend::settings;

use crate::ffi::default_configuration;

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

static ENTRIES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let entries = default_configuration().and_then(|path| ENGINE.settings_in(&path));
    entries.unwrap_or_default()
});
