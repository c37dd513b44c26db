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

/// Far from where the kernel puts anything by itself. Go's heap starts here too.
const REPEATABLE_ADDRESS: usize = 0xC0_0000_0000;

/// A heap smaller than this touches only the pages that it uses.
const SMALL_PAGES: usize = 2 * HUGE_PAGE;

/// Under a lower hard limit, the unused part of a huge page would be a large overshoot.
const LEAST_LIMIT_FOR_HUGE_PAGES: usize = 32 * HUGE_PAGE;

/// How far past the end another thread may give pages their memory.
const AHEAD: usize = 4 * HUGE_PAGE;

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
    /// The offsets of the huge pages past the end that have been given memory. They are still zero.
    prepared: Vec<usize>,
    is_preparing: bool,
    used_blocks: usize,
    resident_blocks: usize,
}

impl Blocks {
    pub fn reserve(settings: &super::Settings) -> Result<Self, Exhausted> {
        let (bytes, hard_limit) = (settings.reserve, settings.hard_limit);
        let address = settings.repeatable_addresses.then_some(REPEATABLE_ADDRESS);
        let capacity = bytes.div_ceil(BLOCK).min(u32::MAX as usize);
        let huge = hard_limit.is_none_or(|limit| limit >= LEAST_LIMIT_FOR_HUGE_PAGES);
        let (objects, table) = Self::mapped_bytes(capacity);
        Ok(Self {
            objects: Region::reserve(objects, address)?,
            table: Region::reserve(table, None)?,
            capacity,
            committed: 0,
            free: BitVec::new(),
            resident: BitVec::new(),
            hints: [0; HINTS],
            huge_end: huge.then_some(SMALL_PAGES),
            prepared: Vec::new(),
            is_preparing: false,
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
        self.use_huge_pages_up_to(row.end * BLOCK);
        Ok(row.start + dirty.start..row.start + dirty.end)
    }

    fn use_huge_pages_up_to(&mut self, offset: usize) {
        if let Some(huge_end) = self.huge_end.as_mut().filter(|end| **end < offset) {
            let new_end = offset.next_multiple_of(HUGE_PAGE);
            self.objects.use_huge_pages(*huge_end..new_end, true);
            *huge_end = new_end;
        }
    }

    /// The offset of the first huge page that no block has been handed out of.
    fn untouched(&self) -> usize {
        (self.free.len() * BLOCK).next_multiple_of(HUGE_PAGE)
    }

    /// The farthest page that is worth preparing, if the heap grows by `expected` bytes. A thread
    /// that allocates faster than they are prepared then clears other pages, and not the same.
    fn page_ahead(&self, expected: usize) -> Option<usize> {
        let is_growing = self.huge_end.is_some() && self.untouched() >= SMALL_PAGES;
        let unused = self.untouched() - self.used_bytes();
        let ahead = expected.saturating_sub(unused).min(AHEAD) / HUGE_PAGE;
        let mut pages = (0..ahead).rev().map(|page| self.untouched() + page * HUGE_PAGE);
        pages.find(|page| is_growing && !self.prepared.contains(page))
    }

    /// Whether there is a page to prepare, and nobody has been asked to yet.
    pub fn starts_preparing(&mut self, expected: usize) -> bool {
        let starts = !self.is_preparing && self.page_ahead(expected).is_some();
        self.is_preparing |= starts;
        starts
    }

    /// The address of a page for the caller to give memory to.
    pub fn claim_page_ahead(&mut self, expected: usize) -> Option<usize> {
        let page = self.page_ahead(expected);
        let page = page.filter(|page| self.commit((page + HUGE_PAGE) / BLOCK).is_ok());
        self.is_preparing = page.is_some();
        let (page, untouched) = (page?, self.untouched());
        self.use_huge_pages_up_to(page + HUGE_PAGE);
        self.prepared.retain(|&page| page >= untouched);
        self.prepared.push(page);
        Some(self.objects.start() + page)
    }

    fn extend(&mut self, end: usize) -> Result<(), Exhausted> {
        self.commit(end)?;
        self.free.resize(end, true);
        self.resident.resize(end, false);
        Ok(())
    }

    fn commit(&mut self, end: usize) -> Result<(), Exhausted> {
        if end > self.capacity {
            return Err(Exhausted::AddressRange(self.capacity * BLOCK));
        }
        if end > self.committed {
            let (objects, table) = Self::mapped_bytes(end);
            self.objects.commit(objects)?;
            self.table.commit(table)?;
            self.committed = objects / BLOCK;
        }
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
        let untouched = self.untouched();
        for page in self.prepared.drain(..).filter(|&page| page >= untouched) {
            // SAFETY: no block of it has been handed out.
            unsafe { self.objects.release(page..page + HUGE_PAGE) };
        }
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
