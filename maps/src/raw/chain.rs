//! Overflow chains.
//!
//! The overflow buckets in use stay packed at the start of their region: when one is freed, the
//! last takes its place. So the region can be scanned, sampled and shrunk without a free list.
//!
//! Every function here needs the table's own storage or shape, and heads that are in use.

use super::bucket::{Bucket, Header, Link, Slot, Tag};
use super::regions::{MAX_BUCKETS, Region};
use super::{GrowError, Shape, Storage, Table};
use std::iter;

impl Table {
    /// The bucket that follows `bucket` in its chain.
    #[inline(always)]
    pub(super) unsafe fn after(&self, shape: Shape, bucket: Bucket) -> Option<Bucket> {
        // SAFETY: a link names an overflow bucket in use.
        unsafe {
            (bucket.next() != Link::NONE).then(|| self.regions.overflow(shape, bucket.next()))
        }
    }

    /// `first` and the buckets that follow it. The table must not change meanwhile.
    #[inline(always)]
    pub(super) unsafe fn chain(&self, shape: Shape, first: Bucket) -> impl Iterator<Item = Bucket> {
        // SAFETY: each bucket is in use.
        iter::successors(Some(first), move |&bucket| unsafe { self.after(shape, bucket) })
    }

    /// Makes sure that `count` overflow buckets can be added. Those in use may move.
    #[inline(always)]
    pub(super) unsafe fn reserve_overflow(
        &mut self,
        storage: impl Storage,
        count: usize,
    ) -> Result<(), GrowError> {
        let needed = self.overflows as usize + count;
        if needed <= self.regions.room(Region::Overflow) as usize {
            return Ok(());
        }
        let room = needed.next_power_of_two().try_into().unwrap_or(MAX_BUCKETS + 1);
        // SAFETY: the region grows, so it keeps every bucket in use.
        unsafe { self.regions.resize(storage, Region::Overflow, room) }
    }

    /// Adds an empty bucket after `tail`, the end of a chain. There must be room for it.
    #[inline]
    pub(super) unsafe fn extend_chain(&mut self, shape: Shape, tail: Link) -> Link {
        self.overflows += 1;
        let link = Link(self.overflows);
        // SAFETY: there is room for `link`, and `tail` is in use.
        unsafe {
            let header = Header { filter_or_previous: tail.0, ..Header::EMPTY };
            self.regions.overflow(shape, link).header.write(header);
            self.bucket(shape, tail).edit().next = link;
        }
        link
    }

    /// The first vacant slot in the chain of head `index`, made ready for `tag`. There must be room
    /// for another overflow bucket if the chain is full.
    #[inline(always)]
    pub(super) unsafe fn vacant_slot(&mut self, shape: Shape, index: u32, tag: Tag) -> Slot {
        // SAFETY: the buckets of a chain are in use.
        unsafe {
            let head = self.regions.head(shape, index);
            let (mut link, mut bucket) = (Link::to_head(index), head);
            loop {
                if let Some(index) = bucket.tags().vacant().next() {
                    return bucket.slot(index);
                }
                head.edit().filter_or_previous |= tag.filter_bit();
                link = match bucket.next() {
                    Link::NONE => self.extend_chain(shape, link),
                    next => next,
                };
                bucket = self.regions.overflow(shape, link);
            }
        }
    }

    /// A vacant slot after the full `head`, made ready for `tag`.
    #[cold]
    #[inline(never)]
    pub(super) unsafe fn overflow_slot(
        &mut self,
        storage: impl Storage,
        head: Bucket,
        tag: Tag,
    ) -> Result<Slot, GrowError> {
        // SAFETY: the head is in use, and there is room for another bucket.
        unsafe {
            self.reserve_overflow(storage, 1)?;
            Ok(self.vacant_slot(storage.shape(), self.regions.index_of(head), tag))
        }
    }

