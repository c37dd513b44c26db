//! Rooted handles, which outlive scopes.

use crate::pointer::rebind;
use crate::raw::{self, HeapAddr};
use crate::{Access, Gc, Pointee, Scope};
use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// Keeps an object alive until it, or the heap, is dropped. `T` names the object's type with
/// `'static` for its lifetime, as in `Root<Node<'static>>`.
///
/// It is `Send` and `Sync` whatever `T` is, for the object is reached only through a scope.
pub struct Root<T: ?Sized> {
    root: raw::Root,
    pointer: NonNull<T>,
    invariant: PhantomData<*mut T>,
}

// SAFETY: `Trace` types are `Send`, and `get` sees to it that threads share only `Sync` ones.
unsafe impl<T: ?Sized> Send for Root<T> {}
// SAFETY: as above.
unsafe impl<T: ?Sized> Sync for Root<T> {}

impl<Mode> Scope<'_, Mode> {
    /// A handle that keeps `object` alive beyond this scope.
    pub fn root<T: ?Sized + Pointee>(&self, object: Gc<'_, T>) -> Root<T::At<'static>> {
        // SAFETY: this thread has entered the heap that the object is in.
        let root = unsafe { self.heap().root(HeapAddr(object.pointer.addr().get())) };
        Root { root, pointer: rebind(object.pointer), invariant: PhantomData }
    }
}

impl<T: ?Sized + Pointee> Root<T> {
    /// The object, valid until the next safepoint.
    ///
    /// # Panics
    /// If the scope is in another heap.
    #[inline]
    pub fn get<'gc, Mode: Access<T>>(&self, scope: &'gc Scope<'_, Mode>) -> Gc<'gc, T::At<'gc>> {
        assert!(scope.heap().owns(&self.root), "this root belongs to another heap");
        // SAFETY: the object is rooted in this heap.
        unsafe { Gc::new(rebind(self.pointer)) }
    }
}

impl<T: ?Sized> Clone for Root<T> {
    fn clone(&self) -> Self {
        Self { root: self.root.clone(), ..*self }
    }
}

impl<T: ?Sized> fmt::Debug for Root<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}
