//! One blocked operation, which exactly one party gets to complete.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};

use super::Wake;
use crate::primitives::AtomicU32;

const ARMED: u32 = u32::MAX - 1;
/// Armed, and with no race to be claimed, which saves an atomic instruction.
const ARMED_ALONE: u32 = u32::MAX;

/// How a wait ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The operation has been carried out.
    Done,
    /// It has not: the channel is closed, or the gate should be tried again.
    Refused,
    TimedOut,
    /// The sleeper's owner gave up.
    Cancelled,
}

/// A verdict, and the case of a select that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Outcome(u32);

impl Outcome {
    #[inline]
    pub fn new(case: usize, verdict: Verdict) -> Self {
        Self((case as u32) << 2 | verdict as u32)
    }

    #[inline]
    pub fn case(self) -> usize {
        (self.0 >> 2) as usize
    }

    #[inline]
    pub fn verdict(self) -> Verdict {
        [Verdict::Done, Verdict::Refused, Verdict::TimedOut, Verdict::Cancelled]
            [self.0 as usize & 3]
    }
}

#[derive(Default)]
pub(crate) struct Sleeper {
    state: AtomicU32,
    /// It belongs to whoever takes the state from `ARMED`.
    wake: UnsafeCell<Option<Wake>>,
}

// SAFETY: `wake` has one user at a time, as its comment says.
unsafe impl Sync for Sleeper {}

impl Sleeper {
    /// # Safety
    /// The sleeper is in no list, and whoever last claimed it has finished. If it is `alone`, it
    /// joins one list, and is claimed only under that list's lock or when nobody can find it there.
    #[inline]
    pub unsafe fn arm(&self, wake: Wake, alone: bool) {
        // SAFETY: the caller's promise. The last claim left `None`, so nothing is lost.
        unsafe { self.wake.get().write(Some(wake)) };
        self.state.store(if alone { ARMED_ALONE } else { ARMED }, Release);
    }

    /// Ends the wait, unless it has ended. The caller must then see that the wake is made.
    #[inline]
    pub fn claim(&self, outcome: Outcome) -> Option<Wake> {
        match self.state.load(Acquire) {
            ARMED_ALONE => self.state.store(outcome.0, Release),
            _ => _ = self.state.compare_exchange(ARMED, outcome.0, SeqCst, Acquire).ok()?,
        }
        // SAFETY: we took the state from `ARMED`.
        unsafe { (*self.wake.get()).take() }
    }

    /// Ends the wait on its owner's behalf, unless it has ended.
    pub fn cancel(&self) -> Option<Wake> {
        self.claim(Outcome::new(0, Verdict::Cancelled))
    }

    #[inline]
    pub fn is_armed(&self) -> bool {
        self.state.load(SeqCst) >= ARMED
    }

    /// How the last wait ended. It must have.
    #[inline]
    pub fn outcome(&self) -> Outcome {
        Outcome(self.state.load(Acquire))
    }
}
