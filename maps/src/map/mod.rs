//! [`Map`], with its entries, iterators and cursors.

mod cursor;
mod entry;
mod iter;
mod traits;

pub use cursor::{Cursor, DetachedCursor};
pub use entry::{Entry, OccupiedEntry, VacantEntry};
pub(crate) use iter::Sieve;
pub use iter::{
    Drain, ExtractIf, IntoIter, IntoKeys, IntoValues, Iter, IterMut, Keys, Values, ValuesMut,
};

#[doc(no_inline)]
pub use {crate::DefaultHasher, crate::RandomState, Map as HashMap};

use crate::key::{Hashing, NoKeys};
use crate::raw::{self, Found, GrowError, Stats};
use crate::store::{Store, or_fail};
use crate::wrapper::value_of;
use std::borrow::Borrow;
use std::collections::TryReserveError;
use std::hash::{BuildHasher, Hash};
use std::mem;

/// Compiles a search twice. In the copy for short strings, the compiler knows their length's range,
/// and loads the key once for both hashing and comparing.
macro_rules! specialised {
    ($sought:ident, $search:expr) => {
        if $sought.is_short_string() { $search } else { $search }
    };
}

/// A hash map that grows and shrinks a few buckets at a time.
///
/// It has the API of [`std::collections::HashMap`], and differs in three ways:
///
/// - Each iteration has its own order, so `keys()` and `values()` do not line up.
/// - Removing entries gives memory back, down to the capacity that was asked for.
/// - Up to eight entries are told apart by a cheap fingerprint, without using `S`.
///
/// A key whose `Hash` or `Eq` panics or is inconsistent may be lost to look-ups, but the map stays
/// safe, and drops every entry once.
///
/// Like std's, a map may outlive what its entries borrow, unless their destructors could see that:
///
/// ```compile_fail,E0597
/// struct Loud<'a>(&'a str);
/// impl Drop for Loud<'_> {
///     fn drop(&mut self) { println!("{}", self.0) }
/// }
/// let mut map = gort_maps::Map::new();
/// let text = String::from("dropped before the map");
/// map.insert(1, Loud(&text));
/// ```
///
/// It can go to another thread only if its entries can:
///
/// ```compile_fail,E0277
/// let map = gort_maps::Map::from([(1, std::rc::Rc::new(2))]);
/// std::thread::spawn(move || drop(map));
/// ```
pub struct Map<K, V, S = RandomState> {
    store: Store<K, V>,
    hasher: S,
}

impl<K, V> Map<K, V> {
    /// An empty map with a random seed. It allocates nothing.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self::with_hasher(RandomState::new())
    }

    /// An empty map with room for `capacity` entries, which it keeps until
    /// [`shrink_to`](Self::shrink_to) says otherwise.
    #[inline]
    #[must_use]
    pub fn with_capacity(capacity: usize) -> Self {
        Self::with_capacity_and_hasher(capacity, RandomState::new())
    }

    /// An empty map whose order and random entries depend only on `seed` and on what is done to it.
    ///
    /// ```
    /// # use gort_maps::Map;
    /// let [mut a, mut b] = [Map::with_seed(7), Map::with_seed(7)];
    /// a.extend((0..100).zip(0..));
    /// b.extend((0..100).zip(0..));
    /// assert!(a.keys().eq(b.keys()) && a.keys().eq(a.values()));
    /// ```
    #[must_use]
    pub fn with_seed(seed: u64) -> Self {
        Self::with_seed_and_hasher(seed, RandomState::with_seed(seed))
    }
}

impl<K, V, S> Map<K, V, S> {
    /// An empty map that hashes with `hasher`. It allocates nothing.
    #[inline]
    pub const fn with_hasher(hasher: S) -> Self {
        Self { store: Store::new(), hasher }
    }

    /// Like [`with_capacity`](Map::with_capacity), hashing with `hasher`.
    #[inline]
    pub fn with_capacity_and_hasher(capacity: usize, hasher: S) -> Self {
        let mut map = Self::with_hasher(hasher);
        let (table, heap) = map.store.parts();
        // SAFETY: the storage is the table's.
        or_fail(unsafe { table.reserve(heap, NoKeys, capacity) });
        map
    }

