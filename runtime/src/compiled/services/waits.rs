//! What a parked goroutine is waiting for, and how the wait is finished or undone.

use gort_stacks::raw::{Stack, StackAddr, WORD};

use crate::compiled::goroutine::{Goroutine, GoroutineRef, Next, State};
use crate::compiled::processor::{Processor, Step};
use crate::scheduler::Timer;
use crate::scheduler::source::Moment;
use crate::wait::channel::{Company, withdraw};
use crate::wait::{Operation, Sleeper, Wake};

#[derive(Clone, Copy)]
pub(in crate::compiled) enum Wait {
    /// A send, or a receive into `place`. The goroutine's own waiter describes it.
    Exchange {
        place: Place,
        traced_words: u32,
    },
    /// The cases and their values are in the extras, and so is the deadline.
    Select {
        cases: Place,
    },
    Gate,
}

/// An address that may be in a stack that moves. Only a stack's newest block does, so an address in
/// that is kept as its distance from the top, negated.
#[derive(Clone, Copy)]
pub(in crate::compiled) struct Place(isize);

impl Place {
    #[inline]
    pub fn new(address: u64, stack: &Stack) -> Self {
        let block = stack.newest_block();
        let origin = if block.contains(&StackAddr(address as usize)) { block.end.0 } else { 0 };
        Self((address as usize).wrapping_sub(origin) as isize)
    }

    #[inline]
    pub fn address(self, stack: &Stack) -> u64 {
        let origin = if self.0 < 0 { stack.newest_block().end.0 } else { 0 };
        origin.wrapping_add_signed(self.0) as u64
    }
}

impl Wait {
    /// Reports the words of the values that are on their way to or from the goroutine.
    ///
    /// # Safety
    /// The goroutine is in this wait, and the world is stopped.
    pub unsafe fn scan_values(
        self,
        goroutine: &Goroutine,
        state: &State,
        mark: &mut impl FnMut(usize),
    ) {
        // Only compiled goroutines exchange values that hold pointers, and those are stopped. Rust
        // may be writing to others, which are therefore not read.
        let (values, words) = match self {
            Self::Exchange { traced_words, .. } => {
                (goroutine.waiter.value.get().cast_const().cast(), traced_words as usize)
            }
            Self::Select { .. } => {
                let extras = state.extras.as_ref().expect("a select has extras");
                (extras.values.as_ptr(), extras.traced_words)
            }
            _ => return,
        };
        // SAFETY: the wait's storage has that many words, all initialised.
        (0..words).for_each(|index| mark(unsafe { values.add(index).read() }));
    }
}

impl GoroutineRef {
    /// Commits the running goroutine to a wait. Once another thread can claim the sleeper, the
    /// caller must not touch the goroutine's state.
    #[inline]
    pub(super) fn park(
        &self,
        state: &mut State,
        wait: Wait,
        operation: Operation,
        on_rust_handle: bool,
    ) -> &Sleeper {
        state.next = Next::Finish(wait);
        self.parked.set(operation, on_rust_handle, &self.world().group.scheduler.source);
        // SAFETY: it is running, so its last wait is over. It is cancelled only when no compiled
        // code of its instance can run, so only Rust could race with that.
        unsafe {
            self.sleeper.arm(Wake::Compiled(*self), operation.is_single() && !on_rust_handle)
        };
        &self.sleeper
    }

    pub(super) fn timer(&self, deadline: Moment) -> Timer {
        Timer { deadline, sleeper: &raw const self.sleeper }
    }
}

pub(super) fn words(bytes: usize) -> usize {
    bytes.div_ceil(WORD)
}

impl Processor {
    /// Completes the service in which the goroutine parked, and gives its result.
    #[inline]
    pub(in crate::compiled) fn finish_wait(&mut self, wait: Wait) -> Step {
        self.state().next = Next::Return;
        match wait {
            Wait::Exchange { place, .. } => self.finish_exchange(place),
            Wait::Select { cases } => {
                self.cancel_wait(wait, self.company());
                self.finish_select(cases)
            }
            Wait::Gate => self.finish_gate(),
        }
    }

    /// Takes the goroutine, whose sleeper has been claimed, out of every list.
    pub(in crate::compiled) fn cancel_wait(&mut self, wait: Wait, company: Company) {
        let goroutine = self.goroutine();
        let running = self.running();
        // SAFETY: the arguments of the service keep the channels alive.
        unsafe {
            match wait {
                Wait::Exchange { .. } => withdraw(std::slice::from_ref(&goroutine.waiter), company),
                Wait::Select { .. } => {
                    let extras = running.state.extras();
                    withdraw(&extras.cases, company);
                    if let Some(deadline) = extras.deadline.take() {
                        running.world.group.scheduler.cancel_timer(goroutine.timer(deadline));
                    }
                }
                Wait::Gate => running.world.gates.withdraw(&goroutine.waiter),
            }
        }
    }
}
