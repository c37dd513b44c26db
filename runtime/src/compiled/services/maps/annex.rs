//! What only a map of more than one bucket needs. Most maps never have more, and are the smaller for it.
//!
//! Invariant: a map's summary is the latest of its table, and has the true length. Without an annex,
//! the table has no block or one in the heap, and its entries lie in their slots.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicUsize};

use gort_gc::raw::HeapAddr;
use gort_maps::raw::{GrowError, Table};

use super::memory::{Source, Store};
use super::{MapObject, Trouble};

/// To the collector it is plain bytes: tracing its map deals with what it leads to.
pub(super) struct Annex {
    table: UnsafeCell<Table>,
    /// A weak pointer to an object that every open cursor holds.
    pub token: AtomicUsize,
    /// The cursors that have not been closed. A collection corrects it for abandoned ones.
    pub cursors: AtomicU32,
    /// A digest of the version that a collection last saw.
    pub reviewed: AtomicU16,
}

impl MapObject {
    #[inline(always)]
    pub(super) fn annex(&self) -> Option<&Annex> {
        // SAFETY: a map keeps its annex.
        unsafe { self.annex.load(Acquire).as_ref() }
    }

    /// Gives the map an annex, if it has none.
    ///
    /// # Safety
    /// Nothing else writes the map.
    #[cold]
    pub(super) unsafe fn add_annex(&self, source: Source) -> Result<(), Trouble> {
        if self.annex().is_some() {
            return Ok(());
        }
        let world = self.kind().world;
        let place =
            source.allocate(world.code.byte, size_of::<Annex>()).ok_or(Trouble::NoMemory)?;
        // The cursors so far hold the one block, and count as one that was abandoned.
        let token = self.lone_block().filter(|_| self.has_had_cursor.load(Relaxed));
        let annex = Annex {
            table: self.table().into(),
            token: token.map_or(0, HeapAddr::get).into(),
            cursors: u32::from(token.is_some()).into(),
            reviewed: 1.into(),
        };
        // SAFETY: the object is new, and has this size.
        unsafe { place.as_ptr::<Annex>().write(annex) };
        world.heap.before_store(self.annex.as_ptr().cast(), size_of::<usize>());
        self.annex.store(place.as_ptr(), Release);
        Ok(())
    }

    /// The block of a map that has no annex.
    #[inline(always)]
    pub(super) fn lone_block(&self) -> Option<HeapAddr> {
        let block =
            self.annex().is_none().then(|| self.table().lone_block(self.kind().shape))??;
        Some(HeapAddr(block.addr().get()))
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        // SAFETY: a sound program does not write a map while it is read.
        unsafe { &*self.summary.get() }.entries()
    }

    /// A copy of the table, to read.
    #[inline(always)]
    pub(super) fn table(&self) -> Table {
        // SAFETY: the invariant, and a sound program does not write a map while it is read.
        unsafe {
            Table::from_summary(&*self.summary.get(), self.annex().map(|annex| &*annex.table.get()))
        }
    }

    /// Gives the map its first bucket.
    ///
    /// # Safety
    /// The map is new.
    #[inline(always)]
    pub(super) unsafe fn begin(&self, source: Source) -> Result<(), GrowError> {
        let (store, mut table) = (Store::any(self, source), Table::new());
        // SAFETY: the caller's promise.
        unsafe {
            if self.annex().is_some() {
                return self.edit(|table| table.begin(store));
            }
            // This table stays in registers, where that of `edit` would stall on its way through memory.
            table.begin(store)?;
            self.summary.get().write(table.summary());
        }
        Ok(())
    }

    /// Changes the table. Entries may move, and its blocks be replaced, so this passes the whole map
    /// through the store hook.
    ///
    /// # Safety
    /// Nothing else uses the table meanwhile. If it is to have more than one bucket, there is an annex.
    #[inline(always)]
    pub(super) unsafe fn edit<T>(&self, change: impl FnOnce(&mut Table) -> T) -> T {
        self.kind().world.heap.before_store(std::ptr::from_ref(self).cast(), size_of::<Self>());
        let mut small;
        // SAFETY: the caller's promise, and the invariant.
        unsafe {
            let summary = self.summary.get();
            let table = match self.annex() {
                Some(annex) => {
                    let table = &mut *annex.table.get();
                    *table = Table::from_summary(&*summary, Some(table));
                    table
                }
                None => {
                    small = Table::from_summary(&*summary, None);
                    &mut small
                }
            };
            let outcome = change(table);
            summary.write(table.summary());
            outcome
        }
    }
}
