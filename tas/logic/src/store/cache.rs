//! The records used last, so that using them again does not touch storage.

use alloc::vec::Vec;

use teasel_descriptor::Name;

use super::format::{Record, Summary};
use super::index::Entry;
use crate::Result;
use crate::memory::{Bytes, copied, push, swap_remove};
use crate::slices::Checked;

/// What a record costs besides its body: its entry, its name and the allocator's headers.
const OVERHEAD: usize = 160;

/// A least-recently-used cache with a budget in bytes.
pub struct Cache<S> {
    records: Vec<Cached<S>>,
    budget: usize,
    clock: u64,
}

pub struct Cached<S> {
    pub entry: Entry<S>,
    pub body: Bytes,
    last_use: u64,
}

impl<S: Summary> Cache<S> {
    pub fn new(budget: usize) -> Self {
        Cache {
            records: Vec::new(),
            budget,
            clock: 0,
        }
    }

    pub fn position(&self, is_it: impl Fn(&Entry<S>) -> bool) -> Option<usize> {
        self.records.iter().position(|cached| is_it(&cached.entry))
    }

    /// Uses the record at a position that was just found or inserted.
    pub fn touch(&mut self, at: usize) -> Result<&Cached<S>> {
        self.clock += 1;
        let cached = self.records.at_mut(at)?;
        cached.last_use = self.clock;
        Ok(cached)
    }

    /// Adds a record that is not cached, and returns its position.
    pub fn insert(&mut self, record: &Record<S>, shard: usize) -> Result<usize> {
        let cost_of =
            |cached: &Cached<S>| cached.body.len() + cached.entry.tags().0.len() + OVERHEAD;
        let mut cost = record.body.len() + record.tags.0.len() + OVERHEAD;
        cost += self.records.iter().map(cost_of).sum::<usize>();
        while cost > self.budget
            && let Some((oldest, _)) =
                (self.records.iter().enumerate()).min_by_key(|(_, cached)| cached.last_use)
        {
            cost -= cost_of(&swap_remove(&mut self.records, oldest)?);
        }
        self.clock += 1;
        let cached = Cached {
            entry: Entry::new(record, shard)?,
            body: copied(record.body)?,
            last_use: self.clock,
        };
        push(&mut self.records, cached)?;
        Ok(self.records.len() - 1)
    }

    pub fn remove(&mut self, name: Name) {
        if let Some(at) = self.position(|entry| entry.is_named(name)) {
            let _ = swap_remove(&mut self.records, at);
        }
    }

    pub fn clear(&mut self) {
        self.records = Vec::new();
    }
}
