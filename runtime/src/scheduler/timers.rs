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
pub(super) struct Timers(BTreeMap<Timer, Arc<Group>>);

impl Timers {
    pub fn next_deadline(&self) -> Option<Moment> {
        self.0.first_key_value().map(|(timer, _)| timer.deadline)
    }

    /// # Safety
    /// The sleeper is armed, and stays where it is until [`Timers::remove`].
    pub unsafe fn insert(&mut self, timer: Timer, group: Arc<Group>) {
        group.timers.fetch_add(1, SeqCst);
        self.0.insert(timer, group);
    }

    pub fn remove(&mut self, timer: Timer) {
        self.0.remove(&timer).inspect(|group| _ = group.timers.fetch_sub(1, SeqCst));
    }

    /// Claims the sleepers whose time has come.
    pub fn expire(&mut self, now: Moment) -> Vec<Wake> {
        let mut wakes = Vec::new();
        while let Some(entry) = self.0.first_entry().filter(|entry| entry.key().deadline <= now) {
            let (timer, group) = entry.remove_entry();
            // SAFETY: the invariant.
            wakes.extend(unsafe { &*timer.sleeper }.claim(Outcome::new(0, Verdict::TimedOut)));
            group.timers.fetch_sub(1, SeqCst);
        }
        wakes
    }
}
