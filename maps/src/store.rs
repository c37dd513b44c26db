//! A table that owns entries of Rust types: the part of a map that needs no hasher.
//!
//! Invariant: every occupied slot holds a valid `K` and `V`. An entry's slot is vacated before the
//! entry is dropped or handed out, so a panic or a forgotten iterator cannot drop it twice.

use crate::random;
use crate::raw::{self, Entries, GrowError, Shape, Slot, Storage, Table, system};
use std::alloc::{Layout, handle_alloc_error};
use std::marker::PhantomData;
use std::mem::{self, needs_drop};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What few maps need. Each open cursor holds a reference, which is how they are counted.
#[derive(Default)]
pub(crate) struct Shared {
    seed: Option<u64>,
    /// The random numbers taken from `seed` so far.
    draws: AtomicUsize,
}

/// The destructor belongs to this type, which has no parameters. The borrow checker then lets a map
/// outlive what its entries borrow, unless their own destructors object, as it does for std's.
struct Untyped {
    table: Table,
    shared: Option<Arc<Shared>>,
    destroy: unsafe fn(&mut Table),
}

impl Drop for Untyped {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `destroy` is for the types of this table's entries.
        unsafe { (self.destroy)(&mut self.table) }
    }
}

pub(crate) struct Store<K, V> {
    untyped: Untyped,
    owns: PhantomData<(K, V)>,
}

// SAFETY: a store owns its entries, as a `Vec` does.
unsafe impl<K: Send, V: Send> Send for Store<K, V> {}
// SAFETY: through a shared reference, entries are only read.
unsafe impl<K: Sync, V: Sync> Sync for Store<K, V> {}

/// The storage of a `Store<K, V>`.
pub(crate) struct Heap<'a, K, V>(&'a Option<Arc<Shared>>, PhantomData<fn(K, V)>);

impl<K, V> Copy for Heap<'_, K, V> {}

impl<K, V> Clone for Heap<'_, K, V> {
    fn clone(&self) -> Self {
        *self
    }
}

// SAFETY: `system` provides valid blocks, and does not unwind.
unsafe impl<K, V> Storage for Heap<'_, K, V> {
    #[inline(always)]
    fn shape(&self) -> Shape {
        Store::<K, V>::SHAPE
    }

    #[inline(always)]
    fn has_cursors(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| Arc::strong_count(shared) > 1)
    }

    #[inline]
    fn allocate(&self, layout: Layout) -> Option<NonNull<u8>> {
        // SAFETY: the table, which alone calls this, never asks for an empty block.
        unsafe { system::allocate(layout) }
    }

    #[inline]
    unsafe fn release(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the block came from `system`.
        unsafe { system::release(block, layout) }
    }

    #[inline]
    unsafe fn resize(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Option<NonNull<u8>> {
        // SAFETY: the block came from `system`.
        unsafe { system::resize(block, old, new) }
    }

    #[inline]
    unsafe fn discard(&self, block: NonNull<u8>, layout: Layout, unused: Range<usize>) {
        // SAFETY: the block came from `system`, and the table needs nothing of its end.
        unsafe { system::discard(block, layout, unused) }
    }
}

impl<K, V> Store<K, V> {
    pub const SHAPE: Shape = Shape::new(Layout::new::<K>(), Layout::new::<V>())
        .expect("eight keys and values should fit in memory");

    #[inline]
    pub const fn new() -> Self {
        let untyped = Untyped { table: Table::new(), shared: None, destroy: Self::destroy };
        Self { untyped, owns: PhantomData }
    }

    pub fn with_seed(seed: u64) -> Self {
        let mut store = Self::new();
        store.untyped.shared = Some(Arc::new(Shared { seed: Some(seed), draws: 0.into() }));
        store
    }

    #[inline(always)]
    pub const fn table(&self) -> &Table {
        &self.untyped.table
    }

    /// Must precede every change to an entry: the map may have been coerced to a supertype, whose
    /// destructor can differ.
    #[inline(always)]
    pub fn before_writing(&mut self) {
        if needs_drop::<(K, V)>() {
            self.untyped.destroy = Self::destroy;
        }
    }

    /// The table, to change, and its storage.
    #[inline(always)]
    pub fn parts(&mut self) -> (&mut Table, Heap<'_, K, V>) {
        self.before_writing();
        (&mut self.untyped.table, Heap(&self.untyped.shared, PhantomData))
    }

    /// The key and value in a valid slot of such a store.
    #[inline(always)]
    pub unsafe fn addresses(slot: Slot) -> (NonNull<K>, NonNull<V>) {
        // SAFETY: the slot is valid, and its table has this shape.
        unsafe { (slot.key(Self::SHAPE).cast(), slot.value(Self::SHAPE).cast()) }
    }

