//! Finding the blocks that are rarely run: those that lead only to a panic, or follow only rare ones.

use super::Optimizer;
use crate::flow::Flow;
use crate::{BlockId, Exit, Function, Inst};

pub(super) fn never_returns(function: &Function) -> bool {
    !function.blocks.iter().any(|block| matches!(block.exit, Some(Exit::Return(_))))
}

/// It also ends each block at a call that never returns, and says whether there was one.
pub(super) fn mark(optimizer: &Optimizer, function: &mut Function) -> bool {
    let mut shortened = false;
    for block in &mut function.blocks {
        let is_last = |inst: &Inst| {
            inst.callee()
                .and_then(|id| optimizer.known(id))
                .is_some_and(|known| known.never_returns)
        };
        if let Some(last) = block.insts.iter().position(is_last) {
            block.insts.truncate(last + 1);
            shortened |= block.exit.replace(Exit::Unreachable) != Some(Exit::Unreachable);
        }
    }
    // All that a function does may come before an endless loop, or before it ends the program.
    if never_returns(function) {
        return shortened;
    }
    let flow = Flow::new(function);
    let mut is_doomed = vec![false; function.blocks.len()];
    for &id in flow.order[1..].iter().rev() {
        let block = &mut function[id];
        let returns = matches!(block.exit, Some(Exit::Return(_)));
        is_doomed[id.index()] =
            !returns && block.targets().iter().all(|next| is_doomed[next.index()]);
        block.cold |= is_doomed[id.index()];
    }
    for &id in &flow.order[1..] {
        let is_rare = |&from: &BlockId| function[from].cold;
        function[id].cold |= flow.predecessors(id).iter().all(is_rare);
    }
    shortened
}
