//! Who may poll a future. It is in a run queue at most once, and no wake is lost.

use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release, SeqCst};

use crate::primitives::AtomicU8;

const IDLE: u8 = 0;
const WOKEN: u8 = 1;
const RUNNING: u8 = 2;

pub(super) struct TaskState(AtomicU8);

impl TaskState {
    /// Its maker has the right to run it.
    pub fn new() -> Self {
        Self(AtomicU8::new(WOKEN))
    }

    /// Says whether the caller has won the right to run it.
    #[inline]
    pub fn wake(&self) -> bool {
        self.0.fetch_or(WOKEN, SeqCst) == IDLE
    }

    /// For the holder of that right, before it polls. Until the `first` poll there is no waker.
    #[inline]
    pub fn start(&self, first: bool) {
        if first { self.0.store(RUNNING, Relaxed) } else { _ = self.0.swap(RUNNING, AcqRel) }
    }

    /// After a poll that was pending. Says whether it was woken meanwhile, so that the caller still
    /// has the right to run it.
    #[inline]
    pub fn pause(&self) -> bool {
        self.0.fetch_and(!RUNNING, SeqCst) & WOKEN != 0
    }

    /// Nobody gets the right again.
    #[inline]
    pub fn finish(&self) {
        self.0.store(RUNNING, Release);
    }

    pub fn is_idle(&self) -> bool {
        self.0.load(SeqCst) == IDLE
    }
}
