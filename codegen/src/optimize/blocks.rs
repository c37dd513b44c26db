//! Tidying the blocks: constant branches, empty blocks, needless jumps and dead blocks go.

use gort_runtime::abi::Effect;

use super::unused::only_gives_a_result;
use crate::flow::{Flow, successors};
use crate::{Block, BlockId, Exit, Function, Inst, Op, Operand};

/// A chain of empty blocks may be a cycle.
const MAX_HOPS: usize = 8;

fn may_unwind(inst: &Inst) -> bool {
    match inst.op {
        Op::Service(service) => service.effect() != Effect::Leaf,
        Op::Store | Op::Copy | Op::Clear => false,
        Op::AtomicLoad
        | Op::AtomicSwap
        | Op::AtomicAdd
        | Op::AtomicAnd
        | Op::AtomicOr
        | Op::CompareSwap => false,
        _ => !only_gives_a_result(inst) || inst.op == Op::Closure,
    }
}

/// The landing pad that two blocks can share, if they can.
fn common_pad(first: &Block, second: &Block) -> Option<Option<BlockId>> {
    match (first.unwind, second.unwind) {
        (one, other) if one == other => Some(one),
        (pad, None) if !second.insts.iter().any(may_unwind) => Some(pad),
        (None, pad) if !first.insts.iter().any(may_unwind) => Some(pad),
        _ => None,
    }
}

pub(super) fn tidy(function: &mut Function) {
    for id in function.block_ids() {
        let decided = match &function[id].exit {
            Some(Exit::Branch(Operand::Const(_, bits), targets)) => {
                Some(targets[usize::from(*bits == 0)])
            }
            Some(Exit::Switch(Operand::Const(_, bits), targets)) => {
                Some(targets[(*bits as usize).min(targets.len() - 1)])
            }
            _ => None,
        };
        function[id].exit = decided.map(Exit::Jump).or(function[id].exit.take());
        for index in 0..function[id].targets().len() {
            let onward = |&target: &BlockId| match function[target] {
                Block { ref insts, exit: Some(Exit::Jump(next)), .. } if insts.is_empty() => {
                    Some(next)
                }
                _ => None,
            };
            let last = std::iter::successors(Some(function[id].targets()[index]), onward)
                .take(MAX_HOPS)
                .last();
            function[id].targets_mut()[index] = last.expect("the chain has a start");
        }
    }

    for block in &mut function.blocks {
        block.unwind = block.unwind.filter(|_| block.insts.iter().any(may_unwind));
    }

    let order = Flow::new(function).order;
    let mut entries = vec![0; function.blocks.len()];
    entries[0] = 1;
    order
        .iter()
        .flat_map(|&id| successors(&function[id]))
        .for_each(|next| entries[next.index()] += 1);
    let mut kept = Vec::with_capacity(order.len());
    let mut renumbered = vec![BlockId(0); function.blocks.len()];
    for id in order {
        let mut block = std::mem::take(&mut function[id]);
        while let Some(Exit::Jump(next)) = block.exit
            && entries[next.index()] == 1
            && function[next].exit.is_some()
            && let Some(unwind) = common_pad(&block, &function[next])
        {
            let next = std::mem::take(&mut function[next]);
            block.insts.extend(next.insts);
            block.unwind = unwind;
            (block.exit, block.cold) = (next.exit, block.cold || next.cold && id != BlockId(0));
        }
        if block.exit.is_some() {
            renumbered[id.index()] = BlockId(kept.len() as u32);
            kept.push(block);
        }
    }
    for block in &mut kept {
        block.unwind = block.unwind.map(|pad| renumbered[pad.index()]);
        block.targets_mut().iter_mut().for_each(|target| *target = renumbered[target.index()]);
    }
    (function.blocks, function.recovered) = (kept, None);
}
