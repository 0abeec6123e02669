//! Evidence of what the TEE did: counters and the call log.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use gp_transport::Counters;

use crate::settings::{self, Class};

/// The process's total for the counter called `name`, if there is one.
pub fn counter(name: &str) -> Option<u64> {
    if let Some(class) = Class::ALL.into_iter().find(|class| class.name() == name) {
        return Some(OPERATIONS[class as usize].load(Ordering::Relaxed));
    }
    let (_, read) = TRANSPORT.iter().find(|(known, _)| *known == name)?;
    Some(settings::tees().map(|tee| read(&tee.counters())).sum())
}

/// The names that [`counter`] knows.
pub fn counter_names() -> impl Iterator<Item = &'static str> {
    let classes = Class::ALL.into_iter().map(Class::name);
    classes.chain(TRANSPORT.iter().map(|(name, _)| *name))
}

/// Notes an operation that the TEE has carried out.
pub(crate) fn record(class: Class, operation: &str) {
    OPERATIONS[class as usize].fetch_add(1, Ordering::Relaxed);
    if let Some(path) = settings::call_log() {
        // The operation has succeeded, and a full disk must not undo that.
        let _ = append(&path, class, operation);
    }
}

static OPERATIONS: [AtomicU64; Class::ALL.len()] = [const { AtomicU64::new(0) }; Class::ALL.len()];

type Reader = fn(&Counters) -> u64;

const TRANSPORT: [(&str, Reader); 6] = [
    ("calls", |counters| counters.calls),
    ("sessions", |counters| counters.sessions),
    ("shared_calls", |counters| counters.shared_calls),
    ("copy_calls", |counters| counters.copy_calls),
    ("zero_copy_calls", |counters| counters.zero_copy_calls),
    ("fallbacks", |counters| counters.fallbacks),
];

/// Opens the file anew for each line: programs close descriptors that they did not open.
#[cold]
fn append(path: &Path, class: Class, operation: &str) -> std::io::Result<()> {
    let [calls, shared, copy] =
        ["calls", "shared_calls", "copy_calls"].map(|name| counter(name).unwrap_or(0));
    let line = format!(
        "pid={} class={} op={operation} calls={calls} shared_calls={shared} copy_calls={copy}\n",
        std::process::id(),
        class.name(),
    );
    let mut options = OpenOptions::new();
    options.append(true).create(true).mode(0o600);
    options.open(path)?.write_all(line.as_bytes())
}
