//! One running copy of a program, as the host sees it.

use std::fmt;
use std::ops::Deref;
use std::panic::Location;
use std::pin::Pin;
use std::sync::Arc;

use gort_gc::raw::{AllocError, HeapAddr, LayoutId, Mutator};
use gort_pool::Pool;

use super::abi::{Export, Param};
use super::goroutine::{Caller, GoroutineRef, Next};
use super::heap::{check_outside_scope, when_outside_scope};
use super::services::ChannelObject;
use super::value::Kind;
use super::{Argument, Heap, Processor, Program, Value, World};
use crate::futures::Task;
use crate::group::Group;
use crate::scheduler::SignalsBlocked;
use crate::{Channel, Config, Error, Runtime};

/// A heap, globals and goroutines, running a [`Program`]. Many can share a program and a runtime.
///
/// Dropping it ends its goroutines and frees all that it held: at once if none is running, and
/// otherwise as soon as those reach their next call or loop poll. Inside a [`Heap`] scope, that waits
/// until the scope ends.
pub struct Instance {
    pub(super) world: Arc<World>,
    _runtime: Runtime,
}

/// What an instance has done so far.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// Its stacks. A worker adds its part when it finishes a call or turns to other work.
    pub stacks: gort_stacks::Stats,
    /// Its heap and collections.
    pub heap: gort_gc::raw::Stats,
    /// The most bytes of objects and maps that a collection has started with.
    pub peak_bytes: usize,
    /// The compiled goroutines that are alive.
    pub goroutines: usize,
}

type Outcome = Result<Vec<Value>, Error>;

/// A call that runs as a goroutine. Await it under any executor, or [`wait`](Self::wait) for it.
/// Dropping it leaves the goroutine running.
pub struct Call {
    group: Arc<Group>,
    outcome: Channel<Outcome>,
}

impl Instance {
    /// An instance with the runtime's settings.
    pub fn new(runtime: &Runtime, program: &Program) -> Result<Self, Error> {
        Self::with_config(runtime, program, runtime.config().clone())
    }

    /// An instance with settings of its own. Those about workers and deadlocks stay the runtime's.
    pub fn with_config(
        runtime: &Runtime,
        program: &Program,
        config: Config,
    ) -> Result<Self, Error> {
        if config.perf_map {
            program.0.name_for_perf();
        }
        Ok(Self { world: World::new(runtime, program, config)?, _runtime: runtime.clone() })
    }

    /// Calls an exported function, and waits for its results.
    ///
    /// It runs on this thread, with signals blocked, until it blocks or starts a goroutine. From
    /// then on the workers run it. Goroutines that it leaves behind go on running.
    pub fn call(&self, function: &str, arguments: &[Argument]) -> Outcome {
        let call = self.world.group.scheduler.with_processor(|processor| {
            let (goroutine, call) = self.prepare(processor, function, arguments)?;
            let _signals = SignalsBlocked::new();
            processor.anchor.withdraw_yield_request();
            while !processor.run(goroutine) {
                std::thread::yield_now();
            }
            Ok::<_, Error>(call)
        });
        call?.wait()
    }

    /// Starts an exported function on the workers, as Go's `go` does.
    pub fn start(&self, function: &str, arguments: &[Argument]) -> Result<Call, Error> {
        self.world.group.scheduler.with_processor(|processor| {
            let (goroutine, call) = self.prepare(processor, function, arguments)?;
            goroutine.ready();
            Ok(call)
        })
    }

    /// Starts a Rust goroutine that belongs to this instance: it ends with it, a panic in it ends
    /// the instance, and it counts in the search for a deadlock.
    #[track_caller]
    pub fn go(&self, goroutine: impl Future<Output = ()> + Send + 'static) {
        Task::spawn(self.world.group.clone(), Box::pin(goroutine), Location::caller());
    }

    /// Collects and sweeps now, and returns free stack memory to the system.
    pub fn collect(&self) -> Result<(), Error> {
        check_outside_scope()?;
        self.world.heap.mutator()?.collect_fully();
        self.world.group.scheduler.stacks.trim();
        self.world.group.check_alive()
    }

    /// A handle by which any thread or Rust goroutine can open scopes on its heap.
    pub fn heap(&self) -> Heap {
        Heap::new(&self.world)
    }

    /// Has each of its collections [age](Pool::age) a pool, such as a `&'static` one or an `Arc`.
    ///
    /// What the pool forgets is dropped on the thread that collected, before that goes on. So those
    /// destructors must not use the instance or its heap.
    pub fn age_pool<T: Send, Make>(
        &self,
        pool: impl Deref<Target = Pool<T, Make>> + Send + Sync + 'static,
    ) {
        self.world.pools.add_ager(move || pool.age());
    }

