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

use super::bucket::{Link, SLOTS, Slot};
use super::entries::starting_point;
use super::{Shape, Table};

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
    families_left: u32,
    depth: u32,
    branch: u32,
    /// The slot is `step + offset`, modulo 8.
    step: u8,
    offset: u8,
    /// Whether any chain of the family was seen to go on below `depth`.
    deeper: bool,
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
        let (epoch, offset) = (self.epoch, offset as u8);
        Cursor { epoch, level, family, families_left, offset, ..Cursor::default() }
    }

    /// Moves a cursor to its next entry.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety). The cursor may be any at all.
    #[inline]
    pub unsafe fn advance(&self, shape: Shape, cursor: &mut Cursor) -> Option<Slot> {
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
            let ahead = occupied.rotate_right(cursor.offset.into()) >> cursor.step;
            let branches = self.hash_bits_of(head) >> cursor.level;
            // With one branch, there is nothing between this slot and the next occupied one.
            let skipped = if branches == 0 { ahead.trailing_zeros() as u8 } else { 0 };
            let index = usize::from(cursor.step + skipped + cursor.offset) % SLOTS;
            cursor.step += skipped;
            cursor.pass(branches);
            if u32::from(ahead) >> skipped & 1 == 1 {
                return bucket.map(|bucket| bucket.slot(index));
            }
        }
        cursor.families_left = 0;
        None
    }

    /// The bits of a hash that choose `head`: one fewer if it has yet to split.
    #[inline(always)]
    fn hash_bits_of(&self, head: u32) -> u32 {
        let top_bit = self.mask ^ self.mask >> 1;
        if head | top_bit < self.heads { self.mask } else { self.mask >> 1 }
    }
}

impl Cursor {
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
        if usize::from(self.step) < SLOTS {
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
