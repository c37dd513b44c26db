//! What two sets make together.

use super::{Iter, Set};
use std::fmt::{self, Debug};
use std::hash::{BuildHasher, Hash};
use std::iter::{Chain, FusedIterator};
use std::ops::{BitAnd, BitOr, BitXor, Sub};

/// The elements of one set that another has, or those that it lacks.
struct Filtered<'a, T, S> {
    elements: Iter<'a, T>,
    other: &'a Set<T, S>,
    in_other: bool,
}

impl<'a, T: Eq + Hash, S: BuildHasher> Iterator for Filtered<'a, T, S> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        self.elements.find(|element| self.other.contains(element) == self.in_other)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.elements.len()))
    }
}

impl<T, S> Clone for Filtered<'_, T, S> {
    fn clone(&self) -> Self {
        Self { elements: self.elements.clone(), ..*self }
    }
}

/// Declares an iterator over two sets, and the operator that collects it.
macro_rules! operation {
    ($(#[$doc:meta])* $name:ident($inner:ty), $method:ident, $operator:ident::$apply:ident) => {
        $(#[$doc])*
        #[must_use = "the sets are not changed, and nothing is computed until the iterator is used"]
        pub struct $name<'a, T, S>($inner);

        impl<'a, T: Eq + Hash, S: BuildHasher> Iterator for $name<'a, T, S> {
            type Item = &'a T;

            #[inline]
            fn next(&mut self) -> Option<&'a T> {
                self.0.next()
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl<T: Eq + Hash, S: BuildHasher> FusedIterator for $name<'_, T, S> {}

        impl<T, S> Clone for $name<'_, T, S> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<T: Debug + Eq + Hash, S: BuildHasher> Debug for $name<'_, T, S> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.clone()).finish()
            }
        }

        impl<T: Eq + Hash + Clone, S: BuildHasher + Default> $operator<&Set<T, S>> for &Set<T, S> {
            type Output = Set<T, S>;

            fn $apply(self, other: &Set<T, S>) -> Set<T, S> {
                self.$method(other).cloned().collect()
            }
        }
    };
}

operation! {
    /// The elements of one set that another lacks: [`Set::difference`].
    Difference(Filtered<'a, T, S>), difference, Sub::sub
}
operation! {
    /// The elements of both sets: [`Set::intersection`].
    Intersection(Filtered<'a, T, S>), intersection, BitAnd::bitand
}
operation! {
    /// The elements of exactly one of two sets: [`Set::symmetric_difference`].
    SymmetricDifference(Chain<Filtered<'a, T, S>, Filtered<'a, T, S>>),
    symmetric_difference, BitXor::bitxor
}
operation! {
    /// The elements of either set: [`Set::union`].
    Union(Chain<Iter<'a, T>, Filtered<'a, T, S>>), union, BitOr::bitor
}

impl<T: Eq + Hash, S: BuildHasher> Set<T, S> {
    /// The elements that `other` lacks.
    pub fn difference<'a>(&'a self, other: &'a Self) -> Difference<'a, T, S> {
        Difference(Filtered { elements: self.iter(), other, in_other: false })
    }

    /// The elements that `other` has too.
    pub fn intersection<'a>(&'a self, other: &'a Self) -> Intersection<'a, T, S> {
        let (smaller, larger) =
            if self.len() <= other.len() { (self, other) } else { (other, self) };
        Intersection(Filtered { elements: smaller.iter(), other: larger, in_other: true })
    }

    /// The elements of exactly one of the two.
    pub fn symmetric_difference<'a>(&'a self, other: &'a Self) -> SymmetricDifference<'a, T, S> {
        SymmetricDifference(self.difference(other).0.chain(other.difference(self).0))
    }

    /// The elements of either, each once.
    pub fn union<'a>(&'a self, other: &'a Self) -> Union<'a, T, S> {
        let (larger, smaller) =
            if self.len() >= other.len() { (self, other) } else { (other, self) };
        Union(larger.iter().chain(smaller.difference(larger).0))
    }

    /// Whether the two have no element in common.
    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.intersection(other).next().is_none()
    }

    /// Whether `other` has all the elements of this set.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.len() <= other.len() && self.difference(other).next().is_none()
    }

    /// Whether this set has all the elements of `other`.
    pub fn is_superset(&self, other: &Self) -> bool {
        other.is_subset(self)
    }
}
