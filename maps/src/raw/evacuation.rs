//! Moving entries as the table changes size: one more head by a split, one fewer by a merge.
//!
//! Each step first does all that can fail, hashing and allocating, and only then moves entries.
//! Every function here needs the table's own storage or shape.

use super::bucket::{Bucket, Header, Link, SLOTS, Tag, Tags};
use super::regions::Regions;
use super::{GrowError, Keys, Shape, Storage, Table};
use crate::arch;

/// Up to this size, copying a whole body is faster than picking out the entries that leave.
const COPY_WHOLE_BODY: usize = 320;

/// How many heads ahead of a split the overflow buckets are fetched.
const PREFETCH_DISTANCE: u32 = 16;

/// The head that head `index` splits from and merges into.
#[inline(always)]
fn parent_of(index: u32) -> u32 {
    index ^ (1 << index.ilog2())
}

impl Table {
    #[inline(always)]
    pub(super) fn set_heads(&mut self, heads: u32) {
        self.heads = heads;
        self.mask = heads.next_power_of_two() - 1;
    }

    /// Splits heads until there are `heads` of them. There must be room, and at least two already.
    pub(super) unsafe fn split_until<K: Keys>(
        &mut self,
        storage: &impl Storage,
        keys: &K,
        heads: u32,
    ) -> Result<(), K::Error> {
        let shape = storage.shape();
        let mut leaving_overflow = Vec::new();
        for child in self.heads..heads {
            let parent = parent_of(child);
            let bit = child ^ parent;
            // SAFETY: `parent` is in use, and there is room for `child`.
            unsafe {
                let ahead = self.regions.head(shape, (parent + PREFETCH_DISTANCE) & (bit - 1));
                if let Some(overflow) = self.after(shape, ahead) {
                    arch::prefetch(overflow.header.as_ptr().cast());
                    arch::prefetch(overflow.body.as_ptr().wrapping_add(shape.values_offset));
                }
                let (from, to) =
                    (self.regions.head(shape, parent), self.regions.head(shape, child));
                let leaving = who_leaves(shape, keys, from, bit)?;
                leaving_overflow.clear();
                if let Some(first) = self.after(shape, from) {
                    for bucket in self.chain(shape, first) {
                        leaving_overflow.push(who_leaves(shape, keys, bucket, bit)?);
                    }
                    self.reserve_overflow(storage, leaving_overflow.len())?;
                }
                to.header.write(Header::EMPTY);
                self.set_heads(child + 1);
                divide(shape, from, to, leaving);
                if !leaving_overflow.is_empty() {
                    self.divide_overflow(storage, child, &leaving_overflow);
                }
            }
        }
        Ok(())
    }

    /// Moves to the chain of `child` the entries that leave each overflow bucket of its parent.
    unsafe fn divide_overflow(&mut self, storage: &impl Storage, child: u32, leaving: &[Tags]) {
        let (shape, keep_places) = (storage.shape(), storage.has_cursors());
        // SAFETY: the parent has an overflow bucket for each of `leaving`, and there is room for
        // as many again, so no bucket moves before the chains are tidied.
        unsafe {
            let mut from = self.regions.head(shape, parent_of(child));
            let mut tail = Link::to_head(child);
            for &leaving in leaving {
                from = self.regions.overflow(shape, from.next());
                if keep_places {
                    tail = self.extend_chain(shape, tail);
                    divide(shape, from, self.regions.overflow(shape, tail), leaving);
                } else {
                    for index in leaving.occupied() {
                        let to = self.vacant_slot(shape, child, leaving.get(index));
                        from.slot(index).move_to(to, shape);
                    }
                }
            }
            self.tidy(storage, parent_of(child));
            if keep_places {
                self.tidy(storage, child);
            }
        }
    }

