//! Starting calls in an instance, and stopping it, from any thread.
//!
//! A blocking call runs on the caller's thread if it can, which must block signals and take a seat
//! for that. A *scope* does both once for many calls.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::sync::Weak;
use std::time::Duration;

use crossbeam_utils::Backoff;

use super::errand::{Errand, Pair, Trip};
use super::goroutine::Next;
use super::heap::prepare_to_block;
use super::shared::Shared;
use super::visit::step_aside;
use super::{Entry, Processor, World};
use crate::Error;
use crate::futures::Task;
use crate::scheduler::SignalsBlocked;

/// How many times a caller lets other threads run while it waits for a guest's turn to end.
const YIELDS: usize = 16;

thread_local! {
    /// What the innermost scope keeps ready, while no call is using it.
    static SCOPE: Cell<Option<(NonNull<World>, NonNull<Processor>)>> = const { Cell::new(None) };
}

/// Reaches an [`Instance`](super::Instance) without keeping it alive. A front end builds its
/// embedding interface on this.
#[derive(Clone, Debug)]
pub struct Remote(pub(super) Weak<World>);

/// How to make a call.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    /// Run it on this thread, until it blocks or another goroutine wants to run.
    pub here: bool,
    /// End the instance if it takes longer.
    pub time_limit: Option<Duration>,
}

impl Remote {
    /// Ends the instance with `error`, unless it has ended. No goroutine can recover from that.
    pub fn stop(&self, error: Error) {
        self.0.upgrade().inspect(|world| world.stop(error));
    }

    /// As [`Instance::go`](super::Instance::go). If the instance has ended, the future is dropped.
    #[track_caller]
    pub fn go(&self, goroutine: impl Future<Output = ()> + Send + 'static) {
        if let Some(world) = self.0.upgrade() {
            Task::spawn(world.group.clone(), Box::pin(goroutine), Location::caller());
        }
    }

    /// Whether both lead to one instance.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }

    /// Runs `work` with signals blocked, and with all that this thread's calls of the instance need.
    pub fn scope<R>(&self, work: impl FnOnce() -> R) -> R {
        let Some(world) = self.0.upgrade() else { return work() };
        let outcome = world.group.scheduler.with_processor(|processor| {
            let _signals = SignalsBlocked::new();
            let outer = SCOPE.replace(Some((NonNull::from(&*world), processor.into())));
            let outcome = catch_unwind(AssertUnwindSafe(work));
            SCOPE.set(outer);
            outcome
        });
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Calls `entry` with a word for each argument, or else with the address of what `cargo` makes.
    /// The goroutines that it starts belong to the call.
    ///
    /// # Safety
    /// `entry` is of this instance's program, and is sound with those.
    #[inline(always)]
    pub unsafe fn call<T: Any + Send + Sync>(
        &self,
        entry: Entry,
        arguments: Option<&[u64]>,
        cargo: impl FnOnce() -> T,
        terms: Terms,
    ) -> Result<Trip<T>, Error> {
        let errand = Errand::pair(entry, arguments.unwrap_or(&[0]), cargo, true)?;
        if arguments.is_none() {
            let cargo = (&raw const errand.0.cargo).expose_provenance();
            // SAFETY: the closure has a word for one argument.
            unsafe { errand.0.closure().add(1).write(cargo as u64) };
        }
        let upgraded;
        let world = match SCOPE.get() {
            // SAFETY: the scope is further up this thread's stack, and keeps the world.
            Some((world, _)) if world.as_ptr().cast_const() == self.0.as_ptr() => unsafe {
                world.as_ref()
            },
            _ => {
                let Some(world) = self.0.upgrade() else { return Err(Error::Ended) };
                upgraded = world;
                &upgraded
            }
        };
        world.launch(errand, terms)
    }
}

impl World {
    /// Ends the instance from outside, and buries what is blocked.
    pub(super) fn stop(&self, error: Error) {
        self.group.end(error);
        // If no seat can be had, another processor has one, and does this as it detaches.
        self.group.scheduler.with_processor(|processor| _ = processor.join(self));
    }

    #[inline(always)]
    pub(super) fn launch<T>(
        &self,
        (ours, theirs): Pair<T>,
        terms: Terms,
    ) -> Result<Trip<T>, Error> {
        self.dispatch(theirs, || ours.is_over(), terms)?;
        Ok(Trip::new(ours, self))
    }

    #[inline]
    fn dispatch(
        &self,
        errand: Shared<Errand>,
        is_over: impl FnOnce() -> bool,
        terms: Terms,
    ) -> Result<(), Error> {
        if terms.here {
            prepare_to_block()?
        } else {
            step_aside()
        }
        self.group.check_alive()?;
        if let Some(limit) = terms.time_limit {
            errand.limit_time(self, limit)?;
        }
        if !terms.here {
            return self.queue(errand);
        }
        self.with_guest(|processor| {
            processor.join(self)?;
            // From here on, whoever wants the baton can ask for it.
            processor.anchor.withdraw_yield_request();
            if !self.baton.as_ref().is_none_or(|baton| baton.try_take(true) || self.await_turn()) {
                processor.detach();
                return self.queue(errand);
            }
            self.run_here(processor, errand);
            // One who is about to wait must not look busy to the search for a deadlock.
            if is_over() && !self.group.has_ended() {
                processor.rest()
            } else {
                processor.detach()
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn queue(&self, errand: Shared<Errand>) -> Result<(), Error> {
        let start = Next::Start { closure: errand.closure().expose_provenance() };
        self.start_unseated(start, |extras| extras.carry(errand))
    }

    /// Lends `work` a processor, on this thread and with signals blocked.
    #[inline]
    fn with_guest<R>(&self, work: impl FnOnce(&mut Processor) -> R) -> R {
        let scope = SCOPE.take();
        let result = match scope {
            // SAFETY: the scope has lent it, and it is out of `SCOPE` while we use it.
            Some((world, mut processor)) if std::ptr::eq(world.as_ptr(), self) => unsafe {
                work(processor.as_mut())
            },
            _ => self.group.scheduler.with_processor(|processor| {
                let _signals = SignalsBlocked::new();
                work(processor)
            }),
        };
        SCOPE.set(scope);
        result
    }

    /// Starts the errand, and runs it as far as it can go. The processor has joined, and has its turn.
    #[inline]
    fn run_here(&self, processor: &mut Processor, errand: Shared<Errand>) {
        processor.seat().1.mutator.enter();
        let start = Next::Start { closure: errand.closure().expose_provenance() };
        let goroutine = self.new_goroutine(processor.seat().1, start);
        // SAFETY: the goroutine has not been queued, and the mutator has entered.
        unsafe { &mut *goroutine.state.get() }.extras().carry(errand);
        while !processor.run(goroutine) {
            std::thread::yield_now();
        }
    }

    /// Takes the baton if another guest is done with it soon, which costs far less than queueing.
    #[cold]
    fn await_turn(&self) -> bool {
        let (Some(baton), backoff) = (&self.baton, Backoff::new()) else { return true };
        (0..YIELDS).take_while(|_| baton.is_with_guest()).any(|_| {
            backoff.snooze();
            baton.try_take(true)
        })
    }
}
