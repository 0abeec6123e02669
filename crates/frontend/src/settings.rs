//! The process's settings, and the TEE that they select.
//!
//! Once a TEE is selected, operations without a call log read only atomics, so they do not wait for
//! each other. All else is under locks that `fork` waits for, so a child inherits none of them held.

use std::ffi::CStr;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering};

use gp_transport::{Config, Error, ErrorKind, ForkSafeMutex, Tee, setting_from_env};

use crate::{Result, misspellings};

/// A setting, as OpenSSL lists it.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The control command and configuration key; with `TEASEL_` in front, the variable.
    pub name: &'static CStr,
    /// One line for the user.
    pub help: &'static CStr,
}

/// Every setting. The engine numbers its commands by position, so new ones go last.
pub const ALL: [Setting; 5] = [
    Setting {
        name: c"TRANSFER",
        help: c"How data reaches the TEE: shared or copy",
    },
    Setting {
        name: c"LIBRARY",
        help: c"Path of the GlobalPlatform client library",
    },
    Setting {
        name: c"LOCAL",
        help: c"Classes kept out of the TEE: all, none, or any of digest,cipher,rsa,ec,random",
    },
    Setting {
        name: c"LOCAL_BELOW",
        help: c"Digest and cipher inputs of fewer bytes are kept out of the TEE: 0 to 65536",
    },
    Setting {
        name: c"CALL_LOG",
        help: c"File that gains a line for each operation in the TEE",
    },
];

/// A kind of work.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Class {
    /// Digests, and HMAC with ordinary keys.
    Digest,
    /// AES with ordinary keys.
    Cipher,
    /// RSA with ordinary keys.
    Rsa,
    /// ECDSA and ECDH with ordinary keys.
    Ec,
    /// Random bytes.
    Random,
    /// Anything on a stored key. It is never local.
    Stored,
}

impl Class {
    pub(crate) const ALL: [Class; 6] = [
        Class::Digest,
        Class::Cipher,
        Class::Rsa,
        Class::Ec,
        Class::Random,
        Class::Stored,
    ];

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Class::Digest => "digest",
            Class::Cipher => "cipher",
            Class::Rsa => "rsa",
            Class::Ec => "ec",
            Class::Random => "random",
            Class::Stored => "stored",
        }
    }

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// Whether work of this class goes to the TEE.
pub fn offloads(class: Class) -> bool {
    LOCAL.load(Ordering::Relaxed) & class.bit() == 0
}

/// The TEE that the settings select. It connects on first use.
pub fn tee() -> Result<&'static Tee> {
    match TEES.get(CURRENT_TEE.load(Ordering::Acquire)) {
        Some(slot) => Ok(&slot.get().expect("published only once filled").1),
        None => with_state(|state| state.select_tee()),
    }
}

/// Whether there is a setting of this name.
pub fn is_known(name: &str) -> bool {
    (0..ALL.len()).any(|index| name_of(index) == name)
}

/// Changes a setting, unless its variable has fixed it. A bad value changes nothing.
pub fn set(name: &str, value: &str) -> Result<()> {
    with_state(|state| state.set(name, value))
}

/// Applies a configuration key for a module that must load whatever the key and its value. A bad
/// one fails every operation that needs the TEE, as a bad variable does.
pub fn configure(name: &str, value: &str) {
    with_state(|state| {
        if let Err(error) = state.set(name, value) {
            state.reject(format!("{error} (from OpenSSL's configuration)"));
        }
    });
}

/// Applies the `TEASEL_*` variables. Each fixes its setting for the life of the process.
///
/// OpenSSL carries on in software when a module fails to load, so a bad variable does not fail
/// here. It fails every operation that needs the TEE.
pub fn read_environment() {
    with_state(|state| {
        for index in 0..ALL.len() {
            if let Some(value) = setting_from_env(name_of(index)).transpose() {
                state.fix(index, value);
            }
        }
        if let Err(error) = check_variable_names() {
            state.reject(error.to_string());
        }
    });
}

