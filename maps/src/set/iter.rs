//! The iterators of a set.

use super::Set;
use crate::map::{self, Sieve};
use crate::wrapper::{key_of, wrapper};
use std::fmt;

/// Borrows the elements: [`Set::iter`].
pub struct Iter<'a, T>(map::Iter<'a, T, ()>);
/// Takes the elements of a set that is given up.
pub struct IntoIter<T>(map::IntoIter<T, ()>);
/// Takes the elements, and leaves the set empty: [`Set::drain`].
pub struct Drain<'a, T>(map::Drain<'a, T, ()>);

wrapper!(Iter<'a, T>: &'a T, key_of, shows T);
wrapper!(IntoIter<T>: T, key_of, shows T);
wrapper!(Drain<'a, T>: T, key_of, shows T);

/// Takes the elements that a function picks: [`Set::extract_if`].
#[must_use = "nothing is extracted until the iterator is used; `retain` does it at once"]
pub struct ExtractIf<'a, T, F> {
    sieve: Sieve<'a, T, ()>,
    pick: F,
}

impl<T, S> Set<T, S> {
    /// The elements, from a random bucket and a random slot.
    #[inline]
    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self.map.iter())
    }

    /// See [`Map::drain`](crate::Map::drain).
    #[inline]
    pub fn drain(&mut self) -> Drain<'_, T> {
        Drain(self.map.drain())
    }

    /// Takes out the elements for which `pick` returns true. Those that are not reached stay.
    #[inline]
    pub fn extract_if<F: FnMut(&T) -> bool>(&mut self, pick: F) -> ExtractIf<'_, T, F> {
        ExtractIf { sieve: self.map.sieve(), pick }
    }
}

impl<T, S> IntoIterator for Set<T, S> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[inline]
    fn into_iter(self) -> IntoIter<T> {
        IntoIter(self.map.into_iter())
    }
}

impl<'a, T, S> IntoIterator for &'a Set<T, S> {
    type Item = &'a T;
    type IntoIter = Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Iter<'_, T> {
    fn default() -> Self {
        Self(map::Iter::default())
    }
}

impl<T> Default for IntoIter<T> {
    fn default() -> Self {
        Self(map::IntoIter::default())
    }
}

impl<T, F: FnMut(&T) -> bool> Iterator for ExtractIf<'_, T, F> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.sieve.next(|element, ()| (self.pick)(element)).map(|(element, ())| element)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.sieve.size_hint()
    }
}

impl<T, F: FnMut(&T) -> bool> std::iter::FusedIterator for ExtractIf<'_, T, F> {}

impl<T, F> fmt::Debug for ExtractIf<'_, T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtractIf").finish_non_exhaustive()
    }
}
