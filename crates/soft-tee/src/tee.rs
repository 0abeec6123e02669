//! Instances and sessions, with the life cycle that OP-TEE gives them.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use teasel_descriptor::{Fault, Ta};
use teasel_ta_logic::{
    CipherTa, DigestTa, Entry, Identity, KeysTa, LatticeTa, LeasesTa, Param, SessionId, VaultTa,
    WorkerTa,
};

use crate::platform::{Neighbours, Software};
use crate::store::Store;
use crate::{Firmware, Login, heap};

/// A TEE in software.
pub struct SoftTee(Arc<Loader>);

/// Gives sessions to clients, and to TAs that call other TAs.
pub struct Loader {
    directory: Option<PathBuf>,
    firmware: Firmware,
    kept_alive: Mutex<HashMap<Ta, Arc<Instance>>>,
}

/// A session with a TA. Dropping it closes it.
pub struct Session {
    instance: Arc<Instance>,
    id: SessionId,
}

/// Why a call failed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Failure {
    /// The TA refused it.
    Refused(Fault),
    /// The instance has panicked, in this call or an earlier one. A new session gets a new one.
    TargetDead,
}

impl SoftTee {
    /// A TEE that stores in `directory`, which other processes may be using too.
    pub fn in_directory(directory: PathBuf) -> SoftTee {
        SoftTee::new(Some(directory), Firmware::default())
    }

    /// A TEE whose storage lasts only as long as a TA's instance.
    pub fn in_memory() -> SoftTee {
        SoftTee::new(None, Firmware::default())
    }

    /// A TEE with the same storage, and the quirks of `firmware`.
    #[must_use]
    pub fn imitating(self, firmware: Firmware) -> SoftTee {
        SoftTee::new(self.0.directory.clone(), firmware)
    }

    /// Opens a session, loading the TA if need be.
    pub fn open_session(
        &self,
        ta: Ta,
        login: Login,
        params: &[Param; 4],
    ) -> Result<Session, Failure> {
        self.0.open_session(ta, login.identity(), params)
    }

    fn new(directory: Option<PathBuf>, firmware: Firmware) -> SoftTee {
        SoftTee(Arc::new(Loader {
            directory,
            firmware,
            kept_alive: Mutex::default(),
        }))
    }
}

impl Loader {
    pub fn open_session(
        self: &Arc<Self>,
        ta: Ta,
        client: Identity,
        params: &[Param; 4],
    ) -> Result<Session, Failure> {
        let instance = self.instance(ta);
        let id = instance.enter(|entry| entry.open_session(client, params))?;
        Ok(Session { instance, id })
    }

    /// Has `ta` forget its storage if another process has changed that.
    pub fn notice_changes(self: &Arc<Self>, ta: Ta) {
        // An instance that dies has forgotten everything.
        let _ = self.instance(ta).enter(|_| Ok(()));
    }

    fn instance(self: &Arc<Self>, ta: Ta) -> Arc<Instance> {
        if !ta.is_single_instance() {
            return self.load(ta);
        }
        // It must not wait for an instance, which may itself be about to load another.
        let mut kept_alive = lock(&self.kept_alive);
        if let Some(instance) = kept_alive.get(&ta)
            && !instance.is_dead.load(Relaxed)
        {
            return Arc::clone(instance);
        }
        let instance = self.load(ta);
        kept_alive.insert(ta, Arc::clone(&instance));
        instance
    }

    fn load(self: &Arc<Self>, ta: Ta) -> Arc<Instance> {
        let store = Arc::new(Mutex::new(match (&self.directory, ta) {
            (Some(directory), Ta::Keys | Ta::Vault) => Store::in_directory(directory, ta),
            _ => Store::in_memory(),
        }));
        let neighbours = Neighbours {
            loader: Arc::downgrade(self),
            caller: ta,
        };
        let mut heap_held = 0;
        let entry = heap::charged_to(&mut heap_held, || {
            let platform = Software::new(Arc::clone(&store), self.firmware, neighbours);
            create(ta, platform)
        });
        Arc::new(Instance {
            store,
            running: Mutex::new(Some(Running { entry, heap_held })),
            is_dead: AtomicBool::new(false),
        })
    }
}

