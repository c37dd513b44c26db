//! Where a table's blocks are.
//!
//! A small block is an object of the heap. If entries hold pointers, the word before it is its map.
//! A large one is *outside*: a mapping that grows without being copied, and is charged to the heap.
//!
//! Invariant: a block that its table gives up stays addressable until a collection finds that no
//! frame points into it. An outside one gives back its pages and its charge at once.

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use gort_gc::raw::{AllocError, Bump, Exhausted, External, HeapAddr, LayoutId};
use gort_maps::raw::{Shape, Storage, system};
use gort_stacks::raw::WORD;

use super::MapObject;
use crate::compiled::World;
use crate::compiled::processor::Processor;

/// The least size of an outside block. Anything smaller is copied in well under a millisecond.
pub(super) const LARGE: usize = 2 << 20;

/// The outside blocks of an instance, by address.
pub(super) type Outside = BTreeMap<usize, Block>;

pub(super) struct Block {
    pub start: NonNull<u8>,
    pub layout: Layout,
    pub owner: HeapAddr,
    /// What the heap has been told of it, which is zero once its table has given it up.
    pub charge: usize,
    /// Whether this collection has found a frame that points into it.
    pub is_held: AtomicBool,
}

// SAFETY: the block is plain memory, which this owns.
unsafe impl Send for Block {}
// SAFETY: likewise.
unsafe impl Sync for Block {}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it came from `system`, and nothing points into it any more.
        unsafe { system::release(self.start, self.layout) }
    }
}

/// Who asks for memory. It lasts for one operation, during which its processor is not otherwise used.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// `None` for a collection, which cannot allocate in the heap.
    processor: Option<NonNull<Processor>>,
    may_ask: bool,
}

impl Source {
    pub const COLLECTOR: Self = Self { processor: None, may_ask: false };

    /// It refuses memory when a collection is due.
    #[inline(always)]
    pub fn asking(processor: &mut Processor) -> Self {
        Self { processor: Some(processor.into()), may_ask: true }
    }

    /// It refuses memory only if there is none.
    #[inline(always)]
    pub fn insisting(processor: &mut Processor) -> Self {
        Self { may_ask: false, ..Self::asking(processor) }
    }

    pub fn may_ask(self) -> bool {
        self.may_ask
    }

    /// A zeroed object, if one is at hand.
    #[inline(always)]
    pub fn bump(self, bump: Option<Bump>) -> Option<HeapAddr> {
        // SAFETY: the processor's mutator has entered, and a kind's bumps are from its heap.
        unsafe { self.processor?.as_mut().seat().1.mutator.bump(bump?) }
    }

    /// A zeroed array of one of the kind's layouts.
    #[inline]
    pub fn allocate(self, element: LayoutId, len: usize) -> Option<HeapAddr> {
        // SAFETY: the processor is running a goroutine, so its mutator has entered.
        unsafe {
            let (world, seat) = self.processor?.as_mut().seat();
            let object = match self.may_ask {
                true => seat.mutator.alloc_array(element, len),
                false => seat.mutator.alloc_array_after_collection(element, len),
            };
            object.map_err(|error| world.note_refusal(error)).ok()
        }
    }
}

impl World {
    #[cold]
    fn note_refusal(&self, error: AllocError) {
        if error != AllocError::Collect {
            *self.maps.refusal.lock() = Some(error);
        }
    }
}

/// Knows a table's shape, if it can, when it is compiled.
pub(super) trait Shaped: Copy {
    const SHAPE: Option<Shape>;

    #[inline(always)]
    fn of(map: &MapObject) -> Shape {
        Self::SHAPE.unwrap_or(map.kind().shape)
    }
}

impl Shaped for () {
    const SHAPE: Option<Shape> = None;
}

#[derive(Clone, Copy)]
pub(super) struct Store<'a, S> {
    map: &'a MapObject,
    source: Source,
    shaped: PhantomData<S>,
}

impl<'a> Store<'a, ()> {
    pub fn any(map: &'a MapObject, source: Source) -> Self {
        Self::new(map, source)
    }

    #[inline(always)]
    fn allocate_block(self, layout: Layout) -> Option<NonNull<u8>> {
        if layout.size() >= LARGE || self.source.processor.is_none() {
            // SAFETY: a table asks for no empty block.
            return self.go_outside(layout, 0, || unsafe { system::allocate(layout) });
        }
        let kind = self.map.kind();
        let before = usize::from(kind.has_pointers);
        let object = match self
            .source
            .bump(kind.bucket_bump.filter(|_| layout.size() == kind.shape.bucket_size()))
        {
            Some(object) => object,
            None => self.source.allocate(kind.block, before + layout.size().div_ceil(WORD))?,
        };
        // SAFETY: the object has the words that were asked for.
        unsafe {
            kind.world.heap.store(object.as_ptr(), self.map.address() * before);
            NonNull::new(object.as_ptr::<usize>().add(before).cast())
        }
    }

