use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, fs, process};

use gp_transport::{Config, Tee, TransferMode};

/// Whether the backend is real OP-TEE.
pub const ON_BOARD: bool = cfg!(feature = "board");

/// Both transfer modes.
pub const MODES: [TransferMode; 2] = [TransferMode::Shared, TransferMode::Copy];

/// A new connection in shared mode.
pub fn tee() -> Tee {
    connect(TransferMode::Shared)
}

/// A new connection, with counters of its own.
pub fn connect(mode: TransferMode) -> Tee {
    let library = named_library().or_else(|| (!ON_BOARD).then(software_backend));
    connect_through(library, mode)
}

/// A new connection through the given client library, or the system's.
pub fn connect_through(library: Option<PathBuf>, mode: TransferMode) -> Tee {
    let mut config = Config::default();
    config.transfer = mode;
    config.library = library;
    Tee::new(config)
}

/// The client library of some other backend, if the user has named one to test.
pub fn named_library() -> Option<PathBuf> {
    env::var_os("TEASEL_CONFORMANCE_LIBRARY").map(PathBuf::from)
}

fn software_backend() -> PathBuf {
    let program = env::current_exe().expect("the program has a path");
    ["deps/libteasel_soft_tee.so", "libteasel_soft_tee.so"]
        .map(|name| program.with_file_name(name))
        .into_iter()
        .find(|path| path.exists())
        .expect("cargo builds the software backend beside the tests")
}

/// Whether the board runs stock firmware.
pub fn is_stock() -> bool {
    env::var_os("TEASEL_FIRMWARE").is_some_and(|firmware| firmware == "stock")
}

/// All of a public-key test's cases, or only the first where stock firmware does the arithmetic.
pub fn affordable<T>(cases: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let is_slow = is_stock() && env::var_os("TEASEL_TA_ARITHMETIC").is_none();
    cases.into_iter().take(if is_slow { 1 } else { usize::MAX })
}

/// A directory for this run, removed at its end. The software backend's store is `store` in it.
pub fn scratch() -> &'static PathBuf {
    static SCRATCH: OnceLock<PathBuf> = OnceLock::new();
    SCRATCH.get_or_init(|| {
        let name = format!("teasel-{}-{:x}", process::id(), fastrand::u64(..));
        let path = env::temp_dir().join(name);
        fs::create_dir(&path).expect("a temporary directory can be made");
        path
    })
}

/// Changing the environment is safe only before the test harness starts its threads.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn set_up() {
        // SAFETY: there is no other thread yet, and the handler does not unwind.
        unsafe {
            env::set_var("TEASEL_SOFT_STORE", scratch().join("store"));
            libc::atexit(clean_up);
        }
    }
    extern "C" fn clean_up() {
        let _ = fs::remove_dir_all(scratch());
    }
    set_up
};