    /// Its statistics.
    pub fn stats(&self) -> Stats {
        let stacks = self.world.stacks.lock().totals;
        let peak_bytes = self.world.peak_bytes.load(std::sync::atomic::Ordering::Relaxed);
        Stats {
            stacks,
            heap: self.world.heap.stats(),
            peak_bytes,
            goroutines: self.world.count_goroutines(),
        }
    }

    /// Makes the goroutine of a call.
    fn prepare(
        &self,
        processor: &mut Processor,
        function: &str,
        arguments: &[Argument],
    ) -> Result<(GoroutineRef, Call), Error> {
        check_outside_scope()?;
        let export = self.world.code.export(function)?;
        check_arguments(export, arguments)?;
        processor.attach(&self.world)?;
        self.world.group.check_alive()?;
        let (world, seat) = processor.seat();

        // No root holds the objects yet, so a collection has to come before them all.
        let closure = match self.bind(export, arguments, &mut seat.mutator, Mutator::alloc) {
            Err(AllocError::Collect) => {
                seat.mutator.collect();
                self.bind(export, arguments, &mut seat.mutator, Mutator::alloc_after_collection)
            }
            bound => bound,
        }?
        .get();

        let goroutine = world.new_goroutine(seat, Next::Start { closure });
        let outcome = Channel::new(1);
        let results = (1 + arguments.len(), export.results.clone());
        // SAFETY: the goroutine has not been queued, and the mutator has entered.
        unsafe { &mut *goroutine.state.get() }.extras().caller =
            Some(Caller { outcome: outcome.clone(), results, closure });
        Ok((goroutine, Call { group: world.group.clone(), outcome }))
    }

    /// Allocates the closure that holds a call's arguments. The mutator must have entered.
    fn bind(
        &self,
        export: &Export,
        arguments: &[Argument],
        mutator: &mut Mutator,
        alloc: unsafe fn(&mut Mutator, LayoutId) -> Result<HeapAddr, AllocError>,
    ) -> Result<HeapAddr, AllocError> {
        // SAFETY: the layouts are the program's, and the closure has a word for each argument.
        unsafe {
            let closure = alloc(mutator, export.closure)?;
            closure.as_ptr::<usize>().write(export.code);
            for (index, argument) in arguments.iter().enumerate() {
                let word = closure.as_ptr::<usize>().add(1 + index);
                match &argument.0 {
                    Kind::Number(value) => word.write(value.to_bits() as usize),
                    Kind::Channel(None, _) => {}
                    Kind::Channel(Some(raw), _) => {
                        let object = alloc(mutator, self.world.code.channel)?;
                        object.as_ptr::<ChannelObject>().write(ChannelObject::shared(raw.clone()));
                        self.world.heap.store(word, object.get());
                    }
                }
            }
            Ok(closure)
        }
    }
}

fn check_arguments(export: &Export, arguments: &[Argument]) -> Result<(), Error> {
    if arguments.iter().map(Argument::param).eq(export.params.iter().copied()) {
        return Ok(());
    }
    let list =
        |params: Vec<Param>| params.iter().map(Param::to_string).collect::<Vec<_>>().join(", ");
    let (wanted, given) =
        (list(export.params.clone()), list(arguments.iter().map(Argument::param).collect()));
    Err(Error::BadCall(format!("{} takes ({wanted}), but was given ({given})", export.name)))
}

impl Drop for Instance {
    fn drop(&mut self) {
        let world = self.world.clone();
        when_outside_scope(move || {
            world.group.close();
            // If no seat can be had, another processor has one, and does this as it detaches.
            world.group.scheduler.with_processor(|processor| _ = processor.attach(&world));
        });
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Instance").field(&self.stats()).finish()
    }
}

impl Call {
    /// Blocks this thread until the call is over. Inside a [`Heap`] scope it refuses to block.
    pub fn wait(self) -> Outcome {
        let ready = self.outcome.try_recv().flatten();
        ready.unwrap_or_else(|| {
            check_outside_scope()?;
            self.group.scheduler.wait_for(self.group.outcome(&self.outcome))
        })
    }
}

impl IntoFuture for Call {
    type Output = Outcome;
    type IntoFuture = Pin<Box<dyn Future<Output = Outcome> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.group.outcome(&self.outcome).await })
    }
}
