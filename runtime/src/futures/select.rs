//! Go's `select`.

use std::panic::Location;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use super::channel::Case;
use super::waiting::Waiting;
use super::{Channel, Closed, Task};
use crate::group::Group;
use crate::scheduler::Timer;
use crate::wait::channel::{Company, select, withdraw};
use crate::wait::{Operation, Outcome, Verdict, Waiter};

/// Waits for the first of several channel operations, and carries out only that one. Among those
/// that are ready, each has the same chance. Its result is that of the chosen case's function.
///
/// ```
/// # use gort_runtime::{Channel, Runtime, Select};
/// # use std::time::Duration;
/// let what = Runtime::default().run(async {
///     let (numbers, words) = (Channel::<i32>::new(1), Channel::new(0));
///     numbers.send(7).await.unwrap();
///     let mut greeting = Some("hello");
///     let what = Select::new()
///         .recv(&numbers, |number| format!("received {number:?}"))
///         .send(&words, &mut greeting, |_| "sent".to_owned())
///         .timeout(Duration::from_secs(1), || "timed out".to_owned())
///         .await;
///     assert_eq!(greeting, Some("hello"));
///     what
/// })?;
/// assert_eq!(what, "received Some(7)");
/// # Ok::<(), gort_runtime::Error>(())
/// ```
#[must_use = "a select does nothing until it is awaited"]
pub struct Select<'a, R> {
    /// Boxed, so that their values stay where the waiters say.
    arms: Vec<Box<dyn Arm<R> + Send + 'a>>,
    timeout: Option<(Duration, Box<dyn FnOnce() -> R + Send + 'a>)>,
    place: &'static Location<'static>,
}

/// A case, and what to do if it is chosen.
trait Arm<R> {
    fn describe(&self, waiter: &Waiter);
    /// # Safety
    /// As for [`Case::record`].
    unsafe fn record(&self, verdict: Verdict);
    fn finish(self: Box<Self>, verdict: Verdict) -> R;
}

impl<T, R, F: FnOnce(Option<T>, Verdict) -> R> Arm<R> for (Case<'_, T>, F) {
    fn describe(&self, waiter: &Waiter) {
        self.0.describe(waiter);
    }

    unsafe fn record(&self, verdict: Verdict) {
        // SAFETY: the caller's promise.
        unsafe { self.0.record(verdict) };
    }

    fn finish(self: Box<Self>, verdict: Verdict) -> R {
        self.1(self.0.take_received(), verdict)
    }
}

impl<'a, R> Select<'a, R> {
    /// A select with no cases, which would wait for ever.
    #[track_caller]
    pub fn new() -> Self {
        Self { arms: Vec::new(), timeout: None, place: Location::caller() }
    }

    /// Adds a receive. `then` gets `None` if the channel is closed.
    pub fn recv<T: Send>(
        mut self,
        channel: &'a Channel<T>,
        then: impl FnOnce(Option<T>) -> R + Send + 'a,
    ) -> Self {
        self.arms.push(Box::new((Case::receive(channel), |value, _| then(value))));
        self
    }

    /// Adds a send of the value in `slot`, which is still there afterwards unless it was sent. With
    /// an empty slot the case is never ready.
    pub fn send<T: Send>(
        mut self,
        channel: &'a Channel<T>,
        slot: &'a mut Option<T>,
        then: impl FnOnce(Result<(), Closed<()>>) -> R + Send + 'a,
    ) -> Self {
        let then = |_, verdict| then((verdict == Verdict::Done).then_some(()).ok_or(Closed(())));
        self.arms.push(Box::new((Case::send(channel, slot), then)));
        self
    }

    /// Gives up after `duration`. Of several timeouts, the shortest counts. A select that has one
    /// panics if it has to wait anywhere but in a goroutine.
    pub fn timeout(mut self, duration: Duration, then: impl FnOnce() -> R + Send + 'a) -> Self {
        if self.timeout.as_ref().is_none_or(|(shortest, _)| duration < *shortest) {
            self.timeout = Some((duration, Box::new(then)));
        }
        self
    }

    /// Go's `default`: carries out a case only if one is ready now.
    pub fn now(mut self) -> Option<R> {
        // SAFETY: the arms describe the waiters truly, and nothing blocks.
        let outcome = unsafe { select(&self.waiters(), Company::Shared, || None) }?;
        // SAFETY: it is the verdict of that case.
        unsafe { self.arms[outcome.case()].record(outcome.verdict()) };
        Some(self.finish(outcome))
    }

