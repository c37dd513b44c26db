//! Addresses in stacks and in code.

use std::ops::{Add, Sub};

use super::WORD;

/// An address inside a stack block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct StackAddr(pub usize);

/// A return address, or whatever else identifies a frame's map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Pc(pub usize);

/// Where a stopped stack ends.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Position {
    /// The lowest word in use, which holds the newest frame's [`Pc`].
    pub sp: StackAddr,
    /// The newest frame.
    pub fp: StackAddr,
}

impl StackAddr {
    /// The address `words` words higher, or lower if that is negative.
    #[inline]
    pub fn word(self, words: isize) -> Self {
        Self(self.0.wrapping_add_signed(words * WORD as isize))
    }

    #[inline]
    pub(crate) fn as_ptr<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    /// Reads the word here.
    ///
    /// # Safety
    /// The address is aligned, and in a block that nothing else is writing to.
    #[inline]
    pub unsafe fn read(self) -> usize {
        // SAFETY: the caller's promise; mapped memory is always initialised.
        unsafe { self.as_ptr::<usize>().read() }
    }

    /// Writes the word here.
    ///
    /// # Safety
    /// The address is aligned, and in a block that nothing else is using.
    #[inline]
    pub unsafe fn write(self, word: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr::<usize>().write(word) }
    }
}

impl Add<usize> for StackAddr {
    type Output = Self;
    #[inline]
    fn add(self, bytes: usize) -> Self {
        Self(self.0 + bytes)
    }
}

impl Sub<usize> for StackAddr {
    type Output = Self;
    #[inline]
    fn sub(self, bytes: usize) -> Self {
        Self(self.0 - bytes)
    }
}

impl Sub for StackAddr {
    type Output = usize;
    #[inline]
    fn sub(self, lower: Self) -> usize {
        self.0 - lower.0
    }
}
