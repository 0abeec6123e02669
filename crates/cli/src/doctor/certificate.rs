//! Whether a key's certificate is its own, and valid by this device's clock.

use std::path::Path;
use std::time::SystemTime;

use gp_transport::{PublicKey, StoredKey};
use teasel_keyfile::import;

use super::key::unexpected;
use super::report::Finding;
use crate::certificates::Certificate;
use crate::failure::Result;
use crate::files;

pub fn in_file(path: &Path, key: Option<&PublicKey>) -> Finding {
    let name = files::name_of(path);
    let parse = |file: &[u8]| import::certificates(file, None);
    let chain = match files::parse(path, parse).and_then(read) {
        Ok(chain) => chain,
        Err(failure) => {
            return Finding::failed(
                failure,
                "give an unencrypted certificate file that this user may read",
            );
        }
    };
    match chain
        .iter()
        .position(|one| key.is_some_and(|key| one.is_for(key)))
    {
        Some(0) => dates(&chain),
        Some(_) => Finding::failed(
            format!("the key's certificate is not the first in {name}, where programs look for it"),
            "reorder the file; `teasel cert put` and then `teasel cert get` do that",
        ),
        None => Finding::failed(
            format!("no certificate in {name} is for this key"),
            "find the right file, or request a certificate with `teasel key csr`",
        ),
    }
}

pub fn stored_with(key: &StoredKey) -> Finding {
    match key.certificates().map(read) {
        Ok(Ok(chain)) => dates(&chain),
        Ok(Err(failure)) => Finding::failed(failure, "store it again with `teasel cert put`"),
        Err(error) => unexpected(&error),
    }
}

fn read(chain: Vec<Vec<u8>>) -> Result<Vec<Certificate>> {
    chain.into_iter().map(Certificate::new).collect()
}

fn dates(chain: &[Certificate]) -> Finding {
    let Some((leaf, issuers)) = chain.split_first() else {
        return Finding::skipped("none is stored with the key; --cert FILE checks a file");
    };
    let now = SystemTime::now();
    let lapse = |one: &Certificate| {
        let (subject, validity) = (&one.subject, one.validity?);
        let (start, end) = (validity.not_before, validity.not_after);
        let is_valid = (start.to_system_time()..=end.to_system_time()).contains(&now);
        (!is_valid).then(|| format!("'{subject}' is valid only from {start} to {end}"))
    };
    let fix = "check this device's clock, and if that is right, get a new certificate";
    match (lapse(leaf), issuers.iter().find_map(lapse)) {
        (Some(detail), _) => Finding::failed(detail, fix),
        // A verifier may have another path.
        (None, Some(detail)) => Finding::warning(format!("the issuer {detail}"), fix),
        (None, None) => Finding::ok(format!("it matches the key: {}", leaf.summary())),
    }
}
