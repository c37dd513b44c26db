//! The order of a function's blocks, and its loops. Landing pads count as successors.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::{Block, BlockId, Function};

pub(crate) struct Flow {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<BlockId>,
    /// Each block's place in that. It is past the end for one that is never reached.
    rank: Vec<usize>,
    predecessors: Vec<SmallVec<[BlockId; 4]>>,
}

pub(crate) fn successors(block: &Block) -> impl DoubleEndedIterator<Item = BlockId> {
    block.targets().iter().copied().chain(block.unwind)
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut predecessors: Vec<SmallVec<_>> = (0..count).map(|_| SmallVec::new()).collect();
        let mut order = Vec::with_capacity(count);
        // Until the order is known, a rank says only that its block has been seen.
        let mut rank = vec![usize::MAX; count];
        rank[0] = 0;
        // The last successor is finished first, which leaves the first one next in the order.
        let mut path = Vec::with_capacity(count);
        path.push((BlockId(0), successors(&function[BlockId(0)])));
        while let Some((block, rest)) = path.last_mut() {
            let Some(next) = rest.next_back() else {
                order.push(*block);
                path.pop();
                continue;
            };
            predecessors[next.index()].push(*block);
            if std::mem::take(&mut rank[next.index()]) != 0 {
                path.push((next, successors(&function[next])));
            }
        }
        order.reverse();
        order.iter().enumerate().for_each(|(place, block)| rank[block.index()] = place);
        Self { order, rank, predecessors }
    }

    /// Whether the edge closes a cycle. Every cycle has such an edge.
    pub fn goes_back(&self, from: BlockId, to: BlockId) -> bool {
        self.rank[to.index()] <= self.rank[from.index()]
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    /// Where the one edge comes from that enters a block, or the loop `body` that it heads.
    pub fn only_entry(&self, block: BlockId, body: &[BlockId]) -> Option<BlockId> {
        let inside = if body.is_empty() { &[block] } else { body };
        let from = inside.iter().flat_map(|&block| self.predecessors(block));
        let mut entries = from.copied().filter(|&from| !self.goes_back(from, block));
        entries.next().filter(|_| entries.next().is_none())
    }

    /// The blocks that are in some loop.
    pub fn in_loops(&self) -> FixedBitSet {
        let mut inside = FixedBitSet::with_capacity(self.rank.len());
        for &header in &self.order {
            if !inside[header.index()] {
                inside.extend(self.loop_at(header).into_iter().map(BlockId::index));
            }
        }
        inside
    }

    /// The blocks from which the edges back to `header` can be reached, if there are any. Each path
    /// from one of them to the header that stays after it in the order is inside the set.
    pub fn loop_at(&self, header: BlockId) -> Vec<BlockId> {
        let inside = |block: &&BlockId| self.goes_back(**block, header);
        let mut pending: Vec<_> = self.predecessors[header.index()].iter().filter(inside).collect();
        let mut body = Vec::new();
        if !pending.is_empty() {
            let mut seen = FixedBitSet::with_capacity(self.rank.len());
            while let Some(&block) = pending.pop() {
                if !seen.put(block.index()) {
                    body.push(block);
                    pending.extend(self.predecessors[block.index()].iter().filter(inside));
                }
            }
        }
        body
    }
}

/// The blocks that can run after one of `starts` has.
pub(crate) fn reachable_after(
    function: &Function,
    starts: impl IntoIterator<Item = BlockId>,
) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(function.blocks.len());
    let mut pending: Vec<_> = starts.into_iter().collect();
    while let Some(block) = pending.pop() {
        pending.extend(successors(&function[block]).filter(|next| !reached.put(next.index())));
    }
    reached
}

/// The landing pads, and the blocks that can run after one.
pub(crate) fn while_unwinding(function: &Function) -> FixedBitSet {
    let pads = || function.blocks.iter().filter_map(|block| block.unwind);
    let mut blocks = reachable_after(function, pads());
    blocks.extend(pads().map(BlockId::index));
    blocks
}

pub(crate) fn is_in_loop(function: &Function, block: BlockId) -> bool {
    reachable_after(function, [block])[block.index()]
}
