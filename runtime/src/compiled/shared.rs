//! A counted pointer that starts as a pair.
//!
//! An `Arc` would cost a short call from the host four atomic instructions, which is a fifth of it.

use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

pub(crate) struct Counted<T: ?Sized> {
    holders: AtomicUsize,
    value: T,
}

pub(crate) struct Shared<T: ?Sized>(NonNull<Counted<T>>);

// SAFETY: as for `Arc`.
unsafe impl<T: ?Sized + Send + Sync> Send for Shared<T> {}
// SAFETY: the same.
unsafe impl<T: ?Sized + Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    /// Two pointers to a value that is made in its place. `widen` unsizes the second.
    #[inline(always)]
    pub fn pair<U: ?Sized>(
        make: impl FnOnce() -> T,
        widen: fn(NonNull<Counted<T>>) -> NonNull<Counted<U>>,
    ) -> (Self, Shared<U>) {
        let room = Box::new_uninit();
        let counted = Box::write(room, Counted { holders: AtomicUsize::new(2), value: make() });
        let counted = NonNull::from(Box::leak(counted));
        (Self(counted), Shared(widen(counted)))
    }
}

impl<T: ?Sized> Shared<T> {
    #[inline]
    fn holders(&self) -> &AtomicUsize {
        // SAFETY: we are one of them.
        &unsafe { self.0.as_ref() }.holders
    }

    /// The value, if this is its only holder.
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut T> {
        (self.holders().load(Acquire) == 1).then_some(())?;
        // SAFETY: nobody else can make another.
        Some(&mut unsafe { self.0.as_mut() }.value)
    }

    /// Drops it.
    ///
    /// # Safety
    /// Another holder belongs to this thread, and is lent to no other.
    #[inline]
    pub unsafe fn leave_to_partner(self) {
        if self.holders().load(Acquire) == 2 {
            self.holders().store(1, Relaxed);
            std::mem::forget(self);
        }
    }
}

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: it is freed only when it has no holder.
        &unsafe { self.0.as_ref() }.value
    }
}

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        self.holders().fetch_add(1, Relaxed);
        Self(self.0)
    }
}

impl<T: ?Sized> Drop for Shared<T> {
    #[inline]
    fn drop(&mut self) {
        if self.holders().load(Acquire) == 1 || self.holders().fetch_sub(1, AcqRel) == 1 {
            // SAFETY: it came from a box, and this was its last holder.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}