    fn waiters(&self) -> Vec<Waiter> {
        let waiters: Vec<_> = self.arms.iter().map(|_| Waiter::default()).collect();
        self.arms.iter().zip(&waiters).for_each(|(arm, waiter)| arm.describe(waiter));
        waiters
    }

    fn finish(&mut self, outcome: Outcome) -> R {
        let (mut arms, timeout) = (std::mem::take(&mut self.arms), self.timeout.take());
        match timeout.filter(|_| outcome.verdict() == Verdict::TimedOut) {
            Some((_, then)) => then(),
            None => arms.swap_remove(outcome.case()).finish(outcome.verdict()),
        }
    }
}

impl<R> Default for Select<'_, R> {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, R> IntoFuture for Select<'a, R> {
    type Output = R;
    type IntoFuture = Selecting<'a, R>;

    fn into_future(self) -> Selecting<'a, R> {
        let wait = Wait { waiters: Vec::new(), waiting: Waiting::new(self.place), timer: None };
        Selecting { wait: Box::into_raw(Box::new(wait)), select: self }
    }
}

/// The future of a [`Select`].
pub struct Selecting<'a, R> {
    select: Select<'a, R>,
    /// Owned, but not a `Box`, which would claim that other threads do not touch it.
    wait: *mut Wait,
}

struct Wait {
    waiters: Vec<Waiter>,
    waiting: Waiting,
    timer: Option<(Timer, Arc<Group>)>,
}

// SAFETY: it owns `wait`, whose parts are all `Send`.
unsafe impl<R> Send for Selecting<'_, R> {}

impl<R> Selecting<'_, R> {
    /// Ends any wait, and tells what was decided.
    fn stop(&self) -> Option<Outcome> {
        // SAFETY: we own it.
        let Wait { waiters, waiting, timer } = unsafe { &*self.wait };
        let outcome = waiting.stop(|| {
            // SAFETY: the arms borrow their channels.
            unsafe { withdraw(waiters, Company::Shared) };
            timer.iter().for_each(|(timer, group)| group.scheduler.cancel_timer(*timer));
        })?;
        if outcome.verdict() == Verdict::Done {
            // SAFETY: the waiters have been withdrawn.
            unsafe { self.select.arms[outcome.case()].record(Verdict::Done) };
        }
        (outcome.verdict() != Verdict::Cancelled).then_some(outcome)
    }

    fn start(&mut self, context: &Context) -> Option<Outcome> {
        // SAFETY: we own it, and it is in no list.
        let wait = unsafe { &mut *self.wait };
        wait.waiters = self.select.waiters();
        if let (Some((duration, _)), None) = (&self.select.timeout, &wait.timer) {
            let group = Task::current_group("a timer");
            let deadline = group.scheduler.source.now().after(*duration);
            // SAFETY: we own it.
            let sleeper = unsafe { &raw const (*self.wait).waiting.sleeper };
            wait.timer = Some((Timer { deadline, sleeper }, group));
        }
        // SAFETY: we own it. From here on it is only shared.
        let Wait { waiters, waiting, timer } = unsafe { &*self.wait };
        if timer.is_none() && waiters.iter().all(|case| case.object.get().is_null()) {
            waiting.stall(context.waker(), Operation::Select);
            return None;
        }
        let operation = if waiters.is_empty() && timer.is_some() {
            Operation::Sleep
        } else {
            Operation::Select
        };
        // SAFETY: all of this is on the heap, and `stop` withdraws it before it is freed.
        unsafe {
            let Some(outcome) =
                select(waiters, Company::Shared, || Some(waiting.arm(context.waker(), operation)))
            else {
                timer.iter().for_each(|(timer, group)| group.scheduler.start_timer(*timer, group));
                return None;
            };
            self.select.arms[outcome.case()].record(outcome.verdict());
            Some(outcome)
        }
    }
}

impl<R> Future for Selecting<'_, R> {
    type Output = R;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<R> {
        // SAFETY: we own it.
        if unsafe { &*self.wait }.waiting.goes_on(context.waker()) {
            return Poll::Pending;
        }
        match self.stop().or_else(|| self.start(context)) {
            Some(outcome) => Poll::Ready(self.select.finish(outcome)),
            None => Poll::Pending,
        }
    }
}

impl<R> Drop for Selecting<'_, R> {
    fn drop(&mut self) {
        self.stop();
        // SAFETY: we own it, and it is in no list.
        drop(unsafe { Box::from_raw(self.wait) });
    }
}
