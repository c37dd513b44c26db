//! Visiting the entries of a table that does not change, and picking one at random.

use super::bucket::{Batch, Bucket, Link, SLOTS, Slot, from_offset, known_not_null};
use super::{Shape, Table};
use crate::arch;
use std::ptr::NonNull;

/// In a run of at least this many buckets, bodies are fetched four batches ahead. The processor's
/// own prefetcher does not follow the uneven steps from entry to entry.
pub(super) const PREFETCH_FROM: u32 = 1024;

/// Consecutive buckets of one kind.
#[derive(Clone, Copy, Debug)]
struct Run {
    first: Bucket,
    count: u32,
}

impl Run {
    const EMPTY: Self =
        Self { first: Bucket { header: NonNull::dangling(), body: NonNull::dangling() }, count: 0 };
}

/// The occupied slots of a table: the heads from a starting one round to the one before it, then
/// the overflow buckets. Chains are not followed, so memory is read in order.
#[derive(Clone, Debug)]
pub struct Entries {
    /// A bit for each slot of the batch still to visit, each byte rotated right by `offset`.
    pending: u64,
    batch: Batch,
    offset: u32,
    left: usize,
    /// What follows the batch in its run, and the runs after that.
    run: Run,
    wrapped: Run,
    overflow: Run,
    overflow_stride: usize,
}

impl Entries {
    /// No entries.
    pub const EMPTY: Self = Self {
        pending: 0,
        batch: Batch { first: Run::EMPTY.first, header_stride: 0, body_stride: 0 },
        offset: 0,
        left: 0,
        run: Run::EMPTY,
        wrapped: Run::EMPTY,
        overflow: Run::EMPTY,
        overflow_stride: 0,
    };

    /// Moves to the next batch. Entries must be left.
    #[inline(always)]
    unsafe fn next_batch(&mut self) {
        if self.run.count == 0 {
            self.run = std::mem::replace(&mut self.wrapped, Run::EMPTY);
            if self.run.count == 0 {
                self.run = self.overflow;
                self.batch.header_stride = self.overflow_stride;
                self.batch.body_stride = self.overflow_stride;
            }
        }
        self.batch.first = self.run.first;
        if self.run.count >= PREFETCH_FROM {
            let bytes = self.batch.body_stride * Batch::MAX as usize;
            let ahead = self.batch.first.body.as_ptr().wrapping_add(4 * bytes);
            (0..bytes.min(4096))
                .step_by(64)
                .for_each(|line| arch::prefetch(ahead.wrapping_add(line)));
        }
        let count = self.run.count.min(Batch::MAX);
        // SAFETY: the run has `count` more buckets.
        unsafe {
            self.pending = from_offset(self.batch.occupied(count), self.offset);
            self.run.count -= count;
            if self.run.count > 0 {
                self.run.first = self.batch.bucket(Batch::MAX as usize);
            }
        }
    }
}

impl Iterator for Entries {
    type Item = Slot;

    #[inline(always)]
    fn next(&mut self) -> Option<Slot> {
        // SAFETY: whoever called `Table::entries` keeps the table unchanged, so the entries that
        // are left are in the runs that are left.
        unsafe {
            while self.pending == 0 {
                if self.left == 0 {
                    return None;
                }
                std::hint::cold_path();
                self.next_batch();
            }
            let bit = self.pending.trailing_zeros() as usize;
            self.pending &= self.pending - 1;
            self.left -= 1;
            let bucket = self.batch.bucket(bit / SLOTS);
            known_not_null(bucket.header);
            known_not_null(bucket.body);
            Some(bucket.slot((bit + self.offset as usize) % SLOTS))
        }
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Entries {}

/// The first head, out of `heads`, and the first slot in every bucket, that a random number picks.
#[inline(always)]
pub(super) fn starting_point(random: u64, heads: u32) -> (u32, u32) {
    ((((random >> 32) * u64::from(heads)) >> 32) as u32, random as u32 % SLOTS as u32)
}

impl Table {
    /// The occupied slots. `random` picks the first bucket, and the first slot in every bucket.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety). That holds for as long as the result is used.
    #[inline(always)]
    pub unsafe fn entries(&self, shape: Shape, random: u64) -> Entries {
        let (start, offset) = starting_point(random, self.heads);
        // SAFETY: each run starts at a bucket in use.
        unsafe {
            let batch = Batch::of_heads(shape, self.regions.head(shape, 0));
            if self.mask == 0 {
                let pending = (batch.first.tags().occupied().0 as u8).rotate_right(offset).into();
                return Entries { pending, batch, offset, left: self.len, ..Entries::EMPTY };
            }
            Entries {
                pending: 0,
                batch,
                offset,
                left: self.len,
                run: Run { first: self.regions.head(shape, start), count: self.heads - start },
                wrapped: Run { first: batch.first, count: start },
                overflow: match self.overflows {
                    0 => Run::EMPTY,
                    count => Run { first: self.regions.overflow(shape, Link(1)), count },
                },
                overflow_stride: shape.overflow.size(),
            }
        }
    }

    /// An entry, each as likely as any other, given a source of uniform random numbers.
    ///
    /// Slots are tried at random until one is occupied. If that takes as long as counting through
    /// the entries would, they are counted through instead.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline]
    pub unsafe fn random_slot(
        &self,
        shape: Shape,
        mut random: impl FnMut() -> u64,
    ) -> Option<Slot> {
        let mut below = |limit: u64| ((u128::from(random()) * u128::from(limit)) >> 64) as u64;
        let buckets = if self.len == 0 { 0 } else { self.heads + self.overflows };
        // SAFETY: only buckets in use are read.
        unsafe {
            for _ in 0..buckets {
                let pick = below(u64::from(buckets) * SLOTS as u64);
                let (bucket, index) = ((pick / SLOTS as u64) as u32, pick as usize % SLOTS);
                let bucket = match bucket.checked_sub(self.heads) {
                    None => self.regions.head(shape, bucket),
                    Some(overflow) => self.regions.overflow(shape, Link(overflow + 1)),
                };
                if bucket.tags().occupied().0 >> index & 1 == 1 {
                    return Some(bucket.slot(index));
                }
            }
            self.entries(shape, 0).nth(below(self.len as u64) as usize)
        }
    }
}
