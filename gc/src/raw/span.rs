//! A span: equal slots, a mark byte for each, and a frontier of allocation.
//!
//! ```text
//! marks   e 0 0 e e 0 0 0 e 0 0 0      e: the epoch of the collection that last marked the slot
//! slots   # # # # # # . . # . . .      #: allocated
//!                     ^ frontier
//! ```
//! A slot is allocated if it is marked or lies before the frontier. Marking writes the other epoch,
//! so the old marks still tell which slots were allocated, and the sweep then clears them.
//!
//! Invariant: a span has one user at a time. That is the holder of the space's lock, a mutator
//! whose cursor is in it, a sweeper that has claimed it, or the collector while the world is
//! stopped. Markers share it, and write only marks.

use super::layout::{DropFn, Scan};
use super::layouts::{Layouts, Shape, ShapeId};
use super::size_class::BLOCK;
use super::{POISON, WORD};
use std::cell::Cell;
use std::mem;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicU8;

/// The value of a mark. It alternates from one collection to the next, and is never zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Epoch(pub u8);

impl Epoch {
    pub const FIRST: Self = Self(1);

    pub fn next(self) -> Self {
        Self(self.0 ^ 3)
    }
}

/// Dividing by a slot's size is a multiplication and this shift, exact for spans up to 1 MiB.
const RECIPROCAL_SHIFT: u32 = 40;

/// The table's entry for a block. Only that of a span's first block says more than `blocks`, and
/// that of a free block is zero.
#[repr(align(64))]
pub(super) struct Record {
    /// A byte for each slot, and one for the waste after the last.
    marks: Cell<Option<NonNull<u8>>>,
    /// Zero in a span of one slot.
    reciprocal: Cell<usize>,
    slot_size: Cell<usize>,
    scan: Cell<Scan>,
    /// In a mixed span, the shape of each slot.
    shapes: Cell<Option<NonNull<ShapeId>>>,
    /// In a mixed span, that of any shape that has one.
    drop: Cell<Option<DropFn>>,
    /// The span's length, or in its later blocks the distance back to the first.
    blocks: Cell<u32>,
    slots: Cell<u16>,
    frontier: Cell<u16>,
    /// No slot from here on is marked.
    marked_end: Cell<u16>,
    shape: Cell<ShapeId>,
    /// The epoch for which the span was made, or claimed for sweeping.
    swept: Cell<Epoch>,
    /// Whether the free slots are untouched since the system zeroed them.
    zeroed: Cell<bool>,
}

const _: () = assert!(size_of::<Record>() == 64);

/// What a new span is to hold.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub blocks: usize,
    pub slot_size: usize,
    /// `MIXED` for a span that is one large object.
    pub shape: ShapeId,
    pub scan: Scan,
    pub drop: Option<DropFn>,
}

impl Plan {
    pub fn slots(&self) -> usize {
        self.blocks * BLOCK / self.slot_size
    }
}

#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub start: usize,
    record: &'a Record,
}

impl<'a> Span<'a> {
    #[inline(always)]
    pub fn new(start: usize, record: &'a Record) -> Self {
        Self { start, record }
    }

    pub fn create(self, plan: &Plan, epoch: Epoch, zeroed: bool) {
        let (record, slots) = (self.record, plan.slots());
        record.marks.set(Some(leak(vec![0; slots + 1])));
        let reciprocal = (1usize << RECIPROCAL_SHIFT).div_ceil(plan.slot_size);
        record.reciprocal.set(if slots == 1 { 0 } else { reciprocal });
        record.slot_size.set(plan.slot_size);
        record.scan.set(plan.scan);
        record.drop.set(plan.drop);
        record.blocks.set(plan.blocks as u32);
        record.slots.set(slots as u16);
        record.frontier.set(0);
        record.marked_end.set(0);
        record.shape.set(plan.shape);
        record.swept.set(epoch);
        record.zeroed.set(zeroed);
    }

    /// Makes this block's record lead back to the start of its span, or with 0 to nothing.
    pub fn set_blocks_from_start(self, blocks: usize) {
        self.record.blocks.set(blocks as u32);
    }

    pub fn destroy(self) {
        let slots = self.slots();
        // SAFETY: both tables were leaked with these lengths, and are taken out of the record.
        unsafe {
            unleak(self.record.marks.take(), slots + 1);
            unleak(self.record.shapes.take(), slots);
        }
    }

