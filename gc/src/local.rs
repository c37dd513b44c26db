//! Scoped roots: values that a scope keeps across its safepoints.
//!
//! They live in a table of the scope's own, which takes no lock. The collector learns of the table
//! only while the scope is at a safepoint.

use crate::object::trace_value;
use crate::raw::{self, TraceFn};
use crate::{Marker, Scope, Trace};
use slab::Slab;
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

type Words = MaybeUninit<[usize; 3]>;

/// A value, or a box of one that does not fit.
struct Entry {
    words: Words,
    trace: TraceFn,
}

impl Entry {
    const fn fits<T>() -> bool {
        size_of::<T>() <= size_of::<Words>() && align_of::<T>() <= align_of::<Words>()
    }

    #[inline]
    fn new<T: Trace>(value: T) -> Self {
        if Self::fits::<T>() { Self::inline(value) } else { Self::inline(Box::new(value)) }
    }

    #[inline]
    fn inline<T: Trace>(value: T) -> Self {
        assert!(Self::fits::<T>());
        let mut words = Words::uninit();
        // SAFETY: it fits.
        unsafe { words.as_mut_ptr().cast::<T>().write(value) };
        Self { words, trace: trace_value::<T> }
    }

    /// Where the value is, if the entry was made from a `T`.
    #[inline]
    unsafe fn value<T>(&mut self) -> *mut T {
        let words = self.words.as_mut_ptr();
        // SAFETY: a value that does not fit was boxed.
        if Self::fits::<T>() { words.cast() } else { unsafe { &raw mut **words.cast::<Box<T>>() } }
    }
}

#[derive(Default)]
pub(crate) struct Locals(RefCell<Slab<Entry>>);

impl Locals {
    /// # Safety
    /// The result must be dropped before the table is next used, or moved.
    pub unsafe fn root_in(&self, heap: &raw::Heap) -> raw::Root {
        unsafe fn trace(table: *const u8, marker: &mut Marker) {
            // SAFETY: `table` is the slab below, and each entry's function is for its words.
            unsafe {
                for (_, entry) in &*table.cast::<Slab<Entry>>() {
                    (entry.trace)(entry.words.as_ptr().cast(), marker);
                }
            }
        }
        // SAFETY: the caller leaves the table alone for as long as it is a root.
        unsafe { heap.root_with(self.0.as_ptr().cast(), trace) }
    }

    /// Ends the locals that were forgotten, whose pointers would go stale between scopes.
    pub fn clear(&mut self) {
        self.0.get_mut().clear();
    }
}

/// A value whose objects survive the safepoints of its scope. `T` names it with `'static` for its
/// lifetime, as in `Local<'s, Value<'static>>`.
///
/// A function that has safepoints takes `&mut Scope<'s>`, and takes and returns locals.
///
/// ```
/// use gort_gc::{Gc, Heap, Local, Scope};
///
/// fn spell<'s>(scope: &mut Scope<'s>, n: u32) -> Local<'s, Gc<'static, str>> {
///     if n < 2 {
///         return scope.local(scope.alloc_str(["a", "b"][n as usize]));
///     }
///     let left = spell(scope, n - 1);
///     scope.safepoint();
///     let right = spell(scope, n - 2);
///     scope.local(scope.alloc_str(&format!("{}{}", left.get(scope), right.get(scope))))
/// }
///
/// Heap::new()?.enter(|scope| assert_eq!(&*spell(scope, 4).get(scope), "babba"));
/// # Ok::<(), gort_gc::AllocError>(())
/// ```
pub struct Local<'s, T> {
    locals: &'s Locals,
    key: usize,
    value: PhantomData<*mut T>,
}

impl<'s, Mode> Scope<'s, Mode> {
    /// Keeps `value`, and all that it points to, until the result is dropped.
    #[inline]
    pub fn local<T: Trace + Copy>(&self, value: T) -> Local<'s, T::At<'static>> {
        let key = self.locals.0.borrow_mut().insert(Entry::new(value));
        Local { locals: self.locals, key, value: PhantomData }
    }
}

impl<T: Trace> Local<'_, T> {
    /// The value, valid until the next safepoint.
    #[inline]
    pub fn get<'gc, Mode>(&self, _scope: &'gc Scope<'_, Mode>) -> T::At<'gc> {
        // SAFETY: the entry holds this type, which is `Copy`. A thread has one scope, so the borrow
        // is of the one that traces the table.
        unsafe { self.locals.0.borrow_mut()[self.key].value::<T::At<'gc>>().read() }
    }

    /// Replaces the value.
    #[inline]
    pub fn set<U: Trace<At<'static> = T>>(&self, value: U) {
        // SAFETY: the entry holds this type, but for its lifetime.
        unsafe { self.locals.0.borrow_mut()[self.key].value::<U>().write(value) }
    }
}

impl<T> Drop for Local<'_, T> {
    #[inline]
    fn drop(&mut self) {
        let entry = self.locals.0.borrow_mut().remove(self.key);
        if !Entry::fits::<T>() {
            // SAFETY: the value was boxed, and the entry is gone from the table.
            drop(unsafe { entry.words.as_ptr().cast::<Box<T>>().read() });
        }
    }
}

impl<T> fmt::Debug for Local<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Local").finish_non_exhaustive()
    }
}
