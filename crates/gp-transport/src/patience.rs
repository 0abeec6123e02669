//! Decides when a helper gives up a call that stands still.

use std::time::Duration;

/// How often the watchdog looks.
pub(crate) const TICK: Duration = Duration::from_millis(20);

/// Init must wait this long before it starts the next supplicant.
const RESTART: Duration = Duration::from_millis(500);
/// A call must end before then, or that supplicant would serve the deletions with which stock
/// OP-TEE answers a failure.
const STALL_BEFORE_RESTART: Duration = Duration::from_millis(100);
/// A call that computed through the restart may be waiting for the new supplicant, and a slow disk.
const STALL_AFTER_RESTART: Duration = Duration::from_secs(5);

/// What the watchdog sees at a tick.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    pub is_still: bool,
    pub has_lost_supplicant: bool,
    pub has_lost_parent: bool,
}

#[derive(Default)]
pub(crate) struct Patience {
    orphan_stall: Duration,
    still: Duration,
    without_supplicant: Duration,
    without_parent: Duration,
}

impl Patience {
    /// A call may stand still for `orphan_stall` once its parent has gone.
    pub fn new(orphan_stall: Duration) -> Patience {
        Patience {
            orphan_stall,
            ..Patience::default()
        }
    }

    pub fn runs_out(&mut self, sight: Sight) -> bool {
        for (time, goes_on) in [
            (&mut self.still, sight.is_still),
            (&mut self.without_supplicant, sight.has_lost_supplicant),
            (&mut self.without_parent, sight.has_lost_parent),
        ] {
            *time = if goes_on {
                *time + TICK
            } else {
                Duration::ZERO
            };
        }
        let stall = self.still.min(self.without_supplicant);
        let allowed = if self.without_supplicant - stall < RESTART {
            STALL_BEFORE_RESTART
        } else {
            STALL_AFTER_RESTART
        };
        stall >= allowed || self.still.min(self.without_parent) >= self.orphan_stall
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEVER: u128 = u128::MAX;

    /// When patience runs out, given when each thing starts. All are in milliseconds.
    fn end(still: u128, no_supplicant: u128, no_parent: u128) -> Option<u128> {
        let mut patience = Patience::new(Duration::from_secs(60));
        let mut ticks = (1..100_000).map(|tick| tick * TICK.as_millis());
        ticks.find(|&now| {
            patience.runs_out(Sight {
                is_still: now > still,
                has_lost_supplicant: now > no_supplicant,
                has_lost_parent: now > no_parent,
            })
        })
    }

    #[test]
    fn a_call_that_is_served_or_busy_may_take_any_time() {
        assert_eq!(end(0, NEVER, NEVER), None);
        assert_eq!(end(NEVER, 0, 0), None);
    }

    #[test]
    fn an_unanswered_call_ends_before_the_next_supplicant_starts() {
        assert_eq!(end(0, 1000, NEVER), Some(1100));
        assert_eq!(end(1200, 1000, NEVER), Some(1300));
    }

    #[test]
    fn the_next_supplicant_has_time_to_answer() {
        assert_eq!(end(3000, 1000, NEVER), Some(8000));
    }

    #[test]
    fn an_orphan_counts_only_the_time_that_it_stands_still() {
        assert_eq!(end(0, NEVER, 1000), Some(61_000));
        assert_eq!(end(600_000, NEVER, 1000), Some(660_000));
    }
}
