//! The order of a function's blocks, and its loops. Landing pads count as successors.

use fixedbitset::FixedBitSet;

use crate::{Block, BlockId, Function};

pub(crate) struct Flow {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<BlockId>,
    /// Each block's place in that. It is past the end for one that is never reached.
    rank: Vec<usize>,
    predecessors: Vec<Vec<BlockId>>,
}

pub(crate) fn successors(block: &Block) -> impl DoubleEndedIterator<Item = BlockId> {
    block.targets().iter().copied().chain(block.unwind)
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut predecessors = vec![Vec::new(); count];
        let mut order = Vec::with_capacity(count);
        let mut seen = FixedBitSet::with_capacity(count);
        seen.insert(0);
        // The last successor is finished first, which leaves the first one next in the order.
        let mut path = vec![(BlockId(0), successors(&function[BlockId(0)]))];
        while let Some((block, rest)) = path.last_mut() {
            let Some(next) = rest.next_back() else {
                order.push(*block);
                path.pop();
                continue;
            };
            predecessors[next.index()].push(*block);
            if !seen.put(next.index()) {
                path.push((next, successors(&function[next])));
            }
        }
        order.reverse();
        let mut rank = vec![usize::MAX; count];
        order.iter().enumerate().for_each(|(place, block)| rank[block.index()] = place);
        Self { order, rank, predecessors }
    }

    /// Whether the edge closes a cycle. Every cycle has such an edge.
    pub fn goes_back(&self, from: BlockId, to: BlockId) -> bool {
        self.rank[to.index()] <= self.rank[from.index()]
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

pub(crate) fn is_in_loop(function: &Function, block: BlockId) -> bool {
    reachable_after(function, [block])[block.index()]
}