    /// Like [`with_seed`](Map::with_seed), for a `hasher` that is itself reproducible.
    pub fn with_seed_and_hasher(seed: u64, hasher: S) -> Self {
        Self { store: Store::with_seed(seed), hasher }
    }

    /// The number of entries.
    #[inline]
    pub const fn len(&self) -> usize {
        self.store.table().len()
    }

    /// Whether there are no entries.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entries that the map can hold before it doubles.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.store.table().capacity()
    }

    /// The map's hasher.
    pub fn hasher(&self) -> &S {
        &self.hasher
    }

    /// Removes all entries, at a cost that depends on how many there are.
    ///
    /// A table of over a megabyte is given back the first time. A map that is then filled and
    /// cleared again keeps its memory.
    #[inline]
    pub fn clear(&mut self) {
        self.store.clear(self.len());
    }

    /// Keeps only the entries for which `keep` returns true.
    pub fn retain<F: FnMut(&K, &mut V) -> bool>(&mut self, mut keep: F) {
        self.extract_if(|key, value| !keep(key, value)).for_each(drop);
    }

    /// An entry, each as likely as any other, in constant expected time. The first entry of an
    /// iteration is no substitute: it favours those that follow a gap.
    ///
    /// ```
    /// let map = gort_maps::Map::from([("heads", 0), ("tails", 1)]);
    /// assert!(matches!(map.random_entry(), Some((&"heads", 0) | (&"tails", 1))));
    /// ```
    #[inline]
    pub fn random_entry(&self) -> Option<(&K, &V)> {
        // SAFETY: the slot is occupied, and the map stays borrowed.
        self.store.random_slot().map(|slot| unsafe { Store::entry(slot) })
    }

    /// The table's size and state.
    ///
    /// ```
    /// let map: gort_maps::Map<u32, u32> = (0..1000).zip(0..).collect();
    /// assert_eq!((map.stats().b, map.stats().buckets), (8, 256));
    /// ```
    pub fn stats(&self) -> Stats {
        self.store.table().stats(Store::<K, V>::SHAPE)
    }

    /// For each bucket, its tags and then those of its overflow buckets. Zero is a vacant slot.
    pub fn bucket_tags(&self) -> impl Iterator<Item = Vec<[u8; raw::SLOTS]>> {
        // SAFETY: the shape is the table's.
        unsafe { self.store.table().tags(Store::<K, V>::SHAPE) }
    }
}

impl<K: Eq + Hash, V, S: BuildHasher> Map<K, V, S> {
    /// Makes room for `additional` more entries, and keeps it until
    /// [`shrink_to`](Self::shrink_to) says otherwise.
    ///
    /// # Panics
    ///
    /// If the map would be too large to address.
    pub fn reserve(&mut self, additional: usize) {
        or_fail(self.reserve_or_fail(additional));
    }

