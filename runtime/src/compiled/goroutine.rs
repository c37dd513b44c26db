//! The record of a compiled goroutine.
//!
//! A million of these may be parked, so what few goroutines need is kept in [`Extras`]. A goroutine
//! that has not started has no stack.

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::SeqCst;

use gort_stacks::arch::{Context, Registers};
use gort_stacks::raw::Stack;

use super::World;
use super::baton::Baton;
use super::errand::Errand;
use super::leaks::Origin;
use super::services::Wait;
use super::shared::Shared;
use super::unwind::Unwinding;
use crate::scheduler::source::Moment;
use crate::wait::{Parked, Sleeper, Waiter};

pub(crate) struct Goroutine {
    /// It belongs to the processor that runs the goroutine, or to the collector while the world is
    /// stopped.
    pub(super) state: UnsafeCell<State>,
    pub(super) sleeper: Sleeper,
    pub(super) waiter: Waiter,
    /// The value of a blocked channel operation, if it is small.
    pub(super) mailbox: UnsafeCell<[usize; 2]>,
    pub(super) parked: Parked,
    world: NonNull<World>,
    life: AtomicU8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Life {
    Alive,
    /// Dead, and kept by a seat for its next goroutine.
    Spare,
    /// Dead, and in the instance's free list, which a collection empties.
    Free,
}

#[derive(Default)]
pub(super) struct State {
    pub context: Context,
    pub stack: Option<Stack>,
    pub next: Next,
    pub id: u64,
    pub origin: Origin,
    pub extras: Option<Box<Extras>>,
    /// Where it is stopped, pointers into its stack are in registers, or held by Rust code.
    pub pinned: bool,
    /// A collection found it pinned, and left the shrinking to its next prologue.
    pub shrink_pending: bool,
    /// It has needed more room. Otherwise a large stack is only one that it inherited.
    pub has_grown: bool,
}

/// What a goroutine does when it next runs.
#[derive(Clone, Copy, Default)]
pub(super) enum Next {
    /// Return from the service that it called, which is also what a running goroutine has here.
    #[default]
    Return,
    Start {
        closure: usize,
    },
    /// Run the next finalizer that is ready.
    Finalize,
    /// Go on from a loop poll.
    Unpause,
    /// Go on from a prologue, which has yet to get its room.
    Prologue,
    Finish(Wait),
}

#[derive(Default)]
pub(super) struct Extras {
    /// Panics and exits in flight, oldest first.
    pub unwinding: Vec<Unwinding>,
    /// The registers of a goroutine that was preempted.
    pub registers: Option<Box<Registers>>,
    /// The cases of a blocked select.
    pub cases: Vec<Waiter>,
    /// Their values, or one that does not fit in the mailbox.
    pub values: Vec<usize>,
    /// How many of those words, at the front, are of values that hold pointers.
    pub traced_words: usize,
    pub deadline: Option<Moment>,
    /// The host's call that the goroutine belongs to.
    pub errand: Option<Shared<Errand>>,
    /// It is the one that the host called.
    pub is_caller: bool,
    /// It counts toward the limit on goroutines.
    pub is_counted: bool,
    pub runs_finalizers: bool,
    /// What a trace calls it.
    pub function: Option<Arc<str>>,
}

impl Extras {
    /// Makes its goroutine the one that the host called.
    #[inline]
    pub fn carry(&mut self, errand: Shared<Errand>) {
        (self.errand, self.is_caller) = (Some(errand), true);
    }

    /// Whether it has never held a panic, registers or a wait.
    #[inline]
    pub fn is_bare(&self) -> bool {
        self.unwinding.capacity() + self.cases.capacity() + self.values.capacity() == 0
            && self.registers.is_none()
            && self.function.is_none()
    }
}

impl State {
    #[inline]
    pub fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    #[inline]
    pub fn stack(&mut self) -> &mut Stack {
        self.stack.as_mut().expect("a goroutine that has started has a stack")
    }

    #[inline]
    pub fn unwinding(&self) -> &[Unwinding] {
        self.extras.as_ref().map_or(&[], |extras| &extras.unwinding)
    }
}

/// A record. Its world frees it, and only once it is dead; the world outlives its goroutines.
#[derive(Clone, Copy)]
pub(crate) struct GoroutineRef(NonNull<Goroutine>);

// SAFETY: the record's fields say who may use them.
unsafe impl Send for GoroutineRef {}
// SAFETY: the same.
unsafe impl Sync for GoroutineRef {}

impl Deref for GoroutineRef {
    type Target = Goroutine;

    #[inline]
    fn deref(&self) -> &Goroutine {
        // SAFETY: references are held only by the world, and on behalf of a live goroutine.
        unsafe { self.0.as_ref() }
    }
}

impl GoroutineRef {
    pub(super) fn allocate(world: &World, life: Life) -> Self {
        Self(NonNull::from(Box::leak(Box::new(Goroutine {
            state: UnsafeCell::default(),
            sleeper: Sleeper::default(),
            waiter: Waiter::default(),
            mailbox: UnsafeCell::default(),
            parked: Parked::default(),
            world: world.into(),
            life: AtomicU8::new(life as u8),
        }))))
    }

    /// # Safety
    /// The goroutine is dead, and no copy of this is used again.
    pub(super) unsafe fn free(self) {
        // SAFETY: it came from a box.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }

    pub fn into_raw(self) -> NonNull<()> {
        self.0.cast()
    }

    /// # Safety
    /// `raw` is from [`GoroutineRef::into_raw`].
    pub unsafe fn from_raw(raw: NonNull<()>) -> Self {
        Self(raw.cast())
    }

    /// Queues a goroutine that is new, or whose sleeper the caller has claimed.
    #[inline]
    pub fn ready(self) {
        if self.claim_baton() {
            self.world().group.scheduler.route().ready(self.into());
        }
    }

    /// Says whether the scheduler may have a goroutine that is ready. If not, it now waits its turn.
    #[inline]
    pub(super) fn claim_baton(self) -> bool {
        #[inline(never)]
        fn claim(goroutine: GoroutineRef, baton: &Baton<GoroutineRef>) -> bool {
            baton.claim(goroutine, || goroutine.world().hurry_guests()).is_some()
        }
        self.world().baton.as_ref().is_none_or(|baton| claim(self, baton))
    }
}

impl Goroutine {
    #[inline]
    pub(super) fn world(&self) -> &World {
        // SAFETY: the world frees its records before it goes.
        unsafe { self.world.as_ref() }
    }

    #[inline]
    pub(super) fn is(&self, life: Life) -> bool {
        self.life.load(SeqCst) == life as u8
    }

    #[inline]
    pub(super) fn set_life(&self, life: Life) {
        self.life.store(life as u8, std::sync::atomic::Ordering::Release);
    }
}
