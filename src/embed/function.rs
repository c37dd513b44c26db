//! Go functions, with Rust signatures.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use gort_runtime::host::{Entry, Trip};

use super::call::{Action, Attendant, Order, Settings};
use super::handle::Target;
use super::shape::Form;
use super::{Argument, Error, Reader, Results, Shape, Signature, Value, Writer};

/// An exported function or a closure of one instance, whose type has been checked against the
/// [`Signature`] `S`. Any number of threads can call it. It does not keep the instance alive.
///
/// `call` blocks, and runs Go on the calling thread until that waits or starts a goroutine.
/// `call_async` gives a future for any executor, and runs Go on the runtime's workers.
///
/// A Go function that takes a `context.Context` first gets one that ends with the call. Dropping the
/// future ends it early, and the goroutine then runs on until it returns or its time is up.
///
/// ```
/// use gort::embed::{Compiler, Function, Options};
///
/// let package = Compiler::new().source(
///     "package adders
///      func Adder(n int) func(int) int { return func(m int) int { return n + m } }",
/// )?;
/// let instance = package.instantiate(Options::new())?;
/// let adder = instance.function::<fn(i64) -> Function<fn(i64) -> i64>>("Adder")?;
/// let add_two = adder.call(2)?;
/// assert_eq!(gort::runtime::block_on(add_two.call_async(40))?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Function<S> {
    target: Target,
    /// The way into an export of only numbers, if `S` has only numbers too.
    direct: Option<Entry>,
    settings: Settings,
    signature: PhantomData<fn() -> S>,
}

impl<S> Function<S> {
    pub(super) fn new(target: Target, direct: Option<Entry>) -> Self {
        let settings = Settings { state: None, timeout: target.link.timeout };
        Self { target, direct, settings, signature: PhantomData }
    }

    /// The same function, whose calls show `state` to [host functions](super::Caller::call_state).
    #[must_use]
    pub fn with_state(&self, state: impl Any + Send + Sync) -> Self {
        let mut function = self.clone();
        function.settings.state = Some(Arc::new(state));
        function
    }

    /// The same function, with another [time limit](super::Options::timeout) or none.
    #[must_use]
    pub fn with_timeout(&self, timeout: impl Into<Option<Duration>>) -> Self {
        let mut function = self.clone();
        function.settings.timeout = timeout.into();
        function
    }

    #[inline(always)]
    fn start(&self, arguments: Writer, here: bool) -> Result<Trip<Order>, Error> {
        let Some(entry) = self.direct else {
            return self.target.order(Action::Call, arguments, &self.settings, here);
        };
        let (numbers, nothing) = (Some(&arguments.words[..]), (Action::Call, Writer::default));
        // SAFETY: it is an export of the target's instance, and takes any numbers.
        unsafe { self.target.start(entry, numbers, nothing, &self.settings, here) }
    }

    #[inline]
    fn run<R: Results>(&self, arguments: Writer) -> Result<R, Error> {
        let mut trip = self.start(arguments, true)?;
        Attendant::new(&mut trip, &self.target.link).wait(R::receive)
    }

    async fn run_async<R: Results>(self, arguments: Writer) -> Result<R, Error> {
        let mut trip = self.start(arguments, false)?;
        Attendant::new(&mut trip, &self.target.link).await_answer(R::receive).await
    }
}

macro_rules! arities {
    ($(($($name:ident: $T:ident),*))*) => {$(
        #[allow(unused_mut, clippy::too_many_arguments, reason = "they are the Go function's")]
        impl<R: Results, $($T: Value),*> Function<fn($($T),*) -> R> {
            /// Calls it, and waits for its results.
            #[inline]
            pub fn call(&self, $($name: impl Argument<$T>),*) -> Result<R, Error> {
                let mut arguments = Writer::default();
                $($name.pass_to_go(&mut arguments);)*
                self.run(arguments)
            }

            /// Copies the arguments now, and calls it when the future is first polled.
            pub fn call_async(
                &self,
                $($name: impl Argument<$T>),*
            ) -> Pin<Box<dyn Future<Output = Result<R, Error>> + Send>> {
                let mut arguments = Writer::default();
                $($name.pass_to_go(&mut arguments);)*
                Box::pin(self.clone().run_async(arguments))
            }
        }
    )*};
}

arities! {
    ()
    (a: A)
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, f: F)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H)
}

impl<S: Signature> Value for Function<S> {
    fn shape() -> Shape {
        Shape(Form::Function(S::prototype().into()))
    }

    fn to_go(&self, to: &mut Writer) {
        self.target.to_go(to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        Target::from_go(from).map(|target| Self::new(target, None))
    }
}

impl<S> Clone for Function<S> {
    fn clone(&self) -> Self {
        Self {
            target: self.target.clone(),
            direct: self.direct,
            settings: self.settings.clone(),
            signature: PhantomData,
        }
    }
}

impl<S: Signature> fmt::Debug for Function<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Function({})", S::prototype())
    }
}
