//! The maps' part in a collection.
//!
//! 1. Tracing a map marks from its entries. It marks the blocks too, unless the map has cursors or
//!    far too much room; then it is listed for review. The block of a map with no annex marks from its
//!    entries itself, by when they have reached the cache.
//! 2. When marking has run dry, a listed map's token is marked only if a cursor is still in use, and
//!    its blocks only if a frame holds the address of an entry. If neither is, the table can shrink.
//! 3. Outside blocks go if their map is dead, or has given them up and no frame points into them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use foldhash::HashMap;
use gort_gc::raw::{AllocError, External, Heap, HeapAddr, Layout, Marker, Marks};
use gort_stacks::raw::WORD;
use parking_lot::{Mutex, RwLock};

use super::MapObject;
use super::kind::Kind;
use super::layout::MOVED;
use super::memory::{Outside, Source, Store};

/// A table is oversized if it has room for this many times its entries, and for `KEPT_ROOM` more.
const SLACK: usize = 16;
const KEPT_ROOM: usize = 256;

/// What the maps of an instance share.
#[derive(Default)]
pub(in crate::compiled) struct Maps {
    /// Whether more than one processor is attached.
    pub may_race: AtomicBool,
    /// By the address of the descriptor.
    pub(super) kinds: Mutex<HashMap<usize, Box<Kind>>>,
    pub(super) outside: RwLock<Outside>,
    /// Why a table was last refused memory.
    pub(super) refusal: Mutex<Option<AllocError>>,
    /// During a collection: the first address of an outside block, and the last.
    bounds: [AtomicUsize; 2],
    to_review: Mutex<Vec<usize>>,
}

pub(super) fn object_layout(size: usize) -> Layout {
    unsafe fn trace(object: *const u8, marker: &mut Marker) {
        // SAFETY: it is a map or zeros, and the world is stopped.
        unsafe { (*object.cast::<MapObject>()).trace(marker) }
    }
    // SAFETY: `trace` accepts zeros, and may run twice.
    unsafe { Layout::traced(size, WORD, trace, None) }
}

/// The layout of each word of a block in the heap.
pub(super) fn block_layout(leads_to_map: bool) -> Layout {
    unsafe fn trace(block: *const u8, marker: &mut Marker) {
        // SAFETY: its first word is zero or its map, which has been marked whenever it was.
        unsafe {
            let Some(map) = MapObject::at(block.cast::<u64>().read()) else { return };
            marker.mark(map.address());
            if map.lone_block() == Some(HeapAddr(block.addr() + WORD)) {
                map.mark_entries(marker);
            }
        }
    }
    match leads_to_map {
        // SAFETY: `trace` accepts zeros.
        true => unsafe { Layout::traced(WORD, WORD, trace, None) },
        false => Layout::pointer_free(WORD),
    }
}

impl MapObject {
    /// # Safety
    /// The world is stopped.
    unsafe fn trace(&self, marker: &mut Marker) {
        let Some(kind) = self.kind else { return };
        let Some(annex) = self.annex() else {
            if kind.has_pointers {
                self.table().prefetch(kind.shape);
            }
            // SAFETY: it has been marked whenever its map was.
            return self
                .lone_block()
                .into_iter()
                .for_each(|block| unsafe { marker.mark(block.get()) });
        };
        // SAFETY: likewise.
        unsafe { marker.mark(std::ptr::from_ref(annex).addr()) };
        if annex.cursors.load(Relaxed) != 0 || self.is_oversized() {
            kind.world.maps.to_review.lock().push(self.address());
        } else {
            if annex.token.load(Relaxed) != 0 {
                annex.token.store(0, Relaxed);
            }
            self.mark_blocks(marker);
        }
        if kind.has_pointers {
            // SAFETY: the caller's promise.
            unsafe { self.mark_entries(marker) };
        }
    }

    /// Nearly any change of the version changes this.
    fn digest(&self) -> u16 {
        let version = self.version.load(Relaxed);
        (version + version / MOVED * 2) as u16
    }

    /// # Safety
    /// The world is stopped.
    unsafe fn mark_entries(&self, marker: &mut Marker) {
        let kind = self.kind();
        // SAFETY: the table does not change, and its entries are of its kind.
        unsafe {
            for slot in self.table().entries(kind.shape, 0) {
                kind.key_pointers.mark(slot.key(kind.shape), marker);
                kind.value_pointers.mark(slot.value(kind.shape), marker);
            }
        }
    }

