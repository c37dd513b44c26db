//! The safe handle to a heap, which opens scopes.

use crate::local::Locals;
use crate::object::Kinds;
use crate::raw::{self, Mutator};
use crate::scope::{collect_and_tidy, out_of_memory};
use crate::{AllocError, Scope, Settings, Shared, Stats};
use parking_lot::Mutex;
use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

thread_local! {
    static IN_SCOPE: Cell<bool> = const { Cell::new(false) };
}

/// A collected heap. Clones share it, and the last to go frees every object and runs its
/// destructor. An object that holds a clone keeps the heap for ever.
#[derive(Clone)]
pub struct Heap(Arc<Inner>);

struct Inner {
    raw: raw::Heap,
    #[allow(clippy::vec_box, reason = "a seat is large, and moves at each scope")]
    free_seats: Mutex<Vec<Box<Seat>>>,
}

/// What a scope needs, kept from one to the next.
struct Seat {
    mutator: Mutator,
    kinds: Kinds,
    locals: Locals,
}

impl Heap {
    /// An empty heap with the default settings. It fails if its address range cannot be reserved.
    pub fn new() -> Result<Self, AllocError> {
        Self::with_settings(Settings::default())
    }

    /// An empty heap with these settings.
    pub fn with_settings(settings: Settings) -> Result<Self, AllocError> {
        raw::Heap::new(settings, Arc::default()).map(Self::from)
    }

    /// The heap under this one, which has the controls for pacing and for returning memory.
    pub fn raw(&self) -> &raw::Heap {
        &self.0.raw
    }

    /// Runs `work` in a scope, once no other thread has one open on this heap.
    ///
    /// # Panics
    /// If this thread is in a scope already, of this heap or another.
    pub fn enter<R>(&self, work: impl FnOnce(&mut Scope<'_>) -> R) -> R {
        // SAFETY: the write lock excludes all other scopes.
        unsafe { self.open(|| self.raw().scopes().write(), work) }
    }

    /// Runs `work` in a scope, beside other threads' shared scopes. It can
    /// [get](crate::Root::get) only objects that are `Sync`.
    ///
    /// # Panics
    /// If this thread is in a scope already, of this heap or another.
    pub fn enter_shared<R>(&self, work: impl FnOnce(&mut Scope<'_, Shared>) -> R) -> R {
        // SAFETY: the read lock excludes exclusive scopes.
        unsafe { self.open(|| self.raw().scopes().read(), work) }
    }

    /// # Safety
    /// `lock` must take the scope lock as `Mode` needs.
    unsafe fn open<Mode, Guard, R>(
        &self,
        lock: impl FnOnce() -> Guard,
        work: impl FnOnce(&mut Scope<'_, Mode>) -> R,
    ) -> R {
        let _visit = Visit::begin();
        let _guard = lock();
        let mut seat = self.take_seat();
        let Seat { mutator, kinds, locals } = &mut *seat;
        mutator.enter();
        // SAFETY: all has just been arranged. If `work` panics, dropping the seat leaves the heap.
        let mut scope = unsafe { Scope::new(mutator, kinds, locals) };
        let result = work(&mut scope);
        scope.safepoint();
        mutator.leave();
        locals.clear();
        self.0.free_seats.lock().push(seat);
        result
    }

    fn take_seat(&self) -> Box<Seat> {
        let free = self.0.free_seats.lock().pop();
        free.unwrap_or_else(|| {
            let mutator = self.raw().mutator().unwrap_or_else(|error| out_of_memory(error));
            Box::new(Seat { mutator, kinds: Kinds::new(), locals: Locals::default() })
        })
    }

    /// Collects now, runs the destructors of what was unreachable, and returns spare memory to the
    /// system. Open scopes are waited for only until their next safepoints.
    ///
    /// # Panics
    /// If this thread is in a scope: use [`Scope::collect`] there.
    pub fn collect(&self) {
        let _visit = Visit::begin();
        let mut seat = self.take_seat();
        collect_and_tidy(&mut seat.mutator);
        self.0.free_seats.lock().push(seat);
    }

    /// The statistics, as of now.
    pub fn stats(&self) -> Stats {
        self.raw().stats()
    }
}

/// A safe heap over one that a runtime owns. They share their limits and their collections.
impl From<raw::Heap> for Heap {
    fn from(raw: raw::Heap) -> Self {
        Self(Arc::new(Inner { raw, free_seats: Mutex::default() }))
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw().fmt(f)
    }
}

/// Keeps a thread to one heap at a time. That stops pointers from crossing between heaps, and
/// collections from waiting for each other.
struct Visit;

impl Visit {
    fn begin() -> Self {
        assert!(!IN_SCOPE.replace(true), "this thread is already in a heap scope");
        Self
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        IN_SCOPE.set(false);
    }
}
