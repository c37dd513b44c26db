//! The address of a collected object.

use std::{fmt, ptr};

/// An address in or at the start of an object. It does not keep the object alive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct HeapAddr(pub usize);

impl HeapAddr {
    /// The address, outside every heap, that all objects of no size share.
    pub fn zero_sized() -> Self {
        static NOTHING: u128 = 0;
        Self((&raw const NOTHING).expose_provenance())
    }

    /// The address as a number.
    #[inline]
    pub fn get(self) -> usize {
        self.0
    }

    /// The address as a pointer.
    #[inline]
    pub fn as_ptr<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0)
    }
}

impl fmt::Debug for HeapAddr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}
