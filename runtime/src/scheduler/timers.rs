//! Timers. One is just another thing that can claim a [`Sleeper`].

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::source::Moment;
use crate::group::Group;
use crate::wait::{Outcome, Sleeper, Verdict, Wake};

/// A deadline, and the sleeper that waits for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Timer {
    pub deadline: Moment,
    pub sleeper: *const Sleeper,
}

// SAFETY: a sleeper is shared between threads by design.
unsafe impl Send for Timer {}

/// Invariant: the sleeper of each timer here is alive.
#[derive(Default)]
pub(super) struct Timers {
    /// Each has its number, because the order of equal deadlines must not depend on addresses.
    pending: BTreeMap<Timer, (u64, Arc<Group>)>,
    started: u64,
}

impl Timers {
    pub fn next_deadline(&self) -> Option<Moment> {
        self.pending.first_key_value().map(|(timer, _)| timer.deadline)
    }

    /// # Safety
    /// The sleeper is armed, and stays where it is until [`Timers::remove`].
    pub unsafe fn insert(&mut self, timer: Timer, group: Arc<Group>) {
        group.timers.fetch_add(1, SeqCst);
        self.started += 1;
        self.pending.insert(timer, (self.started, group));
    }

    pub fn remove(&mut self, timer: Timer) {
        self.pending.remove(&timer).inspect(|(_, group)| _ = group.timers.fetch_sub(1, SeqCst));
    }

    /// Claims the sleepers whose time has come.
    pub fn expire(&mut self, now: Moment) -> Vec<Wake> {
        let mut wakes = Vec::new();
        while let Some(entry) =
            self.pending.first_entry().filter(|entry| entry.key().deadline <= now)
        {
            let (timer, (number, group)) = entry.remove_entry();
            // SAFETY: the invariant.
            let wake = unsafe { &*timer.sleeper }.claim(Outcome::new(0, Verdict::TimedOut));
            wakes.extend(wake.map(|wake| ((timer.deadline, number), wake)));
            group.timers.fetch_sub(1, SeqCst);
        }
        wakes.sort_by_key(|&(order, _)| order);
        wakes.into_iter().map(|(_, wake)| wake).collect()
    }
}
