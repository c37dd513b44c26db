//! Weak references.
//!
//! A weak reference is an ordinary pointer to a *cell*: a pointer-free object whose one word holds
//! the target's address, until a collection finds the target dead and writes zero. A target has one
//! cell at a time, so that weak references compare as their targets did, even after they die.

use super::{Heap, HeapAddr, Marker, Marks};
use std::collections::HashMap;

/// The cell of each target.
#[derive(Default)]
pub(super) struct WeakCells(HashMap<HeapAddr, HeapAddr>);

impl WeakCells {
    /// Call it before finalizers bring objects back: as in Go, their weak references stay cleared.
    pub fn clear_dead(&mut self, marks: &Marks) {
        self.0.retain(|&target, &mut cell| {
            if !marks.is_live(target) {
                // SAFETY: a cell leaves the table before it is swept, and the world is stopped.
                unsafe { cell.as_ptr::<usize>().write(0) };
            }
            marks.is_live(target) && marks.is_live(cell)
        });
        self.0.shrink_to(self.0.len() * 4);
    }
}

impl Heap {
    /// Marks the objects that the program could still get at without a pointer: the targets of marked
    /// weak references, and objects with finalizers. It says whether any of them was not yet marked.
    ///
    /// # Safety
    /// The marker is this heap's, and it is called for [dependent roots](super::Host::scan_dependent_roots).
    pub unsafe fn mark_revivable(&self, marker: &mut Marker) -> bool {
        let (cells, finalizers) = (self.shared.weak_cells.lock(), self.shared.finalizers.lock());
        let targets = cells.0.iter().filter(|&(_, &cell)| marker.is_marked(cell));
        let objects = targets.map(|(&target, _)| target).chain(finalizers.objects());
        let unmarked: Vec<_> = objects.filter(|&object| !marker.is_marked(object)).collect();
        // SAFETY: both tables lose an object before it is swept.
        unmarked.iter().for_each(|object| unsafe { marker.mark(object.0) });
        !unmarked.is_empty()
    }

    /// The weak cell of `target`, if it has one. The caller must have entered to use it.
    pub fn weak_cell(&self, target: HeapAddr) -> Option<HeapAddr> {
        self.shared.weak_cells.lock().0.get(&target).copied()
    }

    /// Returns the weak cell of `target`, which is `spare` unless it has one already. A thread that
    /// has entered follows the reference by loading the cell's word: `target`, or 0 once it is dead.
    ///
    /// # Safety
    /// The calling thread must have entered. `spare` must be a new pointer-free object of a word,
    /// and nothing else may write to it.
    pub unsafe fn make_weak(&self, target: HeapAddr, spare: HeapAddr) -> HeapAddr {
        *self.shared.weak_cells.lock().0.entry(target).or_insert_with(|| {
            // SAFETY: the caller gives the object up to us.
            unsafe { spare.as_ptr::<HeapAddr>().write(target) };
            spare
        })
    }
}
