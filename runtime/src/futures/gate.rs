//! A gate that Rust owns, and the future that passes it.

use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::waiting::Waiting;
use crate::primitives::{AtomicU64, SpinLock};
use crate::wait::{Gate, Operation, Verdict, WaitList, Waiter};

/// The word, with its waiters beside it.
#[derive(Default)]
pub(super) struct OwnedGate {
    word: AtomicU64,
    waiters: SpinLock<WaitList>,
}

impl OwnedGate {
    pub const fn new() -> Self {
        Self { word: AtomicU64::new(0), waiters: SpinLock::new(WaitList::new()) }
    }

    #[inline]
    pub fn get(&self) -> Gate<'_, SpinLock<WaitList>> {
        Gate { word: &self.word, queues: &self.waiters }
    }

    #[inline]
    #[track_caller]
    pub fn pass(&self, operation: Operation, ticket: u32) -> Pass<'_> {
        let waiter = Waiter::default();
        waiter.operation.set(operation);
        waiter.number.set(ticket);
        Pass { gate: self, waiter, waiting: Waiting::new(Location::caller()), polled: false.into() }
    }
}

/// Its result is that of [`Gate::try_pass`].
pub(super) struct Pass<'a> {
    gate: &'a OwnedGate,
    waiter: Waiter,
    waiting: Waiting,
    polled: std::cell::Cell<bool>,
}

impl Pass<'_> {
    #[inline]
    fn stop(&self) -> Option<Verdict> {
        self.waiting
            .stop(|| self.gate.get().withdraw(&self.waiter))
            .map(|outcome| outcome.verdict())
    }
}

impl Future for Pass<'_> {
    type Output = bool;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<bool> {
        let this = self.into_ref().get_ref();
        let Self { gate, waiter, waiting, polled } = this;
        if waiting.goes_on(context.waker()) {
            return Poll::Pending;
        }
        let verdict = this.stop();
        let (gate, operation, again) = (gate.get(), waiter.operation.get(), polled.replace(true));
        let passed = match verdict {
            Some(Verdict::Done) => Some(true),
            None => gate.try_pass(operation, waiter.number.get()),
            Some(_) => None,
        };
        // SAFETY: any earlier wait has been stopped, we are pinned, and our drop withdraws.
        let wait = || unsafe {
            gate.pass_or_wait(waiter, again, || waiting.arm(context.waker(), operation))
        };
        let poll = passed.or_else(wait).map_or(Poll::Pending, Poll::Ready);
        if verdict == Some(Verdict::Cancelled)
            && matches!(operation, Operation::Read | Operation::Write)
        {
            // While it was out of the list to change its waker, its turn may have come.
            gate.abandon(operation, Verdict::Cancelled);
        }
        poll
    }
}

impl Drop for Pass<'_> {
    #[inline]
    fn drop(&mut self) {
        let operation = self.waiter.operation.get();
        let has_unused_ticket = operation == Operation::Signal && !self.polled.get();
        if let Some(verdict) = self.stop().or(has_unused_ticket.then_some(Verdict::Cancelled)) {
            self.gate.get().abandon(operation, verdict);
        }
    }
}
