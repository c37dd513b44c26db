//! Where the pointers are in an object.

#![allow(
    unpredictable_function_pointer_comparisons,
    reason = "two copies of a function only cost a layout, and merged functions act alike"
)]

use super::size_class::BLOCK;
use super::{Marker, WORD};
use bitvec::prelude::*;

/// Marks every object that the object at this address points to.
pub type TraceFn = unsafe fn(*const u8, &mut Marker);

/// Destroys the dead object at this address.
pub type DropFn = unsafe fn(*mut u8);

/// The size of an object or of an array's element, and how to find its pointers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    size: usize,
    pub(super) pointers: Pointers,
    pub(super) drop: Option<DropFn>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pointers {
    None,
    Pattern(Pattern),
    Traced(TraceFn),
}

/// A pointer bitmap that repeats to the end of a slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    /// A short bitmap is stored several times over, so that arrays are scanned in long strides.
    pub bits: Box<[usize]>,
    /// After how many words `bits` starts again.
    pub period: usize,
}

impl Layout {
    /// How many of these fit in the slot that an array of `len` gets.
    #[inline]
    pub fn capacity(&self, len: usize) -> usize {
        let size = self.size();
        size.checked_mul(len)
            .and_then(|bytes| super::size_class::usable_size(bytes).checked_div(size))
            .unwrap_or(len)
    }

    /// A layout in which word `i` is a pointer if bit `i` is set. Missing bits count as clear.
    ///
    /// # Panics
    /// If a bit is set and `size` is not a whole number of words that includes it.
    pub fn bitmap<T: BitStore, O: BitOrder>(size: usize, pointers: &BitSlice<T, O>) -> Self {
        let Some(last) = pointers.last_one() else {
            return Self::pointer_free(size);
        };
        let words = size / WORD;
        assert!(
            size.is_multiple_of(WORD) && last < words,
            "a layout of {size} bytes cannot have a pointer in word {last}"
        );
        let period = words * (usize::BITS as usize / words).max(1);
        let mut bits = bitvec![0; period];
        for first in pointers.iter_ones() {
            (first..period).step_by(words).for_each(|word| bits.set(word, true));
        }
        bits.set_uninitialized(false);
        let pattern = Pattern { bits: bits.into_vec().into(), period };
        Self { size, pointers: Pointers::Pattern(pattern), drop: None }
    }

    /// A layout whose objects are never scanned.
    pub fn pointer_free(size: usize) -> Self {
        Self { size, pointers: Pointers::None, drop: None }
    }

    /// A layout whose pointers a function finds. `trace` and `drop` are called with the start of an
    /// object, and not for each element of an array: such an object must record its own length.
    ///
    /// # Safety
    /// 1. From the first safepoint after an object's allocation, both functions must be sound to
    ///    call on it, from any thread.
    /// 2. `trace` may run on two threads at once. It must not unwind, or call into the heap.
    /// 3. `drop` runs once, in a sweep or with the heap's own drop. It must not follow pointers to
    ///    other objects, which may be gone.
    ///
    /// # Panics
    /// If `align` is not a power of two of at most 32 KiB.
    pub unsafe fn traced(size: usize, align: usize, trace: TraceFn, drop: Option<DropFn>) -> Self {
        // SAFETY: the caller's duties are the same.
        Self { pointers: Pointers::Traced(trace), ..unsafe { Self::leaf(size, align, drop) } }
    }

    /// As [`traced`](Self::traced), for objects that hold no collected pointer.
    ///
    /// # Safety
    /// `drop` has the same duties.
    pub unsafe fn leaf(size: usize, align: usize, drop: Option<DropFn>) -> Self {
        assert!(align.is_power_of_two() && align <= BLOCK, "cannot align objects to {align} bytes");
        Self { size: size.max(1).next_multiple_of(align), pointers: Pointers::None, drop }
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether objects are scanned.
    #[inline]
    pub fn has_pointers(&self) -> bool {
        !matches!(self.pointers, Pointers::None)
    }
}

/// All that the marker needs to scan a slot, in one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Scan(usize);

impl Scan {
    pub const NOTHING: Self = Self(0);
    /// In a span: look the slot up in the side table.
    pub const MIXED: Self = Self(2);

    /// How to scan `slot_size` bytes. The result may point to `layout`.
    pub fn new(layout: &Layout, slot_size: usize) -> Self {
        let words = slot_size / WORD;
        match &layout.pointers {
            Pointers::None => Self::NOTHING,
            Pointers::Pattern(Pattern { bits, .. }) if words < usize::BITS as usize => {
                // Any part of the slot beyond the period is too short for another element.
                Self((bits[0] & ((1 << words) - 1)) << 1 | 1)
            }
            _ => Self(std::ptr::from_ref(layout).expose_provenance()),
        }
    }

    /// The pointer bitmap of the whole slot, if it is short.
    #[inline(always)]
    pub fn mask(self) -> Option<usize> {
        (self.0 & 1 == 1).then_some(self.0 >> 1)
    }

    /// # Safety
    /// `self` must be neither a mask nor one of the constants, and its layout must still exist.
    #[inline(always)]
    pub unsafe fn layout<'a>(self) -> &'a Layout {
        // SAFETY: `new` made every other value from a reference.
        unsafe { &*std::ptr::with_exposed_provenance(self.0) }
    }
}
