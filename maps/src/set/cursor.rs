//! Going through a set while changing it.

use super::Set;
use crate::{RandomState, map};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// Goes through a set, and lends the set out between steps: [`Set::cursor`].
pub struct Cursor<'a, T, S = RandomState> {
    set: &'a mut Set<T, S>,
    position: map::DetachedCursor,
}

/// A cursor that does not borrow its set. See [`map::DetachedCursor`].
#[derive(Clone, Debug)]
pub struct DetachedCursor(map::DetachedCursor);

impl<T, S> Set<T, S> {
    /// See [`Map::cursor`](crate::Map::cursor).
    pub fn cursor(&mut self) -> Cursor<'_, T, S> {
        Cursor { position: self.map.detached_cursor(), set: self }
    }

    /// See [`Map::detached_cursor`](crate::Map::detached_cursor).
    pub fn detached_cursor(&mut self) -> DetachedCursor {
        DetachedCursor(self.map.detached_cursor())
    }
}

impl DetachedCursor {
    /// The next element of the set that the cursor was opened on.
    ///
    /// # Panics
    ///
    /// If `set` is another set.
    #[inline]
    pub fn next<'s, T, S>(&mut self, set: &'s mut Set<T, S>) -> Option<&'s T> {
        self.0.next(&mut set.map).map(|(element, ())| element)
    }

    /// Ends the cursor early, and lets `set` do the shrinking that it put off.
    pub fn close<T, S>(&mut self, set: &mut Set<T, S>) {
        self.0.close(&mut set.map);
    }
}

impl<T, S> Cursor<'_, T, S> {
    /// The next element.
    #[inline]
    #[expect(clippy::should_implement_trait, reason = "the element borrows from the cursor")]
    pub fn next(&mut self) -> Option<&T> {
        self.position.end_if_replaced(&self.set.map);
        self.position.next(&mut self.set.map).map(|(element, ())| element)
    }
}

impl<T, S> Deref for Cursor<'_, T, S> {
    type Target = Set<T, S>;

    fn deref(&self) -> &Set<T, S> {
        self.set
    }
}

impl<T, S> DerefMut for Cursor<'_, T, S> {
    fn deref_mut(&mut self) -> &mut Set<T, S> {
        self.set
    }
}

impl<T, S> Drop for Cursor<'_, T, S> {
    fn drop(&mut self) {
        self.position.close(&mut self.set.map);
    }
}

impl<T, S> fmt::Debug for Cursor<'_, T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cursor").finish_non_exhaustive()
    }
}
