//! Checks OpenSSL configurations. OpenSSL itself ignores most mistakes in them and goes on
//! without Teasel.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use teasel_cnf::{Libcrypto, Section};
use teasel_frontend::configuration::{self, Syntax, value};
use teasel_frontend::{properties, settings};

use super::reading::{self, Reading};
use super::report::{Finding, Report, Status};

const SYSTEM_FILES: [&str; 2] = ["/usr/lib/ssl/openssl.cnf", "/etc/ssl/openssl.cnf"];
const LIBRARY_ROOTS: [&str; 4] = [
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
];
const PROGRAMS: [&str; 2] = ["openssl", "openssl3"];
const CORRECT: &str = "correct the file or its name";
const CHOOSE: &str = "set OPENSSL_CONF to /etc/teasel/engine.cnf (OpenSSL 1.1.1) or /etc/teasel/provider.cnf (OpenSSL 3)";

/// How one generation of OpenSSL loads a module.
struct Kind {
    name: &'static str,
    shipped: &'static str,
    syntax: Syntax,
    directory: &'static str,
    directory_variable: &'static str,
    version: &'static str,
    /// Arguments that make `openssl` list the modules that it has loaded.
    listing: &'static [&'static str],
}

const ENGINE: Kind = Kind {
    name: "engine",
    shipped: "/etc/teasel/engine.cnf",
    syntax: configuration::ENGINE,
    directory: "engines-1.1",
    directory_variable: "OPENSSL_ENGINES",
    version: "OpenSSL 1.1.1",
    listing: &["engine"],
};

const PROVIDER: Kind = Kind {
    name: "provider",
    shipped: "/etc/teasel/provider.cnf",
    syntax: configuration::PROVIDER,
    directory: "ossl-modules",
    directory_variable: "OPENSSL_MODULES",
    version: "OpenSSL 3",
    listing: &["list", "-providers"],
};

const KINDS: [&Kind; 2] = [&ENGINE, &PROVIDER];

pub fn check(report: &mut Report, chosen: Option<PathBuf>) {
    if let Err(error) = settings::check_variable_names() {
        report.add(
            "settings",
            Finding::failed(error, "correct or unset the variable"),
        );
    }
    let installed = Installed(KINDS.map(|kind| Libcrypto::open(kind.syntax.generation)));
    if installed.0.iter().all(Option::is_none) {
        let why = "neither libcrypto.so.1.1 nor libcrypto.so.3 is here to read a configuration";
        report.add("openssl", Finding::skipped(why));
        return;
    }
    let examine = |path: &Path| {
        let unreadable = |why| Some(Finding::failed(why, CORRECT));
        installed.examine(path).unwrap_or_else(unreadable)
    };
    let chosen = chosen.or_else(|| env::var_os("OPENSSL_CONF").map(PathBuf::from));
    let finding = match &chosen {
        Some(path) => examine(path).unwrap_or_else(|| {
            Finding::warning(format!("{} does not load Teasel", path.display()), CHOOSE)
        }),
        None => installed
            .examine_system_file()
            .unwrap_or_else(|| Finding::ok(format!("Teasel is no default; to use it, {CHOOSE}"))),
    };
    report.add("openssl", finding);

    for kind in KINDS {
        let path = Path::new(kind.shipped);
        if path.exists() && chosen.as_deref() != Some(path) {
            let emptied = || {
                Finding::warning(
                    format!("{} does not load Teasel", kind.shipped),
                    "reinstall it",
                )
            };
            let mut finding = examine(path).unwrap_or_else(emptied);
            // This process was not told to use the file, so it may be that none is.
            if finding.status == Status::Failed {
                finding.status = Status::Warning;
            }
            report.add(format!("openssl-{}", kind.name), finding);
        }
    }
}

/// The libcrypto for each of `KINDS`, where the device has it.
struct Installed([Option<Libcrypto>; 2]);

impl Installed {
    /// Its syntax is not Teasel's concern unless it can be seen to load Teasel.
    fn examine_system_file(&self) -> Option<Finding> {
        let mut paths = SYSTEM_FILES.iter().map(Path::new);
        self.examine(paths.find(|path| path.exists())?).ok()?
    }

