//! How much more a GCM message may take before the core would go wrong.

use teasel_descriptor::Fault;
use teasel_descriptor::limits::{GCM_LEN, STOCK_GCM_LEN};

use crate::Result;
use crate::platform::Guarantees;

/// Bytes still allowed.
#[derive(Clone, Copy)]
pub struct GcmRoom {
    aad: u64,
    text: u64,
    /// Of the associated data that was declared. The CAAM's driver would ignore any more.
    declared: Option<u32>,
    /// Of data, on a core whose counter does not wrap as it should.
    until_wrap: Option<u64>,
}

impl GcmRoom {
    pub fn new(core: Guarantees, declared: Option<u32>, until_wrap: Option<u64>) -> Self {
        let limit = if core.long_gcm {
            GCM_LEN
        } else {
            STOCK_GCM_LEN
        };
        GcmRoom {
            aad: limit,
            text: limit,
            declared,
            until_wrap,
        }
    }

    /// Counts a step, before the core sees any of it.
    pub fn take(&mut self, aad: usize, text: usize) -> Result<()> {
        if let Some(declared) = &mut self.declared {
            *declared = declared.checked_sub(aad as u32).ok_or(Fault::BadLength)?;
        }
        if let Some(left) = &mut self.until_wrap {
            *left = left.checked_sub(text as u64).ok_or(Fault::GcmCounter)?;
        }
        for (left, len) in [(&mut self.aad, aad), (&mut self.text, text)] {
            *left = left.checked_sub(len as u64).ok_or(Fault::GcmTooLong)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_ends_where_the_core_would_go_wrong() {
        for (long_gcm, limit) in [(false, (1 << 29) - 1), (true, (1 << 36) - 32)] {
            let core = Guarantees {
                long_gcm,
                ..Guarantees::default()
            };
            let mut full = GcmRoom::new(core, None, None);
            assert_eq!(full.take(limit, limit), Ok(()));
            for (aad, text) in [(1, 0), (0, 1)] {
                assert_eq!({ full }.take(aad, text), Err(Fault::GcmTooLong));
            }
        }
    }
}
