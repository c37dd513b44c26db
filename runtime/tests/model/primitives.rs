//! Loom's primitives, with parking_lot's interface.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

pub use loom::sync::atomic::{AtomicIsize, AtomicU8, AtomicU32, AtomicU64, AtomicUsize, fence};

#[derive(Default)]
pub struct Mutex<T>(loom::sync::Mutex<T>);

pub struct MutexGuard<'a, T>(Option<loom::sync::MutexGuard<'a, T>>);

pub type SpinLock<T> = Mutex<T>;
pub type SpinGuard<'a, T> = MutexGuard<'a, T>;

pub struct Condvar(loom::sync::Condvar);

pub struct NoTimeout;

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard(self.0.lock().ok())
    }

    /// The real one takes no lock. Here that would hide the value from loom.
    pub unsafe fn make_guard_unchecked(&self) -> MutexGuard<'_, T> {
        self.lock()
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap()
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().unwrap()
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().unwrap()
    }
}

impl Condvar {
    pub fn new() -> Self {
        Self(loom::sync::Condvar::new())
    }

    pub fn wait<T>(&self, guard: &mut MutexGuard<T>) {
        guard.0 = self.0.wait(guard.0.take().unwrap()).ok();
    }

    /// No protocol may rely on a timeout.
    pub fn wait_for<T>(&self, guard: &mut MutexGuard<T>, _: Duration) -> NoTimeout {
        self.wait(guard);
        NoTimeout
    }

    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}

impl NoTimeout {
    pub fn timed_out(&self) -> bool {
        false
    }
}