    /// `None` if the file is sound but does not mention Teasel. An error if no OpenSSL can read it.
    fn examine(&self, path: &Path) -> Result<Option<Finding>, String> {
        let text = teasel_cnf::read(path).map_err(|why| format!("{}: {why}", path.display()))?;
        let readings = (self.0.each_ref()).map(|it| Some(reading::read(it.as_ref()?, path, &text)));
        let Some(sound) = readings.iter().flatten().flatten().last() else {
            let mut errors = readings.into_iter().flatten().filter_map(Result::err);
            return Err(errors.next_back().unwrap_or_default());
        };
        // A module is judged by its own generation's reading, or by the other's for want of that.
        let findings = KINDS
            .into_iter()
            .zip(&readings)
            .filter_map(|(kind, own)| match own {
                Some(Ok(own)) => Module::examine(kind, path, own),
                None => Module::examine(kind, path, sound),
                Some(Err(why)) => kind
                    .syntax
                    .find(&sound.cnf)
                    .map(|_| Finding::failed(format!("{} stops at {why}", kind.version), CORRECT)),
            });
        Ok(findings.min_by_key(|finding| finding.status == Status::Ok))
    }
}

/// Teasel's entry in a configuration.
struct Module<'a> {
    kind: &'a Kind,
    path: &'a Path,
    reading: &'a Reading<'a>,
    list: &'a Section,
    section: &'a str,
    entries: &'a Section,
}

