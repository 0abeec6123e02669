use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use teasel_descriptor::command::Command;

use super::Bulk;
use super::channel::{Channel, Via};
use crate::os::{self, fork};
use crate::transfer::{Backend, Target};
use crate::{Config, Counters, Login, Param, Result, Session, Ta};

/// Each channel to the digest, cipher or worker TA is an instance of it, in the TEE's small memory.
const MAX_CHANNELS: usize = 4;

/// A connection to the TEE, and the source of every other handle. Clones share it.
///
/// It keeps up to one session per core with each TA, opened when first needed.
#[derive(Clone)]
pub struct Tee(Arc<Inner>);

struct Inner {
    backend: Arc<Backend>,
    pools: Vec<Vec<Slot>>,
    parallel_channels: OnceLock<usize>,
}

pub(super) struct Slot {
    pub channel: Mutex<Channel>,
    pub streams: AtomicUsize,
}

impl Tee {
    /// Connects with the settings in the environment.
    pub fn open() -> Result<Tee> {
        let tee = Tee::new(Config::from_env()?);
        tee.connect().map(|()| tee)
    }

    /// Prepares a connection, which is made on first use.
    pub fn new(config: Config) -> Tee {
        let backend = Arc::new(Backend::new(config));
        let pool = |&ta: &Ta| {
            let slot = |_| Slot {
                channel: Mutex::new(Channel::new(&backend, ta)),
                streams: AtomicUsize::new(0),
            };
            let channels = if ta.is_single_instance() {
                1
            } else {
                MAX_CHANNELS
            };
            (0..channels).map(slot).collect()
        };
        Tee(Arc::new(Inner {
            pools: Ta::ALL.iter().map(pool).collect(),
            backend,
            parallel_channels: OnceLock::new(),
        }))
    }

    /// Connects now. Do so before dropping the privilege to open the TEE's device; this process
    /// and its children then keep their access.
    pub fn connect(&self) -> Result<()> {
        self.0.backend.connection().map(drop)
    }

    /// Closes the sessions that nothing is using. Later operations open new ones.
    pub fn close(&self) {
        let _guard = fork::block();
        for slot in self.0.pools.iter().flatten() {
            if let (Ok(mut channel), 0) = (slot.channel.try_lock(), slot.streams.load(Relaxed)) {
                channel.close();
            }
        }
    }

    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.0.backend.config
    }

    /// What this connection has done so far.
    pub fn counters(&self) -> Counters {
        self.0.backend.counters.snapshot()
    }

    /// Opens a session with any TA, given its UUID as a big-endian number.
    pub fn open_session(
        &self,
        uuid: u128,
        login: Login,
        params: &mut [Param<'_>; 4],
    ) -> Result<Session> {
        Session::open(&self.0.backend, Target::Uuid(uuid), login, params)
    }

    pub(crate) fn backend_handle(&self) -> &Arc<Backend> {
        &self.0.backend
    }

    /// The most bulk data to put in one call.
    pub(crate) fn chunk_len(&self) -> Result<usize> {
        self.0.backend.chunk_len()
    }

    /// The channels to `ta` that are worth using at once.
    pub(super) fn slots(&self, ta: Ta) -> &[Slot] {
        let _guard = fork::block();
        let pool = &self.0.pools[ta as usize];
        &pool[..pool
            .len()
            .min(*self.0.parallel_channels.get_or_init(os::online_cores))]
    }

    /// Makes a call that needs no identity and leaves no stream open.
    pub(crate) fn call<C: Command, T>(
        &self,
        ta: Ta,
        command: &C,
        bulk: Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        self.call_via(Via::Any, ta, command, bulk, read)
    }

    /// Makes a call in a session of its own, with `login`.
    pub(crate) fn call_as<C: Command, T>(
        &self,
        login: Login,
        ta: Ta,
        command: &C,
        bulk: Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        self.call_via(Via::Login(login), ta, command, bulk, read)
    }

    /// Takes the first free channel, so that a single thread loads a single instance.
    pub(super) fn with_channel<T>(&self, ta: Ta, work: impl FnOnce(&mut Channel) -> T) -> T {
        static NEXT_TO_WAIT_FOR: AtomicUsize = AtomicUsize::new(0);
        let guard = fork::block();
        let first = self.0.pools[ta as usize][0].channel.try_lock();
        let mut channel = first.unwrap_or_else(|busy| {
            drop(busy);
            let slots = self.slots(ta);
            let free = slots.iter().find_map(|slot| slot.channel.try_lock().ok());
            let chosen = free.unwrap_or_else(|| {
                guard.lock(&slots[NEXT_TO_WAIT_FOR.fetch_add(1, Relaxed) % slots.len()].channel)
            });
            if chosen.is_ready() {
                return chosen;
            }
            // A further instance cannot be loaded, but the first may be running.
            drop(chosen);
            guard.lock(&slots[0].channel)
        });
        work(&mut channel)
    }
}

impl fmt::Debug for Tee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tee").field(self.config()).finish()
    }
}
