//! A thread's right to touch a heap.

use super::cache::{Cache, Cursor};
use super::cycle::Job;
use super::layout::Scan;
use super::layouts::{Entry, ShapeId};
use super::size_class::BLOCK;
use super::span::Plan;
use super::{AllocError, Bump, Heap, HeapAddr, Layout, LayoutId, Stats};
use std::cell::Cell;
use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;

/// One thread's access to a heap: its cursors, and its part in stopping the world.
///
/// While it has *entered*, no collection runs except inside its own calls of
/// [`safepoint`](Self::safepoint) and [`collect`](Self::collect). One that has left counts as
/// stopped. A thread must not enter one heap through two mutators, for the second could wait for a
/// collection that waits for the first.
pub struct Mutator {
    cursors: *mut Cursor,
    heap: Heap,
    cache: Arc<Cache>,
    entered: bool,
    /// Entries of the layouts, by their id's low bits. Finding one in the table takes longer than
    /// all the rest of an allocation.
    recent: [Cell<(LayoutId, Option<NonNull<Entry>>)>; 32],
}

// SAFETY: the pointers are into the cache and the layouts, which are not tied to a thread.
unsafe impl Send for Mutator {}

impl Heap {
    /// A new mutator, which has not entered. It fails only if the system refuses a mapping.
    pub fn mutator(&self) -> Result<Mutator, AllocError> {
        let cache = self.shared.caches.lock().take().map_err(|cause| cause.refusing(1 << 20))?;
        let recent = [const { Cell::new((LayoutId(0), None)) }; _];
        Ok(Mutator { cursors: cache.cursors(), heap: self.clone(), cache, entered: false, recent })
    }
}

impl Mutator {
    /// The heap that this belongs to.
    #[inline]
    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    /// Enters, if it has not. It first waits out any collection, and helps to mark.
    #[inline]
    pub fn enter(&mut self) {
        if !self.entered {
            self.heap.shared.world.enter(Job::help);
            self.entered = true;
        }
    }

    /// Enters unless that would mean waiting, and says whether it has entered.
    #[inline]
    pub fn try_enter(&mut self) -> bool {
        self.entered = self.entered || self.heap.shared.world.try_enter();
        self.entered
    }

    /// Leaves, if it has entered. Any collection may then free what is not rooted.
    #[inline]
    pub fn leave(&mut self) {
        if std::mem::take(&mut self.entered) {
            self.heap.shared.world.leave();
        }
    }

    /// If a collection has been requested, waits it out and helps to mark.
    #[inline]
    pub fn safepoint(&mut self) {
        if self.heap.stop_requested() && self.entered {
            self.heap.shared.world.pause(Job::help);
        }
    }

    /// Runs a collection, or joins the one that has been requested. Either way, marking starts
    /// after the call does.
    pub fn collect(&mut self) {
        self.while_entered(Heap::collect);
    }

    /// Collects and also sweeps, so that the destructors of the dead have run: Go's `runtime.GC`.
    pub fn collect_fully(&mut self) {
        self.while_entered(|heap| {
            heap.collect();
            heap.shared.finish_sweep_patiently(&mut heap.shared.space.lock());
        });
    }

    /// Stops the world for statistics that are exact for every mutator: Go's `ReadMemStats`. It is a
    /// safepoint.
    pub fn exact_stats(&mut self) -> Stats {
        self.while_entered(Heap::exact_stats)
    }

    fn while_entered<R>(&mut self, work: impl FnOnce(&Heap) -> R) -> R {
        let had_entered = self.entered;
        self.enter();
        let result = work(&self.heap);
        if !had_entered {
            self.leave();
        }
        result
    }

    /// Gives back the slots that the cursors have not used, which makes this mutator's part of the
    /// statistics exact.
    pub fn flush(&mut self) {
        let cache = self.cache.clone();
        self.while_entered(|heap| cache.flush(heap.shared.arena));
    }

    /// The cursors, which every [`Bump`] of the heap's layouts indexes, later ones included. The
    /// table never moves. It may be used only while this mutator has entered.
    #[inline]
    pub fn cursors(&self) -> *mut Cursor {
        self.cursors
    }

    /// Allocates a zeroed object. It never collects, but it may sweep, and so run destructors.
    ///
    /// # Safety
    /// The mutator must have entered, and `id` must be from the heap's layouts. At each safepoint
    /// from then on, if the object is reachable its pointers must be fit for
    /// [`Marker::mark`](super::Marker::mark).
    #[inline]
    pub unsafe fn alloc(&mut self, id: LayoutId) -> Result<HeapAddr, AllocError> {
        // SAFETY: the caller's duties are the same.
        unsafe { self.alloc_array(id, 1) }
    }

