//! Return addresses on their way to becoming a [`Traceback`].

use std::ops::ControlFlow;

use gort_stacks::raw::Pc;

use super::processor::{Processor, Running};
use super::program::Code;
use crate::{Blocked, Traceback};

const EACH_END: usize = Traceback::EACH_END;

/// The first and the last frames of a walk, however long.
#[derive(Default)]
pub(super) struct Trail {
    /// The second half is a ring.
    pcs: smallvec::SmallVec<[Pc; 8]>,
    elided: usize,
}

impl Trail {
    #[inline]
    pub fn push(&mut self, pc: Pc) {
        if self.pcs.len() < 2 * EACH_END {
            return self.pcs.push(pc);
        }
        self.pcs[EACH_END + self.elided % EACH_END] = pc;
        self.elided += 1;
    }

    /// The addresses before the gap, and those after it.
    fn ends(&self) -> (&[Pc], Vec<Pc>) {
        let (first, ring) = self.pcs.split_at(self.pcs.len().min(EACH_END));
        let (newer, older) = ring.split_at(self.elided % EACH_END);
        (first, [older, newer].concat())
    }

    pub fn pcs(&self) -> impl Iterator<Item = Pc> {
        let (first, last) = self.ends();
        first.iter().copied().chain(last)
    }

    pub fn into_traceback(self, code: &Code) -> Traceback {
        let (first, last) = self.ends();
        let expand = |pcs: &[Pc]| pcs.iter().flat_map(|&pc| code.frames(pc)).collect::<Vec<_>>();
        let mut frames = expand(first);
        let gap = frames.len();
        frames.extend(expand(&last));
        Traceback { frames, elided: self.elided, gap }
    }
}

impl Processor {
    /// Visits the current goroutine's return addresses until `visit` breaks. As in Go, a deferred
    /// call sees the frames that its panic came through, although here they are gone.
    pub(super) fn visit_calls(&mut self, mut visit: impl FnMut(&Code, Pc) -> ControlFlow<()>) {
        let Running { world, state, .. } = self.running();
        let (code, stack) = (&*world.code, state.stack.as_ref().expect("it has started"));
        let mut in_flight = state.unwinding().iter().rev().peekable();
        let expand = |frame: gort_stacks::raw::Frame| match in_flight
            .next_if(|unwinding| unwinding.depth == frame.depth())
        {
            Some(unwinding) => unwinding.trail.pcs().try_for_each(|pc| visit(code, pc)),
            None => visit(code, frame.pc),
        };
        // SAFETY: the goroutine is stopped at its position.
        unsafe { stack.walk(state.context.position, code, expand) };
    }

    /// Where the current goroutine is.
    pub(super) fn traceback(&mut self) -> Traceback {
        let mut trail = Trail::default();
        self.visit_calls(|_, pc| {
            trail.push(pc);
            ControlFlow::Continue(())
        });
        trail.into_traceback(&self.world().code)
    }

    pub(super) fn report_blocked(&mut self) -> Blocked {
        self.goroutine().parked.report(self.state().id, self.traceback())
    }
}
