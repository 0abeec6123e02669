//! What the conformance tests share: the backend under test, seeded data, and OpenSSL as the
//! independent implementation.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `TEASEL_CONFORMANCE_LIBRARY` | The client library of another backend to test |
//! | `TEASEL_SEED` | A number that changes all random lengths, splits and contents |
//! | `TEASEL_KILLS` | How many processes each test of `kills` kills; 4 by default |
//! | `TEASEL_FIRMWARE` | `stock` keeps public-key tests to their first case, as each takes seconds there; `caam` and `old` expect the limits of the CAAM's drivers and of OP-TEE before 4.2 |

mod backend;
mod core_heap;
mod data;
mod imitation;
mod names;
mod pair;
pub mod raw;
pub mod reference;

pub use backend::{
    MODES, ON_BOARD, affordable, connect, connect_through, is_stock, named_library, scratch, tee,
};
pub use core_heap::core_heap_used;
pub use data::{Data, seed};
pub use imitation::{is_caam, is_old, repeat_imitating};
pub use names::Names;
pub use pair::Pair;

use gp_transport::{ErrorKind, Fault, Result, Rules, Tee, Uses};

/// The kind of error that `outcome` must be.
#[track_caller]
pub fn failure<T>(outcome: Result<T>) -> ErrorKind {
    outcome.err().expect("it succeeded").kind()
}

/// The fault that `outcome` must be.
#[track_caller]
pub fn refusal<T>(outcome: Result<T>) -> Fault {
    let error = outcome.err().expect("it succeeded");
    match error.kind() {
        ErrorKind::Refused(fault) => fault,
        _ => panic!("not a refusal: {error}"),
    }
}

/// How many calls to TAs `work` makes.
pub fn calls<T>(tee: &Tee, work: impl FnOnce() -> T) -> u64 {
    let before = tee.counters().calls;
    work();
    tee.counters().calls - before
}

/// The default rules, changed by `change`.
pub fn rules(change: impl FnOnce(&mut Rules)) -> Rules {
    let mut rules = Rules::default();
    change(&mut rules);
    rules
}

/// Rules that allow just `uses`.
pub fn only(uses: Uses) -> Rules {
    rules(|rules| rules.uses = Some(uses))
}

/// The effective user.
pub fn uid() -> u32 {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() }
}
