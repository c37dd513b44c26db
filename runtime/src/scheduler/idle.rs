//! Putting workers to sleep without leaving work undone.
//!
//! A worker is *running*, *searching* or *asleep*. Only so many may be awake, and `permits` counts
//! how many more could be. Whoever queues work wakes a sleeper, unless someone is searching already.
//! In return, the last searcher to stop looks at the queues once more afterwards. Each side writes,
//! fences and then reads, so at least one of them sees the other.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use crate::primitives::{AtomicIsize, AtomicUsize, Condvar, Mutex, fence};

/// How long a worker that replaced a stuck one outlives its use.
const SURPLUS_LIFE: Duration = Duration::from_secs(2);

pub(super) struct Idle {
    workers: usize,
    searching: AtomicUsize,
    /// It is negative while a worker that was replaced has come back and not yet gone to sleep.
    permits: AtomicIsize,
    dormitory: Mutex<Dormitory>,
    alarm: Condvar,
}

#[derive(Default)]
struct Dormitory {
    asleep: usize,
    /// Sleepers that have been counted awake and searching, and have yet to notice.
    roused: usize,
    /// Workers that are stuck, and have given up their permits.
    replaced: usize,
    /// Permits that a program has asked not to be used.
    withheld: usize,
    shut_down: bool,
}

#[derive(PartialEq, Eq)]
#[must_use]
pub(super) enum Rouse {
    Done,
    /// Nobody is asleep. The caller must start a worker, which counts as searching.
    StartWorker,
}

impl Idle {
    pub fn new(workers: usize) -> Self {
        Self {
            workers,
            searching: AtomicUsize::new(0),
            permits: AtomicIsize::new(workers as isize),
            dormitory: Mutex::default(),
            alarm: Condvar::new(),
        }
    }

    /// Call it after queueing work.
    #[inline]
    pub fn notify(&self) -> Rouse {
        fence(SeqCst);
        self.hint()
    }

    /// [`Idle::notify`] for a worker's own queue, without the fence. If this misses a searcher that
    /// is just going to sleep, the work waits for its own worker or for the monitor's next tick.
    #[inline]
    pub fn hint(&self) -> Rouse {
        if self.wants_searcher() { self.rouse() } else { Rouse::Done }
    }

    #[inline]
    fn wants_searcher(&self) -> bool {
        self.searching.load(Relaxed) == 0 && self.permits.load(Relaxed) > 0
    }

    #[cold]
    fn rouse(&self) -> Rouse {
        let mut dormitory = self.dormitory.lock();
        if !self.wants_searcher() {
            return Rouse::Done;
        }
        self.take_permit();
        if dormitory.asleep == 0 {
            return Rouse::StartWorker;
        }
        dormitory.asleep -= 1;
        dormitory.roused += 1;
        drop(dormitory);
        self.alarm.notify_one();
        Rouse::Done
    }

    fn take_permit(&self) {
        self.permits.fetch_sub(1, Relaxed);
        self.start_search();
    }

    /// Takes back a [`Rouse::StartWorker`] that the system refused.
    pub fn abandon_start(&self) {
        let _dormitory = self.dormitory.lock();
        self.permits.fetch_add(1, Relaxed);
        self.searching.fetch_sub(1, Relaxed);
    }

    pub fn start_search(&self) {
        self.searching.fetch_add(1, Relaxed);
    }

    pub fn is_only_searcher(&self) -> bool {
        self.searching.load(Relaxed) == 1
    }

    /// For a searcher that has found work. If there is more, another takes its place.
    pub fn end_search(&self, has_work: impl FnOnce() -> bool) -> Rouse {
        if self.stop_searching(has_work) { self.rouse() } else { Rouse::Done }
    }

    /// Whether this was the last searcher, and there is work.
    fn stop_searching(&self, has_work: impl FnOnce() -> bool) -> bool {
        let was_last = self.searching.fetch_sub(1, Relaxed) == 1;
        fence(SeqCst);
        was_last && has_work()
    }

    /// For a searcher that has found nothing. It returns as a searcher again, or false if the
    /// thread should end.
    pub fn sleep(&self, has_work: impl FnOnce() -> bool) -> bool {
        let mut dormitory = self.dormitory.lock();
        let permits = self.permits.fetch_add(1, Relaxed) + 1;
        if self.stop_searching(has_work) && permits > 0 {
            self.take_permit();
            return true;
        }
        dormitory.asleep += 1;
        let mut surplus = dormitory.asleep as isize > permits;
        while dormitory.roused == 0 {
            if dormitory.shut_down {
                dormitory.asleep -= 1;
                return false;
            } else if !surplus {
                self.alarm.wait(&mut dormitory);
            } else if self.alarm.wait_for(&mut dormitory, SURPLUS_LIFE).timed_out() {
                surplus = dormitory.asleep as isize > self.permits.load(Relaxed);
                if surplus && dormitory.roused == 0 {
                    dormitory.asleep -= 1;
                    return false;
                }
            }
        }
        dormitory.roused -= 1;
        true
    }

    /// Frees the permit of a stuck worker, if `mark` confirms under the lock that it is stuck.
    pub fn replace(&self, mark: impl FnOnce(usize) -> bool) {
        let mut dormitory = self.dormitory.lock();
        if mark(dormitory.replaced) {
            dormitory.replaced += 1;
            self.permits.fetch_add(1, Relaxed);
        }
    }

    /// For a worker that was replaced and has come back.
    pub fn reinstate(&self) {
        self.dormitory.lock().replaced -= 1;
        self.permits.fetch_sub(1, Relaxed);
    }

    /// Lets only `count` of the workers be awake.
    pub fn limit(&self, count: usize) {
        let mut dormitory = self.dormitory.lock();
        let withheld = self.workers.saturating_sub(count);
        let before = std::mem::replace(&mut dormitory.withheld, withheld);
        self.permits.fetch_add(before as isize - withheld as isize, Relaxed);
    }

    /// Whether too many workers are awake.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.permits.load(Relaxed) < 0
    }

    pub fn all_asleep(&self) -> bool {
        let dormitory = self.dormitory.lock();
        let allowed = self.workers - dormitory.withheld;
        dormitory.replaced == 0 && self.permits.load(Relaxed) == allowed as isize
    }

    pub fn shut_down(&self) {
        self.dormitory.lock().shut_down = true;
        self.alarm.notify_all();
    }
}
