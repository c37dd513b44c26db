//! Stack memory from the system, in power-of-two blocks.
//!
//! Small blocks are carved from aligned 2 MiB chunks, one size to a chunk, so that a million stacks
//! take a few hundred mappings. A large block is a mapping of its own, and a *vast* one is the top
//! of a long range of addresses, down which it can [extend](Pool::extend) without moving. Mappings
//! that fall empty are kept for reuse up to a budget, and go back to the system at [`Pool::trim`].

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::num::NonZeroUsize;

use memmap2::{MmapMut, MmapOptions, UncheckedAdvice};
use parking_lot::{Mutex, MutexGuard};

use super::StackAddr;

pub(crate) const MIN_BLOCK: usize = 512;
pub(super) const MAX_CARVED: usize = 256 << 10;
/// The size and alignment of a huge page.
pub(super) const CHUNK: usize = 2 << 20;
/// No supported system has larger pages, which would reach into a neighbour.
const PAGE: usize = if cfg!(target_arch = "x86_64") { 4 << 10 } else { 64 << 10 };
const IDLE_BUDGET: usize = 64 << 20;
/// The addresses that a block of a chunk or more may extend over.
const VAST: usize = 1 << 30;

/// Ownership of one block. The low bits of its base hold the logarithm of its size.
#[derive(Debug)]
#[repr(transparent)]
pub(super) struct Block(NonZeroUsize);

impl Block {
    fn new(base: usize, size: usize) -> Self {
        Self(NonZeroUsize::new(base | size.ilog2() as usize).expect("no block is one byte"))
    }

    #[inline]
    pub fn base(&self) -> StackAddr {
        StackAddr(self.0.get() & !63)
    }

    #[inline]
    pub fn size(&self) -> usize {
        1 << (self.0.get() & 63)
    }

    #[inline]
    pub fn top(&self) -> StackAddr {
        self.base() + self.size()
    }
}

/// The memory of many stacks. Dropping it unmaps them all.
#[derive(Default)]
pub struct Pool(Mutex<Mappings>);

#[derive(Default)]
struct Mappings {
    /// Every mapping, by its top, which is chunk-aligned.
    all: BTreeMap<usize, Mapping>,
    /// The block size and top of each mapping that has a block to give. Preferring low addresses
    /// lets the others drain.
    open: BTreeSet<(usize, usize)>,
    /// A bit for the block size of each mapping that there has been since the last trim.
    sizes_mapped: usize,
    idle_bytes: usize,
}

struct Mapping {
    memory: MmapMut,
    top: usize,
    block_size: usize,
    /// How far under the top it may hold memory. A vast one's last stack may have left more than
    /// this one has reached.
    held: usize,
    free: Vec<Block>,
}

/// The bytes of a mapping that is divided into blocks of this size.
fn extent(block_size: usize) -> usize {
    if block_size <= MAX_CARVED { CHUNK } else { block_size }
}

impl Mapping {
    fn new(block_size: usize, is_one_of_many: bool) -> io::Result<Self> {
        let bytes = extent(block_size);
        let vast = || MmapOptions::new().len(VAST + CHUNK).no_reserve_swap().map_anon().ok();
        let vast = (CHUNK..VAST).contains(&block_size).then(vast).flatten();
        let mut memory = vast.map_or_else(|| MmapMut::map_anon(bytes + CHUNK), Ok)?;
        let top = memory.as_mut_ptr_range().end.expose_provenance() / CHUNK * CHUNK;
        // A few stacks should cost a few pages; many, or deep ones, should not fault on each.
        if block_size >= CHUNK || is_one_of_many && bytes == CHUNK {
            #[cfg(target_os = "linux")]
            let _ = memory.advise(memmap2::Advice::HugePage);
            // Threads that fault on one huge page together would each clear one.
            let last = top - 1 - memory.as_ptr().addr();
            memory[last] = 1;
        }
        let blocks = (top - bytes..top).step_by(block_size);
        let free = blocks.map(|base| Block::new(base, block_size)).collect();
        Ok(Self { memory, top, block_size, held: bytes, free })
    }

    fn is_idle(&self) -> bool {
        self.free.len() * self.block_size == extent(self.block_size)
    }

    /// The bytes of addresses under its top.
    fn room(&self) -> usize {
        self.top - self.memory.as_ptr().addr()
    }

    fn release_unreached(&mut self) {
        let reached = extent(self.block_size);
        if self.held > reached {
            let (start, len) = (self.room() - self.held, self.held - reached);
            // SAFETY: the range is under the mapping's one block, and nothing uses it.
            _ = unsafe {
                self.memory.unchecked_advise_range(UncheckedAdvice::DontNeed, start, len)
            };
            self.held = reached;
        }
    }
}

