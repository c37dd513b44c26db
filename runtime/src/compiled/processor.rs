//! A thread's means to run compiled goroutines: attaching, starting and resuming.
//!
//! Invariant: while `current` is set, the processor is attached to that goroutine's world and owns
//! its state, and its mutator has entered except inside [`Processor::stopped`].

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gort_gc::raw::{AllocError, HeapAddr, LayoutId, Mutator};
use gort_stacks::GrowError;
use gort_stacks::arch::{Registers, Reply, Resume, Stop};
use gort_stacks::raw::{Cache, Pc, Pool, Stack};

use super::anchor::TRIP;
use super::goroutine::{GoroutineRef, Next, State};
use super::seats::Seat;
use super::visit::Aside;
use super::{Anchor, World};
use crate::scheduler::source::random_below;
use crate::wait::channel::Company;
use crate::{Error, Fault, Scan};

/// How far the heap's idea of stack memory may be off, for each processor.
pub(super) const UNREPORTED_BYTES: usize = 256 << 10;

pub(crate) struct Processor {
    pub(super) anchor: Arc<Anchor>,
    pub(super) cache: Cache,
    attachment: Option<(Arc<World>, Seat)>,
    pub(super) current: Option<GoroutineRef>,
    /// It holds the baton of a world whose goroutines take turns.
    pub(super) has_baton: bool,
    pub(super) aside: Option<Aside>,
    pub(super) calls_since_stress: usize,
}

/// Why the current goroutine does not simply go on.
pub(super) enum Detour {
    /// It has been parked or queued, and is no longer ours to touch.
    Parked,
    /// Its position has been moved to a landing pad.
    Landed,
    Panic(Box<Fault>),
    /// It is over, with this outcome for a host that waits for it.
    Exit(Option<Box<Error>>),
    /// The instance is over.
    Fatal(Box<Error>),
}

pub(super) type Step<T = u64> = Result<T, Detour>;

impl From<Fault> for Detour {
    #[cold]
    fn from(fault: Fault) -> Self {
        Self::Panic(Box::new(fault))
    }
}

impl From<Error> for Detour {
    #[cold]
    fn from(error: Error) -> Self {
        Self::Fatal(Box::new(error))
    }
}

impl From<GrowError> for Detour {
    #[cold]
    fn from(error: GrowError) -> Self {
        match error {
            GrowError::Overflow { limit } => Fault::StackOverflow { limit }.into(),
            other => Error::OutOfMemory(other.to_string()).into(),
        }
    }
}

/// The parts of a processor that is running a goroutine, borrowed together.
pub(super) struct Running<'a> {
    pub world: &'a World,
    pub state: &'a mut State,
    pub cache: &'a mut Cache,
}

impl Processor {
    pub fn new(stacks: Arc<Pool>, is_guest: bool) -> Self {
        Self {
            anchor: Arc::new(Anchor::new(is_guest)),
            cache: Cache::new(stacks),
            attachment: None,
            current: None,
            has_baton: false,
            aside: None,
            calls_since_stress: 0,
        }
    }

    pub fn anchor(&self) -> &Arc<Anchor> {
        &self.anchor
    }

    #[inline]
    pub(super) fn seat(&mut self) -> (&World, &mut Seat) {
        let (world, seat) = self.attachment.as_mut().expect("the processor is attached");
        (world, seat)
    }

    #[inline]
    pub(super) fn world(&self) -> &Arc<World> {
        &self.attachment.as_ref().expect("the processor is attached").0
    }

    #[inline]
    pub(super) fn goroutine(&self) -> GoroutineRef {
        self.current.expect("the processor is running a goroutine")
    }

