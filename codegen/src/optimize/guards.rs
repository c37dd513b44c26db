//! Testing a callee's early way out in its caller, which saves the call for every leaf of a recursion.
//!
//! The test has no effect, so the callee simply makes it again.

use super::inline::{self, Template};
use super::{Optimizer, unused};
use crate::flow::Flow;
use crate::{Block, BlockId, Exit, Function, FunctionId, Inst, Module, Op, Operand, Var};

/// The instructions of the test and of the way out together.
const MAX_SIZE: usize = 6;

/// A function that returns as `callee` does at its first branch, and otherwise calls it.
fn guard(callee: &Function, id: FunctionId) -> Option<Function> {
    let Some(Exit::Branch(condition, targets)) = callee.blocks[0].exit else { return None };
    let (test, may_be_entered) = (&callee.blocks[0].insts, !callee.noinline && !callee.opaque);
    let is_harmless = |inst: &Inst| {
        let uses_frame = inst.operands.iter().any(|operand| matches!(operand, Operand::Slot(_)));
        unused::only_gives_a_result(inst) && inst.op != Op::Closure && !uses_frame
    };
    let keeps_params =
        test.iter().flat_map(|inst| &inst.results).all(|var| var.index() >= callee.params);
    let way_out = |side: usize| {
        let mut block = callee[targets[side]].clone();
        if let Some(Exit::Jump(next)) = block.exit {
            block.insts.extend_from_slice(&callee[next].insts);
            block.exit = callee[next].exit.clone();
        }
        let is_short = test.len() + block.insts.len() <= MAX_SIZE
            && test.iter().chain(&block.insts).all(is_harmless);
        (matches!(block.exit, Some(Exit::Return(_))) && is_short).then_some((side, block))
    };
    let (side, way_out) = (may_be_entered && keeps_params).then(|| (0..2).find_map(way_out))??;

    let (blocks, slots) = Default::default();
    let mut guard = Function { blocks, slots, wrapper: true, ..callee.clone() };
    let results: Vec<_> = callee.results.iter().map(|&ty| guard.var("", ty)).collect();
    let operands =
        [id.into()].into_iter().chain((0..callee.params as u32).map(|index| Var(index).into()));
    let call = Inst {
        op: Op::Call,
        line: callee.line,
        inlined: 0,
        operands: operands.collect(),
        results: results[..].into(),
    };
    let targets = if side == 0 { [BlockId(1), BlockId(2)] } else { [BlockId(2), BlockId(1)] };
    let block = |insts, exit| Block { insts, exit: Some(exit), ..Block::default() };
    guard.blocks = vec![
        block(test.clone(), Exit::Branch(condition, targets)),
        Block { unwind: None, ..way_out },
        block(vec![call], Exit::Return(results.into_iter().map(Operand::from).collect())),
    ];
    Some(guard)
}

/// Guards a function's calls of itself and those in its loops, and says whether there were any.
pub(super) fn insert(optimizer: &Optimizer, module: &mut Module, id: FunctionId) -> bool {
    let in_loop = Flow::new(&module[id]).in_loops();
    let mut guards = Vec::new();
    for (index, block) in module[id].blocks.iter().enumerate() {
        for callee in block.insts.iter().filter_map(Inst::callee) {
            let is_wanted = callee == id || in_loop[index] && optimizer.known(callee).is_some();
            if is_wanted && guards.iter().all(|&(known, _)| known != callee) {
                guards.push((
                    callee,
                    guard(&module[callee], callee).map(|it| (Template::new(module, &it), it)),
                ));
            }
        }
    }
    !guards.is_empty()
        && inline::replace_calls(&mut module[id], |call, repeats| {
            let callee = call.callee()?;
            let (_, guard) =
                guards.iter().find(|&&(known, _)| known == callee && (repeats || callee == id))?;
            guard.as_ref().map(|(template, guard)| (guard, template))
        })
}
