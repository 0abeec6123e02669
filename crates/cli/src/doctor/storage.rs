//! Tells an empty store from one that cannot be read.

use std::fs;

use gp_transport::{Error, ErrorKind, Fault, StoreReport, Ta};

use super::chain::Backend;
use super::report::{Finding, Report};

/// Where Teasel's tee-supplicant leaves the last failure that it met, with the file concerned.
const LAST_FAILURE: &str = "/run/teasel-supplicant/failure";
const RESTORE: &str = "store nothing more, and restore a backup made on this device";

pub fn check(report: &mut Report, backend: &Backend) {
    for (ta, entry) in [(Ta::Keys, "key"), (Ta::Vault, "secret")] {
        let check = format!("storage-{}", ta.name());
        if backend.has(ta) {
            report.add(check, finding(backend.tee.check_store(ta), entry));
        } else {
            report.skip(&[&check]);
        }
    }
}

/// The finding for an error that storage caused. OP-TEE needs storage even to load a TA.
pub fn failure(error: &Error) -> Option<Finding> {
    const UNREADABLE: &str = "the store is unreadable, which is not the same as empty";
    const UNWRITABLE: &str = "the store cannot be written";
    let ErrorKind::Refused(fault) = error.kind() else {
        return None;
    };
    let (state, fix) = match fault {
        Fault::StoreDamaged => (UNREADABLE, RESTORE),
        Fault::StoreVersion => (UNREADABLE, "install the release that wrote it"),
        Fault::StoreUnavailable => (
            UNREADABLE,
            "mount its disk or put it back; if it is gone for good, see docs/recovery.md",
        ),
        Fault::StoreDenied => (
            "the store is out of tee-supplicant's reach",
            "give its directory and every file in it to the user that runs tee-supplicant",
        ),
        Fault::StoreReadOnly => (UNWRITABLE, "mount its disk for writing"),
        Fault::StoreFull => (UNWRITABLE, "free some space on its disk"),
        _ => return None,
    };
    let detail = match fs::read_to_string(LAST_FAILURE) {
        Ok(last) => format!(
            "{state}: {error}; tee-supplicant last said: {}",
            last.trim()
        ),
        Err(_) => format!("{state}: {error}"),
    };
    Some(Finding::failed(detail, fix))
}

fn finding(store: Result<StoreReport, Error>, entry: &str) -> Finding {
    let count = |n: u32| format!("{n} {entry}{}", if n == 1 { "" } else { "s" });
    match store {
        Ok(StoreReport {
            entries: 0,
            damaged: 0,
        }) => Finding::ok("readable, and empty"),
        Ok(StoreReport {
            entries,
            damaged: 0,
        }) => Finding::ok(format!("readable: {}", count(entries))),
        Ok(StoreReport { entries, damaged }) => Finding::failed(
            format!("damaged objects: {damaged}; readable: {}", count(entries)),
            RESTORE,
        ),
        Err(error) if error.kind() == ErrorKind::Refused(Fault::DeviceOpen) => {
            Finding::skipped("there is no store until the device is closed")
        }
        Err(error) => failure(&error).unwrap_or_else(|| {
            let detail = format!("the store could not be checked: {error}");
            Finding::failed(detail, "try again, and see OP-TEE's console for the cause")
        }),
    }
}
