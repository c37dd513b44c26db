//! Dropping the instructions whose results are never read.

use fixedbitset::FixedBitSet;

use crate::flow::Flow;
use crate::ir::Inlined;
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

/// Forgets the variables and the inlined calls that nothing mentions. Inlining would multiply them.
pub(super) fn compact(function: &mut Function) {
    let mut mentioned = FixedBitSet::with_capacity(function.vars.len());
    mentioned.insert_range(..function.params);
    let mut calls = FixedBitSet::with_capacity(function.inlined.len() + 1);
    for block in &function.blocks {
        mentioned.extend(vars(block.exit_operands()).map(Var::index));
        for inst in &block.insts {
            mentioned
                .extend(vars(&inst.operands).chain(inst.results.iter().copied()).map(Var::index));
            calls.insert(inst.inlined.into());
        }
    }
    function.keep_vars(&Vec::from_iter(mentioned.ones().map(|index| Var(index as u32))));

    for (index, call) in function.inlined.iter().enumerate().rev() {
        calls.extend(calls[index + 1].then_some(call.parent.into()));
    }
    calls.insert(0);
    let mut numbers = vec![0; calls.len()];
    calls.ones().zip(0..).for_each(|(old, new)| numbers[old] = new);
    let kept = std::mem::take(&mut function.inlined)
        .into_iter()
        .zip(1..)
        .filter(|&(_, number)| calls[number]);
    function.inlined = kept
        .map(|(call, _)| Inlined { parent: numbers[usize::from(call.parent)], ..call })
        .collect();
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        inst.inlined = numbers[usize::from(inst.inlined)];
    }
}
