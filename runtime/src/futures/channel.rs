//! Typed channels.

use std::cell::{Cell, UnsafeCell};
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::panic::Location;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::waiting::Waiting;
use crate::wait::channel::{Company, RawChannel, withdraw};
use crate::wait::{Operation, Verdict, Waiter};

/// Go's channel. Any clone can send, receive and close; dropping clones does not close it.
///
/// Dropping a pending operation loses nothing. A value that had already been handed to a receive
/// goes to the next receiver, and [`send_from`](Self::send_from) leaves an unsent one where it was.
pub struct Channel<T> {
    /// `None` is the nil channel.
    pub(crate) raw: Option<Arc<RawChannel>>,
    _values: PhantomData<fn(T) -> T>,
}

/// The error of a send on a closed channel, which gives the value back.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("send on closed channel")]
pub struct Closed<T>(pub T);

impl<T> fmt::Debug for Closed<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Closed(..)")
    }
}

impl<T: Send + 'static> Channel<T> {
    /// A channel that buffers `capacity` values. With 0, a send waits for a receiver.
    pub fn new(capacity: usize) -> Self {
        unsafe fn drop_value<T>(value: *mut u8) {
            // SAFETY: the channel gives up a value that it was sent.
            drop(unsafe { value.cast::<T>().read_unaligned() });
        }
        let raw = RawChannel::new(size_of::<T>(), capacity, Some(drop_value::<T>));
        Self { raw: Some(Arc::new(raw)), _values: PhantomData }
    }

    /// The channel that is never ready, which switches off a case of a [`Select`](super::Select).
    pub const fn nil() -> Self {
        Self { raw: None, _values: PhantomData }
    }

    /// Sends `value`. If the future is dropped first, the value is dropped with it.
    #[track_caller]
    pub fn send(&self, value: T) -> impl Future<Output = Result<(), Closed<T>>> + Send {
        let place = Location::caller();
        async move {
            let mut value = Some(value);
            Exchange::new(Case::send(self, &mut value), place).await;
            value.map_or(Ok(()), |value| Err(Closed(value)))
        }
    }

    /// Sends the value in `slot`, if it has one. If the channel is closed or the future is dropped
    /// first, the value is still there.
    #[track_caller]
    pub fn send_from(
        &self,
        slot: &mut Option<T>,
    ) -> impl Future<Output = Result<(), Closed<()>>> + Send {
        let place = Location::caller();
        async move {
            if slot.is_some() {
                Exchange::new(Case::send(self, slot), place).await;
            }
            if slot.is_some() { Err(Closed(())) } else { Ok(()) }
        }
    }

    /// Receives a value, or `None` once the channel is closed and empty.
    #[track_caller]
    pub fn recv(&self) -> impl Future<Output = Option<T>> + Send {
        Exchange::new(Case::receive(self), Location::caller())
    }

    /// Sends the value in `slot` if that needs no waiting, and says whether it did.
    pub fn try_send(&self, slot: &mut Option<T>) -> Result<bool, Closed<()>> {
        match slot.is_some().then(|| Case::send(self, slot).attempt()).flatten() {
            Some(_) if slot.is_some() => Err(Closed(())),
            attempt => Ok(attempt.is_some()),
        }
    }

    /// What [`recv`](Self::recv) would give, if that needs no waiting.
    pub fn try_recv(&self) -> Option<Option<T>> {
        Case::receive(self).attempt()
    }

    /// Closes the channel, and says whether it was open. Buffered values can still be received.
    pub fn close(&self) -> bool {
        self.raw.as_ref().is_some_and(|raw| raw.close())
    }

    /// Whether it has been closed.
    pub fn is_closed(&self) -> bool {
        self.raw.as_ref().is_some_and(|raw| raw.is_closed())
    }

    /// The number of buffered values.
    pub fn len(&self) -> usize {
        self.raw.as_ref().map_or(0, |raw| raw.len())
    }

    /// Whether no value is buffered.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The capacity that it was made with.
    pub fn capacity(&self) -> usize {
        self.raw.as_ref().map_or(0, |raw| raw.capacity)
    }
}

impl<T> Clone for Channel<T> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), _values: PhantomData }
    }
}

impl<T: Send + 'static> fmt::Debug for Channel<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Channel({} of {})", self.len(), self.capacity())
    }
}

/// One send or receive, and the value that it moves. Dropping it puts back what was not used.
///
/// The value is held here and not in the caller's slot, which a forgotten future would outlive.
pub(super) struct Case<'a, T> {
    channel: Option<&'a RawChannel>,
    value: UnsafeCell<MaybeUninit<T>>,
    is_full: Cell<bool>,
    /// For a send: where the value came from.
    slot: Option<&'a mut Option<T>>,
}