    /// Charges for the block that `make` gives, less what has been `paid`, and lists it.
    #[cold]
    fn go_outside(
        self,
        layout: Layout,
        paid: usize,
        make: impl FnOnce() -> Option<NonNull<u8>>,
    ) -> Option<NonNull<u8>> {
        let (world, charge) = (self.map.kind().world, system::footprint(layout));
        let more = charge.saturating_sub(paid);
        if self.source.may_ask && world.heap.collection_due() {
            return None;
        }
        if more > 0 {
            world
                .heap
                .charge(External::Maps, more)
                .map_err(|error| world.note_refusal(error))
                .ok()?;
        }
        let Some(start) = make() else {
            let cause = Exhausted::System(std::io::ErrorKind::OutOfMemory);
            world.note_refusal(AllocError::OutOfMemory { requested: layout.size(), cause });
            world.heap.refund(External::Maps, more);
            return None;
        };
        world.heap.refund(External::Maps, paid.saturating_sub(charge));

        let (owner, is_held) = (HeapAddr(self.map.address()), false.into());
        let block = Block { start, layout, owner, charge, is_held };
        world.maps.outside.write().insert(start.as_ptr().expose_provenance(), block);
        Some(start)
    }

    #[inline]
    fn is_outside(self, block: NonNull<u8>) -> bool {
        !self.map.kind().world.heap.contains(HeapAddr(block.addr().get()))
    }

    /// Leaves an outside block to the collector, and returns its charge.
    fn give_up(self, block: NonNull<u8>) -> usize {
        let mut outside = self.map.kind().world.maps.outside.write();
        std::mem::take(&mut outside.get_mut(&block.addr().get()).expect("it is listed").charge)
    }

    #[inline]
    unsafe fn release_block(self, block: NonNull<u8>, layout: Layout) {
        if self.is_outside(block) {
            // SAFETY: it came from `system`, and the table needs none of it.
            unsafe { system::discard(block, layout, 0..layout.size()) };
            self.map.kind().world.heap.refund(External::Maps, self.give_up(block));
        }
    }

    unsafe fn resize_block(
        self,
        block: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Option<NonNull<u8>> {
        // SAFETY: the block is the table's, and a copy stays within both.
        unsafe {
            if old.size().min(new.size()) >= LARGE {
                let paid = system::footprint(old);
                let moved = self.go_outside(new, paid, || system::relocate(block, old, new))?;
                self.give_up(block);
                return Some(moved);
            }
            let moved = self.allocate_block(new)?;
            moved.copy_from_nonoverlapping(block, old.size().min(new.size()));
            self.release_block(block, old);
            Some(moved)
        }
    }
}

impl<'a, S> Store<'a, S> {
    #[inline(always)]
    pub fn new(map: &'a MapObject, source: Source) -> Self {
        Self { map, source, shaped: PhantomData }
    }
}

// SAFETY: blocks are aligned to a word, which no entry exceeds, and are kept while their map is.
unsafe impl<S: Shaped> Storage for Store<'_, S> {
    const OVERFLOW_AHEAD_FROM: u32 = 64;

    #[inline(always)]
    fn shape(&self) -> Shape {
        S::of(self.map)
    }

    #[inline(always)]
    fn has_cursors(&self) -> bool {
        self.map.annex().is_some_and(|annex| annex.cursors.load(Relaxed) != 0)
    }

    #[inline(always)]
    fn allocate(&self, layout: Layout) -> Option<NonNull<u8>> {
        Store::any(self.map, self.source).allocate_block(layout)
    }

    #[inline]
    unsafe fn release(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's duties are the same.
        unsafe { Store::any(self.map, self.source).release_block(block, layout) }
    }

    unsafe fn resize(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Option<NonNull<u8>> {
        // SAFETY: the caller's duties are the same.
        unsafe { Store::any(self.map, self.source).resize_block(block, old, new) }
    }

    #[inline]
    unsafe fn discard(&self, block: NonNull<u8>, layout: Layout, unused: Range<usize>) {
        if layout.size() >= LARGE {
            // SAFETY: such a block came from `system`, and the table needs nothing of its end.
            unsafe { system::discard(block, layout, unused) }
        }
    }
}
