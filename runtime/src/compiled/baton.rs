//! The right to run, in an instance whose goroutines take turns.
//!
//! The baton travels with a goroutine: the one that holds it is running, or is in the scheduler's
//! queues. Any other that becomes ready waits here. So the scheduler sees such an instance as one
//! goroutine however many it has, and shares the processors fairly between instances.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use crate::primitives::{AtomicU32, Mutex};

const FREE: u32 = 0;
const HELD: u32 = 1;
/// The queue is not empty. This changes only under its lock.
const WANTED: u32 = 2;
/// The holder is a thread of the host, whose time slice nothing ends.
const BY_GUEST: u32 = 4;

pub(crate) struct Baton<T> {
    state: AtomicU32,
    waiting: Mutex<VecDeque<T>>,
}

impl<T> Baton<T> {
    pub fn new() -> Self {
        Self { state: AtomicU32::new(FREE), waiting: Mutex::new(VecDeque::new()) }
    }

    #[inline]
    pub fn try_take(&self, by_guest: bool) -> bool {
        let held = if by_guest { HELD | BY_GUEST } else { HELD };
        self.state.compare_exchange(FREE, held, Acquire, Relaxed).is_ok()
    }

    /// Whether the holder is likely to put it down soon.
    pub fn is_with_guest(&self) -> bool {
        matches!(self.state.load(Relaxed), state if state == FREE || state == HELD | BY_GUEST)
    }

    /// Gives `runner` back with the baton, or else queues it. Before the first to wait behind a
    /// guest can be taken from the queue, it calls `hurry`.
    pub fn claim(&self, runner: T, hurry: impl FnOnce()) -> Option<T> {
        let mut waiting = self.waiting.lock();
        let want = |state| match state {
            FREE => Some(HELD),
            _ => (state & WANTED == 0).then_some(state | WANTED),
        };
        match self.state.fetch_update(AcqRel, Relaxed, want) {
            Ok(FREE) => return Some(runner),
            Ok(state) if state & BY_GUEST != 0 => hurry(),
            _ => {}
        }
        waiting.push_back(runner);
        None
    }

    pub fn is_wanted(&self) -> bool {
        self.state.load(Relaxed) & WANTED != 0
    }

    /// For the holder: gives the next to hold it, or else puts it down. `choose` gets the length of
    /// the queue, and gives a place in it.
    #[inline]
    pub fn pass(&self, choose: impl FnOnce(usize) -> usize) -> Option<T> {
        let put_down = |state| (state & WANTED == 0).then_some(FREE);
        self.state.fetch_update(Release, Relaxed, put_down).err()?;
        let mut waiting = self.waiting.lock();
        let place = choose(waiting.len());
        let next = waiting.swap_remove_front(place);
        if waiting.is_empty() {
            waiting.shrink_to(64);
        }
        self.state.store(if waiting.is_empty() { HELD } else { HELD | WANTED }, Relaxed);
        next
    }
}
