//! Signs of a build that does not protect keys.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use gp_transport::{DeviceState, Ta};
use rsa::pkcs1::DecodeRsaPublicKey;
use sha2::Sha256;

use super::chain::{Backend, TA_DIRECTORY};
use super::report::{Finding, Report};

const DEVELOPMENT_MARK: &str = "/etc/teasel/development-image";
/// The public half of `keys/default.pem` in the source of OP-TEE 4.5, and of 4.10.
const DEVELOPMENT_KEYS: [&str; 2] = [
    include_str!("published-keys/rsa2048.pem"),
    include_str!("published-keys/rsa4096.pem"),
];

/// OP-TEE's signed header: magic, type, size and algorithm, then the lengths of what follows.
const HEADER_MAGIC: &[u8] = b"HSTO";
const HEADER_LEN: usize = 20;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum Signer {
    Other,
    Unreadable,
    Development,
}

pub fn check(report: &mut Report, backend: Option<&Backend>, state: Option<DeviceState>) {
    if backend.is_some_and(|backend| backend.software) {
        let detail = "the software backend protects nothing: its keys are ordinary files";
        let fix = "use it only for tests; on a device, unset TEASEL_LIBRARY";
        report.add("backend", Finding::warning(detail, fix));
    } else {
        report.add("ta-signing-key", signing_key());
    }
    let firmware_says_so = state.is_some_and(|state| state.development == Some(true));
    if firmware_says_so || Path::new(DEVELOPMENT_MARK).exists() {
        let detail = "this is a development image, which does not protect keys";
        let fix = "ship an image built with --production";
        report.add("image", Finding::warning(detail, fix));
    }
}

fn signing_key() -> Finding {
    let signers = Ta::ALL
        .iter()
        .map(|ta| signer(*ta).unwrap_or(Signer::Unreadable));
    let own_key = "build the firmware and the TAs with a key of your own (--ta-key)";
    match signers.max() {
        Some(Signer::Development) => Finding::warning(
            "TAs are signed with OP-TEE's public development key, so anyone can sign a TA that reads the stored keys",
            own_key,
        ),
        Some(Signer::Other) => Finding::ok("not OP-TEE's public development key"),
        _ => Finding::skipped(format!("not every TA can be read in {TA_DIRECTORY}")),
    }
}

fn signer(ta: Ta) -> Option<Signer> {
    let file = File::open(format!("{TA_DIRECTORY}/{}.ta", ta.uuid())).ok()?;
    let mut start = Vec::new();
    file.take(4096).read_to_end(&mut start).ok()?;
    let (header, rest) = start.split_first_chunk::<HEADER_LEN>()?;
    let length = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let (digest, rest) = rest.split_at_checked(length(16))?;
    let signature = rest
        .get(..length(18))
        .filter(|_| header.starts_with(HEADER_MAGIC))?;

    let has_signed = |pem| {
        rsa::PublicKey::from_pkcs1_pem(pem).is_ok_and(|key| {
            key.pss_verify_prehash::<Sha256>(digest, signature).is_ok()
                || key
                    .pkcs1v15_verify_prehash::<Sha256>(digest, signature)
                    .is_ok()
        })
    };
    Some(match DEVELOPMENT_KEYS.into_iter().any(has_signed) {
        true => Signer::Development,
        false => Signer::Other,
    })
}
