//! A mutator's allocation state: a cursor for each shape.
//!
//! The cursors are a mapping with room for every possible shape, of which only the pages in use
//! take memory. So the table never moves, and an index into it needs no check.
//!
//! Invariant: a cursor is all zero, or its `end` is the frontier of a span that it is the user of.
//! A cache is used by its mutator while that has entered, and by the collector in a stop.

use super::arena::Arena;
use super::heap::Shared;
use super::layouts::ShapeId;
use super::marker::Tally;
use super::span::{Plan, Span};
use super::{Exhausted, HeapAddr};
use memmap2::{MmapOptions, MmapRaw};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The most that is zeroed, and counted as allocated, ahead of need.
const RUN: usize = 4 << 10;

/// How much a mutator allocates before it tells the pacer, whose counter all threads share.
const REPORT_EVERY: usize = 32 << 10;

/// The zeroed slots that a mutator has left for one shape.
///
/// To allocate: `object = next; if object + stride > end { slow path } else { next += stride }`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Cursor {
    /// The address of the next object.
    pub next: usize,
    /// The address after the last slot.
    pub end: usize,
}

impl Cursor {
    #[inline(always)]
    pub(crate) fn bump(&mut self, stride: usize) -> Option<HeapAddr> {
        let (object, next) = (self.next, self.next.wrapping_add(stride));
        (next <= self.end).then(|| {
            self.next = next;
            HeapAddr(object)
        })
    }
}

#[repr(align(64))]
pub(super) struct Cache {
    cursors: MmapRaw,
    /// The shapes whose cursors are not zero.
    in_use: RefCell<Vec<ShapeId>>,
    unreported: Cell<usize>,
    // Other threads read these for the statistics.
    bytes: AtomicUsize,
    objects: AtomicUsize,
}

// SAFETY: the handshake gives the cells one user at a time, and orders their accesses.
unsafe impl Sync for Cache {}

impl Cache {
    fn new() -> Result<Self, Exhausted> {
        let len = (usize::from(ShapeId::MIXED.0) + 1) * size_of::<Cursor>();
        let cursors = MmapRaw::from(MmapOptions::new().len(len).no_reserve_swap().map_anon()?);
        // A kernel that has no huge pages refuses the advice, and does not need it.
        #[cfg(target_os = "linux")]
        let _ = cursors.advise(memmap2::Advice::NoHugePage);
        let (bytes, objects) = Default::default();
        Ok(Self { cursors, in_use: RefCell::default(), unreported: Cell::new(0), bytes, objects })
    }

    pub fn cursors(&self) -> *mut Cursor {
        self.cursors.as_mut_ptr().cast()
    }

    fn cursor(&self, shape: ShapeId) -> &Cell<Cursor> {
        // SAFETY: there is a cursor for every id, and the cache has one user.
        unsafe { &*self.cursors().add(shape.0.into()).cast() }
    }

    fn span_of(arena: Arena, cursor: Cursor) -> Option<Span<'static>> {
        // SAFETY: a cursor that is not zero is the user of the span that it ends in.
        cursor.end.checked_sub(1).and_then(|last| unsafe { arena.span_over(arena.block_of(last)) })
    }

    pub fn unreported(&self) -> usize {
        self.unreported.get()
    }

    /// Gives an empty cursor a new run, and allocates from it.
    #[inline]
    pub fn refill(&self, heap: &Shared, id: ShapeId) -> Result<HeapAddr, Exhausted> {
        // Under stress no slot is left over, so that every allocation comes here to be counted.
        let most = if heap.settings.stress.is_some() { 0 } else { RUN };
        let mut span = Self::span_of(heap.arena, self.cursor(id).get());
        let first_use = span.is_none();
        loop {
            if let Some(span) = span
                && let Some(run) = span.take_run(id, most, &heap.layouts)
            {
                if first_use {
                    self.in_use.borrow_mut().push(id);
                }
                self.cursor(id).set(Cursor { next: run.start + span.slot_size(), end: run.end });
                return Ok(self.count(heap, span, run));
            }
            let shape = heap.layouts.shape(id);
            let (blocks, slot_size) = (shape.class.blocks(), shape.class.size());
            let plan = Plan { blocks, slot_size, shape: id, scan: shape.scan, drop: shape.drop };
            span = Some(heap.take_span(&plan)?);
        }
    }

    /// Allocates an object that has a span to itself.
    pub fn alloc_alone(&self, heap: &Shared, plan: &Plan) -> Result<HeapAddr, Exhausted> {
        let span = heap.take_span(plan)?;
        let run = span.take_run(plan.shape, 0, &heap.layouts).expect("a new span has room");
        Ok(self.count(heap, span, run))
    }

    #[inline]
    fn count(&self, heap: &Shared, span: Span<'_>, run: Range<usize>) -> HeapAddr {
        let objects = span.slot_of(span.start + run.len() - 1) + 1;
        self.bytes.store(self.bytes.load(Relaxed) + run.len(), Relaxed);
        self.objects.store(self.objects.load(Relaxed) + objects, Relaxed);
        self.unreported.update(|bytes| bytes + run.len());
        if self.unreported.get() >= REPORT_EVERY {
            heap.pacer.allocated(self.unreported.take());
        }
        HeapAddr(run.start)
    }

    /// Gives the unused part of every run back to its span.
    pub fn flush(&self, arena: Arena) {
        for &shape in &*self.in_use.borrow() {
            let cursor @ Cursor { next, end } = self.cursor(shape).get();
            let span = Self::span_of(arena, cursor).expect("the cursor is in use");
            let slots = (end - next) / span.slot_size();
            span.give_back(slots);
            self.cursor(shape).set(Cursor { next, end: next });
            self.bytes.store(self.bytes.load(Relaxed) - (end - next), Relaxed);
            self.objects.store(self.objects.load(Relaxed) - slots, Relaxed);
            self.unreported.update(|bytes| bytes.saturating_sub(end - next));
        }
    }

    /// Flushes the cursors, and lets go of their spans.
    fn reset(&self, arena: Arena) {
        self.flush(arena);
        self.in_use
            .borrow_mut()
            .drain(..)
            .for_each(|shape| self.cursor(shape).set(Cursor::default()));
        self.unreported.set(0);
    }
}

/// A heap's caches. That of a dropped mutator is kept as it is for the next, so that a mutator can
/// be dropped during a collection, and a new one is cheap.
#[derive(Default)]
pub(super) struct Caches {
    all: Vec<Arc<Cache>>,
    spare: Vec<Arc<Cache>>,
}

impl Caches {
    pub fn take(&mut self) -> Result<Arc<Cache>, Exhausted> {
        if let Some(cache) = self.spare.pop() {
            return Ok(cache);
        }
        let cache = Arc::new(Cache::new()?);
        self.all.push(cache.clone());
        Ok(cache)
    }

    pub fn give_back(&mut self, cache: Arc<Cache>) {
        self.spare.push(cache);
    }

    /// All that has ever been allocated.
    pub fn allocated(&self) -> Tally {
        let sum =
            |of: fn(&Cache) -> &AtomicUsize| self.all.iter().map(|c| of(c).load(Relaxed)).sum();
        Tally { bytes: sum(|cache| &cache.bytes), objects: sum(|cache| &cache.objects) }
    }

    /// # Safety
    /// The world must be stopped.
    pub unsafe fn flush(&self, arena: Arena) {
        self.all.iter().for_each(|cache| cache.flush(arena));
    }

    /// # Safety
    /// The world must be stopped.
    pub unsafe fn reset(&self, arena: Arena) {
        self.all.iter().for_each(|cache| cache.reset(arena));
    }
}
