//! Goroutines that end together: those of one run, or of one instance.
//!
//! While a caller waits for a group, the monitor looks at it now and then for a deadlock. Nothing is
//! counted as goroutines block and wake; a worker only raises `active` before it runs one. The
//! monitor lowers the flag and looks at every goroutine twice. If all were blocked both times and
//! the flag is still down, none was left to wake another.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use crossbeam_utils::CachePadded;
use parking_lot::Mutex;
use slab::Slab;

use crate::compiled::World;
use crate::futures::Task;
use crate::scheduler::Scheduler;
use crate::wait::channel::RawChannel;
use crate::{Channel, Error, Select};

pub(crate) struct Group {
    pub scheduler: Arc<Scheduler>,
    /// The compiled side of an instance's group.
    pub world: OnceLock<Weak<World>>,
    flags: CachePadded<Flags>,
    error: OnceLock<Error>,
    /// It is closed when the group ends.
    done: Channel<()>,
    /// The futures that have had to wait. Those that finish in one poll never cost a listing.
    tasks: Mutex<Slab<Arc<Task>>>,
    pub unlisted_tasks: AtomicUsize,
    pub timers: AtomicUsize,
    /// The channels on which callers wait. Each is closed once its result has been sent.
    callers: Mutex<Slab<Arc<RawChannel>>>,
    last_id: AtomicU64,
    /// How many looks in a row have found nothing to run.
    quiet_looks: AtomicU32,
}

/// What every switch reads, and little writes.
#[derive(Default)]
struct Flags {
    ended: AtomicBool,
    active: AtomicBool,
}

/// Who could still make a goroutine run, in rising order of hope.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Prospect {
    /// Only another goroutine of its group.
    Group,
    /// Also any thread that holds the Rust handle that it waits on.
    Handle,
    /// It is running or runnable, or a foreign waker has it.
    Certain,
}

impl Group {
    pub fn new(scheduler: Arc<Scheduler>) -> Arc<Self> {
        Arc::new(Self {
            scheduler,
            world: OnceLock::new(),
            flags: CachePadded::default(),
            error: OnceLock::new(),
            done: Channel::new(0),
            tasks: Mutex::default(),
            unlisted_tasks: AtomicUsize::new(0),
            timers: AtomicUsize::new(0),
            callers: Mutex::default(),
            last_id: AtomicU64::new(0),
            quiet_looks: AtomicU32::new(0),
        })
    }

    /// Reserves `count` goroutine numbers, and returns the first.
    pub fn take_ids(&self, count: u64) -> u64 {
        self.last_id.fetch_add(count, Relaxed) + 1
    }

    pub fn has_given_ids(&self) -> bool {
        self.last_id.load(Relaxed) > 0
    }

    /// Notes that a goroutine is about to run, and says whether it may.
    #[inline]
    pub fn admit(&self) -> bool {
        if !self.flags.active.load(SeqCst) {
            self.flags.active.store(true, SeqCst);
        }
        !self.has_ended()
    }

    #[inline]
    pub fn has_ended(&self) -> bool {
        self.flags.ended.load(SeqCst)
    }

    #[inline]
    pub fn check_alive(&self) -> Result<(), Error> {
        self.error.get().cloned().map_or(Ok(()), Err)
    }

    /// Stops every goroutine at its next check. The first error is the one that callers get.
    pub fn end(&self, error: Error) {
        _ = self.error.set(error);
        self.stop_admitting();
        self.compiled().inspect(|world| world.interrupt_all());
        self.done.close();
    }

    /// The first step of [`Group::end`], for one who has yet to work out the error.
    pub fn stop_admitting(&self) {
        self.flags.ended.store(true, SeqCst);
    }

    /// Ends the group and drops its waiting futures. Workers drop the others as they meet them.
    pub fn close(&self) {
        self.end(Error::Ended);
        let tasks = std::mem::take(&mut *self.tasks.lock());
        tasks.into_iter().for_each(|(_, task)| task.cancel());
    }

    /// Lists a future, unless the group has ended.
    pub fn list(&self, task: &Arc<Task>) -> Option<usize> {
        let mut tasks = self.tasks.lock();
        (!self.has_ended()).then(|| tasks.insert(task.clone()))
    }

