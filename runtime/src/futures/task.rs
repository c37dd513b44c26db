//! A goroutine that is a future.
//!
//! Our own channels and locks recognise its waker and hold the task itself. Anything else has to
//! clone the waker, and the clones are counted: while there is one, the task is not deadlocked.

use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::panic::Location;
use std::pin::Pin;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, fence};
use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker};

use super::task_state::TaskState;
use crate::group::{Group, Prospect};
use crate::wait::{Operation, Parked, Wake};
use crate::{Blocked, Error, Fault, Panic, Traceback};

type Place = &'static Location<'static>;
type BoxedFuture = Pin<Box<dyn Future<Output = ()> + Send>>;

pub(crate) struct Task {
    state: TaskState,
    /// It belongs to whoever has the right to run the task.
    body: UnsafeCell<Body>,
    group: Arc<Group>,
    foreign_wakers: AtomicUsize,
    id: AtomicU64,
    parked: Parked,
    started_at: Place,
    parked_at: AtomicPtr<Location<'static>>,
}

struct Body {
    future: Option<BoxedFuture>,
    /// Its key in the group's list.
    listing: Option<usize>,
}

// SAFETY: `body` has one user at a time, as its comment says.
unsafe impl Sync for Task {}

thread_local! {
    static CURRENT: Cell<*const Task> = const { Cell::new(ptr::null()) };
}

impl Task {
    pub fn spawn(group: Arc<Group>, future: BoxedFuture, started_at: Place) {
        group.unlisted_tasks.fetch_add(1, SeqCst);
        Arc::new(Self {
            state: TaskState::new(),
            body: UnsafeCell::new(Body { future: Some(future), listing: None }),
            id: AtomicU64::new(if group.has_given_ids() { 0 } else { group.take_ids(1) }),
            group,
            foreign_wakers: AtomicUsize::new(0),
            parked: Parked::default(),
            started_at,
            parked_at: AtomicPtr::new(ptr::from_ref(started_at).cast_mut()),
        })
        .enqueue(false);
    }

    /// The group of the task that this thread is polling.
    #[track_caller]
    pub fn current_group(needed_by: &str) -> Arc<Group> {
        // SAFETY: the pointer is set only while `run` holds the task.
        let task = unsafe { CURRENT.get().as_ref() };
        let Some(task) = task else {
            panic!("{needed_by} must be used from a goroutine; Runtime::run starts the first");
        };
        task.group.clone()
    }

    /// How to wake whoever polls with `waker`, which is blocking at `place`.
    #[inline]
    pub fn wake_for(waker: &Waker, operation: Operation, place: Place) -> Wake {
        let Some(task) = Self::behind(waker) else { return Wake::Foreign(Box::new(waker.clone())) };
        task.note_wait(operation, true, place);
        Wake::Task(Arc::clone(&task))
    }

    /// Notes that whoever polls with `waker` is at an operation that is never ready.
    #[cold]
    pub fn stall(waker: &Waker, operation: Operation, place: Place) {
        Self::behind(waker).inspect(|task| task.note_wait(operation, false, place));
    }

    /// The task of a waker that is one of ours. The result must not outlive the waker.
    #[inline]
    fn behind(waker: &Waker) -> Option<ManuallyDrop<Arc<Self>>> {
        // SAFETY: a waker with our table points to a live task.
        ptr::eq(waker.vtable(), &VTABLE).then(|| unsafe { borrow(waker.data()) })
    }

    #[inline]
    fn note_wait(&self, operation: Operation, on_rust_handle: bool, place: Place) {
        self.parked.set(operation, on_rust_handle, &self.group.scheduler.source);
        self.parked_at.store(ptr::from_ref(place).cast_mut(), Relaxed);
    }

    #[inline]
    pub fn wake(self: Arc<Self>) {
        if self.state.wake() {
            self.enqueue(false);
        }
    }

    #[inline]
    fn enqueue(self: Arc<Self>, at_back: bool) {
        let route = self.group.scheduler.route();
        if at_back { route.requeue(self.into()) } else { route.ready(self.into()) }
    }

    /// Polls the future once. The caller must have taken the task from a run queue.
    pub fn run(self: Arc<Self>) {
        // SAFETY: we have the right to run the task, and `body` is not used after `pause`.
        let body = unsafe { &mut *self.body.get() };
        self.state.start(body.listing.is_none());
        if !self.group.admit() || self.poll(body).is_ready() {
            return self.finish(body);
        }
        if body.listing.is_none() {
            self.number();
            if ptr::eq(self.parked_at.load(Relaxed), self.started_at) {
                self.parked.set(Operation::Pending, false, &self.group.scheduler.source);
            }
            body.listing = self.group.list(&self);
            if body.listing.is_none() {
                return self.finish(body);
            }
            self.group.unlisted_tasks.fetch_sub(1, SeqCst);
        }
        // If only the group's list and this call hold the task, the wait that was noted is over.
        if Arc::strong_count(&self) == 2 && self.parked.prospect() == Prospect::Handle {
            self.note_wait(Operation::Pending, false, self.started_at);
        }
        if self.state.pause() {
            self.enqueue(true);
        }
    }