    /// Like [`reserve`](Self::reserve), but returns an error if there is no such room.
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), TryReserveError> {
        self.reserve_or_fail(additional).map_err(|error| {
            // The only way to make std's error is to have std fail in the same way.
            let too_much = match error {
                GrowError::TooLarge => usize::MAX,
                GrowError::OutOfMemory(_) => isize::MAX as usize,
            };
            let refused = |bytes| std::hint::black_box(Vec::<u8>::new()).try_reserve(bytes).err();
            refused(too_much).or_else(|| refused(usize::MAX)).expect("no vector is that large")
        })
    }

    /// Gives back all the memory that the entries do not need, at once.
    pub fn shrink_to_fit(&mut self) {
        self.shrink_to(0);
    }

    /// Gives back, at once, the memory that `min_capacity` entries do not need. That becomes the
    /// capacity below which the map does not shrink by itself.
    pub fn shrink_to(&mut self, min_capacity: usize) {
        let (table, heap) = self.store.parts();
        let keys = Hashing::<K, S>::new(&self.hasher);
        // SAFETY: the storage and the keys are the table's.
        or_fail(unsafe { table.shrink_to(heap, keys, min_capacity) });
    }

    /// The value for a key.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_key_value(key).map(|(_, value)| value)
    }

    /// The stored key and its value.
    #[inline(always)]
    pub fn get_key_value<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        // SAFETY: the slot is occupied, and the map stays borrowed.
        self.find(key).map(|found| unsafe { Store::entry(found.slot) })
    }

    /// The value for a key, to change.
    #[inline]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.store.before_writing();
        // SAFETY: the slot is occupied, and the map stays borrowed exclusively.
        self.find(key).map(|found| unsafe { Store::<K, V>::entry_mut(found.slot).1 })
    }

    /// The values for several keys, to change together.
    ///
    /// # Panics
    ///
    /// If two keys find the same entry.
    pub fn get_disjoint_mut<Q: Hash + Eq + ?Sized, const N: usize>(
        &mut self,
        keys: [&Q; N],
    ) -> [Option<&mut V>; N]
    where
        K: Borrow<Q>,
    {
        self.store.before_writing();
        let slots = keys.map(|key| self.find(key).map(|found| found.slot));
        for (i, slot) in slots.iter().enumerate() {
            assert!(slot.is_none() || !slots[..i].contains(slot), "duplicate keys found");
        }
        // SAFETY: the slots are occupied and distinct, and the map stays borrowed exclusively.
        slots.map(|slot| slot.map(|slot| unsafe { Store::<K, V>::entry_mut(slot).1 }))
    }

    /// The same as [`get_disjoint_mut`](Self::get_disjoint_mut), under the name that std also has.
    ///
    /// # Safety
    ///
    /// No two keys find the same entry.
    pub unsafe fn get_disjoint_unchecked_mut<Q: Hash + Eq + ?Sized, const N: usize>(
        &mut self,
        keys: [&Q; N],
    ) -> [Option<&mut V>; N]
    where
        K: Borrow<Q>,
    {
        self.get_disjoint_mut(keys)
    }

    /// Whether the map has a key.
    #[inline]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.find(key).is_some()
    }

    /// Sets the value for a key, and returns the one it had. A stored key is not replaced.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.entry(key) {
            Entry::Occupied(mut entry) => Some(entry.insert(value)),
            Entry::Vacant(entry) => {
                entry.insert(value);
                None
            }
        }
    }

    /// The place for a key, to read, change, fill or remove with one look-up.
    #[inline(always)]
    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        match self.raw_entry(&key) {
            raw::Entry::Occupied(found) => {
                Entry::Occupied(OccupiedEntry { store: &mut self.store, found })
            }
            raw::Entry::Vacant(vacancy) => {
                Entry::Vacant(VacantEntry { store: &mut self.store, vacancy, key })
            }
        }
    }

    /// Removes a key, and returns its value.
    #[inline]
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.remove_entry(key).map(value_of)
    }

    /// Removes a key, and returns the stored key and its value.
    #[inline(always)]
    pub fn remove_entry<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        let found = self.find(key)?;
        Some(OccupiedEntry { store: &mut self.store, found }.remove_entry())
    }

    /// Inserts an entry, and returns the stored key that it displaces. Its value stays.
    pub(crate) fn replace_key(&mut self, key: K, value: V) -> Option<K> {
        match self.raw_entry(&key) {
            raw::Entry::Occupied(found) => {
                // SAFETY: the slot is occupied, and the map is borrowed exclusively.
                let stored = unsafe { Store::<K, V>::addresses(found.slot).0.as_mut() };
                Some(mem::replace(stored, key))
            }
            raw::Entry::Vacant(vacancy) => {
                VacantEntry { store: &mut self.store, vacancy, key }.insert(value);
                None
            }
        }
    }

    #[inline(always)]
    fn find<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Found>
    where
        K: Borrow<Q>,
    {
        let sought = Hashing::<K, S>::new(&self.hasher).seeking(key);
        let (table, shape) = (self.store.table(), Store::<K, V>::SHAPE);
        // SAFETY: the shape and the key type are the table's.
        specialised!(sought, or_fail(unsafe { table.find(shape, sought) }))
    }

    #[inline(always)]
    fn raw_entry(&mut self, key: &K) -> raw::Entry {
        let (table, heap) = self.store.parts();
        let keys = Hashing::<K, S>::new(&self.hasher);
        let sought = keys.seeking(key);
        // SAFETY: the storage and the keys are the table's.
        specialised!(sought, or_fail(unsafe { table.entry(heap, keys, sought) }))
    }

    fn reserve_or_fail(&mut self, additional: usize) -> Result<(), GrowError> {
        let (table, heap) = self.store.parts();
        // SAFETY: the storage and the keys are the table's.
        unsafe { table.reserve(heap, Hashing::<K, S>::new(&self.hasher), additional) }
    }
}
