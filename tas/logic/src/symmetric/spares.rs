//! Reuse of operations: allocating and keying one costs more than a short message does.

use crate::Result;
use crate::memory::{Bytes, copied, same};

/// The two operations used last, each under its kind. Two serve both directions of a connection,
/// and more would weigh on the core's heap, which every instance shares.
pub struct Spares<K, T>([Option<(K, T)>; 2]);

/// An operation and a copy of the key it was last given.
pub struct Keyed<T> {
    pub operation: T,
    key: Option<Bytes>,
}

impl<K: PartialEq, T> Spares<K, T> {
    /// Takes out a spare of this kind, or else allocates one.
    pub fn take(&mut self, kind: K, allocate: impl FnOnce() -> Result<T>) -> Result<T> {
        let spare = self
            .0
            .iter_mut()
            .find_map(|slot| slot.take_if(|(held, _)| *held == kind));
        spare.map_or_else(allocate, |(_, operation)| Ok(operation))
    }

    /// Keeps an operation that has finished its message.
    pub fn keep(&mut self, kind: K, operation: T) {
        if let Some(previous) = self.0[0].replace((kind, operation)) {
            self.0[1] = Some(previous);
        }
    }
}

impl<K, T> Default for Spares<K, T> {
    fn default() -> Self {
        Spares([None, None])
    }
}

impl<T> Keyed<T> {
    /// Wraps an operation whose key, if any, is not known.
    pub fn new(operation: T) -> Self {
        Keyed {
            operation,
            key: None,
        }
    }

    /// Calls `set_key` unless the operation already has this key.
    pub fn ensure_key(
        &mut self,
        key: &[u8],
        set_key: impl FnOnce(&mut T) -> Result<()>,
    ) -> Result<()> {
        if !self.key.as_ref().is_some_and(|held| same(held, key)) {
            self.key = None;
            set_key(&mut self.operation)?;
            self.key = Some(copied(key)?);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_latest_kinds_are_kept() {
        let mut spares = Spares::default();
        for kind in ['a', 'b', 'c'] {
            spares.keep(kind, "spare");
        }
        let taken = ['a', 'b', 'c', 'c'].map(|kind| spares.take(kind, || Ok("new")));
        assert_eq!(taken, [Ok("new"), Ok("spare"), Ok("spare"), Ok("new")]);
    }

    #[test]
    fn only_a_changed_key_is_set() {
        let mut keyed = Keyed::new(0);
        for key in [&b""[..], b"", b"a", b"a", b"a\0", b"b"] {
            let count = |times: &mut u32| {
                *times += 1;
                Ok(())
            };
            assert_eq!(keyed.ensure_key(key, count), Ok(()));
        }
        assert_eq!(keyed.operation, 4);
    }
}
