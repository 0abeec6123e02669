//! Has OpenSSL read a configuration, and puts what it finds wrong into words.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit, rlim_t, setrlimit};
use teasel_cnf::{Cnf, Complaint, Libcrypto, SyntaxError};

/// How deep includes may nest.
const DEPTH: usize = 8;

/// A configuration as one generation of OpenSSL reads it.
pub struct Reading<'a> {
    pub cnf: Cnf<'a>,
    /// An included file that OpenSSL passed over in silence, and why.
    pub lost_include: Option<String>,
}

/// Reads `text`, which is the content of `path`. A failure says where and why.
pub fn read<'a>(libcrypto: &'a Libcrypto, path: &Path, text: &[u8]) -> Result<Reading<'a>, String> {
    let (cnf, complaints) = with_few_descriptors(|| libcrypto.examine(text))
        .map_err(|error| format!("{} could not be read: {error}", path.display()))?
        .map_err(|error| describe(&error, path, text))?;
    if complaints.iter().any(|it| is(it, Errno::EMFILE)) {
        return Err(format!(
            "{} includes itself, or its includes nest more than {DEPTH} deep",
            path.display()
        ));
    }
    let lost_include = complaints.first().map(describe_include);
    Ok(Reading { cnf, lost_include })
}

/// OpenSSL follows a circle of includes until it runs out of descriptors, and then carries on.
fn with_few_descriptors<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    let spare = (0..DEPTH).map(|_| File::open("/dev/null"));
    let spare = spare.collect::<io::Result<Vec<_>>>()?;
    let highest = spare.into_iter().map(|file| file.as_raw_fd()).max();
    let few = rlim_t::try_from(highest.unwrap_or(0) + 1).map_err(io::Error::other)?;
    let (usual, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, few, hard)?;
    let outcome = work();
    setrlimit(Resource::RLIMIT_NOFILE, usual, hard)?;
    Ok(outcome)
}

fn describe(error: &SyntaxError, path: &Path, text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let line = text.lines().nth(error.line - 1).unwrap_or_default().trim();
    let place = format!("line {} of {}", error.line, path.display());
    let reason = &error.cause.reason;
    if line.starts_with(".include") {
        return format!("{place}, or the file that it includes: {reason}");
    }
    // The escapes show what an editor hides, such as a byte-order mark.
    let start: String = line.chars().take(60).collect();
    format!("{place}: {reason}, in \"{}\"", start.escape_default())
}

fn describe_include(complaint: &Complaint) -> String {
    let Complaint { reason, detail } = complaint;
    if !is(complaint, Errno::ENOENT) {
        return format!("a file that OpenSSL passes over ({reason}: {detail})");
    }
    // OpenSSL 1.1.1 gives the bare path.
    let inner = detail.strip_prefix("calling stat(");
    let path = inner.and_then(|it| it.strip_suffix(')')).unwrap_or(detail);
    format!("{path}, which does not exist")
}

fn is(complaint: &Complaint, error: Errno) -> bool {
    let words = io::Error::from(error).to_string();
    words.split(" (os error").next() == Some(&complaint.reason)
}
