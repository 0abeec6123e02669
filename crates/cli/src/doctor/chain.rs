//! The links from the settings to secure storage, in the order in which a call needs them.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use gp_transport::descriptor::RELEASE;
use gp_transport::{
    BackendInfo, Config, Error, ErrorKind, Hash, Status, Supplicant, Ta, Tee, limits,
};

use super::report::{Finding, Report};
use super::storage;
use crate::accounts::group_name;

pub const TA_DIRECTORY: &str = "/lib/optee_armtz";
const FIRST_DEVICE: &str = "/dev/tee0";
/// The checks that need a connection.
const LATER: [&str; 12] = [
    "supplicant",
    "ta-digest",
    "ta-cipher",
    "ta-keys",
    "ta-vault",
    "ta-worker",
    "ta-leases",
    "ta-lattice",
    "shared-memory",
    "login",
    "storage-keys",
    "storage-vault",
];

/// A TEE in which at least one TA answers.
pub struct Backend {
    pub tee: Tee,
    pub software: bool,
    working: Vec<Ta>,
}

impl Backend {
    pub fn has(&self, ta: Ta) -> bool {
        self.working.contains(&ta)
    }
}

pub fn walk(report: &mut Report) -> Option<Backend> {
    let Some((tee, info)) = connect(report) else {
        report.skip(&LATER);
        return None;
    };
    // With another supplicant, even loading a TA can make OP-TEE discard its store.
    if !report.add("supplicant", supplicant(&tee)) {
        report.skip(&LATER[1..]);
        return None;
    }
    let backend = load_tas(report, tee);
    match backend.has(Ta::Digest) {
        true => _ = report.add("shared-memory", shared_memory(&backend.tee, &info)),
        false => report.skip(&["shared-memory"]),
    }
    if report.add("login", login(&backend)) {
        storage::check(report, &backend);
    } else {
        report.skip(&["storage-keys", "storage-vault"]);
    }
    Some(backend)
}

fn connect(report: &mut Report) -> Option<(Tee, BackendInfo)> {
    let config = match Config::from_env() {
        Ok(config) => config,
        Err(error) => {
            report.add(
                "settings",
                Finding::failed(error, "correct or unset the variable"),
            );
            return None;
        }
    };
    let uses_libteec = config.library.is_none();
    let tee = Tee::new(config);
    let info = tee.backend();
    let device = match &info {
        Ok(info) => info.device.as_deref(),
        Err(_) => uses_libteec.then_some(Path::new(FIRST_DEVICE)),
    };
    let reachable = match (device, &info) {
        (Some(_), Err(error)) if error.kind() == ErrorKind::DeviceHidden => {
            let fix = "give the service BindPaths=/dev/tee0 and DeviceAllow=/dev/tee0 rw, \
                       as that drop-in does";
            report.add("device", Finding::failed(error, fix))
        }
        (Some(device), _) => check_device(report, device),
        (None, _) => report.add(
            "device",
            Finding::skipped("TEASEL_LIBRARY chooses the backend"),
        ),
    };
    let library = match &info {
        Ok(info) => Finding::ok(&info.library),
        Err(error) if error.kind() == ErrorKind::NoLibrary => Finding::failed(
            error,
            "install OP-TEE's client library (libteec), or correct TEASEL_LIBRARY",
        ),
        Err(_) if !reachable => Finding::ok("loaded"),
        Err(error) => Finding::failed(error, "check the library's own set-up, and the kernel log"),
    };
    report.add("library", library);
    Some((tee, info.ok()?))
}

fn check_device(report: &mut Report, device: &Path) -> bool {
    let name = device.display();
    let metadata = match fs::metadata(device) {
        Ok(metadata) => metadata,
        Err(error) => {
            let fix = "boot OP-TEE, with CONFIG_OPTEE in the kernel and /firmware/optee in the device tree";
            return report.add("device", Finding::failed(format!("{name}: {error}"), fix));
        }
    };
    report.add("device", Finding::ok(&name));
    let finding = match File::options().read(true).write(true).open(device) {
        Ok(_) => Finding::ok(format!("this user may open {name}")),
        Err(error) => {
            let open_to_group = metadata.gid() != 0 && metadata.mode() & 0o060 == 0o060;
            let fix = match error.kind() {
                io::ErrorKind::PermissionDenied if open_to_group => {
                    let group = group_name(metadata.gid());
                    format!("add this user to the group {group}, and log in again")
                }
                _ => format!(
                    "give {name} mode 0660 and a group that this user is in, by a udev rule"
                ),
            };
            Finding::failed(format!("{name}: {error}"), fix)
        }
    };
    report.add("permissions", finding)
}

