//! Marking: from roots to all that they reach.
//!
//! A marker sets an object's mark byte when it first sees a pointer to it, and pushes the object on
//! its stack unless it is pointer-free. Marks are plain loads and stores, so two markers may both
//! push an object, which is harmless and far cheaper than an atomic exchange.
//!
//! An object near the last one scanned is probably cached, and is scanned at once. A distant one is
//! prefetched, and waits in a short queue while others are scanned.

use super::arena::{Arena, BlockId};
use super::gang::Gang;
use super::layout::{Pattern, Pointers, Scan};
use super::prefetch_queue::PrefetchQueue;
use super::span::{Epoch, Span};
use super::{HeapAddr, Layout, Layouts, WORD};
use std::ops::AddAssign;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The first capacity of a marker's stack. A tiny one could share a cache line with another's.
const STACK: usize = 512;

/// A stack deeper than this is turned over.
const DEEP: usize = 4096;

/// How many bytes from the last object count as near.
const NEAR: usize = 1024;

/// A large array is scanned this many words at a time, so that the rest of it can be shared and
/// the stack stays short.
const CHUNK_WORDS: usize = 2048;

/// How many objects a marker scans between looks at the other markers.
const STINT: usize = 256;

/// An object, or the rest of a large one, that is marked and not yet scanned.
#[derive(Clone, Copy, Default)]
pub(super) struct Grey {
    address: usize,
    scan: Scan,
}

impl Grey {
    /// Its start, and about the last word that scanning it needs soon, which may be in the next cache line.
    #[inline(always)]
    fn ends(self) -> [usize; 2] {
        let words = self.scan.mask().map_or(8, |mask| (mask as u16 | 1).ilog2() as usize);
        [self.address, self.address + words * WORD]
    }
}

/// What was marked. An object that two markers reached at the same moment counts twice.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub bytes: usize,
    pub objects: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.objects += other.objects;
    }
}

pub(super) type MarkerGang = Gang<Vec<Grey>, Tally>;

/// The marks of the collection in progress. One exists only while the world is stopped.
pub struct Marks {
    arena: Arena,
    end: BlockId,
    epoch: Epoch,
}

impl Marks {
    /// # Safety
    /// The result may be used only during this stop of the world, with every cursor flushed and
    /// every span swept. `end` must be the end of the arena's blocks.
    pub(super) unsafe fn new(arena: Arena, end: BlockId, epoch: Epoch) -> Self {
        Self { arena, end, epoch }
    }

    /// # Safety
    /// As for [`new`](Self::new).
    pub(super) unsafe fn duplicate(&self) -> Self {
        Self { ..*self }
    }

    #[inline(always)]
    fn span_of<'a>(&self, address: usize) -> Option<Span<'a>> {
        let block = self.arena.block_of(address);
        // SAFETY: the block has been handed out, and no span changes while the world is stopped.
        if block < self.end { unsafe { self.arena.span_over(block) } } else { None }
    }

    /// Whether the object that holds `address` survives. What is outside the heap always does.
    pub fn is_live(&self, address: HeapAddr) -> bool {
        match self.span_of(address.0) {
            Some(span) => {
                // SAFETY: the address is in the span.
                unsafe { span.mark(span.slot_of(address.0)) }.load(Relaxed) == self.epoch.0
            }
            None => self.arena.block_of(address.0) >= self.end,
        }
    }
}

/// One thread's part in marking. The host and trace functions tell it of pointers.
pub struct Marker {
    marks: Marks,
    layouts: Arc<Layouts>,
    stack: Vec<Grey>,
    greys: PrefetchQueue<Grey>,
    /// The address of the last object scanned.
    last: usize,
    /// The depth at which the stack is next turned over.
    too_deep: usize,
    tally: Tally,
}

impl Marker {
    pub(super) fn new(marks: Marks, layouts: Arc<Layouts>) -> Self {
        let (greys, tally) = Default::default();
        Self {
            marks,
            layouts,
            stack: Vec::with_capacity(STACK),
            greys,
            last: 0,
            too_deep: DEEP,
            tally,
        }
    }

