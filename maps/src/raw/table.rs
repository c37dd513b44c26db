//! The table itself: finding, adding and removing one entry.

use super::bucket::{Bucket, Header, Link, SLOTS, Slot, Tag};
use super::regions::{Region, Regions};
use super::sizing::Plan;
use super::{GrowError, Keys, Probe, Shape, Storage};
use crate::arch;
use std::alloc::Layout;
use std::hint::cold_path;
use std::ptr::NonNull;

/// A hash table of untyped entries. See the [module](super) for its design and its contract.
#[derive(Debug)]
pub struct Table {
    pub(super) regions: Regions,
    pub(super) len: usize,
    /// The number of heads in use: a power of two, except in the middle of an evacuation.
    pub(super) heads: u32,
    /// `heads` rounded up to a power of two, less one. Zero means that tags are fingerprints.
    pub(super) mask: u32,
    /// The number of overflow buckets in use. They are the first of their region.
    pub(super) overflows: u32,
    /// Counts the times that the table was emptied, which ends its cursors.
    pub(super) epoch: u32,
    pub(super) plan: Plan,
}

/// An entry that a search found.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    /// Where the entry is.
    pub slot: Slot,
    head: Bucket,
}

/// A slot that is ready for a key which a search did not find. It may be left unused.
#[derive(Clone, Copy, Debug)]
pub struct Vacancy {
    slot: Slot,
    tag: Tag,
}

/// The result of [`Table::entry`].
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// The key is in the table.
    Occupied(Found),
    /// It is not.
    Vacant(Vacancy),
}

impl Default for Table {
    fn default() -> Self {
        Self::new()
    }
}

impl Table {
    /// An empty table that owns no memory.
    #[inline]
    pub const fn new() -> Self {
        let (regions, plan) = (Regions::new(), Plan::new());
        Self { regions, len: 0, heads: 1, mask: 0, overflows: 0, epoch: 0, plan }
    }

    /// The number of entries.
    #[inline(always)]
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no entries.
    #[inline(always)]
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The blocks that the table has from its storage: at most three.
    pub fn blocks(&self, shape: Shape) -> impl Iterator<Item = (NonNull<u8>, Layout)> {
        Region::ALL.into_iter().filter_map(move |region| self.regions.block(shape, region))
    }

    /// Looks for a key.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline(always)]
    pub unsafe fn find<P: Probe>(&self, shape: Shape, key: &P) -> Result<Option<Found>, P::Error> {
        let hash = self.hash_of(key)?;
        // SAFETY: `shape` is this table's.
        unsafe { self.search(shape, self.home(shape, hash), Tag::of(hash), key) }
    }

    /// Looks for a key, and if it is absent makes room for it. All that can fail in an insertion
    /// happens here.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline(always)]
    pub unsafe fn entry<K: Keys>(
        &mut self,
        storage: &impl Storage,
        keys: &K,
        key: &impl Probe<Error = K::Error>,
    ) -> Result<Entry, K::Error> {
        let shape = storage.shape();
        let mut hash = self.hash_of(key)?;
        // SAFETY: `storage` is this table's, and `head` is found anew after the table changes.
        unsafe {
            let head = self.home(shape, hash);
            if let Some(found) = self.search(shape, head, Tag::of(hash), key)? {
                return Ok(Entry::Occupied(found));
            }
            if self.len < self.plan.grow_at
                && let Some(index) = head.tags().vacant().next()
            {
                return Ok(Entry::Vacant(Vacancy { slot: head.slot(index), tag: Tag::of(hash) }));
            }
            cold_path();
            if self.mask == 0 && self.len == SLOTS {
                hash = key.hash()?;
            }
            let slot = self.make_room(storage, keys, hash)?;
            Ok(Entry::Vacant(Vacancy { slot, tag: Tag::of(hash) }))
        }
    }

    /// Takes a vacant slot for a new entry.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety). The caller writes a key and a value to the slot before the
    /// table is used again.
    #[inline(always)]
    pub unsafe fn occupy(&mut self, vacancy: Vacancy) -> Slot {
        let Vacancy { slot, tag } = vacancy;
        // SAFETY: the slot is still valid.
        unsafe { slot.bucket.edit().tags.set(slot.index, tag) };
        self.len += 1;
        slot
    }

    /// Forgets an entry, which the caller has read if it wants it. Other entries may move, and the
    /// table may shrink.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline(always)]
    pub unsafe fn remove(&mut self, storage: &impl Storage, found: Found) {
        // SAFETY: `found` is still valid, and `storage` is this table's.
        unsafe {
            self.vacate(found.slot);
            if found.head.next() != Link::NONE {
                self.tidy(storage, self.regions.index_of(found.head));
            }
            if self.len < self.plan.shrink_below {
                self.shrink_a_little(storage);
            }
        }
    }

