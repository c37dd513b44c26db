//! A goroutine's visit to a Rust function.
//!
//! A visit starts with the goroutine still *in* its instance: it holds up collections, and keeps the
//! baton. To *step aside* is to let go of both. A function that may block does that first. One that
//! is [brief](super::Extern::brief) does it only if it calls something of ours that could wait, so
//! it costs next to nothing, and may still call back.

use std::any::Any;
use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;

use gort_gc::raw::{HeapAddr, Root};
use smallvec::{SmallVec, smallvec};

use super::errand::Errand;
use super::external::Manner;
use super::goroutine::Next;
use super::processor::{Detour, Processor, Step};
use super::services::ChannelObject;
use super::{Extern, Remote, World};
use crate::{Channel, Error, Fault};

thread_local! {
    /// The processor of the innermost visit that is not a quick one.
    static VISITOR: Cell<Option<NonNull<Processor>>> = const { Cell::new(None) };
}

/// What an [`Extern`] may know of the goroutine that calls it.
pub struct Visit(pub(super) Option<NonNull<Processor>>);

/// Why an [`Extern`] gives no result. A [`Fault`] panics, and an [`Error`] ends the instance.
pub struct Halt(pub(super) Detour);

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self(fault.into())
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self(error.into())
    }
}

/// What a processor keeps while its goroutine, whose state a collection may then use, is aside.
pub(super) struct Aside {
    errand: Option<Arc<Errand>>,
}

/// Lets the instance go on without the goroutine that is visiting this thread, if one is.
#[inline]
pub(crate) fn step_aside() {
    // SAFETY: the processor waits for the visit to end, and nothing else borrows it meanwhile.
    VISITOR.get().inspect(|&(mut processor)| unsafe { processor.as_mut() }.step_aside());
}

impl Visit {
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
    pub fn errand(&self) -> Option<Arc<Errand>> {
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
            let object = processor.allocate(processor.world().code.channel, 1).map_err(Halt)?;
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
    #[inline]
    pub(super) unsafe fn visit(
        &mut self,
        function: &Extern,
        arguments: &[u64],
        results: &mut [u64],
    ) -> Step {
        if function.manner == Manner::Quick {
            // SAFETY: the caller's promise.
            return unsafe { function.call_on(&Visit(Some(self.into())), arguments, results) };
        }
        if function.manner == Manner::Blocking {
            self.step_aside();
        }
        // A collection may read the frame meanwhile, so the results wait elsewhere.
        let mut values: SmallVec<[u64; 4]> = smallvec![0; results.len()];
        let (anchor, this) = (Arc::as_ptr(&self.anchor), NonNull::from(&mut *self));
        let outer = VISITOR.replace(Some(this));
        // SAFETY: the processor keeps its anchor, and the rest is the caller's promise.
        let step = unsafe {
            (*anchor).call_foreign(|| function.call_on(&Visit(Some(this)), arguments, &mut values))
        };
        VISITOR.set(outer);
        let has_turn = self.aside.is_none() || self.step_back();
        results.iter_mut().zip(values).for_each(|(result, value)| *result = value);
        match () {
            _ if self.world().group.has_ended() => Err(self.abandon()),
            _ if has_turn => step,
            _ => Err(self.await_baton(step)),
        }
    }

    fn errand(&mut self) -> Option<Arc<Errand>> {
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

    /// Takes `step` as far as needs no compiled code, and then queues the goroutine.
    #[cold]
    fn await_baton(&mut self, step: Step) -> Detour {
        match step.map_err(|detour| match detour {
            Detour::Panic(fault) => self.raise(Some(*fault)),
            other => other,
        }) {
            Ok(_) | Err(Detour::Landed) => self.give_way(Next::Return),
            Err(detour) => detour,
        }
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
