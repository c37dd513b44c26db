//! A goroutine's visit to a Rust function.
//!
//! A visit starts with the goroutine still *in* its instance: it holds up collections, and keeps the
//! baton. To *step aside* is to let go of both. A function that may block does that first. One that
//! is [brief](super::Extern::brief) does it only if it calls something of ours that could wait, so
//! it costs next to nothing, and may still call back.

use std::any::Any;
use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;

use gort_gc::raw::{HeapAddr, Root};

use super::errand::Errand;
use super::external::Manner;
use super::goroutine::Next;
use super::processor::{Detour, Processor, Step};
use super::services::ChannelObject;
use super::shared::Shared;
use super::{Extern, Remote, World};
use crate::{Channel, Error, Fault};

/// The most results that wait on the thread's stack.
const FEW: usize = 3;

pub(super) type Outcome = Result<(), Halt>;

thread_local! {
    /// The processor of the innermost visit that is not a quick one.
    static VISITOR: Cell<Option<NonNull<Processor>>> = const { Cell::new(None) };
}

/// What an [`Extern`] may know of the goroutine that calls it.
pub struct Visit(pub(super) Option<NonNull<Processor>>);

/// Why an [`Extern`] gives no result. A [`Fault`] panics, and an [`Error`] ends the instance.
pub struct Halt(pub(super) Box<Detour>);

impl From<Halt> for Detour {
    #[cold]
    fn from(halt: Halt) -> Self {
        *halt.0
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self(Box::new(fault.into()))
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self(Box::new(error.into()))
    }
}

/// What a processor keeps while its goroutine, whose state a collection may then use, is aside.
pub(super) struct Aside {
    errand: Option<Shared<Errand>>,
}

/// Lets the instance go on without the goroutine that is visiting this thread, if one is.
#[inline]
pub(crate) fn step_aside() {
    // SAFETY: the processor waits for the visit to end, and nothing else borrows it meanwhile.
    VISITOR.get().inspect(|&(mut processor)| unsafe { processor.as_mut() }.step_aside());
}

impl Visit {
    #[inline]
    pub(super) fn current<R>(look: impl FnOnce(&Self) -> R) -> Option<R> {
        VISITOR.get().map(|processor| look(&Self(Some(processor))))
    }

    /// Lends the processor to `work`, which runs no code but ours.
    #[inline]
    fn with<R>(&self, work: impl FnOnce(&mut Processor) -> R) -> R {
        // SAFETY: as in `step_aside`.
        work(unsafe { self.0.expect("an instance makes the call").as_mut() })
    }

    #[inline]
    fn world(&self) -> &World {
        // SAFETY: the processor stays attached during the visit.
        unsafe { &*self.with(|processor| Arc::as_ptr(processor.world())) }
    }

    /// The first of the instance's [belongings](super::Instance::with_belongings) that is a `T`.
    #[inline]
    pub fn belonging<T: Any>(&self) -> Option<&T> {
        self.world().belongings.find()
    }

    /// The instance.
    pub fn instance(&self) -> Remote {
        Remote(self.world().this.clone())
    }

    /// The call that the goroutine belongs to, which may be over.
    pub fn errand(&self) -> Option<impl Deref<Target = Errand> + Clone + Send + Sync + use<>> {
        self.with(|processor| processor.errand())
    }

    /// Makes a goroutine that was started during a call belong to none.
    ///
    /// # Panics
    /// If it has stepped aside.
    pub fn leave_errand(&self) {
        let _errand = self.inside(|processor| {
            let extras = processor.state().extras.as_mut()?;
            extras.errand.take_if(|_| !extras.is_caller)
        });
    }

    /// Lets the instance go on until the function returns.
    ///
    /// # Panics
    /// In a [quick](Extern::quick) function.
    pub fn step_aside(&self) {
        assert_eq!(VISITOR.get(), self.0, "a quick function cannot step aside");
        step_aside();
    }

    /// Keeps an object alive.
    ///
    /// # Safety
    /// `object` is one of the call's pointer arguments, and is in the heap.
    pub unsafe fn root(&self, object: *mut u8) -> Root {
        // SAFETY: the call keeps it alive.
        unsafe { self.world().heap.root(HeapAddr(object.expose_provenance())) }
    }

    /// An object by which compiled code can use `channel`. Only the function's result keeps it alive.
    ///
    /// # Panics
    /// If the goroutine has stepped aside.
    pub fn share<T: bytemuck::Pod>(&self, channel: &Channel<T>) -> Result<*mut u8, Halt> {
        let Some(raw) = channel.raw.clone() else { return Ok(std::ptr::null_mut()) };
        // SAFETY: the layout is that of the value that is written, and the call is a stop.
        self.inside(|processor| unsafe {
            let object = processor.allocate(processor.world().code.channel, 1);
            let object = object.map_err(|detour| Halt(detour.into()))?;
            object.as_ptr::<ChannelObject>().write(ChannelObject::shared(raw));
            Ok(object.as_ptr())
        })
    }