    /// Keeps alive the object that `word` points to or into. Null, and anything else outside the
    /// heap, is ignored.
    ///
    /// # Safety
    /// If `word` is inside the heap, it must be inside an object that has not been freed.
    #[inline(always)]
    pub unsafe fn mark(&mut self, word: usize) {
        let Some(span) = self.marks.span_of(word) else { return };
        let slot = span.slot_of(word);
        // SAFETY: the address is in the span.
        let mark = unsafe { span.mark(slot) };
        if mark.load(Relaxed) != self.marks.epoch.0 {
            let grey = Grey { address: span.address_of(slot), scan: span.scan() };
            self.tally += Tally { bytes: span.slot_size(), objects: 1 };
            mark.store(self.marks.epoch.0, Relaxed);
            if grey.scan != Scan::NOTHING {
                self.stack.push(grey);
            }
        }
    }

    /// Keeps alive the object that `word` points to or into, if there is one. It may be any number.
    #[inline]
    pub fn mark_conservative(&mut self, word: usize) {
        if self.marks.span_of(word).is_some_and(|span| span.holds_object_at(word)) {
            // SAFETY: the slot is allocated.
            unsafe { self.mark(word) }
        }
    }

    /// Marks from `count` values of `layout` that lie side by side outside the heap.
    ///
    /// # Safety
    /// The values must be readable, and each pointer in them fit for [`mark`](Self::mark).
    pub unsafe fn mark_range(&mut self, start: *const u8, layout: &Layout, count: usize) {
        // SAFETY: the caller vouches for the values.
        unsafe {
            match &layout.pointers {
                Pointers::None => {}
                Pointers::Pattern(pattern) => {
                    let words = count * layout.size() / WORD;
                    self.scan_pattern(start.cast(), pattern, 0, words, words);
                }
                Pointers::Traced(trace) => {
                    (0..count).for_each(|index| trace(start.add(index * layout.size()), self));
                }
            }
        }
    }

    /// Marks all that `words` lead to before it returns, and gives the bytes that were not marked
    /// until now. It is for [dependent roots](super::Host::scan_dependent_roots).
    ///
    /// # Safety
    /// Each word must be fit for [`mark`](Self::mark).
    pub unsafe fn mark_and_measure(&mut self, words: &[usize]) -> usize {
        let before = self.tally.bytes;
        // SAFETY: the caller vouches for the words.
        words.iter().for_each(|&word| unsafe { self.mark(word) });
        self.drain(usize::MAX);
        self.tally.bytes - before
    }

    /// Whether the object that holds `address` has been marked so far.
    pub fn is_marked(&self, address: HeapAddr) -> bool {
        self.marks.is_live(address)
    }

    /// Marks what the object that holds `address` points to, but not the object.
    ///
    /// # Safety
    /// As for [`mark`](Self::mark).
    pub(super) unsafe fn mark_referents(&mut self, address: HeapAddr) {
        if let Some(span) =
            self.marks.span_of(address.0).filter(|span| span.scan() != Scan::NOTHING)
        {
            let address = span.address_of(span.slot_of(address.0));
            self.stack.push(Grey { address, scan: span.scan() });
        }
    }

    pub(super) fn marks(&self) -> &Marks {
        &self.marks
    }

    pub(super) fn tally(&self) -> Tally {
        self.tally
    }

    /// Scans about `objects` objects, and says whether that was all of them.
    pub(super) fn drain(&mut self, objects: usize) -> bool {
        (0..objects / STINT).any(|_| self.stint())
    }

    /// Going down a list leaves each node's other objects on the stack, which would then take as
    /// much memory as the list. Turned over, it gives those first.
    fn bound_stack(&mut self) {
        if self.stack.len() > self.too_deep {
            self.stack.reverse();
            self.too_deep = 2 * self.stack.len();
        } else if self.stack.len() < DEEP / 2 {
            self.too_deep = DEEP;
        }
    }

    fn stint(&mut self) -> bool {
        self.bound_stack();
        let (mut last, mut budget) = (self.last, STINT);
        while budget > 0 {
            let grey = match self.stack.pop() {
                Some(grey) if grey.address.wrapping_sub(last).wrapping_add(NEAR) < 2 * NEAR => grey,
                Some(grey) => match self.greys.exchange(grey, grey.ends()) {
                    Some(oldest) => oldest,
                    None => continue,
                },
                None => match self.greys.pop() {
                    Some(grey) => grey,
                    None => return true,
                },
            };
            last = grey.address;
            let depth = self.stack.len();
            // SAFETY: greys are objects, whose pointers their owner keeps valid.
            budget = budget.saturating_sub(unsafe { self.scan(grey) });
            // A parent that was allocated before its children is followed by the first of them.
            // Taking that one next walks memory in order.
            if let Some([first, .., top]) = self.stack.get_mut(depth..)
                && first.address.wrapping_sub(last) < top.address.wrapping_sub(last).min(NEAR)
                && first.address != last
            {
                std::mem::swap(first, top);
            }
        }
        self.last = last;
        false
    }

