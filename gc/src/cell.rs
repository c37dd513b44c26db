//! Interior mutability for values that hold collected pointers.
//!
//! These are the standard cells, but a write takes the scope, so that it passes through the heap's
//! store hook. A guard borrows the `Gc` that it came through, so none is in use at a safepoint, and
//! tracing reads the value whatever the borrow flag or the lock says.

use crate::{Marker, Scope, Trace};
use parking_lot::Mutex;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::fmt;
use std::ops::DerefMut;

/// A [`Cell`] that may hold collected pointers.
#[derive(Default)]
pub struct GcCell<T>(Cell<T>);

/// A [`RefCell`] that may hold collected pointers.
#[derive(Debug, Default)]
pub struct GcRefCell<T>(RefCell<T>);

/// A mutex that may hold collected pointers, for objects that shared scopes change.
#[derive(Debug, Default)]
pub struct GcMutex<T>(Mutex<T>);

macro_rules! cells {
    ($($cell:ident($inner:ident::$pointer:ident)),+) => {$(
        impl<T> $cell<T> {
            /// One that holds `value`.
            #[inline]
            pub const fn new(value: T) -> Self {
                Self($inner::new(value))
            }

            /// The value.
            pub fn into_inner(self) -> T {
                self.0.into_inner()
            }

            #[inline]
            fn before_store<Mode>(&self, scope: &Scope<'_, Mode>) {
                scope.heap().before_store(self.0.$pointer().cast(), size_of::<T>());
            }
        }

        // SAFETY: it owns its value, and is one of the cells that the contract allows.
        unsafe impl<T: Trace> Trace for $cell<T> {
            type At<'gc> = $cell<T::At<'gc>>;
            const HAS_POINTERS: bool = T::HAS_POINTERS;

            #[inline]
            fn trace(&self, marker: &mut Marker) {
                // SAFETY: a marker exists only while the world is stopped, so nothing is writing.
                unsafe { &*self.0.$pointer() }.trace(marker);
            }
        }
    )+};
}

cells!(GcCell(Cell::as_ptr), GcRefCell(RefCell::as_ptr), GcMutex(Mutex::data_ptr));

impl<T> GcCell<T> {
    /// A copy of the value.
    #[inline]
    pub fn get(&self) -> T
    where
        T: Copy,
    {
        self.0.get()
    }

    /// Stores `value`.
    #[inline]
    pub fn set<Mode>(&self, scope: &Scope<'_, Mode>, value: T) {
        self.replace(scope, value);
    }

    /// Stores `value`, and returns the old one.
    #[inline]
    pub fn replace<Mode>(&self, scope: &Scope<'_, Mode>, value: T) -> T {
        self.before_store(scope);
        self.0.replace(value)
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for GcCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GcCell").field(&self.get()).finish()
    }
}

impl<T> GcRefCell<T> {
    /// Borrows the value.
    ///
    /// # Panics
    /// If it is borrowed mutably.
    #[inline]
    #[track_caller]
    pub fn borrow(&self) -> Ref<'_, T> {
        self.0.borrow()
    }

    /// Borrows the value mutably.
    ///
    /// # Panics
    /// If it is borrowed.
    #[inline]
    #[track_caller]
    pub fn borrow_mut<Mode>(&self, scope: &Scope<'_, Mode>) -> RefMut<'_, T> {
        self.before_store(scope);
        self.0.borrow_mut()
    }

    /// Borrows the value, unless it is borrowed mutably.
    #[inline]
    pub fn try_borrow(&self) -> Option<Ref<'_, T>> {
        self.0.try_borrow().ok()
    }

    /// Borrows the value mutably, unless it is borrowed.
    #[inline]
    pub fn try_borrow_mut<Mode>(&self, scope: &Scope<'_, Mode>) -> Option<RefMut<'_, T>> {
        self.before_store(scope);
        self.0.try_borrow_mut().ok()
    }
}

impl<T> GcMutex<T> {
    /// Waits for the lock, which is held until the result is dropped.
    #[inline]
    pub fn lock<'a, Mode>(
        &'a self,
        scope: &Scope<'_, Mode>,
    ) -> impl DerefMut<Target = T> + use<'a, T, Mode> {
        let guard = self.0.lock();
        self.before_store(scope);
        guard
    }
}