    fn inside<R>(&self, work: impl FnOnce(&mut Processor) -> R) -> R {
        self.with(|processor| {
            assert!(processor.aside.is_none(), "the goroutine has stepped aside");
            work(processor)
        })
    }
}

impl Processor {
    /// Calls a Rust function for the current goroutine.
    ///
    /// # Safety
    /// The arguments are ones that it expects, and `results` has a word for each of its results.
    #[inline(always)]
    pub(super) unsafe fn visit(
        &mut self,
        function: &Extern,
        arguments: &[u64],
        results: &mut [u64],
    ) -> Step {
        if function.manner == Manner::Quick {
            // SAFETY: the caller's promise.
            unsafe { function.call_on(&Visit(Some(self.into())), arguments, results) }?;
            return Ok(0);
        }
        if function.manner == Manner::Blocking {
            self.step_aside();
        }
        if results.len() > FEW {
            // SAFETY: the caller's promise.
            return unsafe { self.visit_for_many(function, arguments, results) };
        }
        let mut values = [0; FEW];
        // SAFETY: the same.
        let outcome = unsafe { self.go_abroad(function, arguments, &mut values[..results.len()]) };
        self.come_home(outcome, || {
            // A loop over `results` would become a call of memcpy, which takes longer than all the rest.
            (0..FEW).for_each(|at| _ = results.get_mut(at).map(|result| *result = values[at]))
        })
    }

    /// # Safety
    /// As for [`Processor::visit`].
    #[inline(never)]
    unsafe fn visit_for_many(
        &mut self,
        function: &Extern,
        words: &[u64],
        results: &mut [u64],
    ) -> Step {
        let mut values = vec![0; results.len()];
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.go_abroad(function, words, &mut values) };
        self.come_home(outcome, || results.copy_from_slice(&values))
    }

    /// A collection may read the frame during this, so `results` must be elsewhere.
    ///
    /// # Safety
    /// As for [`Processor::visit`].
    #[inline(always)]
    unsafe fn go_abroad(
        &mut self,
        function: &Extern,
        words: &[u64],
        results: &mut [u64],
    ) -> Outcome {
        let (anchor, this) = (Arc::as_ptr(&self.anchor), NonNull::from(self));
        let outer = VISITOR.replace(Some(this));
        // SAFETY: the processor keeps its anchor, and the rest is the caller's promise.
        let outcome = unsafe {
            (*anchor).call_foreign(|| function.call_on(&Visit(Some(this)), words, results))
        };
        VISITOR.set(outer);
        outcome
    }

    #[inline(always)]
    fn come_home(&mut self, outcome: Outcome, deliver: impl FnOnce()) -> Step {
        // If the instance has ended, one that never left is interrupted as any other is.
        if self.aside.is_none() {
            deliver();
            return Ok(outcome.map(|()| 0)?);
        }
        let has_turn = self.step_back();
        deliver();
        self.go_on(outcome, has_turn)
    }

    #[inline(never)]
    fn go_on(&mut self, outcome: Outcome, has_turn: bool) -> Step {
        if self.world().group.has_ended() {
            return Err(self.abandon());
        }
        // Unwinding needs no turn, until it lands in compiled code.
        match outcome.map_err(Detour::from) {
            step if has_turn => step.map(|()| 0),
            Err(Detour::Panic(fault)) => match self.raise(Some(*fault)) {
                Detour::Landed => Err(self.give_way(Next::Return)),
                detour => Err(detour),
            },
            Err(detour) => Err(detour),
            Ok(()) => Err(self.give_way(Next::Return)),
        }
    }

    fn errand(&mut self) -> Option<Shared<Errand>> {
        match &self.aside {
            Some(aside) => aside.errand.clone(),
            None => self.state().extras.as_ref()?.errand.clone(),
        }
    }

    #[inline(never)]
    fn step_aside(&mut self) {
        if self.aside.is_none() {
            self.aside = Some(Aside { errand: self.errand() });
            self.state().pinned = true;
            self.rest();
            if let Some(next) = self.pass_baton() {
                self.world().group.scheduler.route().ready(next.into());
            }
        }
    }

    /// Undoes [`Processor::step_aside`], and says whether the goroutine may run at once.
    #[inline(never)]
    fn step_back(&mut self) -> bool {
        self.aside = None;
        self.seat().1.mutator.enter();
        self.anchor.solitude.step_in();
        self.state().pinned = false;
        self.guard_stack();
        let Some(baton) = &self.world().baton else { return true };
        self.has_baton = baton.try_take(self.anchor.is_guest);
        self.has_baton
    }
}

/// What the host keeps with an instance.
#[derive(Default)]
pub(super) struct Belongings(pub Vec<Box<dyn Any + Send + Sync>>);

impl Belongings {
    #[inline]
    pub fn find<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|belonging| belonging.downcast_ref())
    }
}

impl Drop for Belongings {
    /// The last to let go of an instance may be a worker, which must outlive any panic.
    fn drop(&mut self) {
        self.0.drain(..).for_each(|belonging| _ = Fault::catch(|| drop(belonging)));
    }
}
