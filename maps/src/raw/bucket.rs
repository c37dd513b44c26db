//! One bucket: its tags, and the addresses of its slots.

use super::Shape;
use super::layout::{FILTER_SHIFT, TAG_SHIFT};
use crate::arch;
use std::ptr::NonNull;

/// The number of entries that a bucket holds.
pub const SLOTS: usize = 8;

/// The top byte of an entry's hash. Zero marks a vacant slot, so it is stored and matched as 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tag(u8);

impl Tag {
    #[inline(always)]
    pub fn of(hash: u64) -> Self {
        Self((hash >> TAG_SHIFT) as u8)
    }

    #[inline(always)]
    pub fn filter_bit(self) -> u32 {
        1 << (self.0 >> (FILTER_SHIFT - TAG_SHIFT))
    }
}

/// A bucket's tags, slot 0 in the low byte. They are always stored whole, since a load cannot be
/// forwarded from a narrower store.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tags(pub u64);

impl Tags {
    #[inline(always)]
    pub fn matching(self, tag: Tag) -> SlotSet {
        SlotSet(arch::equal_bytes(self.0, tag.0))
    }

    #[inline(always)]
    pub fn vacant(self) -> SlotSet {
        SlotSet(arch::zero_bytes(self.0, 0) & 0xff)
    }

    #[inline(always)]
    pub fn occupied(self) -> SlotSet {
        SlotSet(self.vacant().0 ^ 0xff)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Tag {
        Tag((self.0 >> (index * 8)) as u8)
    }

    #[inline(always)]
    pub fn is_occupied(self, index: usize) -> bool {
        self.get(index).0 != 0
    }

    /// The tags of `slots` alone.
    #[inline(always)]
    pub fn only(self, slots: u8) -> Self {
        let one_bit_each = u64::from_ne_bytes([slots; 8]) & 0x8040_2010_0804_0201;
        let ones = (one_bit_each + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101;
        Self(self.0 & (ones * 0xff))
    }

    /// Sets the tag of a vacant slot.
    #[inline(always)]
    pub fn set(&mut self, index: usize, tag: Tag) {
        self.0 |= u64::from(tag.0.max(1)) << (index * 8);
    }

    #[inline(always)]
    pub fn clear(&mut self, index: usize) {
        self.0 &= (!0xff_u64).rotate_left(index as u32 * 8);
    }
}

/// Slot numbers, as bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlotSet(pub u32);

impl Iterator for SlotSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lowest as usize)
    }
}

/// Names an overflow bucket, counting from 1, or with the top bit set a head.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Link(pub u32);

impl Link {
    pub const NONE: Self = Self(0);
    const HEAD: u32 = 1 << 31;

    #[inline(always)]
    pub fn to_head(index: u32) -> Self {
        Self(index | Self::HEAD)
    }

    #[inline(always)]
    pub fn as_head(self) -> Option<u32> {
        (self.0 & Self::HEAD != 0).then_some(self.0 & !Self::HEAD)
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Header {
    pub tags: Tags,
    pub next: Link,
    /// In a head, the filter. In an overflow bucket, the link to the bucket before it.
    pub filter_or_previous: u32,
}

impl Header {
    pub const EMPTY: Self = Self { tags: Tags(0), next: Link::NONE, filter_or_previous: 0 };
}

/// The address of a head or an overflow bucket.
///
/// Its `unsafe` methods need the bucket to be still at that address, and `shape` to be its table's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bucket {
    pub header: NonNull<Header>,
    pub body: NonNull<u8>,
}

impl Bucket {
    #[inline(always)]
    pub unsafe fn tags(self) -> Tags {
        // SAFETY: the bucket is live.
        unsafe { self.header.as_ref().tags }
    }

    #[inline(always)]
    pub unsafe fn next(self) -> Link {
        // SAFETY: the bucket is live.
        unsafe { self.header.as_ref().next }
    }

    /// Whether an overflow bucket of this head may have `tag`.
    #[inline(always)]
    pub unsafe fn may_overflow(self, tag: Tag) -> bool {
        // SAFETY: the bucket is live.
        unsafe { self.header.as_ref().filter_or_previous & tag.filter_bit() != 0 }
    }

    /// The caller also has the table exclusively, and ends the borrow before it takes another.
    #[inline(always)]
    pub unsafe fn edit<'a>(mut self) -> &'a mut Header {
        // SAFETY: the bucket is live, and nothing else refers to its header.
        unsafe { self.header.as_mut() }
    }

    /// Starts to load its header, and the first lines of its body.
    #[inline(always)]
    pub fn prefetch(self, shape: Shape) {
        arch::prefetch(self.header.as_ptr().cast());
        let lines = (0..shape.body.size().min(256)).step_by(64);
        lines.for_each(|line| arch::prefetch(self.body.as_ptr().wrapping_add(line)));
    }

    #[inline(always)]
    pub fn slot(self, index: usize) -> Slot {
        Slot { bucket: self, index }
    }
}

/// Up to eight buckets, evenly spaced in memory. Their slots are the bits of one word, so a loop
/// over their entries has one unpredictable end, and not one for each bucket.
#[derive(Clone, Copy, Debug)]
pub(super) struct Batch {
    pub first: Bucket,
    pub header_stride: usize,
    pub body_stride: usize,
}

impl Batch {
    pub const MAX: u32 = 8;

