//! `--key`: the steps from what a program is given to a signature by the stored key.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gp_transport::{Error, ErrorKind, Fault, KeyInfo, PublicKey, StoredKey, Ta, Tee, Uses, marker};
use nix::unistd::geteuid;
use teasel_keyfile::{Error as FileError, KeyFile, import};

use super::chain::Backend;
use super::report::{Finding, Report};
use super::{certificate, storage};
use crate::accounts::{self, Names};
use crate::{files, values};

const BY_NAME: &str = "give doctor the key's name instead";

/// What `--key` leads to.
enum Subject {
    Name(String),
    File(KeyFile),
    /// A private key that is not in the TEE.
    Ordinary(PublicKey),
}

pub fn check(report: &mut Report, backend: Option<&Backend>, key: &Path, cert: Option<PathBuf>) {
    let tee = backend.filter(|it| it.has(Ta::Keys)).map(|it| &it.tee);
    let subject = name_in(key).map(Subject::Name).or_else(|| {
        let (finding, subject) = read(key).map_or_else(|it| (it, None), |it| (it.0, Some(it.1)));
        report.add("key-file", finding);
        subject
    });
    let opened = match (&subject, tee) {
        (Some(Subject::Ordinary(public)), _) => {
            if let Some(path) = cert {
                report.add("key-certificate", certificate::in_file(&path, Some(public)));
            }
            return;
        }
        (Some(Subject::Name(name)), Some(tee)) => Some(open_name(tee, name)),
        (Some(Subject::File(file)), Some(tee)) => Some(open_file(tee, file)),
        _ => None,
    };
    match opened {
        Some(Ok(key)) => return examine(report, &key, cert),
        Some(Err(finding)) => _ = report.add("key-access", finding),
        None => report.skip(&["key-access"]),
    }
    report.skip(&["key-use", "key-certificate"]);
}

fn examine(report: &mut Report, key: &StoredKey, cert: Option<PathBuf>) {
    report.add("key-access", access(key));
    report.add("key-use", try_out(key));
    let finding = match cert {
        Some(path) => certificate::in_file(&path, key.public_key()),
        None => certificate::stored_with(key),
    };
    report.add("key-certificate", finding);
}

/// A word is a file if there is such a file, as it would be for a program.
fn name_in(key: &Path) -> Option<String> {
    let is_missing = fs::metadata(key).is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
    let text = key.to_str()?;
    let is_uri = gp_transport::key_name(text).is_some();
    values::key_name(text).ok().filter(|_| is_uri || is_missing)
}

fn read(path: &Path) -> Result<(Finding, Subject), Finding> {
    let name = files::name_of(path);
    let content = files::read(path, teasel_keyfile::FILE_LEN).map_err(|failure| {
        let fix = "correct the path, and let this user read the file and enter its directories";
        Finding::failed(failure, fix)
    })?;
    let unusable = |error: FileError| {
        let fix = "write the file again with `teasel key reference NAME`";
        Finding::failed(format!("{name}: {error}"), fix)
    };
    if let Some(file) = KeyFile::from_file(&content).map_err(unusable)? {
        let finding = Finding::ok(format!("{name} stands for teasel:{}", file.name));
        return Ok((finding, Subject::File(file)));
    }
    let key = import::private_key(&content, None).map_err(|error| match error {
        FileError::PasswordNeeded => Finding::failed(
            format!("{name} is encrypted, so doctor cannot follow it"),
            BY_NAME,
        ),
        FileError::Reference => Finding::failed(
            format!("{name} is a bundle, or an engine's key file of release 0.1.0"),
            format!("replace it with what `teasel key reference` prints, or {BY_NAME}"),
        ),
        error => unusable(error),
    })?;
    let public = key.parts().public_half().map(PublicKey::from_parts);
    let public = public.and_then(Result::ok);
    let public = public.ok_or_else(|| unusable(FileError::Missing("valid key pair")))?;
    let finding = Finding::warning(
        format!("{name} is an ordinary private key, which the TEE does not protect"),
        "store it with `teasel key import`, and give the program `teasel key reference`'s file",
    );
    Ok((finding, Subject::Ordinary(public)))
}

fn open_name(tee: &Tee, name: &str) -> Result<StoredKey, Finding> {
    tee.open_key(name).map_err(|error| match error.kind() {
        ErrorKind::Refused(Fault::NotFound) => Finding::failed(
            format!("there is no stored key {name}, and no such file"),
            "see `teasel key list` for the names",
        ),
        _ => refusal(name, &error),
    })
}