    /// Forgets an entry and moves nothing, so that an [`Entries`](super::Entries) stays valid. Call
    /// [`settle`](Self::settle) after the last one.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety). The slot is occupied.
    #[inline(always)]
    pub unsafe fn vacate(&mut self, slot: Slot) {
        // SAFETY: the slot is still valid.
        unsafe { slot.bucket.edit().tags.clear(slot.index) };
        self.len -= 1;
    }

    /// What [`remove`](Self::remove) needs to know of an occupied slot.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline]
    pub unsafe fn locate(&self, shape: Shape, slot: Slot) -> Found {
        let mut head = slot.bucket;
        // SAFETY: the slot is still valid, and each overflow bucket links back toward its head.
        unsafe {
            while !self.regions.is_head(head, self.heads) {
                head = self.bucket(shape, Link(head.header.as_ref().filter_or_previous));
            }
        }
        Found { slot, head }
    }

    /// Forgets all entries, and returns all memory to the storage. The table is then as new.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline]
    pub unsafe fn release(&mut self, storage: &impl Storage) {
        // SAFETY: `storage` is this table's, and the regions are replaced.
        unsafe { self.regions.release(storage) };
        *self = Self { epoch: self.epoch.wrapping_add(1), ..Self::new() };
    }

    /// Makes this table, which is as new, a copy of `source` without hashing. `copy` is given each
    /// slot of `source` and the slot to fill. If it unwinds, this table has the entries so far.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety). Both tables have one shape.
    pub unsafe fn copy_from(
        &mut self,
        storage: &impl Storage,
        source: &Self,
        mut copy: impl FnMut(Slot, Slot),
    ) -> Result<(), GrowError> {
        let shape = storage.shape();
        let heads = (0..source.heads).map(Link::to_head);
        let links = heads.chain((1..=source.overflows).map(Link));
        // SAFETY: this table gets room for every bucket of `source`, and all headers are written
        // before anything can unwind.
        unsafe {
            let regions = match source.room() {
                0 => return Ok(()),
                1 => Regions::single(storage)?,
                room => Regions::with_room(storage, room, source.overflows)?,
            };
            *self = Self { regions, len: 0, ..*source };
            links.clone().for_each(|link| {
                let header = source.bucket(shape, link).header.read();
                let header = Header { tags: Header::EMPTY.tags, ..header };
                self.bucket(shape, link).header.write(header);
            });
            links.for_each(|link| {
                let (from, to) = (source.bucket(shape, link), self.bucket(shape, link));
                let tags = from.tags();
                for index in tags.occupied() {
                    copy(from.slot(index), to.slot(index));
                    self.occupy(Vacancy { slot: to.slot(index), tag: tags.get(index) });
                }
            });
        }
        Ok(())
    }

    #[inline(always)]
    fn hash_of<P: Probe>(&self, key: &P) -> Result<u64, P::Error> {
        if self.mask == 0 { key.fingerprint() } else { key.hash() }
    }

    /// The head for a hash. If that one does not exist yet, it is still part of its parent.
    #[inline(always)]
    pub(super) unsafe fn home(&self, shape: Shape, hash: u64) -> Bucket {
        let mut index = hash as u32 & self.mask;
        if index >= self.heads {
            cold_path();
            index &= self.mask >> 1;
        }
        // SAFETY: more than half of the `mask + 1` heads are in use.
        unsafe { self.regions.head(shape, index) }
    }

    /// The head or overflow bucket that `link` names. It must be in use.
    #[inline(always)]
    pub(super) unsafe fn bucket(&self, shape: Shape, link: Link) -> Bucket {
        // SAFETY: the bucket is in use, so there is room for it.
        unsafe {
            match link.as_head() {
                Some(index) => self.regions.head(shape, index),
                None => self.regions.overflow(shape, link),
            }
        }
    }

    #[inline(always)]
    unsafe fn search<P: Probe>(
        &self,
        shape: Shape,
        head: Bucket,
        tag: Tag,
        key: &P,
    ) -> Result<Option<Found>, P::Error> {
        let mut bucket = head;
        // SAFETY: the buckets of a chain are in use, and a slot with a tag has a key.
        unsafe {
            loop {
                for index in bucket.tags().matching(tag) {
                    prefetch_body(shape, bucket);
                    let slot = bucket.slot(index);
                    if key.matches(slot.key(shape))? {
                        return Ok(Some(Found { slot, head }));
                    }
                    cold_path();
                }
                if head.header.as_ref().filter_or_previous & tag.filter_bit() == 0 {
                    return Ok(None);
                }
                cold_path();
                match self.after(shape, bucket) {
                    Some(next) => bucket = next,
                    None => return Ok(None),
                }
            }
        }
    }
}

/// Fetches the keys and the values, if either fill about one cache line. The addresses do not depend
/// on the tags, so when a match is predicted they load at the same time as the tags do.
#[inline(always)]
fn prefetch_body(shape: Shape, bucket: Bucket) {
    let keys = bucket.body.as_ptr();
    if shape.key_size <= 8 {
        arch::prefetch(keys);
    }
    if (1..=8).contains(&shape.value_size) {
        arch::prefetch(keys.wrapping_add(shape.values_offset));
    }
}