    /// [`tidy`](Self::tidy) after one removal from a chain, and quicker if that has just one
    /// overflow bucket. The filter then keeps its bits until the bucket goes.
    #[cold]
    #[inline(never)]
    pub(super) unsafe fn fill_hole(&mut self, storage: impl Storage, head: Bucket) {
        let shape = storage.shape();
        // SAFETY: the head has a next bucket, and both are in use.
        unsafe {
            let tail = self.regions.overflow(shape, head.next());
            if tail.next() != Link::NONE || storage.has_cursors() {
                return self.tidy(storage, self.regions.index_of(head));
            }
            if let (Some(from), Some(to)) =
                (tail.tags().occupied().next(), head.tags().vacant().next())
            {
                tail.slot(from).move_to(head.slot(to), shape);
            }
            if tail.tags().is_empty() {
                self.free_tail(shape, head.next());
                head.edit().filter_or_previous = 0;
            }
        }
    }

    /// After entries have left the chain of head `index`: fills the holes from its end, unless a
    /// cursor is open, frees the empty buckets at its end, and rebuilds its filter.
    #[inline(never)]
    pub(super) unsafe fn tidy(&mut self, storage: impl Storage, index: u32) {
        let shape = storage.shape();
        // SAFETY: the buckets of a chain are in use. No address is kept past the freeing of an
        // overflow bucket, except that of the head, which does not move.
        unsafe {
            let head = self.regions.head(shape, index);
            let mut tail = Link::to_head(index);
            while self.bucket(shape, tail).next() != Link::NONE {
                tail = self.bucket(shape, tail).next();
            }
            if !storage.has_cursors() {
                self.pack(shape, head, self.bucket(shape, tail));
            }
            while tail.as_head().is_none() && self.bucket(shape, tail).tags().is_empty() {
                tail = self.free_tail(shape, tail);
            }
            let mut filter = 0;
            for tags in self.chain(shape, head).skip(1).map(|bucket| bucket.tags()) {
                tags.occupied().for_each(|index| filter |= tags.get(index).filter_bit());
            }
            head.edit().filter_or_previous = filter;
        }
    }

    /// Moves entries from the back of a chain into the holes at its front, until the two meet.
    #[inline(always)]
    unsafe fn pack(&mut self, shape: Shape, mut front: Bucket, mut back: Bucket) {
        // SAFETY: `front` comes before `back`, so the one has a next and the other a previous.
        unsafe {
            while front.header != back.header {
                match (back.tags().occupied().next(), front.tags().vacant().next()) {
                    (Some(from), Some(to)) => back.slot(from).move_to(front.slot(to), shape),
                    (None, _) => back = self.bucket(shape, Link(back.edit().filter_or_previous)),
                    (_, None) => front = self.regions.overflow(shape, front.next()),
                }
            }
        }
    }

    /// Frees the overflow bucket at the end of a chain, and returns the new end.
    #[inline(always)]
    pub(super) unsafe fn free_tail(&mut self, shape: Shape, tail: Link) -> Link {
        let last = Link(self.overflows);
        // SAFETY: `tail`, `last` and their neighbours are in use.
        let previous = unsafe {
            let freed = self.regions.overflow(shape, tail);
            let previous = Link(freed.edit().filter_or_previous);
            self.bucket(shape, previous).edit().next = Link::NONE;
            if tail != last {
                let moved = self.regions.overflow(shape, last).header.cast::<u8>();
                moved.copy_to_nonoverlapping(freed.header.cast(), shape.overflow.size());
                self.bucket(shape, Link(freed.edit().filter_or_previous)).edit().next = tail;
                if let Some(next) = self.after(shape, freed) {
                    next.edit().filter_or_previous = tail.0;
                }
            }
            previous
        };
        self.overflows -= 1;
        if previous == last { tail } else { previous }
    }

    /// Tidies every chain. The cost depends only on the number of overflow buckets.
    pub(super) unsafe fn tidy_all(&mut self, storage: impl Storage) {
        // Going down, a bucket that moves into a freed place has been seen already.
        for link in (1..=self.overflows).rev() {
            if link <= self.overflows {
                // SAFETY: `link` is in use, and so is the bucket before it.
                unsafe {
                    let bucket = self.regions.overflow(storage.shape(), Link(link));
                    if let Some(head) = Link(bucket.edit().filter_or_previous).as_head() {
                        self.tidy(storage, head);
                    }
                }
            }
        }
    }
}
