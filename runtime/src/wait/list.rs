//! Queues of waiters, linked through the waiters themselves so that blocking allocates nothing.

use std::cell::Cell;
use std::ptr;

use super::{Outcome, Sleeper, Verdict, Wake};

/// What a goroutine can wait to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Operation {
    #[default]
    Pending,
    Send,
    Receive,
    Select,
    Sleep,
    Lock,
    Read,
    Write,
    Drain,
    Once,
    Signal,
}

impl Operation {
    /// Whether it waits in one list, with no timer.
    #[inline]
    pub fn is_single(self) -> bool {
        !matches!(self, Self::Select | Self::Sleep)
    }

    /// Go's names, in the order of the variants.
    pub const NAMES: [&str; 11] = [
        "pending",
        "chan send",
        "chan receive",
        "select",
        "sleep",
        "sync.Mutex.Lock",
        "sync.RWMutex.RLock",
        "sync.RWMutex.Lock",
        "sync.WaitGroup.Wait",
        "sync.Once.Do",
        "sync.Cond.Wait",
    ];
}

/// One operation of a sleeper. While it is in a list, it is used only under that list's lock.
#[derive(Default)]
pub(crate) struct Waiter {
    pub operation: Cell<Operation>,
    /// The channel, which may be nil, or the gate's word.
    pub object: Cell<*const ()>,
    /// The value to send, or the place for the one received.
    pub value: Cell<*mut u8>,
    /// A channel's case number, a condition's ticket, or since when a lock has been wanted.
    pub number: Cell<u32>,
    sleeper: Cell<*const Sleeper>,
    previous: Cell<*const Waiter>,
    next: Cell<*const Waiter>,
}

// SAFETY: the rule above.
unsafe impl Send for Waiter {}
// SAFETY: the rule above.
unsafe impl Sync for Waiter {}

impl Waiter {
    #[inline]
    pub fn set(&self, operation: Operation, object: *const (), value: *mut u8) {
        self.operation.set(operation);
        self.object.set(object);
        self.value.set(value);
    }
}

/// Invariant: each waiter here and its sleeper are alive, and a waiter has a sleeper only here.
#[derive(Default)]
pub(crate) struct WaitList {
    first: *const Waiter,
    last: *const Waiter,
}

// SAFETY: a list owns the use of its waiters.
unsafe impl Send for WaitList {}

impl WaitList {
    pub const fn new() -> Self {
        Self { first: ptr::null(), last: ptr::null() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first.is_null()
    }

    #[inline]
    pub fn first(&self) -> Option<&Waiter> {
        // SAFETY: the invariant.
        unsafe { self.first.as_ref() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Waiter> {
        // SAFETY: the invariant.
        std::iter::successors(self.first(), |waiter| unsafe { waiter.next.get().as_ref() })
    }

    /// Adds a waiter at the back, or with `in_front`, at the front.
    ///
    /// # Safety
    /// The waiter is in no list. It and the sleeper stay where they are until it has left this one.
    #[inline]
    pub unsafe fn push(&mut self, waiter: &Waiter, sleeper: &Sleeper, in_front: bool) {
        let (previous, next) =
            if in_front { (ptr::null(), self.first) } else { (self.last, ptr::null()) };
        waiter.sleeper.set(sleeper);
        self.join(previous, waiter);
        self.join(waiter, next);
    }

    /// Takes a waiter out, if it is still in.
    ///
    /// # Safety
    /// It is in no other list.
    #[inline]
    pub unsafe fn remove(&mut self, waiter: &Waiter) {
        if !waiter.sleeper.take().is_null() {
            self.join(waiter.previous.get(), waiter.next.get());
        }
    }

    #[inline]
    fn join(&mut self, left: *const Waiter, right: *const Waiter) {
        // SAFETY: both are null or in this list.
        let (before, after) = unsafe { (left.as_ref(), right.as_ref()) };
        before.map_or_else(|| self.first = right, |before| before.next.set(right));
        after.map_or_else(|| self.last = left, |after| after.previous.set(left));
    }

    /// Takes out and claims the first waiter that `wanted` accepts and that is still armed. The
    /// waiter may be used for as long as the list is locked and the wake has not been made.
    #[inline(always)]
    pub fn claim(
        &mut self,
        verdict: Verdict,
        mut wanted: impl FnMut(&Waiter) -> bool,
    ) -> Option<(&Waiter, Wake)> {
        let mut next = self.first;
        // SAFETY: the invariant. An owner takes the lock, or is woken, before it frees a waiter.
        while let Some(waiter) = unsafe { next.as_ref() } {
            next = waiter.next.get();
            if wanted(waiter) {
                // SAFETY: the invariant, and the waiter is in this list.
                let sleeper = unsafe {
                    let sleeper = &*waiter.sleeper.get();
                    self.remove(waiter);
                    sleeper
                };
                let is_case =
                    matches!(waiter.operation.get(), Operation::Send | Operation::Receive);
                let case = if is_case { waiter.number.get() as usize } else { 0 };
                if let Some(wake) = sleeper.claim(Outcome::new(case, verdict)) {
                    return Some((waiter, wake));
                }
            }
        }
        None
    }

    /// Takes out every waiter, and claims those that are still armed.
    pub fn claim_all(&mut self, verdict: Verdict) -> impl Iterator<Item = Wake> {
        std::iter::from_fn(move || self.claim(verdict, |_| true).map(|(_, wake)| wake))
    }
}
