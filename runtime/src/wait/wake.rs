//! How to make a blocked goroutine, or a foreign future, run again.

use std::sync::Arc;
use std::task::Waker;

use smallvec::SmallVec;

use crate::Fault;
use crate::compiled::GoroutineRef;
use crate::futures::Task;

pub(crate) enum Wake {
    Compiled(GoroutineRef),
    /// One of our futures. Unlike a clone of its waker, this does not hide a deadlock.
    Task(Arc<Task>),
    /// Boxed, so that a wake travels in two registers.
    Foreign(Box<Waker>),
}

/// Wakes that were claimed under a lock, to be made once it is released.
pub(crate) type Wakes = SmallVec<[Wake; 1]>;

impl Wake {
    #[inline(always)]
    pub fn wake(self) {
        match self {
            Self::Compiled(goroutine) => goroutine.ready(),
            Self::Task(task) => task.wake(),
            Self::Foreign(waker) => wake_foreign(*waker),
        }
    }
}

/// A waker's panic goes no further than the panic hook. Whoever wakes has handed over a value and
/// not yet recorded that, may have others to wake, and may be the monitor or compiled code.
#[inline(never)]
fn wake_foreign(waker: Waker) {
    _ = Fault::catch(|| waker.wake());
}