    pub fn unlist(&self, key: usize) {
        let mut tasks = self.tasks.lock();
        let _task = tasks.try_remove(key);
        if tasks.is_empty() && tasks.capacity() > 1024 {
            *tasks = Slab::new();
        }
    }

    /// Waits for a result, or for the group to end without one.
    pub async fn outcome<T>(
        self: &Arc<Self>,
        result: &Channel<Result<T, Error>>,
    ) -> Result<T, Error>
    where
        T: Send + 'static,
    {
        match self.attend(result).await? {
            Some(result) => result,
            None => Err(self.ending().await),
        }
    }

    /// As a caller, waits until `result` has a value or is closed, or the group ends.
    pub async fn attend<T: Send + 'static>(
        self: &Arc<Self>,
        result: &Channel<T>,
    ) -> Result<Option<T>, Error> {
        struct Waiting<'a>(&'a Group, usize);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                let _channel = self.0.callers.lock().remove(self.1);
            }
        }
        if let Some(result) = result.try_recv() {
            return Ok(result);
        }
        let _waiting = result.raw.clone().map(|raw| Waiting(self, self.callers.lock().insert(raw)));
        self.scheduler.watch(self)?;
        let first = Select::new().recv(result, |result| result).recv(&self.done, |_| None).await;
        Ok(first.or_else(|| result.try_recv().flatten()))
    }

    /// Waits for the group to end, and says why it did.
    pub async fn ending(&self) -> Error {
        self.done.recv().await;
        self.error()
    }

    /// Why a group that has ended did.
    pub fn error(&self) -> Error {
        self.error.get().cloned().unwrap_or(Error::Ended)
    }

    /// Whether a caller waits for a result that has not been sent. It may be slow to take one that has.
    pub fn is_awaited(&self) -> bool {
        !self.has_ended() && self.callers.lock().iter().any(|(_, result)| !result.is_closed())
    }

    /// Whether a goroutine has run since the last call.
    pub fn was_active(&self) -> bool {
        let was_active = self.flags.active.swap(false, SeqCst);
        if was_active {
            self.quiet_looks.store(0, Relaxed);
        }
        was_active
    }

    /// Ends the group if it is deadlocked. Call it after [`Group::was_active`].
    pub fn check_for_deadlock(&self) {
        let open = self.compiled().filter(|world| world.expects_calls());
        let hopeless = || match self.prospect() {
            Prospect::Certain => false,
            Prospect::Group if open.is_none() => true,
            _ => self.scheduler.is_alone(),
        };
        let is_stuck = || hopeless() && self.is_awaited() && !self.flags.active.load(SeqCst);
        if !(hopeless() && is_stuck()) {
            if let Some(world) = open.filter(|_| self.prospect() != Prospect::Certain) {
                world.look_for_lost_calls(self.quiet_looks.fetch_add(1, Relaxed) + 1);
            }
            return;
        }
        let mut blocked: Vec<_> = self.tasks.lock().iter().map(|(_, task)| task.report()).collect();
        let end = |compiled: Vec<_>| {
            blocked.extend(compiled);
            blocked.sort_by_key(|blocked| blocked.goroutine);
            self.end(Error::Deadlock(blocked.into()));
        };
        match self.compiled() {
            Some(world) => world.end_blocked(is_stuck, end),
            None => end(Vec::new()),
        }
    }

    fn prospect(&self) -> Prospect {
        if self.timers.load(SeqCst) > 0 || self.unlisted_tasks.load(SeqCst) > 0 {
            return Prospect::Certain;
        }
        let futures = Prospect::best(self.tasks.lock().iter().map(|(_, task)| task.prospect()));
        futures.max(self.compiled().map_or(Prospect::Group, |world| world.prospect()))
    }

    fn compiled(&self) -> Option<Arc<World>> {
        self.world.get()?.upgrade()
    }
}

impl Prospect {
    pub fn best(mut prospects: impl Iterator<Item = Self>) -> Self {
        let better = |best: Self, next: Self| (next != Self::Certain).then_some(best.max(next));
        prospects.try_fold(Self::Group, better).unwrap_or(Self::Certain)
    }
}
