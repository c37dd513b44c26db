//! A future's side of a [`Sleeper`]: arming it at a poll, and telling when the wait is over.

use std::cell::Cell;
use std::marker::PhantomPinned;
use std::panic::Location;
use std::task::Waker;

use super::Task;
use crate::wait::{Operation, Outcome, Sleeper};

/// It lives in a pinned future, which must [`stop`](Waiting::stop) it when it is dropped.
pub(super) struct Waiting {
    pub sleeper: Sleeper,
    /// The addresses that identify the waker, while the sleeper may be in a list.
    waker: Cell<Option<(usize, usize)>>,
    place: &'static Location<'static>,
    _pinned: PhantomPinned,
}

fn identity(waker: &Waker) -> (usize, usize) {
    (waker.data().addr(), std::ptr::from_ref(waker.vtable()).addr())
}

impl Waiting {
    #[inline]
    pub fn new(place: &'static Location<'static>) -> Self {
        Self { sleeper: Sleeper::default(), waker: Cell::new(None), place, _pinned: PhantomPinned }
    }

    /// # Safety
    /// It is new or has been stopped, and it is pinned.
    #[inline]
    pub unsafe fn arm(&self, waker: &Waker, operation: Operation) -> &Sleeper {
        // SAFETY: stopping withdrew the sleeper from every list, and does so before it cancels.
        unsafe {
            self.sleeper.arm(Task::wake_for(waker, operation, self.place), operation.is_single())
        };
        self.waker.set(Some(identity(waker)));
        &self.sleeper
    }

    /// In place of arming, for an operation that is never ready.
    pub fn stall(&self, waker: &Waker, operation: Operation) {
        Task::stall(waker, operation, self.place);
    }

    /// Whether a poll with `waker` has nothing to do: the wait goes on, and will wake that.
    #[inline]
    pub fn goes_on(&self, waker: &Waker) -> bool {
        self.waker.get() == Some(identity(waker)) && self.sleeper.is_armed()
    }

    /// Ends the wait, if there is one, and tells how. `withdraw` takes its waiters out of their lists.
    #[inline]
    pub fn stop(&self, withdraw: impl FnOnce()) -> Option<Outcome> {
        self.waker.take()?;
        withdraw();
        let _unused_wake = self.sleeper.is_armed().then(|| self.sleeper.cancel());
        Some(self.sleeper.outcome())
    }
}
