//! Go's `Mutex` and `RWMutex`, holding their data as Rust's locks do. Neither is poisoned by a
//! panic, and their guards may be held across an `.await`.

use std::cell::UnsafeCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::gate::OwnedGate;
use crate::wait::Operation;

/// A lock that parks the goroutine and not its thread. A waiter that has been passed over for a few
/// milliseconds is handed the lock.
#[derive(Default)]
pub struct Mutex<T> {
    gate: OwnedGate,
    value: UnsafeCell<T>,
}

/// A lock for many readers or one writer. A waiting writer holds back new readers.
#[derive(Default)]
pub struct RwMutex<T> {
    gate: OwnedGate,
    value: UnsafeCell<T>,
}

// SAFETY: the gate gives the value to one thread at a time.
unsafe impl<T: Send> Sync for Mutex<T> {}
// SAFETY: the gate gives the value to one writer, or shares it among readers.
unsafe impl<T: Send + Sync> Sync for RwMutex<T> {}

/// What both locks have.
macro_rules! lock {
    ($lock:ident) => {
        impl<T> $lock<T> {
            /// An unlocked lock.
            pub const fn new(value: T) -> Self {
                Self { gate: OwnedGate::new(), value: UnsafeCell::new(value) }
            }

            /// The value, with no need to lock.
            pub fn get_mut(&mut self) -> &mut T {
                self.value.get_mut()
            }

            /// Takes the value out.
            pub fn into_inner(self) -> T {
                self.value.into_inner()
            }
        }

        impl<T> fmt::Debug for $lock<T> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.debug_struct(stringify!($lock)).finish_non_exhaustive()
            }
        }
    };
}

/// A guard, and the two ways to get it.
macro_rules! guard {
    ($guard:ident, $lock:ident, $wait:ident, $try:ident, $operation:ident, $release:expr) => {
        #[doc = concat!("Holds a [`", stringify!($lock), "`] until it is dropped.")]
        #[must_use = "the lock is released when this is dropped"]
        pub struct $guard<'a, T>(pub(super) &'a $lock<T>, PhantomData<&'a mut T>);

        impl<T> $lock<T> {
            /// Waits for the lock.
            #[track_caller]
            pub fn $wait(&self) -> impl Future<Output = $guard<'_, T>> {
                let pass = self.gate.pass(Operation::$operation, 0);
                async move {
                    pass.await;
                    $guard(self, PhantomData)
                }
            }

            /// Takes the lock if that needs no waiting.
            pub fn $try(&self) -> Option<$guard<'_, T>> {
                let passed = self.gate.get().try_pass(Operation::$operation, 0);
                passed.map(|_| $guard(self, PhantomData))
            }
        }

        impl<T> Deref for $guard<'_, T> {
            type Target = T;

            fn deref(&self) -> &T {
                // SAFETY: the lock is held.
                unsafe { &*self.0.value.get() }
            }
        }

        impl<T> Drop for $guard<'_, T> {
            fn drop(&mut self) {
                let release: fn(&OwnedGate) -> _ = $release;
                release(&self.0.gate).expect("a guard holds its lock");
            }
        }
    };
}

lock!(Mutex);
lock!(RwMutex);
guard!(MutexGuard, Mutex, lock, try_lock, Lock, |gate| gate.get().unlock());
guard!(ReadGuard, RwMutex, read, try_read, Read, |gate| gate.get().release(Operation::Read));
guard!(WriteGuard, RwMutex, write, try_write, Write, |gate| gate.get().release(Operation::Write));

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> DerefMut for WriteGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held for writing.
        unsafe { &mut *self.0.value.get() }
    }
}