    /// Merges heads until there are `heads` of them, which is at least two. No cursor is open.
    pub(super) unsafe fn merge_until(
        &mut self,
        storage: &impl Storage,
        heads: u32,
    ) -> Result<(), GrowError> {
        let shape = storage.shape();
        for child in (heads..self.heads).rev() {
            // SAFETY: `child` and its parent are in use. The parent cannot need more new buckets
            // than the chain of `child` has, and there is room for those.
            unsafe {
                let head = self.regions.head(shape, child);
                if head.next() != Link::NONE || !head.tags().is_empty() {
                    self.reserve_overflow(storage, self.chain(shape, head).count())?;
                    let mut next = Some(head);
                    while let Some(from) = next {
                        for slot in from.tags().occupied().map(|index| from.slot(index)) {
                            let to = self.vacant_slot(shape, parent_of(child), slot.tag());
                            slot.move_to(to, shape);
                        }
                        next = self.after(shape, from);
                    }
                    if head.next() != Link::NONE {
                        self.tidy(storage, child);
                    }
                }
            }
            self.set_heads(child);
        }
        Ok(())
    }

    /// Turns a table of at most one bucket into one of two heads, with room for `room`. The tags
    /// change from fingerprints to hashes.
    pub(super) unsafe fn spread<K: Keys>(
        &mut self,
        storage: &impl Storage,
        keys: &K,
        room: u32,
    ) -> Result<(), K::Error> {
        let shape = storage.shape();
        let (mut tags, mut second) = ([Tags::default(); 2], [false; SLOTS]);
        // SAFETY: the old bucket is live until it is released, and the new heads have room.
        unsafe {
            let old = self.regions.head(shape, 0);
            for index in old.tags().occupied() {
                let hash = keys.hash(old.slot(index).key(shape))?;
                second[index] = hash & 1 == 1;
                tags[usize::from(second[index])].set(index, Tag::of(hash));
            }
            let regions = Regions::with_room(storage, room, 0)?;
            for (index, tags) in (0..).zip(tags) {
                regions.head(shape, index).header.write(Header { tags, ..Header::EMPTY });
            }
            for index in old.tags().occupied() {
                let to = regions.head(shape, second[index].into());
                old.slot(index).copy_to(to.slot(index), shape);
            }
            std::mem::replace(&mut self.regions, regions).release(storage);
        }
        self.set_heads(2);
        Ok(())
    }

    /// Turns a table of at most eight entries back into one bucket. No cursor is open.
    pub(super) unsafe fn gather<K: Keys>(
        &mut self,
        storage: &impl Storage,
        keys: &K,
    ) -> Result<(), K::Error> {
        let shape = storage.shape();
        let mut tags = Tags::default();
        // SAFETY: both passes see the same entries in the same order, and they fit in one bucket.
        unsafe {
            for (index, slot) in self.entries(shape, 0).enumerate() {
                tags.set(index, Tag::of(keys.fingerprint(slot.key(shape))?));
            }
            let regions = Regions::single(storage)?;
            let only = regions.head(shape, 0);
            only.edit().tags = tags;
            for (index, slot) in self.entries(shape, 0).enumerate() {
                slot.copy_to(only.slot(index), shape);
            }
            std::mem::replace(&mut self.regions, regions).release(storage);
        }
        self.overflows = 0;
        self.set_heads(1);
        Ok(())
    }
}

/// The tags of the entries in `bucket` whose hash has `bit`.
#[inline(always)]
unsafe fn who_leaves<K: Keys>(
    shape: Shape,
    keys: &K,
    bucket: Bucket,
    bit: u32,
) -> Result<Tags, K::Error> {
    let mut bytes = 0;
    // SAFETY: the bucket is in use, and only its occupied slots are read.
    unsafe {
        for index in bucket.tags().occupied() {
            let leaves = keys.hash(bucket.slot(index).key(shape))? as u32 & bit != 0;
            bytes |= (u64::from(leaves) * 0xff) << (index * 8);
        }
        Ok(Tags(bucket.tags().0 & bytes))
    }
}

/// Moves the `leaving` entries to the same slots of the empty bucket `to`.
#[inline(always)]
unsafe fn divide(shape: Shape, from: Bucket, to: Bucket, leaving: Tags) {
    // SAFETY: both buckets are in use, and they differ.
    unsafe {
        if shape.body.size() <= COPY_WHOLE_BODY && !leaving.is_empty() {
            from.body.copy_to_nonoverlapping(to.body, shape.body.size());
        } else {
            leaving.occupied().for_each(|index| from.slot(index).copy_to(to.slot(index), shape));
        }
        from.edit().tags.0 ^= leaving.0;
        to.edit().tags = leaving;
    }
}
