//! Pointers that do not keep their target.

use crate::raw::HeapAddr;
use crate::scope::out_of_memory;
use crate::{AllocError, Gc, Marker, Pointee, Scope, Trace};
use std::cell::Cell;
use std::fmt;

/// A pointer that does not keep its target alive.
///
/// ```
/// gort_gc::Heap::new()?.enter(|scope| {
///     let word = scope.alloc_str("fleeting");
///     let (strong, weak) = (scope.local(word), scope.local(scope.weak(word)));
///     scope.collect();
///     assert_eq!(weak.get(scope).upgrade().as_deref(), Some("fleeting"));
///     drop(strong);
///     scope.collect();
///     assert_eq!(weak.get(scope).upgrade(), None);
/// });
/// # Ok::<(), gort_gc::AllocError>(())
/// ```
pub struct Weak<'gc, T: ?Sized> {
    /// The collector clears its word, in a stop, when the target dies.
    cell: Gc<'gc, usize>,
    /// Not traced, and so not to be followed unless the cell says so.
    target: Gc<'gc, T>,
}

impl<Mode> Scope<'_, Mode> {
    /// A weak pointer to `target`.
    ///
    /// # Panics
    /// If there is no room; [`try_weak`](Self::try_weak) returns an error instead.
    pub fn weak<'gc, T: ?Sized>(&'gc self, target: Gc<'gc, T>) -> Weak<'gc, T> {
        self.try_weak(target).unwrap_or_else(|error| out_of_memory(error))
    }

    /// A weak pointer to `target`. The first one to an object allocates a word.
    pub fn try_weak<'gc, T: ?Sized>(
        &'gc self,
        target: Gc<'gc, T>,
    ) -> Result<Weak<'gc, T>, AllocError> {
        let address = HeapAddr(target.pointer.addr().get());
        let cell = match self.heap().weak_cell(address) {
            Some(cell) => cell,
            None => {
                let spare = HeapAddr(self.try_alloc(Cell::new(0usize))?.pointer.addr().get());
                // SAFETY: this thread has entered, and the spare is new.
                unsafe { self.heap().make_weak(address, spare) }
            }
        };
        // SAFETY: the cell is an object of one word, which changes only at safepoints.
        Ok(Weak { cell: unsafe { Gc::new((&*cell.as_ptr::<usize>()).into()) }, target })
    }
}

impl<'gc, T: ?Sized> Weak<'gc, T> {
    /// The target, unless a collection has found it unreachable.
    #[inline]
    pub fn upgrade(self) -> Option<Gc<'gc, T>> {
        (*self.cell != 0).then_some(self.target)
    }

    /// Whether both were made from pointers to the same place. The answer outlives the target.
    pub fn ptr_eq(self, other: Self) -> bool {
        Gc::ptr_eq(self.cell, other.cell)
    }
}

// SAFETY: the cell is traced, and the target is used only while the cell shows it to be alive.
unsafe impl<T: ?Sized + Pointee> Trace for Weak<'_, T> {
    type At<'gc> = Weak<'gc, T::At<'gc>>;

    #[inline]
    fn trace(&self, marker: &mut Marker) {
        self.cell.trace(marker);
    }
}

impl<T: ?Sized> Clone for Weak<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Weak<'_, T> {}

impl<T: ?Sized> fmt::Debug for Weak<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(Weak)")
    }
}