    /// Borrows the entry in an occupied slot. The caller bounds the lifetime.
    #[inline(always)]
    pub unsafe fn entry<'a>(slot: Slot) -> (&'a K, &'a V) {
        // SAFETY: the slot holds an entry.
        unsafe {
            let (key, value) = Self::addresses(slot);
            (key.as_ref(), value.as_ref())
        }
    }

    /// Like [`entry`](Self::entry). The caller has the slot exclusively, after `before_writing`.
    #[inline(always)]
    pub unsafe fn entry_mut<'a>(slot: Slot) -> (&'a K, &'a mut V) {
        // SAFETY: the slot holds an entry, which nothing else refers to.
        unsafe {
            let (key, mut value) = Self::addresses(slot);
            (key.as_ref(), value.as_mut())
        }
    }

    /// Copies the entry out of an occupied slot, which the caller then vacates.
    #[inline(always)]
    pub unsafe fn read(slot: Slot) -> (K, V) {
        // SAFETY: the slot holds an entry.
        unsafe {
            let (key, value) = Self::addresses(slot);
            (key.read(), value.read())
        }
    }

    /// Puts an entry in a valid slot that has none.
    #[inline(always)]
    pub unsafe fn write(slot: Slot, key: K, value: V) {
        // SAFETY: the slot is valid.
        unsafe {
            let addresses = Self::addresses(slot);
            addresses.0.write(key);
            addresses.1.write(value);
        }
    }

    /// Takes the entry out of an occupied slot of this store. No other entry moves.
    #[inline(always)]
    pub unsafe fn take(&mut self, slot: Slot) -> (K, V) {
        // SAFETY: the slot is occupied, and is vacated as its entry is read.
        unsafe {
            self.untyped.table.vacate(slot);
            Self::read(slot)
        }
    }

    /// The occupied slots, in a new order. They are valid until the store changes.
    #[inline(always)]
    pub unsafe fn slots(&self) -> Entries {
        // SAFETY: the shape is the table's, and the caller sees to the rest.
        unsafe { self.table().entries(Self::SHAPE, self.start()) }
    }

    #[inline]
    pub fn random_slot(&self) -> Option<Slot> {
        let draw = || match self.untyped.shared.as_deref() {
            Some(Shared { seed: Some(seed), draws }) => {
                random::derived(!seed, draws.fetch_add(1, Relaxed) as u64)
            }
            _ => random::fresh(),
        };
        // SAFETY: the shape is the table's.
        unsafe { self.table().random_slot(Self::SHAPE, draw) }
    }

    /// Opens a cursor. It counts as open for as long as the reference lives.
    pub fn open_cursor(&mut self) -> (raw::Cursor, Arc<Shared>) {
        let cursor = self.table().cursor(self.start());
        (cursor, self.untyped.shared.get_or_insert_default().clone())
    }

    /// Whether `shared` came from this store.
    #[inline]
    pub fn issued(&self, shared: &Arc<Shared>) -> bool {
        self.untyped.shared.as_ref().is_some_and(|own| Arc::ptr_eq(own, shared))
    }

    /// See [`Table::settle`].
    #[inline]
    pub fn settle(&mut self, vacated: usize) {
        let (table, heap) = self.parts();
        // SAFETY: the storage is the table's.
        unsafe { table.settle(heap, vacated) }
    }

    /// Drops all entries. See [`Table::clear`] for `held`.
    #[inline]
    pub fn clear(&mut self, held: usize) {
        let (table, heap) = self.parts();
        // SAFETY: the entries are of these types, and the storage is the table's.
        unsafe { Self::drop_entries(table, |table| table.clear(heap, held)) }
    }

    /// The random number for an iteration. With a seed it changes only with the length, so that an
    /// unchanged map keeps its order, and taking the first key over and over stays cheap.
    #[inline(always)]
    fn start(&self) -> u64 {
        match self.seed() {
            Some(seed) => random::derived(seed, self.table().len() as u64),
            None => random::fresh(),
        }
    }

    #[inline(always)]
    fn seed(&self) -> Option<u64> {
        self.untyped.shared.as_ref()?.seed
    }

    unsafe fn destroy(table: &mut Table) {
        let heap = Heap::<K, V>(&None, PhantomData);
        // SAFETY: the entries are of these types, and the memory came from a `Heap`.
        unsafe { Self::drop_entries(table, |table| table.release(heap)) }
    }

    /// Drops the entries, then calls `forget`, which must empty the table. As in a `Vec`, both go on
    /// after one destructor panics.
    #[inline(always)]
    unsafe fn drop_entries(table: &mut Table, mut forget: impl FnMut(&mut Table)) {
        struct Finally<F: FnMut()>(F);
        impl<F: FnMut()> Drop for Finally<F> {
            fn drop(&mut self) {
                (self.0)();
            }
        }

        // SAFETY: the table is not changed until the last slot has been visited.
        let slots = needs_drop::<(K, V)>().then(|| unsafe { table.entries(Self::SHAPE, 0) });
        let _forget = Finally(|| forget(table));
        if let Some(mut slots) = slots {
            // SAFETY: each entry is dropped once, and the table then forgets them all. It is not
            // moved first, because the references in it may dangle by now.
            let drop_entry = |slot| unsafe {
                let (key, value) = Self::addresses(slot);
                let _value = Finally(|| value.drop_in_place());
                key.drop_in_place();
            };
            let mut drop_the_rest = || slots.by_ref().for_each(drop_entry);
            let again = Finally(&mut drop_the_rest);
            (again.0)();
            mem::forget(again);
        }
    }
}

impl<K: Clone, V: Clone> Clone for Store<K, V> {
    fn clone(&self) -> Self {
        let mut clone = self.seed().map_or_else(Self::new, Self::with_seed);
        let (table, heap) = clone.parts();
        // SAFETY: the new table is as new, and each slot is filled before it is occupied.
        or_fail(unsafe {
            table.copy_from(heap, self.table(), |from, to| {
                let (key, value) = Self::entry(from);
                Self::write(to, key.clone(), value.clone());
            })
        });
        clone
    }
}

/// Treats a failure to grow as std's collections do.
#[inline(always)]
pub(crate) fn or_fail<T>(result: Result<T, GrowError>) -> T {
    #[cold]
    fn fail(error: GrowError) -> ! {
        match error {
            GrowError::TooLarge => panic!("{error}"),
            GrowError::OutOfMemory(layout) => handle_alloc_error(layout),
        }
    }
    result.unwrap_or_else(|error| fail(error))
}