    /// As [`alloc`](Self::alloc), but it never asks for a collection.
    ///
    /// # Safety
    /// As for `alloc`.
    pub unsafe fn alloc_after_collection(&mut self, id: LayoutId) -> Result<HeapAddr, AllocError> {
        // SAFETY: the caller's duties are the same.
        unsafe { self.alloc_array_after_collection(id, 1) }
    }

    /// Allocates a zeroed array. [`Layouts::capacity`](super::Layouts::capacity) tells how many
    /// elements it really has.
    ///
    /// # Safety
    /// As for [`alloc`](Self::alloc).
    #[inline]
    pub unsafe fn alloc_array(
        &mut self,
        element: LayoutId,
        len: usize,
    ) -> Result<HeapAddr, AllocError> {
        // SAFETY: the caller's duties are the same.
        unsafe { self.alloc_sized(element, |size| size.saturating_mul(len), true) }
    }

    /// As [`alloc_array`](Self::alloc_array), but it never asks for a collection.
    ///
    /// # Safety
    /// As for [`alloc`](Self::alloc).
    pub unsafe fn alloc_array_after_collection(
        &mut self,
        element: LayoutId,
        len: usize,
    ) -> Result<HeapAddr, AllocError> {
        // SAFETY: the caller's duties are the same.
        unsafe { self.alloc_sized(element, |size| size.saturating_mul(len), false) }
    }

    /// Allocates the number of `bytes` that the caller works out from the layout's size.
    ///
    /// # Safety
    /// As for [`alloc`](Self::alloc).
    #[inline(always)]
    pub(crate) unsafe fn alloc_sized(
        &self,
        id: LayoutId,
        bytes: impl FnOnce(usize) -> usize,
        may_ask: bool,
    ) -> Result<HeapAddr, AllocError> {
        debug_assert!(self.entered, "a mutator must enter before it allocates");
        let entry = self.entry(id);
        let bytes = bytes(entry.layout.size());
        let bump = self.heap.layouts().bump_of(entry, bytes);
        // SAFETY: the mutator has entered, and the bump is from its layouts.
        match bump.and_then(|bump| unsafe { self.bump(bump) }) {
            Some(object) => Ok(object),
            None => self.alloc_slowly(id, bytes, bump, may_ask),
        }
    }

    /// The layout that `id` names, found more quickly than in the heap's table.
    #[inline]
    pub fn layout(&self, id: LayoutId) -> &Layout {
        &self.entry(id).layout
    }

    #[inline(always)]
    fn entry(&self, id: LayoutId) -> &Entry {
        let line = &self.recent[id.0 as usize % self.recent.len()];
        if let (cached, Some(entry)) = line.get()
            && cached == id
        {
            // SAFETY: entries never move, and the heap keeps their table.
            return unsafe { entry.as_ref() };
        }
        let entry = self.heap.layouts().entry(id);
        line.set((id, Some(entry.into())));
        entry
    }

    /// What compiled code does inline.
    ///
    /// # Safety
    /// As for [`alloc`](Self::alloc), with `bump` from the heap's layouts.
    #[inline(always)]
    pub unsafe fn bump(&self, bump: Bump) -> Option<HeapAddr> {
        // SAFETY: there is a cursor for every shape, and it is ours while we have entered.
        unsafe { &mut *self.cursors.add(bump.cursor) }.bump(bump.stride)
    }

    #[inline(never)]
    fn alloc_slowly(
        &self,
        id: LayoutId,
        bytes: usize,
        bump: Option<Bump>,
        may_ask: bool,
    ) -> Result<HeapAddr, AllocError> {
        let heap = &*self.heap.shared;
        if bytes == 0 {
            return Ok(HeapAddr::zero_sized());
        }
        heap.check_possible(bytes).map_err(|cause| cause.refusing(bytes))?;
        if may_ask && (heap.stress_is_due() || heap.pacer.is_due(self.cache.unreported() + bytes)) {
            return Err(AllocError::Collect);
        }
        let object = match bump {
            Some(bump) => self.cache.refill(heap, ShapeId(bump.cursor as u16)),
            None => {
                let (layout, blocks) = (heap.layouts.get(id), bytes.div_ceil(BLOCK));
                let (slot_size, drop) = (blocks * BLOCK, layout.drop);
                let scan = Scan::new(layout, slot_size);
                self.cache.alloc_alone(
                    heap,
                    &Plan { blocks, slot_size, shape: ShapeId::MIXED, scan, drop },
                )
            }
        };
        object.map_err(|cause| if may_ask { AllocError::Collect } else { cause.refusing(bytes) })
    }
}

impl Drop for Mutator {
    fn drop(&mut self) {
        self.leave();
        self.heap.shared.caches.lock().give_back(self.cache.clone());
    }
}

impl fmt::Debug for Mutator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutator").field("entered", &self.entered).finish_non_exhaustive()
    }
}
