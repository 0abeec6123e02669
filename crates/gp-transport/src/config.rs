use std::env::{self, VarError};
use std::path::PathBuf;

use crate::{Error, ErrorKind, Result, os};

/// How to reach the TEE.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// How data crosses into the TEE.
    pub transfer: TransferMode,
    /// The GlobalPlatform client library. By default `libteec.so.2`, then `libteec.so.1`.
    pub library: Option<PathBuf>,
}

/// Which [`Transfer`](crate::Transfer) the typed operations use.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum TransferMode {
    /// [`SharedTransfer`](crate::SharedTransfer).
    #[default]
    Shared,
    /// [`CopyTransfer`](crate::CopyTransfer).
    Copy,
}

impl Config {
    /// The names that [`Config::set`] takes.
    pub const NAMES: &'static [&'static str] = &["TRANSFER", "LIBRARY"];

    /// The defaults, changed by `TEASEL_TRANSFER` and `TEASEL_LIBRARY`.
    pub fn from_env() -> Result<Config> {
        let mut config = Config::default();
        for name in Self::NAMES {
            if let Some(value) = setting_from_env(name)? {
                config.set(name, &value)?;
            }
        }
        Ok(config)
    }

    /// Changes one setting, given as text.
    ///
    /// ```
    /// use gp_transport::{Config, TransferMode};
    ///
    /// let mut config = Config::default();
    /// config.set("TRANSFER", "copy")?;
    /// assert_eq!(config.transfer, TransferMode::Copy);
    /// assert!(config.set("TRANSFER", "fast").is_err());
    /// # Ok::<(), gp_transport::Error>(())
    /// ```
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match (name, value.trim().to_ascii_lowercase().as_str()) {
            ("TRANSFER", "shared") => self.transfer = TransferMode::Shared,
            ("TRANSFER", "copy") => self.transfer = TransferMode::Copy,
            ("TRANSFER", _) => {
                return Err(bad_setting(format!(
                    "TRANSFER is {value:?}; set it to shared or copy"
                )));
            }
            ("LIBRARY", "") => self.library = None,
            ("LIBRARY", _) => self.library = Some(value.into()),
            _ => return Err(bad_setting(format!("there is none named {name:?}"))),
        }
        Ok(())
    }
}

/// The variable `TEASEL_<name>`, unless it is empty or the program is set-uid or the like.
pub fn setting_from_env(name: &str) -> Result<Option<String>> {
    if os::is_privileged_exec() {
        return Ok(None);
    }
    match env::var(format!("TEASEL_{name}")) {
        Ok(value) => Ok(Some(value).filter(|value| !value.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => Err(bad_setting(format!("TEASEL_{name} is not UTF-8"))),
    }
}

fn bad_setting(cause: String) -> Error {
    Error::new(ErrorKind::Setting, format!("bad setting: {cause}"))
}
