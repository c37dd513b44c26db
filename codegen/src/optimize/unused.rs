//! Dropping the instructions whose results are never read.

use fixedbitset::FixedBitSet;

use crate::flow::Flow;
use crate::variables::{Variables, vars};
use crate::{Function, Inst, Op, Operand, Var};

/// Whether an instruction can go if its result is not used. Allocations stay, for escape analysis.
pub(super) fn only_gives_a_result(inst: &Inst) -> bool {
    use Op::*;
    match inst.op {
        Div | DivU | Rem | RemU => matches!(inst.operands[1], Operand::Const(_, 1..)),
        AtomicLoad | AtomicSwap | AtomicAdd | AtomicAnd | AtomicOr | CompareSwap | New | Call
        | Service(_) => false,
        _ => !inst.results.is_empty(),
    }
}

pub(super) fn remove(function: &mut Function) {
    let flow = Flow::new(function);
    let variables = Variables::new(function, &flow);
    let mut live = FixedBitSet::with_capacity(function.vars.len());
    // A read that is about to be removed keeps nothing, which liveness does not know.
    let mut reads = vec![0u32; function.vars.len()];
    for block in &function.blocks {
        let operands = block
            .insts
            .iter()
            .flat_map(|inst| vars(&inst.operands))
            .chain(vars(block.exit_operands()));
        operands.for_each(|var| reads[var.index()] += 1);
    }
    for &id in flow.order.iter().rev() {
        let block = &mut function[id];
        let for_pad: Vec<_> = block
            .unwind
            .into_iter()
            .flat_map(|pad| variables.live_in(pad))
            .map(Var::index)
            .collect();
        live.clear();
        live.extend(
            block
                .targets()
                .iter()
                .flat_map(|&next| variables.live_in(next))
                .chain(vars(block.exit_operands()))
                .map(Var::index),
        );
        block.insts.reverse();
        block.insts.retain(|inst| {
            let is_pure = only_gives_a_result(inst);
            if is_pure
                && inst.results.iter().all(|var| !live[var.index()] || reads[var.index()] == 0)
            {
                vars(&inst.operands).for_each(|var| reads[var.index()] -= 1);
                return false;
            }
            inst.results.iter().for_each(|var| live.remove(var.index()));
            live.extend(vars(&inst.operands).map(Var::index));
            if !is_pure {
                live.extend(for_pad.iter().copied());
            }
            true
        });
        block.insts.reverse();
    }
}
