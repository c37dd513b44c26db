//! Finding a stack's roots for a collector.
//!
//! A precise scan reports the live pointers of each frame, and those of each object that is live or
//! that a reported pointer leads to. Pointers lead only to their own frame or an older one, so one
//! walk from the newest frame finds them all, carrying the targets that it has not reached yet.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::{ControlFlow, Range};

use bitvec::vec::BitVec;

use super::stack::{Link, link_of};
use super::{Frame, FrameMaps, Pc, PointerMap, Position, Stack, StackAddr, WORD};

/// Nothing is ever mapped in the first page.
const LOWEST_POINTER: usize = 4096;

/// A word that may keep an object alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// A live pointer that is not null, and does not lead into this stack.
    Precise(usize),
    /// A word that may be anything.
    Conservative(usize),
}

/// A small integer that was found where a map promised a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadPointer {
    /// Where its frame is stopped.
    pub pc: Pc,
    /// The word of the frame, as a [`PointerMap`] counts.
    pub word: isize,
    /// The integer.
    pub value: usize,
}

impl Stack {
    /// Reports every word in use.
    ///
    /// # Safety
    /// The stack is [stopped](Stack).
    pub unsafe fn scan_conservatively(&self, position: Position, mut report: impl FnMut(Root)) {
        // SAFETY: the caller's promise.
        self.used_ranges(position).for_each(|used| unsafe { report_all(used, &mut report) });
    }

    /// Reports the live pointers, and every word that an opaque frame could use. The scan is
    /// complete even if it returns an error.
    ///
    /// # Safety
    /// The stack is [stopped](Stack).
    pub unsafe fn scan(
        &self,
        position: Position,
        maps: &impl FrameMaps,
        report: impl FnMut(Root),
    ) -> Result<(), BadPointer> {
        let mut ranges = self.used_ranges(position);
        let mut scan = Scan {
            block: ranges.next().expect("a stack has a block"),
            targets: BinaryHeap::new(),
            older: ranges.map(|used| (used.start, (used.end, Vec::new()))).collect(),
            scanned: BitVec::new(),
            under_opaque: false,
            bad: None,
            report,
        };
        let visit = |frame| {
            scan.frame(frame);
            ControlFlow::<()>::Continue(())
        };
        // SAFETY: the caller's promise.
        unsafe { self.walk(position, maps, visit) };
        scan.bad.map_or(Ok(()), Err)
    }

    /// The part of each block that holds frames, newest first.
    fn used_ranges(&self, position: Position) -> impl Iterator<Item = Range<StackAddr>> {
        std::iter::successors(Some(position.sp..link_of(&self.block)), |newer| {
            // SAFETY: each range ends at the link of a block that `self` owns.
            let link = unsafe { &*newer.end.as_ptr::<Link>() };
            Some(link.return_slot..link_of(link.older.as_ref()?))
        })
    }
}

/// # Safety
/// The range is in a stopped stack.
unsafe fn report_all(range: Range<StackAddr>, report: &mut impl FnMut(Root)) {
    for slot in (range.start.0..range.end.0).step_by(WORD) {
        // SAFETY: the caller's promise.
        report(Root::Conservative(unsafe { StackAddr(slot).read() }));
    }
}

/// A precise scan in progress. It is given only frames of a stopped stack.
struct Scan<R> {
    block: Range<StackAddr>,
    /// Where pointers lead in this block, lowest first.
    targets: BinaryHeap<Reverse<StackAddr>>,
    /// The end of each older block and its targets, by its start.
    older: BTreeMap<StackAddr, (StackAddr, Vec<Reverse<StackAddr>>)>,
    scanned: BitVec,
    /// A newer frame was opaque, so any object may be pointed to.
    under_opaque: bool,
    bad: Option<BadPointer>,
    report: R,
}

impl<R: FnMut(Root)> Scan<R> {
    #[inline]
    fn frame(&mut self, frame: Frame) {
        if !self.block.contains(&frame.fp) {
            let (&start, _) = self.older.range(..=frame.fp).next_back().expect("it is in a block");
            let (end, targets) = self.older.remove(&start).expect("it was just found");
            (self.block, self.targets) = (start..end, targets.into());
        }
        if frame.map.opaque {
            self.under_opaque = true;
            // SAFETY: this is the frame's own extent.
            return unsafe { report_all(frame.fp - frame.map.size..frame.fp, &mut self.report) };
        }
        self.pointers(&frame, &frame.map.pointers);
        if frame.map.objects.is_empty() {
            while self.next_target(&frame).is_some() {}
        } else {
            self.objects(&frame);
        }
    }

    fn objects(&mut self, frame: &Frame) {
        let objects = &frame.map.objects;
        self.scanned.clear();
        self.scanned.extend_from_bitslice(&frame.map.live_objects);
        for index in frame.map.live_objects.iter_ones() {
            self.pointers(frame, &objects[index].pointers);
        }
        while let Some(target) = self.next_target(frame) {
            let index = objects.partition_point(|object| frame.fp.word(object.words.end) <= target);
            if let Some(object) = objects.get(index)
                && frame.fp.word(object.words.start) <= target
                && !self.scanned.replace(index, true)
            {
                self.pointers(frame, &object.pointers);
            }
        }
        if self.under_opaque {
            // These may as well be dead, and hold pointers to what has been freed.
            for index in self.scanned.iter_zeros() {
                objects[index].pointers.for_each(frame.fp, |slot| {
                    // SAFETY: a map names only words of its frame.
                    (self.report)(Root::Conservative(unsafe { slot.read() }))
                });
            }
        }
    }

    #[inline]
    fn next_target(&mut self, frame: &Frame) -> Option<StackAddr> {
        let &Reverse(lowest) = self.targets.peek()?;
        (lowest < frame.fp).then(|| self.targets.pop()).map(|_| lowest)
    }

    #[inline]
    fn pointers(&mut self, frame: &Frame, map: &PointerMap) {
        map.for_each(frame.fp, |slot| {
            // SAFETY: a map names only words of its frame.
            let value = unsafe { slot.read() };
            let target = StackAddr(value);
            if value < LOWEST_POINTER {
                if value != 0 {
                    let word = (slot.0 as isize - frame.fp.0 as isize) / WORD as isize;
                    self.bad.get_or_insert(BadPointer { pc: frame.pc, word, value });
                }
            } else if self.block.contains(&target) {
                if self.targets.peek() != Some(&Reverse(target)) {
                    self.targets.push(Reverse(target));
                }
            } else if let Some((_, (end, targets))) = self.older.range_mut(..=target).next_back()
                && target < *end
            {
                targets.push(Reverse(target));
            } else {
                (self.report)(Root::Precise(value));
            }
        });
    }
}