    #[inline]
    pub(super) fn running(&mut self) -> Running<'_> {
        // SAFETY: the invariant. Collections happen only in methods that borrow the processor.
        let state = unsafe { &mut *self.goroutine().state.get() };
        let (world, _) = self.attachment.as_ref().expect("the processor is attached");
        Running { world, state, cache: &mut self.cache }
    }

    #[inline]
    pub(super) fn state(&mut self) -> &mut State {
        self.running().state
    }

    /// Takes a seat in `world`, leaving any other.
    #[inline]
    pub(super) fn join(&mut self, world: &World) -> Result<(), Error> {
        match &self.attachment {
            Some((attached, _)) if std::ptr::eq(&**attached, world) => Ok(()),
            _ => self.change_world(world),
        }
    }

    /// Joins `world`, and waits out a collection.
    #[inline]
    pub(super) fn attach(&mut self, world: &World) -> Result<(), Error> {
        self.join(world)?;
        self.seat().1.mutator.enter();
        if world.baton.is_none() {
            self.anchor.solitude.step_in();
        }
        Ok(())
    }

    /// Keeps its seat, but holds up neither a collection nor another processor.
    #[inline]
    pub(super) fn rest(&mut self) {
        self.anchor.solitude.step_out();
        self.seat().1.mutator.leave();
    }

    #[inline(never)]
    fn change_world(&mut self, world: &World) -> Result<(), Error> {
        self.detach();
        // SAFETY: it has no preconditions.
        self.anchor.thread.store(unsafe { libc::pthread_self() } as usize, Relaxed);
        let seat = world.take_seat(&self.anchor)?;
        self.anchor.globals.store(world.globals.address().get(), Relaxed);
        self.anchor.cursors.store(seat.mutator.cursors().expose_provenance(), Relaxed);
        self.attachment = Some((world.this.upgrade().expect("the world is in use"), seat));
        self.show_pool_seat();
        Ok(())
    }

    pub fn detach(&mut self) {
        let Some((world, seat)) = &self.attachment else { return };
        self.anchor.solitude.step_out();
        if world.stand_up(&self.anchor, seat) {
            self.seat().1.mutator.enter();
            self.bury_blocked(|_| {});
        }
        self.report_stacks();
        let (world, mut seat) = self.attachment.take().expect("the processor is attached");
        seat.mutator.leave();
        world.vacate(seat);
    }

    /// Runs a future, during which this thread holds up no collection.
    #[inline]
    pub fn outside(&mut self, work: impl FnOnce()) {
        match &self.attachment {
            Some((world, _)) if world.group.has_ended() => self.detach(),
            Some(_) => self.rest(),
            None => {}
        }
        self.anchor.call_foreign(work);
    }

    /// Runs a goroutine that was queued, until it parks or ends. It refuses, and gives false, if the
    /// processor that had the world to itself is not answering. Where goroutines take turns, this one
    /// has the baton, and a worker goes on with those that get it next until its time slice is over.
    #[inline]
    #[must_use]
    pub fn run(&mut self, mut goroutine: GoroutineRef) -> bool {
        if self.attach(goroutine.world()).is_err() {
            // Another processor has a seat, and will give it up.
            goroutine.world().group.scheduler.route().requeue(goroutine.into());
            return true;
        }
        if let Some((world, seat @ Seat { disturbed: Some(_), .. })) = &mut self.attachment
            && !world.await_company(seat, &self.anchor)
        {
            return false;
        }
        loop {
            self.has_baton = goroutine.world().baton.is_some();
            self.resume(goroutine);
            let Some(next) = self.pass_baton() else { return true };
            let scheduler = &self.world().group.scheduler;
            if self.anchor.yield_requested() && !self.anchor.is_guest {
                scheduler.route().requeue(next.into());
            } else if self.anchor.is_guest || self.anchor.counts_polls() {
                scheduler.route().ready(next.into());
            } else {
                goroutine = next;
                continue;
            }
            return true;
        }
    }

    /// Lets go of the baton, if it has that, and gives the goroutine that gets it.
    #[inline]
    pub(super) fn pass_baton(&mut self) -> Option<GoroutineRef> {
        let has_baton = std::mem::take(&mut self.has_baton);
        let choose = |waiting| if self.anchor.counts_polls() { random_below(waiting) } else { 0 };
        has_baton.then(|| self.world().baton.as_ref()?.pass(choose))?
    }

    #[inline(always)]
    fn resume(&mut self, goroutine: GoroutineRef) {
        self.current = Some(goroutine);
        let is_traced = self.world().tracer.get().is_some() && self.open_turn();
        let mut registers = None;
        let how = match self.world().group.admit() {
            true => self.prepare(&mut registers),
            false => Err(self.abandon()),
        };
        let how = how.or_else(|detour| self.follow(detour).then_some(Resume::Return(0)).ok_or(()));
        if let Ok(how) = how {
            self.guard_stack();
            let context = &raw mut self.state().context;
            let machine = &raw const self.anchor.machine;
            // SAFETY: the limit is set, both kinds of thread block signals, `prepare` chose `how`
            // from the way that the goroutine stopped, and the hooks expect a processor.
            let stop = unsafe { (*machine).resume(context, how, (&raw mut *self).cast()) };
            if stop == Stop::Finished {
                self.bury(None);
            }
        }
        self.current = None;
        if is_traced {
            self.close_turn();
        }
    }

    /// Does what the goroutine was waiting to do, and tells how to resume it.
    #[inline]
    fn prepare<'r>(&mut self, registers: &'r mut Option<Box<Registers>>) -> Step<Resume<'r>> {
        let state = self.state();
        match state.next {
            Next::Return => Ok(Resume::Return(0)),
            Next::Finish(wait) => self.finish_wait(wait).map(Resume::Return),
            Next::Start { closure } => self.start(closure, 0),
            Next::Finalize => match self.world().heap.take_finalizer() {
                Some(ready) => self.start(ready.payload[0], ready.object.map_or(0, HeapAddr::get)),
                None => Err(Detour::Exit(None)),
            },
            next @ (Next::Unpause | Next::Prologue) => {
                (state.next, state.pinned) = (Next::Return, false);
                if let Next::Prologue = next {
                    self.make_room()?;
                }
                *registers = self.state().extras().registers.take();
                Ok(Resume::Unpause(registers.as_ref().expect("preemption keeps the registers")))
            }
        }
    }

    #[inline]
    fn start(&mut self, closure: usize, argument: usize) -> Step<Resume<'static>> {
        let Running { world, state, cache } = self.running();
        (state.next, state.has_grown) = (Next::Return, false);
        let (stack, position) = Stack::new(cache, &world.policy, Pc(0))?;
        (state.stack, state.context.position) = (Some(stack), position);
        if self.owes_for_stacks() {
            // Paying may collect, and nothing keeps the closure alive until the first prologue.
            self.anchor.interrupt();
        }
        Ok(Resume::Start(closure, argument as u64))
    }

    /// Sets the limit for the current stack. Call it after anything that may have changed that.
    #[inline]
    pub(super) fn guard_stack(&mut self) {
        let Running { world, state, .. } = self.running();
        let trips = state.shrink_pending || world.policy.poison;
        let limit = if trips { TRIP } else { state.stack().limit().0 };
        self.anchor.set_limit(limit, self.anchor.is_guest);
    }

    /// Turns what a service or hook did into its reply to compiled code.
    #[inline(always)]
    pub(super) fn reply(&mut self, step: Step) -> Reply {
        match step {
            Ok(value) => Reply::value(value),
            Err(Detour::Parked) => Reply::SUSPEND,
            Err(detour) => self.reply_after(detour),
        }
    }

    #[cold]
    #[inline(never)]
    fn reply_after(&mut self, detour: Detour) -> Reply {
        if !self.follow(detour) {
            return Reply::SUSPEND;
        }
        self.guard_stack();
        Reply::value(0)
    }

    /// Takes a detour to its end, and says whether the goroutine then runs on.
    fn follow(&mut self, detour: Detour) -> bool {
        let error = match detour {
            Detour::Parked => return false,
            Detour::Landed => return true,
            Detour::Panic(fault) => {
                let next = self.raise(Some(*fault));
                return self.follow(next);
            }
            Detour::Exit(error) => error,
            Detour::Fatal(error) => {
                let error = error.at(|| self.last_place());
                self.world().group.end(error.clone());
                Some(Box::new(error))
            }
        };
        self.bury(error);
        false
    }

    /// Tells the world what stacks have done here. It returns an error at the hard limit.
    pub(super) fn report_stacks(&mut self) -> Option<Error> {
        let stats = std::mem::take(&mut self.cache.stats);
        self.world().account(stats)
    }

    #[inline]
    pub(super) fn owes_for_stacks(&self) -> bool {
        self.cache.stats.bytes > UNREPORTED_BYTES as isize
    }

    /// Charges for stack memory, and collects if that makes it due.
    #[cold]
    pub(super) fn settle_accounts(&mut self) -> Step<()> {
        if self.report_stacks().is_some() || self.world().heap.collection_due() {
            self.stopped(Mutator::collect);
            self.report_stacks().map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Runs `work`, in which collections may happen. The stack stays where it is.
    #[inline]
    pub(super) fn stopped<T>(&mut self, work: impl FnOnce(&mut Mutator) -> T) -> T {
        self.state().pinned = true;
        let shows_registers =
            self.world().config.scan == Scan::Conservative && self.keep_registers();
        let result = self.stepping_out(work);
        if shows_registers {
            self.state().extras().registers = None;
        }
        self.state().pinned = false;
        self.guard_stack();
        result
    }

    /// Runs `work`, which may take long, and lets other processors join the world meanwhile.
    #[inline]
    pub(super) fn stepping_out<T>(&mut self, work: impl FnOnce(&mut Mutator) -> T) -> T {
        self.anchor.solitude.step_out();
        let result = work(&mut self.seat().1.mutator);
        self.anchor.solitude.step_in();
        result
    }

    /// How the running goroutine may use channels, until it next stops.
    #[inline(always)]
    pub(super) fn company(&self) -> Company {
        if self.anchor.solitude.is_alone() { Company::Alone } else { Company::Shared }
    }

    /// Copies what the last hook kept to the goroutine, and says whether that had none yet.
    #[cold]
    pub(super) fn keep_registers(&mut self) -> bool {
        // SAFETY: they belong to this thread, and are always initialised.
        let registers = Box::new(unsafe { &*self.anchor.machine.registers() }.clone());
        let kept = &mut self.state().extras().registers;
        kept.is_none() && kept.replace(registers).is_none()
    }

    /// Allocates a zeroed array, collecting first if that is due.
    ///
    /// # Safety
    /// The layout is the program's, and the caller holds no heap pointer that the goroutine does not.
    #[inline]
    pub(super) unsafe fn allocate(&mut self, element: LayoutId, len: usize) -> Step<HeapAddr> {
        // SAFETY: the mutator has entered, and the rest is the caller's promise.
        let object = match unsafe { self.seat().1.mutator.alloc_array(element, len) } {
            Err(AllocError::Collect) => self.stopped(|mutator| {
                mutator.collect();
                // SAFETY: the same.
                unsafe { mutator.alloc_array_after_collection(element, len) }
            }),
            other => other,
        };
        object.map_err(|error| Error::from(error).into())
    }

    /// Puts the current goroutine behind the others, to go on with `next`.
    pub(super) fn give_way(&mut self, next: Next) -> Detour {
        self.state().next = next;
        let goroutine = self.goroutine();
        if goroutine.claim_baton() {
            self.world().group.scheduler.route().requeue(goroutine.into());
        }
        Detour::Parked
    }
}
