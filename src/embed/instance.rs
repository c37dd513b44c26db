//! One running copy of a package.

use std::any::Any;
use std::fmt;
use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use gort_golang_lower::{ENTRY, SERVE};
use gort_runtime::host::{Entry, Remote, Trip, Visit};
use gort_runtime::{Channel, Leaks, Program, Stats, Trace, Traceback};
use parking_lot::Mutex;
use slab::Slab;

use super::bridge::OpenExchange;
use super::call::{Action, Attendant, Order, Settings};
use super::compiler::Interface;
use super::handle::{Place, Target};
use super::message::Held;
use super::options::Executor;
use super::plan::PlanAddr;
use super::shape::Prototype;
use super::{Chan, Error, Function, Options, Package, Shape, Signature, Value, Writer};

/// The way to an instance, for the functions and handles that do not keep it alive.
pub(super) struct Link {
    pub instance: Remote,
    /// The export that carries out orders.
    pub serve: Entry,
    pub timeout: Option<Duration>,
    /// The most that Go may send in one message.
    pub max_bytes: usize,
}

/// What the host keeps inside an instance.
pub(super) struct Resident {
    pub interface: Arc<Interface>,
    program: Program,
    link: OnceLock<Arc<Link>>,
    /// The objects and closures that Go holds.
    pub held: Mutex<Slab<Held>>,
    /// Go's calls of the host that have begun and not ended.
    pub exchanges: Mutex<Slab<OpenExchange>>,
    pub executor: Option<Executor>,
    /// It is closed when the instance has gone.
    pub gone: Channel<u8>,
}

impl Resident {
    #[inline]
    pub fn of(visit: &Visit) -> &Self {
        visit.belonging().expect("an embedded instance has a resident")
    }

    pub fn link(&self) -> &Arc<Link> {
        self.link.get().expect("it is linked before anything runs")
    }

    fn export(&self, index: usize, plan: PlanAddr) -> Target {
        Target { link: self.link().clone(), place: Place::Export(index), plan }
    }

    pub fn function<S: Signature>(&self, name: &str) -> Result<Function<S>, Error> {
        let Some(index) = self.interface.names.iter().position(|export| export == name) else {
            return Err(Error::BadCall(format!("the package exports no function named {name}")));
        };
        let plan = self.interface.plan::<Function<S>>(index).map_err(|why| {
            let (go, rust) = (self.interface.type_name(index), S::prototype());
            Error::BadCall(format!("{name} is a {go}, and not a {rust}: {why}"))
        })?;
        let Prototype { params, results } = S::prototype();
        let has_only_numbers = params.iter().chain(&results).all(Shape::is_number);
        let direct = has_only_numbers.then(|| self.program.entry(&index.to_string()).ok());
        Ok(Function::new(self.export(index, plan), direct.flatten()))
    }

    pub fn channel<T: Value>(&self, capacity: usize) -> Result<Chan<T>, Error> {
        let Interface { names, exported, .. } = &*self.interface;
        let plan = |index| Some((index, self.interface.plan::<Chan<T>>(index).ok()?));
        let name = T::shape().to_string();
        // Of several that fit, the one with Rust's name is surely meant.
        let is_other = |&(index, _): &(_, _)| {
            self.interface.type_name(index).rsplit([' ', '.']).next() != Some(&name)
        };
        match (names.len()..exported.len()).filter_map(plan).min_by_key(is_other) {
            Some((index, plan)) => Chan::make(&self.export(index, plan), capacity),
            None => Err(Error::BadCall(format!("no function takes or gives a channel of {name}"))),
        }
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.gone.close();
    }
}

/// A package's own heap, variables and goroutines. Share it between threads by reference, or in an `Arc`.
///
/// A panic in a called function fails only that call, as do a stack overflow and
/// [`Error::BadCall`]. Any other error ends the instance, and every later call gets it too: a panic in
/// another goroutine, `os.Exit`, a deadlock, a limit, or cancellation.
///
/// Dropping it ends its goroutines and frees all that it held, as soon as the one that may be running
/// reaches a call or the top of a loop.
pub struct Instance {
    inner: gort_runtime::Instance,
}

