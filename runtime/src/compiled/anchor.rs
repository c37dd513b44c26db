//! The part of a processor that compiled code and other threads can reach.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize, compiler_fence};

use gort_stacks::arch::Machine;

use super::abi::INTERRUPT;
use super::hooks::HOOKS;
use super::solitude::Solitude;

/// A limit that stops every prologue, and no loop.
pub(super) const TRIP: usize = INTERRUPT - 1;

/// Why the limit stays at [`INTERRUPT`]: there is one that has not been taken, or polls are counted.
const RAISED: u8 = 1;
const COUNTING: u8 = 2;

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
    /// It is a thread of the host, which runs its own call until that starts goroutines or blocks.
    pub(super) is_guest: bool,
    interrupted: AtomicU8,
    yield_requested: AtomicBool,
    /// Counts entries to and exits from Rust code that is not ours, so it is odd during one.
    foreign: AtomicU64,
}

impl Anchor {
    pub fn new(is_guest: bool) -> Self {
        Self {
            machine: Machine::new(HOOKS),
            globals: AtomicUsize::new(0),
            cursors: AtomicUsize::new(0),
            pool_seat: AtomicUsize::new(0),
            fault_operands: Default::default(),
            solitude: Solitude::new(),
            thread: AtomicUsize::new(0),
            is_guest,
            interrupted: AtomicU8::new(0),
            yield_requested: AtomicBool::new(false),
            foreign: AtomicU64::new(0),
        }
    }

    /// Stops compiled code at its next prologue or loop poll. Publish the reason first.
    pub fn interrupt(&self) {
        self.interrupted.fetch_or(RAISED, SeqCst);
        self.machine.limit.store(INTERRUPT, SeqCst);
    }

    /// Raises the limit again if an interrupt has not been acknowledged.
    #[inline]
    pub fn repeat_interrupt(&self) {
        if self.interrupted.load(SeqCst) != 0 {
            self.machine.limit.store(INTERRUPT, Relaxed);
        }
    }

    /// From now on, stops compiled code at every prologue and loop poll.
    pub fn count_polls(&self) {
        self.interrupted.fetch_or(COUNTING, SeqCst);
    }

    #[inline]
    pub(super) fn counts_polls(&self) -> bool {
        self.interrupted.load(Relaxed) & COUNTING != 0
    }

    #[inline]
    pub(super) fn stops_everywhere(&self) -> bool {
        self.machine.limit.load(Relaxed) == INTERRUPT
    }

    #[inline]
    pub(super) fn is_interrupted(&self) -> bool {
        self.stops_everywhere() && self.interrupted.load(Relaxed) & RAISED != 0
    }

    /// Takes the interrupt. Look for its reasons afterwards.
    pub(super) fn acknowledge(&self) {
        self.interrupted.fetch_and(!RAISED, SeqCst);
    }

    /// Changes the limit, unless there is an interrupt. Without `fence`, one that comes at the same
    /// instant may be overwritten. Workers accept that, since the monitor repeats it at its next tick.
    #[inline]
    pub(super) fn set_limit(&self, limit: usize, fence: bool) {
        match fence {
            _ if self.machine.limit.load(Relaxed) == limit => {}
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
