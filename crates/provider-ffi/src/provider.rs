//! The provider as a whole: its settings, its counters, and what it offers.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_int};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, OnceLock};

use teasel_frontend::{configuration, counter, counter_names, misspellings, settings};

use crate::ffi::sys::{self, OSSL_PARAM_UNSIGNED_INTEGER, OSSL_PARAM_UTF8_PTR};
use crate::ffi::{
    Callback, Descriptions, Host, Offers, Params, Query, Result, builtin, dispatch, evp, invalid,
    names,
};
use crate::{keys, symmetric};

/// The provider in one library context.
pub struct Provider {
    /// That context's OpenSSL.
    host: Host,
    offers: &'static Offers,
    /// A bit for each operation whose other providers are known to rank before us.
    ranked: AtomicU32,
}

/// Reads the settings. Neither a bad one nor a missing TEE fails here: programs carry on when a
/// provider does not load, and would then do the TEE's work in software.
pub fn start(host: Host) -> Result<(Provider, dispatch::Provider<Provider>)> {
    // Like every table, now: a child that is forked while another thread fills one would hang on it.
    LazyLock::force(&DESCRIPTIONS);
    let known = settings::ALL.map(|setting| setting.name.to_owned());
    for name in known.into_iter().chain(unknown_keys(host)?) {
        if let Some(value) = host.configured(&name)? {
            settings::configure(&name.to_string_lossy(), &value);
        }
    }
    settings::read_environment();
    settings::connect_early();
    let provider = Provider {
        host,
        offers: offers()?,
        ranked: AtomicU32::new(0),
    };
    let table = dispatch::Provider::<Provider>::new()
        .provider_teardown(|_| {
            settings::close_sessions();
            Ok(())
        })
        .provider_gettable_params(|| Ok(DESCRIPTIONS.params()))
        .provider_get_params(describe)
        .provider_query_operation(Provider::offer)
        .provider_get_capabilities(capabilities);
    Ok((provider, table))
}

/// Keys that our section may have by mistake. OpenSSL tells of a key only when asked for it by name,
/// and never says which file it read. So they come from its default file if we are in that, and
/// else are the likely slips.
fn unknown_keys(host: Host) -> Result<Vec<CString>> {
    let names: Vec<_> = match configuration::PROVIDER.settings_in(&evp::default_configuration()?) {
        Some(entries) => entries.into_iter().map(|(name, _)| name).collect(),
        None if host.configured(c"activate")?.is_some() => misspellings().collect(),
        None => Vec::new(),
    };
    let unknown = names.into_iter().filter(|name| !settings::is_known(name));
    Ok(unknown.flat_map(CString::new).collect())
}

/// The tables are made for the classes that are offloaded when the provider is first loaded.
fn offers() -> Result<&'static Offers> {
    static OFFERS: OnceLock<Offers> = OnceLock::new();
    if let Some(offers) = OFFERS.get() {
        return Ok(offers);
    }
    let mut offers = Offers::default();
    keys::offer(&mut offers)?;
    symmetric::offer(&mut offers)?;
    Ok(OFFERS.get_or_init(|| offers))
}

impl Provider {
    /// Among equal matches for a query, OpenSSL takes the algorithm that it heard of first. So
    /// before it hears of ours, it is made to ask every provider, and in that round we keep quiet.
    /// Only a property query then chooses us, wherever we stand in the list of providers.
    fn offer(&self, operation: c_int, transient: &mut c_int) -> Option<&'static Offers> {
        thread_local!(static QUIET: Cell<bool> = const { Cell::new(false) });
        *transient = QUIET.get().into();
        if QUIET.get() || !self.offers.has(operation) {
            return None;
        }
        let bit = 1 << operation;
        if self.ranked.load(Ordering::Acquire) & bit == 0 {
            QUIET.set(true);
            self.host.survey(operation);
            QUIET.set(false);
            self.ranked.fetch_or(bit, Ordering::Release);
        }
        Some(self.offers)
    }
}

/// libssl keeps a signature algorithm, and before 3.5 a group, only if the provider that announced
/// it also wins the fetch of its key type. A property query can make that us, so we announce those
/// of our types too.
fn capabilities(name: Option<&CStr>, callback: Callback<'_>) -> Result<()> {
    let name = name.unwrap_or_default();
    let is = |known: &[u8]| name.to_bytes().eq_ignore_ascii_case(known);
    let key_type = match evp::minor_version() {
        ..5 if is(b"TLS-GROUP") => names::TLS_GROUP_ALGORITHM,
        5.. if is(b"TLS-SIGALG") => names::TLS_SIGNATURE_NAME,
        _ => return Ok(()),
    };
    let mut announce = |entry: Params<'_>| match entry.text(key_type)? {
        Some("EC" | "X25519" | "ML-DSA-44" | "ML-DSA-65" | "ML-DSA-87") => callback.call(entry),
        _ => Ok(()),
    };
    Callback::serve(&mut announce, |each| builtin::capabilities(name, each))
}

const RELEASE: &CStr =
    match CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()) {
        Ok(release) => release,
        Err(_) => panic!("a version has no NUL"),
    };

const ABOUT: [(&CStr, &CStr); 3] = [
    (names::PROVIDER_NAME, c"Teasel OP-TEE provider"),
    (names::PROVIDER_VERSION, RELEASE),
    (names::PROVIDER_BUILD, RELEASE),
];

static COUNTERS: LazyLock<Vec<CString>> =
    LazyLock::new(|| counter_names().flat_map(CString::new).collect());

static DESCRIPTIONS: LazyLock<Descriptions> = LazyLock::new(|| {
    let mut all = Vec::from(ABOUT.map(|(name, _)| (name, OSSL_PARAM_UTF8_PTR)));
    all.push((names::PROVIDER_STATUS, sys::OSSL_PARAM_INTEGER));
    all.extend(
        COUNTERS
            .iter()
            .map(|name| (name.as_c_str(), OSSL_PARAM_UNSIGNED_INTEGER)),
    );
    Descriptions::new(Params::NONE, &all)
});

fn describe(mut query: Query<'_>) -> Result<()> {
    for (name, text) in ABOUT {
        query.text(name, text)?;
    }
    for name in COUNTERS.iter() {
        let total = counter(&name.to_string_lossy());
        query.integer(name, total.ok_or_else(|| invalid("no such counter"))?)?;
    }
    query.integer(names::PROVIDER_STATUS, 1)
}
