//! One worker's goroutines: the end that it uses, and the end that others see.

use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::thread::{self, ThreadId};

use crossbeam_deque::{Steal, Stealer, Worker};
use crossbeam_utils::CachePadded;

use super::Scheduler;
use crate::compiled::{Anchor, GoroutineRef};
use crate::futures::Task;

/// The right to run a goroutine once, in one word. The low bit marks a future.
#[must_use]
pub(crate) struct Runnable(NonNull<()>);

// SAFETY: both kinds of goroutine may run on any thread.
unsafe impl Send for Runnable {}

pub(super) enum Kind {
    Compiled(GoroutineRef),
    Future(Arc<Task>),
}

impl From<GoroutineRef> for Runnable {
    fn from(goroutine: GoroutineRef) -> Self {
        Self(goroutine.into_raw())
    }
}

impl From<Arc<Task>> for Runnable {
    fn from(task: Arc<Task>) -> Self {
        let tagged = Arc::into_raw(task).cast_mut().cast::<()>().map_addr(|address| address | 1);
        Self(NonNull::new(tagged).expect("the tag is set"))
    }
}

impl Runnable {
    #[inline]
    pub(super) fn kind(self) -> Kind {
        let untagged = self.0.as_ptr().map_addr(|address| address & !1);
        // SAFETY: this undoes one of the conversions above.
        unsafe {
            match untagged == self.0.as_ptr() {
                true => Kind::Compiled(GoroutineRef::from_raw(self.0)),
                false => Kind::Future(Arc::from_raw(untagged.cast())),
            }
        }
    }
}

/// What other threads see of a worker.
pub(super) struct Station {
    pub anchor: Arc<Anchor>,
    pub thread: ThreadId,
    pub system_id: libc::pid_t,
    stealer: Stealer<Runnable>,
    pub turn: CachePadded<Turn>,
    /// The monitor found the worker stuck, and gave its permit away.
    pub replaced: AtomicBool,
}

#[derive(Default)]
pub(super) struct Turn {
    next: AtomicPtr<()>,
    /// Counts the goroutines that have been run.
    pub switches: AtomicU64,
    /// Counts time slices. A goroutine from the run-next slot carries on its waker's slice.
    pub slices: AtomicU64,
}

impl Station {
    pub fn has_next(&self) -> bool {
        !self.turn.next.load(Relaxed).is_null()
    }

    pub fn backlog(&self) -> usize {
        self.stealer.len()
    }

    pub fn has_work(&self) -> bool {
        self.has_next() || !self.stealer.is_empty()
    }

    #[inline]
    pub fn take_next(&self) -> Option<Runnable> {
        self.has_next().then(|| self.swap_next(ptr::null_mut()))?
    }

    /// Empties it, from any thread.
    pub fn take_all(&self) -> impl Iterator<Item = Runnable> {
        let queued = std::iter::from_fn(|| persist(|| self.stealer.steal()));
        self.take_next().into_iter().chain(queued)
    }

    #[inline]
    fn swap_next(&self, next: *mut ()) -> Option<Runnable> {
        NonNull::new(self.turn.next.swap(next, AcqRel)).map(Runnable)
    }
}

/// A worker's own end of its station.
pub(super) struct Local {
    pub scheduler: Arc<Scheduler>,
    pub station: Arc<Station>,
    queue: Worker<Runnable>,
    /// A goroutine gave up its turn, so the global queue should have one before it does again.
    pub global_first: Cell<bool>,
}

thread_local! {
    static LOCAL: Cell<*const Local> = const { Cell::new(ptr::null()) };
}

/// The way from this thread to a scheduler's queues. It does not borrow from the goroutine that is
/// being queued, which another worker may finish and free at once.
pub(crate) struct Route(Via);

enum Via {
    /// A route is used at once, so this is still inside [`Local::scope`].
    Worker(NonNull<Local>),
    Outside(Arc<Scheduler>),
}

impl Scheduler {
    #[inline]
    pub fn route(self: &Arc<Self>) -> Route {
        // SAFETY: the pointer is set only while `scope` is further up this thread's stack.
        Route(match unsafe { LOCAL.get().as_ref() } {
            Some(local) if Arc::ptr_eq(&local.scheduler, self) => Via::Worker(local.into()),
            _ => Via::Outside(self.clone()),
        })
    }