impl Pool {
    /// Appends between one and `count` blocks of `size` bytes.
    pub(super) fn take(&self, size: usize, count: usize, into: &mut Vec<Block>) -> io::Result<()> {
        let mut mappings = self.0.lock();
        let top = match mappings.open.range((size, 0)..(size + 1, 0)).next() {
            Some(&(_, top)) => top,
            None => {
                let is_one_of_many = mappings.sizes_mapped & size != 0;
                mappings.sizes_mapped |= size;
                let map = || Mapping::new(size, is_one_of_many);
                let mapping = MutexGuard::unlocked(&mut mappings, map)?;
                mappings.add(mapping)
            }
        };
        let mappings = &mut *mappings;
        let mapping = mappings.all.get_mut(&top).expect("an open mapping exists");
        if mapping.is_idle() {
            mappings.idle_bytes -= mapping.held;
        }
        into.extend(mapping.free.drain(mapping.free.len().saturating_sub(count)..));
        if mapping.free.is_empty() {
            mappings.open.remove(&(size, top));
        }
        Ok(())
    }

    /// Makes a block `size` bytes with the same top, and says whether it could.
    pub(super) fn extend(&self, block: &mut Block, size: usize) -> bool {
        if block.size() < CHUNK {
            return false;
        }
        let mappings = &mut *self.0.lock();
        let mapping =
            mappings.all.get_mut(&block.top().0).expect("a block comes from its own pool");
        let fits = size <= mapping.room().min(VAST);
        if fits {
            (mapping.block_size, mapping.held) = (size, mapping.held.max(size));
            *block = Block::new(mapping.top - size, size);
        }
        fits
    }

    pub(super) fn give(&self, blocks: impl IntoIterator<Item = Block>) {
        let mappings = &mut *self.0.lock();
        for mut block in blocks {
            let top = block.top().0.next_multiple_of(CHUNK);
            let mapping = mappings.all.get_mut(&top).expect("a block comes from its own pool");
            if block.size() > CHUNK && mapping.room() >= VAST {
                // The next stack that gets this deep can extend over the same pages.
                (block, mapping.block_size) = (Block::new(top - CHUNK, CHUNK), CHUNK);
            }
            let size = block.size();
            if mapping.free.is_empty() {
                mappings.open.insert((size, top));
            }
            mapping.free.push(block);
            if mapping.is_idle() {
                // One mapping may pass the budget, so that a very deep stack is kept too.
                let is_over_budget = mappings.idle_bytes >= IDLE_BUDGET;
                mappings.idle_bytes += mapping.held;
                if is_over_budget {
                    mappings.unmap(size, top);
                }
            }
        }
    }

    /// Returns the memory that no stack has to the system.
    pub fn trim(&self) {
        let mappings = &mut *self.0.lock();
        let idle = mappings.open.iter().filter(|(_, top)| mappings.all[top].is_idle());
        for (size, top) in idle.copied().collect::<Vec<_>>() {
            mappings.unmap(size, top);
        }
        mappings.all.values_mut().for_each(Mapping::release_unreached);
        mappings.sizes_mapped = mappings.all.values().fold(0, |sizes, one| sizes | one.block_size);
    }

    /// As [`trim`](Self::trim), and also the free blocks that lie between stacks. Those are slow to
    /// use again.
    pub fn trim_closely(&self) {
        self.trim();
        for mapping in self.0.lock().all.values().filter(|mapping| mapping.block_size >= PAGE) {
            let (origin, size) = (mapping.memory.as_ptr().addr(), mapping.block_size);
            let mut starts =
                Vec::from_iter(mapping.free.iter().map(|block| block.base().0 - origin));
            starts.sort_unstable();
            for row in starts.chunk_by(|lower, upper| lower + size == *upper) {
                let (advice, len) = (UncheckedAdvice::DontNeed, row.len() * size);
                // SAFETY: no stack has the blocks, and the pool keeps nothing in them.
                _ = unsafe { mapping.memory.unchecked_advise_range(advice, row[0], len) };
            }
        }
    }

    /// The bytes that may hold memory for stacks, in use or not.
    pub fn mapped_bytes(&self) -> usize {
        self.0.lock().all.values().map(|mapping| mapping.held).sum()
    }
}

impl Mappings {
    fn add(&mut self, mapping: Mapping) -> usize {
        let top = mapping.top;
        self.open.insert((mapping.block_size, top));
        self.idle_bytes += mapping.held;
        self.all.insert(top, mapping);
        top
    }

    fn unmap(&mut self, block_size: usize, top: usize) {
        self.open.remove(&(block_size, top));
        self.idle_bytes -= self.all.remove(&top).expect("an idle mapping exists").held;
    }
}
