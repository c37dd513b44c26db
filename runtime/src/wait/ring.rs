//! A channel's buffer: a queue of values whose size is known only at run time.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

/// It grows as it fills, so a large capacity costs nothing until it is used.
pub(super) struct Ring {
    /// Whole words, so that the collector can read the pointers in it.
    words: SmallVec<[MaybeUninit<usize>; 2]>,
    size: usize,
    /// Zero or a power of two.
    slots: usize,
    head: usize,
    len: usize,
}

/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[inline]
pub(crate) unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: the caller's promise. With a constant size the common cases need no call.
    unsafe {
        match size {
            0 => {}
            8 => to.copy_from_nonoverlapping(from, 8),
            16 => to.copy_from_nonoverlapping(from, 16),
            _ => to.copy_from_nonoverlapping(from, size),
        }
    }
}

impl Ring {
    pub fn new(size: usize) -> Self {
        Self { words: SmallVec::new(), size, slots: 0, head: 0, len: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The address of the value that is `index` from the front.
    #[inline]
    pub fn at(&mut self, index: usize) -> *mut u8 {
        let slot = self.head.wrapping_add(index) & (self.slots - 1);
        self.words.as_mut_ptr().cast::<u8>().wrapping_add(slot * self.size)
    }

    /// Makes room for a value at the back, or with `in_front`, at the front.
    #[inline]
    pub fn push(&mut self, in_front: bool) -> *mut u8 {
        if self.len == self.slots {
            self.grow();
        }
        self.len += 1;
        self.head = self.head.wrapping_sub(in_front.into());
        self.at(if in_front { 0 } else { self.len - 1 })
    }

    /// Takes the front value, which stays readable until the next push.
    #[inline]
    pub fn pop(&mut self) -> Option<*mut u8> {
        self.len = self.len.checked_sub(1)?;
        let value = self.at(0);
        self.head = self.head.wrapping_add(1);
        Some(value)
    }

    #[cold]
    fn grow(&mut self) {
        let slots = (2 * self.slots).max(1);
        let words = (slots * self.size).div_ceil(size_of::<usize>());
        // A large buffer grows where it is, so that the old and the new never take room together.
        self.words.reserve_exact(words - self.words.len());
        self.words.resize(words, MaybeUninit::uninit());
        // It is full, so the values that have wrapped around now belong after the old end.
        self.head &= self.slots.saturating_sub(1);
        let start = self.words.as_mut_ptr().cast::<u8>();
        // SAFETY: the new half has room for them.
        unsafe { start.add(self.slots * self.size).copy_from(start, self.head * self.size) };
        self.slots = slots;
    }

    /// The most that a ring allocates for so many values, if it allocates.
    pub fn most_bytes(size: usize, capacity: usize) -> Option<usize> {
        let bytes = if capacity == 0 { 0 } else { size * capacity.next_power_of_two() };
        (bytes > 2 * size_of::<usize>()).then_some(bytes)
    }
}
