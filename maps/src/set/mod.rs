//! [`Set`], with its iterators and cursors. It is a map whose values take no space.

mod algebra;
mod cursor;
mod iter;

pub use algebra::{Difference, Intersection, SymmetricDifference, Union};
pub use cursor::{Cursor, DetachedCursor};
pub use iter::{Drain, ExtractIf, IntoIter, Iter};

#[doc(no_inline)]
pub use Set as HashSet;

use crate::{Map, RandomState, Stats};
use std::borrow::Borrow;
use std::collections::TryReserveError;
use std::fmt::{self, Debug};
use std::hash::{BuildHasher, Hash};

/// A hash set with the API of [`std::collections::HashSet`] and the behaviour of [`Map`].
///
/// ```
/// use gort_maps::Set;
///
/// assert_eq!(&Set::from([1, 2, 3]) & &Set::from([2, 3, 4]), Set::from([2, 3]));
/// ```
#[derive(Clone)]
pub struct Set<T, S = RandomState> {
    map: Map<T, (), S>,
}

impl<T> Set<T> {
    /// An empty set with a random seed. It allocates nothing.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self { map: Map::new() }
    }

    /// See [`Map::with_capacity`].
    #[inline]
    #[must_use]
    pub fn with_capacity(capacity: usize) -> Self {
        Self { map: Map::with_capacity(capacity) }
    }

    /// See [`Map::with_seed`].
    #[must_use]
    pub fn with_seed(seed: u64) -> Self {
        Self { map: Map::with_seed(seed) }
    }
}

impl<T, S> Set<T, S> {
    /// An empty set that hashes with `hasher`. It allocates nothing.
    #[inline]
    pub const fn with_hasher(hasher: S) -> Self {
        Self { map: Map::with_hasher(hasher) }
    }

    /// See [`Map::with_capacity_and_hasher`].
    #[inline]
    pub fn with_capacity_and_hasher(capacity: usize, hasher: S) -> Self {
        Self { map: Map::with_capacity_and_hasher(capacity, hasher) }
    }

    /// See [`Map::with_seed_and_hasher`].
    pub fn with_seed_and_hasher(seed: u64, hasher: S) -> Self {
        Self { map: Map::with_seed_and_hasher(seed, hasher) }
    }

    /// The number of elements.
    #[inline]
    pub const fn len(&self) -> usize {
        self.map.len()
    }

    /// Whether there are no elements.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.map.is_empty()
    }

    /// The elements that the set can hold before it doubles.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.map.capacity()
    }

    /// The set's hasher.
    pub fn hasher(&self) -> &S {
        self.map.hasher()
    }

    /// See [`Map::clear`].
    #[inline]
    pub fn clear(&mut self) {
        self.map.clear();
    }

    /// Keeps only the elements for which `keep` returns true.
    pub fn retain<F: FnMut(&T) -> bool>(&mut self, mut keep: F) {
        self.map.retain(|element, ()| keep(element));
    }

    /// An element, each as likely as any other, in constant expected time.
    #[inline]
    pub fn random_entry(&self) -> Option<&T> {
        self.map.random_entry().map(|(element, ())| element)
    }

    /// The table's size and state.
    pub fn stats(&self) -> Stats {
        self.map.stats()
    }
}

impl<T: Eq + Hash, S: BuildHasher> Set<T, S> {
    /// See [`Map::reserve`].
    pub fn reserve(&mut self, additional: usize) {
        self.map.reserve(additional);
    }

    /// See [`Map::try_reserve`].
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), TryReserveError> {
        self.map.try_reserve(additional)
    }

    /// See [`Map::shrink_to_fit`].
    pub fn shrink_to_fit(&mut self) {
        self.map.shrink_to_fit();
    }

    /// See [`Map::shrink_to`].
    pub fn shrink_to(&mut self, min_capacity: usize) {
        self.map.shrink_to(min_capacity);
    }

    /// Whether the set has an element.
    #[inline]
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, element: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.map.contains_key(element)
    }

    /// The stored element that equals this one.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, element: &Q) -> Option<&T>
    where
        T: Borrow<Q>,
    {
        self.map.get_key_value(element).map(|(stored, ())| stored)
    }

    /// Adds an element, and returns whether it is new. A stored one is not replaced.
    #[inline]
    pub fn insert(&mut self, element: T) -> bool {
        self.map.insert(element, ()).is_none()
    }

    /// Adds an element, and returns the equal one that it replaces.
    #[inline]
    pub fn replace(&mut self, element: T) -> Option<T> {
        self.map.replace_key(element, ())
    }

    /// Removes an element, and returns whether it was there.
    #[inline]
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, element: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.take(element).is_some()
    }

    /// Removes an element, and returns the stored one.
    #[inline]
    pub fn take<Q: Hash + Eq + ?Sized>(&mut self, element: &Q) -> Option<T>
    where
        T: Borrow<Q>,
    {
        self.map.remove_entry(element).map(|(stored, ())| stored)
    }
}

impl<T, S: Default> Default for Set<T, S> {
    #[inline]
    fn default() -> Self {
        Self { map: Map::default() }
    }
}

impl<T: Debug, S> Debug for Set<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self).finish()
    }
}

impl<T: Eq + Hash, S: BuildHasher> PartialEq for Set<T, S> {
    fn eq(&self, other: &Self) -> bool {
        self.map == other.map
    }
}

impl<T: Eq + Hash, S: BuildHasher> Eq for Set<T, S> {}

impl<T: Eq + Hash, S: BuildHasher> Extend<T> for Set<T, S> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, elements: I) {
        self.map.extend(elements.into_iter().map(|element| (element, ())));
    }
}

impl<'a, T: Eq + Hash + Copy, S: BuildHasher> Extend<&'a T> for Set<T, S> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, elements: I) {
        self.extend(elements.into_iter().copied());
    }
}

impl<T: Eq + Hash, S: BuildHasher + Default> FromIterator<T> for Set<T, S> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self { map: elements.into_iter().map(|element| (element, ())).collect() }
    }
}

impl<T: Eq + Hash, const N: usize> From<[T; N]> for Set<T> {
    fn from(elements: [T; N]) -> Self {
        Self::from_iter(elements)
    }
}
