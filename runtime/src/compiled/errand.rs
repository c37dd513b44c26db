//! One call from the host, from its start to its outcome.
//!
//! The goroutine and the caller share an [`Errand`]. It holds the closure that the goroutine starts
//! with, so a call allocates nothing in the instance. A call that ends on the caller's own thread
//! takes no lock; the channel to wait on is made only by one who has to wait.

use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::Duration;

use parking_lot::Mutex;
use smallvec::{SmallVec, smallvec};

use super::heap::prepare_to_block;
use super::shared::Shared;
use super::{Entry, Visit, World};
use crate::group::Group;
use crate::scheduler::Alarm;
use crate::{Channel, Error, Select, Traceback};

/// How deep calls from the host and calls to it may alternate. Each takes room on a thread's stack.
const MAX_DEPTH: u32 = 100;

/// How long a caller waits for its traceback, which a goroutine in a host function cannot give.
const TRACEBACK_PATIENCE: Duration = Duration::from_millis(250);

/// So long a closure needs no allocation of its own.
const FEW: usize = 6;

const OVER: u8 = 1;
/// Something is in [`Errand::ending`].
const NOTED: u8 = 2;

thread_local! {
    /// The depth of the calls that the future being polled makes.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// A call from the host, as its goroutines and their host functions see it.
pub struct Errand<T: ?Sized = dyn Any + Send + Sync> {
    status: AtomicU8,
    /// The goroutines that it starts belong to it too.
    pub(super) is_inherited: bool,
    depth: u32,
    /// The closure: code, arguments and results. It is the goroutine's until the errand is over.
    words: UnsafeCell<SmallVec<[u64; FEW]>>,
    first_result: u32,
    ending: Mutex<Option<Box<Ending>>>,
    /// What the host sent along.
    pub cargo: T,
}

// SAFETY: `words` has one user at a time, as its comment says.
unsafe impl<T: ?Sized + Sync> Sync for Errand<T> {}

#[derive(Default)]
struct Ending {
    failure: Option<Failure>,
    /// It is closed when the errand is over.
    bell: Option<Channel<()>>,
    alarm: Option<Alarm>,
}

#[derive(Clone)]
pub(super) enum Failure {
    Own(Error),
    /// The instance ended, and found the goroutine here.
    Buried(Traceback),
}

/// The caller's pointer to a new errand, and the goroutine's.
pub(super) type Pair<T> = (Shared<Errand<T>>, Shared<Errand>);

impl<T: Any + Send + Sync> Errand<T> {
    #[inline(always)]
    pub(super) fn pair(
        entry: Entry,
        arguments: &[u64],
        cargo: impl FnOnce() -> T,
        is_inherited: bool,
    ) -> Result<Pair<T>, Error> {
        let outer = Visit::current(|visit| visit.errand().map_or(0, |errand| errand.depth) + 1);
        let depth = outer.unwrap_or(0).max(DEPTH.get());
        if depth > MAX_DEPTH || arguments.len() != entry.params as usize {
            return Err(refusal(depth));
        }
        let (first_result, len) = (1 + entry.params, 1 + entry.params + entry.results);
        let make = || {
            let (status, ending) = (AtomicU8::new(0), Mutex::default());
            let words = match len as usize {
                few @ ..=FEW => SmallVec::from_buf_and_len([0; FEW], few),
                many => smallvec![0; many],
            };
            let words = words.into();
            Self { status, is_inherited, depth, first_result, words, ending, cargo: cargo() }
        };
        let pair = Shared::pair::<Errand>(make, |errand| errand);
        // SAFETY: nothing else has seen them yet.
        let words = unsafe { &mut **pair.0.words.get() };
        words[0] = entry.code as u64;
        words[1..=arguments.len()].copy_from_slice(arguments);
        Ok(pair)
    }
}

#[cold]
fn refusal(depth: u32) -> Error {
    Error::BadCall(match depth > MAX_DEPTH {
        true => format!("calls in and out of instances nest more than {MAX_DEPTH} deep"),
        false => "the function takes another number of arguments".into(),
    })
}

impl<T: ?Sized> Errand<T> {
    /// Whether the called function has returned, or never will.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.status.load(Acquire) & OVER != 0
    }

    /// Runs `work`, such as the poll of a future that serves this call. The calls that it makes
    /// count as nested in this one.
    pub fn within<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Restore(u32);
        impl Drop for Restore {
            fn drop(&mut self) {
                DEPTH.set(self.0);
            }
        }
        let _restore = Restore(DEPTH.replace(self.depth + 1));
        work()
    }

    /// The closure's address.
    #[inline]
    pub(super) fn closure(&self) -> *mut u64 {
        // SAFETY: only the caller asks, before the goroutine starts.
        unsafe { &mut *self.words.get() }.as_mut_ptr()
    }

    /// Changes the ending, and says whether the errand was over by then.
    fn note(&self, change: impl FnOnce(&mut Ending)) -> bool {
        change(self.ending.lock().get_or_insert_default());
        self.status.fetch_or(NOTED, AcqRel) & OVER != 0
    }

    /// [`finish`](Self::finish), for a call that has returned without leaving its caller's thread.
    #[inline]
    pub(super) fn finish_at_home(&self) {
        match self.status.load(Relaxed) {
            0 => self.status.store(OVER, Release),
            _ => self.finish(None),
        }
    }

    pub(super) fn finish(&self, failure: Option<Failure>) {
        if failure.is_some() {
            self.note(|ending| ending.failure = failure);
        }
        if self.status.fetch_or(OVER, AcqRel) & NOTED != 0 {
            let take = |ending: &mut Box<Ending>| (ending.alarm.take(), ending.bell.clone());
            let (_alarm, bell) = self.ending.lock().as_mut().map(take).unwrap_or_default();
            bell.inspect(|bell| _ = bell.close());
        }
    }

    #[inline]
    fn failure(&self) -> Option<Failure> {
        let is_noted = self.status.load(Acquire) & NOTED != 0;
        is_noted.then(|| self.ending.lock().as_ref()?.failure.clone())?
    }

    fn bell(&self) -> Channel<()> {
        let mut bell = Channel::new(0);
        if self.note(|ending| bell = ending.bell.get_or_insert(bell.clone()).clone()) {
            bell.close();
        }
        bell
    }

    /// Ends the instance unless the errand is over within `limit`.
    pub(super) fn limit_time(&self, world: &World, limit: Duration) -> Result<(), Error> {
        let (instance, traceback) = (world.this.clone(), Traceback::default());
        let error = Error::TimeLimit { limit, traceback };
        let ring = move || _ = instance.upgrade().inspect(|world| world.stop(error.clone()));
        let alarm = Alarm::new(&world.chores, limit, ring)?;
        self.note(|ending| ending.alarm = Some(alarm));
        Ok(())
    }
}

