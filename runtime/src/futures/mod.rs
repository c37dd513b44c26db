//! Goroutines that are Rust futures, and the safe faces of channels, locks and timers.
//!
//! The channels and locks need no runtime: they work under any executor, and from plain threads
//! through [`block_on`].

mod channel;
mod gate;
mod locks;
mod select;
mod signals;
mod task;
mod task_state;
mod waiting;

use std::panic::Location;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

pub use channel::{Channel, Closed};
pub use locks::{Mutex, MutexGuard, ReadGuard, RwMutex, WriteGuard};
pub use select::Select;
pub use signals::{Cond, Once, WaitGroup};
pub(crate) use task::Task;

/// Starts a goroutine, which belongs to the same run or instance as the one that calls this.
///
/// # Panics
/// If the caller is not a goroutine. [`Runtime::run`](crate::Runtime::run) starts the first.
#[track_caller]
pub fn go(goroutine: impl Future<Output = ()> + Send + 'static) {
    Task::spawn(Task::current_group("go"), Box::pin(goroutine), Location::caller());
}

/// Waits for at least `duration`, from the first poll.
///
/// # Panics
/// When it is polled, if that is not by a goroutine.
#[track_caller]
pub fn sleep(duration: Duration) -> impl Future<Output = ()> + Send {
    Select::new().timeout(duration, || ()).into_future()
}

/// Lets other goroutines run: Go's `Gosched`. Futures are not preempted, so one that computes for
/// long should call this.
pub async fn yield_now() {
    let mut yielded = false;
    std::future::poll_fn(|context| match std::mem::replace(&mut yielded, true) {
        true => Poll::Ready(()),
        false => {
            context.waker().wake_by_ref();
            Poll::Pending
        }
    })
    .await
}

/// Blocks this thread until `future` is done. It lets a plain thread use a channel or a lock.
pub fn block_on<T>(future: impl IntoFuture<Output = T>) -> T {
    block_on_with(future, |_| thread::park())
}

/// As [`block_on`], with `park` in place of [`thread::park`].
pub(crate) fn block_on_with<T>(
    future: impl IntoFuture<Output = T>,
    park: impl Fn(&Arc<Unpark>),
) -> T {
    let unpark = Arc::new(Unpark { thread: thread::current(), woken: AtomicBool::new(false) });
    let waker = Waker::from(unpark.clone());
    let mut future = pin!(future.into_future());
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => crate::compiled::step_aside(),
        }
        if unpark.is_woken() {
            // The poll may itself have parked this thread, and used up that wake's token.
            unpark.thread.unpark();
        }
        park(&unpark);
        unpark.woken.store(false, SeqCst);
    }
}

/// The waker of a thread that blocks.
pub(crate) struct Unpark {
    thread: Thread,
    woken: AtomicBool,
}

impl Unpark {
    /// Whether the thread will poll again, however long the system takes to run it.
    pub fn is_woken(&self) -> bool {
        self.woken.load(SeqCst)
    }
}

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.woken.store(true, SeqCst);
        self.thread.unpark();
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;
    use std::sync::mpsc::channel;
    use std::task::Poll;
    use std::time::Duration;

    use super::{block_on, yield_now};

    #[test]
    fn a_wake_outlasts_a_poll_that_blocks() {
        let (sender, receiver) = channel();
        let mut is_first = true;
        let outer = poll_fn(move |context| {
            if !std::mem::take(&mut is_first) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            block_on(yield_now());
            Poll::Pending
        });
        std::thread::spawn(move || {
            block_on(outer);
            sender.send(())
        });
        assert_eq!(receiver.recv_timeout(Duration::from_secs(20)), Ok(()));
    }
}
