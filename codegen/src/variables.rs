//! Which variables are live between blocks.

use fixedbitset::FixedBitSet;

use crate::flow::{Flow, successors};
use crate::{BlockId, Function, Operand, Var};

pub(crate) struct Variables {
    /// The variables that some block reads before it assigns them. No other is live between blocks.
    shared: Vec<Var>,
    live_in: Vec<FixedBitSet>,
}

pub(crate) fn vars(operands: &[Operand]) -> impl Iterator<Item = Var> {
    operands
        .iter()
        .filter_map(|&operand| if let Operand::Var(var) = operand { Some(var) } else { None })
}

/// Calls `visit` for each read of a variable that its block has not assigned yet.
fn exposed_reads(function: &Function, flow: &Flow, mut visit: impl FnMut(BlockId, Var)) {
    let mut assigned_in = vec![None; function.vars.len()];
    for &id in &flow.order {
        let block = &function[id];
        let steps = block.insts.iter().map(|inst| (&inst.operands[..], &inst.results[..]));
        for (operands, results) in steps.chain([(block.exit_operands(), &[][..])]) {
            vars(operands)
                .filter(|var| assigned_in[var.index()] != Some(id))
                .for_each(|var| visit(id, var));
            results.iter().for_each(|var| assigned_in[var.index()] = Some(id));
        }
    }
}

pub(crate) fn read_across_blocks(function: &Function, flow: &Flow) -> FixedBitSet {
    let mut found = FixedBitSet::with_capacity(function.vars.len());
    exposed_reads(function, flow, |_, var| found.insert(var.index()));
    found
}

impl Variables {
    pub fn new(function: &Function, flow: &Flow) -> Self {
        let count = function.vars.len();
        let (mut shared, mut number) = (Vec::with_capacity(count), vec![None; count]);
        // Each block's reads lie together, in the flow's order.
        let mut reads = Vec::with_capacity(count);
        exposed_reads(function, flow, |block, var| {
            let item = *number[var.index()].get_or_insert_with(|| {
                shared.push(var);
                shared.len() - 1
            });
            reads.push((block, item));
        });

        let mut live_in = vec![FixedBitSet::with_capacity(shared.len()); function.blocks.len()];
        let (mut live, mut changed) = (FixedBitSet::with_capacity(shared.len()), true);
        let has_loop = flow
            .order
            .iter()
            .any(|&id| successors(&function[id]).any(|next| flow.goes_back(id, next)));
        while std::mem::take(&mut changed) {
            let mut reads = reads.iter().rev().peekable();
            for &id in flow.order.iter().rev() {
                let block = &function[id];
                live.clear();
                block.targets().iter().for_each(|target| live.union_with(&live_in[target.index()]));
                let results = block.insts.iter().flat_map(|inst| &inst.results);
                results.filter_map(|var| number[var.index()]).for_each(|item| live.remove(item));
                while let Some(&(_, item)) = reads.next_if(|&&(reader, _)| reader == id) {
                    live.insert(item);
                }
                block.unwind.inspect(|pad| live.union_with(&live_in[pad.index()]));
                if live != live_in[id.index()] {
                    std::mem::swap(&mut live, &mut live_in[id.index()]);
                    changed = has_loop;
                }
            }
        }

        Self { shared, live_in }
    }

    pub fn live_in(&self, block: BlockId) -> impl Iterator<Item = Var> {
        self.live_in[block.index()].ones().map(|item| self.shared[item])
    }
}
