//! Charging an instance's heap for its stacks and its goroutines' records.

use gort_gc::raw::External;
use gort_stacks::raw::Stats;

use super::World;
use crate::Error;

/// So many bytes of spare stacks are never worth returning at once.
const SPARE: usize = 1 << 20;

#[derive(Default)]
pub(super) struct StackAccount {
    pub totals: Stats,
    /// What the heap has been told of `totals.bytes`.
    charged: usize,
    /// The most that has been since spare stacks were last trimmed.
    peak: usize,
    /// What the last collection found grown and unused.
    pub idle: usize,
}

impl World {
    /// Adds to the statistics of stacks, and charges the heap for their memory. If that passes the
    /// hard limit, it says so, and the charge is tried again next time.
    pub(super) fn account(&self, change: Stats) -> Option<Error> {
        let mut account = self.stacks.lock();
        account.totals += change;
        // One processor may report freeing a stack before another reports making it.
        let owed = account.totals.bytes.max(0) as usize;
        match owed.checked_sub(account.charged) {
            Some(0) => {}
            Some(more) => {
                if let Err(error) = self.heap.charge(External::Stacks, more) {
                    return Some(error.into());
                }
            }
            None => self.heap.refund(External::Stacks, account.charged - owed),
        }
        (account.charged, account.peak) = (owed, account.peak.max(owed));
        // Stacks that have ended are not charged, so the process must not keep much of their memory.
        if self.config.hard_limit.is_some_and(|limit| account.peak - owed > SPARE.max(limit / 32)) {
            account.peak = owed;
            self.group.scheduler.stacks.trim_closely();
        }
        None
    }
}
