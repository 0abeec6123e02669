use std::fs::OpenOptions;
use std::io;
use std::sync::{Arc, Mutex};

use crate::buffer::Regions;
use crate::counters::LiveCounters;
use crate::supplicant::Search;
use crate::sys::{Context, Library, fork, os};
use crate::{Config, Error, ErrorKind, Result};

const FIRST_DEVICE: &str = "/dev/tee0";

/// What all the sessions of one [`Tee`](crate::Tee) share.
#[derive(Default)]
pub(crate) struct Backend {
    pub config: Config,
    pub counters: LiveCounters,
    pub regions: Regions,
    pub supplicant: Search,
    context: Mutex<Option<Arc<Context>>>,
}

impl Backend {
    pub fn new(config: Config) -> Backend {
        Backend {
            config,
            ..Backend::default()
        }
    }

    /// The connection, made on first use and again if the program has closed its descriptor.
    pub fn context(&self) -> Result<Arc<Context>> {
        let hold = fork::hold_off();
        let mut slot = hold.lock(&self.context);
        let library = match &*slot {
            Some(context) if context.is_intact() => return Ok(Arc::clone(context)),
            Some(context) => context.library.clone(),
            None => Library::load(self.config.library.as_deref())?,
        };
        let context = Context::open(library).map_err(|error| self.diagnose(error))?;
        Ok(Arc::clone(slot.insert(Arc::new(context))))
    }

    /// libteec says only that it found no TEE, so look at the device ourselves.
    fn diagnose(&self, error: Error) -> Error {
        let (kind, message) = match OpenOptions::new().read(true).write(true).open(FIRST_DEVICE) {
            Ok(_) => return error,
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => (
                ErrorKind::NoPermission,
                format!(
                    "no permission to open {FIRST_DEVICE} as uid {}; \
                     add the user to the device's group (tee) and log in again",
                    os::effective_uid()
                ),
            ),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => (
                ErrorKind::NoDevice,
                format!(
                    "there is no {FIRST_DEVICE}; boot with OP-TEE and a kernel that has CONFIG_OPTEE"
                ),
            ),
            Err(cause) => (
                ErrorKind::NoDevice,
                format!("cannot open {FIRST_DEVICE}: {cause}"),
            ),
        };
        match &self.config.library {
            None => error.explained(kind, message),
            Some(path) => {
                let library = path.display();
                let message = format!("{library} could not start; if it uses OP-TEE, {message}");
                error.explained(kind, message)
            }
        }
    }
}