fn open_file(tee: &Tee, file: &KeyFile) -> Result<StoredKey, Finding> {
    let name = &file.name;
    let rewrite = format!("write the file again with `teasel key reference {name}`");
    let error = match tee.open_key_by_id(&marker::id_prefix(&file.id)) {
        Ok(key) if key.public_key() == PublicKey::from_der(&file.public_key).ok().as_ref() => {
            return Ok(key);
        }
        Ok(_) => {
            let detail = "the file's public half is not that of the stored key";
            return Err(Finding::failed(detail, rewrite));
        }
        Err(error) => error,
    };
    let is_missing = |error: &Error| error.kind() == ErrorKind::Refused(Fault::NotFound);
    Err(if !is_missing(&error) {
        refusal(name, &error)
    } else if tee.open_key(name).is_err_and(|error| is_missing(&error)) {
        Finding::failed(
            format!("the file's key, {name}, was deleted or is on another device"),
            "create a key here, and get a key file and a certificate for that one",
        )
    } else {
        Finding::failed(
            format!("teasel:{name} is another key than the one that the file was written for"),
            format!("{rewrite}, and get a certificate for that key"),
        )
    })
}

fn refusal(name: &str, error: &Error) -> Finding {
    if error.kind() != ErrorKind::Refused(Fault::Denied) {
        return unexpected(error);
    }
    // The TEE does not tell others whose key it is.
    let detail = format!(
        "teasel:{name} exists, but {} is neither its owner nor in its group",
        accounts::this_process()
    );
    let mut fix = "as root, see its owner and group in `teasel key list`; run the program as that \
                   owner or in that group, or make a new key with --owner or --group"
        .to_owned();
    let missing = accounts::groups_not_in_force();
    if !missing.is_empty() {
        fix += &format!(". A new login would also have the groups {missing}");
    }
    Finding::failed(detail, fix)
}

fn access(key: &StoredKey) -> Finding {
    let KeyInfo {
        name, ownership, ..
    } = key.info();
    let [owner, group] = Names::default().of(*ownership, key.info().owner_ta);
    if key.info().owner_ta.is_some() {
        let detail =
            format!("teasel:{name} belongs to {owner}, and no program of Linux can use it");
        return Finding::failed(detail, "give the program a key of its own");
    }
    let whose = match ownership.group {
        Some(_) => format!("teasel:{name} belongs to {owner} and the group {group}"),
        None => format!("teasel:{name} belongs to {owner} and has no group"),
    };
    if !geteuid().is_root() {
        return Finding::ok(format!("{whose}; this user may open it"));
    }
    match accounts::shut_out(key.tee(), ownership.owner) {
        Some(problem) => Finding::warning(format!("{whose}, but {}", problem.detail), problem.fix),
        None => Finding::ok(format!(
            "{whose}; root may open any key, so run doctor as the program's user too"
        )),
    }
}

/// A key that opens may still need other firmware.
fn try_out(key: &StoredKey) -> Finding {
    let KeyInfo { key_type, uses, .. } = key.info();
    let state = format!("its type is {key_type} and its uses are {uses}");
    let (Some(spec), Some(public)) = (key_type.spec().signature, key.public_key()) else {
        return Finding::ok(state);
    };
    if !uses.contains(Uses::SIGN) {
        return Finding::warning(
            format!("{state}, so it cannot serve for TLS, SSH or a certificate request"),
            "for those, make a new key with the use sign",
        );
    }
    // No message is known to have this digest.
    let input = vec![0x5a; spec.hash.map_or(32, |hash| hash.digest_len())];
    let signature = key.sign(spec.scheme, &input);
    match signature.and_then(|it| public.verify(key.tee(), spec.scheme, &input, &it)) {
        Ok(true) => Finding::ok(format!("{state}; a trial signature is valid")),
        Ok(false) => Finding::failed(
            "a trial signature is not valid",
            "do not use this key, and check the firmware",
        ),
        Err(error) => unexpected(&error),
    }
}

pub(super) fn unexpected(error: &Error) -> Finding {
    storage::failure(error)
        .unwrap_or_else(|| Finding::failed(error, "mend that, and any failure above"))
}