impl Instance {
    pub(super) fn new(package: &Package, mut options: Options) -> Result<Self, Error> {
        let Package { program, runtime, interface } = package;
        let (config, process) = (options.config(runtime.config()), options.take_process()?);
        let max_bytes = config.hard_limit.unwrap_or(usize::MAX);
        let resident = Resident {
            interface: interface.clone(),
            program: program.clone(),
            link: OnceLock::new(),
            held: Mutex::default(),
            exchanges: Mutex::default(),
            executor: options.executor,
            gone: Channel::new(0),
        };
        options.states.splice(..0, [Box::new(resident) as _, Box::new(process) as _]);
        let inner =
            gort_runtime::Instance::with_belongings(runtime, program, config, options.states)?;
        let instance = Self { inner };
        let (remote, serve) = (instance.inner.remote(), program.entry(SERVE)?);
        let link = Link { instance: remote, serve, timeout: options.timeout, max_bytes };
        instance.resident().link.get_or_init(|| link.into());
        Ok(instance)
    }

    fn resident(&self) -> &Resident {
        self.inner.belonging().expect("it was made with one")
    }

    fn start_initializing(&self, here: bool) -> Result<Trip<Order>, Error> {
        let resident = self.resident();
        let settings = Settings { state: None, timeout: resident.link().timeout };
        let (entry, unread) = (resident.program.entry(ENTRY)?, resident.export(0, PlanAddr(0)));
        // SAFETY: it is the instance's, and takes nothing.
        unsafe { unread.start(entry, Some(&[]), (Action::Call, Writer::default), &settings, here) }
    }

    pub(super) fn initialize(&self) -> Result<(), Error> {
        Attendant::new(&mut self.start_initializing(true)?, self.resident().link()).wait(|_| Ok(()))
    }

    pub(super) async fn initialize_async(&self) -> Result<(), Error> {
        let mut trip = self.start_initializing(false)?;
        Attendant::new(&mut trip, self.resident().link()).await_answer(|_| Ok(())).await
    }

    /// Finds an [export](Package), and checks that its type fits the [`Signature`] `S`.
    pub fn function<S: Signature>(&self, name: &str) -> Result<Function<S>, Error> {
        self.resident().function(name)
    }

    /// Makes a Go channel with a buffer of `capacity`. Its element is a type that `T` fits, and that a
    /// channel in the signature of some export or host function has.
    pub fn channel<T: Value>(&self, capacity: usize) -> Result<Chan<T>, Error> {
        self.resident().channel(capacity)
    }

    /// Runs `work`, in which this thread's blocking calls of the instance cost far less.
    ///
    /// Signals are blocked on this thread meanwhile, since a handler would overrun a goroutine's
    /// stack. A thread or a process that `work` starts inherits that. Other threads can still call.
    ///
    /// ```
    /// # use gort::embed::{Compiler, Error, Options};
    /// let package = Compiler::new().source("package m\nfunc Square(n int) int { return n * n }")?;
    /// let instance = package.instantiate(Options::new())?;
    /// let square = instance.function::<fn(i64) -> i64>("Square")?;
    /// let sum: Result<i64, Error> = instance.scope(|| (1..=1000).map(|n| square.call(n)).sum());
    /// assert_eq!(sum?, 333_833_500);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scope<R>(&self, work: impl FnOnce() -> R) -> R {
        self.resident().link().instance.scope(work)
    }

    /// A handle by which any thread can end the instance.
    pub fn cancel_handle(&self) -> CancelHandle {
        CancelHandle(self.inner.remote())
    }

    /// Why it has ended, if it has.
    pub fn error(&self) -> Option<Error> {
        self.inner.error()
    }

    /// Its [state](Options::state) of this type.
    pub fn state<T: Any>(&self) -> Option<&T> {
        self.inner.belonging()
    }

    /// Collects garbage now. It fails if the instance has ended.
    pub fn collect(&self) -> Result<(), Error> {
        self.inner.collect()
    }

    /// Collects, and gives the goroutines that nothing can ever wake.
    pub fn leaks(&self) -> Result<Leaks, Error> {
        self.inner.leaks()
    }

    /// What its stacks and its collector have done.
    pub fn stats(&self) -> Stats {
        self.inner.stats()
    }

    /// Starts to write a Chrome trace-event file, as `gort run --trace` does.
    pub fn trace(&self, file: impl Write + Send + 'static) -> Result<Trace, Error> {
        self.inner.trace(file)
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.fmt(f)
    }
}

/// Ends an instance from any thread. It does not keep the instance alive.
#[derive(Clone, Debug)]
pub struct CancelHandle(Remote);

impl CancelHandle {
    /// Stops every goroutine at its next call or loop, where it cannot recover and runs no deferred
    /// call. Each call in progress, and each later one, gives [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.0.stop(Error::Cancelled { traceback: Traceback::default() });
    }
}