/// Refuses a variable whose name is a slip away from a setting's. Other `TEASEL_*` variables may be
/// the user's own.
pub fn check_variable_names() -> Result<()> {
    for (variable, _) in std::env::vars_os() {
        if let Some(name) = variable.to_str().and_then(|it| it.strip_prefix("TEASEL_"))
            && !is_known(name)
            && misspellings().any(|slip| slip == name)
            && setting_from_env(name)?.is_some()
        {
            return Err(bad_setting(format!("there is no variable TEASEL_{name}")));
        }
    }
    Ok(())
}

/// Opens the device while the program still has its privileges, if any class may need it. No TA is
/// loaded. A failure is left to the operations, or OpenSSL would carry on in software.
pub fn connect_early() {
    let is_offloaded = |class| class != Class::Stored && offloads(class);
    if Class::ALL.into_iter().any(is_offloaded) {
        let _ = tee().and_then(Tee::connect);
    }
}

/// Closes the idle sessions of every TEE in use. Later operations reopen them.
pub fn close_sessions() {
    tees().for_each(Tee::close);
}

pub(crate) fn local_below() -> usize {
    LOCAL_BELOW.load(Ordering::Relaxed)
}

pub(crate) fn call_log() -> Option<PathBuf> {
    if !LOGGING.load(Ordering::Relaxed) {
        return None;
    }
    CALL_LOG.with(|path| path.clone())
}

/// Every TEE that the settings have ever selected.
pub(crate) fn tees() -> impl Iterator<Item = &'static Tee> {
    TEES.iter().map_while(|slot| slot.get()).map(|(_, tee)| tee)
}

const MAX_LOCAL_BELOW: usize = 64 * 1024;
const NO_TEE: usize = usize::MAX;

static LOCAL: AtomicU8 = AtomicU8::new(0);
static LOCAL_BELOW: AtomicUsize = AtomicUsize::new(0);
static LOGGING: AtomicBool = AtomicBool::new(false);
static CALL_LOG: ForkSafeMutex<Option<PathBuf>> = ForkSafeMutex::new(None);
/// One TEE for each pair of `TRANSFER` and `LIBRARY`, kept for the contexts that began with it.
/// They are filled only under the state's lock, so a child never finds one half filled.
static TEES: [OnceLock<(Config, Tee)>; 16] = [const { OnceLock::new() }; 16];
static CURRENT_TEE: AtomicUsize = AtomicUsize::new(NO_TEE);

#[derive(Default)]
struct State {
    config: Config,
    fixed: [bool; ALL.len()],
    bad_value: Option<String>,
}

fn with_state<T>(work: impl FnOnce(&mut State) -> T) -> T {
    static STATE: ForkSafeMutex<Option<State>> = ForkSafeMutex::new(None);
    STATE.with(|state| work(state.get_or_insert_default()))
}

impl State {
    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let index = (0..ALL.len())
            .find(|&index| name_of(index) == name)
            .ok_or_else(|| bad_setting(format!("there is none named {name:?}")))?;
        let change = Change::parse(name, value, &self.config)?;
        if self.fixed[index] {
            return Ok(());
        }
        match change {
            Change::Tee(config) => {
                self.config = config;
                CURRENT_TEE.store(NO_TEE, Ordering::Release);
            }
            Change::Local(classes) => LOCAL.store(classes, Ordering::Relaxed),
            Change::LocalBelow(len) => LOCAL_BELOW.store(len, Ordering::Relaxed),
            Change::CallLog(path) => {
                LOGGING.store(path.is_some(), Ordering::Relaxed);
                CALL_LOG.with(|current| *current = path);
            }
        }
        Ok(())
    }

    fn fix(&mut self, index: usize, variable: Result<String>) {
        let name = name_of(index);
        if let Err(error) = variable.and_then(|value| self.set(name, &value)) {
            if name == "LOCAL" {
                // Nobody knows what was meant to stay local, so nothing may quietly do so.
                LOCAL.store(0, Ordering::Relaxed);
            }
            self.reject(format!("{error} (from the variable TEASEL_{name})"));
        }
        self.fixed[index] = true;
    }

    fn reject(&mut self, message: String) {
        self.bad_value = Some(message);
        CURRENT_TEE.store(NO_TEE, Ordering::Release);
    }

    fn select_tee(&self) -> Result<&'static Tee> {
        if let Some(message) = &self.bad_value {
            return Err(Error::new(ErrorKind::Setting, message));
        }
        let wanted = &self.config;
        for (index, slot) in TEES.iter().enumerate() {
            let (choice, tee) = slot.get_or_init(|| (wanted.clone(), Tee::new(wanted.clone())));
            if choice == wanted {
                CURRENT_TEE.store(index, Ordering::Release);
                return Ok(tee);
            }
        }
        Err(bad_setting(format!(
            "a process can use at most {} different pairs of TRANSFER and LIBRARY",
            TEES.len()
        )))
    }
}

