//! One bucket: its tags, and the addresses of its slots.

use super::Shape;
use crate::arch;
use std::ptr::NonNull;

/// The number of entries that a bucket holds.
pub const SLOTS: usize = 8;

/// The top byte of an entry's hash. Never zero, which marks a vacant slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tag(u8);

impl Tag {
    #[inline(always)]
    pub fn of(hash: u64) -> Self {
        Self(((hash >> 56) as u8).max(1))
    }

    #[inline(always)]
    pub fn filter_bit(self) -> u32 {
        1 << (self.0 % 32)
    }
}

/// A bucket's tags, slot 0 in the low byte. They are always stored whole, since a load cannot be
/// forwarded from a narrower store.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tags(pub u64);

impl Tags {
    #[inline(always)]
    pub fn matching(self, tag: Tag) -> SlotSet {
        SlotSet(arch::equal_bytes(self.0, tag.0).into())
    }

    #[inline(always)]
    pub fn vacant(self) -> SlotSet {
        SlotSet(arch::equal_bytes(self.0, 0).into())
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

    /// Sets the tag of a vacant slot.
    #[inline(always)]
    pub fn set(&mut self, index: usize, tag: Tag) {
        self.0 |= u64::from(tag.0) << (index * 8);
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

    /// The caller also has the table exclusively, and ends the borrow before it takes another.
    #[inline(always)]
    pub unsafe fn edit<'a>(mut self) -> &'a mut Header {
        // SAFETY: the bucket is live, and nothing else refers to its header.
        unsafe { self.header.as_mut() }
    }

    #[inline(always)]
    pub fn slot(self, index: usize) -> Slot {
        Slot { bucket: self, index }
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
        unsafe { self.bucket.body.add(self.index * shape.key_size) }
    }

    /// The address of the value.
    ///
    /// # Safety
    ///
    /// As for [`key`](Self::key).
    #[inline(always)]
    pub unsafe fn value(self, shape: Shape) -> NonNull<u8> {
        // SAFETY: a body has eight values at this offset.
        unsafe { self.bucket.body.add(shape.values_offset + self.index * shape.value_size) }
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
            self.key(shape).copy_to_nonoverlapping(to.key(shape), shape.key_size);
            self.value(shape).copy_to_nonoverlapping(to.value(shape), shape.value_size);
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
