//! Tells an empty store from one that cannot be read.

use std::fs;

use gp_transport::{Error, ErrorKind, Fault, StoreReport, Ta};

use super::chain::Backend;
use super::report::{Finding, Report};

/// Where tee-supplicant keeps OP-TEE's files: on Debian, and as OP-TEE builds it.
const DIRECTORIES: [&str; 3] = [
    "/var/lib/optee-client/data/tee",
    "/var/lib/tee",
    "/data/tee",
];
const RESTORE: &str = "store nothing more, and restore a backup made on this device";

pub fn check(report: &mut Report, backend: &Backend) {
    let mut empty_stores = 0;
    for (ta, entry) in [(Ta::Keys, "key"), (Ta::Vault, "secret")] {
        let check = format!("storage-{}", ta.name());
        if !backend.has(ta) {
            report.skip(&[&check]);
            continue;
        }
        let store = backend.tee.check_store(ta);
        empty_stores += usize::from(matches!(
            store,
            Ok(StoreReport {
                entries: 0,
                damaged: 0
            })
        ));
        report.add(check, finding(store, entry));
    }
    // OP-TEE discards an index that it cannot read, and then reports every store as empty.
    if empty_stores == 2
        && !backend.software
        && let Some(directory) = DIRECTORIES.into_iter().find(|it| holds_objects(it))
    {
        let detail = format!(
            "both stores are empty, yet {directory} holds objects: \
             those of other TAs or of earlier use, or ones whose index OP-TEE has lost"
        );
        let fix = format!("if you expected keys or secrets, {RESTORE}");
        report.add("storage-files", Finding::warning(detail, fix));
    }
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
        Err(error) => unreadable(&error),
    }
}

pub fn unreadable(error: &Error) -> Finding {
    let fix = match error.kind() {
        ErrorKind::Refused(Fault::StoreDamaged) => RESTORE,
        ErrorKind::Refused(Fault::StoreVersion) => "install the release that wrote it",
        _ => "check that tee-supplicant can read and write its storage directory",
    };
    let detail = format!("the store is unreadable, which is not the same as empty: {error}");
    Finding::failed(detail, fix)
}

/// Even a new device has two objects: OP-TEE's lists of installed TAs and of their versions.
fn holds_objects(directory: &str) -> bool {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let objects = entries.filter(|it| it.file_name().to_string_lossy().parse::<u32>().is_ok());
    objects.count() > 2
}
