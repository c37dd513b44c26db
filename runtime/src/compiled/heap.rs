//! An instance's heap, as Rust sees it.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use gort_gc::{Scope, Shared};

use super::{World, step_aside};
use crate::Error;

type Postponed = RefCell<Vec<Box<dyn FnOnce()>>>;

thread_local! {
    static IN_SCOPE: Cell<bool> = const { Cell::new(false) };
    /// It is empty outside a scope. Having no destructor, it works while the thread ends.
    static POSTPONED: ManuallyDrop<Postponed> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

/// Opens scopes on the heap of an [`Instance`](super::Instance). Rust's objects there share the
/// limits, the statistics and the collections of compiled code.
///
/// A scope is a closure, so it cannot span an `.await`; a [`Root`](gort_gc::Root) can. An open
/// scope holds up the instance's collections until its next safepoint, so it should not block.
///
/// ```
/// # async fn greet(heap: gort_runtime::Heap) {
/// let name = heap.enter(|scope| scope.root(scope.alloc_str("gort")));
/// gort_runtime::yield_now().await;
/// heap.enter(|scope| assert_eq!(&*name.get(scope), "gort"));
/// # }
/// ```
/// ```compile_fail
/// # async fn greet(heap: gort_runtime::Heap) {
/// let name = heap.enter(|scope| scope.alloc_str("gort"));
/// gort_runtime::yield_now().await;
/// assert_eq!(&*name, "gort");
/// # }
/// ```
///
/// A handle keeps the heap's memory even after its instance is dropped, so an object that holds one
/// keeps it for ever.
#[derive(Clone)]
pub struct Heap {
    heap: gort_gc::Heap,
    /// A collection needs it, to trace maps and pools.
    _world: Arc<World>,
}

impl Heap {
    pub(super) fn new(world: &Arc<World>) -> Self {
        Self { heap: world.heap.clone().into(), _world: world.clone() }
    }

    /// As [`gort_gc::Heap::enter`]. Compiled code runs on meanwhile.
    pub fn enter<R>(&self, work: impl FnOnce(&mut Scope<'_>) -> R) -> R {
        let _inside = Inside::new();
        self.heap.enter(work)
    }

    /// As [`gort_gc::Heap::enter_shared`].
    pub fn enter_shared<R>(&self, work: impl FnOnce(&mut Scope<'_, Shared>) -> R) -> R {
        let _inside = Inside::new();
        self.heap.enter_shared(work)
    }

    /// As [`gort_gc::Heap::collect`].
    pub fn collect(&self) {
        let _inside = Inside::new();
        self.heap.collect();
    }

    /// The statistics, as of now.
    pub fn stats(&self) -> gort_gc::Stats {
        self.heap.stats()
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.heap.fmt(f)
    }
}

/// Puts back what `IN_SCOPE` was, and does what had to wait for that.
struct Inside(bool);

impl Inside {
    fn new() -> Self {
        step_aside();
        Self(IN_SCOPE.replace(true))
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        IN_SCOPE.set(self.0);
        if !self.0 {
            POSTPONED.with(|postponed| postponed.take()).into_iter().for_each(|work| work());
        }
    }
}

/// Does work that may wait for a collection: now, or as soon as this thread has left its scope.
pub(crate) fn when_outside_scope(work: impl FnOnce() + 'static) {
    step_aside();
    match IN_SCOPE.get() {
        true => POSTPONED.with(|postponed| postponed.borrow_mut().push(Box::new(work))),
        false => work(),
    }
}

/// For a thread that may wait for an instance. It refuses if a collection would be waiting for the
/// thread's scope.
#[inline]
pub(super) fn prepare_to_block() -> Result<(), Error> {
    step_aside();
    match IN_SCOPE.get() {
        true => Err(Error::BadCall("an instance cannot be used from inside a heap scope".into())),
        false => Ok(()),
    }
}
