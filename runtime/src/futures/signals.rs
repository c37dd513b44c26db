//! Go's `WaitGroup`, `Once` and `Cond`: ways to wait until something has happened.

use std::panic::Location;
use std::sync::Arc;

use super::gate::OwnedGate;
use super::{MutexGuard, Task};
use crate::wait::Operation;

/// Waits for a set of goroutines to finish. Clones share the count.
///
/// ```
/// # use gort_runtime::{Channel, Runtime, WaitGroup};
/// Runtime::default().run(async {
///     let (group, results) = (WaitGroup::new(), Channel::new(3));
///     for n in 0..3 {
///         let results = results.clone();
///         group.go(async move { results.send(n).await.unwrap() });
///     }
///     group.wait().await;
///     assert_eq!(results.len(), 3);
/// })?;
/// # Ok::<(), gort_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct WaitGroup(Arc<OwnedGate>);

impl WaitGroup {
    /// A group whose count is zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a goroutine, as [`go`](super::go) does, and counts it until it finishes.
    #[track_caller]
    pub fn go(&self, goroutine: impl Future<Output = ()> + Send + 'static) {
        let (run, counted) = (Task::current_group("WaitGroup::go"), self.clone());
        self.add(1);
        let goroutine = async move {
            goroutine.await;
            counted.done();
        };
        Task::spawn(run, Box::pin(goroutine), Location::caller());
    }

    /// Changes the count.
    ///
    /// # Panics
    /// If it would become negative.
    #[track_caller]
    pub fn add(&self, delta: i64) {
        assert!(self.0.get().add(delta).is_ok(), "negative WaitGroup counter");
    }

    /// Takes one from the count.
    #[track_caller]
    pub fn done(&self) {
        self.add(-1);
    }

    /// Waits until the count is zero.
    #[track_caller]
    pub fn wait(&self) -> impl Future<Output = ()> + Send {
        let pass = self.0.pass(Operation::Drain, 0);
        async { _ = pass.await }
    }
}

/// Runs one piece of work, however many goroutines ask.
#[derive(Default)]
pub struct Once(OwnedGate);

impl Once {
    /// One that has not run.
    pub const fn new() -> Self {
        Self(OwnedGate::new())
    }

    /// Awaits `work` if this is the first call, and otherwise waits until the first is done.
    ///
    /// As in Go, work that panics counts as done. Work that is dropped half-way does not, and the
    /// next caller runs its own.
    #[track_caller]
    pub fn call(&self, work: impl Future<Output = ()>) -> impl Future<Output = ()> {
        struct Running<'a>(&'a OwnedGate, bool);
        impl Drop for Running<'_> {
            fn drop(&mut self) {
                self.0.get().end_once(self.1 || std::thread::panicking());
            }
        }
        let pass = self.0.pass(Operation::Once, 0);
        async {
            if pass.await {
                let mut running = Running(&self.0, false);
                work.await;
                running.1 = true;
            }
        }
    }
}

/// A place to wait for a change in what a [`Mutex`](super::Mutex) guards.
#[derive(Default)]
pub struct Cond(OwnedGate);

impl Cond {
    /// One with no waiters.
    pub const fn new() -> Self {
        Self(OwnedGate::new())
    }

    /// Releases the lock, waits for a signal, and takes the lock again. Call it in a loop: dropping
    /// one wait wakes the others, so that no signal is lost.
    #[track_caller]
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> impl Future<Output = MutexGuard<'a, T>> {
        let pass = self.0.pass(Operation::Signal, self.0.get().take_ticket());
        let lock = guard.0.lock();
        drop(guard);
        async {
            pass.await;
            lock.await
        }
    }

    /// Wakes the goroutine that has waited longest.
    pub fn signal(&self) {
        self.0.get().signal(false);
    }

    /// Wakes all that wait.
    pub fn broadcast(&self) {
        self.0.get().signal(true);
    }
}
