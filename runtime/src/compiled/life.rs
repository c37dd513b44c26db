//! What a goroutine gets from the one that starts it, and how it ends.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::errand::Failure;
use super::goroutine::{Extras, Life, Next};
use super::processor::{Detour, Processor, Running, Step, UNREPORTED_BYTES};
use crate::wait::channel::Company;
use crate::{Error, Traceback};

/// A stack this large goes back to the system, if it is not reused, without waiting for a collection.
const WORTH_RETURNING: usize = 32 << 20;

impl Processor {
    /// The extras of a goroutine that the current one is about to start, if it needs any.
    #[inline]
    pub(super) fn legacy(&mut self) -> Step<Option<Box<Extras>>> {
        let Running { world, state, .. } = self.running();
        let errand = state.extras.as_ref().and_then(|extras| extras.errand.as_ref());
        let errand = errand.filter(|errand| errand.is_inherited && !errand.is_over());
        if errand.is_none() && world.config.max_goroutines.is_none() {
            return Ok(None);
        }
        let extras = Extras { errand: errand.cloned(), is_counted: true, ..Extras::default() };
        self.count_goroutine().map(|()| Some(Box::new(extras)))
    }

    #[inline(never)]
    fn count_goroutine(&mut self) -> Step<()> {
        let limit = self.world().config.max_goroutines.unwrap_or(usize::MAX);
        if self.world().started.fetch_add(1, Relaxed) >= limit {
            Err(Error::GoroutineLimit { limit, traceback: Traceback::default() })?;
        }
        self.cache.stats.bytes += size_of::<Extras>() as isize;
        if self.owes_for_stacks() { self.settle_accounts() } else { Ok(()) }
    }

    /// Undoes any wait of a goroutine whose instance has ended.
    #[cold]
    pub(super) fn abandon(&mut self) -> Detour {
        if self.state().extras.as_ref().is_some_and(|extras| extras.is_caller) {
            let failure = Failure::Buried(self.last_place());
            let errand = self.state().extras().errand.take();
            errand.inspect(|errand| errand.finish(Some(failure)));
        }
        if let Next::Finish(wait) = self.state().next {
            self.cancel_wait(wait, Company::Shared);
        }
        Detour::Exit(None)
    }

    /// Where the current goroutine is, if it has started.
    pub(super) fn last_place(&mut self) -> Traceback {
        if self.state().stack.is_some() { self.traceback() } else { Traceback::default() }
    }

    /// Ends the current goroutine, which has returned, or else has this `error`.
    #[inline]
    pub(super) fn bury(&mut self, error: Option<Box<Error>>) {
        let Running { world, state, cache } = self.running();
        if let Some(stack) = state.stack.take() {
            // SAFETY: the goroutine never runs again, and the pool is the scheduler's one.
            unsafe { stack.release(cache, &world.policy) };
        }
        (state.next, state.pinned, state.shrink_pending) = (Next::Return, false, false);
        if state.extras.is_some() || error.is_some() {
            self.tell_of_exit(error);
        }
        if self.cache.stats.bytes < -(UNREPORTED_BYTES as isize) {
            if self.cache.stats.bytes < -(WORTH_RETURNING as isize) {
                self.world().tidy_soon();
            }
            self.report_stacks();
        }
        let goroutine = self.goroutine();
        let (world, seat) = self.seat();
        world.retire(seat, goroutine);
    }

    #[inline(never)]
    fn tell_of_exit(&mut self, error: Option<Box<Error>>) {
        let mut extras = self.state().extras.take().unwrap_or_default();
        if extras.is_counted {
            self.world().started.fetch_sub(1, Relaxed);
            self.cache.stats.bytes -= size_of::<Extras>() as isize;
        }
        match (extras.errand.take().filter(|_| extras.is_caller), error) {
            // A guest runs no goroutine but its own call's, and reports as it detaches.
            (Some(errand), None) if self.anchor.is_guest => {
                errand.finish_at_home();
                // SAFETY: the caller, further up this thread's stack, has not yet made its trip.
                unsafe { errand.leave_to_partner() };
            }
            (Some(errand), error) => {
                // The caller may read the statistics as soon as it has its result.
                self.report_stacks();
                errand.finish(error.map(|error| Failure::Own(*error)));
            }
            (None, Some(error)) if !matches!(*error, Error::Goexit) => {
                self.world().group.end(*error)
            }
            (None, _) => {}
        }
        if extras.runs_finalizers {
            let world = self.world();
            world.finalizing.store(false, SeqCst);
            if world.heap.has_finalizers_ready() {
                world.start_finalizers();
            }
        } else if extras.is_caller && extras.is_bare() {
            // The record's next goroutine is likely to be a call too.
            extras.is_caller = false;
            self.state().extras = Some(extras);
        }
    }

    /// Buries each goroutine that is blocked, after `inspect` has seen it as the current one.
    pub(super) fn bury_blocked(&mut self, mut inspect: impl FnMut(&mut Self)) {
        let records = self.world().records.read().clone();
        for goroutine in records {
            if goroutine.is(Life::Alive) && goroutine.sleeper.cancel().is_some() {
                self.current = Some(goroutine);
                inspect(self);
                self.abandon();
                self.bury(None);
            }
        }
        self.current = None;
    }
}