    /// Marks as a busy member of `gang` until all its work is done.
    pub(super) fn drain_with(&mut self, gang: &MarkerGang) {
        loop {
            while !self.stint() {
                if gang.is_hungry() && self.stack.len() + self.greys.len() > 1 {
                    gang.offer(self.split_work());
                }
            }
            match gang.next(std::mem::take(&mut self.tally)) {
                Ok(work) => self.stack.extend(work),
                Err(total) => return self.tally = total,
            }
        }
    }

    /// Takes every other grey. In a tree each leads to twice the work of the one above it, so the
    /// lower half of the stack would be nearly everything.
    fn split_work(&mut self) -> Vec<Grey> {
        self.stack.extend(std::iter::from_fn(|| self.greys.pop()));
        let mut turns = [true, false].into_iter().cycle();
        self.stack.extract_if(.., |_| turns.next() == Some(true)).collect()
    }

    /// Scans a grey, and says about how many small objects that was worth.
    #[inline(always)]
    unsafe fn scan(&mut self, Grey { address, mut scan }: Grey) -> usize {
        if scan == Scan::MIXED {
            scan = self.scan_in_mixed_span(address);
            if scan == Scan::NOTHING {
                return 1;
            }
        }
        let object = HeapAddr(address).as_ptr::<usize>();
        // SAFETY: `scan` describes this object, and the layouts outlive the marker.
        unsafe {
            match scan.mask() {
                Some(mask) => self.scan_mask(object, mask),
                None => match &scan.layout().pointers {
                    Pointers::Traced(trace) => trace(object.cast(), self),
                    Pointers::Pattern(pattern) => return self.scan_chunk(address, scan, pattern),
                    Pointers::None => {}
                },
            }
        }
        1
    }

    fn scan_in_mixed_span(&self, address: usize) -> Scan {
        let span = self.marks.span_of(address).expect("a grey is in a span");
        let shape = span.mixed_shape(span.slot_of(address), &self.layouts);
        shape.map_or(Scan::NOTHING, |shape| shape.scan)
    }

    #[inline(always)]
    unsafe fn scan_mask(&mut self, words: *const usize, mut mask: usize) {
        while mask != 0 {
            // SAFETY: the caller's mask names readable words that are pointers.
            unsafe { self.mark(words.add(mask.trailing_zeros() as usize).read()) };
            mask &= mask - 1;
        }
    }

    #[inline(never)]
    unsafe fn scan_chunk(&mut self, address: usize, scan: Scan, pattern: &Pattern) -> usize {
        let span = self.marks.span_of(address).expect("a grey is in a span");
        let object = span.address_of(span.slot_of(address));
        let (from, words) = ((address - object) / WORD, span.slot_size() / WORD);
        let depth = self.stack.len();
        let stop = words.min(from + CHUNK_WORDS);
        // SAFETY: the pattern describes the whole slot.
        let next =
            unsafe { self.scan_pattern(HeapAddr(object).as_ptr(), pattern, from, stop, words) };
        if next < words {
            // Below what this chunk found, so that that is dealt with first.
            self.stack.push(Grey { address: object + next * WORD, scan });
            let top = self.stack.len() - 1;
            self.stack.swap(depth, top);
        }
        1 + (next - from) / 8
    }

    /// Scans from word `next`, which is 0 or was returned by an earlier call, to about `stop`, and
    /// never past `end`. Returns where to go on.
    unsafe fn scan_pattern(
        &mut self,
        words: *const usize,
        pattern: &Pattern,
        mut next: usize,
        stop: usize,
        end: usize,
    ) -> usize {
        const BITS: usize = usize::BITS as usize;
        let mut phase = if next == 0 { 0 } else { next % pattern.period };
        while next < stop {
            let stride = BITS.min(pattern.period - phase).min(end - next);
            let mask = pattern.bits[phase / BITS] & (usize::MAX >> (BITS - stride));
            // SAFETY: the mask stops at the end of the caller's words.
            unsafe { self.scan_mask(words.add(next), mask) };
            next += stride;
            phase = if phase + stride == pattern.period { 0 } else { phase + stride };
        }
        next
    }
}
