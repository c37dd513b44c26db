//! The iterators of a map. Each holds the table's [`Entries`], which stay valid because it borrows
//! or owns the store and changes it only by vacating slots that it has visited.

use super::Map;
use crate::raw::Entries;
use crate::store::Store;
use crate::wrapper::{key_of, value_of, wrapper};
use std::fmt::{self, Debug};
use std::iter::FusedIterator;
use std::marker::PhantomData;

/// Slots that can go to another thread. The iterator that holds them decides whether it may.
#[derive(Clone)]
struct Slots(Entries);

// SAFETY: these are only addresses. Each holder also has a field that borrows or owns the entries.
unsafe impl Send for Slots {}
// SAFETY: as above.
unsafe impl Sync for Slots {}

impl Slots {
    const EMPTY: Self = Self(Entries::EMPTY);

    /// The caller keeps them valid.
    #[inline(always)]
    unsafe fn of<K, V>(store: &Store<K, V>) -> Self {
        // SAFETY: the caller's duty is the same.
        Self(unsafe { store.slots() })
    }
}

/// Borrows the entries: [`Map::iter`].
pub struct Iter<'a, K, V> {
    slots: Slots,
    borrows: PhantomData<(&'a K, &'a V)>,
}

/// Borrows the entries, to change their values: [`Map::iter_mut`].
pub struct IterMut<'a, K, V> {
    slots: Slots,
    borrows: PhantomData<(&'a K, &'a mut V)>,
}

// SAFETY: the map is borrowed exclusively, so no other thread can see the keys.
unsafe impl<K: Send, V: Send> Send for IterMut<'_, K, V> {}

/// Takes the entries of a map that is given up.
pub struct IntoIter<K, V> {
    slots: Slots,
    store: Store<K, V>,
}

/// Takes the entries, and leaves the map empty: [`Map::drain`].
pub struct Drain<'a, K, V> {
    slots: Slots,
    store: &'a mut Store<K, V>,
    held: usize,
}

/// Takes the entries that a function picks: [`Map::extract_if`].
#[must_use = "nothing is extracted until the iterator is used; `retain` does it at once"]
pub struct ExtractIf<'a, K, V, F> {
    sieve: Sieve<'a, K, V>,
    pick: F,
}

/// Borrows the keys: [`Map::keys`].
pub struct Keys<'a, K, V>(Iter<'a, K, V>);
/// Borrows the values: [`Map::values`].
pub struct Values<'a, K, V>(Iter<'a, K, V>);
/// Borrows the values, to change: [`Map::values_mut`].
pub struct ValuesMut<'a, K, V>(IterMut<'a, K, V>);
/// Takes the keys: [`Map::into_keys`].
pub struct IntoKeys<K, V>(IntoIter<K, V>);
/// Takes the values: [`Map::into_values`].
pub struct IntoValues<K, V>(IntoIter<K, V>);

wrapper!(Keys<'a, K, V>: &'a K, key_of, shows K);
wrapper!(Values<'a, K, V>: &'a V, value_of, shows V);
wrapper!(ValuesMut<'a, K, V>: &'a mut V, value_of, shows V);
wrapper!(IntoKeys<K, V>: K, key_of, shows K);
wrapper!(IntoValues<K, V>: V, value_of, shows V);

impl<K, V, S> Map<K, V, S> {
    /// The entries, from a random bucket and a random slot.
    #[inline]
    pub fn iter(&self) -> Iter<'_, K, V> {
        // SAFETY: the iterator borrows the map.
        Iter { slots: unsafe { Slots::of(&self.store) }, borrows: PhantomData }
    }

    /// The entries, with values to change.
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, K, V> {
        self.store.before_writing();
        IterMut { slots: self.iter().slots, borrows: PhantomData }
    }

    /// The keys.
    #[inline]
    pub fn keys(&self) -> Keys<'_, K, V> {
        Keys(self.iter())
    }

    /// The values, in an order that need not be that of [`keys`](Self::keys).
    #[inline]
    pub fn values(&self) -> Values<'_, K, V> {
        Values(self.iter())
    }

    /// The values, to change.
    #[inline]
    pub fn values_mut(&mut self) -> ValuesMut<'_, K, V> {
        ValuesMut(self.iter_mut())
    }

    /// Turns the map into its keys.
    #[inline]
    pub fn into_keys(self) -> IntoKeys<K, V> {
        IntoKeys(self.into_iter())
    }

    /// Turns the map into its values.
    #[inline]
    pub fn into_values(self) -> IntoValues<K, V> {
        IntoValues(self.into_iter())
    }

    /// Takes out all entries. Those that are not reached are dropped, and memory is kept or given
    /// back as by [`clear`](Self::clear).
    #[inline]
    pub fn drain(&mut self) -> Drain<'_, K, V> {
        Drain { slots: self.iter().slots, held: self.len(), store: &mut self.store }
    }

    /// Takes out the entries for which `pick` returns true. Those that are not reached stay.
    #[inline]
    pub fn extract_if<F: FnMut(&K, &mut V) -> bool>(&mut self, pick: F) -> ExtractIf<'_, K, V, F> {
        ExtractIf { sieve: self.sieve(), pick }
    }

    #[inline]
    pub(crate) fn sieve(&mut self) -> Sieve<'_, K, V> {
        Sieve { slots: self.iter_mut().slots, held: self.len(), store: &mut self.store }
    }
}

