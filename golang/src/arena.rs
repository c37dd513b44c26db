//! Dense ids. Ids and lists of ids are `Copy` and borrow nothing, so a pass can walk the tree
//! while it changes the program.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// Names one `T` of a program. Ids of one kind count up from zero.
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub(crate) const fn new(index: usize) -> Self {
        Id(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    /// The id as an index into a side table.
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Id<T> {}
impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Eq for Id<T> {}
impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}
impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

/// A run of consecutive ids.
pub struct List<T> {
    start: Id<T>,
    len: u32,
}

impl<T> List<T> {
    /// The list of nothing.
    pub const EMPTY: Self = List { start: Id::new(0), len: 0 };

    /// The list of one id.
    pub fn single(id: Id<T>) -> Self {
        List { start: id, len: 1 }
    }

    /// The number of ids.
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The id at `index`, if the list is that long.
    pub fn get(self, index: usize) -> Option<Id<T>> {
        (index < self.len()).then(|| self.at(index))
    }

    /// The id at `index`, which must be in the list.
    pub fn at(self, index: usize) -> Id<T> {
        assert!(index < self.len(), "index {index} is outside a list of {}", self.len);
        Id::new(self.start.index() + index)
    }

    /// The last id.
    pub fn last(self) -> Option<Id<T>> {
        self.iter().next_back()
    }

    /// The ids, in order.
    pub fn iter(self) -> <Self as IntoIterator>::IntoIter {
        self.into_iter()
    }
}

impl<T> IntoIterator for List<T> {
    type Item = Id<T>;
    type IntoIter = std::iter::Map<std::ops::Range<usize>, fn(usize) -> Id<T>>;

    fn into_iter(self) -> Self::IntoIter {
        (self.start.index()..self.start.index() + self.len()).map(Id::new)
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for List<T> {}
impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(*self).finish()
    }
}

/// Owns the values that ids name.
pub(crate) struct Arena<T>(Vec<T>);

impl<T> Arena<T> {
    pub fn push(&mut self, value: T) -> Id<T> {
        self.0.push(value);
        Id::new(self.0.len() - 1)
    }

    pub fn extend(&mut self, values: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.next_id();
        self.0.extend(values);
        List { start, len: (self.0.len() - start.index()) as u32 }
    }

    pub fn next_id(&self) -> Id<T> {
        Id::new(self.0.len())
    }

    pub fn ids(&self) -> List<T> {
        List { start: Id::new(0), len: self.0.len() as u32 }
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena(Vec::new())
    }
}

impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.0[id.index()]
    }
}
