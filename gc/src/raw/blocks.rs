//! The blocks of a heap's address range: which are free, and which hold memory.
//!
//! Blocks are handed out lowest first and released highest first, so the memory in use stays at
//! the bottom. Huge pages cover one range, which keeps the number of kernel mappings constant.

use super::Exhausted;
use super::arena::{Arena, BlockId};
use super::region::{HUGE_PAGE, PAGE, Region};
use super::size_class::BLOCK;
use super::span::Record;
use bitvec::prelude::*;
use std::ops::Range;

/// A heap smaller than this touches only the pages that it uses.
const SMALL_PAGES: usize = 2 * HUGE_PAGE;

/// Under a lower hard limit, the unused part of a huge page would be a large overshoot.
const LEAST_LIMIT_FOR_HUGE_PAGES: usize = 32 * HUGE_PAGE;

const HINTS: usize = 8;

pub(super) struct Blocks {
    objects: Region,
    table: Region,
    capacity: usize,
    committed: usize,
    /// A bit for each block that has ever been handed out.
    free: BitVec,
    /// Blocks that have been in use since they were last released. The others are zero.
    resident: BitVec,
    /// No row of `i + 1` free blocks starts before `hints[i]`.
    hints: [usize; HINTS],
    /// The offset where huge pages end, if they are used at all.
    huge_end: Option<usize>,
    used_blocks: usize,
    resident_blocks: usize,
}

impl Blocks {
    pub fn reserve(bytes: usize, hard_limit: Option<usize>) -> Result<Self, Exhausted> {
        let capacity = bytes.div_ceil(BLOCK).min(u32::MAX as usize);
        let huge = hard_limit.is_none_or(|limit| limit >= LEAST_LIMIT_FOR_HUGE_PAGES);
        let (objects, table) = Self::mapped_bytes(capacity);
        Ok(Self {
            objects: Region::reserve(objects)?,
            table: Region::reserve(table)?,
            capacity,
            committed: 0,
            free: BitVec::new(),
            resident: BitVec::new(),
            hints: [0; HINTS],
            huge_end: huge.then_some(SMALL_PAGES),
            used_blocks: 0,
            resident_blocks: 0,
        })
    }

    /// How much of each region so many blocks need.
    fn mapped_bytes(blocks: usize) -> (usize, usize) {
        let objects = (blocks * BLOCK).next_multiple_of(HUGE_PAGE);
        (objects, (objects / BLOCK * size_of::<Record>()).next_multiple_of(PAGE))
    }

    pub fn arena(&self) -> Arena {
        Arena { base: self.objects.start(), table: self.table.start() }
    }

    /// The first block that has never been handed out.
    pub fn end(&self) -> BlockId {
        BlockId(self.free.len())
    }

    pub fn used_bytes(&self) -> usize {
        self.used_blocks * BLOCK
    }

    pub fn resident_bytes(&self) -> usize {
        self.resident_blocks * BLOCK
    }

    /// The lowest row of `count` free blocks. It may run past the end, or the capacity.
    pub fn find(&mut self, count: usize) -> Range<usize> {
        let end = self.free.len();
        let mut start = self.hints[count.min(HINTS) - 1];
        loop {
            start += self.free[start..].first_one().unwrap_or(end - start);
            match self.free[start..end.min(start + count)].last_zero() {
                Some(used) => start += used + 1,
                None => break,
            }
        }
        if let Some(hint) = self.hints.get_mut(count - 1) {
            *hint = start;
        }
        start..start + count
    }

    /// Whether taking these blocks needs no more memory from the system.
    pub fn are_resident(&self, row: Range<usize>) -> bool {
        self.resident.get(row).is_some_and(BitSlice::all)
    }

    /// Takes a row that [`find`](Self::find) gave. Only the returned part of it can be non-zero.
    pub fn take(&mut self, row: Range<usize>) -> Result<Range<usize>, Exhausted> {
        if row.end > self.free.len() {
            self.extend(row.end)?;
        }
        self.free[row.clone()].fill(false);
        self.used_blocks += row.len();
        let resident = &mut self.resident[row.clone()];
        let fresh = resident.count_zeros();
        if fresh == 0 {
            return Ok(row);
        }
        let dirty =
            resident.first_one().unwrap_or(0)..resident.last_one().map_or(0, |last| last + 1);
        resident.fill(true);
        self.resident_blocks += fresh;
        if let Some(huge_end) = self.huge_end.as_mut().filter(|end| **end < row.end * BLOCK) {
            let new_end = (row.end * BLOCK).next_multiple_of(HUGE_PAGE);
            self.objects.use_huge_pages(*huge_end..new_end, true);
            *huge_end = new_end;
        }
        Ok(row.start + dirty.start..row.start + dirty.end)
    }

    fn extend(&mut self, end: usize) -> Result<(), Exhausted> {
        if end > self.capacity {
            return Err(Exhausted::AddressRange(self.capacity * BLOCK));
        }
        if end > self.committed {
            let (objects, table) = Self::mapped_bytes(end);
            self.objects.commit(objects)?;
            self.table.commit(table)?;
            self.committed = objects / BLOCK;
        }
        self.free.resize(end, true);
        self.resident.resize(end, false);
        Ok(())
    }

    pub fn give_back(&mut self, row: Range<usize>) {
        self.used_blocks -= row.len();
        for (extra, hint) in self.hints.iter_mut().enumerate() {
            *hint = (*hint).min(row.start.saturating_sub(extra));
        }
        self.free[row].fill(true);
    }

    /// Returns up to about `bytes` of free memory to the system, and says how much it was.
    pub fn release(&mut self, bytes: usize) -> usize {
        let idle = self.free.clone() & &self.resident;
        let (mut released, mut end) = (0, idle.len());
        while released < bytes
            && let Some(last) = idle[..end].last_one()
        {
            let start = idle[..last].last_zero().map_or(0, |used| used + 1);
            end = start.max((last + 1).saturating_sub((bytes - released).div_ceil(BLOCK) + 1));
            released += self.release_row(end..last + 1);
        }
        released
    }

    fn release_row(&mut self, row: Range<usize>) -> usize {
        let per_page = (super::region::page_size() / BLOCK).max(1);
        let row = row.start.next_multiple_of(per_page)..row.end / per_page * per_page;
        // The kernel would soon refill released pages that it is still advised to make huge.
        let new_end = (row.start * BLOCK / HUGE_PAGE * HUGE_PAGE).max(SMALL_PAGES);
        if let Some(huge_end) = self.huge_end.as_mut().filter(|end| **end > new_end) {
            self.objects.use_huge_pages(new_end..*huge_end, false);
            *huge_end = new_end;
        }
        // SAFETY: the blocks are free.
        if row.is_empty() || !unsafe { self.objects.release(row.start * BLOCK..row.end * BLOCK) } {
            return 0;
        }
        self.resident_blocks -= row.len();
        self.resident[row.clone()].fill(false);
        row.len() * BLOCK
    }
}
