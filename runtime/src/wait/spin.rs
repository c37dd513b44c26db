//! The lock of a wait list. What it guards takes a few nanoseconds, so it never sleeps, which lets
//! it unlock with a plain store where a parking lock needs a second atomic instruction.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crossbeam_utils::Backoff;
use parking_lot::lock_api::{self, GuardNoSend, RawMutex};

pub(crate) type SpinLock<T> = lock_api::Mutex<Spin, T>;
pub(crate) type SpinGuard<'a, T> = lock_api::MutexGuard<'a, Spin, T>;

pub(crate) struct Spin(AtomicBool);

// SAFETY: only the thread that changed the flag to true gets the lock.
unsafe impl RawMutex for Spin {
    const INIT: Self = Self(AtomicBool::new(false));
    type GuardMarker = GuardNoSend;

    #[inline]
    fn lock(&self) {
        if !self.try_lock() {
            self.contend();
        }
    }

    #[inline]
    fn try_lock(&self) -> bool {
        !self.0.swap(true, Acquire)
    }

    #[inline]
    unsafe fn unlock(&self) {
        self.0.store(false, Release);
    }
}

impl Spin {
    /// It soon yields the processor, in case the holder has lost its own.
    #[cold]
    fn contend(&self) {
        let backoff = Backoff::new();
        // Standing back lets the holder do a run of operations while the cache line is its own.
        (0..4).for_each(|_| backoff.snooze());
        while self.0.load(Relaxed) || !self.try_lock() {
            backoff.snooze();
        }
    }
}