fn supplicant(tee: &Tee) -> Finding {
    match tee.supplicant() {
        Ok(Supplicant::Teasel) => Finding::ok("Teasel's tee-supplicant is running"),
        Ok(Supplicant::NotNeeded) => Finding::skipped("this backend needs none"),
        Ok(Supplicant::Other) => Finding::failed(
            "the tee-supplicant that is running is not Teasel's, and can lose stored keys",
            "install Teasel's tee-supplicant and restart the service, or reboot",
        ),
        Ok(_) => Finding::warning(
            "tee-supplicant cannot be seen through this copy of the device node",
            "run doctor on the host too, or bind-mount the host's node",
        ),
        Err(error) => Finding::failed(
            error,
            "start tee-supplicant as root, and have your init keep it running",
        ),
    }
}

fn load_tas(report: &mut Report, tee: Tee) -> Backend {
    let mut backend = Backend {
        tee,
        software: false,
        working: Vec::new(),
    };
    for &ta in Ta::ALL {
        let status = backend.tee.status(ta);
        backend.software |= status.as_ref().is_ok_and(|status| status.software);
        if report.add(format!("ta-{}", ta.name()), ta_finding(ta, status)) {
            backend.working.push(ta);
        }
    }
    backend
}

fn ta_finding(ta: Ta, status: Result<Status, Error>) -> Finding {
    let install = format!(
        "install {}.ta of release {RELEASE} in {TA_DIRECTORY}",
        ta.uuid()
    );
    match status {
        Ok(Status { release, .. }) if release == RELEASE => {
            Finding::ok(format!("release {release}"))
        }
        Ok(Status { release, .. }) => Finding::warning(
            format!("release {release}, but this command is {RELEASE}"),
            format!("{install}, and reboot"),
        ),
        Err(error) => match error.kind() {
            ErrorKind::TaRejected => Finding::failed(
                error,
                format!("{install}, signed with the firmware's TA key"),
            ),
            ErrorKind::TaMissing | ErrorKind::VersionMismatch => Finding::failed(error, install),
            _ => storage::failure(&error)
                .unwrap_or_else(|| Finding::failed(error, "see OP-TEE's console for the cause")),
        },
    }
}

fn login(backend: &Backend) -> Finding {
    if !backend.has(Ta::Keys) {
        return Finding::skipped("it needs the keys TA");
    }
    match backend.tee.check_login() {
        Ok(()) => Finding::ok("the TEE can tell which user is calling"),
        Err(error) if error.kind() == ErrorKind::NoLogin => Finding::failed(
            error,
            "use Linux 5.8 or later, and the host's user namespace (--userns=host, PrivateUsers=no)",
        ),
        Err(error) => Finding::failed(error, "see OP-TEE's console for the cause"),
    }
}

fn shared_memory(tee: &Tee, info: &BackendInfo) -> Finding {
    if let Err(error) = tee.digest(Hash::Sha256, &vec![0; limits::CHUNK_LEN]) {
        return Finding::failed(
            error,
            "run fewer clients, or give OP-TEE more shared memory",
        );
    }
    let counters = tee.counters();
    if counters.fallbacks > 0 {
        let detail = "registering memory failed, so data is copied, which is slower";
        Finding::warning(
            detail,
            "run fewer clients, or give OP-TEE's core a larger heap",
        )
    } else if info.device.is_some() && !info.dynamic_shared_memory {
        let detail = "the firmware has only its static pool, which all clients share";
        Finding::warning(detail, "build OP-TEE with CFG_CORE_DYN_SHM=y")
    } else if counters.shared_calls == 0 {
        Finding::ok("data is copied, as TRANSFER asks")
    } else {
        Finding::ok("registered buffers work")
    }
}