impl Module<'_> {
    /// `None` if the configuration lists no such module.
    fn examine(kind: &Kind, path: &Path, reading: &Reading<'_>) -> Option<Finding> {
        let (list, section) = kind.syntax.find(&reading.cnf)?;
        let Some(entries) = reading.cnf.section(&section) else {
            let detail = format!("{}: there is no section [{section}]", path.display());
            return Some(Finding::failed(detail, "add it"));
        };
        let module = Module {
            kind,
            path,
            reading,
            list: &list,
            section: &section,
            entries: &entries,
        };
        Some(module.check().unwrap_or_else(|problem| problem))
    }

    fn check(&self) -> Result<Finding, Finding> {
        let (file, name) = (self.path.display(), self.kind.name);
        self.check_settings()?;
        match self.kind.syntax.list {
            "engines" => self.check_defaults()?,
            _ => {
                self.check_activation()?;
                self.check_properties()?;
            }
        }
        let confirmation = match self.ask_openssl() {
            Some(true) => format!("{} loads it", self.kind.version),
            answer => {
                self.check_installed()?;
                if answer.is_some() {
                    let detail = format!("{} does not load the {name}", self.kind.version);
                    let listing = self.kind.listing.join(" ");
                    let fix = format!(
                        "see what `openssl {listing}` says with OPENSSL_CONF set to this file"
                    );
                    return Err(self.failed(&detail, &fix));
                }
                format!("no program of {} is here to try it", self.kind.version)
            }
        };
        if let Some(lost) = &self.reading.lost_include {
            return Err(Finding::warning(
                format!("{file} includes {lost}"),
                "include the system's openssl.cnf, or its TLS policy is lost",
            ));
        }
        if let Some(library) = value(self.entries, "LIBRARY")
            && env::var_os("TEASEL_LIBRARY").is_none()
        {
            let detail =
                format!("{file} chooses the backend {library}, which these checks did not use");
            return Err(Finding::warning(
                detail,
                "run doctor with TEASEL_LIBRARY set to it",
            ));
        }
        Ok(Finding::ok(format!(
            "{file} sets up the {name}; {confirmation}"
        )))
    }

    fn check_settings(&self) -> Result<(), Finding> {
        let ours = self.kind.syntax.settings(self.entries);
        // This is the parser of both modules. Nothing in this program reads what it sets.
        ours.iter()
            .try_for_each(|(key, value)| settings::set(key, value))
            .map_err(|error| {
                self.failed(&error.to_string(), &format!("correct [{}]", self.section))
            })
    }

    fn check_defaults(&self) -> Result<(), Finding> {
        let defaults = value(self.entries, "default_algorithms").unwrap_or_default();
        let has = |wanted: &str| defaults.split(',').any(|one| one.trim() == wanted);
        if ["ALL", "PKEY", "PKEY_ASN1"].into_iter().any(has) {
            return Ok(());
        }
        Err(self.failed(
            "the engine is not the default for reading keys, so key files do not load",
            &format!("add default_algorithms = ALL to [{}]", self.section),
        ))
    }

    fn check_activation(&self) -> Result<(), Finding> {
        let is_active = |section: &str| {
            let entries = self.reading.cnf.section(section).unwrap_or_default();
            let value = value(&entries, "activate").map(str::to_ascii_lowercase);
            value.is_some_and(|value| !["0", "no", "false", "off"].contains(&value.as_str()))
        };
        if !is_active(self.section) {
            let fix = format!("add activate = 1 to [{}]", self.section);
            return Err(self.failed("the provider is not activated", &fix));
        }
        let serves_the_rest = |(name, section): &(String, String)| {
            ["default", "fips"].contains(&name.as_str()) && is_active(section)
        };
        match self.list.iter().any(serves_the_rest) {
            true => Ok(()),
            false => Err(self.failed(
                "OpenSSL's default provider is not activated, so most algorithms are missing",
                "list it beside Teasel, with activate = 1",
            )),
        }
    }

    fn check_properties(&self) -> Result<(), Finding> {
        let properties = properties::defaults(&self.reading.cnf);
        let Some(clause) = properties::excluding_teasel(&properties) else {
            return Ok(());
        };
        let why = match clause.starts_with("fips") {
            true => ", which is not FIPS-validated",
            false => "",
        };
        Err(self.failed(
            &format!("the default property {clause} excludes Teasel{why}, so no stored key loads"),
            &format!("make it a preference: default_properties = ?{clause}"),
        ))
    }

    fn check_installed(&self) -> Result<(), Finding> {
        let Kind {
            name, directory, ..
        } = self.kind;
        let file = value(self.entries, self.kind.syntax.path_key).unwrap_or("teasel.so");
        let directories = match env::var_os(self.kind.directory_variable) {
            Some(chosen) => vec![chosen.into()],
            None => library_directories()
                .map(|root| root.join(directory))
                .collect(),
        };
        if directories
            .iter()
            .any(|directory: &PathBuf| directory.join(file).is_file())
        {
            return Ok(());
        }
        let fix = format!(
            "install it in OpenSSL's {directory} directory, or set {}",
            self.kind.syntax.path_key
        );
        Err(self.failed(&format!("the {name} {file} is not installed"), &fix))
    }

    /// Whether an `openssl` of the right generation loads the module, if there is one.
    fn ask_openssl(&self) -> Option<bool> {
        let run = |program: &str, configuration: &Path, arguments: &[&str]| {
            let mut command = Command::new(program);
            command
                .args(arguments)
                .env("OPENSSL_CONF", configuration)
                .stdin(Stdio::null());
            command
                .output()
                .map(|output| output.stdout)
                .unwrap_or_default()
        };
        let program = PROGRAMS.into_iter().find(|program| {
            run(program, Path::new("/dev/null"), &["version"])
                .starts_with(self.kind.version.as_bytes())
        })?;
        let listing = run(program, self.path, self.kind.listing);
        Some(String::from_utf8_lossy(&listing).contains("teasel"))
    }

    fn failed(&self, detail: &str, fix: &str) -> Finding {
        Finding::failed(format!("{}: {detail}", self.path.display()), fix)
    }
}

/// The usual places, and Debian's for each architecture.
fn library_directories() -> impl Iterator<Item = PathBuf> {
    let below = fs::read_dir("/usr/lib").into_iter().flatten().flatten();
    LIBRARY_ROOTS
        .into_iter()
        .map(PathBuf::from)
        .chain(below.map(|entry| entry.path()))
}
