//! The M:N scheduler.
//!
//! Each worker has a *run-next* slot and a queue, and there is one global queue for work that comes
//! from other threads. A goroutine that is started or woken goes in the run-next slot of the worker
//! that woke it, so two that talk over a channel stay on one thread. Workers with nothing to do
//! steal, and then sleep ([`idle`]). The [`monitor`] fires timers, ends time slices, and replaces
//! workers that are stuck. With a seed, one worker does it all by other rules ([`seeded`]).

mod alarm;
mod idle;
mod monitor;
mod seeded;
mod signals;
pub(crate) mod source;
mod station;
mod timers;
mod worker;

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam_deque::Injector;
use gort_stacks::raw::Pool;
use parking_lot::{Mutex, RwLock};
use slab::Slab;

pub(crate) use self::alarm::Alarm;
use self::idle::{Idle, Rouse};
use self::monitor::Monitor;
use self::seeded::Seeded;
pub(crate) use self::signals::SignalsBlocked;
use self::source::Source;
use self::station::{Runnable, Station};
pub(crate) use self::timers::Timer;
use crate::compiled::Processor;
use crate::futures::{Unpark, block_on_with};
use crate::{Config, Error};

pub(crate) struct Scheduler {
    pub config: Config,
    pub workers: usize,
    pub source: Source,
    pub stacks: Arc<Pool>,
    seeded: Option<Seeded>,
    global: Injector<Runnable>,
    idle: Idle,
    stations: RwLock<Vec<Arc<Station>>>,
    monitor: Monitor,
    threads: Mutex<Vec<JoinHandle<()>>>,
    /// Why the last attempt to start a worker failed.
    refusal: Mutex<Option<Error>>,
    /// Threads of the host that are asleep until this runtime gives them a result.
    parked_callers: Mutex<Slab<Arc<Unpark>>>,
    /// For the host's threads, which run their own calls.
    spare_processors: Mutex<Vec<Processor>>,
}

impl Scheduler {
    pub fn new(config: Config) -> Arc<Self> {
        let workers = config.workers.or_else(|| thread::available_parallelism().ok());
        let workers = workers.filter(|_| config.seed.is_none()).map_or(1, usize::from);
        Arc::new(Self {
            workers,
            source: Source::new(config.seed),
            stacks: Arc::default(),
            seeded: config.seed.map(Seeded::new),
            global: Injector::new(),
            idle: Idle::new(workers),
            stations: RwLock::default(),
            monitor: Monitor::default(),
            threads: Mutex::default(),
            refusal: Mutex::default(),
            parked_callers: Mutex::default(),
            spare_processors: Mutex::default(),
            config,
        })
    }

    /// Sees to it that someone is looking for the work that has just been queued.
    #[inline]
    fn notify(self: &Arc<Self>) {
        self.follow_up(self.idle.notify());
    }

    #[inline]
    fn follow_up(self: &Arc<Self>, rouse: Rouse) {
        if rouse == Rouse::StartWorker {
            self.start_worker();
        }
    }

    #[cold]
    fn start_worker(self: &Arc<Self>) {
        let scheduler = self.clone();
        let started = self.start_thread("gort-worker", move || worker::work(scheduler));
        if started.is_err() {
            self.idle.abandon_start();
        }
        *self.refusal.lock() = started.err();
    }

    fn start_thread(&self, name: &str, work: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        // The thread inherits the mask, so there is no moment at which it lacks it.
        let _signals = SignalsBlocked::new();
        let mut threads = self.threads.lock();
        threads.retain(|thread| !thread.is_finished());
        let thread = thread::Builder::new().name(name.into()).spawn(work);
        threads.push(thread.map_err(|error| Error::Thread(error.to_string()))?);
        Ok(())
    }

    /// Lets only `count` workers run at once. The others stop at their goroutines' next checks.
    pub fn limit_workers(self: &Arc<Self>, count: usize) {
        self.idle.limit(count);
        self.stations.read().iter().for_each(|station| station.anchor.request_yield());
        self.notify();
    }

    fn has_work(&self) -> bool {
        !self.global.is_empty()
            || self.stations.read().iter().any(|station| station.has_work())
            || self.seeded.as_ref().is_some_and(Seeded::has_work)
    }

    /// Whether the runtime has nothing to do, and no other thread could give it anything.
    pub fn is_alone(&self) -> bool {
        // A worker may wake a caller before the count, and a caller a worker during it.
        let is_spent = || self.is_at_rest() && !self.monitor.has_timers();
        is_spent() && (self.config.self_contained || self.knows_every_thread()) && is_spent()
    }

    /// Whether every thread of the process is this runtime's, or is asleep waiting for it.
    fn knows_every_thread(&self) -> bool {
        let ours = self.threads.lock().iter().filter(|thread| !thread.is_finished()).count();
        let asleep = self.parked_callers.lock().iter().filter(|(_, one)| !one.is_woken()).count();
        let all = std::fs::read_dir("/proc/self/task").map(Iterator::count);
        all.is_ok_and(|all| all == ours + asleep)
    }

    fn is_at_rest(&self) -> bool {
        self.idle.all_asleep() && !self.has_work()
    }

    /// Blocks a thread of the host until it has a result from this runtime.
    pub fn wait_for<T>(self: &Arc<Self>, result: impl IntoFuture<Output = T>) -> T {
        let is_host = !self.route().is_local();
        block_on_with(result, |unpark| {
            self.seeded.as_ref().and_then(|_| self.with_local(seeded::make_way));
            let key = is_host.then(|| self.parked_callers.lock().insert(unpark.clone()));
            thread::park();
            key.inspect(|&key| _ = self.parked_callers.lock().remove(key));
        })
    }

    /// Lends the calling thread the means to run compiled code.
    pub fn with_processor<T>(self: &Arc<Self>, work: impl FnOnce(&mut Processor) -> T) -> T {
        self.source.refresh();
        let spare = self.spare_processors.lock().pop();
        let mut processor = spare.unwrap_or_else(|| Processor::new(self.stacks.clone(), true));
        if let Some(seeded) = &self.seeded {
            processor.anchor().count_polls();
            seeded.guests.fetch_add(1, SeqCst);
            self.with_local(|_| seeded.lengthen_turn());
        }
        let result = work(&mut processor);
        processor.detach();
        self.seeded.as_ref().inspect(|seeded| _ = seeded.guests.fetch_sub(1, SeqCst));
        self.spare_processors.lock().push(processor);
        result
    }

    /// Ends the threads once the queues are empty. Every group must have ended.
    pub fn shut_down(&self) {
        self.idle.shut_down();
        self.monitor.shut_down();
        let threads = std::mem::take(&mut *self.threads.lock());
        for handle in threads.into_iter().filter(|t| t.thread().id() != thread::current().id()) {
            let is_stuck = || {
                let stations = self.stations.read();
                let station = stations.iter().find(|s| s.thread == handle.thread().id());
                // The monitor has gone, which would repeat an interrupt that a worker overwrote.
                station.inspect(|station| station.anchor.repeat_interrupt());
                station.and_then(|station| station.anchor.foreign_call())
            };
            // A future's poll is usually short, so one is given a while to return.
            let mut patience = 0..200;
            while !handle.is_finished() && (is_stuck().is_none() || patience.next().is_some()) {
                thread::sleep(Duration::from_micros(50));
            }
            if handle.is_finished() {
                _ = handle.join();
            }
        }
    }
}
