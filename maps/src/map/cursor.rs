//! Going through a map while changing it, as Go's `range` allows.

use super::{Map, OccupiedEntry, RandomState};
use crate::raw::{self, Slot};
use crate::store::{Shared, Store};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// Goes through a map, and lends the map out between steps: [`Map::cursor`].
pub struct Cursor<'a, K, V, S = RandomState> {
    map: &'a mut Map<K, V, S>,
    position: DetachedCursor,
}

/// A cursor that does not borrow its map, so that it can be stored: [`Map::detached_cursor`].
///
/// The map puts off shrinking until its cursors have reached their end or been
/// [closed](Self::close). If one is merely dropped, shrinking resumes with the next write.
#[derive(Clone)]
pub struct DetachedCursor {
    position: raw::Cursor,
    /// Counts this cursor as open, and identifies its map. `None` once it is closed.
    registration: Option<Arc<Shared>>,
}

impl<K, V, S> Map<K, V, S> {
    /// Opens a cursor, through which the map can be changed in any way between steps.
    ///
    /// An entry that is in the map throughout is produced exactly once, a removed one is not
    /// produced after its removal, and an added one is produced at most once.
    ///
    /// ```
    /// let mut map = gort_maps::Map::from([(1, 'a'), (2, 'b')]);
    /// let mut cursor = map.cursor();
    /// while let Some((&key, &mut letter)) = cursor.next() {
    ///     if key < 100 {
    ///         cursor.remove(&key);
    ///         cursor.insert(key + 100, letter);
    ///     }
    /// }
    /// drop(cursor);
    /// assert_eq!(map, [(101, 'a'), (102, 'b')].into());
    /// ```
    pub fn cursor(&mut self) -> Cursor<'_, K, V, S> {
        Cursor { position: self.detached_cursor(), map: self }
    }

    /// Opens a cursor with the guarantees of [`cursor`](Self::cursor), which is handed the map at
    /// each step. Any number can be open at once.
    ///
    /// ```
    /// let mut map = gort_maps::Map::from([(1, 'a'), (2, 'b')]);
    /// let mut cursor = map.detached_cursor();
    /// assert!(cursor.next(&mut map).is_some());
    /// map.clear();
    /// assert!(cursor.next(&mut map).is_none());
    /// ```
    pub fn detached_cursor(&mut self) -> DetachedCursor {
        let (position, registration) = self.store.open_cursor();
        DetachedCursor { position, registration: Some(registration) }
    }
}

impl DetachedCursor {
    /// The next entry of the map that the cursor was opened on.
    ///
    /// # Panics
    ///
    /// If `map` is another map. A clone is another map.
    #[inline]
    pub fn next<'m, K, V, S>(&mut self, map: &'m mut Map<K, V, S>) -> Option<(&'m K, &'m mut V)> {
        // SAFETY: the slot is occupied, and the map stays borrowed exclusively.
        self.advance(&mut map.store).map(|slot| unsafe { Store::entry_mut(slot) })
    }

    /// Like [`next`](Self::next), as an entry that can be removed without another look-up.
    #[inline]
    pub fn next_entry<'m, K, V, S>(
        &mut self,
        map: &'m mut Map<K, V, S>,
    ) -> Option<OccupiedEntry<'m, K, V>> {
        // SAFETY: the slot is occupied, and is this store's.
        self.advance(&mut map.store).map(|slot| unsafe { OccupiedEntry::at(&mut map.store, slot) })
    }

    /// Ends the cursor early, and lets `map` do the shrinking that it put off.
    pub fn close<K, V, S>(&mut self, map: &mut Map<K, V, S>) {
        self.leave(&mut map.store);
    }

    /// Assigning a whole new map through a borrowing cursor removes all that it had to visit.
    #[inline(always)]
    pub(crate) fn end_if_replaced<K, V, S>(&mut self, map: &Map<K, V, S>) {
        self.registration.take_if(|registration| !map.store.issued(registration));
    }

    #[inline(always)]
    fn advance<K, V>(&mut self, store: &mut Store<K, V>) -> Option<Slot> {
        let registration = self.registration.as_ref()?;
        assert!(store.issued(registration), "a cursor was used on a map that did not open it");
        // SAFETY: the shape is the table's.
        let slot = unsafe { store.parts().0.advance(Store::<K, V>::SHAPE, &mut self.position) };
        if slot.is_none() {
            self.leave(store);
        }
        slot
    }

    fn leave<K, V>(&mut self, store: &mut Store<K, V>) {
        if self.registration.take().is_some() {
            store.settle(0);
        }
    }
}

impl<K, V, S> Cursor<'_, K, V, S> {
    /// The next entry.
    #[inline]
    #[expect(clippy::should_implement_trait, reason = "the entry borrows from the cursor")]
    pub fn next(&mut self) -> Option<(&K, &mut V)> {
        self.position.end_if_replaced(self.map);
        self.position.next(self.map)
    }

    /// The next entry, which can be removed without another look-up.
    #[inline]
    pub fn next_entry(&mut self) -> Option<OccupiedEntry<'_, K, V>> {
        self.position.end_if_replaced(self.map);
        self.position.next_entry(self.map)
    }
}

impl<K, V, S> Deref for Cursor<'_, K, V, S> {
    type Target = Map<K, V, S>;

    fn deref(&self) -> &Map<K, V, S> {
        self.map
    }
}

impl<K, V, S> DerefMut for Cursor<'_, K, V, S> {
    fn deref_mut(&mut self) -> &mut Map<K, V, S> {
        self.map
    }
}

impl<K, V, S> Drop for Cursor<'_, K, V, S> {
    fn drop(&mut self) {
        self.position.close(self.map);
    }
}

impl<K, V, S> fmt::Debug for Cursor<'_, K, V, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cursor").finish_non_exhaustive()
    }
}

impl fmt::Debug for DetachedCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DetachedCursor").finish_non_exhaustive()
    }
}
