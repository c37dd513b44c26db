//! The part of a processor that compiled code and other threads can reach.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, compiler_fence};

use gort_stacks::arch::Machine;

use super::abi::INTERRUPT;
use super::hooks::HOOKS;
use super::solitude::Solitude;

/// A limit that stops every prologue, and no loop.
pub(super) const TRIP: usize = INTERRUPT - 1;

/// What r15 points to.
#[repr(C, align(128))]
pub(crate) struct Anchor {
    pub(super) machine: Machine,
    pub(super) globals: AtomicUsize,
    pub(super) cursors: AtomicUsize,
    pub(super) pool_seat: AtomicUsize,
    pub(super) fault_operands: [AtomicU64; 2],
    pub(super) solitude: Solitude,
    /// The thread on which it was last attached.
    pub(super) thread: AtomicUsize,
    interrupted: AtomicBool,
    yield_requested: AtomicBool,
    /// Counts entries to and exits from Rust code that is not ours, so it is odd during one.
    foreign: AtomicU64,
}

impl Anchor {
    pub fn new() -> Self {
        Self {
            machine: Machine::new(HOOKS),
            globals: AtomicUsize::new(0),
            cursors: AtomicUsize::new(0),
            pool_seat: AtomicUsize::new(0),
            fault_operands: Default::default(),
            solitude: Solitude::new(),
            thread: AtomicUsize::new(0),
            interrupted: AtomicBool::new(false),
            yield_requested: AtomicBool::new(false),
            foreign: AtomicU64::new(0),
        }
    }

    /// Stops compiled code at its next prologue or loop poll. Publish the reason first.
    pub fn interrupt(&self) {
        self.interrupted.store(true, SeqCst);
        self.machine.limit.store(INTERRUPT, SeqCst);
    }

    /// Raises the limit again if an interrupt has not been acknowledged.
    #[inline]
    pub fn repeat_interrupt(&self) {
        if self.interrupted.load(SeqCst) {
            self.machine.limit.store(INTERRUPT, Relaxed);
        }
    }

    #[inline]
    pub(super) fn is_interrupted(&self) -> bool {
        self.machine.limit.load(Relaxed) == INTERRUPT
    }

    /// Takes the interrupt. Look for its reasons afterwards.
    pub(super) fn acknowledge(&self) {
        self.interrupted.swap(false, SeqCst);
    }

    /// Changes the limit, unless there is an interrupt. Without `fence`, one that comes at the same
    /// instant may be overwritten. Workers accept that, since the monitor repeats it at its next tick.
    #[inline]
    pub(super) fn set_limit(&self, limit: usize, fence: bool) {
        match fence {
            true => self.machine.limit.store(limit, SeqCst),
            false => self.machine.limit.store(limit, Relaxed),
        }
        compiler_fence(SeqCst);
        self.repeat_interrupt();
    }

    pub fn request_yield(&self) {
        self.yield_requested.store(true, Relaxed);
        self.interrupt();
    }

    #[inline]
    pub fn yield_requested(&self) -> bool {
        self.yield_requested.load(Relaxed)
    }

    #[inline]
    pub fn withdraw_yield_request(&self) {
        self.yield_requested.store(false, Relaxed);
    }

    /// Runs code that may block, in a way that the monitor can see. It must not unwind.
    #[inline]
    pub(super) fn call_foreign<T>(&self, work: impl FnOnce() -> T) -> T {
        let calls = self.foreign.load(Relaxed);
        self.foreign.store(calls + 1, Release);
        let result = work();
        self.foreign.store(calls + 2, Relaxed);
        result
    }

    /// A number that names the foreign call in progress.
    pub fn foreign_call(&self) -> Option<u64> {
        Some(self.foreign.load(Acquire)).filter(|calls| calls % 2 == 1)
    }
}
