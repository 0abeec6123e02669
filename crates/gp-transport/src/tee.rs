use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use teasel_descriptor::command::{self, Command};

use crate::backend::Backend;
use crate::bulk::Bulk;
use crate::channel::{Channel, Via};
use crate::sys::{fork, os};
use crate::{Config, Counters, Error, Login, Param, Result, Session, StoreReport, Ta, limits};

/// Each channel to the digest or cipher TA is an instance of it, in the TEE's small memory.
const MAX_CHANNELS: usize = 4;
/// Without dynamic shared memory, all processes share a pool of about 2 MiB.
const POOL_CHUNK_LEN: usize = 32 * 1024;

/// A connection to the TEE, and the source of every other handle. Clones share it.
///
/// It keeps up to one session per core with each TA, opened when first needed.
#[derive(Clone)]
pub struct Tee(Arc<Inner>);

struct Inner {
    backend: Arc<Backend>,
    pools: Vec<Vec<Slot>>,
    parallel_channels: OnceLock<usize>,
    chunk_len: OnceLock<usize>,
}

pub(crate) struct Slot {
    pub channel: Mutex<Channel>,
    pub streams: AtomicUsize,
}

/// What a TA says of itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The release that it was built from.
    pub release: String,
    /// True on the software backend, which protects nothing.
    pub software: bool,
    /// Commands that this instance has carried out, not counting requests for its status.
    pub served: u64,
    /// Open sessions, of all clients.
    pub sessions: u32,
    /// Open streams, of all clients.
    pub streams: u32,
    /// Bytes of its heap that its own code holds.
    pub heap_used: u32,
    /// How far the device protects its keys.
    pub device: crate::DeviceState,
}

/// What a [`Tee`] is connected to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BackendInfo {
    /// The client library's name or path.
    pub library: String,
    /// The device node, if the library uses the Linux TEE driver.
    pub device: Option<PathBuf>,
    /// Whether ordinary pages can be shared, as zero-copy work needs.
    pub dynamic_shared_memory: bool,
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
            chunk_len: OnceLock::new(),
        }))
    }

    /// Connects now. Do so before dropping the privilege to open the TEE's device; this process
    /// and its children then keep their access.
    pub fn connect(&self) -> Result<()> {
        self.0.backend.context().map(drop)
    }

    /// Closes the sessions that nothing is using. Later operations open new ones.
    pub fn close(&self) {
        let _hold = fork::hold_off();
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

    /// Describes the client library and device.
    pub fn backend(&self) -> Result<BackendInfo> {
        let context = self.0.backend.context()?;
        Ok(BackendInfo {
            library: context.library.name.clone(),
            device: context.device.as_ref().map(|dev| PathBuf::from(&dev.path)),
            dynamic_shared_memory: context.has_dynamic_memory(),
        })
    }

    /// Loads `ta` if need be, and asks it about itself.
    pub fn status(&self, ta: Ta) -> Result<Status> {
        self.call(ta, &command::Status, Bulk::NONE, |reply| {
            Ok(Status {
                release: reply.release.into(),
                software: reply.software,
                served: reply.served,
                sessions: reply.sessions,
                streams: reply.streams,
                heap_used: reply.heap_used,
                device: reply.device,
            })
        })
    }

    /// Checks that the keys TA can confirm which user is calling. It reads no storage.
    pub fn check_login(&self) -> Result<()> {
        self.call_as(Login::User, Ta::Keys, &command::Status, Bulk::NONE, |_| {
            Ok(())
        })
    }

    /// Has the keys or vault TA read its store afresh. An unreadable store is an error.
    pub fn check_store(&self, ta: Ta) -> Result<StoreReport> {
        self.call_as(Login::User, ta, &command::CheckStore, Bulk::NONE, Ok)
    }

    /// Fills `output` from the TEE's random generator.
    pub fn random(&self, output: &mut [u8]) -> Result<()> {
        output.chunks_mut(limits::RANDOM_LEN).try_for_each(|chunk| {
            let request = command::Random(chunk.len() as u32);
            self.call(Ta::Cipher, &request, Bulk::NONE, |bytes| {
                if bytes.len() != chunk.len() {
                    return Err(Error::bad_reply());
                }
                chunk.copy_from_slice(bytes);
                Ok(())
            })
        })
    }

    /// Opens a session with any TA, given its UUID as a big-endian number.
    pub fn open_session(
        &self,
        uuid: u128,
        login: Login,
        params: &mut [Param<'_>; 4],
    ) -> Result<Session> {
        Session::open(&self.0.backend, uuid, login, params)
    }

    pub(crate) fn backend_handle(&self) -> &Arc<Backend> {
        &self.0.backend
    }

    /// The most bulk data to put in one call.
    pub(crate) fn chunk_len(&self) -> Result<usize> {
        if let Some(&len) = self.0.chunk_len.get() {
            return Ok(len);
        }
        let _hold = fork::hold_off();
        let is_dynamic = self.0.backend.context()?.has_dynamic_memory();
        let len = if is_dynamic {
            limits::CHUNK_LEN
        } else {
            POOL_CHUNK_LEN
        };
        Ok(*self.0.chunk_len.get_or_init(|| len))
    }

    /// The channels to `ta` that are worth using at once.
    pub(crate) fn slots(&self, ta: Ta) -> &[Slot] {
        let _hold = fork::hold_off();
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
        mut bulk: Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_channel(ta, |channel| {
            channel.call(Via::Any, command, &mut bulk, read)
        })
    }

    /// Makes a call in a session of its own, with `login`.
    pub(crate) fn call_as<C: Command, T>(
        &self,
        login: Login,
        ta: Ta,
        command: &C,
        mut bulk: Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_channel(ta, |channel| {
            channel.call(Via::Login(login), command, &mut bulk, read)
        })
    }

    /// Takes the first free channel, so that a single thread loads a single instance.
    fn with_channel<T>(&self, ta: Ta, work: impl FnOnce(&mut Channel) -> T) -> T {
        static NEXT_TO_WAIT_FOR: AtomicUsize = AtomicUsize::new(0);
        let hold = fork::hold_off();
        let first = self.0.pools[ta as usize][0].channel.try_lock();
        let mut channel = first.unwrap_or_else(|busy| {
            drop(busy);
            let slots = self.slots(ta);
            let free = slots.iter().find_map(|slot| slot.channel.try_lock().ok());
            free.unwrap_or_else(|| {
                hold.lock(&slots[NEXT_TO_WAIT_FOR.fetch_add(1, Relaxed) % slots.len()].channel)
            })
        });
        work(&mut channel)
    }
}

impl fmt::Debug for Tee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tee").field(self.config()).finish()
    }
}
