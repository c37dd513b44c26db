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

/// Where a search ended that did not find its key.
#[derive(Clone, Copy, Debug)]
pub struct Absent {
    hash: u64,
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

    /// Where those blocks start, which is quicker to tell.
    #[inline(always)]
    pub fn block_starts(&self, shape: Shape) -> [Option<NonNull<u8>>; 3] {
        Region::ALL.map(|region| self.regions.start(shape, region))
    }

    /// The block of a table that is one bucket.
    #[inline(always)]
    pub fn lone_block(&self, shape: Shape) -> Option<NonNull<u8>> {
        self.regions.start(shape, Region::Overflow).filter(|_| self.mask == 0)
    }

    /// Starts to load the first bucket.
    #[inline(always)]
    pub fn prefetch(&self, shape: Shape) {
        // SAFETY: there is always a head 0.
        unsafe { self.regions.head(shape, 0) }.prefetch(shape);
    }

    /// Looks for a key.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline(always)]
    pub unsafe fn find<P: Probe>(&self, shape: Shape, key: P) -> Result<Option<Found>, P::Error> {
        // SAFETY: `shape` is this table's.
        unsafe {
            let (hash, head) = self.start(shape, key)?;
            self.search(shape, head, Tag::of(hash), key)
        }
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
        storage: impl Storage,
        keys: K,
        key: impl Probe<Error = K::Error>,
    ) -> Result<Entry, K::Error> {
        // SAFETY: the caller's duties are the same.
        unsafe {
            match self.seek(storage.shape(), key)? {
                Ok(found) => Ok(Entry::Occupied(found)),
                Err(absent) => self.vacancy(storage, keys, key, absent).map(Entry::Vacant),
            }
        }
    }

    /// The first half of [`entry`](Self::entry), which changes nothing.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline(always)]
    pub unsafe fn seek<P: Probe>(
        &self,
        shape: Shape,
        key: P,
    ) -> Result<Result<Found, Absent>, P::Error> {
        // SAFETY: `shape` is this table's.
        unsafe {
            let (hash, head) = self.start(shape, key)?;
            prefetch_body(shape, head);
            Ok(self.search(shape, head, Tag::of(hash), key)?.ok_or(Absent { hash, head }))
        }
    }

    /// The second half of [`entry`](Self::entry), for the same key.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline(always)]
    pub unsafe fn vacancy<K: Keys>(
        &mut self,
        storage: impl Storage,
        keys: K,
        key: impl Probe<Error = K::Error>,
        Absent { mut hash, head }: Absent,
    ) -> Result<Vacancy, K::Error> {
        // SAFETY: `storage` is this table's, and `head` is found anew after the table changes.
        unsafe {
            if self.len < self.plan.grow_at {
                let slot = match head.tags().vacant().next() {
                    Some(index) => head.slot(index),
                    None => self.overflow_slot(storage, head, Tag::of(hash))?,
                };
                return Ok(Vacancy { slot, tag: Tag::of(hash) });
            }
            cold_path();
            if self.mask == 0 && self.len == SLOTS {
                hash = key.hash()?;
            }
            let slot = self.make_room(storage, keys, hash)?;
            Ok(Vacancy { slot, tag: Tag::of(hash) })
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
    pub unsafe fn remove(&mut self, storage: impl Storage, found: Found) {
        // SAFETY: `found` is still valid, and `storage` is this table's.
        unsafe {
            self.vacate(found.slot);
            if found.head.next() != Link::NONE {
                self.fill_hole(storage, found.head);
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
    pub unsafe fn release(&mut self, storage: impl Storage) {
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
        storage: impl Storage,
        source: &Self,
        mut copy: impl FnMut(Slot, Slot),
    ) -> Result<(), GrowError> {
        let shape = storage.shape();
        let heads = (0..source.heads).map(Link::to_head);
        let links = heads.chain((1..=source.overflows).map(Link));
        // SAFETY: this table gets room for every bucket of `source`, and all headers are written
        // before anything can unwind.
        unsafe {
            let Some(regions) = source.regions_for_copy(storage)? else { return Ok(()) };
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

    /// As [`copy_from`](Self::copy_from), for entries that are just their bytes.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety). Both tables have one shape.
    pub unsafe fn copy_bytes_from(
        &mut self,
        storage: impl Storage,
        source: &Self,
    ) -> Result<(), GrowError> {
        let Some(regions) = source.regions_for_copy(storage)? else { return Ok(()) };
        let (shape, heads) = (storage.shape(), source.heads as usize);
        let sizes = [
            heads * size_of::<Header>(),
            heads * shape.body.size(),
            source.overflows as usize * shape.overflow.size(),
        ];
        for ((to, from), size) in regions.starts.into_iter().zip(source.regions.starts).zip(sizes) {
            // SAFETY: both have room for the buckets that are in use.
            unsafe { to.copy_from_nonoverlapping(from, size) };
        }
        *self = Self { regions, ..*source };
        Ok(())
    }

    /// New memory for the buckets of this table, unless it has none.
    #[inline(always)]
    fn regions_for_copy(&self, storage: impl Storage) -> Result<Option<Regions>, GrowError> {
        match self.room() {
            0 => Ok(None),
            1 => Regions::single(storage).map(Some),
            room => Regions::with_room(storage, room, self.overflows).map(Some),
        }
    }

    /// The hash or fingerprint of a key, and the head at which to look for it.
    #[inline(always)]
    unsafe fn start<P: Probe>(&self, shape: Shape, key: P) -> Result<(u64, Bucket), P::Error> {
        // SAFETY: there is always a head 0, and `shape` is this table's.
        unsafe {
            if self.mask == 0 {
                return Ok((key.fingerprint()?, self.regions.head(shape, 0)));
            }
            key.hash().map(|hash| (hash, self.home(shape, hash)))
        }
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
        key: P,
    ) -> Result<Option<Found>, P::Error> {
        // SAFETY: the head is in use, and a slot with a tag has a key.
        unsafe {
            let mut candidates = head.tags().matching(tag);
            if let Some(index) = candidates.next() {
                prefetch_body(shape, head);
                if key.matches(head.slot(index).key(shape))? {
                    return Ok(Some(Found { slot: head.slot(index), head }));
                }
            } else if !head.may_overflow(tag) {
                return Ok(None);
            }
            cold_path();
            let mut bucket = head;
            loop {
                for slot in candidates.map(|index| bucket.slot(index)) {
                    if key.matches(slot.key(shape))? {
                        return Ok(Some(Found { slot, head }));
                    }
                }
                match self.after(shape, bucket) {
                    Some(next) if head.may_overflow(tag) => bucket = next,
                    _ => return Ok(None),
                }
                candidates = bucket.tags().matching(tag);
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
