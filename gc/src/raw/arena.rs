//! The way from an address to its span.

use super::size_class::BLOCK;
use super::span::{Record, Span};

/// Where a heap's blocks are, and the table that has a record for each. Copies of it are valid for
/// as long as the heap exists, and are kept only by the heap's own parts.
#[derive(Clone, Copy)]
pub(super) struct Arena {
    pub base: usize,
    pub table: usize,
}

/// The index of a block in its arena. A span goes by its first block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BlockId(pub usize);

impl Arena {
    #[inline(always)]
    pub fn block_of(self, address: usize) -> BlockId {
        BlockId(address.wrapping_sub(self.base) / BLOCK)
    }

    /// The span that starts at `block`, or would.
    ///
    /// # Safety
    /// The block must have been handed out at some time, so that its record is mapped.
    #[inline(always)]
    pub unsafe fn span<'a>(self, block: BlockId) -> Span<'a> {
        let table = std::ptr::with_exposed_provenance::<Record>(self.table);
        // SAFETY: the record is mapped, and zeroes are a valid one.
        Span::new(self.base + block.0 * BLOCK, unsafe { &*table.add(block.0) })
    }

    /// The span that covers `block`, unless the block is free.
    ///
    /// # Safety
    /// As for [`span`](Self::span), and no thread may be making or freeing that span.
    #[inline(always)]
    pub unsafe fn span_over<'a>(self, block: BlockId) -> Option<Span<'a>> {
        // SAFETY: the caller vouches for `block`, and its span starts no later.
        unsafe {
            let span = self.span(block);
            if span.exists() {
                return Some(span);
            }
            std::hint::cold_path();
            Some(self.span(BlockId(block.0 - span.blocks_from_start()?)))
        }
    }
}
