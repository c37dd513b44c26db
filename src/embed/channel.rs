//! Go's channels, from the host. Each operation is a goroutine of the channel's instance.

use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use gort_runtime::host::Trip;
use parking_lot::Mutex;

use super::call::{Action, Attendant, Order, Settings};
use super::handle::Target;
use super::shape::Form;
use super::{Argument, Error, Reader, Shape, Value, Writer};

/// The bridge's answers to a send or a receive.
const GAVE_UP: u64 = 0;
const CLOSED: u64 = 1;

/// A Go channel, which a function has given or [`Instance::channel`](super::Instance::channel) has
/// made. Its operations have no time limit. They fail once the instance has ended.
///
/// ```
/// use gort::embed::{Chan, Compiler, Options};
///
/// let package = Compiler::new().source(
///     "package shout
///      func Shout(words <-chan string) <-chan string {
///          out := make(chan string)
///          go func() { defer close(out); for word := range words { out <- word + `!` } }()
///          return out
///      }",
/// )?;
/// let instance = package.instantiate(Options::new())?;
/// let words = instance.channel::<String>(1)?;
/// let shouts = instance.function::<fn(Chan<String>) -> Chan<String>>("Shout")?.call(&words)?;
/// words.send("hey")?;
/// words.close()?;
/// assert_eq!([shouts.recv()?, shouts.recv()?], [Some("hey!".into()), None]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Chan<T> {
    target: Target,
    /// Receives whose futures were dropped. One may have taken a value before it heard of that.
    dropped: Arc<Mutex<VecDeque<Trip<Order>>>>,
    values: PhantomData<fn(T) -> T>,
}

/// A receive that is put back unless it is seen through.
struct Receiving<'a>(Option<Trip<Order>>, &'a Mutex<VecDeque<Trip<Order>>>);

impl Drop for Receiving<'_> {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|trip| self.1.lock().push_front(trip));
    }
}

impl<T: Value> Chan<T> {
    pub(super) fn make(maker: &Target, capacity: usize) -> Result<Self, Error> {
        let mut arguments = Writer::default();
        capacity.to_go(&mut arguments);
        let mut trip = maker.order(Action::Make, arguments, &Settings::default(), true)?;
        Attendant::new(&mut trip, &maker.link).wait(Self::from_go)
    }

    fn order(&self, action: Action, value: Writer, here: bool) -> Result<Trip<Order>, Error> {
        self.target.order(action, value, &Settings::default(), here)
    }

    fn attend<'a>(&'a self, trip: &'a mut Trip<Order>) -> Attendant<'a> {
        Attendant::new(trip, &self.target.link)
    }

    /// Sends a copy of `value`, and gives false if the channel is closed.
    pub fn send(&self, value: impl Argument<T>) -> Result<bool, Error> {
        self.attend(&mut self.order(Action::Send, message(value), true)?).wait(was_sent)
    }

    /// As [`send`](Self::send). If the future is dropped, the value may or may not have been sent.
    pub async fn send_async(&self, value: impl Argument<T>) -> Result<bool, Error> {
        let mut trip = self.order(Action::Send, message(value), false)?;
        self.attend(&mut trip).await_answer(was_sent).await
    }

    /// Receives a value, or `None` once the channel is closed and empty.
    pub fn recv(&self) -> Result<Option<T>, Error> {
        loop {
            if let Some(received) = self.attend(&mut self.next_receive(true)?).wait(received)? {
                return Ok(received);
            }
        }
    }

    /// As [`recv`](Self::recv). Dropping the future loses nothing: a value that it had taken goes to
    /// the next receive on this handle or a clone of it.
    pub async fn recv_async(&self) -> Result<Option<T>, Error> {
        loop {
            let mut receiving = Receiving(None, &self.dropped);
            let trip = receiving.0.insert(self.next_receive(false)?);
            let answer = self.attend(trip).await_answer(received).await;
            receiving.0 = None;
            if let Some(received) = answer? {
                return Ok(received);
            }
        }
    }

    fn next_receive(&self, here: bool) -> Result<Trip<Order>, Error> {
        let dropped = self.dropped.lock().pop_front();
        dropped.map_or_else(|| self.order(Action::Receive, Writer::default(), here), Ok)
    }

    /// Closes it. As in Go, to do that twice is a panic.
    pub fn close(&self) -> Result<(), Error> {
        self.attend(&mut self.order(Action::Close, Writer::default(), true)?).wait(|_| Ok(()))
    }

    /// As [`close`](Self::close), for a caller that must not wait for the instance's turn.
    pub async fn close_async(&self) -> Result<(), Error> {
        let mut trip = self.order(Action::Close, Writer::default(), false)?;
        self.attend(&mut trip).await_answer(|_| Ok(())).await
    }
}

fn message<T>(value: impl Argument<T>) -> Writer {
    let mut message = Writer::default();
    value.pass_to_go(&mut message);
    message
}

fn was_sent(answer: &mut Reader) -> Result<bool, Error> {
    Ok(answer.word()? > CLOSED)
}

/// What a receive got, unless it gave up.
fn received<T: Value>(answer: &mut Reader) -> Result<Option<Option<T>>, Error> {
    Ok(match answer.word()? {
        GAVE_UP => None,
        CLOSED => Some(None),
        _ => Some(Some(T::from_go(answer)?)),
    })
}

impl<T: Value> Value for Chan<T> {
    fn shape() -> Shape {
        Shape(Form::Channel(T::shape().into()))
    }

    fn to_go(&self, to: &mut Writer) {
        self.target.to_go(to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        Ok(Self { target: Target::from_go(from)?, dropped: Arc::default(), values: PhantomData })
    }
}

impl<T> Clone for Chan<T> {
    fn clone(&self) -> Self {
        Self { target: self.target.clone(), dropped: self.dropped.clone(), values: PhantomData }
    }
}

impl<T: Value> fmt::Debug for Chan<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Chan({})", T::shape())
    }
}
