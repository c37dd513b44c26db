//! Visiting the entries of a table that changes meanwhile.
//!
//! While a cursor is open, heads only split, and an entry keeps its depth and its slot. So each
//! entry has a fixed position, and the cursor goes through the positions in this order:
//!
//! 1. *family*: the head that the entry had, or would have had, when the cursor opened;
//! 2. *depth* in the chain;
//! 3. *slot*;
//! 4. *branch*: which of the heads that the family has since split into.
//!
//! Branches go in order of their reversed bits. The two halves of a split are then neighbours, so
//! both lie ahead of the cursor or both behind it. No key is hashed.

use super::bucket::{Batch, Link, SLOTS, Slot, from_offset};
use super::entries::{PREFETCH_FROM, starting_point};
use super::{Shape, Table};
use std::ptr::NonNull;

/// A position in a table. It holds no pointer, so it can be copied, moved or kept in a stack frame.
///
/// An entry that is in the table throughout is produced exactly once, a removed one is not produced
/// after its removal, and an added one is produced at most once.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Cursor {
    epoch: u32,
    /// The table had `1 << level` heads when the cursor opened, rounded down.
    level: u32,
    family: u32,
    pub(super) families_left: u32,
    depth: u32,
    branch: u32,
    /// The slot is `step + offset`, modulo 8.
    step: u32,
    pub(super) offset: u32,
    /// A bit for each later step of the present head that was occupied when the table had `heads`.
    seen: u32,
    heads: u32,
    /// Whether any chain of the family was seen to go on below `depth`.
    deeper: bool,
    /// The buckets of the [`Stretch`] that starts here, if one is out.
    pub(super) stretched: u8,
}

/// A cursor's next entries, in up to eight buckets whose bodies lie in a row. Whoever holds it can
/// visit them without the table, for as long as no entry or bucket moves.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    /// The first bucket's [header](super::layout::HEADER), whose tags tell if an entry has gone.
    pub header: NonNull<u8>,
    /// Its keys.
    pub keys: NonNull<u8>,
    /// Its values.
    pub values: NonNull<u8>,
    /// Bit `n` stands for the slot `(n + offset) % 8` of the bucket `n / 8`. Visit the lowest first.
    pub entries: u64,
    /// See `entries`.
    pub offset: u32,
}

impl Table {
    /// Opens a cursor. `random` picks the first bucket, and the first slot in every bucket.
    ///
    /// From now until the cursor is no longer used, [`Storage::has_cursors`](super::Storage) should
    /// say so. Then call [`settle`](Self::settle), if entries were removed.
    #[inline]
    pub fn cursor(&self, random: u64) -> Cursor {
        let level = self.heads.ilog2();
        let (family, offset) = starting_point(random, 1 << level);
        let families_left = if self.len == 0 { 0 } else { 1 << level };
        Cursor { epoch: self.epoch, level, family, families_left, offset, ..Cursor::default() }
    }

    /// Moves a cursor to its next entry.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety). The cursor may be any at all.
    #[inline(always)]
    pub unsafe fn advance(&self, shape: Shape, cursor: &mut Cursor) -> Option<Slot> {
        // While nothing has split, the rest of a bucket that the cursor has seen needs no search.
        if cursor.seen != 0 && cursor.epoch == self.epoch && cursor.heads == self.heads {
            // SAFETY: the head is in use, as is just checked.
            let head = (cursor.family < self.heads)
                .then(|| unsafe { self.regions.head(shape, cursor.family) })?;
            let step = cursor.seen.trailing_zeros();
            let index = (step + cursor.offset) as usize % SLOTS;
            // SAFETY: likewise.
            if unsafe { head.tags() }.is_occupied(index) {
                (cursor.seen, cursor.step) = (cursor.seen & (cursor.seen - 1), step);
                if cursor.seen == 0 {
                    cursor.step = SLOTS as u32 - 1;
                }
                cursor.pass(0);
                return Some(head.slot(index));
            }
        }
        if cursor.families_left == 0 {
            return None;
        }
        // SAFETY: the caller's duties are the same.
        unsafe { self.search_ahead(&shape, cursor) }
    }