impl<'a, T> Case<'a, T> {
    /// A send from an empty slot is never ready.
    #[inline]
    pub fn send(channel: &'a Channel<T>, slot: &'a mut Option<T>) -> Self {
        let is_full = slot.is_some();
        let value = slot.take().map_or(MaybeUninit::uninit(), MaybeUninit::new).into();
        let channel = channel.raw.as_deref().filter(|_| is_full);
        Self { channel, value, is_full: is_full.into(), slot: Some(slot) }
    }

    #[inline]
    pub fn receive(channel: &'a Channel<T>) -> Self {
        let value = MaybeUninit::uninit().into();
        Self { channel: channel.raw.as_deref(), value, is_full: false.into(), slot: None }
    }

    #[inline]
    fn operation(&self) -> Operation {
        if self.slot.is_some() { Operation::Send } else { Operation::Receive }
    }

    /// Makes `waiter` stand for this case, which must then stay where it is.
    #[inline]
    pub fn describe(&self, waiter: &Waiter) {
        let channel = self.channel.map_or(std::ptr::null(), std::ptr::from_ref);
        waiter.set(self.operation(), channel.cast(), self.value.get().cast());
    }

    /// # Safety
    /// The verdict is this case's, and whoever gave it has finished with the value.
    #[inline]
    pub unsafe fn record(&self, verdict: Verdict) {
        if verdict == Verdict::Done {
            self.is_full.set(self.slot.is_none());
        }
    }

    /// The value that was received.
    #[inline]
    pub fn take_received(&self) -> Option<T> {
        // SAFETY: it is full, and is marked empty as it is read.
        (self.slot.is_none() && self.is_full.take())
            .then(|| unsafe { self.value.get().read().assume_init() })
    }

    fn attempt(self) -> Option<Option<T>> {
        // SAFETY: the value is of the channel's type, and nothing waits.
        unsafe {
            self.record(self.channel?.exchange(
                self.operation(),
                self.value.get().cast(),
                Company::Shared,
                || None,
            )?)
        };
        Some(self.take_received())
    }
}

impl<T> Drop for Case<'_, T> {
    #[inline]
    fn drop(&mut self) {
        let value = self.value.get_mut();
        match (self.is_full.get(), &mut self.slot, self.channel) {
            // SAFETY: it is full, and is not used again.
            (true, Some(slot), _) => **slot = Some(unsafe { value.assume_init_read() }),
            // SAFETY: the same.
            (true, None, Some(channel)) => unsafe { channel.give_back(value.as_mut_ptr().cast()) },
            _ => {}
        }
    }
}

/// The future of one case.
struct Exchange<'a, T> {
    case: Case<'a, T>,
    waiter: Waiter,
    waiting: Waiting,
}

impl<'a, T> Exchange<'a, T> {
    #[inline]
    fn new(case: Case<'a, T>, place: &'static Location<'static>) -> Self {
        Self { case, waiter: Waiter::default(), waiting: Waiting::new(place) }
    }

    /// Ends any wait, and says whether the operation was decided.
    #[inline]
    fn stop(&self) -> bool {
        // SAFETY: the case borrows its channel.
        let outcome = self
            .waiting
            .stop(|| unsafe { withdraw(std::slice::from_ref(&self.waiter), Company::Shared) });
        // SAFETY: the waiter has been withdrawn.
        outcome.inspect(|outcome| unsafe { self.case.record(outcome.verdict()) });
        outcome.is_some_and(|outcome| outcome.verdict() != Verdict::Cancelled)
    }
}

impl<T> Future for Exchange<'_, T> {
    type Output = Option<T>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<T>> {
        let this = self.into_ref().get_ref();
        let Self { case, waiter, waiting } = this;
        if waiting.goes_on(context.waker()) {
            return Poll::Pending;
        }
        if !this.stop() {
            let operation = case.operation();
            // SAFETY: any earlier wait has been stopped, and we are pinned.
            let arm = || unsafe { waiting.arm(context.waker(), operation) };
            let Some(channel) = case.channel else {
                waiting.stall(context.waker(), operation);
                return Poll::Pending;
            };
            let block = || {
                case.describe(waiter);
                Some((waiter, arm()))
            };
            // SAFETY: the value is of the channel's type, and our drop withdraws the waiter. A send
            // is full, since `Channel` polls one only until it is first ready.
            match unsafe {
                channel.exchange(operation, case.value.get().cast(), Company::Shared, block)
            } {
                // SAFETY: it is the verdict of this exchange.
                Some(verdict) => unsafe { case.record(verdict) },
                None => return Poll::Pending,
            }
        }
        Poll::Ready(case.take_received())
    }
}

impl<T> Drop for Exchange<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.stop();
    }
}
