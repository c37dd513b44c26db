//! Work that several markers share, and how they agree that it is done.
//!
//! Each marker works from its own stack, and gives part of it away only when another is hungry.
//! The work is done when no marker is busy and nothing is on offer. Nobody can join after that,
//! so the collector never waits for a thread that the system has been slow to run.

use super::monitor::{AtomicBool, Monitor};
use std::ops::AddAssign;
use std::sync::atomic::Ordering::Relaxed;

pub(super) struct Gang<Work, Tally> {
    hungry: AtomicBool,
    state: Monitor<State<Work, Tally>>,
}

struct State<Work, Tally> {
    busy: usize,
    idle: usize,
    offers: Vec<Work>,
    tally: Tally,
}

impl<Work, Tally: AddAssign + Copy + Default> Gang<Work, Tally> {
    /// A gang whose one member, the caller, is busy.
    pub fn new() -> Self {
        let state = State { busy: 1, idle: 0, offers: Vec::new(), tally: Tally::default() };
        Self { hungry: AtomicBool::new(false), state: Monitor::new(state) }
    }

    /// Makes the caller a busy member, unless the work is done.
    pub fn join(&self) -> bool {
        let mut state = self.state.lock();
        let open = state.busy > 0 || !state.offers.is_empty();
        state.busy += usize::from(open);
        open
    }

    #[inline]
    pub fn is_hungry(&self) -> bool {
        self.hungry.load(Relaxed)
    }

    pub fn offer(&self, work: Work) {
        let mut state = self.state.lock();
        state.offers.push(work);
        self.hungry.store(state.idle > state.offers.len(), Relaxed);
        self.state.notify(state);
    }

    /// For a member that has run out of work: records what it did, and waits for more. At the end,
    /// gives the sum of what all did.
    pub fn next(&self, done: Tally) -> Result<Work, Tally> {
        let mut state = self.state.lock();
        state.tally += done;
        state.busy -= 1;
        loop {
            if let Some(work) = state.offers.pop() {
                state.busy += 1;
                self.hungry.store(state.idle > state.offers.len(), Relaxed);
                return Ok(work);
            }
            if state.busy == 0 {
                let tally = state.tally;
                self.state.notify(state);
                return Err(tally);
            }
            state.idle += 1;
            self.hungry.store(true, Relaxed);
            state = self.state.wait(state);
            state.idle -= 1;
        }
    }
}
