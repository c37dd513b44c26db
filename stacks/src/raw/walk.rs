//! The one walker, which copying, scanning, unwinding and tracebacks share.

use std::ops::ControlFlow;

use super::stack::{Link, link_of};
use super::{FrameMap, FrameMaps, Pc, Position, Stack, StackAddr, WORD};

/// One frame of a stopped stack.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'maps> {
    /// Where its function is stopped.
    pub pc: Pc,
    /// Its frame pointer.
    pub fp: StackAddr,
    /// Its map.
    pub map: &'maps FrameMap,
    /// The bytes of the blocks that are older than its own.
    pub(super) older_bytes: usize,
    link: StackAddr,
}

impl Frame<'_> {
    /// Its distance from the start of the stack, which names the frame however the stack moves.
    #[inline]
    pub fn depth(&self) -> usize {
        self.older_bytes + (self.link - self.fp)
    }
}

impl Stack {
    /// Visits the frames from the newest to the oldest, across segments, until `visit` breaks.
    /// A frame's saved frame pointer is read after its visit, which may therefore correct it.
    ///
    /// # Safety
    /// The stack is [stopped](Stack).
    #[inline]
    pub unsafe fn walk<'maps, T>(
        &self,
        position: Position,
        maps: &'maps impl FrameMaps,
        mut visit: impl FnMut(Frame<'maps>) -> ControlFlow<T>,
    ) -> Option<T> {
        let Position { sp: mut return_slot, mut fp } = position;
        let (mut link, mut older_bytes) = (link_of(&self.block), self.older_bytes);
        let mut previous: Option<(Pc, &FrameMap)> = None;
        loop {
            while return_slot + WORD == link {
                // SAFETY: every block starts with a link.
                let record = unsafe { &*link.as_ptr::<Link>() };
                let older = record.older.as_ref()?;
                (return_slot, link) = (record.return_slot, link_of(older));
                older_bytes -= older.size();
            }
            // SAFETY: this is the position's own word, or the one above a frame pointer.
            let pc = Pc(unsafe { return_slot.read() });
            // Deep stacks are recursive ones, so most frames are like the last.
            let map = match previous {
                Some((same, map)) if same == pc => map,
                _ => maps.find(pc),
            };
            previous = Some((pc, map));
            if let ControlFlow::Break(found) = visit(Frame { pc, fp, map, older_bytes, link }) {
                return Some(found);
            }
            return_slot = fp + WORD;
            // SAFETY: a frame pointer addresses its caller's.
            fp = StackAddr(unsafe { fp.read() });
        }
    }
}