    /// Runs `work` if this thread is one of the workers.
    #[inline]
    pub(super) fn with_local<T>(self: &Arc<Self>, work: impl FnOnce(&Local) -> T) -> Option<T> {
        match self.route().0 {
            // SAFETY: see the variant.
            Via::Worker(local) => Some(work(unsafe { local.as_ref() })),
            Via::Outside(_) => None,
        }
    }
}

impl Route {
    pub fn is_local(&self) -> bool {
        matches!(self.0, Via::Worker(_))
    }

    /// Makes a goroutine that is new or was woken run soon: next, if this thread is a worker.
    #[inline]
    pub fn ready(self, runnable: Runnable) {
        match self.0 {
            Via::Worker(local) => {
                // SAFETY: see the variant.
                let local = unsafe { local.as_ref() };
                local.put_next(runnable);
                local.scheduler.follow_up(local.scheduler.idle.hint());
            }
            Via::Outside(scheduler) => {
                scheduler.global.push(runnable);
                scheduler.notify();
            }
        }
    }

    /// Puts a goroutine that gave up its turn behind the others.
    #[inline]
    pub fn requeue(self, runnable: Runnable) {
        match self.0 {
            // SAFETY: see the variant.
            Via::Worker(local) => unsafe { local.as_ref() }.put_last(runnable),
            Via::Outside(_) => self.ready(runnable),
        }
    }
}

impl Local {
    /// Makes this thread a worker of `scheduler` while `work` runs.
    pub fn scope(scheduler: Arc<Scheduler>, anchor: Arc<Anchor>, work: impl FnOnce(&Self)) {
        struct Registered<'a>(&'a Local);
        impl Drop for Registered<'_> {
            fn drop(&mut self) {
                LOCAL.set(ptr::null());
                let Local { scheduler, station, .. } = self.0;
                scheduler.stations.write().retain(|other| !Arc::ptr_eq(other, station));
            }
        }
        let queue = Worker::new_fifo();
        let station = Arc::new(Station {
            anchor,
            thread: thread::current().id(),
            // SAFETY: it has no preconditions.
            system_id: unsafe { libc::gettid() },
            stealer: queue.stealer(),
            turn: CachePadded::default(),
            replaced: AtomicBool::new(false),
        });
        scheduler.stations.write().push(station.clone());
        let local = Self { scheduler, station, queue, global_first: Cell::new(false) };
        LOCAL.set(&local);
        let _registered = Registered(&local);
        work(&local);
    }

    #[inline]
    fn put_next(&self, runnable: Runnable) {
        if !self.station.has_next() {
            // Others only ever empty the slot.
            self.station.turn.next.store(runnable.0.as_ptr(), Release);
        } else if let Some(displaced) = self.station.swap_next(runnable.0.as_ptr()) {
            self.queue.push(displaced);
        }
    }

    #[inline]
    pub fn put_last(&self, runnable: Runnable) {
        self.queue.push(runnable);
        self.global_first.set(true);
    }

    #[inline]
    pub fn take_own(&self) -> Option<Runnable> {
        self.queue.pop()
    }

    #[inline]
    pub fn take_global(&self) -> Option<Runnable> {
        let global = &self.scheduler.global;
        (!global.is_empty()).then(|| persist(|| global.steal_batch_and_pop(&self.queue)))?
    }

    pub fn take_one_global(&self) -> Option<Runnable> {
        persist(|| self.scheduler.global.steal())
    }

    pub fn steal_from(&self, victim: &Station) -> Option<Runnable> {
        let stealer = &victim.stealer;
        let steal = || stealer.steal_batch_with_limit_and_pop(&self.queue, 256);
        (!stealer.is_empty()).then(|| persist(steal))?
    }

    /// Leaves all this worker's goroutines to the others.
    pub fn give_all_away(&self) {
        self.station.take_all().for_each(|runnable| self.scheduler.global.push(runnable));
    }
}

fn persist(mut steal: impl FnMut() -> Steal<Runnable>) -> Option<Runnable> {
    std::iter::repeat_with(&mut steal).find(|attempt| !attempt.is_retry())?.success()
}
