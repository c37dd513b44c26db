//! The pointer to a collected object.

use crate::{Marker, Trace};
use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::slice::SliceIndex;

/// A pointer to a collected `T`, valid for as long as the [`Scope`](crate::Scope) is borrowed.
///
/// It compares, hashes and prints as its target does; [`Gc::ptr_eq`] compares identity. It stays on
/// its thread, which is in one heap at a time, so it cannot be stored in another heap.
pub struct Gc<'gc, T: ?Sized> {
    pub(crate) pointer: NonNull<T>,
    scope: PhantomData<&'gc ()>,
}

// No `Gc<'static, _>` ever exists, for a scope cannot be borrowed that long. These only let the
// compiler work out, from the type of a `Root`, whether threads may share all that it reaches.
// SAFETY: there are no values of this type.
unsafe impl<T: ?Sized + Sync> Send for Gc<'static, T> {}
// SAFETY: there are no values of this type.
unsafe impl<T: ?Sized + Sync> Sync for Gc<'static, T> {}

/// What a [`Gc`] can point to: a [`Trace`] type, a slice of one, or `str`.
pub trait Pointee: sealed::Sealed {
    /// This type, with its pointers valid for `'gc`.
    type At<'gc>: ?Sized + 'gc;
}

mod sealed {
    pub trait Sealed {}
    impl<T: crate::Trace> Sealed for T {}
    impl<T: crate::Trace> Sealed for [T] {}
    impl Sealed for str {}
}

impl<T: Trace> Pointee for T {
    type At<'gc> = <T as Trace>::At<'gc>;
}

impl<T: Trace> Pointee for [T] {
    type At<'gc> = [<T as Trace>::At<'gc>];
}

impl Pointee for str {
    type At<'gc> = str;
}

/// The same pointer, with another lifetime in its type.
#[inline]
pub(crate) fn rebind<'gc, T: ?Sized + Pointee>(pointer: NonNull<T>) -> NonNull<T::At<'gc>> {
    // SAFETY: the types differ only in lifetimes.
    unsafe { std::mem::transmute_copy(&pointer) }
}

impl<'gc, T: ?Sized> Gc<'gc, T> {
    /// # Safety
    /// `pointer` must point into a live object of the heap that this thread is in, or to an empty
    /// slice outside it. `'gc` must be a borrow of the scope, and the only lifetime in `T`.
    #[inline]
    pub(crate) unsafe fn new(pointer: NonNull<T>) -> Self {
        Self { pointer, scope: PhantomData }
    }

    /// A reference that lasts as long as the pointer could, where `*this` lasts as long as `this`.
    #[inline]
    pub fn get_ref(this: Self) -> &'gc T {
        // SAFETY: nothing is collected while the scope is borrowed.
        unsafe { this.pointer.as_ref() }
    }

    /// The address of the target, which never changes.
    #[inline]
    pub fn as_ptr(this: Self) -> *const T {
        this.pointer.as_ptr()
    }

    /// Whether both point to the same place, and if they are slices, have the same length.
    #[inline]
    pub fn ptr_eq(this: Self, other: Self) -> bool {
        std::ptr::eq(Self::as_ptr(this), Self::as_ptr(other))
    }
}

impl<'gc, T> Gc<'gc, [T]> {
    /// A part of the slice, which shares its memory and keeps all of it alive. `None` if `range` is
    /// out of bounds.
    pub fn slice(self, range: impl SliceIndex<[T], Output = [T]>) -> Option<Self> {
        let part = self.get(range)?;
        // An empty part at the end would point into the next object.
        let part = if part.is_empty() { &[] } else { part };
        // SAFETY: it is inside the same object, or empty.
        Some(unsafe { Self::new(part.into()) })
    }
}

impl<'gc> Gc<'gc, str> {
    /// A part of the string, which shares its memory and keeps all of it alive. `None` if `range`
    /// is out of bounds or splits a character.
    pub fn slice(self, range: impl SliceIndex<str, Output = str>) -> Option<Self> {
        let part = self.get(range)?;
        let part = if part.is_empty() { "" } else { part };
        // SAFETY: it is inside the same object, or empty.
        Some(unsafe { Self::new(part.into()) })
    }
}

// SAFETY: the pointer is marked, and `At` rebinds it and its target.
unsafe impl<T: ?Sized + Pointee> Trace for Gc<'_, T> {
    type At<'gc> = Gc<'gc, T::At<'gc>>;

    #[inline(always)]
    fn trace(&self, marker: &mut Marker) {
        // SAFETY: a value that is being traced is alive, so its target has not been freed.
        unsafe { marker.mark(self.pointer.addr().get()) }
    }
}

impl<T: ?Sized> Clone for Gc<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Gc<'_, T> {}

impl<T: ?Sized> Deref for Gc<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: nothing is collected while the scope is borrowed.
        unsafe { self.pointer.as_ref() }
    }
}

impl Borrow<str> for Gc<'_, str> {
    fn borrow(&self) -> &str {
        self
    }
}

impl<T> Borrow<[T]> for Gc<'_, [T]> {
    fn borrow(&self) -> &[T] {
        self
    }
}

impl<T: ?Sized + PartialEq> PartialEq for Gc<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: ?Sized + Eq> Eq for Gc<'_, T> {}

impl<T: ?Sized + PartialOrd> PartialOrd for Gc<'_, T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        T::partial_cmp(self, other)
    }
}

impl<T: ?Sized + Ord> Ord for Gc<'_, T> {
    fn cmp(&self, other: &Self) -> Ordering {
        T::cmp(self, other)
    }
}

impl<T: ?Sized + Hash> Hash for Gc<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        T::hash(self, state);
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Gc<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for Gc<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}
