//! What happens at a failed prologue, a loop poll, an empty cursor, and the end of a segment.

use std::sync::atomic::Ordering::Relaxed;

use gort_gc::raw::LayoutId;
use gort_stacks::arch::{Hooks, Reply};
use gort_stacks::raw::{Pc, Policy};

use super::World;
use super::abi::POLL;
use super::baton::Baton;
use super::goroutine::Next;
use super::processor::{Processor, Running, Step};

/// The room that deferred calls get past the limit, while an overflow unwinds.
const GRACE: usize = 1 << 20;

pub(super) const HOOKS: Hooks = Hooks { pause, morestack, lessstack };

/// # Safety
/// `owner` is what [`Processor::run`] gave to the machine.
#[inline]
pub(super) unsafe fn serve(owner: *mut (), work: impl FnOnce(&mut Processor) -> Step) -> Reply {
    // SAFETY: `run` does not use the processor until the machine returns.
    let processor = unsafe { &mut *owner.cast::<Processor>() };
    let step = work(processor);
    processor.reply(step)
}

unsafe extern "C" fn pause(owner: *mut ()) -> Reply {
    let work = |processor: &mut Processor| {
        match processor.anchor.machine.scratch.load(Relaxed) {
            POLL => processor.poll(Next::Unpause)?,
            layout => {
                // SAFETY: the code names its own layouts, and has stored its live pointers.
                let object = unsafe { processor.allocate(LayoutId(layout as u32), 1) }?;
                processor.anchor.machine.scratch.store(object.get() as u64, Relaxed);
            }
        }
        Ok(0)
    };
    // SAFETY: the machine passes its owner.
    unsafe { serve(owner, work) }
}

unsafe extern "C" fn morestack(owner: *mut ()) -> Reply {
    let work = |processor: &mut Processor| {
        if processor.anchor.stops_everywhere() {
            processor.poll(Next::Prologue)?;
        }
        processor.make_room()?;
        processor.guard_stack();
        Ok(0)
    };
    // SAFETY: the machine passes its owner.
    unsafe { serve(owner, work) }
}

unsafe extern "C" fn lessstack(owner: *mut ()) -> Reply {
    let work = |processor: &mut Processor| {
        let Running { world, state, cache } = processor.running();
        // SAFETY: only an added segment has this return address, and its last frame has returned.
        state.context.position.sp = unsafe { state.stack().pop_segment(cache, &world.policy) };
        processor.guard_stack();
        Ok(0)
    };
    // SAFETY: the machine passes its owner.
    unsafe { serve(owner, work) }
}

impl Processor {
    /// A prologue or a loop poll has stopped the goroutine. If that yields, it goes on with `next`.
    #[inline]
    fn poll(&mut self, next: Next) -> Step<()> {
        if self.anchor.counts_polls() {
            let World { baton, group, .. } = &**self.world();
            let has_rival = baton.as_ref().is_some_and(Baton::is_wanted);
            if group.scheduler.count_poll(matches!(next, Next::Prologue), has_rival) {
                self.anchor.request_yield();
            } else if !self.anchor.is_interrupted() {
                return Ok(());
            }
        }
        self.check_in(next)
    }

    /// Deals with whatever caused an interrupt.
    #[cold]
    fn check_in(&mut self, next: Next) -> Step<()> {
        self.anchor.acknowledge();
        if self.world().tracer.get().is_some() {
            self.name_goroutine();
        }
        // Whoever is stopping the world may want the statistics.
        self.report_stacks();
        self.stopped(|mutator| mutator.safepoint());
        if self.world().group.has_ended() {
            return Err(self.abandon());
        }
        self.settle_accounts()?;
        if !self.anchor.yield_requested() {
            return Ok(());
        }
        self.keep_registers();
        // A poll does not reload its pointers, so the stack must wait for a prologue to move.
        self.state().pinned = matches!(next, Next::Unpause);
        Err(self.give_way(next))
    }

    /// Gives the function whose prologue the goroutine is stopped in the room that it needs.
    #[inline]
    pub(super) fn make_room(&mut self) -> Step<()> {
        let force = self.world().config.stack_stress.is_some_and(|every| {
            self.calls_since_stress = (self.calls_since_stress + 1) % every;
            self.calls_since_stress == 0
        });
        if self.state().shrink_pending {
            let Running { world, state, cache } = self.running();
            // SAFETY: the goroutine is stopped at a prologue, where its stack may move.
            unsafe { world.shrink(state, cache) };
        }
        self.grow(force)?;
        if self.owes_for_stacks() {
            self.settle_accounts()?;
            // A collection sets the reach back, to see how deep the stack goes from here.
            self.grow(false)?;
        }
        Ok(())
    }

    #[inline]
    fn grow(&mut self, force: bool) -> Step<()> {
        let Running { world, state, cache } = self.running();
        let overflowing = state.unwinding().iter().any(|unwinding| unwinding.is_overflow());
        let limit = world.stack_limit.load(std::sync::atomic::Ordering::Relaxed);
        let policy = Policy { grace: if overflowing { GRACE } else { 0 }, limit, ..world.policy };
        let (stack, position) =
            (state.stack.as_mut().expect("it is running"), &mut state.context.position);
        if world.config.hard_limit.is_some() {
            // A guess must not be what passes the limit.
            cache.forget_sizes();
        }
        let before = cache.stats;
        // SAFETY: the goroutine is stopped in a prologue's frame, to which nothing points.
        unsafe {
            let need = world.code.function(Pc(position.sp.read())).need;
            stack.grow(position, need, force, &*world.code, cache, &policy)?;
        }
        state.has_grown |= cache.stats.bytes > before.bytes;
        if let Some(tracer) = world.tracer.get() {
            tracer.stack_changed(state, before, cache.stats);
        }
        Ok(())
    }
}
