//! The stop-the-world handshake.
//!
//! One word counts the threads that have entered, and has a bit that asks them to stop. While the
//! bit is set the count only falls; at zero the thread that set it is alone with the heap.
//!
//! Threads that wait out a stop queue up, and the collector counts them back in as it clears the
//! bit. So each runs on to its next safepoint, however soon the next stop is requested.

use super::monitor::{AtomicUsize, Guard, Monitor};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

const STOP: usize = 1;
const ONE_THREAD: usize = 2;

/// `Job` is what the collector may invite the waiting threads to help with.
pub(super) struct World<Job> {
    state: AtomicUsize,
    queue: Monitor<Queue<Job>>,
}

struct Queue<Job> {
    waiting: usize,
    resumptions: u64,
    invitations: Vec<Job>,
}

impl<Job: Clone> World<Job> {
    pub fn new() -> Self {
        let queue = Queue { waiting: 0, resumptions: 0, invitations: Vec::new() };
        Self { state: AtomicUsize::new(0), queue: Monitor::new(queue) }
    }

    #[inline]
    pub fn stop_requested(&self) -> bool {
        self.state.load(Relaxed) & STOP != 0
    }

    #[inline]
    pub fn try_enter(&self) -> bool {
        let enter = |state| (state & STOP == 0).then_some(state + ONE_THREAD);
        self.state.fetch_update(Acquire, Relaxed, enter).is_ok()
    }

    #[inline]
    pub fn enter(&self, help: impl Fn(Job)) {
        if !self.try_enter() {
            let queue = self.queue.lock();
            // The bit is cleared under the lock, so if it is still set, the queue will be served.
            if !self.try_enter() {
                self.wait(queue, help);
            }
        }
    }

    #[inline]
    pub fn leave(&self) {
        if self.state.fetch_sub(ONE_THREAD, Release) == STOP + ONE_THREAD {
            self.queue.notify(self.queue.lock());
        }
    }

    /// For a thread that has entered and seen the request: waits until the stop is over.
    #[cold]
    pub fn pause(&self, help: impl Fn(Job)) {
        self.leave();
        self.enter(help);
    }

    #[cold]
    fn wait<'a>(&'a self, mut queue: Guard<'a, Queue<Job>>, help: impl Fn(Job)) {
        queue.waiting += 1;
        let ticket = queue.resumptions;
        while queue.resumptions == ticket {
            queue = match queue.invitations.pop() {
                None => self.queue.wait(queue),
                Some(job) => {
                    drop(queue);
                    help(job);
                    self.queue.lock()
                }
            };
        }
    }

    /// For a thread that has entered: asks the others to stop, and says how many they are. `None`
    /// if another thread has asked first.
    pub fn request_stop(&self) -> Option<usize> {
        let state = self.state.fetch_or(STOP, AcqRel);
        (state & STOP == 0).then_some(state / ONE_THREAD - 1)
    }

    /// For the thread that requested the stop: waits until it is alone.
    pub fn await_stop(&self) {
        if self.state.fetch_sub(ONE_THREAD, AcqRel) != STOP + ONE_THREAD {
            let mut queue = self.queue.lock();
            while self.state.load(Acquire) != STOP {
                queue = self.queue.wait(queue);
            }
        }
    }

    /// Offers `job` to at most `seats` threads, and says how many are waiting to take it.
    pub fn invite(&self, job: &Job, seats: usize) -> usize {
        let mut queue = self.queue.lock();
        queue.invitations = vec![job.clone(); seats];
        let waiting = queue.waiting.min(seats);
        self.queue.notify(queue);
        waiting
    }

    /// Ends the stop. The caller and all who waited have then entered.
    pub fn resume(&self) {
        let mut queue = self.queue.lock();
        let entering = std::mem::take(&mut queue.waiting) + 1;
        self.state.swap(entering * ONE_THREAD, Release);
        queue.resumptions += 1;
        queue.invitations.clear();
        self.queue.notify(queue);
    }
}
