//! Reshaping loops, so that each turn takes one branch, and short ones poll less often.

use crate::flow::Flow;
use crate::{Block, BlockId, Exit, Function, Op};

/// The instructions of the longest test that is repeated at the end of its loop.
const MAX_TEST: usize = 6;
/// The most places that it is repeated in.
const MAX_LATCHES: usize = 3;
/// The instructions of the longest loop that is unrolled.
const MAX_UNROLLED: usize = 14;
const UNROLLING: usize = 2;

fn is_straight(block: &Block, most: usize) -> bool {
    let calls = |op| matches!(op, Op::Call | Op::Service(_) | Op::New | Op::Poll);
    let tests = matches!(block.exit, Some(Exit::Branch(..)));
    tests
        && !block.cold
        && block.insts.len() <= most
        && !block.insts.iter().any(|inst| calls(inst.op))
}

pub(super) fn reshape(function: &mut Function) {
    let flow = Flow::new(function);
    for &header in &flow.order {
        let body = flow.loop_at(header);
        let latches =
            Vec::from_iter(flow.predecessors(header).iter().filter(|&from| body.contains(from)));
        let test = &function[header];
        let leaves = function[header].targets().iter().any(|target| !body.contains(target));
        let can_take_test = |end: &Block| {
            let can_share_pad = test.unwind == end.unwind
                || test.unwind.is_none() && test.insts.iter().all(|inst| inst.op.is_comparison());
            can_share_pad && end.exit == Some(Exit::Jump(header))
        };
        if leaves
            && latches.len() <= MAX_LATCHES
            && latches.iter().all(|&&latch| can_take_test(&function[latch]))
            && is_straight(test, MAX_TEST)
        {
            let Block { insts, exit, .. } = test.clone();
            for &latch in latches {
                function[latch].insts.extend_from_slice(&insts);
                function[latch].exit = exit.clone();
            }
        }
    }
    function.block_ids().for_each(|id| unroll(function, id));
}

/// Repeats a block that is a loop by itself, with its test.
fn unroll(function: &mut Function, id: BlockId) {
    let Some(side) = function[id].targets().iter().position(|&target| target == id) else { return };
    if is_straight(&function[id], MAX_UNROLLED) {
        let leave = Some(Exit::Jump(function[id].targets()[1 - side]));
        // A way out that is cold is not laid between the copies.
        let aside = BlockId(function.blocks.len() as u32);
        function.blocks.push(Block { exit: leave, cold: true, ..Block::default() });
        for _ in 1..UNROLLING {
            let copy = BlockId(function.blocks.len() as u32);
            function.blocks.push(function[id].clone());
            let targets = function[id].targets_mut();
            (targets[side], targets[1 - side]) = (copy, aside);
        }
    }
}
