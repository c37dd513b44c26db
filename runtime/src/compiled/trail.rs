//! Return addresses on their way to becoming a [`Traceback`].

use std::ops::ControlFlow;
use std::sync::Arc;

use gort_stacks::raw::Pc;

use super::abi::{Image, Inlined};
use super::goroutine::State;
use super::processor::{Processor, Running};
use super::program::Code;
use crate::{Blocked, Frame, Traceback};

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

impl State {
    /// Visits a stopped goroutine's return addresses until `visit` breaks. As in Go, a deferred call
    /// sees the frames that its panic came through, although here they are gone.
    fn visit_calls(&self, code: &Code, mut visit: impl FnMut(Pc) -> ControlFlow<()>) {
        let stack = self.stack.as_ref().expect("it has started");
        let mut in_flight = self.unwinding().iter().rev().peekable();
        let expand = |frame: gort_stacks::raw::Frame| match in_flight
            .next_if(|unwinding| unwinding.depth == frame.depth())
        {
            Some(unwinding) => unwinding.trail.pcs().try_for_each(&mut visit),
            None => visit(frame.pc),
        };
        // SAFETY: a state is borrowed only while its goroutine is stopped at its position.
        unsafe { stack.walk(self.context.position, code, expand) };
    }

    pub(super) fn traceback(&self, code: &Code) -> Traceback {
        let mut trail = Trail::default();
        self.visit_calls(code, |pc| {
            trail.push(pc);
            ControlFlow::Continue(())
        });
        trail.into_traceback(code)
    }
}

impl Processor {
    /// Visits the current goroutine's return addresses until `visit` breaks.
    pub(super) fn visit_calls(&mut self, mut visit: impl FnMut(&Code, Pc) -> ControlFlow<()>) {
        let Running { world, state, .. } = self.running();
        state.visit_calls(&world.code, |pc| visit(&world.code, pc));
    }

    /// Where the current goroutine is.
    pub(super) fn traceback(&mut self) -> Traceback {
        let Running { world, state, .. } = self.running();
        state.traceback(&world.code)
    }

    pub(super) fn report_blocked(&mut self) -> Blocked {
        let (id, traceback) = (self.state().id, self.traceback());
        self.goroutine().parked.report(id, traceback, &self.world().group.scheduler.source)
    }
}

impl Code {
    /// The return address that has this low half, if there is one.
    pub(super) fn return_address(&self, low: u32) -> Option<Pc> {
        let start = self.image.code.as_ptr().addr();
        let offset = low.wrapping_sub(start as u32);
        let site = self.image.sites.binary_search_by_key(&offset, |site| site.offset);
        (low != 0 && site.is_ok()).then_some(Pc(start + offset as usize))
    }

    /// The first of these calls that is not the library's, or else the first.
    pub(super) fn innermost_of_user(&self, frames: impl Iterator<Item = Frame>) -> Option<Frame> {
        frames.min_by_key(|frame| self.image.library_files.contains(&frame.file))
    }

    /// What to call a goroutine that starts at this address, if that can be told before it runs.
    pub(super) fn name_of_entry(&self, address: usize) -> Option<Arc<str>> {
        let Image { code, functions, exports, library_files, .. } = &self.image;
        if let Some(export) = exports.iter().find(|export| export.code == address) {
            return Some(export.name.as_str().into());
        }
        let offset = address - code.as_ptr().addr();
        let function = &functions[functions.partition_point(|it| it.code.end <= offset)];
        if !function.is_wrapper {
            return Some(function.name.clone());
        }
        let is_body = |call: &&Inlined| {
            call.parent == 0 && !call.is_wrapper && !library_files.contains(&call.file)
        };
        function.inlined.iter().find(is_body).map(|call| call.name.clone())
    }
}