impl<K, V, S> IntoIterator for Map<K, V, S> {
    type Item = (K, V);
    type IntoIter = IntoIter<K, V>;

    #[inline]
    fn into_iter(self) -> IntoIter<K, V> {
        IntoIter { slots: self.iter().slots, store: self.store }
    }
}

impl<'a, K, V, S> IntoIterator for &'a Map<K, V, S> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    #[inline]
    fn into_iter(self) -> Iter<'a, K, V> {
        self.iter()
    }
}

impl<'a, K, V, S> IntoIterator for &'a mut Map<K, V, S> {
    type Item = (&'a K, &'a mut V);
    type IntoIter = IterMut<'a, K, V>;

    #[inline]
    fn into_iter(self) -> IterMut<'a, K, V> {
        self.iter_mut()
    }
}

/// Implements the iterator traits and `Debug`, given how to make an item of an occupied slot.
macro_rules! over_slots {
    ($name:ident$(<$life:lifetime>)?: $item:ty, |$this:ident, $slot:ident| $make:expr) => {
        impl<$($life,)? K, V> $name<$($life,)? K, V> {
            /// The entries that are left.
            pub(crate) fn remaining(&self) -> Iter<'_, K, V> {
                Iter { slots: self.slots.clone(), borrows: PhantomData }
            }
        }

        impl<$($life,)? K, V> Iterator for $name<$($life,)? K, V> {
            type Item = $item;

            #[inline(always)]
            fn next(&mut $this) -> Option<$item> {
                let $slot = $this.slots.0.next()?;
                // SAFETY: the slot is occupied, and is produced once.
                Some(unsafe { $make })
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.slots.0.size_hint()
            }
        }

        impl<$($life,)? K, V> ExactSizeIterator for $name<$($life,)? K, V> {}

        impl<$($life,)? K, V> FusedIterator for $name<$($life,)? K, V> {}

        impl<$($life,)? K: Debug, V: Debug> Debug for $name<$($life,)? K, V> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.remaining()).finish()
            }
        }
    };
}

over_slots!(Iter<'a>: (&'a K, &'a V), |self, slot| Store::entry(slot));
over_slots!(IterMut<'a>: (&'a K, &'a mut V), |self, slot| Store::entry_mut(slot));
over_slots!(IntoIter: (K, V), |self, slot| self.store.take(slot));
over_slots!(Drain<'a>: (K, V), |self, slot| self.store.take(slot));

impl<K, V> Drop for Drain<'_, K, V> {
    #[inline]
    fn drop(&mut self) {
        self.store.clear(self.held);
    }
}

/// An [`ExtractIf`] without its function, so that a set can bring one of its own.
pub(crate) struct Sieve<'a, K, V> {
    slots: Slots,
    store: &'a mut Store<K, V>,
    held: usize,
}

impl<K, V> Sieve<'_, K, V> {
    #[inline(always)]
    pub fn next(&mut self, mut pick: impl FnMut(&K, &mut V) -> bool) -> Option<(K, V)> {
        // SAFETY: each slot is occupied, and is produced once.
        unsafe {
            let slot = self.slots.0.find(|&slot| {
                let (key, value) = Store::entry_mut(slot);
                pick(key, value)
            })?;
            Some(self.store.take(slot))
        }
    }

    pub fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.slots.0.len()))
    }
}

impl<K, V> Drop for Sieve<'_, K, V> {
    #[inline]
    fn drop(&mut self) {
        let vacated = self.held - self.store.table().len();
        if vacated > 0 {
            self.store.settle(vacated);
        }
    }
}

impl<K, V, F: FnMut(&K, &mut V) -> bool> Iterator for ExtractIf<'_, K, V, F> {
    type Item = (K, V);

    #[inline(always)]
    fn next(&mut self) -> Option<(K, V)> {
        self.sieve.next(&mut self.pick)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.sieve.size_hint()
    }
}

impl<K, V, F: FnMut(&K, &mut V) -> bool> FusedIterator for ExtractIf<'_, K, V, F> {}

impl<K, V, F> Debug for ExtractIf<'_, K, V, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtractIf").finish_non_exhaustive()
    }
}

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), borrows: PhantomData }
    }
}

impl<K, V> Clone for Keys<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K, V> Clone for Values<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Implements `Default`, as the empty iterator.
macro_rules! empty {
    ($($name:ty = $empty:expr;)*) => {$(
        impl<K, V> Default for $name {
            fn default() -> Self {
                $empty
            }
        }
    )*};
}

empty! {
    Iter<'_, K, V> = Self { slots: Slots::EMPTY, borrows: PhantomData };
    IterMut<'_, K, V> = Self { slots: Slots::EMPTY, borrows: PhantomData };
    IntoIter<K, V> = Self { slots: Slots::EMPTY, store: Store::new() };
    Keys<'_, K, V> = Self(Iter::default());
    Values<'_, K, V> = Self(Iter::default());
    ValuesMut<'_, K, V> = Self(IterMut::default());
    IntoKeys<K, V> = Self(IntoIter::default());
    IntoValues<K, V> = Self(IntoIter::default());
}
