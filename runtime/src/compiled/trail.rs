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

    pub fn into_traceback(mut self, code: &Code) -> Traceback {
        if self.elided > 0 {
            self.pcs[EACH_END..].rotate_left(self.elided % EACH_END);
        }
        let (first, last) = self.pcs.split_at(self.pcs.len().min(EACH_END));
        let expand = |pcs: &[Pc]| pcs.iter().flat_map(|&pc| code.frames(pc)).collect::<Vec<_>>();
        let mut frames = expand(first);
        let gap = frames.len();
        frames.extend(expand(last));
        Traceback { frames, elided: self.elided, gap }
    }
}

impl Processor {
    /// Where the current goroutine is.
    pub(super) fn traceback(&mut self) -> Traceback {
        let Running { world, state, .. } = self.running();
        let (mut trail, position) = (Trail::default(), state.context.position);
        let record = |frame: gort_stacks::raw::Frame| {
            trail.push(frame.pc);
            ControlFlow::<()>::Continue(())
        };
        // SAFETY: the goroutine is stopped at its position.
        unsafe { state.stack().walk(position, &*world.code, record) };
        trail.into_traceback(&world.code)
    }

    pub(super) fn report_blocked(&mut self) -> Blocked {
        self.goroutine().parked.report(self.state().id, self.traceback())
    }
}
