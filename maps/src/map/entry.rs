//! One look-up, then a choice of what to do.

use crate::raw::{Found, Slot, Vacancy};
use crate::store::Store;
use crate::wrapper::value_of;
use std::fmt::{self, Debug};

/// The place for a key, from [`Map::entry`](super::Map::entry).
pub enum Entry<'a, K, V> {
    /// The map has the key.
    Occupied(OccupiedEntry<'a, K, V>),
    /// It does not.
    Vacant(VacantEntry<'a, K, V>),
}

/// An entry that is in a map.
pub struct OccupiedEntry<'a, K, V> {
    pub(super) store: &'a mut Store<K, V>,
    /// Valid, since nothing else can change the store.
    pub(super) found: Found,
}

/// A key that is not in a map, and the place that it would take.
pub struct VacantEntry<'a, K, V> {
    pub(super) store: &'a mut Store<K, V>,
    /// Valid, since nothing else can change the store.
    pub(super) vacancy: Vacancy,
    pub(super) key: K,
}

// SAFETY: each is an exclusive borrow of a store, and addresses within it.
unsafe impl<K: Send, V: Send> Send for OccupiedEntry<'_, K, V> {}
// SAFETY: as above.
unsafe impl<K: Sync, V: Sync> Sync for OccupiedEntry<'_, K, V> {}
// SAFETY: as above.
unsafe impl<K: Send, V: Send> Send for VacantEntry<'_, K, V> {}
// SAFETY: as above.
unsafe impl<K: Sync, V: Sync> Sync for VacantEntry<'_, K, V> {}

impl<'a, K, V> Entry<'a, K, V> {
    /// The key.
    #[inline]
    pub fn key(&self) -> &K {
        match self {
            Self::Occupied(entry) => entry.key(),
            Self::Vacant(entry) => entry.key(),
        }
    }

    /// The value, after inserting `default` if there was none.
    #[inline]
    pub fn or_insert(self, default: V) -> &'a mut V {
        self.or_insert_with_key(|_| default)
    }

    /// The value, after inserting what `default` returns if there was none.
    #[inline]
    pub fn or_insert_with<F: FnOnce() -> V>(self, default: F) -> &'a mut V {
        self.or_insert_with_key(|_| default())
    }

    /// The value, after inserting what `default` makes of the key if there was none.
    #[inline(always)]
    pub fn or_insert_with_key<F: FnOnce(&K) -> V>(self, default: F) -> &'a mut V {
        match self {
            Self::Occupied(entry) => entry.into_mut(),
            Self::Vacant(entry) => {
                let value = default(entry.key());
                entry.insert(value)
            }
        }
    }

    /// The value, after inserting the default one if there was none.
    #[inline]
    pub fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }

    /// Changes the value, if there is one.
    #[inline]
    pub fn and_modify<F: FnOnce(&mut V)>(mut self, modify: F) -> Self {
        if let Self::Occupied(entry) = &mut self {
            modify(entry.get_mut());
        }
        self
    }

    /// Sets the value, and returns the entry.
    #[inline]
    pub fn insert_entry(self, value: V) -> OccupiedEntry<'a, K, V> {
        match self {
            Self::Occupied(mut entry) => {
                entry.insert(value);
                entry
            }
            Self::Vacant(entry) => entry.insert_entry(value),
        }
    }
}

impl<'a, K, V> OccupiedEntry<'a, K, V> {
    /// The entry in an occupied slot of `store`.
    #[inline]
    pub(super) unsafe fn at(store: &'a mut Store<K, V>, slot: Slot) -> Self {
        // SAFETY: the slot is the table's.
        let found = unsafe { store.parts().0.locate(Store::<K, V>::SHAPE, slot) };
        Self { store, found }
    }

    /// The stored key.
    #[inline]
    pub fn key(&self) -> &K {
        // SAFETY: the slot is occupied while `self` is borrowed.
        unsafe { Store::<K, V>::entry(self.found.slot).0 }
    }

    /// The value.
    #[inline]
    pub fn get(&self) -> &V {
        // SAFETY: the slot is occupied while `self` is borrowed.
        unsafe { Store::<K, V>::entry(self.found.slot).1 }
    }

    /// The value, to change.
    #[inline]
    pub fn get_mut(&mut self) -> &mut V {
        // SAFETY: the slot is occupied, and not otherwise reachable, while `self` is borrowed.
        unsafe { Store::<K, V>::entry_mut(self.found.slot).1 }
    }

    /// The value, to change for as long as the map is borrowed.
    #[inline]
    pub fn into_mut(self) -> &'a mut V {
        // SAFETY: the slot is occupied, and the store is borrowed exclusively for `'a`.
        unsafe { Store::<K, V>::entry_mut(self.found.slot).1 }
    }

    /// Sets the value, and returns the old one.
    #[inline]
    pub fn insert(&mut self, value: V) -> V {
        std::mem::replace(self.get_mut(), value)
    }

    /// Removes the entry, and returns its value.
    #[inline]
    pub fn remove(self) -> V {
        value_of(self.remove_entry())
    }

    /// Removes the entry, and returns it.
    #[inline(always)]
    pub fn remove_entry(self) -> (K, V) {
        let (table, heap) = self.store.parts();
        // SAFETY: the slot is occupied, and the table forgets the entry that is read.
        unsafe {
            let entry = Store::read(self.found.slot);
            table.remove(heap, self.found);
            entry
        }
    }
}

impl<'a, K, V> VacantEntry<'a, K, V> {
    /// The key that would be inserted.
    #[inline]
    pub fn key(&self) -> &K {
        &self.key
    }

    /// Gives the key back.
    #[inline]
    pub fn into_key(self) -> K {
        self.key
    }

    /// Inserts the key with `value`, and returns the value.
    #[inline(always)]
    pub fn insert(self, value: V) -> &'a mut V {
        // SAFETY: the slot is now occupied, and the store is borrowed exclusively for `'a`.
        unsafe { Store::<K, V>::entry_mut(self.fill(value).1).1 }
    }

    /// Inserts the key with `value`, and returns the entry.
    #[inline]
    pub fn insert_entry(self, value: V) -> OccupiedEntry<'a, K, V> {
        let (store, slot) = self.fill(value);
        // SAFETY: the slot is now occupied.
        unsafe { OccupiedEntry::at(store, slot) }
    }

    #[inline(always)]
    fn fill(self, value: V) -> (&'a mut Store<K, V>, Slot) {
        // SAFETY: the vacancy is valid, and is filled as soon as it is taken.
        unsafe {
            let slot = self.store.parts().0.occupy(self.vacancy);
            Store::write(slot, self.key, value);
            (self.store, slot)
        }
    }
}

impl<K: Debug, V: Debug> Debug for Entry<'_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Occupied(entry) => f.debug_tuple("Entry").field(entry).finish(),
            Self::Vacant(entry) => f.debug_tuple("Entry").field(entry).finish(),
        }
    }
}

impl<K: Debug, V: Debug> Debug for OccupiedEntry<'_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut entry = f.debug_struct("OccupiedEntry");
        entry.field("key", self.key()).field("value", self.get()).finish_non_exhaustive()
    }
}

impl<K: Debug, V> Debug for VacantEntry<'_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VacantEntry").field(self.key()).finish()
    }
}