    /// A cursor's next entries, from one bucket or, if `is_long`, from several. The cursor must then
    /// [`leave`](Cursor::leave) them. It gives none at the end, or if heads have split since the
    /// cursor's level: [`advance`](Self::advance) deals with both.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety). The cursor may be any at all.
    #[inline(always)]
    pub unsafe fn stretch(
        &self,
        shape: Shape,
        cursor: &mut Cursor,
        is_long: bool,
    ) -> Option<Stretch> {
        let is_unsplit = self.heads == 1 << cursor.level && cursor.epoch == self.epoch;
        while cursor.families_left > 0 && is_unsplit && cursor.family < self.heads {
            let most = if is_long && cursor.depth == 0 { Batch::MAX } else { 1 };
            let most = most.min(cursor.families_left).min(self.heads - cursor.family);
            // SAFETY: `most` heads are in use from this one on, and so are the buckets of its chain.
            let (first, occupied) = unsafe {
                let head = self.regions.head(shape, cursor.family);
                // A chain that has lost its end still takes a step.
                let first = self.chain(shape, head).nth(cursor.depth as usize);
                let batch = first.map(|first| Batch::of_heads(shape, first));
                // It ends with the first bucket that has a next one, which comes before other heads.
                let chained = batch.map_or(0, |batch| batch.chained(most));
                let count = most.min(chained.trailing_zeros() + 1);
                (cursor.stretched, cursor.deeper, cursor.seen) = (count as u8, chained != 0, 0);
                if self.heads >= PREFETCH_FROM && cursor.depth == 0 {
                    (0..count).for_each(|n| self.prefetch_after(shape, cursor.family + n));
                }
                let counted = u64::MAX >> (64 - count * SLOTS as u32);
                (first.unwrap_or(head), batch.map_or(0, |batch| batch.occupied(most) & counted))
            };
            let entries = from_offset(occupied, cursor.offset) & u64::MAX << cursor.step;
            if entries != 0 {
                // SAFETY: the bucket is in use.
                let values = unsafe { first.slot(0).value(shape) };
                return Some(Stretch {
                    header: first.header.cast(),
                    keys: first.body,
                    values,
                    entries,
                    offset: cursor.offset,
                });
            }
            cursor.leave(0);
        }
        None
    }

    #[inline(never)]
    unsafe fn search_ahead(&self, &shape: &Shape, cursor: &mut Cursor) -> Option<Slot> {
        cursor.seen = 0;
        if self.heads >= PREFETCH_FROM {
            // SAFETY: the shape is the table's.
            unsafe { self.prefetch_after(shape, cursor.family) };
        }
        while cursor.families_left > 0 && cursor.epoch == self.epoch {
            let head = cursor.family | cursor.branch << cursor.level;
            if head >= self.heads {
                break;
            }
            // SAFETY: the head is in use, and so are the buckets of its chain.
            let (bucket, occupied) = unsafe {
                let mut bucket = Some(self.regions.head(shape, head));
                for _ in 0..cursor.depth {
                    bucket = bucket.and_then(|bucket| self.after(shape, bucket));
                }
                cursor.deeper |= bucket.is_some_and(|bucket| bucket.next() != Link::NONE);
                (bucket, bucket.map_or(0, |bucket| bucket.tags().occupied().0 as u8))
            };
            let ahead = occupied.rotate_right(cursor.offset) >> cursor.step;
            let branches = self.hash_bits_of(head) >> cursor.level;
            // With one branch, there is nothing between this slot and the next occupied one.
            let skipped = if branches == 0 { ahead.trailing_zeros() } else { 0 };
            let index = (cursor.step + skipped + cursor.offset) as usize % SLOTS;
            if branches == 0 && cursor.depth == 0 {
                cursor.seen = u32::from(ahead & ahead.wrapping_sub(1)) << cursor.step;
                cursor.heads = self.heads;
            }
            cursor.step += skipped;
            cursor.pass(branches);
            if u32::from(ahead) >> skipped & 1 == 1 {
                return bucket.map(|bucket| bucket.slot(index));
            }
        }
        cursor.families_left = 0;
        None
    }

    /// Fetches the body of a head that is a little way ahead, and its first overflow bucket.
    #[inline(always)]
    unsafe fn prefetch_after(&self, shape: Shape, family: u32) {
        // SAFETY: the head is in use, and so are the buckets of its chain.
        unsafe {
            let head = self.regions.head(shape, family.saturating_add(16).min(self.heads - 1));
            head.prefetch(shape);
            if let Some(overflow) = self.after(shape, head) {
                overflow.prefetch(shape);
            }
        }
    }

    /// The bits of a hash that choose `head`: one fewer if it has yet to split.
    #[inline(always)]
    fn hash_bits_of(&self, head: u32) -> u32 {
        let top_bit = self.mask ^ self.mask >> 1;
        if head | top_bit < self.heads { self.mask } else { self.mask >> 1 }
    }
}

impl Cursor {
    /// Moves to the first of the entries of its [`Stretch`] that are `unvisited`, or past them all.
    /// Without a stretch it does nothing.
    #[inline(always)]
    pub fn leave(&mut self, unvisited: u64) {
        let slots = u32::from(std::mem::take(&mut self.stretched)) * SLOTS as u32;
        let Some(last) = slots.checked_sub(1) else { return };
        let bit = unvisited.trailing_zeros().min(last);
        self.family += bit / SLOTS as u32;
        self.families_left -= bit / SLOTS as u32;
        self.step = bit % SLOTS as u32;
        if unvisited == 0 {
            self.pass(0);
        }
    }

    /// Steps to the next position. `branches` has the bits that tell the present branch apart.
    #[inline(always)]
    fn pass(&mut self, branches: u32) {
        if branches != 0 {
            self.branch = (self.branch | !branches).reverse_bits().wrapping_add(1).reverse_bits();
            if self.branch != 0 {
                return;
            }
        }
        self.step += 1;
        if (self.step as usize) < SLOTS {
            return;
        }
        self.step = 0;
        if std::mem::take(&mut self.deeper) {
            self.depth += 1;
        } else {
            self.depth = 0;
            self.family = (self.family + 1) & ((1 << self.level) - 1);
            self.families_left -= 1;
        }
    }
}