enum Change {
    Tee(Config),
    Local(u8),
    LocalBelow(usize),
    CallLog(Option<PathBuf>),
}

impl Change {
    fn parse(name: &str, value: &str, config: &Config) -> Result<Change> {
        let refuse = |rule: &str| bad_setting(format!("{name} must be {rule}, not {value:?}"));
        match name {
            "LOCAL" => parse_classes(value)
                .map(Change::Local)
                .ok_or_else(|| refuse("all, none, or a list from digest,cipher,rsa,ec,random")),
            "LOCAL_BELOW" => match value.trim().parse() {
                Ok(len @ 0..=MAX_LOCAL_BELOW) => Ok(Change::LocalBelow(len)),
                _ => Err(refuse(&format!("0 to {MAX_LOCAL_BELOW} bytes"))),
            },
            "CALL_LOG" if value.is_empty() => Ok(Change::CallLog(None)),
            // Daemons change directory after they read their configuration.
            "CALL_LOG" => std::path::absolute(value)
                .map(|path| Change::CallLog(Some(path)))
                .map_err(|_| refuse("a file's path")),
            _ => {
                let mut config = config.clone();
                config.set(name, value)?;
                Ok(Change::Tee(config))
            }
        }
    }
}

fn parse_classes(list: &str) -> Option<u8> {
    let choices = || Class::ALL.into_iter().filter(|&c| c != Class::Stored);
    match list.trim().to_ascii_lowercase().as_str() {
        "none" => Some(0),
        "all" => Some(choices().fold(0, |bits, class| bits | class.bit())),
        list => list.split(',').try_fold(0, |bits, word| {
            Some(bits | choices().find(|class| class.name() == word.trim())?.bit())
        }),
    }
}

fn name_of(index: usize) -> &'static str {
    ALL[index].name.to_str().expect("the names are ASCII")
}

fn bad_setting(message: String) -> Error {
    Error::new(ErrorKind::Setting, format!("bad setting: {message}"))
}

#[cfg(test)]
mod tests {
    use gp_transport::TransferMode;

    use super::*;

    #[test]
    fn class_lists_parse_as_people_type_them() {
        let two = Class::Rsa.bit() | Class::Random.bit();
        assert_eq!(parse_classes(" RSA, random "), Some(two));
        assert_eq!(parse_classes("none"), Some(0));
        assert_eq!(parse_classes("all"), Some(Class::Stored.bit() - 1));
        for bad in ["", "stored", "rsa,", "all,rsa", "digests"] {
            assert_eq!(parse_classes(bad), None, "{bad:?}");
        }
    }

    #[test]
    fn a_variable_outranks_earlier_and_later_values() -> Result<()> {
        let mut state = State::default();
        state.set("TRANSFER", "shared")?;
        state.fix(0, Ok("copy".into()));
        state.set("TRANSFER", "shared")?;
        assert_eq!(state.config.transfer, TransferMode::Copy);
        Ok(())
    }

    #[test]
    fn a_bad_value_is_refused_by_name() {
        for (name, value) in [
            ("TRANSFER", "pigeon"),
            ("LOCAL", "everything"),
            ("LOCAL_BELOW", "65537"),
            ("LOCAL_BELOW", "-1"),
            ("COLOUR", "red"),
        ] {
            let error = State::default().set(name, value).expect_err(name);
            assert_eq!(error.kind(), ErrorKind::Setting);
            assert!(error.to_string().contains(name), "{error}");
        }
    }

    #[test]
    fn a_bad_variable_withholds_the_tee() {
        let mut state = State::default();
        state.fix(0, Ok("pigeon".into()));
        let error = state.select_tee().expect_err("no TEE");
        assert!(error.to_string().contains("TEASEL_TRANSFER"), "{error}");
    }
}