/// The caller's side of a call that has started. Dropping it leaves the goroutine running.
pub struct Trip<T> {
    errand: Shared<Errand<T>>,
    /// The instance's and the runtime's, unless the call has returned already.
    groups: Option<(Arc<Group>, Arc<Group>)>,
}

impl<T> Trip<T> {
    #[inline(always)]
    pub(super) fn new(errand: Shared<Errand<T>>, world: &World) -> Self {
        let has_returned = errand.is_over() && errand.failure().is_none();
        let groups = (!has_returned).then(|| (world.group.clone(), world.chores.clone()));
        Self { errand, groups }
    }

    /// A word for each result, once the function has returned.
    #[inline]
    pub fn results(&self) -> &[u64] {
        let Errand { words, first_result, .. } = &*self.errand;
        if !self.errand.is_over() {
            return &[];
        }
        // SAFETY: the goroutine is done with them.
        let words = unsafe { &*words.get() };
        &words[*first_result as usize..]
    }

    /// What the call was started with.
    #[inline]
    pub fn cargo(&self) -> &T {
        &self.errand.cargo
    }

    /// The same, if nothing in the instance can reach it any more.
    #[inline]
    pub fn cargo_mut(&mut self) -> Option<&mut T> {
        self.errand.get_mut().map(|errand| &mut errand.cargo)
    }

    /// Whether the function had returned when this was made, so that there is no need to wait.
    #[inline]
    pub fn has_returned(&self) -> bool {
        self.groups.is_none()
    }

    /// Waits, under any executor, until the function has returned.
    pub async fn finish(&self) -> Result<(), Error> {
        let Some((group, chores)) = &self.groups else { return Ok(()) };
        let errand = &self.errand;
        if !errand.is_over() {
            group.attend(&errand.bell()).await?;
        }
        if !errand.is_over() && group.check_alive().is_err_and(|error| error.lacks_traceback()) {
            let (bell, late) = (errand.bell(), Channel::<()>::new(0));
            let ringer = late.clone();
            let _alarm = Alarm::new(chores, TRACEBACK_PATIENCE, move || _ = ringer.close())?;
            Select::new().recv(&bell, drop).recv(&late, drop).await;
        }
        match (errand.is_over(), errand.failure()) {
            (true, None) => Ok(()),
            (_, Some(Failure::Own(error))) => Err(error),
            (_, Some(Failure::Buried(traceback))) => Err(group.ending().await.at(|| traceback)),
            (false, None) => Err(group.ending().await),
        }
    }

    /// Blocks this thread on a future that awaits [`finish`](Self::finish), in such a way that a
    /// deadlock is still found.
    pub fn block_on<R>(&self, future: impl Future<Output = Result<R, Error>>) -> Result<R, Error> {
        let Some((group, _)) = &self.groups else { return crate::block_on(future) };
        if !self.errand.is_over() {
            prepare_to_block()?;
        }
        group.scheduler.wait_for(future)
    }
}
