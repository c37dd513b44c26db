//! The host's side of a call of Go: placing the order, and attending it until it is answered.
//!
//! While a caller attends, it polls the futures of the async host functions that the call's
//! goroutines wait for. So those run under the caller's own executor.

use std::cell::UnsafeCell;
use std::future::poll_fn;
use std::pin::pin;
use std::task::{Poll, Waker};
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use gort_runtime::Channel;
use gort_runtime::host::{Entry, Errand, Terms, Trip};
use parking_lot::Mutex;

use super::bridge::Exchange;
use super::handle::{Place, Target};
use super::instance::Link;
use super::message::Held;
use super::plan::PlanAddr;
use super::{Error, Reader, Task, Writer};

/// The bridge's constants.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Call,
    Send,
    Receive,
    Close,
    Make,
}

/// What may differ from call to call.
#[derive(Clone, Default)]
pub(super) struct Settings {
    pub state: Option<Held>,
    pub timeout: Option<Duration>,
}

pub(super) struct Order {
    pub action: Action,
    pub place: Place,
    pub plan: PlanAddr,
    /// It is the goroutine's until the call has returned, and then the caller's.
    pub exchange: UnsafeCell<Exchange>,
    pub desk: Mutex<Desk>,
}

// SAFETY: `exchange` has one user at a time, as its comment says.
unsafe impl Sync for Order {}

/// Where a call's goroutines reach its caller.
#[derive(Default)]
pub(super) struct Desk {
    pub state: Option<Held>,
    is_closed: bool,
    signals: Option<Box<Signals>>,
}

/// What few calls need.
struct Signals {
    /// It is closed when the caller leaves.
    over: Channel<u8>,
    /// It is closed if that is without an answer.
    abandoned: Channel<u8>,
    tasks: Vec<Task>,
    caller: Option<Waker>,
}

impl Desk {
    /// The desk of the call that `errand` serves.
    pub fn of(errand: &Errand) -> Option<&Mutex<Self>> {
        errand.cargo.downcast_ref::<Order>().map(|order| &order.desk)
    }

    fn signals(&mut self) -> &mut Signals {
        self.signals.get_or_insert_with(|| {
            let (over, abandoned) = (Channel::new(0), Channel::new(0));
            Box::new(Signals { over, abandoned, tasks: Vec::new(), caller: None })
        })
    }

    pub fn over(&mut self) -> Channel<u8> {
        let over = self.signals().over.clone();
        if self.is_closed {
            over.close();
        }
        over
    }

    /// Once the caller has left, nothing more is abandoned.
    pub fn abandoned(&mut self) -> Channel<u8> {
        if self.is_closed { Channel::nil() } else { self.signals().abandoned.clone() }
    }

    /// Leaves a task for the caller to poll, and gives whom to wake. It refuses if the caller has left.
    pub fn post(&mut self, task: Task) -> Result<Option<Waker>, Task> {
        if self.is_closed {
            return Err(task);
        }
        self.signals().tasks.push(task);
        Ok(self.signals().caller.take())
    }
}

impl Target {
    /// Starts the goroutine that carries out an order, on this thread if it is to be run `here`.
    #[inline(always)]
    pub fn order(
        &self,
        action: Action,
        arguments: Writer,
        settings: &Settings,
        here: bool,
    ) -> Result<Trip<Order>, Error> {
        // SAFETY: the entry is the instance's `Serve`, which takes an order.
        unsafe { self.start(self.link.serve, None, (action, || arguments), settings, here) }
    }

    /// Starts an export that takes `numbers`, or else the order. Host functions need that either way.
    ///
    /// # Safety
    /// The entry is of this instance, and takes those.
    #[inline(always)]
    pub unsafe fn start(
        &self,
        entry: Entry,
        numbers: Option<&[u64]>,
        (action, arguments): (Action, impl FnOnce() -> Writer),
        settings: &Settings,
        here: bool,
    ) -> Result<Trip<Order>, Error> {
        let order = || Order {
            action,
            place: self.place.clone(),
            plan: self.plan,
            exchange: Exchange::new(arguments(), self.link.max_bytes).into(),
            desk: Desk { state: settings.state.clone(), ..Desk::default() }.into(),
        };
        let terms = Terms { here, time_limit: settings.timeout };
        // SAFETY: the caller's promise.
        unsafe { self.link.instance.call(entry, numbers, order, terms) }
    }
}

/// A caller at its order's desk. Dropping it closes that, and leaves what is unfinished to the workers.
pub(super) struct Attendant<'a> {
    trip: &'a mut Trip<Order>,
    link: &'a Link,
    tasks: Option<FuturesUnordered<Task>>,
    is_answered: bool,
}

impl<'a> Attendant<'a> {
    #[inline]
    pub fn new(trip: &'a mut Trip<Order>, link: &'a Link) -> Self {
        Self { trip, link, tasks: None, is_answered: false }
    }

    /// Blocks until there is an answer, and reads it.
    #[inline]
    pub fn wait<R>(
        mut self,
        read: impl FnOnce(&mut Reader) -> Result<R, Error>,
    ) -> Result<R, Error> {
        if !self.trip.has_returned() {
            self.trip.block_on(attend(self.trip, &mut self.tasks))?;
        }
        self.read(read)
    }

    /// As [`wait`](Self::wait), as a future.
    pub async fn await_answer<R>(
        mut self,
        read: impl FnOnce(&mut Reader) -> Result<R, Error>,
    ) -> Result<R, Error> {
        attend(self.trip, &mut self.tasks).await?;
        self.read(read)
    }

    /// The call must have returned.
    #[inline]
    fn read<R>(&mut self, read: impl FnOnce(&mut Reader) -> R) -> R {
        self.is_answered = true;
        if let numbers @ [_, ..] = self.trip.results() {
            return read(&mut Reader::of_words(numbers));
        }
        // SAFETY: the goroutine is done with it, and we have borrowed the only trip.
        read(&mut unsafe { &mut *self.trip.cargo().exchange.get() }.from_go.reader())
    }

    #[cold]
    fn hand_over(&mut self, Signals { over, abandoned, tasks, .. }: Signals) {
        if !self.is_answered {
            abandoned.close();
        }
        over.close();
        let mut unfinished = self.tasks.take().unwrap_or_default();
        unfinished.extend(tasks);
        if !unfinished.is_empty() {
            self.link.instance.go(unfinished.collect());
        }
    }
}

async fn attend(
    trip: &Trip<Order>,
    tasks: &mut Option<FuturesUnordered<Task>>,
) -> Result<(), Error> {
    let mut finish = pin!(trip.finish());
    poll_fn(|context| {
        if let Poll::Ready(outcome) = finish.as_mut().poll(context) {
            return Poll::Ready(outcome);
        }
        let mut desk = trip.cargo().desk.lock();
        desk.signals().caller = Some(context.waker().clone());
        desk.signals().tasks.drain(..).for_each(|task| tasks.get_or_insert_default().push(task));
        drop(desk);
        while tasks
            .as_mut()
            .is_some_and(|tasks| tasks.poll_next_unpin(context) == Poll::Ready(Some(())))
        {}
        Poll::Pending
    })
    .await
}

impl Drop for Attendant<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.trip.cargo_mut().is_some_and(|order| order.desk.get_mut().signals.is_none()) {
            return;
        }
        let closed = Desk { is_closed: true, ..Desk::default() };
        let desk = std::mem::replace(&mut *self.trip.cargo().desk.lock(), closed);
        if let Some(signals) = desk.signals {
            self.hand_over(*signals);
        }
    }
}