    #[inline(always)]
    pub fn exists(self) -> bool {
        self.record.marks.get().is_some()
    }

    /// For a block where no span starts: how far back its span does, if it has one.
    #[inline(always)]
    pub fn blocks_from_start(self) -> Option<usize> {
        Some(self.blocks()).filter(|&blocks| blocks > 0)
    }

    #[inline(always)]
    pub fn blocks(self) -> usize {
        self.record.blocks.get() as usize
    }

    #[inline(always)]
    pub fn slot_size(self) -> usize {
        self.record.slot_size.get()
    }

    pub fn slots(self) -> usize {
        self.record.slots.get().into()
    }

    pub fn shape(self) -> ShapeId {
        self.record.shape.get()
    }

    /// The bytes that the span takes outside the arena.
    pub fn side_bytes(self) -> usize {
        let per_slot = if self.record.shapes.get().is_some() { 3 } else { 1 };
        self.slots() * per_slot + self.blocks() * size_of::<Record>()
    }

    /// The slot that holds `address`, which is in the span.
    #[inline(always)]
    pub fn slot_of(self, address: usize) -> usize {
        ((address - self.start) * self.record.reciprocal.get()) >> RECIPROCAL_SHIFT
    }

    #[inline(always)]
    pub fn address_of(self, slot: usize) -> usize {
        self.start + slot * self.slot_size()
    }

    /// # Safety
    /// The span must exist, and `slot` must come from [`slot_of`](Self::slot_of).
    #[inline(always)]
    pub unsafe fn mark(self, slot: usize) -> &'a AtomicU8 {
        // SAFETY: there is a byte for every address in the span.
        unsafe { self.record.marks.get().unwrap_unchecked().add(slot).cast().as_ref() }
    }

    /// Whether `address`, which is in the span, is inside an object. Cursors must be flushed.
    pub fn holds_object_at(self, address: usize) -> bool {
        let slot = self.slot_of(address);
        // SAFETY: the address is in the span.
        let marked = unsafe { self.mark(slot) }.load(std::sync::atomic::Ordering::Relaxed) != 0;
        address < self.address_of(self.slots())
            && (marked || slot < self.record.frontier.get().into())
    }

    /// How to scan the slots, which may be [`Scan::MIXED`].
    #[inline(always)]
    pub fn scan(self) -> Scan {
        self.record.scan.get()
    }

    /// The shape of a slot, if the span is mixed.
    #[inline]
    pub fn mixed_shape(self, slot: usize, layouts: &Layouts) -> Option<&Shape> {
        let shapes = self.record.shapes.get().filter(|_| slot < self.slots())?;
        // SAFETY: the table has an entry for each slot.
        Some(layouts.shape(unsafe { shapes.add(slot).read() }))
    }

    /// Lets the span take objects of any shape in its class.
    pub fn make_mixed(self) {
        let shape = self.record.shape.replace(ShapeId::MIXED);
        self.record.shapes.set(Some(leak(vec![shape; self.slots()])));
        self.record.scan.set(Scan::MIXED);
    }

    /// The marks that can be set. Only the span's one user may call this, and keep one at a time.
    fn marks(self) -> &'a mut [u8] {
        let marks = self.record.marks.get().expect("the span exists");
        // SAFETY: no marker runs, and the span has no other user.
        unsafe {
            NonNull::slice_from_raw_parts(marks, self.record.marked_end.get().into()).as_mut()
        }
    }

    /// Allocates the next free slots that are side by side, at most `most` bytes of them unless one
    /// is larger, and zeroes them.
    #[inline]
    pub fn take_run(self, id: ShapeId, most: usize, layouts: &Layouts) -> Option<Range<usize>> {
        let (record, marks) = (self.record, &*self.marks());
        let find = |from, to: usize, marked| find(&marks[..to.min(marks.len())], from, marked);
        let frontier = record.frontier.get().into();
        let first = find(frontier, marks.len(), false).unwrap_or(frontier.max(marks.len()));
        if first == self.slots() {
            return None;
        }
        let limit = self.slots().min(first + self.slot_of(self.start + most).max(1));
        let end = find(first + 1, limit, true).unwrap_or(limit);
        record.frontier.set(end as u16);
        // Among survivors runs are short, and the next one would be a wait for memory.
        find(end, marks.len().min(end + WORD), false)
            .inspect(|&next| super::arch::prefetch(self.address_of(next)));
        if let Some(shapes) = record.shapes.get() {
            // SAFETY: the table has an entry for each slot, and the span has no other user.
            unsafe {
                NonNull::slice_from_raw_parts(shapes.add(first), end - first).as_mut().fill(id)
            };
            record.drop.set(record.drop.get().or(layouts.shape(id).drop));
        }
        let run = self.address_of(first)..self.address_of(end);
        if !record.zeroed.get() {
            // SAFETY: the slots are free.
            unsafe { fill(run.clone(), 0) };
        }
        Some(run)
    }

    /// Frees the last `slots` slots of the last run, which were never used.
    pub fn give_back(self, slots: usize) {
        self.record.frontier.update(|frontier| frontier - slots as u16);
    }

    /// Claims the span for sweeping, unless that is done or it is younger than the marks.
    pub fn claim(self, epoch: Epoch) -> bool {
        self.record.swept.replace(epoch) != epoch
    }

    /// Frees the objects that `epoch` did not mark, and counts the others.
    pub fn sweep(self, epoch: Epoch, poison: bool, layouts: &Layouts) -> usize {
        let record = self.record;
        let frontier = record.frontier.replace(0);
        record.marked_end.update(|end| end.max(frontier));
        record.zeroed.set(false);
        let marks = self.marks();
        if poison || record.drop.get().is_some() {
            for (slot, &mark) in marks.iter().enumerate() {
                if mark != epoch.0 && (mark != 0 || slot < frontier.into()) {
                    self.bury(slot, poison, layouts);
                }
            }
        }
        // A byte can count this many, which lets the loop be vectorised.
        let live = marks.chunks_mut(128).map(|marks| {
            usize::from(marks.iter_mut().fold(0u8, |live, mark| {
                *mark &= epoch.0;
                live.wrapping_add(u8::from(*mark != 0))
            }))
        });
        live.sum()
    }

    fn bury(self, slot: usize, poison: bool, layouts: &Layouts) {
        let object = self.address_of(slot);
        let drop =
            self.mixed_shape(slot, layouts).map_or(self.record.drop.get(), |shape| shape.drop);
        if let Some(drop) = drop {
            // The panic hook has reported a panic, and the thread that sweeps is not to blame.
            // SAFETY: the object is dead, and this sweep frees its slot.
            let outcome =
                panic::catch_unwind(|| unsafe { drop(ptr::with_exposed_provenance_mut(object)) });
            // Dropping the panic's payload could panic in turn.
            mem::forget(panic::catch_unwind(AssertUnwindSafe(|| mem::drop(outcome))));
        }
        if poison {
            // SAFETY: the object is dead.
            unsafe { fill(object..object + self.slot_size(), POISON) };
        }
    }
}

