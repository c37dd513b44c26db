//! A lock with a condition to wait for. Model checks put their own in its place.

use parking_lot::{Condvar, Mutex, MutexGuard};
use std::sync::atomic::Ordering::Relaxed;
pub(super) use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

/// Waking a thread takes longer than most pauses of a small heap, so a waiter spins first. It must
/// not spin for long: on a busy machine, the thread that it waits for may need its processor.
const SPIN: Duration = Duration::from_micros(30);

pub(super) type Guard<'a, T> = MutexGuard<'a, T>;

pub(super) struct Monitor<T> {
    state: Mutex<T>,
    changed: Condvar,
    notices: AtomicUsize,
}

impl<T> Monitor<T> {
    pub fn new(state: T) -> Self {
        Self { state: Mutex::new(state), changed: Condvar::new(), notices: AtomicUsize::new(0) }
    }

    pub fn lock(&self) -> Guard<'_, T> {
        self.state.lock()
    }

    /// Releases the lock until the next notice.
    pub fn wait<'a>(&'a self, mut guard: Guard<'a, T>) -> Guard<'a, T> {
        let seen = self.notices.load(Relaxed);
        let unchanged = || self.notices.load(Relaxed) == seen;
        MutexGuard::unlocked(&mut guard, || {
            let start = Instant::now();
            while unchanged() && start.elapsed() < SPIN {
                std::hint::spin_loop();
            }
        });
        if unchanged() {
            self.changed.wait(&mut guard);
        }
        guard
    }

    /// Releases the lock, and wakes every waiter.
    pub fn notify(&self, guard: Guard<'_, T>) {
        self.notices.fetch_add(1, Relaxed);
        drop(guard);
        self.changed.notify_all();
    }
}
