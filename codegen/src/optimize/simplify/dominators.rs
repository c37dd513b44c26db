//! The dominator tree, and what may have changed on the way from a block's dominator to the block.

use fixedbitset::FixedBitSet;

use super::loads::may_write;
use crate::flow::Flow;
use crate::variables::read_across_blocks;
use crate::{BlockId, Function, Var};

/// The member of a set of changes that stands for all memory.
const MEMORY: usize = 0;

pub(super) struct Dominators {
    /// The blocks that each one immediately dominates, in the flow's order.
    pub children: Vec<Vec<BlockId>>,
    /// The variables for which it matters by which path a block was reached.
    pub merged: Vec<Var>,
    /// How often each variable is assigned, counting a parameter's argument.
    pub assignments: Vec<u32>,
    /// The variables that are assigned in a block that has a landing pad.
    pub interruptible: FixedBitSet,
    changes: Vec<FixedBitSet>,
}

impl Dominators {
    pub fn new(function: &Function, flow: &Flow) -> Self {
        let parents = parents(function, flow);
        let mut children = vec![Vec::new(); parents.len()];
        flow.order[1..]
            .iter()
            .for_each(|&block| children[parents[block.index()].index()].push(block));
        let mut this = Self {
            children,
            merged: Vec::new(),
            assignments: vec![0; function.vars.len()],
            interruptible: FixedBitSet::with_capacity(function.vars.len()),
            changes: Vec::new(),
        };
        this.count_assignments(function, flow);
        this.spread_changes(function, flow, &parents);
        this
    }

    fn count_assignments(&mut self, function: &Function, flow: &Flow) {
        self.assignments[..function.params].fill(1);
        for block in flow.order.iter().map(|&id| &function[id]) {
            for var in block.insts.iter().flat_map(|inst| &inst.results) {
                self.assignments[var.index()] += 1;
                self.interruptible.extend(block.unwind.map(|_| var.index()));
            }
        }
        let has_pad = !self.interruptible.is_clear();
        let crosses_blocks =
            if has_pad { read_across_blocks(function, flow) } else { FixedBitSet::new() };
        let is_merged = |&var: &usize| {
            self.assignments[var] > 1 || self.interruptible[var] && crosses_blocks[var]
        };
        self.merged =
            (0..function.vars.len()).filter(is_merged).map(|var| Var(var as u32)).collect();
    }

    /// Carries each block's assignments to its dominance frontier, and from there onward.
    fn spread_changes(&mut self, function: &Function, flow: &Flow, parents: &[BlockId]) {
        let nothing = FixedBitSet::with_capacity(1 + self.merged.len());
        self.changes = vec![nothing.clone(); parents.len()];
        let mut frontiers = vec![Vec::new(); parents.len()];
        for &join in &flow.order {
            for &(mut block) in flow.predecessors(join) {
                let is_above = |block| join != BlockId(0) && block == parents[join.index()];
                while !is_above(block) && frontiers[block.index()].last() != Some(&join) {
                    frontiers[block.index()].push(join);
                    block = parents[block.index()];
                }
            }
        }
        let mut items = vec![None; function.vars.len()];
        self.merged.iter().zip(1usize..).for_each(|(var, item)| items[var.index()] = Some(item));
        let mut pending: Vec<_> = flow.order.iter().rev().map(|&id| (id, true)).collect();
        let mut made = nothing;
        while let Some((id, is_first)) = pending.pop() {
            made.clone_from(&self.changes[id.index()]);
            for inst in function[id].insts.iter().filter(|_| is_first) {
                made.extend(inst.results.iter().filter_map(|var| items[var.index()]));
                made.extend(may_write(inst).then_some(MEMORY));
            }
            // A pad is reached from the middle of a block, so even one that it dominates must know.
            for &join in frontiers[id.index()].iter().chain(&function[id].unwind) {
                if !made.is_subset(&self.changes[join.index()]) {
                    self.changes[join.index()].union_with(&made);
                    pending
                        .extend((!is_first || flow.goes_back(id, join)).then_some((join, false)));
                }
            }
        }
    }

    pub fn changed_vars(&self, block: BlockId) -> impl Iterator<Item = Var> {
        let items = self.changes[block.index()].ones();
        items.filter(|&item| item != MEMORY).map(|item| self.merged[item - 1])
    }

    pub fn memory_may_change(&self, block: BlockId) -> bool {
        self.changes[block.index()][MEMORY]
    }
}

/// Each block's immediate dominator, by the method of Cooper, Harvey and Kennedy.
fn parents(function: &Function, flow: &Flow) -> Vec<BlockId> {
    let mut parents = vec![None; function.blocks.len()];
    parents[0] = Some(BlockId(0));
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &flow.order[1..] {
            let meet = |mut a: BlockId, mut b: BlockId| {
                while a != b {
                    let later = if flow.goes_back(a, b) { &mut a } else { &mut b };
                    *later = parents[later.index()].expect("it has been visited");
                }
                a
            };
            let visited =
                flow.predecessors(block).iter().filter(|from| parents[from.index()].is_some());
            let parent = visited.copied().reduce(meet);
            changed |= std::mem::replace(&mut parents[block.index()], parent) != parent;
        }
    }
    parents.into_iter().map(|parent| parent.unwrap_or(BlockId(0))).collect()
}
