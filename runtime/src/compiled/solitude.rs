//! Doing without atomic instructions while one thread has an instance to itself.
//!
//! Such an instruction costs as much as the rest of a channel operation. So the only processor that
//! is attached to a world is told that it is *alone*, and then uses plain loads and stores for the
//! atomics of compiled code and for the locks of its channels. One that joins it takes that back,
//! and runs no goroutine until the first has been *out*: at a stop, in a future, or gone.
//!
//! ```text
//! the one that is alone          the one that joins
//!   step out                       alone = false
//!   step in, fence                 fence, read the steps
//!   if alone: plain access         wait until they are odd, or have changed
//! ```
//! Invariant: nothing steps out between a look at `alone` and the access that relies on it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use crate::primitives::{AtomicU64, fence};

#[repr(C)]
pub(crate) struct Solitude {
    /// Compiled code reads this, as the first word.
    alone: AtomicU64,
    /// Counts the processor's steps in and out, so it is odd while that is out.
    steps: AtomicU64,
}

/// How far a processor had got when its solitude was revoked.
#[derive(Clone, Copy)]
pub(crate) struct Notice(u64);

impl Solitude {
    pub fn new() -> Self {
        Self { alone: AtomicU64::new(0), steps: AtomicU64::new(1) }
    }

    #[inline(always)]
    pub fn is_alone(&self) -> bool {
        self.alone.load(Acquire) != 0
    }

    /// Calls of this must not overlap with each other, or with [`Solitude::revoke`].
    pub fn set(&self, alone: bool) {
        self.alone.store(alone.into(), Release);
    }

    pub fn revoke(&self) -> Notice {
        self.set(false);
        fence(SeqCst);
        Notice(self.steps.load(Relaxed))
    }

    /// Whether the processor has made its last plain access.
    pub fn has_taken(&self, notice: Notice) -> bool {
        let steps = self.steps.load(Acquire);
        steps != notice.0 || steps % 2 == 1
    }

    /// Only the processor itself steps.
    #[inline]
    pub fn step_out(&self) {
        self.steps.store(self.steps.load(Relaxed) | 1, Release);
    }

    #[inline]
    pub fn step_in(&self) {
        let steps = self.steps.load(Relaxed);
        if steps % 2 == 1 {
            self.steps.store(steps + 1, Release);
            fence(SeqCst);
        }
    }
}
