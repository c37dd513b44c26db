//! Stack memory from the system, in power-of-two blocks.
//!
//! Small blocks are carved from aligned 2 MiB chunks, one size to a chunk, so that a million stacks
//! take a few hundred mappings. A large block is a mapping of its own. Mappings that fall empty are
//! kept for reuse up to a budget, and go back to the system at [`Pool::trim`].

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::num::NonZeroUsize;

use memmap2::MmapMut;
use parking_lot::Mutex;

use super::StackAddr;

pub(crate) const MIN_BLOCK: usize = 512;
pub(super) const MAX_CARVED: usize = 256 << 10;
/// The size and alignment of a huge page.
const CHUNK: usize = 2 << 20;
const IDLE_BUDGET: usize = 64 << 20;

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
    /// Every mapping, by its first chunk-aligned address.
    all: BTreeMap<usize, Mapping>,
    /// The block size and address of each mapping that has a block to give. Preferring low
    /// addresses lets the others drain.
    open: BTreeSet<(usize, usize)>,
    idle_bytes: usize,
}

struct Mapping {
    _memory: MmapMut,
    block_size: usize,
    free: Vec<Block>,
}

/// The bytes of a mapping that is divided into blocks of this size.
fn extent(block_size: usize) -> usize {
    if block_size <= MAX_CARVED { CHUNK } else { block_size }
}

impl Mapping {
    fn is_idle(&self) -> bool {
        self.free.len() * self.block_size == extent(self.block_size)
    }
}

impl Pool {
    /// Appends between one and `count` blocks of `size` bytes.
    pub(super) fn take(&self, size: usize, count: usize, into: &mut Vec<Block>) -> io::Result<()> {
        let mappings = &mut *self.0.lock();
        let start = match mappings.open.range((size, 0)..(size + 1, 0)).next() {
            Some(&(_, start)) => start,
            None => mappings.map(size)?,
        };
        let mapping = mappings.all.get_mut(&start).expect("an open mapping exists");
        if mapping.is_idle() {
            mappings.idle_bytes -= extent(size);
        }
        into.extend(mapping.free.drain(mapping.free.len().saturating_sub(count)..));
        if mapping.free.is_empty() {
            mappings.open.remove(&(size, start));
        }
        Ok(())
    }

    pub(super) fn give(&self, blocks: impl IntoIterator<Item = Block>) {
        let mappings = &mut *self.0.lock();
        for block in blocks {
            let (size, start) = (block.size(), block.base().0 & !(CHUNK - 1));
            let mapping = mappings.all.get_mut(&start).expect("a block comes from its own pool");
            if mapping.free.is_empty() {
                mappings.open.insert((size, start));
            }
            mapping.free.push(block);
            if mapping.is_idle() {
                mappings.idle_bytes += extent(size);
                if mappings.idle_bytes > IDLE_BUDGET {
                    mappings.unmap(size, start);
                }
            }
        }
    }

    /// Returns the mappings that hold no stack to the system.
    pub fn trim(&self) {
        let mappings = &mut *self.0.lock();
        if mappings.idle_bytes > 0 {
            let idle = mappings.open.iter().filter(|(_, start)| mappings.all[start].is_idle());
            for (size, start) in idle.copied().collect::<Vec<_>>() {
                mappings.unmap(size, start);
            }
        }
    }

    /// The bytes mapped for stacks, in use or not.
    pub fn mapped_bytes(&self) -> usize {
        self.0.lock().all.values().map(|mapping| extent(mapping.block_size)).sum()
    }
}

impl Mappings {
    fn map(&mut self, block_size: usize) -> io::Result<usize> {
        let bytes = extent(block_size);
        let mut memory = MmapMut::map_anon(bytes + CHUNK)?;
        let start = memory.as_mut_ptr().expose_provenance().next_multiple_of(CHUNK);
        // A few stacks should cost a few pages; many, or deep ones, should not fault on each.
        #[cfg(target_os = "linux")]
        if block_size >= CHUNK || self.all.values().any(|other| other.block_size == block_size) {
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        let blocks = (start..start + bytes).step_by(block_size);
        let free = blocks.map(|base| Block::new(base, block_size)).collect();
        self.all.insert(start, Mapping { _memory: memory, block_size, free });
        self.open.insert((block_size, start));
        self.idle_bytes += bytes;
        Ok(start)
    }

    fn unmap(&mut self, block_size: usize, start: usize) {
        self.all.remove(&start);
        self.open.remove(&(block_size, start));
        self.idle_bytes -= extent(block_size);
    }
}
