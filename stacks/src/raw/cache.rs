//! One worker's blocks, so that starting, splitting and ending a stack take no lock.

use std::collections::VecDeque;
use std::io;
use std::ops::AddAssign;
use std::sync::Arc;

use super::StackAddr;
use super::pool::{Block, CHUNK, MAX_CARVED, Pool};

const CLASSES: usize = MAX_CARVED.ilog2() as usize + 1;
/// How much moves between a cache and its pool at a time.
const BATCH_BYTES: usize = 32 << 10;
const INHERITED_BUDGET: usize = 2 << 20;
const FORESEEN_BUDGET: usize = 64 << 20;
/// Prime, so that a stack that is moved in a loop does not keep coming back to one block.
const QUARANTINE: usize = 61;
const POISON: u8 = 0xDB;

/// What stacks have done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Segments that were linked on to grow a stack.
    pub segments: u64,
    /// Stacks that were copied to grow.
    pub copies: u64,
    /// Stacks that were copied to shrink.
    pub shrinks: u64,
    /// Bytes that stacks took, less those that they gave back.
    pub bytes: isize,
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.segments += other.segments;
        self.copies += other.copies;
        self.shrinks += other.shrinks;
        self.bytes += other.bytes;
    }
}

/// A thread's own supply of blocks from a [`Pool`].
pub struct Cache {
    pool: Arc<Pool>,
    free: [Vec<Block>; CLASSES],
    /// Blocks that finished stacks had grown into. New stacks start on these, so short goroutines
    /// that go deep do not each regrow, while those that stay parked soon use them up.
    inherited: Vec<Block>,
    inherited_bytes: usize,
    /// The sizes that finished stacks had needed, once there was no room to keep their blocks. Each
    /// lets one stack that has to grow go to that size in one step.
    foreseen: Vec<usize>,
    foreseen_bytes: usize,
    quarantine: VecDeque<Block>,
    /// What has been done through this cache since its owner last took these.
    pub stats: Stats,
}

fn batch(size: usize) -> usize {
    BATCH_BYTES.div_ceil(size)
}

impl Cache {
    /// An empty cache.
    pub fn new(pool: Arc<Pool>) -> Self {
        Self {
            pool,
            free: Default::default(),
            inherited: Vec::new(),
            inherited_bytes: 0,
            foreseen: Vec::new(),
            foreseen_bytes: 0,
            quarantine: VecDeque::new(),
            stats: Stats::default(),
        }
    }

    #[inline]
    pub(super) fn take(&mut self, size: usize) -> io::Result<Block> {
        let cached = self.free.get_mut(size.ilog2() as usize).and_then(Vec::pop);
        let block = cached.map_or_else(|| self.refill(size), Ok)?;
        self.stats.bytes += size as isize;
        Ok(block)
    }

    #[cold]
    fn refill(&mut self, size: usize) -> io::Result<Block> {
        let mut uncached = Vec::new();
        let free = self.free.get_mut(size.ilog2() as usize).unwrap_or(&mut uncached);
        self.pool.take(size, batch(size), free)?;
        Ok(free.pop().expect("the pool gives at least one block"))
    }

    /// Makes a block `size` bytes where it is, and says whether it could.
    pub(super) fn extend(&mut self, block: &mut Block, size: usize) -> bool {
        let before = block.size();
        let extended = self.pool.extend(block, size);
        self.stats.bytes += (block.size() - before) as isize;
        extended
    }

    #[inline]
    pub(super) fn give(&mut self, block: Block) {
        self.stats.bytes -= block.size() as isize;
        self.store(block);
    }

    #[inline]
    fn store(&mut self, block: Block) {
        let size = block.size();
        let Some(free) = self.free.get_mut(size.ilog2() as usize) else {
            return self.pool.give([block]);
        };
        free.push(block);
        if free.len() > 2 && free.len() * size > 2 * BATCH_BYTES {
            self.pool.give(free.drain(..batch(size)));
        }
    }

    /// Overwrites the block from `used` up, and keeps it out of use for a while, so that a pointer
    /// that still leads there reads garbage every time.
    #[cold]
    pub(super) fn give_poisoned(&mut self, block: Block, used: StackAddr) {
        // SAFETY: the block is ours, and `used` is in it.
        unsafe { used.as_ptr::<u8>().write_bytes(POISON, block.top() - used) };
        self.stats.bytes -= block.size() as isize;
        let room = if block.size() <= MAX_CARVED { QUARANTINE } else { 2 };
        self.quarantine.push_back(block);
        while self.quarantine.len() > room {
            let oldest = self.quarantine.pop_front().expect("the quarantine is not empty");
            self.store(oldest);
        }
    }

    #[inline]
    pub(super) fn inherit(&mut self, at_most: usize) -> Option<Block> {
        let block = self.inherited.pop_if(|block| block.size() <= at_most)?;
        self.inherited_bytes -= block.size();
        self.stats.bytes += block.size() as isize;
        Some(block)
    }

    /// The size that a stack which is growing will probably need, or 0.
    pub(super) fn foresee(&mut self) -> usize {
        let size = self.foreseen.pop().unwrap_or(0);
        self.foreseen_bytes -= size;
        size
    }

    /// Makes stacks grow no further than they must, until more have finished.
    pub fn forget_sizes(&mut self) {
        self.foreseen.clear();
        self.foreseen_bytes = 0;
    }

    /// Takes the grown block of a finished stack, which `needed` so much of it.
    /// Nobody pays for what is kept, so that is little where stacks have a low `limit`.
    pub(super) fn bequeath(&mut self, block: Block, needed: usize, limit: usize) {
        if self.inherited_bytes + block.size() > INHERITED_BUDGET.min(limit / 32) {
            // A larger block is extended where it is.
            let needed = needed.min(CHUNK);
            if self.foreseen_bytes + needed <= FORESEEN_BUDGET {
                self.foreseen_bytes += needed;
                self.foreseen.push(needed);
            }
            return self.give(block);
        }
        self.inherited_bytes += block.size();
        self.stats.bytes -= block.size() as isize;
        self.inherited.push(block);
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        let free = self.free.iter_mut().flat_map(|free| free.drain(..));
        self.pool.give(free.chain(self.inherited.drain(..)).chain(self.quarantine.drain(..)));
    }
}
