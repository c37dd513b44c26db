//! One running copy of a program, as the host sees it.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::panic::Location;
use std::pin::Pin;
use std::sync::Arc;

use gort_gc::raw::{AllocError, Root};
use gort_pool::Pool;

use super::abi::{Export, Param, Type};
use super::heap::{prepare_to_block, when_outside_scope};
use super::services::ChannelObject;
use super::value::Kind;
use super::visit::Belongings;
use super::{Argument, Entry, Errand, Heap, Program, Remote, Terms, Trip, Value, World};
use crate::futures::Task;
use crate::wait::channel::RawChannel;
use crate::{Config, Error, Runtime};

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
pub struct Call(Trip<Baggage>);

struct Baggage {
    results: Vec<Type>,
    _channels: Vec<Root>,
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
        Self::with_belongings(runtime, program, config, Vec::new())
    }

    /// An instance that keeps things for its externs to [find](crate::host::Visit::belonging), and
    /// drops them with the rest of what it holds.
    pub fn with_belongings(
        runtime: &Runtime,
        program: &Program,
        config: Config,
        belongings: Vec<Box<dyn Any + Send + Sync>>,
    ) -> Result<Self, Error> {
        if config.perf_map {
            program.0.name_for_perf();
        }
        let world = World::new(runtime, program, config, Belongings(belongings))?;
        Ok(Self { world, _runtime: runtime.clone() })
    }

    /// Why it has ended, if it has.
    pub fn error(&self) -> Option<Error> {
        self.world.group.check_alive().err()
    }

    /// The first of its belongings that is a `T`.
    pub fn belonging<T: Any>(&self) -> Option<&T> {
        self.world.belongings.find()
    }

    /// A handle that can call it or stop it, and does not keep it alive.
    pub fn remote(&self) -> Remote {
        Remote(self.world.this.clone())
    }

    /// Calls an exported function, and waits for its results.
    ///
    /// It runs on this thread, with signals blocked, until it blocks or starts a goroutine. From
    /// then on the workers run it. Goroutines that it leaves behind go on running.
    pub fn call(&self, function: &str, arguments: &[Argument]) -> Outcome {
        self.launch(function, arguments, true)?.wait()
    }

    /// Starts an exported function on the workers, as Go's `go` does.
    pub fn start(&self, function: &str, arguments: &[Argument]) -> Result<Call, Error> {
        self.launch(function, arguments, false)
    }

    /// Starts a Rust goroutine that belongs to this instance: it ends with it, a panic in it ends
    /// the instance, and it counts in the search for a deadlock.
    #[track_caller]
    pub fn go(&self, goroutine: impl Future<Output = ()> + Send + 'static) {
        Task::spawn(self.world.group.clone(), Box::pin(goroutine), Location::caller());
    }

    /// Collects and sweeps now, and returns free stack memory to the system.
    pub fn collect(&self) -> Result<(), Error> {
        prepare_to_block()?;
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

    fn launch(&self, function: &str, arguments: &[Argument], here: bool) -> Result<Call, Error> {
        prepare_to_block()?;
        let export = self.world.code.export(function)?;
        check_arguments(export, arguments)?;
        let (mut words, mut channels) = (Vec::new(), Vec::new());
        for Argument(argument) in arguments {
            words.push(match argument {
                Kind::Number(value) => value.to_bits(),
                Kind::Channel(None, _) => 0,
                Kind::Channel(Some(raw), _) => {
                    channels.push_mut(self.share(raw)?).address().get() as u64
                }
            });
        }
        let baggage = || Baggage { results: export.results.clone(), _channels: channels };
        let errand = Errand::pair(Entry::of(export), &words, baggage, false)?;
        Ok(Call(self.world.launch(errand, Terms { here, time_limit: None })?))
    }

    /// Makes the object by which compiled code uses a channel of Rust's.
    fn share(&self, channel: &Arc<RawChannel>) -> Result<Root, Error> {
        let (World { heap, code, .. }, mut mutator) = (&*self.world, self.world.heap.mutator()?);
        mutator.enter();
        // SAFETY: the mutator has entered, and the layout is that of the value that is written.
        unsafe {
            let object = match mutator.alloc(code.channel) {
                Err(AllocError::Collect) => {
                    mutator.collect();
                    mutator.alloc_after_collection(code.channel)
                }
                other => other,
            }?;
            object.as_ptr::<ChannelObject>().write(ChannelObject::shared(channel.clone()));
            Ok(heap.root(object))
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
            world.stop(Error::Ended);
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
        if !self.0.has_returned() {
            self.0.block_on(self.0.finish())?;
        }
        Ok(self.results())
    }

    /// The function must have returned.
    fn results(&self) -> Vec<Value> {
        let typed = self.0.cargo().results.iter().zip(self.0.results());
        typed.map(|(&ty, &word)| Value::from_bits(ty, word)).collect()
    }
}

impl IntoFuture for Call {
    type Output = Outcome;
    type IntoFuture = Pin<Box<dyn Future<Output = Outcome> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.0.finish().await.map(|()| self.results()) })
    }
}
