use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Ta;

/// What a [`Tee`](crate::Tee) has done so far. Only calls that a TA carried out are counted.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Counters {
    /// Commands invoked: the sum of `shared_calls` and `copy_calls`.
    pub calls: u64,
    /// Sessions opened.
    pub sessions: u64,
    /// Commands whose buffers were in registered memory.
    pub shared_calls: u64,
    /// Commands whose buffers went as temporary references.
    pub copy_calls: u64,
    /// Shared calls in which the TA worked directly on a caller's buffer.
    pub zero_copy_calls: u64,
    /// Copy calls that were meant to be shared.
    pub fallbacks: u64,
    by_ta: [u64; Ta::ALL.len()],
}

impl Counters {
    /// Commands that typed operations invoked in `ta`, not counting requests for its status. Those
    /// that a worker carried out count for the keys TA too.
    pub fn calls_to(&self, ta: Ta) -> u64 {
        self.by_ta[ta as usize]
    }
}

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub fn add_one(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Default)]
pub(crate) struct LiveCounters {
    pub sessions: Counter,
    pub shared_calls: Counter,
    pub copy_calls: Counter,
    pub zero_copy_calls: Counter,
    pub fallbacks: Counter,
    by_ta: [Counter; Ta::ALL.len()],
}

impl LiveCounters {
    /// Counts a call that was meant for `ta`, and that `serving` carried out.
    pub fn add_call(&self, ta: Ta, serving: Ta) {
        if serving == Ta::Worker {
            self.by_ta[serving as usize].add_one();
        }
        let class = if ta == Ta::Worker { Ta::Keys } else { ta };
        self.by_ta[class as usize].add_one();
    }

    pub fn snapshot(&self) -> Counters {
        let (shared_calls, copy_calls) = (self.shared_calls.get(), self.copy_calls.get());
        Counters {
            calls: shared_calls + copy_calls,
            sessions: self.sessions.get(),
            shared_calls,
            copy_calls,
            zero_copy_calls: self.zero_copy_calls.get(),
            fallbacks: self.fallbacks.get(),
            by_ta: self.by_ta.each_ref().map(Counter::get),
        }
    }
}