    /// The heads from `first` on.
    #[inline(always)]
    pub fn of_heads(shape: Shape, first: Bucket) -> Self {
        Self { first, header_stride: size_of::<Header>(), body_stride: shape.body.size() }
    }

    /// The bucket `index` places after the first. There must be room for it.
    #[inline(always)]
    pub unsafe fn bucket(self, index: usize) -> Bucket {
        // SAFETY: the bucket is within the same regions as the first.
        unsafe {
            let header = self.first.header.byte_add(index * self.header_stride);
            Bucket { header, body: self.first.body.add(index * self.body_stride) }
        }
    }

    /// The slot for a bit of [`occupied`](Self::occupied).
    #[inline(always)]
    pub unsafe fn slot(self, bit: usize) -> Slot {
        // SAFETY: the bit stands for a slot of the batch.
        unsafe { self.bucket(bit / SLOTS).slot(bit % SLOTS) }
    }

    /// A bit for each occupied slot of the first `count` buckets, which are in use.
    #[inline(always)]
    pub unsafe fn occupied(self, count: u32) -> u64 {
        // SAFETY: only the first `count` buckets are read.
        let tags = |index: u32| unsafe { self.bucket(index as usize).tags() };
        if count < Self::MAX {
            return (0..count).fold(0, |bits, i| bits | u64::from(tags(i).occupied().0) << (i * 8));
        }
        let vacant = |i: u32| u64::from(arch::zero_bytes(tags(i).0, tags(i + 1).0)) << (i * 8);
        !(vacant(0) | vacant(2) | vacant(4) | vacant(6))
    }

    /// A bit for each of the first `count` buckets, which are in use, that has a next one.
    #[inline(always)]
    pub unsafe fn chained(self, count: u32) -> u64 {
        // SAFETY: only the first `count` buckets are read.
        let next = |index: u32| unsafe { self.bucket(index as usize).next() };
        (0..count).fold(0, |bits, index| bits | u64::from(next(index) != Link::NONE) << index)
    }
}

/// Reminds the compiler, which forgets it after arithmetic and would test an `Option` made from it.
#[inline(always)]
#[expect(useless_ptr_null_checks, reason = "it is a hint")]
pub(super) fn known_not_null<T>(address: NonNull<T>) -> NonNull<T> {
    // SAFETY: a `NonNull` is not null.
    unsafe { std::hint::assert_unchecked(!address.as_ptr().is_null()) };
    address
}

/// Rotates each byte right, so that its slots come in order from `offset`.
#[inline(always)]
pub(super) fn from_offset(slots: u64, offset: u32) -> u64 {
    let low = u64::from_ne_bytes([0xff >> offset; 8]);
    (slots >> offset) & low | (slots << (8 - offset)) & !low
}

/// The numbers of the bits that are set, lowest first.
#[inline(always)]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// Copies `size` bytes, with no call for the commonest sizes even if it is known only at run time.
///
/// # Safety
///
/// As for [`std::ptr::copy_nonoverlapping`].
#[inline(always)]
pub unsafe fn copy_bytes(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: the caller's promise, and each piece lies within `size`.
    let piece = |at, len| unsafe { to.add(at).copy_from_nonoverlapping(from.add(at), len) };
    let from_both_ends = |len| (piece(0, len), piece(size - len, len)).0;
    match size {
        0 => {}
        4..8 => from_both_ends(4),
        8..=16 => from_both_ends(8),
        17..=32 => from_both_ends(16),
        _ => piece(0, size),
    }
}

/// The place of one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub(super) bucket: Bucket,
    pub(super) index: usize,
}

impl Slot {
    /// The address of the key.
    ///
    /// # Safety
    ///
    /// The slot is [still valid](super#safety), and `shape` is its table's.
    #[inline(always)]
    pub unsafe fn key(self, shape: Shape) -> NonNull<u8> {
        // SAFETY: a body starts with eight keys.
        known_not_null(unsafe { self.bucket.body.add(self.index * shape.key_size) })
    }

    /// The address of the value.
    ///
    /// # Safety
    ///
    /// As for [`key`](Self::key).
    #[inline(always)]
    pub unsafe fn value(self, shape: Shape) -> NonNull<u8> {
        // SAFETY: a body has eight values at this offset.
        known_not_null(unsafe {
            self.bucket.body.add(shape.values_offset + self.index * shape.value_size)
        })
    }

    #[inline(always)]
    pub(super) unsafe fn tag(self) -> Tag {
        // SAFETY: the bucket is live.
        unsafe { self.bucket.tags().get(self.index) }
    }

    /// Copies the key and value to another slot, and leaves the tags alone.
    #[inline(always)]
    pub(super) unsafe fn copy_to(self, to: Slot, shape: Shape) {
        // SAFETY: both slots are live, and they differ.
        unsafe {
            copy_bytes(self.key(shape).as_ptr(), to.key(shape).as_ptr(), shape.key_size);
            copy_bytes(self.value(shape).as_ptr(), to.value(shape).as_ptr(), shape.value_size);
        }
    }

    /// Moves the entry, with its tag, to a vacant slot.
    #[inline(always)]
    pub(super) unsafe fn move_to(self, to: Slot, shape: Shape) {
        // SAFETY: both slots are live, and they differ, as only this one is occupied.
        unsafe {
            self.copy_to(to, shape);
            let tag = self.tag();
            to.bucket.edit().tags.set(to.index, tag);
            self.bucket.edit().tags.clear(self.index);
        }
    }
}
