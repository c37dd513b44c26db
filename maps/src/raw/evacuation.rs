//! Moving entries as the table changes size: one more head by a split, one fewer by a merge.
//!
//! Each step first does all that can fail, hashing and allocating, and only then moves entries.
//! Every function here needs the table's own storage or shape.

use super::bucket::{Batch, Header, Link, SLOTS, Tag, Tags, ones};
use super::regions::Regions;
use super::{GrowError, Keys, Shape, Storage, Table};
use crate::arch;
use smallvec::SmallVec;
use std::hint::select_unpredictable;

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
        storage: impl Storage,
        keys: K,
        heads: u32,
    ) -> Result<(), K::Error> {
        let mut leaving = SmallVec::new();
        while self.heads < heads {
            let count = (heads.min(2 << self.heads.ilog2()) - self.heads).min(Batch::MAX);
            // SAFETY: there is room for the children, and their parents are consecutive.
            unsafe { self.split(storage, keys, count, &mut leaving)? };
        }
        Ok(())
    }

    /// Splits the next `count` heads, at most a batch and all in one doubling. `leaving_overflow`
    /// is scratch space.
    #[inline(always)]
    unsafe fn split<K: Keys>(
        &mut self,
        storage: impl Storage,
        keys: K,
        count: u32,
        leaving_overflow: &mut SmallVec<[u8; 16]>,
    ) -> Result<(), K::Error> {
        let (shape, child) = (storage.shape(), self.heads);
        let bit = child ^ parent_of(child);
        // SAFETY: the parents are in use, and there is room for the children, and for as many
        // overflow buckets again as the parents have.
        unsafe {
            let (parents, children) = self.families(shape, child);
            let chained = parents.chained(count);
            for head in ones(chained).map(|index| parents.bucket(index)) {
                let overflow = self.regions.overflow(shape, head.next());
                arch::prefetch(overflow.header.as_ptr().cast());
                arch::prefetch(overflow.body.as_ptr().wrapping_add(shape.values_offset));
            }
            let leaving = who_leaves(shape, keys, parents, count, bit)?;
            leaving_overflow.clear();
            for index in ones(chained) {
                let mut first = parents.bucket(index);
                while let Some(next) = self.after(shape, first) {
                    first = next;
                    let alone = Batch { first, ..parents };
                    leaving_overflow.push(who_leaves(shape, keys, alone, 1, bit)? as u8);
                }
            }
            self.reserve_overflow(storage, leaving_overflow.len())?;

            self.set_heads(child + count);
            ones(leaving).for_each(|bit| parents.slot(bit).copy_to(children.slot(bit), shape));
            for (index, leaving) in (0..count as usize).zip(leaving.to_le_bytes()) {
                let tags = parents.bucket(index).tags().only(leaving);
                parents.bucket(index).edit().tags.0 ^= tags.0;
                children.bucket(index).header.write(Header { tags, ..Header::EMPTY });
            }
            let mut leaving = leaving_overflow.iter().copied();
            for child in ones(chained).map(|index| child + index as u32) {
                if storage.has_cursors() {
                    self.divide_in_place(storage, child, &mut leaving);
                } else {
                    self.divide_and_pack(storage, child, &mut leaving);
                }
            }
        }
        Ok(())
    }

    /// The heads from `child` on, and their parents.
    #[inline(always)]
    unsafe fn families(&self, shape: Shape, child: u32) -> (Batch, Batch) {
        // SAFETY: there is room for `child`, and so for its parent.
        let batch = |first| Batch::of_heads(shape, unsafe { self.regions.head(shape, first) });
        (batch(parent_of(child)), batch(child))
    }

    /// Finishes the split that made `child`: the entries that are `leaving` each overflow bucket of
    /// its parent go to the same depth and slot in its own chain.
    #[inline(never)]
    unsafe fn divide_in_place(
        &mut self,
        storage: impl Storage,
        child: u32,
        leaving: &mut impl Iterator<Item = u8>,
    ) {
        let shape = storage.shape();
        // SAFETY: there is room for the new buckets, so none moves before the chains are tidied.
        unsafe {
            let mut from = self.regions.head(shape, parent_of(child));
            let mut tail = Link::to_head(child);
            while let Some(next) = self.after(shape, from) {
                (from, tail) = (next, self.extend_chain(shape, tail));
                for index in ones(leaving.next().unwrap_or(0).into()) {
                    from.slot(index).move_to(self.regions.overflow(shape, tail).slot(index), shape);
                }
            }
            self.tidy(storage, parent_of(child));
            self.tidy(storage, child);
        }
    }

    /// Finishes the split that made `child`: each entry in an overflow bucket of its parent goes to
    /// the first vacant slot of the chain that it belongs to. That nearly always ends the overflow.
    #[inline(always)]
    unsafe fn divide_and_pack(
        &mut self,
        storage: impl Storage,
        child: u32,
        leaving: &mut impl Iterator<Item = u8>,
    ) {
        let (shape, parent) = (storage.shape(), parent_of(child));
        // SAFETY: there is room for the new buckets, so none moves before the chain is tidied.
        unsafe {
            let head = self.regions.head(shape, parent);
            let (mut from, link) = (head, head.next());
            while let Some(next) = self.after(shape, from) {
                from = next;
                let leaving = leaving.next().unwrap_or(0);
                for slot in from.tags().occupied().map(|index| from.slot(index)) {
                    let leaves = leaving >> slot.index & 1 == 1;
                    let home = select_unpredictable(leaves, child, parent);
                    let to = self.regions.head(shape, home);
                    match to.tags().vacant().next() {
                        Some(index) => slot.move_to(to.slot(index), shape),
                        None if leaves => {
                            slot.move_to(self.vacant_slot(shape, child, slot.tag()), shape)
                        }
                        None => {}
                    }
                }
            }
            if from == self.regions.overflow(shape, link) && from.tags().is_empty() {
                self.free_tail(shape, link);
                head.edit().filter_or_previous = 0;
            } else {
                self.tidy(storage, parent);
            }
        }
    }

    /// Merges heads until there are `heads` of them, which is at least two. No cursor is open.
    pub(super) unsafe fn merge_until(
        &mut self,
        storage: impl Storage,
        heads: u32,
    ) -> Result<(), GrowError> {
        let shape = storage.shape();
        while self.heads > heads {
            let child = self.heads.saturating_sub(Batch::MAX).max(heads).max(self.mask / 2 + 1);
            let count = self.heads - child;
            // SAFETY: the children and their parents are in use. A parent cannot need more new
            // buckets than its child's chain has, and there is room for those first.
            unsafe {
                let (_, children) = self.families(shape, child);
                let (occupied, chained) = (children.occupied(count), children.chained(count));
                let chains =
                    ones(chained).map(|index| self.chain(shape, children.bucket(index)).count());
                let needed = chains.sum::<usize>() + count as usize;
                self.reserve_overflow(storage, needed)?;
                for bit in ones(occupied) {
                    let (slot, parent) =
                        (children.slot(bit), parent_of(child) + (bit / SLOTS) as u32);
                    slot.move_to(self.vacant_slot(shape, parent, slot.tag()), shape);
                }
                for child in ones(chained).map(|index| child + index as u32) {
                    self.merge_overflow(storage, child);
                }
            }
            self.set_heads(child);
        }
        Ok(())
    }

    /// Moves the entries in the overflow buckets of `child` to its parent, and frees the buckets.
    #[cold]
    unsafe fn merge_overflow(&mut self, storage: impl Storage, child: u32) {
        let shape = storage.shape();
        // SAFETY: there is room for the new buckets, so none moves before the chain is tidied.
        unsafe {
            let mut from = self.regions.head(shape, child);
            while let Some(next) = self.after(shape, from) {
                from = next;
                for slot in from.tags().occupied().map(|index| from.slot(index)) {
                    slot.move_to(self.vacant_slot(shape, parent_of(child), slot.tag()), shape);
                }
            }
            self.tidy(storage, child);
        }
    }

    /// Turns a table of at most one bucket into one of two heads, with room for `room`. The tags
    /// change from fingerprints to hashes.
    pub(super) unsafe fn spread<K: Keys>(
        &mut self,
        storage: impl Storage,
        keys: K,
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
        storage: impl Storage,
        keys: K,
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

/// A bit for each entry, in the first `count` buckets of `batch`, whose hash has `bit`.
#[inline(always)]
unsafe fn who_leaves<K: Keys>(
    shape: Shape,
    keys: K,
    batch: Batch,
    count: u32,
    bit: u32,
) -> Result<u64, K::Error> {
    let mut leaving = 0;
    // SAFETY: the buckets are in use, and only their occupied slots are read.
    unsafe {
        for slot in ones(batch.occupied(count)) {
            let leaves = keys.hash(batch.slot(slot).key(shape))? as u32 & bit != 0;
            leaving |= u64::from(leaves) << slot;
        }
    }
    Ok(leaving)
}