/// The first slot from `from` on that is marked, or that is not. It tries eight at a time, since among
/// survivors a test of each could not be predicted.
#[inline(always)]
fn find(marks: &[u8], from: usize, marked: bool) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; WORD]);
    let (words, rest) = marks.get(from..)?.as_chunks();
    let in_word = |(index, &bytes)| {
        // An epoch is 1 or 2.
        let word = u64::from_le_bytes(bytes);
        let wanted = (word | word >> 1) & ONES ^ if marked { 0 } else { ONES };
        (wanted != 0).then(|| index * WORD + wanted.trailing_zeros() as usize / 8)
    };
    let in_rest =
        || Some(words.len() * WORD + rest.iter().position(|&mark| (mark != 0) == marked)?);
    Some(from + words.iter().enumerate().find_map(in_word).or_else(in_rest)?)
}

/// # Safety
/// The range must be heap memory that holds no object.
#[inline]
pub(super) unsafe fn fill(range: Range<usize>, byte: u8) {
    // SAFETY: nothing else uses the range.
    unsafe { ptr::with_exposed_provenance_mut::<u8>(range.start).write_bytes(byte, range.len()) }
}

fn leak<T>(table: Vec<T>) -> NonNull<T> {
    NonNull::from(Box::leak(table.into_boxed_slice())).cast()
}

/// # Safety
/// `table` must come from [`leak`], with this length, and not be used again.
unsafe fn unleak<T>(table: Option<NonNull<T>>, len: usize) {
    // SAFETY: this is the box that was leaked.
    drop(
        table.map(|table| unsafe {
            Box::from_raw(ptr::slice_from_raw_parts_mut(table.as_ptr(), len))
        }),
    );
}
