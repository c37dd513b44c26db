//! Dropping the parameters that a function does not need, such as the capacity of a slice. Only a few
//! arguments fit in registers.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::unused;
use crate::reach::Reached;
use crate::{FunctionId, Module, Operand, Var};

pub(super) fn drop_unneeded(module: &mut Module, reached: &Reached, roots: &[Operand]) {
    let (functions, in_data) = (&reached.functions, reached.links(module).map(|link| link.1));
    let needed = find_needed(module, functions, in_data.chain(roots.iter().copied()).collect());
    let is_needed =
        |id: FunctionId, param: usize| needed.get(&id).is_none_or(|params| params[param]);
    for &id in functions {
        let (function, mut changed) = (&mut module[id], false);
        for call in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            let Some(callee) = call.callee() else { continue };
            let (before, mut index) = (call.operands.len(), 0..);
            call.operands.retain(|_| {
                index.next().is_some_and(|index| index == 0 || is_needed(callee, index - 1))
            });
            changed |= call.operands.len() < before;
        }
        if changed {
            unused::remove(function);
        }
        if let Some(params) = needed.get(&id).filter(|params| !params.is_full()) {
            function.set_params(&Vec::from_iter(params.ones().map(|index| Var(index as u32))));
        }
    }
}

/// The needed parameters of each function that is only ever called directly. `named` are the
/// symbols that something besides code refers to.
fn find_needed(
    module: &Module,
    functions: &[FunctionId],
    mut named: Vec<Operand>,
) -> HashMap<FunctionId, FixedBitSet> {
    // One that is never inlined may be there to keep its argument alive.
    let is_ours =
        |id: &&FunctionId| !(module[**id].noinline || module[**id].opaque || module[**id].export);
    let mut needed: HashMap<_, _> = functions
        .iter()
        .filter(is_ours)
        .map(|&id| (id, FixedBitSet::with_capacity(module[id].params)))
        .collect();
    // Which parameters of callers are needed if a callee's is.
    let (mut passed, mut pending) = (HashMap::<_, Vec<_>>::default(), Vec::new());
    for &id in functions {
        let as_param = |operand: &Operand| match *operand {
            Operand::Var(var) if var.index() < module[id].params => Some((id, var.index())),
            _ => None,
        };
        for block in &module[id].blocks {
            let steps = block.insts.iter().map(|inst| (inst.callee(), &inst.operands[..]));
            for (callee, operands) in steps.chain([(None, block.exit_operands())]) {
                let operands = &operands[usize::from(callee.is_some())..];
                named.extend(
                    operands.iter().filter(|operand| matches!(operand, Operand::Function(_))),
                );
                for (index, param) in operands
                    .iter()
                    .enumerate()
                    .filter_map(|(index, it)| Some((index, as_param(it)?)))
                {
                    callee
                        .map_or(&mut pending, |callee| passed.entry((callee, index)).or_default())
                        .push(param);
                }
            }
        }
    }
    for operand in named {
        if let Operand::Function(id) = operand {
            needed.remove(&id);
        }
    }
    pending.extend(passed.keys().filter(|(callee, _)| !needed.contains_key(callee)));
    while let Some((id, index)) = pending.pop() {
        needed.entry(id).and_modify(|params| params.insert(index));
        pending.extend(passed.remove(&(id, index)).into_iter().flatten());
    }
    needed
}