impl Session {
    /// Invokes a command. Values come back in `params` whatever the outcome.
    pub fn invoke(&self, command: u32, params: &mut [Param; 4]) -> Result<(), Failure> {
        self.instance
            .enter(|entry| entry.invoke(self.id, command, params))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // A dead instance has no sessions left to close.
        let _ = self.instance.enter(|entry| {
            entry.close_session(self.id);
            Ok(())
        });
    }
}

struct Instance {
    store: Arc<Mutex<Store>>,
    /// `None` after a panic.
    running: Mutex<Option<Running>>,
    is_dead: AtomicBool,
}

struct Running {
    entry: Box<dyn Entry + Send>,
    heap_held: isize,
}

impl Instance {
    /// Runs one entry point, alone in this instance and alone in its store.
    fn enter<T>(
        &self,
        call: impl FnOnce(&mut dyn Entry) -> Result<T, Fault>,
    ) -> Result<T, Failure> {
        let mut running = lock(&self.running);
        let Running { entry, heap_held } = running.as_mut().ok_or(Failure::TargetDead)?;
        let changed_elsewhere = lock(&self.store).begin_call();
        let outcome = heap::charged_to(heap_held, || {
            catch_unwind(AssertUnwindSafe(|| {
                if changed_elsewhere {
                    entry.forget_storage();
                }
                call(entry.as_mut())
            }))
        });
        lock(&self.store).end_call();
        match outcome {
            Ok(result) => result.map_err(Failure::Refused),
            Err(_panic) => {
                *running = None;
                self.is_dead.store(true, Relaxed);
                Err(Failure::TargetDead)
            }
        }
    }
}

fn create(ta: Ta, platform: Software) -> Box<dyn Entry + Send> {
    match ta {
        Ta::Digest => Box::new(DigestTa::new(platform)),
        Ta::Cipher => Box::new(CipherTa::new(platform)),
        Ta::Keys => Box::new(KeysTa::new(platform)),
        Ta::Vault => Box::new(VaultTa::new(platform)),
        Ta::Worker => Box::new(WorkerTa::new(platform)),
        Ta::Leases => Box::new(LeasesTa::new(platform)),
        Ta::Lattice => Box::new(LatticeTa::new(platform)),
        _ => unreachable!("the {} TA is not built in", ta.name()),
    }
}

/// Ignores poisoning: an instance that panicked is thrown away with all that it touched.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU8;

    use teasel_descriptor::command::CommandId;
    use teasel_descriptor::wire::{ENTROPY_LEN, VERSION};
    use teasel_ta_logic::Flow;

    use super::*;

    fn open(tee: &SoftTee, ta: Ta) -> Session {
        let entropy = [const { AtomicU8::new(0) }; ENTROPY_LEN];
        let mut params = [Param::None; 4];
        params[0] = Param::Value(Flow::In, [0, 0]);
        params[1] = Param::Memref(Flow::In, &entropy);
        tee.open_session(ta, Login::Public, &params).unwrap()
    }

    fn status(session: &Session) -> Result<(), Failure> {
        let message = [const { AtomicU8::new(0) }; 128];
        let mut params = [Param::None; 4];
        params[0] = Param::Value(Flow::InOut, [VERSION, 0]);
        params[1] = Param::Memref(Flow::InOut, &message);
        session.invoke(CommandId::Status as u32, &mut params)
    }

    #[test]
    fn a_panic_kills_the_sessions_of_one_instance_and_the_next_session_gets_a_new_one() {
        let directory = tempfile::tempdir().unwrap();
        let tee = SoftTee::in_directory(directory.path().into());
        for (ta, bystander_sees) in [(Ta::Keys, Err(Failure::TargetDead)), (Ta::Digest, Ok(()))] {
            let [victim, bystander] = [(); 2].map(|()| open(&tee, ta));
            let outcome = victim.instance.enter::<()>(|_| panic!("a bug"));
            assert_eq!(outcome, Err(Failure::TargetDead));
            assert_eq!(status(&victim), Err(Failure::TargetDead));
            assert_eq!(status(&bystander), bystander_sees);
            assert_eq!(status(&open(&tee, ta)), Ok(()));
        }
    }
}
