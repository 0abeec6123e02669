//! Library contexts: the program's, and one of our own that has only the default provider.

use std::sync::OnceLock;

use teasel_boundary::Permanent;

use super::error::{Result, invalid};
use super::sys::{self, OSSL_LIB_CTX, OSSL_PROVIDER};

/// A library context.
#[derive(Clone, Copy)]
pub struct Library(pub(super) *mut OSSL_LIB_CTX);

// SAFETY: OpenSSL's library contexts may be shared between threads.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

impl Library {
    /// The context in which only the default provider is loaded.
    pub(super) fn own() -> Result<Library> {
        Ok(Library(loaded()?.0.get()))
    }
}

/// The default provider, in [`Library::own`].
pub(super) fn default_provider() -> Result<*mut OSSL_PROVIDER> {
    Ok(loaded()?.1.get())
}

type Loaded = (Permanent<OSSL_LIB_CTX>, Permanent<OSSL_PROVIDER>);

/// Never freed: a thread that used the context's generator needs it again when that thread ends.
fn loaded() -> Result<&'static Loaded> {
    static LOADED: OnceLock<Option<Loaded>> = OnceLock::new();
    // SAFETY: the context is checked before use.
    let loaded = LOADED.get_or_init(|| unsafe {
        let library = Permanent::new(sys::OSSL_LIB_CTX_new());
        let provider = sys::OSSL_PROVIDER_load(library.get(), c"default".as_ptr());
        Some((library, Permanent::found(provider)?))
    });
    loaded
        .as_ref()
        .ok_or_else(|| invalid("OpenSSL's default provider could not be loaded"))
}