    fn is_oversized(&self) -> bool {
        self.table().capacity() > self.len() * SLACK + KEPT_ROOM
    }

    #[inline]
    fn blocks(&self) -> impl Iterator<Item = HeapAddr> {
        let starts = self.table().block_starts(self.kind().shape);
        starts.into_iter().flatten().map(|block| HeapAddr(block.addr().get()))
    }

    #[inline]
    fn mark_blocks(&self, marker: &mut Marker) {
        // SAFETY: each is outside the heap, or has been marked whenever its map was.
        self.blocks().for_each(|block| unsafe { marker.mark(block.get()) });
    }

    /// # Safety
    /// The world is stopped, and everything else that is going to be marked has been.
    unsafe fn review(&self, marker: &mut Marker) {
        let (kind, Some(annex)) = (self.kind(), self.annex()) else { return };
        if annex.cursors.load(Relaxed) == 0
            || !marker.is_marked(HeapAddr(annex.token.load(Relaxed)))
        {
            annex.cursors.store(0, Relaxed);
            annex.token.store(0, Relaxed);
        }
        let is_held = |block: HeapAddr| match kind.world.maps.outside.read().get(&block.get()) {
            Some(outside) => outside.is_held.load(Relaxed),
            None => marker.is_marked(block),
        };
        let version = self.digest();
        let is_idle = annex.reviewed.swap(version, Relaxed) == version;
        if annex.cursors.load(Relaxed) == 0 && self.is_oversized() && !self.blocks().any(is_held) {
            // Entries may move, and a cursor that a finalizer brings back must see that.
            self.version.fetch_add(MOVED, Relaxed);
            annex.reviewed.store(self.digest(), Relaxed);
            let store = Store::any(self, Source::COLLECTOR);
            let evacuation = self.table().stats(kind.shape).evacuation;
            // SAFETY: nothing else runs, or holds the address of an entry.
            unsafe {
                // Room from a hint, or kept by `clear`, stays while entries come and go.
                if is_idle {
                    (kind.operations.shrink)(self, Source::COLLECTOR);
                } else if evacuation.is_some_and(|evacuation| !evacuation.growing) {
                    self.edit(|table| table.settle(store, 0));
                }
            }
        }
        self.mark_blocks(marker);
    }
}

impl Maps {
    pub fn before_marking(&self) {
        let outside = self.outside.read();
        let first = outside.first_key_value().map_or(usize::MAX, |(&start, _)| start);
        let last = outside.last_key_value().map_or(0, |(start, block)| start + block.layout.size());
        self.bounds[0].store(first, Relaxed);
        self.bounds[1].store(last, Relaxed);
    }

    /// Keeps the outside block that a word of a frame points into, if there is one, and its map.
    #[inline(always)]
    pub fn notice(&self, word: usize, heap: &Heap, marker: &mut Marker) {
        let bounds = self.bounds[0].load(Relaxed)..self.bounds[1].load(Relaxed);
        if bounds.contains(&word) && !heap.contains(HeapAddr(word)) {
            self.hold(word, marker);
        }
    }

    #[cold]
    fn hold(&self, word: usize, marker: &mut Marker) {
        if let Some((start, block)) = self.outside.read().range(..=word).next_back()
            && word - start < block.layout.size()
        {
            block.is_held.store(true, Relaxed);
            // SAFETY: a block does not outlast its map.
            unsafe { marker.mark(block.owner.get()) };
        }
    }

    /// Reviews the maps that were listed, and says whether there were any.
    ///
    /// # Safety
    /// The world is stopped, and there are no more roots.
    pub unsafe fn review(&self, marker: &mut Marker) -> bool {
        let mut maps = std::mem::take(&mut *self.to_review.lock());
        // Two markers may both have traced one.
        maps.sort_unstable();
        maps.dedup();
        for &map in &maps {
            // SAFETY: it has just been traced, and the rest is the caller's promise.
            unsafe { (*HeapAddr(map).as_ptr::<MapObject>()).review(marker) };
        }
        !maps.is_empty()
    }

    pub fn after_marking(&self, heap: &Heap, marks: &Marks) {
        // A map that has a finalizer of its own is traced once more, after its review.
        self.to_review.lock().clear();
        self.outside.write().retain(|_, block| {
            let is_held = std::mem::take(block.is_held.get_mut());
            let stays = marks.is_live(block.owner) && (block.charge > 0 || is_held);
            if !stays {
                heap.refund(External::Maps, block.charge);
            }
            stays
        });
    }
}