    fn poll(self: &Arc<Self>, body: &mut Body) -> Poll<()> {
        let Some(future) = &mut body.future else { return Poll::Ready(()) };
        // SAFETY: the table's functions expect a task, and this waker only borrows ours.
        let waker = ManuallyDrop::new(unsafe { Waker::new(Arc::as_ptr(self).cast(), &VTABLE) });
        let poll = self.contain(|| future.as_mut().poll(&mut Context::from_waker(&waker)));
        poll.unwrap_or(Poll::Ready(()))
    }

    /// Runs the user's code as this goroutine. As in Go, a panic ends the whole group.
    fn contain<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = CURRENT.replace(self);
        let result = Fault::catch(work);
        CURRENT.set(outer);
        let report = |fault| {
            self.group.end(Error::Panic(Box::new(Panic {
                fault,
                replaced: Vec::new(),
                repanicked: false,
                goroutine: self.number(),
                traceback: Traceback::of_future(self.started_at),
            })));
        };
        result.map_err(report).ok()
    }

    fn finish(&self, body: &mut Body) {
        self.state.finish();
        self.contain(|| drop(body.future.take()));
        match body.listing {
            Some(key) => self.group.unlist(key),
            None => _ = self.group.unlisted_tasks.fetch_sub(1, SeqCst),
        }
    }

    /// Drops the future, unless a worker has it or soon will. The group must have ended.
    pub fn cancel(&self) {
        if self.state.wake() {
            // SAFETY: we have just won the right to run the task.
            self.finish(unsafe { &mut *self.body.get() });
        }
    }

    /// Numbers after the first are given on demand, since most short goroutines never need one.
    fn number(&self) -> u64 {
        if self.id.load(Relaxed) == 0 {
            self.id.store(self.group.take_ids(1), Relaxed);
        }
        self.id.load(Relaxed)
    }

    /// Call it on the reference in the group's list. Each channel or lock that the task waits on
    /// holds another.
    pub fn prospect(self: &Arc<Self>) -> Prospect {
        // In this order, since a waker that is used up wakes the task before it stops counting.
        let is_held = Arc::strong_count(self) > 1;
        fence(Acquire);
        match self.foreign_wakers.load(SeqCst) == 0 && self.state.is_idle() {
            true if is_held => Prospect::Handle,
            true => Prospect::Group,
            false => Prospect::Certain,
        }
    }

    pub fn report(&self) -> Blocked {
        // SAFETY: only static locations are stored.
        let place = unsafe { &*self.parked_at.load(Relaxed) };
        self.parked.report(
            self.id.load(Relaxed),
            Traceback::of_future(place),
            &self.group.scheduler.source,
        )
    }
}

/// # Safety
/// `data` is from `Arc::as_ptr` of a task that outlives the result.
unsafe fn borrow(data: *const ()) -> ManuallyDrop<Arc<Task>> {
    // SAFETY: the caller's promise.
    ManuallyDrop::new(unsafe { Arc::from_raw(data.cast()) })
}

static VTABLE: RawWakerVTable = RawWakerVTable::new(clone_waker, wake, wake_by_ref, drop_waker);

unsafe fn clone_waker(data: *const ()) -> RawWaker {
    // SAFETY: the waker that is cloned keeps the task alive.
    let task = Arc::clone(&*unsafe { borrow(data) });
    task.foreign_wakers.fetch_add(1, SeqCst);
    RawWaker::new(Arc::into_raw(task).cast(), &VTABLE)
}

unsafe fn wake(data: *const ()) {
    // SAFETY: the waker is a clone, which is given up here.
    unsafe {
        wake_by_ref(data);
        drop_waker(data);
    }
}

unsafe fn wake_by_ref(data: *const ()) {
    // SAFETY: the waker keeps the task alive.
    let task = unsafe { borrow(data) };
    if task.state.wake() {
        Arc::clone(&task).enqueue(false);
    }
}

unsafe fn drop_waker(data: *const ()) {
    // SAFETY: only clones are dropped, and each owns a reference.
    let task = ManuallyDrop::into_inner(unsafe { borrow(data) });
    task.foreign_wakers.fetch_sub(1, SeqCst);
}
